//! From the results of a schema's tests to whether it passes.

use indexmap::IndexMap;
use serde::Serialize;

use super::run::inputs;
use super::{TestResult, Trial};
use crate::subject::Probe;

/// How many working tests a tool needs, if it takes any input.
pub(crate) const BAR: usize = 2;
/// By the number of working tests.
const LEVELS: [&str; 4] = ["unavailable", "reachable", "schema-validatable", "data-analyzable"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pretest {
    pub ok: bool,
    pub key_gated: bool,
    pub passed_downloadable: usize,
    pub required: usize,
    pub tools_below_threshold: Vec<String>,
    pub per_tool: IndexMap<String, ToolVerdict>,
    pub stop_reason: Option<&'static str>,
    pub from_cache: bool,
    /// When the oldest result was fetched.
    pub data_at: Option<String>,
    pub results: Vec<TestResult>,
    pub errors: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolVerdict {
    pub working: usize,
    pub total: usize,
    pub bar: usize,
    pub parameterless: bool,
    pub class: &'static str,
    pub level: &'static str,
    pub max_response_bytes: usize,
    pub large: bool,
    pub extreme: bool,
    #[serde(skip)]
    pub is_write_gated: bool,
}

impl ToolVerdict {
    fn new(probe: &Probe, results: &[TestResult], is_key_gated: bool) -> Self {
        let own = || results.iter().filter(|result| result.name == probe.name);
        let parameterless = !probe.written["parameters"].to_string().contains("{{USER_PARAM}}")
            && probe.tests().iter().all(|test| inputs(probe, test).is_empty());
        let (total, bar) = (probe.tests().len(), if parameterless { 1 } else { BAR });
        let working = own().filter(|result| result.working).count();
        let is_write_gated = working < bar && own().any(|result| result.is_withheld);
        let class = match () {
            () if is_key_gated => "key-gated",
            () if is_write_gated => "write-gated",
            () if total < bar => "needs-tests",
            () if parameterless => "parameterless",
            () => "normal",
        };
        Self {
            working,
            total,
            bar,
            parameterless,
            class,
            level: LEVELS[working.min(LEVELS.len() - 1)],
            max_response_bytes: own().map(|result| result.response_bytes).max().unwrap_or_default(),
            large: own().any(|result| result.large),
            extreme: own().any(|result| result.extreme),
            is_write_gated,
        }
    }

    pub fn passes(&self) -> bool {
        self.working >= self.bar
    }
}

impl Pretest {
    pub(super) fn new(trial: &Trial, probes: &[Probe], results: Vec<TestResult>) -> Self {
        let key_gated = !trial.missing_keys.is_empty();
        let verdict =
            |probe: &Probe| (probe.name.clone(), ToolVerdict::new(probe, &results, key_gated));
        let per_tool: IndexMap<_, _> = probes.iter().map(verdict).collect();
        let (mut errors, mut below) = (Vec::new(), Vec::new());
        for (name, tool) in per_tool.iter().filter(|_| !key_gated) {
            if tool.is_write_gated {
                errors.push(format!(
                    "DPT-010: {name}: not called, since it may write. Pass --with-writes, or set \
                     meta.isReadOnly if it only reads"
                ));
                continue;
            }
            for (number, result) in (1..).zip(results.iter().filter(|result| result.name == *name))
            {
                errors.extend(complaint(number, result));
            }
            if tool.parameterless {
                errors.push(format!("DPT-006: {name}: it takes no input, so one test is enough"));
            }
            if !tool.passes() {
                let (working, bar) = (tool.working, tool.bar);
                errors
                    .push(format!("DPT-003: {name}: {working} working test(s), and {bar} needed"));
                below.push(format!("{name} ({working}/{bar})"));
            }
        }
        errors.extend(trial.faults.iter().map(|fault| format!("DPT-009: {fault}")));
        let stop_reason = if key_gated {
            let keys = trial.missing_keys.join(", ");
            errors.push(format!("DPT-007: nothing was called. Pass --with-keys, with {keys} set"));
            Some("key-gated-not-evaluable-without-key")
        } else if probes.is_empty() {
            errors.push("DPT-003: there is no tool or query to test".to_owned());
            Some("no-downloadable-tools")
        } else if !below.is_empty() {
            Some("tools-below-2-working-downloadable-tests")
        } else if per_tool.values().any(|tool| tool.is_write_gated) {
            Some("write-gated-not-evaluable-without-writes")
        } else {
            (!trial.faults.is_empty()).then_some("structural-primitive-validation-failed")
        };
        let called = results.iter().filter(|result| !result.is_withheld);
        Self {
            ok: stop_reason.is_none(),
            key_gated,
            passed_downloadable: per_tool.values().map(|tool| tool.working).sum(),
            required: BAR,
            tools_below_threshold: below,
            per_tool,
            stop_reason,
            from_cache: !results.is_empty() && results.iter().all(|result| result.is_reused),
            data_at: called.map(|result| &result.fetched_at).min().cloned(),
            results,
            errors,
        }
    }
}

fn complaint(number: usize, result: &TestResult) -> Option<String> {
    let (code, why) = match &result.error {
        Some(error) => ("DPT-004", format!("failed: {error}")),
        None if !result.has_data => ("DPT-004", "got an empty response".to_owned()),
        None if result.is_duplicate => ("DPT-008", "repeats an earlier one".to_owned()),
        None => return None,
    };
    Some(format!("{code}: {}: test {number} {why}", result.name))
}
