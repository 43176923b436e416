//! The rows of a CSV or TSV document, as points.

use flowmcp_tool::{Result, as_text, nearest};
use geo::{Point, Rect};
use serde_json::Value;

use super::area::is_on_earth;
use super::dataset::{Features, Place, Properties};
use super::parse_config::{CellType, ParseConfig};
use crate::delimited::{Fault, Reader, integer, number, quoted};
use crate::generated::Given;

/// The rule that a document breaks, and how.
pub type Refusal = (&'static str, String);

const UNREADABLE: &str = "CSV-URL-002";
const MISSING_COLUMN: &str = "CSV-URL-003";
const MAX_CELLS: usize = 50_000_000;

struct Column {
    name: String,
    kind: CellType,
    is_coordinate: bool,
}

pub struct Document {
    columns: Vec<Column>,
    has_decimal_comma: bool,
    /// The text of all cells, row after row, and where each ends.
    text: Vec<u8>,
    ends: Vec<u32>,
    places: Vec<Option<Place>>,
    warnings: Vec<String>,
}

/// The first of several like problems, and their number.
#[derive(Default, Clone)]
struct Tally(Option<(String, u64)>);

impl Tally {
    fn add(&mut self, line: u64, problem: impl FnOnce() -> String) {
        self.0.get_or_insert_with(|| (format!("line {line}: {}", problem()), 0)).1 += 1;
    }

    fn summary(self) -> Option<String> {
        self.0.map(|(first, count)| match count - 1 {
            0 => first,
            more => format!("{first} (and {more} more like it)"),
        })
    }
}

impl Document {
    pub fn parse(bytes: &[u8], config: &ParseConfig) -> Result<Self, Refusal> {
        let mut reader = Reader::new(bytes);
        let unreadable = |line, fault: Fault| (UNREADABLE, format!("line {line}: {fault}"));
        let advance =
            |reader: &mut Reader<_>| reader.advance().map_err(|f| unreadable(reader.line, f));
        if !reader.start(Some(config.separator)).map_err(|fault| unreadable(reader.line, fault))? {
            return Err((UNREADABLE, "it is empty".to_owned()));
        }
        let names = match config.has_header {
            true => reader.names().map_err(|fault| unreadable(reader.line, fault))?,
            false => config.types.iter().map(|(name, _)| name.clone()).collect(),
        };
        let (columns, coordinates) = columns(names, config)?;
        let (mut misplaced, mut ragged) = (Tally::default(), Tally::default());
        let mut mistyped = vec![Tally::default(); columns.len()];
        let mut document = Self {
            columns,
            has_decimal_comma: config.has_decimal_comma,
            text: Vec::new(),
            ends: Vec::new(),
            places: Vec::new(),
            warnings: Vec::new(),
        };
        let mut has_row = !config.has_header || advance(&mut reader)?;
        while has_row {
            if document.ends.len() > MAX_CELLS {
                return Err((UNREADABLE, format!("it passes the limit of {MAX_CELLS} cells")));
            }
            let mut cells = reader.cells();
            for (column, tally) in document.columns.iter().zip(&mut mistyped) {
                let cell = cells.next().unwrap_or_default();
                if !column.is_coordinate && !document.fits(cell, column.kind) {
                    let kind = format!("{:?}", column.kind).to_lowercase();
                    let problem = || format!("{} {} is no {kind}", column.name, quoted(cell));
                    tally.add(reader.line, problem);
                }
                document.text.extend_from_slice(cell);
                document.ends.push(document.text.len() as u32);
            }
            if cells.any(|cell| !cell.is_empty()) {
                ragged.add(reader.line, || "the row has more cells than the header".to_owned());
            }
            drop(cells);
            let place = document.place(document.places.len(), coordinates);
            document.places.push(place.unwrap_or_else(|problem| {
                misplaced.add(reader.line, || problem);
                None
            }));
            has_row = advance(&mut reader)?;
        }
        let misplaced = misplaced.summary();
        if let Some(problem) = &misplaced
            && document.places.iter().all(Option::is_none)
        {
            let hint = "check latColumn, lonColumn and decimal in parseConfig";
            return Err((UNREADABLE, format!("no row has a place; {hint}; {problem}")));
        }
        let others = mistyped.into_iter().chain([ragged]).filter_map(Tally::summary);
        document.warnings = misplaced.into_iter().chain(others).collect();
        Ok(document)
    }

    fn cell(&self, row: usize, column: usize) -> &[u8] {
        let at = row * self.columns.len() + column;
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[at] as usize]
    }

    fn place(&self, row: usize, coordinates: [usize; 2]) -> Result<Option<Place>, String> {
        let [lon, lat] = coordinates.map(|column| self.cell(row, column));
        if lon.is_empty() && lat.is_empty() {
            return Ok(None);
        }
        // No coordinate has thousands, so its point can only be a decimal one.
        let degrees = |cell| number(cell, self.has_decimal_comma).or_else(|| number(cell, false));
        let point = degrees(lon).zip(degrees(lat)).map(Point::from).filter(|at| is_on_earth(*at));
        let place = point.map(|point| Some(Place { point, bounds: Rect::new(point, point) }));
        place.ok_or_else(|| {
            format!("{} and {} are no latitude and longitude", quoted(lat), quoted(lon))
        })
    }

    fn fits(&self, cell: &[u8], kind: CellType) -> bool {
        matches!(kind, CellType::String) || cell.is_empty() || !self.typed(cell, kind).is_null()
    }

    /// Null if the cell is empty, or not of this type.
    fn typed(&self, cell: &[u8], kind: CellType) -> Value {
        match kind {
            _ if cell.is_empty() => Value::Null,
            CellType::String => String::from_utf8_lossy(cell).into(),
            CellType::Integer => integer(cell).into(),
            CellType::Number => match integer(cell) {
                Some(whole) => whole.into(),
                None => number(cell, self.has_decimal_comma).into(),
            },
            CellType::Boolean => match &cell.to_ascii_lowercase()[..] {
                b"1" | b"true" | b"yes" | b"y" | b"ja" | b"wahr" => true.into(),
                b"0" | b"false" | b"no" | b"n" | b"nein" | b"falsch" => false.into(),
                _ => Value::Null,
            },
        }
    }
}

/// The columns, and the positions of the longitude and the latitude among them.
fn columns(names: Vec<String>, config: &ParseConfig) -> Result<(Vec<Column>, [usize; 2]), Refusal> {
    let header = quoted(names.join(", ").as_bytes());
    let plain = |name| Column { name, kind: CellType::String, is_coordinate: false };
    let mut columns: Vec<_> = names.into_iter().map(plain).collect();
    let mut adopt = |name: &String, kind, is_coordinate| -> Result<usize, Refusal> {
        let at = position(&columns, name).ok_or_else(|| {
            let hint = if columns.len() == 1 { "; is the separator right?" } else { "" };
            (MISSING_COLUMN, format!("it has no column {name:?}, only {header}{hint}"))
        })?;
        columns[at] = Column { name: name.clone(), kind, is_coordinate };
        Ok(at)
    };
    for (name, kind) in &config.types {
        adopt(name, *kind, false)?;
    }
    let lat = adopt(&config.lat_column, CellType::Number, true)?;
    let lon = adopt(&config.lon_column, CellType::Number, true)?;
    Ok((columns, [lon, lat]))
}

fn position(columns: &[Column], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))
}

impl Features for Document {
    fn source(&self) -> &'static str {
        "csv-tsv"
    }

    fn places(&self) -> &[Option<Place>] {
        &self.places
    }

    fn properties(&self, row: usize) -> Properties {
        let columns = self.columns.iter().enumerate();
        columns
            .filter(|(_, column)| !column.is_coordinate && !column.name.is_empty())
            .map(|(at, column)| (column.name.clone(), self.typed(self.cell(row, at), column.kind)))
            .collect()
    }

    fn by_type<'a>(&'a self, given: &Given) -> Result<Box<dyn Iterator<Item = usize> + 'a>> {
        let (name, value) = (given.text("column"), given.text("value"));
        let at = position(&self.columns, &name).ok_or_else(|| {
            let names: Vec<_> = self.columns.iter().map(|column| column.name.as_str()).collect();
            let error = given.refuse("column", &format!("be one of {}", names.join(", ")));
            match nearest(&name, names) {
                Some(near) => error.fix(format!("Did you mean \"{near}\"?")),
                None => error,
            }
        })?;
        // A value may be given as the file has it, or as a result shows it.
        let matches = move |row: &usize| {
            let (cell, kind) = (self.cell(*row, at), self.columns[at].kind);
            cell == value.as_bytes()
                || !matches!(kind, CellType::String) && as_text(&self.typed(cell, kind)) == value
        };
        Ok(Box::new((0..self.places.len()).filter(matches)))
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
