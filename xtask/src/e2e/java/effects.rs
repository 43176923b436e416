//! Flows with agents, tools, beans and events.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mock_servers::{Heard, Reply, Say, ScriptedModel};
use serde_json::{Value, json};

use super::application::{Application, Workplace};
use super::flows::Flow;
use crate::cargo::workspace;
use crate::graphs::{Graph, Output};

const VERDICT: &str = r#"Map<String, Object> args = call.getArgumentsAsMap();
return "verdict: " + args.get("word");"#;

/// It answers with all that it was told, so that a difference in the requests shows in the result.
pub fn model() -> ScriptedModel {
    ScriptedModel::new(|Heard { system, messages, tools, outputs, .. }| {
        let outputs: Vec<_> =
            outputs.iter().map(|it| if it.starts_with("Error: ") { "Error" } else { it }).collect();
        match (messages[0].as_str(), messages.len(), outputs.len()) {
            ("refuse", ..) => Say::raw(Reply::new(400, "application/json", "{}".to_owned())),
            ("dither", ..) | ("judge", 1, _) => Say::text("Hm."),
            ("judge", ..) => {
                Say::call("verdict", json!({"word": format!("{system} {messages:?}")}))
            }
            ("cook", _, 0) => Say::call("scale", json!({"amount": 8, "from": 4, "to": 6}))
                .and_call("scale", json!({"amount": 8, "from": 0, "to": 6}))
                .and_call("scale", "{")
                .and_call("bake", json!({}))
                .and_call("convert_units_local", json!({"value": 8, "from": "oz", "to": "g"})),
            _ => Say::text(&format!("{system} {messages:?} {tools:?} {outputs:?}")),
        }
    })
}

/// Writes the agents, their tool and a bean. Gives `LLM_INSTANCES`.
pub fn prepare(place: &Workplace<'_>, model: &ScriptedModel) -> Result<Value> {
    let instances = json!([
        model.instance("one", "openai", "key-of-one", "gpt-4o-mini"),
        model.instance("two", "anthropic", "key-of-two", "claude-haiku-4-5"),
    ]);
    place.save(".flowmcp/.env", format!("LLM_INSTANCES='{instances}'\n"))?;
    save_own_files(place, VERDICT)?;
    Ok(instances)
}

fn save_own_files(place: &Workplace<'_>, java: &str) -> Result<()> {
    let mut judge = json!({
        "model": "claude-haiku-4-5", "instruction_code": "Judge {x} <<<var::what>>>.",
        "functions": ["verdict"], "autonomous": true, "maxIterations": 3,
    });
    place.save("prompts/agents/judge.json", &judge)?;
    judge["instances"] = json!(["one"]);
    place.save("prompts/agents/unserved.json", &judge)?;
    let verdict = json!({
        "name": "verdict", "description": "Ends the trial.", "endsTurn": true,
        "parameters": {"type": "object", "properties": {"word": {"type": "string"}}},
        "jsImplBody": "return 'verdict: ' + args.word", "javaImplBody": java,
    });
    place.save("prompts/tools/verdict.json", verdict)?;
    place
        .save("project/src/main/java/com/example/Ledger.java", include_str!("Ledger.java"))
        .map(drop)
}

/// A controller's flow that takes the String `text`.
fn controller(name: &str, body: impl FnOnce(&mut Graph, Output) -> Output) -> Value {
    let mut graph = Graph::default();
    let text = graph.start("Json", &[("text", "String")]).at("text");
    let result = body(&mut graph, text);
    graph.end(result);
    graph.document("main", name)
}

fn ask(graph: &mut Graph, agent: &str, text: Output) -> Output {
    graph
        .step("agent", json!({"agent": agent}), &[("message", text.clone()), ("what", text)])
        .at("result")
}

fn ledger(graph: &mut Graph, method: &str, inputs: &[(&str, Output)]) -> Output {
    graph
        .step("variable", json!({"mode": "call", "service": "ledger", "method": method}), inputs)
        .at("result")
}

/// A flow with this trigger, which adds its input `entry` to the ledger.
fn bookkeeper(name: &str, mut trigger: Value) -> Value {
    let mut graph = Graph::default();
    trigger["inputs"] = json!([{"name": "entry", "type": "String", "default": name}]);
    let entry = graph.step("start", trigger, &[]).at("entry");
    ledger(&mut graph, "add", &[("entry", entry)]);
    graph.document("main", name)
}

pub fn flows(place: &Workplace<'_>) -> Result<Vec<Flow>> {
    let texts = |texts: &[&str]| texts.iter().map(|text| json!({"text": text})).collect();
    let tool = |name: &str, tool: &str| {
        controller(name, |graph, _| {
            graph.step("tool", json!({"tool": tool, "retries": 1}), &[]).at("result")
        })
    };
    let announce = controller("announce", |graph, text| {
        graph.step("eventEmitter", json!({"event": "order.placed"}), &[("payload", text.clone())]);
        text
    });
    let entries = controller("entries", |graph, text| {
        ledger(graph, "add", &[("entry", text)]);
        ledger(graph, "page", &[])
    });
    let made = [
        (
            controller("judge", |graph, text| ask(graph, "judge", text)),
            texts(&["judge", "dither", "refuse", ""]),
        ),
        (controller("unserved", |graph, text| ask(graph, "unserved", text)), texts(&["judge"])),
        (tool("textTool", "test_simple_text_fixture"), texts(&[""])),
        (tool("imageTool", "test_image_content_fixture"), texts(&[""])),
        (tool("failingTool", "test_error_handling_fixture"), texts(&[""])),
        (announce, Vec::new()),
        (entries, Vec::new()),
        (
            bookkeeper("listener", json!({"triggerType": "event", "event": "order.placed"})),
            Vec::new(),
        ),
        (bookkeeper("rate", json!({"triggerType": "routine", "fixedRate": 1000})), Vec::new()),
        (bookkeeper("cron", json!({"triggerType": "routine", "cron": "* * * * * *"})), Vec::new()),
    ];
    let example = |name: &str, inputs| {
        Ok(Flow { file: workspace().join("examples/flows").join(name), inputs })
    };
    let examples = [
        example(
            "recipe.rocketflow",
            vec![json!({"recipe": "cook", "people": 6}), json!({"recipe": " ", "people": "2"})],
        ),
        example(
            "world-clock.rocketflow",
            vec![json!({"time": "2027-03-14T09:30Z"}), json!({"zones": "Nowhere"})],
        ),
        example(
            "complex/main.rocketflow",
            vec![json!({"n": -1}), json!({"n": 1.5}), json!({"m": 1})],
        ),
    ];
    made.into_iter()
        .map(|(document, inputs)| Flow::save(place, &document, inputs))
        .chain(examples)
        .collect()
}

/// What only Java runs: beans, and through them its routines and listeners.
pub fn check_triggers(application: &Application) -> Result<()> {
    let refusal = application.send("POST /entries?text=", "")?;
    ensure!(refusal == Err("JAV-004".to_owned()), "a bean's exception gives {refusal:?}");
    let announced = application.send("POST /announce", "an order")?;
    let expected = Ok(json!({"count": 4, "entries": ["an order", "cron", "query é", "rate"]}));
    let deadline = Instant::now() + Duration::from_secs(10);
    loop {
        let page = application.send("POST /entries?text=query+%C3%A9", "")?;
        if page == expected {
            return Ok(());
        }
        ensure!(Instant::now() < deadline, "after {announced:?} the ledger has {page:?}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

pub fn broken_flow(place: &Workplace<'_>) -> Result<PathBuf> {
    save_own_files(place, "int words = 1;\nreturn words;")?;
    let flow = controller("broken", |graph, text| {
        let answer = ask(graph, "judge", text);
        ledger(graph, "subtract", &[("entry", answer)])
    });
    Ok(Flow::save(place, &flow, Vec::new())?.file)
}
