//! The writing thread: tables, indexes and the meta table.

use std::path::Path;
use std::sync::mpsc::Receiver;

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, OpenFlags, Result, Statement};

use super::batch::{Batch, Cell};
use crate::gtfs::capabilities::Table;
use crate::gtfs::fold::fold;
use crate::gtfs::spec::Type;

/// A draft that fails is deleted, so it needs no journal.
const SETTINGS: &str = "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; \
    PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -8000; \
    PRAGMA threads = 2; BEGIN";
const CELLS_IN_A_STATEMENT: usize = 128;

/// What the tools look up. The departure time spares `getDepartures` a read of each row of the stop.
const INDEXES: [(&str, &[&str]); 11] = [
    ("stop_times", &["stop_id", "departure_time"]),
    ("stops", &["stop_id"]),
    ("stops", &["parent_station"]),
    ("stops", &["stop_lat", "stop_lon"]),
    ("routes", &["route_id"]),
    ("trips", &["trip_id"]),
    ("trips", &["route_id", "shape_id"]),
    ("shapes", &["shape_id", "shape_pt_sequence"]),
    ("calendar_dates", &["date"]),
    ("frequencies", &["trip_id"]),
    ("booking_rules", &["booking_rule_id"]),
];
/// Only a feed with frequencies needs this one, which is the largest by far.
const STOPS_OF_A_TRIP: (&str, &[&str]) = ("stop_times", &["trip_id"]);

pub enum Order {
    Create(String, Vec<(String, Type)>),
    /// Into the table that was created last.
    Insert(Batch),
    Drop(String),
}

/// Whether the database needs this name for something else.
pub fn is_reserved(table: &str) -> bool {
    table == "meta" || ["sqlite_", "stops_fts", "idx_"].iter().any(|name| table.starts_with(name))
}

pub struct Writer(Connection);

impl Writer {
    pub fn open(draft: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(draft, flags)?;
        connection.execute_batch(SETTINGS)?;
        Ok(Self(connection))
    }

    pub fn follow(&self, orders: Receiver<Order>) -> Result<()> {
        let mut inserter = None;
        for order in orders {
            match order {
                Order::Create(table, columns) => inserter = Some(self.create(&table, &columns)?),
                Order::Insert(batch) => inserter.iter_mut().try_for_each(|to| to.insert(&batch))?,
                Order::Drop(table) => {
                    self.0
                        .execute_batch(&format!("DROP TABLE IF EXISTS {}", identifier(&table)))?;
                }
            }
        }
        Ok(())
    }

    fn create(&self, table: &str, columns: &[(String, Type)]) -> Result<Inserter<'_>> {
        let declare = |(name, kind): &(String, Type)| {
            let kind = match kind {
                Type::Integer => "INTEGER",
                Type::Real | Type::Latitude | Type::Longitude => "REAL",
                Type::Text | Type::Time | Type::Date => "TEXT",
            };
            format!("{} {kind}", identifier(name))
        };
        let (table, width) = (identifier(table), columns.len());
        let declared = columns.iter().map(declare).collect::<Vec<_>>().join(", ");
        self.0.execute_batch(&format!("CREATE TABLE {table} ({declared})"))?;
        let prepare = |rows| {
            let values = vec![format!("({})", vec!["?"; width].join(",")); rows].join(",");
            self.0.prepare(&format!("INSERT INTO {table} VALUES {values}"))
        };
        Ok(Inserter { many: prepare((CELLS_IN_A_STATEMENT / width).max(1))?, one: prepare(1)? })
    }

    pub fn index(&self, tables: &[Table]) -> Result<()> {
        let filled = |name| tables.iter().find(|table| table.name == name && table.rows > 0);
        let indexes = INDEXES.into_iter().chain(filled("frequencies").map(|_| STOPS_OF_A_TRIP));
        for (name, wanted) in indexes {
            let has = |column: &&str| filled(name).is_some_and(|table| table.has(column));
            let columns: Vec<_> = wanted.iter().copied().take_while(has).collect();
            if let Some(first) = columns.first() {
                let columns = columns.join(", ");
                let sql = format!("CREATE INDEX idx_{name}_{first} ON {name} ({columns})");
                self.0.execute_batch(&sql)?;
            }
        }
        if filled("stops").is_some_and(|stops| stops.has("stop_name")) {
            self.index_stop_names()?;
        }
        Ok(())
    }

    fn index_stop_names(&self) -> Result<()> {
        self.0.create_scalar_function("fold", 1, FunctionFlags::SQLITE_UTF8, |context| {
            Ok(fold(&context.get::<String>(0)?))
        })?;
        self.0.execute_batch(
            "CREATE VIRTUAL TABLE stops_fts USING fts5(folded_name, content = '', \
                 tokenize = 'unicode61 remove_diacritics 2');
             INSERT INTO stops_fts (rowid, folded_name) \
                 SELECT _rowid_, fold(stop_name) FROM stops WHERE stop_name IS NOT NULL",
        )
    }

    pub fn finish(self, meta: &[(&str, String)]) -> Result<()> {
        self.0.execute_batch("CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT)")?;
        for (key, value) in meta {
            self.0.execute("INSERT INTO meta VALUES (?, ?)", (key, value))?;
        }
        self.0.execute_batch("COMMIT")?;
        self.0.close().map_err(|(_, cause)| cause)
    }
}

struct Inserter<'a> {
    many: Statement<'a>,
    one: Statement<'a>,
}

impl Inserter<'_> {
    fn insert(&mut self, batch: &Batch) -> Result<()> {
        let mut cells: &[Cell] = &batch.cells;
        for statement in [&mut self.many, &mut self.one] {
            let groups = cells.chunks_exact(statement.parameter_count());
            cells = groups.remainder();
            for group in groups {
                for (at, cell) in group.iter().enumerate() {
                    statement.raw_bind_parameter(at + 1, batch.value(*cell))?;
                }
                statement.raw_execute()?;
            }
        }
        Ok(())
    }
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
