//! `changeReport`: what a run's report takes points off for.

use serde::{Deserialize, Serialize};

use super::config::words;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scoring {
    pub risk_rules: RiskRules,
    pub scope_drift: ScopeDrift,
    pub readiness: Readiness,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RiskRules {
    pub high_risk_paths: Vec<String>,
    pub medium_risk_paths: Vec<String>,
    pub low_risk_paths: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScopeDrift {
    pub enabled: bool,
    pub allow_unlisted_test_files: bool,
    pub allow_unlisted_docs_files: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Readiness {
    pub ready_minimum_score: u8,
    pub penalties: Penalties,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Penalties {
    pub failed_run: u8,
    pub reviewer_fail: u8,
    pub checks_failed: u8,
    pub checks_skipped_with_source_changes: u8,
    pub post_write_review_pending_or_failed: u8,
    pub high_risk_files: u8,
    pub medium_risk_files: u8,
    pub scope_drift_warning: u8,
    pub non_blocking_reviewer_issue: u8,
}

impl Default for RiskRules {
    fn default() -> Self {
        Self {
            high_risk_paths: words(
                "auth payment billing migration .github/ .gitlab-ci .circleci/ package.json \
                 cargo.toml pyproject.toml go.mod pom.xml build.gradle .lock -lock. go.sum",
            ),
            medium_risk_paths: words("src/ lib/ app/ test/ tests/ .test. .spec."),
            low_risk_paths: Vec::new(),
        }
    }
}

impl Default for ScopeDrift {
    fn default() -> Self {
        Self { enabled: true, allow_unlisted_test_files: false, allow_unlisted_docs_files: false }
    }
}

impl Default for Readiness {
    fn default() -> Self {
        Self { ready_minimum_score: 85, penalties: Penalties::default() }
    }
}

impl Default for Penalties {
    fn default() -> Self {
        Self {
            failed_run: 40,
            reviewer_fail: 35,
            checks_failed: 30,
            checks_skipped_with_source_changes: 20,
            post_write_review_pending_or_failed: 20,
            high_risk_files: 15,
            medium_risk_files: 10,
            scope_drift_warning: 10,
            non_blocking_reviewer_issue: 5,
        }
    }
}
