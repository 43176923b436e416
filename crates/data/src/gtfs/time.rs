//! Times and dates as feeds write them.

use std::fmt;

use jiff::civil::Date;

pub const DAY: i64 = 24 * 3600;

/// Seconds since the start of a service day, which may last past 24:00:00.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    /// Reads `H:MM:SS` with up to three digits for the hour. Spreadsheets drop the seconds.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (hours, minutes, seconds) = match text {
            [hours @ .., b':', m1, m2, b':', s1, s2] => (hours, [*m1, *m2], [*s1, *s2]),
            [hours @ .., b':', m1, m2] => (hours, [*m1, *m2], *b"00"),
            _ => return None,
        };
        let sixtieths = |text: [u8; 2]| digits(&text).filter(|number| *number < 60);
        let hours = Some(hours).filter(|hours| (1..=3).contains(&hours.len())).and_then(digits)?;
        Some(Self(hours * 3600 + sixtieths(minutes)? * 60 + sixtieths(seconds)?))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}:{:02}", self.0 / 3600, self.0 / 60 % 60, self.0 % 60)
    }
}

/// Reads `YYYYMMDD` or `YYYY-MM-DD`.
pub fn parse_date(text: &[u8]) -> Option<Date> {
    let (year, month, day) = match text {
        [_, _, _, _, b'-', _, _, b'-', _, _] => (&text[..4], &text[5..7], &text[8..]),
        // A data frame may have taken the date for a number.
        [_, _, _, _, _, _, _, _] | [_, _, _, _, _, _, _, _, b'.', b'0'] => {
            (&text[..4], &text[4..6], &text[6..8])
        }
        _ => return None,
    };
    Date::new(digits(year)? as i16, digits(month)? as i8, digits(day)? as i8).ok()
}

/// `YYYYMMDD`, as a feed has it.
pub fn compact(date: Date) -> String {
    date.strftime("%Y%m%d").to_string()
}

fn digits(text: &[u8]) -> Option<i64> {
    let add = |sum, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
    text.iter().try_fold(0, add)
}
