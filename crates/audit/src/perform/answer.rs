//! What a program reads in an agent's answer: a review's verdict, and a plan's files.

use flowmcp_tool::Code;
use serde::{Deserialize, Serialize};

use crate::{fenced, json};

pub const VERDICT_TAG: &str = "json reviewer-verdict";
pub const PLAN_TAG: &str = "json planned-files";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub verdict: String,
    #[serde(default)]
    pub blocking_issues: Vec<Issue>,
    #[serde(default)]
    pub non_blocking_issues: Vec<Issue>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Issue {
    pub severity: Severity,
    pub summary: String,
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

impl Verdict {
    pub fn read(answer: &str) -> Result<Self, String> {
        let blocks = blocks(answer, VERDICT_TAG);
        let [block] = &blocks[..] else {
            return Err(format!("it has {} blocks tagged `{VERDICT_TAG}`, not one", blocks.len()));
        };
        let read: Self = json::parse(block, Code::StageFailed).map_err(|error| error.message)?;
        match (read.verdict.as_str(), read.blocking_issues.is_empty()) {
            ("PASS", true) | ("FAIL", false) => Ok(read),
            ("PASS", false) => Err("it says PASS, but has a blocking issue".to_owned()),
            ("FAIL", true) => Err("it says FAIL, but has no blocking issue".to_owned()),
            (other, _) => Err(format!("\"{other}\" is neither PASS nor FAIL")),
        }
    }

    pub fn passes(&self) -> bool {
        self.blocking_issues.is_empty()
    }

    pub fn summary(&self) -> String {
        let issues: Vec<_> = self.blocking_issues.iter().map(|it| it.summary.as_str()).collect();
        match self.passes() {
            true => "The review's verdict is PASS".to_owned(),
            false => format!("The review's verdict is FAIL: {}", issues.join("; ")),
        }
    }
}

pub fn planned_files(plan: &str) -> Option<Vec<String>> {
    serde_json::from_str(blocks(plan, PLAN_TAG).last()?).ok()
}

fn blocks<'t>(text: &'t str, tag: &str) -> Vec<&'t str> {
    let all = fenced::blocks(text).into_iter();
    let tagged = all.filter(|block| block.tag.split_whitespace().eq(tag.split(' ')));
    tagged.map(|block| &text[block.body]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PASS: &str = "```json reviewer-verdict\r\n{\"verdict\": \"PASS\"}\r\n```\r\n";

    #[test]
    fn only_one_consistent_verdict_counts() {
        let issue = r#""PASS", "blockingIssues": [{"severity": "high", "summary": "x"}]"#;
        let unusable = [
            "PASS".to_owned(),
            PASS.repeat(2),
            format!("````\n{PASS}````"),
            PASS.replace("PASS", "FAIL"),
            PASS.replace("PASS", "maybe"),
            PASS.replace("\"PASS\"", issue),
        ];
        unusable.iter().for_each(|answer| assert!(Verdict::read(answer).is_err(), "{answer}"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]

        #[test]
        fn prose_and_other_blocks_do_not_hide_it(prose in "([a-zé][a-z` ]{0,9}\n){0,4}") {
            let answer = format!("{prose}```rust\n{prose}```\n{PASS}{prose}");
            prop_assert!(Verdict::read(&answer).unwrap().passes());
        }
    }
}
