//! Typed rows on their way from the thread that reads to the thread that writes.

use std::io::Write;

use rusqlite::types::ValueRef;

use crate::delimited::{integer, number};
use crate::gtfs::spec::Type;
use crate::gtfs::time::{Time, compact, parse_date};

const FULL_CELLS: usize = 16 << 10;
const FULL_BYTES: usize = 512 << 10;

#[derive(Clone, Copy)]
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    /// Where it starts and ends in the batch's text.
    Text(u32, u32),
}

pub struct Batch {
    /// Row after row.
    pub cells: Vec<Cell>,
    text: Vec<u8>,
}

impl Batch {
    pub fn new() -> Self {
        Self { cells: Vec::with_capacity(FULL_CELLS + 1024), text: Vec::with_capacity(FULL_BYTES) }
    }

    pub fn is_full(&self) -> bool {
        self.cells.len() >= FULL_CELLS || self.text.len() >= FULL_BYTES
    }

    pub fn value(&self, cell: Cell) -> ValueRef<'_> {
        match cell {
            Cell::Null => ValueRef::Null,
            Cell::Integer(number) => ValueRef::Integer(number),
            Cell::Real(number) => ValueRef::Real(number),
            Cell::Text(start, end) => ValueRef::Text(&self.text[start as usize..end as usize]),
        }
    }

    /// Adds a cell that is not empty. One that is not of this type is kept as text, and gives false.
    pub fn push(&mut self, text: &[u8], kind: Type, may_have_comma: bool) -> bool {
        let real = |comma| number(text, false).or_else(|| number(text, comma));
        // No coordinate has thousands, so its comma can only be a decimal one.
        let degrees = |most: f64| real(true).filter(|degrees| degrees.abs() <= most);
        let typed = match kind {
            Type::Text => Some(self.keep(text)),
            Type::Integer => integer(text).map(Cell::Integer),
            Type::Real => real(may_have_comma).map(Cell::Real),
            Type::Latitude => degrees(90.0).map(Cell::Real),
            Type::Longitude => degrees(180.0).map(Cell::Real),
            Type::Time => Time::parse(text).map(|time| self.keep_time(text, time)),
            Type::Date => parse_date(text).map(|date| match text.len() {
                8 => self.keep(text),
                _ => self.keep(compact(date).as_bytes()),
            }),
        };
        let cell = typed.unwrap_or_else(|| self.keep(text));
        self.cells.push(cell);
        typed.is_some()
    }

    fn keep(&mut self, text: &[u8]) -> Cell {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(text);
        Cell::Text(start, self.text.len() as u32)
    }

    /// As `HH:MM:SS`, so that SQL can compare times as text.
    fn keep_time(&mut self, text: &[u8], time: Time) -> Cell {
        if text.len() == 8 {
            return self.keep(text);
        }
        let start = self.text.len() as u32;
        write!(self.text, "{time}").expect("a Vec takes any bytes");
        Cell::Text(start, self.text.len() as u32)
    }
}
