//! Each rule of the check, by graphs that break it and nothing else.

use std::collections::BTreeSet;
use std::fs;

use flowmcp_flow::Target;
use flowmcp_flow::graph::RULES;
use serde_json::{Value, json};

use crate::builder::Graph;
use crate::support::{Folder, repository};

/// The rule, a graph, the node at fault if there is one, and a part of the message or the fix.
type Case = (&'static str, String, &'static str, &'static str);

fn case(rule: &'static str, graph: impl ToString, node: &'static str, words: &'static str) -> Case {
    (rule, graph.to_string(), node, words)
}

fn void() -> Graph {
    Graph::main("main", "void", &["flag: Boolean", "list: List<Int>"])
        .value("one", 1)
        .value("text", "a")
}

fn int() -> Graph {
    void().with("start", json!({"returnType": "Int"}))
}

/// A flow whose only step is the node `it`.
fn only(kind: &str, data: Value) -> Graph {
    void().add("it", kind, data).exec("start > it")
}

fn steps(graph: Graph, ids: &str) -> Graph {
    ids.split(' ').fold(graph, |graph, id| graph.script(id, ""))
}

fn trigger(fields: Value) -> Graph {
    Graph::main("main", "void", &[]).with("start", fields)
}

#[rustfmt::skip]
fn file_cases() -> Vec<Case> {
    let routine = |name: &str, value: Value| trigger(json!({"triggerType": "routine", name: value}));
    vec![
        case("GRF001", "{\"nodes\": [}", "", "not JSON"),
        case("GRF001", "{\"nodes\": [] / }", "", "not JSON"),
        case("GRF001", "", "", "not JSON"),
        case("GRF002", format!("{{\"nodes\": [], \"edges\": [{}0]}}", "0,".repeat(100_000)), "", "100000"),
        case("GRF003", "[]", "", "must be an object"),
        case("GRF003", only("tool", json!({})), "it", "no data.tool"),
        case("GRF003", only("eventEmitter", json!({"event": 5})), "it", "must be a text"),
        case("GRF003", only("variable", json!({"mode": "wirte"})), "it", "Did you mean \"write\""),
        case("GRF003", only("tryCatch", json!({"exceptionType": "ArithmeticExeption"})), "it", "ArithmeticException"),
        case("GRF003", trigger(json!({"inputs": [{"name": "n", "type": "Number"}]})), "start", "not a type"),
        case("GRF003", trigger(json!({"inputs": [{"name": "n", "type": "Int", "default": "x"}]})), "start", "default"),
        case("GRF003", trigger(json!({"triggerType": "event"})), "start", "no data.event"),
        case("GRF004", trigger(json!({"trigerType": "routine"})), "start", "triggerType"),
        case("GRF005", only("ifelse", json!({})), "it", "ifElseNode"),
        case("GRF006", void().value("one", 2), "one", "line 3"),
        case("GRF006", only("switch", json!({"cases": [1, 1]})).data("one", "it.value"), "it", "twice"),
        case("GRF007", Graph::empty("main", "main"), "", "no startNode"),
        case("GRF007", void().add("again", "start", json!({})), "again", "only one"),
        case("GRF007", Graph::empty("main", "sub").add("in", "input", json!({})), "", "no outputNode"),
        case("GRF007", only("output", json!({})), "it", "cannot have"),
        case("GRF007", void().end("end", "one").exec("start > end"), "end", "returnType"),
        case("GRF008", trigger(json!({"triggerType": "routine"})), "start", "either"),
        case("GRF008", routine("cron", json!("61 * * * *")), "start", "no schedule"),
        case("GRF008", routine("cron", json!("* *")), "start", "5 or 6"),
        case("GRF008", void().with("start", json!({"triggerType": "routine", "fixedRate": 5})), "start", "\"flag\""),
        case("GRF008", trigger(json!({"triggerType": "controller", "route": "/a/{id}"})), "start", "{id}"),
        case("GRF008", trigger(json!({"triggerType": "controller", "route": "/a b"})), "start", "a b"),
        case("GRF009", void().op("it", "math.multipy", &["one", "one"]), "it", "multiply"),
        case("GRF009", void().op("it", "math.gt", &["one", "one"]), "it", "comparison"),
    ]
}

#[rustfmt::skip]
fn edge_cases() -> Vec<Case> {
    let script = || only("script", json!({"code": ""}));
    let joined = |graph: Graph| steps(graph, "a b").data("a", "b.x");
    vec![
        case("GRF101", script().exec("it > strat"), "", "Did you mean \"start\""),
        case("GRF102", void().end("end", "").edge(("start", "out-1"), ("end", "exec-in-1")), "start", "Write exec-out-1"),
        case("GRF103", only("while", json!({})).data("start.flag", "it.condition").end("end", "").exec("it.bdy > end"), "it", "exec-out-body"),
        case("GRF103", script().data("one", "it.user-id"), "it", "JavaScript"),
        case("GRF103", script().data("one", "it.class"), "it", "JavaScript"),
        case("GRF104", script().edge(("start", "exec-out-1"), ("it", "data-in-x")), "it", "cannot lead"),
        case("GRF105", script().data("one", "it.x").data("text", "it.x"), "it", "already"),
        case("GRF106", only("ifElse", json!({})), "it", "data-in-condition"),
        case("GRF106", only("tool", json!({"tool": "weather"})), "it", "\"city\""),
        case("GRF106", only("subflow", json!({"selectedSubflow": "same"})), "it", "data-in-n"),
        case("GRF106", only("agent", json!({"agent": "poet"})), "it", "<<<var::topic>>>"),
        case("GRF107", trigger(json!({"handles": {"outputs": [{"id": "out-1"}]}})), "start", "out-1"),
        case("GRF107", only("subflow", json!({"selectedSubflow": "same", "subflowSignature": {"inputs": []}})).data("one", "it.n"), "it", "n: Int"),
        case("GRF107", script().to_string().replace("\"source\":", "\"kind\":\"data\",\"source\":"), "start", "kind"),
        case("GRF201", int().end("end", "text").exec("start > end"), "end", "takes Int, but \"text\" gives String"),
        case("GRF201", only("ifElse", json!({})).data("one", "it.condition"), "it", "comparison"),
        case("GRF201", only("forEach", json!({})).data("one", "it.list"), "it", "a List"),
        case("GRF201", void().op("it", "math.add", &["one", "text"]), "it", "a number"),
        case("GRF201", void().op("it", "comparison.lt", &["text", "one"]), "it", "takes String"),
        case("GRF201", void().op("it", "list.append", &["start.list", "text"]), "it", "takes Int"),
        case("GRF201", void().each("loop", "start.list").op("it", "string.upper", &["loop.item"]).exec("start > loop"), "it", "gives Int"),
        case("GRF201", void().add("it", "value", json!({"valueType": "Int", "value": "5"})), "it", "expected an Int"),
        case("GRF201", only("tool", json!({"tool": "weather"})).data("start.list", "it.city"), "it", "List<Int>"),
        case("GRF202", void().op("a", "math.abs", &["b.result"]).op("b", "math.abs", &["a"]), "b", "itself"),
        case("GRF203", joined(void()).exec("start > b > a"), "b", "may not have run"),
        case("GRF203", joined(void()).exec("start > a; start > b"), "b", "may not have run"),
        case("GRF203", joined(void()).branch("if", "start.flag").exec("start > if.then > a > b; if.else > b"), "b", "\"a\""),
        case("GRF203", joined(void()).each("loop", "start.list").exec("start > loop.body > a; loop.done > b"), "b", "\"a\""),
        case("GRF203", joined(void()).add("try", "tryCatch", json!({})).exec("start > try.try > a; try.done > b"), "b", "\"a\""),
        case("GRF203", int().each("loop", "start.list").op("abs", "math.abs", &["loop.item"]).end("end", "abs").exec("start > loop.done > end"), "abs", "body"),
        case("GRF204", void().write("a", "x: Int", "one").read("b", "x: String").exec("start > a"), "b", "Int"),
        case("GRF205", void().write("a", "total: Int", "one").read("b", "totl: Int").exec("start > a"), "b", "\"total\""),
        case("GRF206", void().op("it", "comparison.eq", &["one", "text"]), "it", "never equal"),
        case("GRF206", only("switch", json!({"cases": ["1"]})).data("one", "it.value"), "it", "never equals"),
    ]
}

#[rustfmt::skip]
fn order_cases() -> Vec<Case> {
    let add = |graph: Graph, id: &str, kind: &str| graph.add(id, kind, json!({}));
    let each = || add(void(), "each", "forEachCompletable").data("start.list", "each.list").exec("start > each");
    let collected = || add(each(), "all", "listCompletable");
    let branch = |graph: Graph| graph.branch("if", "start.flag");
    vec![
        case("GRF301", steps(void(), "a b").exec("start > a > b > a"), "a", "whileNode"),
        case("GRF301", steps(void(), "a").each("loop", "start.list").exec("start > loop.body > a > loop"), "loop", "repeats"),
        case("GRF302", steps(void(), "a b").exec("a > b"), "a", "never runs"),
        case("GRF302", steps(add(void(), "try", "tryCatch"), "a").end("x", "").end("y", "").exec("start > try.try > x; try.catch > y; try.done > a"), "a", "ends the flow"),
        case("GRF303", void().end("end", ""), "end", "exec-in-1"),
        case("GRF304", branch(int()).end("end", "one").exec("start > if.then > end"), "if", "exec-out-else"),
        case("GRF304", int().end("end", "").exec("start > end"), "end", "data-in-1"),
        case("GRF304", steps(int(), "a b").exec("start > a; start > b"), "start", "without a result"),
        case("GRF305", steps(void(), "a b").each("loop", "start.list").exec("start > loop.body > a > b; loop.done > b"), "a", "exec-out-done"),
        case("GRF305", branch(collected()).end("end", "").exec("each.body > if.then > all; if.else > end"), "end", "one item"),
        case("GRF306", steps(each(), "a").exec("each.body > a"), "each", "no listCompletableNode"),
        case("GRF306", only("listCompletable", json!({})), "it", "of its own"),
        case("GRF306", branch(collected()).exec("each.body > if.then > all"), "each", "can end before"),
        case("GRF307", add(branch(void()), "join", "allOf").exec("start > if.then > join.1; if.else > join.2"), "join", "only one"),
        case("GRF307", add(add(steps(branch(void()), "a b"), "x", "allOf"), "y", "allOf").exec("start > if.then > x; if.else > y; start > a > x.2; start > b > y.2"), "if", "different places"),
        case("GRF307", add(steps(branch(void()), "a pay"), "x", "allOf").exec("start > if.then > x; start > a > x.2; x > pay"), "if", "can stop before"),
        case("GRF307", add(steps(branch(int()), "a"), "x", "allOf").end("no", "").end("yes", "one").exec("start > if.then > x; if.else > no; start > a > x.2; x > yes"), "if", "can stop before"),
        case("GRF310", void().write("a", "x: Int", "one").read("x", "x: Int").script("b", "").data("x", "b.x").exec("start > a; start > b"), "x", "may be writing"),
        case("GRF008", void().with("start", json!({"triggerType": "controller", "route": "/health"})), "start", "own routes"),
        case("GRF308", steps(void(), "a b c").exec("start > a > c; start > b > c"), "c", "runs once"),
        case("GRF309", void().write("a", "x: Int", "one").write("b", "x: Int", "one").exec("start > a; start > b"), "b", "both write \"x\""),
        case("GRF309", int().end("a", "one").end("b", "one").exec("start > a; start > b"), "b", "result"),
        case("GRF309", collected().write("a", "x: Int", "one").read("x", "x: Int").script("b", "").data("x", "b.x").exec("each.body > a > all > b"), "a", "outside"),
    ]
}

#[rustfmt::skip]
fn name_cases() -> Vec<Case> {
    let weather = |args: Value| only("tool", json!({"tool": "weather", "args": args}));
    vec![
        case("GRF401", only("subflow", json!({"selectedSubflow": "saem.rocketflow"})).data("one", "it.n"), "it", "same.rocketflow"),
        case("GRF401", only("subflow", json!({"selectedSubflow": "elsewhere"})), "it", "--subflows"),
        case("GRF401", only("subflow", json!({"selectedSubflow": "main"})), "it", "main flow"),
        case("GRF402", void().add("it", "globalVariable", json!({"name": "limt"})), "it", "\"limit\""),
        case("GRF403", only("agent", json!({"agent": "poett"})), "it", "\"poet\""),
        case("GRF404", only("tool", json!({"tool": "wether"})).data("one", "it.days"), "it", "weather"),
        case("GRF405", weather(json!({"city": "Oslo", "dyas": 1})), "it", "\"days\""),
        case("GRF405", weather(json!({"city": "Oslo", "days": 8})), "it", "at most 7"),
        case("GRF405", weather(json!({"CITY": "Oslo"})).data("text", "it.days"), "it", "must be a number"),
        case("GRF406", only("variable", json!({"mode": "call", "service": "shop", "method": "buy"})), "it", "only Java"),
    ]
}

fn folder(main: &str) -> Folder {
    let same = Graph::sub("same", &["n: Int"], &["n: Int"]).data("in.n", "out.n").exec("in > out");
    let poet = json!({"model": "small", "instruction_code": "Write of <<<var::topic>>>."});
    Folder::of(main)
        .and("same.rocketflow", same)
        .and("globals.json", r#"{"limit": 3}"#)
        .and("prompts/agents/poet.json", poet)
}

#[test]
fn each_rule_names_its_node_line_and_fix() {
    let (mut tried, mut wrong) = (BTreeSet::new(), Vec::new());
    for (rule, text, node, words) in
        [file_cases(), edge_cases(), order_cases(), name_cases()].concat()
    {
        let found = folder(&text).compile().diagnostics;
        let is_right = matches!(&found[..], [it] if it.rule == rule
            && it.node.as_deref().unwrap_or_default() == node
            && format!("{} {}", it.message, it.fix).contains(words)
            && text.lines().nth(it.line as usize - 1).unwrap_or_default().contains(node));
        wrong.extend((!is_right).then(|| format!("{rule} at {node} with {words}: {found:?}")));
        tried.insert(rule);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(tried, RULES.iter().map(|rule| rule.id).collect());
}

#[test]
fn the_docs_explain_exactly_the_rules() {
    let docs = fs::read_to_string(repository("docs/flow-rules.md")).unwrap();
    let rows = docs.lines().filter(|row| row.starts_with("| `GRF"));
    let explained: Vec<_> = rows.map(|row| row.split('|').take(3).collect::<String>()).collect();
    let rules =
        RULES.iter().map(|it| format!(" `{}`  {} ", it.id, json!(it.severity).as_str().unwrap()));
    assert_eq!(explained, rules.collect::<Vec<_>>());
}

#[test]
fn every_problem_is_reported_at_once_in_its_own_file() {
    let main = only("subflow", json!({"selectedSubflow": "broken"}))
        .op("sum", "math.add", &["one", "text"])
        .add("odd", "odd", json!({}));
    let broken = Graph::sub("broken", &[], &["n: Int"]).exec("in > out");
    let found = Folder::of(main).and("broken.rocketflow", broken).compile().diagnostics;
    let found: Vec<_> =
        found.iter().map(|it| format!("{}:{} {}", it.file, it.line, it.rule)).collect();
    assert_eq!(
        found,
        ["main.rocketflow:7 GRF005", "main.rocketflow:11 GRF201", "broken.rocketflow:3 GRF106"]
    );
}

#[test]
fn each_target_says_what_it_cannot_run() {
    let rules = |graph: Graph| {
        let found = Folder::of(graph).compile_for(Target::Java).diagnostics;
        found.iter().map(|it| it.rule).collect::<Vec<_>>().join(" ")
    };
    let call =
        |method| only("variable", json!({"mode": "call", "service": "shop", "method": method}));
    assert_eq!(rules(only("script", json!({"code": ""}))), "GRF406");
    assert_eq!(rules(only("approval", json!({}))), "GRF406");
    assert_eq!(rules(call("buy").data("one", "it.count")), "");
    assert_eq!(rules(call("buy(); exit")), "GRF003");
}
