//! Generated projects, compiled by Maven and run beside the native engine.

mod application;
mod effects;
mod flows;

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use self::application::{Application, Outcome, Workplace};
use self::flows::Flow;
use super::Stage;

/// All flows go into one project, so that Maven compiles once and Java starts once.
pub fn run(stage: &Stage) -> Result<String> {
    let (place, model) = (Workplace::new(stage.user_with_fixture()?), effects::model());
    let instances = effects::prepare(&place, &model)?;
    let mut flows = flows::all(&place)?;
    flows.extend(effects::flows(&place)?);
    let routes = flows.iter().map(|flow| place.build(&flow.file)).collect::<Result<Vec<_>>>()?;
    let run_natively = |flow: &Flow| -> Result<Vec<Outcome>> {
        flow.inputs.iter().map(|input| place.run(&flow.file, input)).collect()
    };
    let (packaged, native) = std::thread::scope(|scope| {
        let native = scope.spawn(|| flows.iter().map(run_natively).collect::<Result<Vec<_>>>());
        (the_example_compiles(&place).and_then(|()| place.package()), native.join())
    });
    let (jar, native) = (packaged?, native.expect("it does not panic")?);

    let tools = place.user.serve(&[])?;
    let application = Application::start(&place, &jar, &tools, &instances)?;
    let answer = application.send("POST /complex", "")?;
    ensure!(answer == Ok(json!("positive")), "the example answers {answer:?}");
    let (mut runs, mut failures, mut differences) = (0, 0, Vec::new());
    for ((flow, route), expected) in flows.iter().zip(routes).zip(native) {
        for (input, expected) in flow.inputs.iter().zip(expected) {
            let route =
                route.as_deref().with_context(|| format!("{:?} has no route", flow.file))?;
            let got = application.send(route, &input.to_string())?;
            // As text, so that the order of fields and the spelling of numbers count.
            if format!("{got:?}") != format!("{expected:?}") {
                let file = flow.file.display();
                differences.push(format!(
                    "{file} {input}\n  native {}\n  Java   {}",
                    show(&expected),
                    show(&got)
                ));
            }
            (runs, failures) = (runs + 1, failures + usize::from(expected.is_err()));
        }
    }
    let count = differences.len();
    differences.truncate(10);
    ensure!(count == 0, "{count} of {runs} runs differ:\n{}", differences.join("\n"));
    effects::check_triggers(&application)?;
    Ok(format!(
        "{} flows compile, and {runs} runs agree, {failures} of them on an error",
        flows.len()
    ))
}

fn show(outcome: &Outcome) -> String {
    outcome.as_ref().map_or_else(String::clone, Value::to_string).chars().take(2000).collect()
}

fn the_example_compiles(place: &Workplace<'_>) -> Result<()> {
    let report =
        place.smoke(&crate::cargo::workspace().join("examples/flows/complex/main.rocketflow"))?;
    ensure!(report["compiled"] == true, "{:#}\n{}", report["diagnostics"], report["error"]);
    let service = fs::read_to_string(place.sources().join("flow/ComplexFlowService.java"))?;
    ensure!(service.contains("_sub_outer(") && service.contains("_sub_inner("), "{service}");
    Ok(())
}

/// `flow smoke` traces a compiler's error to its node, or to its tool file.
pub fn errors(stage: &Stage) -> Result<String> {
    let place = Workplace::new(stage.user()?);
    let report = place.smoke(&effects::broken_flow(&place)?)?;
    let found = report["diagnostics"].as_array().into_iter().flatten().map(|found| {
        let file = found["file"].as_str().and_then(|file| file.rsplit('/').next());
        json!([
            found["rule"],
            file,
            found["line"].as_u64().is_some_and(|line| line > 1),
            found["node"]
        ])
    });
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(Value::to_string);
    let expected = [
        json!(["JVM005", "broken.rocketflow", true, "variable2"]),
        json!(["JVM005", "verdict.json", true, null]),
    ];
    ensure!(report["code"] == "JAV-002" && found == expected, "{report:#}");
    Ok("a wrong method and a wrong tool body are traced".to_owned())
}
