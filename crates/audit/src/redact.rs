//! Keeping secrets out of the record: those in a command line, and those that a command prints.

use std::sync::LazyLock;

use fancy_regex::Regex;
use flowmcp_tool::Secrets;
use serde_json::Value as Json;

use crate::{fenced, json};

pub const MASK: &str = "[REDACTED]";
const NAME: &str = "(?i:token|secret|password|api[_-]?key)[A-Za-z0-9_-]*";

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| compile(&format!("{NAME}$")));

/// The first group is what leads up to a secret, and the second the secret.
static ASSIGNED: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let sign = r#"["']?[ \t]*[=:][ \t]*"#;
    [
        compile(&format!(r#"({NAME}{sign}["'])([^"'\\\n]{{4,}})"#)),
        compile(&format!(r#"({NAME}{sign})([^\s"'\\&]{{4,}})"#)),
        compile(r#"((?i:authorization)["']?: *["']?[A-Za-z]+ )([^\s"'\\]{4,})"#),
        compile(r"(://[^\s/:@]+:)([^\s/@]+)@"),
    ]
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub fn is_secret_name(name: &str) -> bool {
    SECRET_NAME.is_match(name).unwrap_or(true)
}

/// Masks the values that the text itself calls secret, and adds them to `found`.
fn mask_assigned(text: &str, found: &mut Vec<String>) -> String {
    ASSIGNED.iter().fold(text.to_owned(), |text, pattern| {
        let (mut masked, mut copied) = (String::new(), 0);
        for secret in pattern.captures_iter(&text).flatten().filter_map(|groups| groups.get(2)) {
            masked.extend([&text[copied..secret.start()], MASK]);
            found.push(secret.as_str().to_owned());
            copied = secret.end();
        }
        masked + &text[copied..]
    })
}

/// Masks `--token VALUE` and `TOKEN=VALUE`, and adds the values to `found`.
pub fn mask_words(words: &[String], found: &mut Vec<String>) -> Vec<String> {
    let is_secret_flag =
        |word: &String| word.starts_with('-') && !word.contains('=') && is_secret_name(word);
    let mask = |(at, word): (usize, &String)| {
        if words[..at].last().is_some_and(is_secret_flag) && !word.starts_with('-') {
            found.push(word.clone());
            return MASK.to_owned();
        }
        mask_assigned(word, found)
    };
    words.iter().enumerate().map(mask).collect()
}

/// A fenced block of JSON stays JSON, since it may be a verdict or a plan's files.
pub fn log(text: &str, known: &Secrets) -> String {
    let text = known.redact(text);
    let (mut masked, mut copied) = (String::new(), 0);
    for block in fenced::blocks(&text) {
        masked += &mask_text(&text[copied..block.body.start]);
        copied = block.body.end;
        masked += &mask_block(&text[block.body]);
    }
    masked + mask_text(&text[copied..]).as_str()
}

fn mask_text(text: &str) -> String {
    mask_assigned(text, &mut Vec::new())
}

fn mask_block(body: &str) -> String {
    let masked = mask_text(body);
    match (serde_json::from_str(body), serde_json::from_str::<Json>(&masked)) {
        (Ok(whole), Err(_)) => json::pretty(&mask_json(whole)),
        _ => masked,
    }
}

fn mask_json(value: Json) -> Json {
    let field = |(name, value): (String, Json)| {
        let is_secret = is_secret_name(&name) || name.to_lowercase().ends_with("authorization");
        (mask_text(&name), if is_secret { MASK.into() } else { mask_json(value) })
    };
    match value {
        Json::String(text) => mask_text(&text).into(),
        Json::Array(items) => items.into_iter().map(mask_json).collect(),
        Json::Object(fields) => fields.into_iter().map(field).collect(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_flag_hides_its_value_and_nothing_else() {
        let words = ["--api-key", "k1", "--no-token", "--fast", "DB_PASSWORD=hunter2", "test"];
        let mut found = Vec::new();
        let masked = mask_words(&words.map(str::to_owned), &mut found).join(" ");
        assert_eq!(masked, "--api-key [REDACTED] --no-token --fast DB_PASSWORD=[REDACTED] test");
        assert_eq!(found, ["k1", "hunter2"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn no_named_value_survives_in_a_log(value in "[0-9][a-zA-Z0-9+=é_-]{7,30}") {
            for form in ["TOKEN=%", r#"{"apiKey": "a %"}"#, "db.password: %", "Authorization: Bearer %", "https://me:%@host/"] {
                let text = log(&format!("é {} end", form.replace('%', &value)), &Secrets::default());
                prop_assert!(!text.contains(&value) && text.ends_with(" end"), "{}", text);
            }
        }

        #[test]
        fn a_block_of_json_stays_json(value in "[0-9][a-z0-9]{7,30}", prose in r#"(token|password|[:= ,"\\]|word){0,6}"#) {
            let said = serde_json::json!({
                "issues": [{"summary": prose}], "note": format!("TOKEN={value}"),
                "tokensUsed": 12345, "Authorization": format!("Bearer {value}"), "verdict": "PASS",
            });
            let text = log(&format!("secret={value}\n```json\n{said}\n```\nend"), &Secrets::default());
            let read: Json = serde_json::from_str(&text[fenced::blocks(&text).remove(0).body]).unwrap();
            prop_assert!(read["verdict"] == "PASS" && !text.contains(&value) && text.ends_with("end"), "{}", text);
        }
    }
}
