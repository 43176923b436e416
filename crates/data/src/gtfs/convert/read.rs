//! The reading thread: from a feed's files to batches of checked rows.

use std::io::{self, Read};
use std::sync::mpsc::SyncSender;

use flowmcp_tool::Result;

use super::Progress;
use super::batch::Batch;
use super::check::{Checker, Ids};
use super::feed::{Entry, Feed, unreadable};
use super::report::{Findings, Report, Rule};
use super::write::{Order, is_reserved};
use crate::delimited::{Fault, Reader, quoted};
use crate::gtfs::capabilities::Table;
use crate::gtfs::spec::{self, Column};

/// Files with these words in their names are for people.
const PROSE: [&str; 5] = ["readme", "read_me", "license", "licence", "copyright"];
/// `stop_times.txt` needs one of these; the last two are for flexible service.
const PLACES: [&str; 3] = ["stop_id", "location_id", "location_group_id"];

pub struct Reading {
    orders: SyncSender<Order>,
    /// Whether a database is wanted even after an error.
    force: bool,
    ids: Ids,
    report: Report,
    tables: Vec<Table>,
}

impl Reading {
    pub fn new(orders: SyncSender<Order>, force: bool) -> Self {
        Self { orders, force, ids: Ids::default(), report: Report::default(), tables: Vec::new() }
    }

    /// The report, and the files that have no errors.
    pub fn run(mut self, feed: &mut Feed, tell: &dyn Fn(Progress)) -> Result<(Report, Vec<Table>)> {
        let (entries, total, path) = (feed.entries.clone(), feed.size(), feed.path.clone());
        if entries.iter().all(|entry| spec::file(entry.table()).is_none()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let message = "it has none of the files of a GTFS Schedule feed";
            self.report.add(Findings::only(&name, Rule::NoFiles, message));
            return Ok((self.report, self.tables));
        }
        for table in spec::REQUIRED {
            if entries.iter().all(|entry| entry.table() != table) {
                let message = "the file is required, and missing";
                self.report.add(Findings::only(
                    &format!("{table}.txt"),
                    Rule::MissingFile,
                    message,
                ));
            }
        }
        let mut done = 0;
        for entry in &entries {
            let mut on_read = |bytes| {
                done += bytes;
                tell(Progress::Reading { file: &entry.name, done, total });
            };
            let read = feed.read(entry, &mut on_read).and_then(|bytes| self.file(entry, bytes));
            read.map_err(|cause| unreadable(&path, format!("{}: {cause}", entry.place)))?;
        }
        Ok((self.report, self.tables))
    }

    fn file(&mut self, entry: &Entry, bytes: impl Read) -> io::Result<()> {
        let standard = spec::file(entry.table());
        let skipped = |why: &str| {
            Findings::only(&entry.place, Rule::SkippedFile, &format!("left out, since {why}"))
        };
        if PROSE.iter().any(|word| entry.name.contains(word)) {
            self.report.add(skipped("it is not a table"));
            return Ok(());
        }
        if is_reserved(entry.table()) || self.tables.iter().any(|t| t.name == entry.table()) {
            self.report.add(skipped("its name is taken"));
            return Ok(());
        }
        let (mut reader, mut findings) = (Reader::new(bytes), Findings::new(&entry.name));
        let table = match self.table(entry.table(), &mut reader, &mut findings) {
            Ok(table) => table,
            Err(Fault::Io(cause)) => return Err(cause),
            Err(fault) => {
                findings.add(Rule::Unreadable, "", Some(reader.line), || fault.to_string());
                None
            }
        };
        if let Some(line) = reader.first_legacy_line {
            let message = || "the text is not UTF-8, and was read as Windows-1252".to_owned();
            findings.add(Rule::NotUtf8, "", Some(line), message);
        }
        if let Some(error) = findings.first_error() {
            self.send(Order::Drop(entry.table().to_owned()));
            match standard {
                Some(file) if table.is_none() => self.ids.give_up_on(file),
                Some(_) => {}
                None => findings = skipped(&error.message),
            }
        } else {
            self.tables.extend(table);
        }
        self.report.add(findings);
        Ok(())
    }

    fn table(
        &mut self,
        name: &str,
        reader: &mut Reader<impl Read>,
        findings: &mut Findings,
    ) -> Result<Option<Table>, Fault> {
        if !reader.start(None)? {
            let is_required = spec::REQUIRED.contains(&name);
            let rule = if is_required { Rule::Unreadable } else { Rule::EmptyFile };
            findings.add(rule, "", None, || "the file is empty".to_owned());
            return Ok(None);
        }
        let mut names = reader.names()?;
        let Some(columns) = columns(name, &mut names, reader.line, findings) else {
            return Ok(None);
        };
        names.retain(|name| !name.is_empty());
        let kinds = columns.iter().flatten().map(|column| column.kind);
        self.send(Order::Create(name.to_owned(), names.iter().cloned().zip(kinds).collect()));

        let wanted = (self.force || self.report.errors.is_empty()).then_some(&self.orders);
        let send = |batch| wanted.is_none_or(|orders| orders.send(Order::Insert(batch)).is_ok());
        let mut checker = Checker::new(columns, reader.separator, &mut self.ids, findings);
        let (mut batch, mut rows) = (Batch::new(), 0);
        while reader.advance()? {
            checker.row(reader.cells(), reader.line, &mut batch);
            if reader.spans_lines() {
                checker.line_break(reader.line);
            }
            rows += 1;
            if batch.is_full() && !send(std::mem::replace(&mut batch, Batch::new())) {
                return Err(Fault::Io(io::ErrorKind::BrokenPipe.into()));
            }
        }
        send(batch);
        checker.finish();
        if rows == 0 && spec::REQUIRED.contains(&name) {
            findings.add(Rule::EmptyFile, "", None, || "the file has no rows".to_owned());
        }
        Ok(Some(Table { name: name.to_owned(), columns: names, rows }))
    }

    /// A writer that has stopped reports its own error.
    fn send(&self, order: Order) {
        self.orders.send(order).ok();
    }
}

/// What each of the header's `names` is, or `None` if the header will not do.
fn columns(
    table: &str,
    names: &mut [String],
    line: u64,
    findings: &mut Findings,
) -> Option<Vec<Option<Column>>> {
    let Some(file) = spec::file(table) else {
        let is_name = |name: &String| name.split_whitespace().count() <= 3 && name.len() <= 64;
        if !names.iter().all(is_name) || names.iter().all(String::is_empty) {
            findings.add(Rule::NoHeader, "", Some(line), || "it is not a table".to_owned());
            return None;
        }
        return Some(names.iter().map(|name| (!name.is_empty()).then_some(spec::PLAIN)).collect());
    };
    let header = quoted(names.join(",").as_bytes());
    names.iter_mut().for_each(|name| name.make_ascii_lowercase());
    let has = |column: &&Column| names.iter().any(|name| name == column.name);
    if !file.columns.iter().any(|column| has(&column)) {
        let message = || format!("the first row must name the columns, but is {header}");
        findings.add(Rule::NoHeader, "", Some(line), message);
        return None;
    }
    for column in file.columns.iter().filter(|column| column.is_required && !has(column)) {
        let message = || format!("the required column {} is missing", column.name);
        findings.add(Rule::MissingField, column.name, Some(line), message);
    }
    let is_place = |name: &String| PLACES.contains(&name.as_str());
    if table == "stop_times" && !names.iter().any(is_place) {
        let message = || "the required column stop_id is missing".to_owned();
        findings.add(Rule::MissingField, "stop_id", Some(line), message);
    }
    let column = |name: &String| {
        let known = file.columns.iter().find(|column| column.name == name);
        (!name.is_empty()).then(|| *known.unwrap_or(&spec::PLAIN))
    };
    findings.first_error().is_none().then(|| names.iter().map(column).collect())
}
