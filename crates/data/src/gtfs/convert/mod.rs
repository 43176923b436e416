//! From a feed to a sealed database, in one pass. One thread reads and checks while another inserts.

mod batch;
mod check;
mod draft;
mod feed;
mod read;
mod report;
mod write;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::{self, ScopedJoinHandle};

use flowmcp_tool::{Code, Error, Result, files};
use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use self::draft::Draft;
use self::feed::Feed;
use self::read::Reading;
pub use self::report::{Finding, Report};
use self::write::Writer;
use super::{SEAL, SPEC_REVISION, capabilities};

const BATCHES_IN_FLIGHT: usize = 8;

#[derive(Debug, Default)]
pub struct Options {
    /// Leave out the files that have errors, and write the rest without a seal.
    pub force: bool,
    pub source_url: Option<String>,
    /// Replaces the usual limit on the unpacked size.
    pub max_megabytes: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// `done` and `total` count the unpacked bytes of all files.
    Reading {
        file: &'a str,
        done: u64,
        total: u64,
    },
    Indexing,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conversion {
    pub db_path: PathBuf,
    pub report: Report,
    pub capabilities: Map<String, Value>,
    pub seal: Option<&'static str>,
    /// Whether the feed was refused, and nothing was written.
    pub aborted: bool,
    pub row_counts: Map<String, Value>,
}

/// A feed that can be read but has errors is no `Err`: its conversion is `aborted`.
pub fn convert(
    source: &Path,
    target: &Path,
    options: &Options,
    tell: &(dyn Fn(Progress) + Sync),
) -> Result<Conversion> {
    let mut feed = Feed::open(source, options.max_megabytes)?;
    if fs::canonicalize(source).ok() == fs::canonicalize(target).ok() {
        return Err(Error::new(Code::File, "The output would replace the feed itself")
            .fix("Give the database a path of its own, such as feed.db."));
    }
    let unwritable = |cause: io::Error| files::error("write", target, &cause);
    let failed = |cause: rusqlite::Error| unwritable(io::Error::other(cause));
    let draft = Draft::create(target).map_err(unwritable)?;
    let writer = Writer::open(&draft.path).map_err(failed)?;

    let (report, tables) = thread::scope(|scope| {
        let (orders, inbox) = mpsc::sync_channel(BATCHES_IN_FLIGHT);
        let reading = scope.spawn(|| Reading::new(orders, options.force).run(&mut feed, tell));
        writer.follow(inbox).map_err(failed).and(join(reading))
    })?;
    let is_clean = report.errors.is_empty();
    let count = |table: &capabilities::Table| (format!("{}.txt", table.name), table.rows.into());
    let conversion = Conversion {
        db_path: target.to_owned(),
        report,
        capabilities: capabilities::detect(&tables, feed.has_zones),
        seal: is_clean.then_some(SEAL),
        aborted: !is_clean && (!options.force || tables.is_empty()),
        row_counts: tables.iter().map(count).collect(),
    };
    if conversion.aborted {
        return Ok(conversion);
    }

    tell(Progress::Indexing);
    let hash = thread::scope(|scope| {
        // The rows go to the disk while the indexes are sorted, which shortens the last wait.
        let syncing = scope.spawn(|| draft.file.sync_data());
        let hash = scope.spawn(|| feed.is_archive().then(|| sha256(source)).transpose());
        writer.index(&tables).map_err(failed)?;
        join(syncing).map_err(unwritable)?;
        join(hash).map_err(|cause| files::error("read", source, &cause))
    })?;
    writer.finish(&meta(&conversion, options, hash)).map_err(failed)?;
    draft.replace_target().map_err(unwritable)?;
    Ok(conversion)
}

fn meta(
    done: &Conversion,
    options: &Options,
    hash: Option<String>,
) -> [(&'static str, String); 10] {
    let (errors, info) = (done.report.errors.len(), done.report.info.len());
    [
        ("qualitySeal", done.seal.unwrap_or_default().to_owned()),
        ("specUrl", "https://gtfs.org/documentation/schedule/reference/".to_owned()),
        ("specRevision", SPEC_REVISION.to_owned()),
        ("converterVersion", concat!("flowmcp@", env!("CARGO_PKG_VERSION")).to_owned()),
        ("sourceUrl", options.source_url.clone().unwrap_or_default()),
        ("sourceHash", hash.unwrap_or_default()),
        ("buildDate", format!("{:.3}", jiff::Timestamp::now())),
        ("rowCounts", json!(done.row_counts).to_string()),
        ("capabilities", json!(done.capabilities).to_string()),
        ("validationReport", json!({ "errors": errors, "warnings": 0, "info": info }).to_string()),
    ]
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let piece @ [_, ..] = file.fill_buf()? {
        let length = piece.len();
        hash.update(piece);
        file.consume(length);
    }
    Ok(hex::encode(hash.finalize()))
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
