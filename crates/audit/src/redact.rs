//! Keeping secrets out of the record: those in a command line, and those that a command prints.

use std::sync::LazyLock;

use fancy_regex::Regex;
use flowmcp_tool::Secrets;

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

pub fn log(text: &str, known: &Secrets) -> String {
    mask_assigned(&known.redact(text), &mut Vec::new())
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
    }
}
