//! Patterns for paths and branches, in which `*` stands for anything, slashes included.

use fancy_regex::Regex;
use flowmcp_tool::{Code, Error, Result};

pub struct Patterns(Vec<(String, Regex)>);

impl Patterns {
    /// They match in any folder and any letter case, unless a leading slash ties them to the workspace.
    pub fn forbidding(patterns: &[String]) -> Result<Self> {
        Self::new(patterns, |pattern| {
            let start = if pattern.starts_with('/') { "" } else { "(.*/)?" };
            format!("(?i){start}{}", path(pattern))
        })
    }

    /// They start at the workspace.
    pub fn allowing(patterns: &[String]) -> Result<Self> {
        Self::new(patterns, path)
    }

    pub fn branches(patterns: &[String]) -> Result<Self> {
        Self::new(patterns, glob)
    }

    fn new(patterns: &[String], translate: impl Fn(&str) -> String) -> Result<Self> {
        let compile = |pattern: &String| {
            let regex = Regex::new(&format!("(?s)^(?:{})$", translate(pattern.trim())));
            regex.map(|regex| (pattern.clone(), regex)).map_err(|cause| {
                Error::new(Code::Contract, format!("A pattern cannot be used: {cause}"))
            })
        };
        patterns.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first pattern that matches.
    pub fn find(&self, text: &str) -> Option<&str> {
        let found = self.0.iter().find(|(_, regex)| regex.is_match(text).unwrap_or(false));
        found.map(|(pattern, _)| pattern.as_str())
    }

    /// Whether a pattern spells out a path into this folder, which ends in a slash.
    pub fn leads_into(&self, folder: &str) -> bool {
        self.0.iter().any(|(pattern, _)| plain(pattern).starts_with(folder))
    }
}

fn plain(pattern: &str) -> &str {
    pattern.trim_start_matches("./").trim_start_matches('/')
}

/// A pattern that names a folder also matches all that is in it.
fn path(pattern: &str) -> String {
    match plain(&pattern.replace('\\', "/")) {
        "" | "." => ".*".to_owned(),
        folder if folder.ends_with('/') => format!("{}.*", glob(folder)),
        other => format!("{}(/.*)?", glob(other)),
    }
}

fn glob(pattern: &str) -> String {
    let stars = |part: &str| Vec::from_iter(part.split('*').map(fancy_regex::escape)).join(".*");
    Vec::from_iter(pattern.split("**/").map(stars)).join("(.*/)?")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Make = fn(&[String]) -> Result<Patterns>;

    fn matches(make: Make, pattern: &str, text: &str) -> bool {
        make(&[pattern.to_owned()]).unwrap().find(text).is_some()
    }

    #[test]
    fn each_sort_matches_what_it_should() {
        let (forbid, allow): (Make, Make) = (Patterns::forbidding, Patterns::allowing);
        let cases = [
            (forbid, ".env", "sub/.ENV", "my.env"),
            (forbid, "fastlane/", "ios/fastlane/a/b", "fastlane.md"),
            (forbid, "*.p12", "a/b\nc.p12", "ap12"),
            (forbid, "/docs", "docs/a", "src/docs/a"),
            (allow, "src/", "src/a/b", "lib/src/a"),
            (allow, "./src/**/*.rs", "src/a.rs", "src/a.js"),
            (allow, "src", "src/a", "src2/a"),
            (Patterns::branches, "feature/*", "feature/a/b", "my-feature/a"),
            (Patterns::branches, "main", "main", "main/a"),
        ];
        for (make, pattern, hit, miss) in cases {
            assert!(matches(make, pattern, hit) && !matches(make, pattern, miss), "{pattern}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..ProptestConfig::default() })]

        #[test]
        fn a_name_forbids_itself_at_any_depth(name in r"[a-z][!-.0-\[\]-~é]{0,12}", folder in "([a-z ]{1,4}/){0,3}") {
            let path = folder + &name;
            prop_assert!(matches(Patterns::forbidding, &name, &path));
        }
    }
}
