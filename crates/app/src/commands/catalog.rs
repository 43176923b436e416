//! `catalog sources` and `catalog generate`.

use std::cmp::Reverse;
use std::path::PathBuf;

use flowmcp_tool::{Result, files};
use indexmap::IndexMap;
use serde::Serialize;

use crate::config::{Config, Folder};
use crate::prompts::tool_text::table_row;
use crate::{App, Home};

const CATEGORIES: usize = 12;
const TAGS_SHOWN: usize = 7;
const PROVIDERS_SHOWN: usize = 3;

#[derive(Serialize)]
pub struct Sources {
    pub count: usize,
    pub sources: Vec<Folder>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub path: PathBuf,
    pub categories: usize,
    pub total_tools: usize,
    pub token_estimate: usize,
    pub content: String,
}

struct Tagged {
    namespace: String,
    tags: Vec<String>,
}

pub fn sources(home: &Home) -> Result<Sources> {
    let sources = Config::read(home)?.folders(home);
    Ok(Sources { count: sources.len(), sources })
}

/// Writes a short table of what the catalog covers, where a coding agent reads its rules.
pub fn generate(app: &App) -> Result<Overview> {
    let mut tools: Vec<Tagged> = app.catalog.read(|index| {
        let specs = index.tools().map(|tool| tool.spec());
        specs.map(|spec| spec.map(|it| Tagged { namespace: it.namespace, tags: it.tags })).collect()
    })?;
    for tool in &mut tools {
        tool.tags.retain(|tag| !tag.starts_with("cacheTtl"));
    }

    // Each category is the tag that covers the most tools that are still left.
    let mut rows = Vec::new();
    let mut rest: Vec<_> = tools.iter().collect();
    while rows.len() < CATEGORIES
        && let Some(tag) = commonest(rest.iter().flat_map(|tool| &tool.tags), 1).pop()
    {
        let members: Vec<_> =
            rest.extract_if(.., |tool| tool.tags.iter().any(|it| it == tag)).collect();
        rows.push(row(tag, &members));
    }
    rows.extend((!rest.is_empty()).then(|| row("Other", &rest)));

    let content = format!(
        "# FlowMCP catalog ({} tools, {} categories)\n\n\
         Find a tool with `flowmcp search <words>`.\n\n\
         | Category | Tools | Top tags | Top providers |\n|---|---:|---|---|\n{}",
        tools.len(),
        rows.len(),
        rows.concat()
    );
    let path = app.home.cwd.join(".claude/rules/flowmcp-catalog.md");
    files::write_shared(&path, content.as_bytes())?;
    let token_estimate = content.len().div_ceil(4);
    Ok(Overview { path, categories: rows.len(), total_tools: tools.len(), token_estimate, content })
}

fn row(category: &str, tools: &[&Tagged]) -> String {
    let others = tools.iter().flat_map(|tool| &tool.tags).filter(|tag| *tag != category);
    let tags = commonest(others, TAGS_SHOWN).join(", ");
    let providers = commonest(tools.iter().map(|tool| &tool.namespace), PROVIDERS_SHOWN).join(", ");
    table_row(&[category, &tools.len().to_string(), &tags, &providers]) + "\n"
}

/// Ties go to the word that came first.
fn commonest<'a>(words: impl Iterator<Item = &'a String>, limit: usize) -> Vec<&'a str> {
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    for word in words {
        *counts.entry(word).or_default() += 1;
    }
    counts.sort_by_cached_key(|_, count| Reverse(*count));
    counts.into_keys().take(limit).collect()
}
