//! From answers to a grade.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Grade {
    #[serde(rename = "REJECTED")]
    Rejected,
    F,
    D,
    C,
    B,
    A,
}

impl Grade {
    pub fn of(mean: f64) -> Self {
        [(4.5, Self::A), (3.5, Self::B), (2.5, Self::C), (1.5, Self::D)]
            .into_iter()
            .find_map(|(least, grade)| (mean >= least).then_some(grade))
            .unwrap_or(Self::F)
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Grade {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Self::A, Self::B, Self::C, Self::D, Self::F]
            .into_iter()
            .find(|grade| grade.to_string().eq_ignore_ascii_case(text))
            .ok_or("a grade is A, B, C, D or F")
    }
}

pub(crate) const SCALE: &str = r#"a number from 1 to 5, "pass", "fail", "n/a" or "stale""#;

fn points(score: &Value) -> Option<f64> {
    match score.as_str() {
        Some("pass") => Some(5.0),
        Some("fail") => Some(1.0),
        _ => score.as_f64().filter(|number| (1.0..=5.0).contains(number)),
    }
}

pub(crate) fn is_score(score: &Value) -> bool {
    points(score).is_some() || score == "n/a" || score == "stale"
}

/// Every answer weighs the same. `None` if none of them counts.
pub fn mean<'a>(scores: impl IntoIterator<Item = &'a Value>) -> Option<f64> {
    let points: Vec<_> = scores.into_iter().filter_map(points).collect();
    (!points.is_empty()).then(|| points.iter().sum::<f64>() / points.len() as f64)
}
