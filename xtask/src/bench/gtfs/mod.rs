//! Converting a GTFS feed beside npm `gtfs`, and calling the tools on it.

mod enlarge;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use self::enlarge::Template;
use super::Bench;
use super::launcher::{Sample, measure_as};
use super::report::{median, table};
use crate::peers::Peers;
use crate::user::User;

const CALLS: u16 = 21;
const SCHEMA: &str = "export const schema = { namespace: 'feed', name: 'feed', version: '2.0.0', \
    main: { resources: [{ source: 'sqlite-gtfs', mode: 'file-based', path: '~/feed.db', \
    addon: 'geo-gtfs-toolkit' }] } }";

struct Stage<'a> {
    flowmcp: &'a Path,
    user: User<'a>,
}

pub fn run(bench: &Bench) -> Result<String> {
    let Some(feed) = &bench.args.feed else {
        ensure!(bench.args.suites.is_empty(), "give a feed with --feed");
        return Ok("Not measured: give a feed with --feed.\n".to_owned());
    };
    let feed = feed.canonicalize().context("cannot find the feed")?;
    let (peers, runs) = (Peers::install()?, bench.runs(3));
    let stage = Stage { flowmcp: &bench.flowmcp, user: User::new(&bench.flowmcp, &peers)? };
    let template = Template::read(&feed)?;

    let (mut ours, mut theirs, mut rows) = (Vec::new(), Vec::new(), 0);
    for _ in 0..runs {
        let sample;
        (sample, rows) = stage.convert(&feed, "feed.db")?;
        ours.push(sample);
        theirs.push(stage.import(&peers.npm_program("gtfs-import"), &feed)?);
    }
    let calls = stage.call_tools(&template.dates)?;

    let mut conversions = vec![
        "Conversion | Rows | Time (ms) | µs a row | Peak RSS (MiB)".to_owned(),
        conversion("flowmcp", rows, &ours),
        conversion("npm gtfs", rows, &theirs),
    ];
    for copies in [1, 10] {
        let folder = stage.user.home().join("copies");
        template.write(&folder, copies)?;
        let converted = (0..runs).map(|_| stage.convert(&folder, "copies.db"));
        let (samples, counts): (Vec<_>, Vec<_>) = converted.collect::<Result<_>>()?;
        ensure!(counts[0] == rows * u64::from(copies), "{copies} copies have {} rows", counts[0]);
        let title = format!("flowmcp, a folder of {copies} × the feed");
        conversions.push(conversion(&title, counts[0], &samples));
        fs::remove_dir_all(folder)?;
    }
    let conversions = table(&conversions);
    Ok(format!("{conversions}\n{calls}\nMedians of {runs} conversions and {CALLS} calls.\n"))
}

impl Stage<'_> {
    fn flowmcp(&self, arguments: &[&str]) -> Result<(Sample, Value)> {
        measure_as(&self.user, self.flowmcp, arguments)
    }

    /// The sample, and the number of rows.
    fn convert(&self, feed: &Path, database: &str) -> Result<(Sample, u64)> {
        fs::remove_file(self.user.home().join(database)).ok();
        let feed = feed.to_string_lossy();
        let (sample, result) = self.flowmcp(&["gtfs", "convert", &feed, "--output", database])?;
        let counts = result["rowCounts"].as_object().context("no row counts")?;
        Ok((sample, counts.values().filter_map(Value::as_u64).sum()))
    }

    fn import(&self, peer: &Path, feed: &Path) -> Result<Sample> {
        let config = json!({ "agencies": [{ "path": feed }], "sqlitePath": "peer.db", "logLevel": "silent" });
        fs::write(self.user.home().join("peer.json"), config.to_string())?;
        let (sample, _) = measure_as(&self.user, peer, &["--configPath", "peer.json"])?;
        fs::remove_file(self.user.home().join("peer.db")).context("the peer wrote no database")?;
        Ok(sample)
    }

    /// Calls each tool with its own example, and gives a table.
    fn call_tools(&self, dates: &BTreeSet<String>) -> Result<String> {
        super::catalog::write_schema(&self.user.home().join("catalog"), "feed/feed.mjs", SCHEMA)?;
        self.flowmcp(&["folder", "add", "catalog"])?;
        std::thread::sleep(super::SETTLING_TIME);
        let (_, listing) = self.flowmcp(&["list", "--namespace", "feed"])?;
        let mut rows = vec!["Call, without the cache | Results | Time (ms)".to_owned()];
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
                rows.push(format!("{name}{title} | {found} | {:.1}", milliseconds(&samples)));
            }
        }
        Ok(table(&rows))
    }
}

fn milliseconds(samples: &[Sample]) -> f64 {
    median(samples.iter().map(Sample::milliseconds))
}

fn conversion(title: &str, rows: u64, samples: &[Sample]) -> String {
    let (time, memory) = (milliseconds(samples), median(samples.iter().map(Sample::mebibytes)));
    format!("{title} | {rows} | {time:.0} | {:.2} | {memory:.0}", time * 1000.0 / rows as f64)
}
