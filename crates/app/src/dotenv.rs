//! The `.env` syntax. The dotenv crates expand `$NAME` from the environment, which would
//! corrupt keys that contain `$` and hand a schema any variable of the process.

use indexmap::IndexMap;

/// Values by name; the last of a name wins. An error says what is wrong with that value, and spares the others.
pub fn parse(text: &str) -> IndexMap<String, Result<String, String>> {
    let mut values = IndexMap::new();
    // Joining two files leaves a byte order mark in the middle, and copying from a page a zero-width space.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\u{200b}'], "");
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (line, mut next) = rest.split_once('\n').unwrap_or((rest, ""));
        let number = || text[..text.len() - rest.len()].matches('\n').count() + 1;
        if let Some(name) = in_another_syntax(line) {
            let wrong = || Err(format!("line {} is not written as {name}=value", number()));
            values.entry(name.to_owned()).or_insert_with(wrong);
        } else if let Some((name, value)) =
            line.split_once('=').filter(|_| !line.trim_start().starts_with('#'))
        {
            let from_value = &rest[line.len() - value.trim_start().len()..];
            let value = match value.trim_start().chars().next() {
                Some(quote @ ('"' | '\'' | '`')) => match quoted(&from_value[1..], quote) {
                    Some((value, after)) => {
                        next = after;
                        Ok(value)
                    }
                    None => Err(format!(
                        "the quote on line {} is not closed at the end of a line",
                        number()
                    )),
                },
                Some('“' | '„' | '‘') => {
                    Err("it is in curly quotes; use straight ones, or none".to_owned())
                }
                _ => Ok(without_comment(value).trim().to_owned()),
            };
            let name = name.trim();
            let exported =
                name.strip_prefix("export").filter(|name| name.starts_with(char::is_whitespace));
            values.insert(exported.unwrap_or(name).trim_start().to_owned(), value);
        }
        rest = next;
    }
    values
}

/// The name in a line as YAML, cmd or PowerShell has it, or as cmd's `echo` leaves it, in quotes.
fn in_another_syntax(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let starts = ["set \"", "set ", "$env:", "\"", "'"].into_iter();
    let start = starts
        .filter_map(|start| line.get(..start.len()).filter(|it| it.eq_ignore_ascii_case(start)))
        .next();
    let rest = &line[start.map_or(0, str::len)..];
    let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let (name, after) = rest.split_at(rest.find(|c| !is_in_name(c))?);
    let is_assigned = start.map_or(after.starts_with(':'), |_| after.trim_start().starts_with('='));
    // A note such as `TODO: rotate` names no key.
    (is_assigned && (start.is_some() || name.contains('_'))).then_some(name)
}

/// A `#` starts a comment only after a space, so that it can be part of a key.
fn without_comment(value: &str) -> &str {
    let comment =
        value.match_indices('#').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
    comment.map_or(value, |(at, _)| &value[..at])
}

/// The text up to the closing quote, which may be lines away, and the lines after that one.
fn quoted(text: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            found if found == quote => break,
            '\\' if quote == '"' => match characters.next()? {
                'n' => value.push('\n'),
                escaped @ ('"' | '\\') => value.push(escaped),
                other => value.extend(['\\', other]),
            },
            other => value.push(other),
        }
    }
    let (tail, after) = characters.as_str().split_once('\n').unwrap_or((characters.as_str(), ""));
    (tail.trim().is_empty() || tail.trim_start().starts_with('#')).then_some((value, after))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::parse;

    #[test]
    fn reads_the_usual_forms() {
        for (line, value) in [
            ("K=a", "a"),
            ("  export\tK = a ", "a"),
            ("K=\"a b\" # note", "a b"),
            ("K='a \\n $HOME'", "a \\n $HOME"),
            ("K=a#b=$c== # note", "a#b=$c=="),
            ("K= # nothing yet", ""),
            ("K=\"one\r\ntwo\\n\\\"\"\r\n", "one\ntwo\n\""),
            ("A=1\n\u{feff}K=a\u{200b}", "a"),
            ("K=old\n# K=commented\nK=new", "new"),
        ] {
            assert_eq!(parse(line)["K"].as_deref(), Ok(value), "{line}");
        }
    }

    #[test]
    fn a_word_processors_quotes_are_not_sent_as_part_of_a_key() {
        assert!(parse("K=“abc”")["K"].as_ref().unwrap_err().contains("curly"));
    }

    #[test]
    fn a_line_in_another_syntax_is_named_and_replaces_no_value() {
        for line in
            ["A_KEY: b==", "set A_KEY=b", "SET \"A_KEY=b\"", "$Env:A_KEY = 'b'", "'A_KEY=b' "]
        {
            let why = "line 2 is not written as A_KEY=value".to_owned();
            assert_eq!(parse(&format!("\n{line}"))["A_KEY"], Err(why), "{line}");
            assert_eq!(parse(&format!("A_KEY=a\n{line}"))["A_KEY"].as_deref(), Ok("a"));
        }
        assert!(parse("TODO: rotate").is_empty());
    }

    #[test]
    fn an_open_quote_spoils_only_its_own_key() {
        let values = parse("A=1\nB=\"open\nC=\"3\"\n");
        assert!(values["B"].as_ref().unwrap_err().contains("line 2"));
        assert_eq!((values["A"].as_deref(), values["C"].as_deref()), (Ok("1"), Ok("3")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_quoted_value_comes_back_whole(value in "[ -~\né]{0,20}") {
            let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
            let values = parse(&format!("K=\"{escaped}\"\nNEXT=1"));
            prop_assert_eq!(values["K"].as_ref(), Ok(&value));
            prop_assert_eq!(values.len(), 2);
        }

        #[test]
        fn no_text_panics(text in "[K='\"`\\\\# \u{a0}é\r\n]{0,16}") {
            prop_assert!(parse(&text).len() <= text.matches('=').count());
        }
    }
}
