//! Checking a file's rows while they are typed.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::batch::{Batch, Cell};
use super::report::{Findings, Rule};
use crate::delimited::quoted;
use crate::gtfs::spec::{self, Column, Id, Role, Type};

/// The ids defined so far, as 64-bit hashes: a country's trips then fit in a few megabytes.
/// References to a kind that is absent are not checked.
#[derive(Default)]
pub struct Ids {
    hasher: RandomState,
    known: HashMap<Id, HashSet<u64>>,
    /// Kinds that are incomplete, because a file that defines them could not be read.
    unknowable: HashSet<Id>,
}

impl Ids {
    pub fn give_up_on(&mut self, file: &spec::File) {
        self.unknowable.extend(file.columns.iter().filter_map(defined_by));
    }

    /// Whether the id is new.
    fn define(&mut self, id: Id, value: &[u8]) -> bool {
        self.known.entry(id).or_default().insert(self.hasher.hash_one(value))
    }

    fn lacks(&self, id: Id, value: &[u8]) -> bool {
        self.known.get(&id).is_some_and(|known| !known.contains(&self.hasher.hash_one(value)))
            && !self.unknowable.contains(&id)
    }
}

fn defined_by(column: &Column) -> Option<Id> {
    match column.role {
        Role::Key(id) | Role::Group(id) => Some(id),
        Role::Value | Role::Reference(_) => None,
    }
}

pub struct Checker<'a> {
    /// One for each cell of the header; `None` if it has no name.
    columns: Vec<Option<Column>>,
    may_have_comma: bool,
    ids: &'a mut Ids,
    findings: &'a mut Findings,
    /// References to stops that may yet follow in this file, with their lines.
    postponed: Vec<(Column, Box<[u8]>, u64)>,
    defines_stops: bool,
}

impl<'a> Checker<'a> {
    pub fn new(
        columns: Vec<Option<Column>>,
        separator: u8,
        ids: &'a mut Ids,
        findings: &'a mut Findings,
    ) -> Self {
        // Without any of these, each reference to one dangles. Other files may be left empty.
        let vital = columns.iter().flatten().filter_map(defined_by);
        for id in vital.filter(|id| matches!(id, Id::Stop | Id::Route | Id::Trip)) {
            ids.known.entry(id).or_default();
        }
        let defines_stops = columns.iter().flatten().any(|c| c.role == Role::Key(Id::Stop));
        let may_have_comma = separator != b',';
        Self { columns, may_have_comma, ids, findings, postponed: Vec::new(), defines_stops }
    }

    pub fn row<'c>(
        &mut self,
        mut cells: impl Iterator<Item = &'c [u8]>,
        line: u64,
        to: &mut Batch,
    ) {
        let mut has_strays = false;
        for at in 0..self.columns.len() {
            let cell = cells.next().unwrap_or_default();
            match self.columns[at] {
                None => has_strays |= !cell.is_empty(),
                Some(column) if cell.is_empty() => {
                    to.cells.push(Cell::Null);
                    if column.is_required {
                        self.empty(&column, line);
                    }
                }
                Some(column) => {
                    if !to.push(cell, column.kind, self.may_have_comma) {
                        self.mistyped(&column, cell, line);
                    }
                    self.link(&column, cell, line);
                }
            }
        }
        if has_strays || cells.any(|cell| !cell.is_empty()) {
            let message = || "a cell has no column in the header, and was left out".to_owned();
            self.findings.add(Rule::RaggedRow, "", Some(line), message);
        }
    }

    /// Two stray quotes make one cell of all the rows between them, which only a person can tell.
    pub fn line_break(&mut self, line: u64) {
        let message = || "a quoted cell goes on in the next line; is that meant?".to_owned();
        self.findings.add(Rule::LineBreak, "", Some(line), message);
    }

    pub fn finish(mut self) {
        self.defines_stops = false;
        for (column, cell, line) in std::mem::take(&mut self.postponed) {
            self.link(&column, &cell, line);
        }
    }

    fn link(&mut self, column: &Column, cell: &[u8], line: u64) {
        let name = column.name;
        match column.role {
            Role::Key(id) if !self.ids.define(id, cell) => {
                let message = || format!("{name} {} appears again", quoted(cell));
                self.findings.add(Rule::RepeatedKey, name, Some(line), message);
            }
            Role::Group(id) => drop(self.ids.define(id, cell)),
            Role::Reference(Id::Stop) if self.defines_stops => {
                self.postponed.push((*column, cell.into(), line));
            }
            Role::Reference(id) if self.ids.lacks(id, cell) => {
                let message =
                    || format!("{name} {} is not in {}", quoted(cell), spec::defining(id));
                self.findings.add(Rule::DanglingReference, name, Some(line), message);
            }
            _ => {}
        }
    }

    fn empty(&mut self, column: &Column, line: u64) {
        let rule = match column.name {
            // For these the reference gives an empty cell a meaning.
            "transfers" | "transfer_type" | "is_default_fare_category" => return,
            _ if column.kind == Type::Text && column.role == Role::Value => Rule::OddValue,
            _ => Rule::MissingField,
        };
        self.findings.add(rule, column.name, Some(line), || format!("{} is empty", column.name));
    }

    fn mistyped(&mut self, column: &Column, cell: &[u8], line: u64) {
        let (expected, is_vital) = match column.kind {
            Type::Latitude => ("a latitude from -90 to 90", true),
            Type::Longitude => ("a longitude from -180 to 180", true),
            Type::Time => ("a time such as 08:05:00 or 25:10:00", !column.name.contains("notice")),
            Type::Date => ("a date such as 20270131", false),
            Type::Integer => ("a whole number", false),
            Type::Real | Type::Text => ("a number", false),
        };
        let rule = if is_vital || column.is_required { Rule::WrongType } else { Rule::OddValue };
        let message = || format!("{} {} is not {expected}", column.name, quoted(cell));
        self.findings.add(rule, column.name, Some(line), message);
    }
}
