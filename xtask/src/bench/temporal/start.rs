//! Short commands that do not use Temporal, in a build with the feature and in one without.

use std::path::Path;

use anyhow::Result;

use crate::bench::Bench;
use crate::bench::flow::graphs::looping;
use crate::bench::launcher::measure_as;
use crate::bench::report::{median, table};

const COMMANDS: [&[&str]; 4] = [
    &["--version"],
    &["search", "weather"],
    &["call", "convert_units_local", "value=1", "from=mi", "to=km"],
    &["flow", "run", "script.rocketflow", "steps=1"],
];

pub fn measure(bench: &Bench, plain: &Path) -> Result<String> {
    // Each has its own home folder, since the index of tools belongs to one build.
    let builds = [(plain, bench.user()?), (&bench.flowmcp, bench.user()?)];
    for (_, user) in &builds {
        user.save("script.rocketflow", looping(None, false))?;
    }
    let mut rows =
        vec!["Command | Default build (ms) | With `temporal` (ms) | Added (ms)".to_owned()];
    for command in COMMANDS {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..bench.runs(101) {
            for ((program, user), times) in builds.iter().zip(&mut times) {
                times.push(measure_as(user, program, command)?.0.milliseconds());
            }
        }
        let [without, with] = times.map(|times| median(times.into_iter()));
        rows.push(format!(
            "`{}` | {without:.2} | {with:.2} | {:.2}",
            command.join(" "),
            with - without
        ));
    }
    Ok(table(&rows))
}
