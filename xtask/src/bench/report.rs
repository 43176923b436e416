//! The results as Markdown.

use std::time::Instant;

use anyhow::Result;

use super::launcher::{self, Sample};

pub struct Row {
    title: String,
    tools: usize,
    /// The binary's, then the peer's if there is one.
    medians: Vec<Medians>,
}

struct Medians {
    milliseconds: f64,
    mebibytes: f64,
}

impl Row {
    pub fn new(title: &str, tools: usize, samples_by_program: &[Vec<Sample>]) -> Self {
        let medians = samples_by_program.iter().map(|samples| Medians {
            milliseconds: median(samples.iter().map(Sample::milliseconds)),
            mebibytes: median(samples.iter().map(Sample::mebibytes)),
        });
        Self { title: title.to_owned(), tools, medians: medians.collect() }
    }

    fn cells(&self) -> Vec<(&'static str, String)> {
        let ours = &self.medians[0];
        let mut time = vec![("Time (ms)", ours.milliseconds)];
        let mut memory = vec![("Peak RSS (MiB)", ours.mebibytes)];
        if let Some(peer) = self.medians.get(1) {
            time.push(("Peer (ms)", peer.milliseconds));
            time.push(("Times faster", peer.milliseconds / ours.milliseconds));
            memory.push(("Peer (MiB)", peer.mebibytes));
            memory.push(("Times smaller", peer.mebibytes / ours.mebibytes));
        }
        let figures = time.into_iter().chain(memory);
        [("Scenario", self.title.clone()), ("Tools", self.tools.to_string())]
            .into_iter()
            .chain(figures.map(|(heading, figure)| (heading, format!("{figure:.1}"))))
            .collect()
    }
}

/// A Markdown table, whose first row is its headings. Cells are separated by ` | `.
pub fn table(rows: &[String]) -> String {
    let figures = rows[0].matches('|').count();
    let rest: String = rows[1..].iter().map(|row| format!("| {row} |\n")).collect();
    format!("| {} |\n|---|{}\n{rest}", rows[0], "--:|".repeat(figures))
}

pub fn comparison(rows: &[Row]) -> String {
    let (headings, cells): (Vec<Vec<_>>, Vec<Vec<_>>) =
        rows.iter().map(|row| row.cells().into_iter().unzip()).unzip();
    let cells = cells.iter().map(|cells| cells.join(" | "));
    table(&Vec::from_iter(std::iter::once(headings[0].join(" | ")).chain(cells)))
}

pub fn machine() -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    format!("{os} {arch} with {cores} cores")
}

pub fn conditions(runs: u16) -> Result<String> {
    let floor = launcher::floor()?.mebibytes();
    Ok(format!("Medians of {runs} runs. A program that does nothing measures {floor:.1} MiB.\n"))
}

/// The milliseconds that `work` takes, and its result.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let result = work()?;
    Ok((start.elapsed().as_secs_f64() * 1000.0, result))
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_row_holds_medians_and_their_ratios() {
        let sample = |milliseconds, mebibytes: u64| Sample {
            wall_time: Duration::from_millis(milliseconds),
            peak_bytes: mebibytes << 20,
            succeeded: true,
        };
        let ours = vec![sample(90, 8), sample(4, 8), sample(5, 9)];
        let peer = vec![sample(400, 80), sample(600, 80)];
        let table = comparison(&[Row::new("search", 7, &[ours, peer])]);
        assert!(table.ends_with("| search | 7 | 5.0 | 500.0 | 100.0 | 8.0 | 80.0 | 10.0 |\n"));
    }
}
