//! Each feature through each interface that has it, on inputs of three sizes.

mod features;
mod home;

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use self::features::Feature;
use self::home::Sizes;
use super::Bench;
use super::flow::graphs;
use super::launcher::measure_as;
use super::mcp::load;
use super::mock::Mock;
use super::report::{median, table, timed};
use crate::handshake::WITH_SESSIONS;
use crate::http::Connection;
use crate::process::Listening;
use crate::stdio;
use crate::user::User;

/// In tenths of the usual size.
const SCALES: [usize; 3] = [1, 10, 100];
const HEADINGS: &str =
    "Feature | Input | Command line | stdio | HTTP | A flow's step | Editor's API";

/// The milliseconds through each interface that has the feature, in the order of the headings.
type Times = [Option<f64>; 5];

/// One user's servers, which stay up as they do in use.
struct Interfaces<'a> {
    bench: &'a Bench,
    user: &'a User<'a>,
    runs: u16,
    stdio: stdio::Client,
    http: Listening,
    editor: (Listening, Connection),
}

pub fn run(bench: &Bench) -> Result<String> {
    let (mock, runs) = (Mock::start()?, bench.runs(11));
    let mut by_scale = Vec::new();
    for tenths in SCALES {
        eprintln!("Measuring at {tenths} tenths of the usual size");
        let (user, sizes) = (bench.user()?, Sizes::new(tenths));
        let run_id = home::fill(&user, &sizes, &mock, &bench.program("mcp-fixture")?)?;
        let mut interfaces = Interfaces {
            bench,
            user: &user,
            runs,
            stdio: stdio::Client::start(&user, &[])?,
            http: user.serve(&["--no-auth"])?,
            editor: user.ui(&["--assets", home::EDITOR_PAGES])?,
        };
        let measured = features::all(&sizes, &run_id).into_iter().map(|feature| {
            let times = interfaces.measure(&feature).context(feature.title)?;
            Ok((feature, times))
        });
        by_scale.push(measured.collect::<Result<Vec<_>>>()?);
    }

    let mut rows = vec![HEADINGS.to_owned()];
    for (at, (feature, _)) in by_scale[0].iter().enumerate() {
        let cell = |figure: &dyn Fn(&Feature, &Times) -> Option<String>| {
            let figures = by_scale.iter().filter_map(|all| figure(&all[at].0, &all[at].1));
            Vec::from_iter(figures).join(" / ")
        };
        let sizes = cell(&|feature, _| Some(feature.size.to_string()));
        let times = [0, 1, 2, 3, 4].map(|column| cell(&|_, times| times[column].map(rounded)));
        rows.push(format!("{} | {sizes} {} | {}", feature.title, feature.unit, times.join(" | ")));
    }
    Ok(format!("{}\nMilliseconds at each size; medians of {runs} runs.\n", table(&rows)))
}

fn rounded(time: f64) -> String {
    format!("{time:.*}", usize::from(time < 1.0) + usize::from(time < 10.0))
}

impl Interfaces<'_> {
    fn measure(&mut self, feature: &Feature) -> Result<Times> {
        let (user, runs) = (self.user, self.runs);
        // The first run warms up, and every answer is checked.
        let time = |once: &mut dyn FnMut() -> Result<(f64, String)>| {
            let mut times = Vec::new();
            for _ in 0..=runs {
                let (time, answer) = once()?;
                let is_right =
                    answer.contains(&feature.expected) && !answer.contains(r#""isError":true"#);
                ensure!(is_right, "expected {:.80} in {answer:.800}", feature.expected);
                times.push(time);
            }
            Ok(Some(median(times.into_iter().skip(1))))
        };

        if let Some((_, arguments)) = &feature.step {
            fs::write(user.home().join(features::ARGUMENTS_FILE), arguments.to_string())?;
        }
        let words = Vec::from_iter(feature.command.iter().map(String::as_str));
        let command = time(&mut || {
            let (sample, answer) = measure_as(user, &self.bench.flowmcp, &words)?;
            Ok((sample.milliseconds(), answer.to_string()))
        })?;

        let (mut stdio, mut http) = (None, None);
        if let Some((tool, arguments)) = &feature.mcp {
            let arguments = arguments.to_string();
            stdio = time(&mut || timed(|| self.stdio.call(tool, &arguments)))?;
            let mut client = load::Client::connect(self.http.port, WITH_SESSIONS, tool)?;
            http = time(&mut || timed(|| client.call(&arguments)))?;
        }
        let (route, body) =
            (format!("POST /api/{}", feature.editor.0), feature.editor.1.to_string());
        let editor = time(&mut || timed(|| Ok(self.editor.1.send(&route, &body)?.body)))?;
        let step = feature.step.as_ref().map(|(tool, arguments)| self.step(tool, arguments));
        Ok([command, stdio, http, step.transpose()?, editor])
    }

    /// What each further step adds to a run of one step.
    fn step(&self, tool: &str, arguments: &Value) -> Result<f64> {
        let flow = graphs::looping(Some(json!({"tool": tool, "args": arguments})), false);
        fs::write(self.user.home().join("steps.rocketflow"), flow)?;
        let run = |steps: u16| {
            let words = ["flow", "run", "steps.rocketflow", &format!("steps={steps}")];
            let (sample, ran) = measure_as(self.user, &self.bench.flowmcp, &words)?;
            ensure!(ran["content"] == steps, "the run gave {ran}");
            Ok(sample.milliseconds())
        };
        let further = 3 * self.runs;
        let each = (0..3).map(|_| Ok((run(1 + further)? - run(1)?) / f64::from(further)));
        Ok(median(each.collect::<Result<Vec<_>>>()?.into_iter()))
    }
}
