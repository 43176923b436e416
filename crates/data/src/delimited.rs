//! Reading CSV as a stream, with exact line numbers and without an allocation for each row.
//!
//! This drives `csv-core` itself, because `csv` takes a quote that is never closed for one long cell,
//! lets a row grow without bound, and miscounts lines that end in CRLF.

use std::fmt;
use std::io::{self, BufRead, BufReader, Chain, Read};

use csv_core::{ReadRecordResult, ReaderBuilder};
use encoding_rs::WINDOWS_1252;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

const MAX_ROW_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 1000;
const BUFFER_BYTES: usize = 128 << 10;
const SEPARATORS: [u8; 3] = *b"\t;,";
/// DOS programs end a file with this.
const END_OF_FILE: &[u8] = b"\x1a";

#[derive(Debug)]
pub enum Fault {
    Io(io::Error),
    OpenQuote,
    LongRow,
    WideRow,
    NotText,
    RepeatedColumn(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(cause) => cause.fmt(f),
            Self::OpenQuote => f.write_str("a quote opens in this row and is never closed"),
            Self::LongRow => f.write_str("the row passes the limit of 1 MB; is a quote left open?"),
            Self::WideRow => write!(f, "the row passes the limit of {MAX_COLUMNS} columns"),
            Self::NotText => f.write_str("this is not text in UTF-8; save it as CSV in UTF-8"),
            Self::RepeatedColumn(name) => write!(f, "the column {name} appears twice"),
        }
    }
}

type Decoded<R> = DecodeReaderBytes<R, Vec<u8>>;

/// The bytes as UTF-8 without a byte order mark, if they have one.
pub fn without_bom<R: Read>(bytes: R) -> Decoded<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub struct Reader<R> {
    input: BufReader<Chain<Decoded<R>, &'static [u8]>>,
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    width: usize,
    next_line: u64,
    after_return: bool,
    pub separator: u8,
    /// Where the current row, or the fault, begins.
    pub line: u64,
    /// The first row that was read as Windows-1252, since it is not UTF-8.
    pub first_legacy_line: Option<u64>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Self {
        Self {
            // With this line break, only an open quote can leave a row unfinished.
            input: BufReader::with_capacity(BUFFER_BYTES, without_bom(input).chain(&b"\n"[..])),
            parser: csv_core::Reader::new(),
            bytes: vec![0; MAX_ROW_BYTES],
            ends: vec![0; MAX_COLUMNS],
            width: 0,
            next_line: 1,
            after_return: false,
            separator: b',',
            line: 1,
            first_legacy_line: None,
        }
    }

    /// Moves to the first row, if there is one. Without a `separator`, that row's most frequent one is taken.
    pub fn start(&mut self, separator: Option<u8>) -> Result<bool, Fault> {
        if !self.skip_line_breaks()? {
            return Ok(false);
        }
        let mut first = Vec::new();
        // The row is split once its separator is known, and the buffer cannot look that far ahead.
        while let Some(&byte) = self.input.fill_buf().map_err(Fault::Io)?.first()
            && !matches!(byte, b'\r' | b'\n')
            && first.len() <= MAX_ROW_BYTES
        {
            first.push(byte);
            self.input.consume(1);
        }
        (self.line, self.after_return) = (self.next_line, false);
        // Spreadsheets may announce their separator in a line of its own.
        let announced = match first[..] {
            [b's', b'e', b'p', b'=', separator] => Some(separator),
            _ => None,
        };
        let frequency = |separator: &u8| first.iter().filter(|byte| *byte == separator).count();
        let guess = SEPARATORS.into_iter().max_by_key(frequency).unwrap_or(b',');
        self.separator = separator.or(announced).unwrap_or(guess);
        self.parser = ReaderBuilder::new().delimiter(self.separator).build();
        self.parse_row(&first)?;
        if announced.is_some() || self.is_blank() { self.advance() } else { Ok(true) }
    }

    /// The current row as the names of the columns, in which a nameless column is empty.
    pub fn names(&self) -> Result<Vec<String>, Fault> {
        if self.cells().any(|cell| cell.contains(&0)) {
            return Err(Fault::NotText);
        }
        let name = |cell| String::from_utf8_lossy(cell).trim_matches('"').trim().to_owned();
        let names: Vec<_> = self.cells().map(name).collect();
        let repeats = |(at, name): &(usize, &String)| {
            !name.is_empty() && names[..*at].iter().any(|other| other.eq_ignore_ascii_case(name))
        };
        match names.iter().enumerate().find(repeats) {
            Some((_, name)) => Err(Fault::RepeatedColumn(name.clone())),
            None => Ok(names),
        }
    }

    /// Moves to the next row that is not blank.
    pub fn advance(&mut self) -> Result<bool, Fault> {
        while self.skip_line_breaks()? {
            self.line = self.next_line;
            self.parse_row(&[])?;
            if !self.is_blank() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a cell of the current row has a line break.
    pub fn spans_lines(&self) -> bool {
        self.next_line > self.line + 1
    }

    /// The current row's cells, trimmed and in UTF-8.
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.untrimmed().map(<[u8]>::trim_ascii)
    }

    fn untrimmed(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        let ends = self.ends[..self.width].iter();
        ends.map(move |&end| &self.bytes[std::mem::replace(&mut start, end)..end])
    }

    fn is_blank(&self) -> bool {
        self.cells().all(|cell| cell.is_empty() || cell == END_OF_FILE)
    }

    /// False at the end of the input.
    fn skip_line_breaks(&mut self) -> Result<bool, Fault> {
        loop {
            let buffer = self.input.fill_buf().map_err(Fault::Io)?;
            let (mut skipped, available) = (0, buffer.len());
            for &byte in buffer.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')) {
                self.next_line += u64::from(byte == b'\r' || !self.after_return);
                self.after_return = byte == b'\r';
                skipped += 1;
            }
            self.input.consume(skipped);
            if skipped < available || available == 0 {
                return Ok(available > 0);
            }
        }
    }

    /// Parses a row whose first bytes, `taken`, have already left the input.
    fn parse_row(&mut self, mut taken: &[u8]) -> Result<(), Fault> {
        let (mut length, first_line) = (0, self.parser.line());
        self.width = 0;
        loop {
            let input =
                if taken.is_empty() { self.input.fill_buf().map_err(Fault::Io)? } else { taken };
            if input.is_empty() {
                return Err(Fault::OpenQuote);
            }
            let (bytes, ends) = (&mut self.bytes[length..], &mut self.ends[self.width..]);
            let (result, read, written, cells) = self.parser.read_record(input, bytes, ends);
            self.after_return = input[..read].ends_with(b"\r");
            if taken.is_empty() {
                self.input.consume(read);
            }
            taken = &[];
            length += written;
            self.width += cells;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => return Err(Fault::LongRow),
                ReadRecordResult::OutputEndsFull => return Err(Fault::WideRow),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        self.next_line += self.parser.line() - first_line + u64::from(self.after_return);
        let row = &self.bytes[..length];
        let is_utf8 = row.is_ascii() || self.untrimmed().all(|cell| str::from_utf8(cell).is_ok());
        if !is_utf8 || self.parser.line() > first_line && row.contains(&b'\r') {
            self.rewrite_row(is_utf8)?;
        }
        Ok(())
    }

    /// Brings the row to UTF-8, with `\n` for the line breaks within its cells.
    fn rewrite_row(&mut self, is_utf8: bool) -> Result<(), Fault> {
        let encoding = if is_utf8 { encoding_rs::UTF_8 } else { WINDOWS_1252 };
        let decode = |cell| encoding.decode_without_bom_handling(cell).0.replace("\r\n", "\n");
        let cells: Vec<_> = self.untrimmed().map(decode).collect();
        let mut length = 0;
        for (cell, end) in cells.iter().zip(&mut self.ends) {
            let room = self.bytes.get_mut(length..length + cell.len()).ok_or(Fault::LongRow)?;
            room.copy_from_slice(cell.as_bytes());
            length += cell.len();
            *end = length;
        }
        if !is_utf8 {
            self.first_legacy_line.get_or_insert(self.line);
        }
        Ok(())
    }
}

/// A finite number, written with a decimal comma if `comma` is set and with a point if not.
pub fn number(cell: &[u8], comma: bool) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    let (sign, text) = text.strip_prefix('\u{2212}').map_or((1.0, text), |rest| (-1.0, rest));
    let number: f64 = match comma {
        // Beside a decimal comma, a point may separate thousands.
        true if text.contains('.') => return None,
        true => text.replace(',', ".").parse().ok()?,
        false => text.parse().ok()?,
    };
    number.is_finite().then_some(sign * number)
}

/// A whole number, which data frames often write as `3.0` and spreadsheets as `1E+05`.
pub fn integer(cell: &[u8]) -> Option<i64> {
    const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
    if let [digit @ b'0'..=b'9'] = cell {
        return Some(i64::from(digit - b'0'));
    }
    let whole = cell.strip_suffix(b".0").or(cell.strip_suffix(b",0")).unwrap_or(cell);
    str::from_utf8(whole).ok()?.parse().ok().or_else(|| {
        // Without an exponent, `1.000` may be one or a thousand.
        let is_clear = !whole.contains(&b'.') || whole.iter().any(|byte| b"eE".contains(byte));
        let is_whole = |real: &f64| is_clear && real.fract() == 0.0 && real.abs() <= LARGEST_EXACT;
        number(whole, false).filter(is_whole).map(|real| real as i64)
    })
}

/// A cell as a message shows it.
pub fn quoted(cell: &[u8]) -> String {
    const SHOWN: usize = 80;
    let text = String::from_utf8_lossy(cell);
    let cut = text.char_indices().nth(SHOWN).map(|(at, _)| format!("{}…", &text[..at]));
    format!("{:?}", cut.as_deref().unwrap_or(&text))
}
