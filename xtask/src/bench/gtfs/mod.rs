//! `cargo xtask bench-gtfs`: converting a feed beside npm `gtfs`, and calling the tools on it.

mod enlarge;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use serde_json::{Value, json};

use self::enlarge::Template;
use super::launcher::{self, Sample};
use super::report::{machine, median};
use crate::peers::Peers;

const CALLS: u16 = 21;
const SCHEMA: &str = "export const schema = { namespace: 'feed', name: 'feed', version: '2.0.0', \
    main: { resources: [{ source: 'sqlite-gtfs', mode: 'file-based', path: '~/feed.db', \
    addon: 'geo-gtfs-toolkit' }] } }";

#[derive(clap::Args)]
pub struct Args {
    /// A GTFS feed: a zip archive or a folder
    feed: PathBuf,
    /// Measure this executable instead of building the release binary
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// Measure this gtfs-import instead of the one from npm
    #[arg(long, value_name = "PATH")]
    peer: Option<PathBuf>,
    /// Measured runs of each conversion
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    runs: u16,
    /// How many copies of the feed make the large one
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u8).range(1..=26))]
    copies: u8,
}

struct Bench {
    flowmcp: PathBuf,
    home: PathBuf,
    path: OsString,
}

pub fn run(args: &Args) -> Result<()> {
    let flowmcp = args.bin.clone().map_or_else(crate::cargo::build_release, Ok)?.canonicalize()?;
    let (peer, path) = match &args.peer {
        Some(peer) => (peer.canonicalize()?, std::env::var_os("PATH").unwrap_or_default()),
        None => Peers::install().map(|peers| (peers.npm_program("gtfs-import"), peers.path))?,
    };
    let feed = args.feed.canonicalize().context("cannot find the feed")?;
    let scratch = tempfile::Builder::new().prefix("flowmcp-bench-").tempdir()?;
    let bench = Bench { flowmcp, home: scratch.path().to_owned(), path };
    let template = Template::read(&feed)?;

    let (mut ours, mut theirs, mut rows) = (Vec::new(), Vec::new(), 0);
    for _ in 0..args.runs {
        let sample;
        (sample, rows) = bench.convert(&feed, "feed.db")?;
        ours.push(sample);
        theirs.push(bench.import(&peer, &feed)?);
    }
    let calls = bench.call_tools(&template.dates)?;

    println!(
        "| Conversion | Rows | Time (ms) | µs a row | Peak RSS (MiB) |\n|---|--:|--:|--:|--:|"
    );
    print_conversion("flowmcp", rows, &ours);
    print_conversion("npm gtfs", rows, &theirs);
    for copies in [1, args.copies] {
        let folder = bench.home.join("copies");
        template.write(&folder, copies)?;
        let runs = (0..args.runs).map(|_| bench.convert(&folder, "copies.db"));
        let (samples, counts): (Vec<_>, Vec<_>) = runs.collect::<Result<_>>()?;
        ensure!(counts[0] == rows * u64::from(copies), "{copies} copies have {} rows", counts[0]);
        print_conversion(&format!("flowmcp, a folder of {copies} × the feed"), counts[0], &samples);
        fs::remove_dir_all(folder)?;
    }
    println!("\nflowmcp is {:.1} times faster.\n", milliseconds(&theirs) / milliseconds(&ours));
    println!("| Call, without the cache | Results | Time (ms) |\n|---|--:|--:|\n{calls}");
    println!("Medians of {} conversions and {CALLS} calls on {}.", args.runs, machine());
    Ok(())
}

impl Bench {
    fn measure(&self, program: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<(Sample, String)> {
        let (sample, output) = launcher::measure(program, |command| {
            command.args(arguments).current_dir(&self.home).env_clear();
            command.env("HOME", &self.home).env("PATH", &self.path);
        })?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
        ensure!(sample.succeeded, "{} failed:\n{stdout:.800}{stderr:.800}", program.display());
        Ok((sample, stdout.into_owned()))
    }

    fn flowmcp(&self, arguments: &[&str]) -> Result<(Sample, Value)> {
        let (sample, stdout) = self.measure(&self.flowmcp, arguments)?;
        Ok((sample, serde_json::from_str(&stdout)?))
    }

    /// The sample, and the number of rows.
    fn convert(&self, feed: &Path, database: &str) -> Result<(Sample, u64)> {
        fs::remove_file(self.home.join(database)).ok();
        let feed = feed.to_string_lossy();
        let (sample, result) = self.flowmcp(&["gtfs", "convert", &feed, "--output", database])?;
        let counts = result["rowCounts"].as_object().context("no row counts")?;
        Ok((sample, counts.values().filter_map(Value::as_u64).sum()))
    }

    fn import(&self, peer: &Path, feed: &Path) -> Result<Sample> {
        let config = json!({ "agencies": [{ "path": feed }], "sqlitePath": "peer.db", "logLevel": "silent" });
        fs::write(self.home.join("peer.json"), config.to_string())?;
        let (sample, _) = self.measure(peer, &["--configPath", "peer.json"])?;
        fs::remove_file(self.home.join("peer.db")).context("the peer wrote no database")?;
        Ok(sample)
    }

    /// Calls each tool with its own example, and gives the rows of a table.
    fn call_tools(&self, dates: &BTreeSet<String>) -> Result<String> {
        super::catalog::write_schema(&self.home.join("catalog"), "feed/feed.mjs", SCHEMA)?;
        self.flowmcp(&["folder", "add", "catalog"])?;
        std::thread::sleep(super::SETTLING_TIME);
        let (_, listing) = self.flowmcp(&["list", "--namespace", "feed"])?;
        let mut table = String::new();
        for tool in listing["tools"].as_array().context("no tools")? {
            let name = tool["name"].as_str().context("a tool has no name")?;
            let example = self.flowmcp(&["describe", name])?.1["example"].clone();
            let example =
                example.as_str().and_then(|line| line.split_once('\'')).map(|(_, json)| json);
            let example =
                example.context("no example")?.trim_end_matches('\'').replace("'\\''", "'");
            let has_results = |date: &String| {
                let answer = self.flowmcp(&["call", name, &example, date]);
                answer.is_ok_and(|(_, answer)| answer["content"][0].is_object())
            };
            let dates = dates.iter().filter(|_| name.ends_with("Departures"));
            let dated = dates.map(|day| format!("date={day}")).find(has_results);
            for extra in std::iter::once(None).chain(dated.as_deref().map(Some)) {
                let mut arguments = vec!["call", "--no-cache", name, &example];
                arguments.extend(extra);
                let calls = (0..CALLS).map(|_| self.flowmcp(&arguments));
                let (samples, results): (Vec<_>, Vec<_>) = calls.collect::<Result<_>>()?;
                let found = results[0]["content"].as_array().map_or(0, Vec::len);
                let title = if extra.is_some() { " with a date" } else { "" };
                table += &format!("| {name}{title} | {found} | {:.1} |\n", milliseconds(&samples));
            }
        }
        Ok(table)
    }
}

fn milliseconds(samples: &[Sample]) -> f64 {
    median(samples.iter().map(|sample| sample.wall_time.as_secs_f64() * 1000.0))
}

fn print_conversion(title: &str, rows: u64, samples: &[Sample]) {
    let time = milliseconds(samples);
    let memory = median(samples.iter().map(|sample| sample.peak_bytes as f64)) / f64::from(1 << 20);
    println!("| {title} | {rows} | {time:.0} | {:.2} | {memory:.0} |", time * 1000.0 / rows as f64);
}
