//! JSON that people write, with errors that say what a hand or an editor did to it.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Debug)]
pub struct Mistake {
    pub why: String,
    /// Where a character of the written text starts, or its end.
    pub at: usize,
    /// Counted from 1, as is `column`.
    pub line: usize,
    pub column: usize,
}

/// Allows comments and trailing commas.
pub fn parse<T: DeserializeOwned>(written: &str) -> Result<T, Mistake> {
    read(&plain(written), written)
}

/// For a file that other programs read too, or whose comments a rewrite would lose.
pub fn parse_strict<T: DeserializeOwned>(written: &str) -> Result<T, Mistake> {
    read(written, written)
}

/// The text with spaces for its comments and trailing commas, so that positions and lines stay the same.
pub fn plain(written: &str) -> String {
    let mut bytes = written.as_bytes().to_vec();
    let line_ends = || {
        let ends = written.match_indices(['\n', '\r']).map(|(at, _)| at);
        ends.filter(|at| !written[*at..].starts_with("\r\n"))
    };
    // A lone CR ends a comment too.
    line_ends().for_each(|at| bytes[at] = b'\n');
    if written.starts_with('\u{feff}') {
        bytes[..3].fill(b' ');
    }
    let stripped = json_strip_comments::strip_slice(&mut bytes);
    // It stops at a slash that starts no comment, and blanks it. Put back, it is a syntax error.
    let is_blanked = |at: &usize| written.as_bytes()[*at] == b'/' && bytes[*at] == b' ';
    if let Some(slash) = stripped.err().and_then(|_| (0..bytes.len()).rfind(is_blanked)) {
        bytes[slash] = b'/';
    }
    line_ends().for_each(|at| bytes[at] = b'\n');
    String::from_utf8(bytes).expect("whole characters are blanked")
}

/// Reads `text`, which is `written` or its `plain` form.
pub fn read<'t, T: Deserialize<'t>>(text: &'t str, written: &str) -> Result<T, Mistake> {
    serde_json::from_str(text).map_err(|cause| {
        let line = cause.line().max(1);
        let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let at = written.floor_char_boundary(line_start + cause.column().saturating_sub(1));
        let message = cause.to_string();
        let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
        let why = match usual_slip(reason, &written[at..]).filter(|_| cause.is_syntax()) {
            _ if text.trim_ascii().is_empty() => "it is empty".to_owned(),
            Some(slip) => slip,
            None => reason.to_owned(),
        };
        Mistake { why, at, line, column: written[line_start.min(at)..at].chars().count() + 1 }
    })
}

fn usual_slip(reason: &str, rest: &str) -> Option<String> {
    let slip = match rest.chars().next()? {
        _ if reason == "invalid escape" => r"a lone backslash (in a Windows path, write \\ or /)",
        _ if rest.starts_with("```") => "a Markdown fence (remove the ``` lines)",
        _ if rest.starts_with("//") || rest.starts_with("/*") => "a comment (none is allowed here)",
        '“' | '”' | '„' | '‘' | '’' => "a curly quote (write \" instead)",
        '\'' => "a single quote (write \" instead)",
        unseen @ ('\u{a0}' | '\u{200b}' | '\u{3000}' | '\u{feff}') => {
            return Some(format!("the invisible character U+{:04X}", u32::from(unseen)));
        }
        _ => return None,
    };
    Some(slip.to_owned())
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at line {} column {}", self.why, self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn comments_end_at_any_line_ending() {
        for end in ["\n", "\r\n", "\r"] {
            let text = "\u{feff}// é\n{\"a\": [\"//\",], /* b\n */ }\n".replace('\n', end);
            assert_eq!(parse::<Value>(&text).unwrap(), json!({"a": ["//"]}), "{end:?}");
            let broken = parse::<Value>(&"/* a\n b */\n[\"é\" 2]".replace('\n', end)).unwrap_err();
            assert_eq!((broken.line, broken.column), (3, 6), "{end:?}");
        }
    }

    #[test]
    fn a_usual_slip_is_named() {
        for (text, why) in [
            (" \r\n", "it is empty"),
            ("```json\n{}\n```", "a Markdown fence"),
            ("{“a”: 1}", "a curly quote"),
            ("{'a': 1}", "a single quote"),
            ("{\n\u{a0}\"a\": 1}", "the invisible character U+00A0"),
            (r#"["C:\Users\me"]"#, "a lone backslash"),
            (r#"["C:\users\me"]"#, "a lone backslash"),
            ("[1 / 2]", "expected `,` or `]`"),
        ] {
            for mistake in [parse::<Value>(text), parse_strict(text)].map(Result::unwrap_err) {
                assert!(mistake.why.starts_with(why), "{text}: {mistake}");
            }
        }
        assert!(parse_strict::<Value>("// a\n{}").unwrap_err().why.starts_with("a comment"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 5000, ..ProptestConfig::default() })]

        #[test]
        fn a_mistake_is_at_a_character(text in "[\\[\\]\"/*#,1é\u{feff}\\\\ \r\n]{0,10}") {
            prop_assert_eq!(plain(&text).len(), text.len());
            if let Err(mistake) = parse::<Value>(&text) {
                prop_assert!(text.is_char_boundary(mistake.at));
            }
        }
    }
}
