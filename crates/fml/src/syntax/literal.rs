//! The values of literals. Each is decoded here, once.

use std::iter::Peekable;
use std::str::Chars;

use flowmcp_flow::Value;

/// What is wrong, and the fix.
pub type Flaw = (&'static str, &'static str);

pub fn text(quoted: &str) -> Result<String, Flaw> {
    const OPEN: Flaw = (
        "the string is not closed on its line",
        "End it with a quote. Write a line break as \\n, and join lines with +.",
    );
    let mut rest = quoted.chars().peekable();
    let (quote, mut units) = (rest.next(), Vec::new());
    loop {
        match rest.next().ok_or(OPEN)? {
            '\\' => units.push(escape(rest.next().ok_or(OPEN)?, &mut rest)?),
            end if Some(end) == quote => break,
            plain => units.extend_from_slice(plain.encode_utf16(&mut [0; 2])),
        }
    }
    String::from_utf16(&units).map_err(|_| {
        ("the string has half of a surrogate pair", "Write both halves, or the character itself.")
    })
}

fn escape(first: char, rest: &mut Peekable<Chars>) -> Result<u16, Flaw> {
    const UNKNOWN: Flaw = (
        "the string has an unknown escape",
        r#"Write a backslash as \\. The escapes are \b \t \n \f \r \" \' \\, \uXXXX and octal."#,
    );
    let digit = |it: char, radix| it.to_digit(radix).map(|digit| digit as u16);
    Ok(match first {
        'b' => 8,
        't' => 9,
        'n' => 10,
        'f' => 12,
        'r' => 13,
        '"' | '\'' | '\\' => first as u16,
        'u' => (0..4)
            .try_fold(0, |unit, _| Some(unit * 16 + digit(rest.next()?, 16)?))
            .ok_or(UNKNOWN)?,
        '0'..='7' => {
            let more = std::iter::from_fn(|| digit(rest.next_if(|it| it.is_digit(8))?, 8));
            let more = more.take(if first <= '3' { 2 } else { 1 });
            more.fold(first as u16 - u16::from(b'0'), |unit, digit| unit * 8 + digit)
        }
        _ => return Err(UNKNOWN),
    })
}

/// As Java reads it. `written` may start with a minus.
pub fn number(written: &str) -> Result<Value, Flaw> {
    let plain = written.replace('_', "").to_lowercase();
    let (sign, digits) = plain.split_at(usize::from(plain.starts_with('-')));
    let int = |digits: &str, radix| {
        let digits = digits.strip_suffix('l').unwrap_or(digits);
        i64::from_str_radix(&format!("{sign}{digits}"), radix).ok().map(Value::Int)
    };
    let value = match digits.strip_prefix("0x") {
        Some(hex) => int(hex, 16),
        None if digits.contains(['.', 'e', 'f', 'd']) => {
            let double = plain.strip_suffix(['f', 'd']).unwrap_or(&plain).parse::<f64>();
            double.ok().filter(|double| double.is_finite()).map(Value::Double)
        }
        None => int(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    value.ok_or((
        "this is not a number that fits in 64 bits",
        "Write it as 42, 0x2A or 4.2, without a leading zero.",
    ))
}
