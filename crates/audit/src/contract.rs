//! What a caller asks for: the input of `execute_audited_flow`, which is also a `.stages.json` file.

use std::fmt;
use std::path::PathBuf;

use flowmcp_tool::{Arguments, Code, Result, check_arguments};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::json;
use crate::serve::Tool;

pub const DRY_EXECUTOR: &str = "deterministic-dry-run";
pub const CHECK_EXECUTOR: &str = "shell-check";
const MOST_STAGES: usize = 50;
const LONGEST_NAME: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    goal: String,
    workspace: String,
    flow: String,
    pub dry_run: bool,
    audit_mode: AuditMode,
    stages: Option<Vec<Stage>>,
    #[serde(default)]
    required_checks: Vec<String>,
    #[serde(default)]
    allow_writes: bool,
    #[serde(default)]
    allowed_paths: Vec<String>,
    #[serde(default)]
    forbidden_paths: Vec<String>,
    #[serde(flatten)]
    pub location: Location,
}

/// Which config a run has, and where its folder is.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub project_id: Option<String>,
    pub config_path: Option<PathBuf>,
    pub runs_root: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Contract {
    pub goal: String,
    pub workspace: PathBuf,
    pub flow: String,
    pub stages: Vec<Stage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub required_checks: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_writes: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed_paths: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbidden_paths: Vec<String>,
    pub audit: Audit,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Audit {
    pub mode: AuditMode,
}

/// Whether a run ends when its folder cannot be written.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AuditMode {
    Required,
    BestEffort,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Stage {
    pub id: String,
    pub kind: Kind,
    #[serde(default = "dry_executor")]
    pub executor: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default = "yes")]
    pub required: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only_if: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Plan,
    Build,
    Check,
    Review,
    Fix,
    FinalReview,
    Approval,
    Report,
    Github,
}

/// Of a stage or of a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    NeedsApproval,
    Skipped,
    #[default]
    Running,
    Interrupted,
    Cancelled,
}

fn dry_executor() -> String {
    DRY_EXECUTOR.to_owned()
}

pub fn yes() -> bool {
    true
}

impl Request {
    pub fn read(given: &Arguments) -> Result<Self> {
        let checked = check_arguments(&Tool::ExecuteAuditedFlow.parameters(), given)?;
        json::take(Json::Object(checked), Code::Contract)
    }

    /// The contract with its workspace as it was given, and all that is wrong with it.
    pub fn contract(&self) -> (Contract, Vec<String>) {
        let mut stages = self.stages.clone().unwrap_or_else(default_stages);
        stages.iter_mut().for_each(|stage| stage.id = stage.id.trim().to_owned());
        let texts = [("goal", &self.goal), ("workspace", &self.workspace), ("flow", &self.flow)];
        let blank = texts.into_iter().filter(|(_, text)| text.trim().is_empty());
        let mut problems: Vec<_> = blank.map(|(name, _)| format!("{name} is blank")).collect();
        if self.flow.len() > LONGEST_NAME {
            problems.push(format!("flow has more than {LONGEST_NAME} bytes"));
        }
        if self.allowed_paths.iter().chain(&self.forbidden_paths).any(|it| it.trim().is_empty()) {
            problems.push("a pattern in allowedPaths or forbiddenPaths is blank".to_owned());
        }
        if !(1..=MOST_STAGES).contains(&stages.len()) {
            problems.push(format!("a run has 1 to {MOST_STAGES} stages, not {}", stages.len()));
            stages.clear();
        }
        let each = stages.iter().enumerate();
        problems.extend(each.filter_map(|(at, stage)| stage.problem(&stages[..at])));
        let contract = Contract {
            goal: self.goal.trim().to_owned(),
            workspace: self.workspace.trim().into(),
            flow: self.flow.trim().to_owned(),
            stages,
            required_checks: self.required_checks.clone(),
            allow_writes: self.allow_writes,
            allowed_paths: self.allowed_paths.clone(),
            forbidden_paths: self.forbidden_paths.clone(),
            audit: Audit { mode: self.audit_mode },
        };
        (contract, problems)
    }
}

fn default_stages() -> Vec<Stage> {
    let stage = |(kind, model): (Kind, Option<&str>)| Stage {
        id: kind.to_string(),
        kind,
        executor: dry_executor(),
        model: model.map(str::to_owned),
        required: true,
        only_if: Vec::new(),
    };
    let stages = [
        (Kind::Plan, Some("gpt-5.5-medium")),
        (Kind::Build, Some("gpt-5.5-xhigh")),
        (Kind::Check, None),
        (Kind::Review, Some("configured-review-model")),
        (Kind::FinalReview, Some("configured-final-review-model")),
    ];
    stages.map(stage).into()
}

impl Stage {
    fn problem(&self, earlier: &[Self]) -> Option<String> {
        let (id, folder) = (&self.id, slug(&self.id));
        let twin = earlier.iter().find(|other| slug(&other.id) == folder).map(|twin| &twin.id);
        Some(match (twin, &self.model) {
            _ if id.is_empty() => format!("stages[{}] has a blank id", earlier.len()),
            _ if id == "." || id.contains("..") || id.len() > LONGEST_NAME => format!(
                "the stage id \"{id}\" cannot name a folder: it is a dot, has two in a row, or has more than {LONGEST_NAME} bytes"
            ),
            (Some(twin), _) if twin == id => format!("the stage id \"{id}\" is a duplicate"),
            (Some(twin), _) => {
                format!("the stages \"{twin}\" and \"{id}\" would share the folder {folder}")
            }
            _ if self.only_if.len() > MOST_STAGES => {
                format!("stage \"{id}\" has more than {MOST_STAGES} conditions")
            }
            (_, Some(model)) if model.starts_with('-') => {
                format!("stage \"{id}\": the model \"{model}\" would read as a flag")
            }
            _ => return None,
        })
    }

    /// Each `onlyIf` as a stage's id and its status, or `None` where it is malformed.
    pub fn conditions(&self) -> impl Iterator<Item = Option<(&str, &str)>> {
        self.only_if.iter().map(|text| text.trim().strip_prefix("stage:")?.rsplit_once(':'))
    }
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Plan,
        Self::Build,
        Self::Check,
        Self::Review,
        Self::Fix,
        Self::FinalReview,
        Self::Approval,
        Self::Report,
        Self::Github,
    ];

    pub fn may_write(self) -> bool {
        matches!(self, Self::Build | Self::Fix)
    }

    pub fn is_review(self) -> bool {
        matches!(self, Self::Review | Self::FinalReview)
    }

    /// Whether a fix may follow its failure.
    pub fn is_gate(self) -> bool {
        self == Self::Check || self.is_review()
    }
}

/// Writes a variant as JSON names it.
pub fn write_name(variant: &impl Serialize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.pad(json!(variant).as_str().unwrap_or_default())
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

/// Lower case, with a dash for each stretch of what a file's name should not have.
pub fn slug(name: &str) -> String {
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "._-".contains(*c);
    let letters: Vec<_> = name.to_lowercase().chars().collect();
    let stretches = letters.chunk_by(|a, b| !is_plain(a) && !is_plain(b));
    stretches.map(|stretch| if is_plain(&stretch[0]) { stretch[0] } else { '-' }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_stretch_becomes_one_dash() {
        assert_eq!(slug("Unit / E2E tests_v1.2"), "unit-e2e-tests_v1.2");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 256, ..ProptestConfig::default() })]

        #[test]
        fn an_accepted_id_names_one_folder(id in r"[a./\\ é\x00]{0,5}") {
            let stage = Stage { id, ..default_stages().remove(0) };
            let folder = PathBuf::from(slug(&stage.id));
            let is_one = matches!(Vec::from_iter(folder.components())[..], [std::path::Component::Normal(_)]);
            prop_assert!(is_one || stage.problem(&[]).is_some());
        }
    }
}
