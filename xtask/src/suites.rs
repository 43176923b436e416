//! Choosing and running the suites of a task.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::isolated;

/// A name, and a function of the task's stage that returns its report.
pub type Suite<Stage> = (&'static str, fn(&Stage) -> Result<String>);

pub fn names<Stage>(all: &[Suite<Stage>]) -> PossibleValuesParser {
    let is_shared =
        |family: &&str| all.iter().filter(|(name, _)| family_of(name) == *family).count() > 1;
    let families = all.iter().map(|(name, _)| family_of(name)).filter(is_shared);
    PossibleValuesParser::new(BTreeSet::from_iter(
        all.iter().map(|(name, _)| *name).chain(families),
    ))
}

/// A first word that several suites share stands for them all.
fn family_of(name: &str) -> &str {
    name.split_once('-').map_or(name, |(first, _)| first)
}

/// Runs the chosen suites, or all if none is. One that fails stops no other.
pub fn run<Stage>(
    all: &[Suite<Stage>],
    chosen: &[String],
    stage: &Stage,
    show: impl Fn(&str, &str, Duration),
) -> Result<()> {
    let alone = isolated::suite();
    if let Some((_, suite)) = all.iter().find(|(name, _)| alone.as_deref() == Some(name)) {
        return suite(stage).map(|report| print!("{report}"));
    }
    let mut failed = Vec::new();
    for (name, suite) in all {
        if !chosen.is_empty()
            && !chosen.iter().any(|chosen| chosen == name || chosen == family_of(name))
        {
            continue;
        }
        let start = Instant::now();
        match suite(stage) {
            Ok(report) => show(name, &report, start.elapsed()),
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
