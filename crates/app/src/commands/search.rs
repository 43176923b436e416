//! `search`: the tools that best answer some words.

use flowmcp_catalog::{Hit, Index};
use flowmcp_tool::{Parameter, Result, Supply, ToolSpec};
use serde::Serialize;

use super::{Disabled, example_command};
use crate::App;

const CHOICES_SHOWN: usize = 5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    pub query: String,
    pub match_count: usize,
    pub showing: usize,
    pub tools: Vec<Found>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    pub name: String,
    pub description: String,
    pub namespace: String,
    pub tags: Vec<String>,
    pub score: f64,
    pub r#type: &'static str,
    pub call: String,
    #[serde(flatten)]
    pub disabled: Option<Disabled>,
    pub meta: String,
    pub required_params: Vec<ParameterHint>,
    pub example: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional_params: Option<Vec<ParameterHint>>,
    pub spec_id: String,
}

#[derive(Serialize)]
pub struct ParameterHint {
    pub key: String,
    pub r#type: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,
}

pub fn search(app: &App, query: &str, limit: usize) -> Result<Results> {
    app.catalog.read(|index| {
        let ranking = index.search(query, limit, |tool| app.is_disabled(tool))?;
        let is_alone = ranking.best.len() == 1;
        let tools: Vec<_> = ranking
            .best
            .iter()
            .map(|hit| found(app, hit, is_alone || hit.tool.name() == query.trim()))
            .collect::<Result<_>>()?;
        let hint = hint(index, ranking.match_count, tools.len())?;
        Ok(Results {
            query: query.to_owned(),
            match_count: ranking.match_count,
            showing: tools.len(),
            tools,
            hint,
        })
    })
}

fn found(app: &App, Hit { tool, score }: &Hit, in_full: bool) -> Result<Found> {
    let spec = tool.summary()?;
    let parameters = |required: bool| {
        spec.inputs()
            .filter(|input| (input.supply == Supply::Required) == required)
            .map(parameter_hint)
            .collect()
    };
    Ok(Found {
        name: tool.name().to_owned(),
        score: (f64::from(*score) * 100.0).round() / 100.0,
        r#type: if spec.resource.is_some() { "resource" } else { "tool" },
        call: format!("flowmcp call {}", tool.name()),
        disabled: app.disabled_reason(&spec).map(Disabled::from),
        meta: meta(&spec),
        required_params: parameters(true),
        example: example_command(tool.name(), &spec.example),
        optional_params: in_full.then(|| parameters(false)),
        spec_id: tool.id(),
        description: spec.description,
        namespace: spec.namespace,
        tags: spec.tags,
    })
}

pub(super) fn parameter_hint(input: &Parameter) -> ParameterHint {
    let examples = input.values.iter().take(CHOICES_SHOWN).cloned().collect();
    ParameterHint {
        key: input.name.clone(),
        r#type: input.kind.name(),
        examples,
        list: input.list.clone(),
    }
}

fn meta(spec: &ToolSpec) -> String {
    let writes = spec.method.as_deref().or(spec.resource.as_ref().map(|_| "Writes"));
    let effect = if spec.annotations.read_only_hint { Some("Read-only") } else { writes };
    let key = if spec.key_sets().any(Vec::is_empty) { "No API-Key" } else { "API-Key required" };
    [effect, Some(key), spec.cache_ttl.map(|_| "Cached")]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" | ")
}

fn hint(index: &Index, match_count: usize, showing: usize) -> Result<Option<String>> {
    Ok(match match_count {
        0 => Some(match index.problems()?.len() {
            0 => "Nothing matches. Try other words, or see every tool with `flowmcp list`."
                .to_owned(),
            _ => "Nothing matches, but some files did not load; `flowmcp list` names them."
                .to_owned(),
        }),
        _ if match_count > showing => {
            Some(format!("The best {showing} of {match_count}. Add words, or raise --limit."))
        }
        _ => None,
    })
}
