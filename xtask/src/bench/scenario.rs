//! The commands that are measured, and what each must answer.

use std::ffi::OsString;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::commands::Options;
use super::mock;

const KEYWORD: &str = "price";
pub const FEW_ROWS: usize = 5;
const ROWS_IN_TEN_MEGABYTES: usize = 10_000_000 / mock::ROW_BYTES;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// A search with the cache folder deleted, so that the index is built
    First,
    /// A search for one keyword
    Search,
    /// A search for a whole sentence
    SearchSentence,
    /// The listing of every tool
    List,
    /// A call without handlers
    Call,
    /// A call with handlers
    CallHandler,
    /// A call whose reply is 10 MB of JSON
    CallLarge,
    /// Each --call, through --proxy
    CallProxy,
    /// The keyword search at ten times the catalog
    #[value(name = "search-10x")]
    SearchTenfold,
    /// The call without handlers at ten times the catalog
    #[value(name = "call-10x")]
    CallTenfold,
}

pub struct Scenario {
    pub title: String,
    pub arguments: Vec<String>,
    pub environment: Vec<(&'static str, OsString)>,
    pub catalog_copies: usize,
    pub without_cache: bool,
    expected: Expected,
}

/// What an answer needs, besides `status: true`, to show that the work was done.
pub enum Expected {
    Tools,
    Content,
    Text(String),
}

#[derive(Deserialize)]
pub struct Answer {
    status: bool,
    #[serde(default)]
    pub tools: Vec<IgnoredAny>,
    content: Option<IgnoredAny>,
}

pub fn select(args: &Options) -> Result<Vec<Scenario>> {
    ensure!(args.call.len() == args.call_args.len(), "give one --call-args for each --call");
    ensure!(
        args.proxy.is_some() || !args.only.contains(&Kind::CallProxy),
        "call-proxy needs --proxy, --ca-file, --call and --call-args"
    );
    let wanted = |kind: &&Kind| args.only.is_empty() || args.only.contains(kind);
    let mut scenarios = Vec::new();
    for kind in Kind::value_variants().iter().filter(wanted) {
        scenarios.push(match kind {
            Kind::First => {
                Scenario { without_cache: true, ..Scenario::search("first command", KEYWORD) }
            }
            Kind::Search => Scenario::search("`search`, keyword", KEYWORD),
            Kind::SearchSentence => Scenario::search("`search`, sentence", mock::SENTENCE),
            Kind::List => Scenario::list(),
            Kind::Call => Scenario::fetch_rows("`call`", FEW_ROWS),
            Kind::CallHandler => Scenario::call_with_handlers(),
            Kind::CallLarge => Scenario::fetch_rows("`call`, 10 MB reply", ROWS_IN_TEN_MEGABYTES),
            Kind::CallProxy => {
                scenarios.extend(proxied_calls(args)?);
                continue;
            }
            Kind::SearchTenfold => Scenario::search("`search`", KEYWORD).tenfold(),
            Kind::CallTenfold => Scenario::fetch_rows("`call`", FEW_ROWS).tenfold(),
        });
    }
    Ok(scenarios)
}

fn proxied_calls(args: &Options) -> Result<Vec<Scenario>> {
    let (Some(proxy), Some(ca_file)) = (&args.proxy, &args.ca_file) else { return Ok(Vec::new()) };
    let ca_file =
        ca_file.canonicalize().with_context(|| format!("cannot find {}", ca_file.display()))?;
    let environment = vec![
        ("HTTPS_PROXY", proxy.into()),
        ("HTTP_PROXY", proxy.into()),
        ("https_proxy", proxy.into()),
        ("http_proxy", proxy.into()),
        ("SSL_CERT_FILE", ca_file.clone().into()),
        ("NODE_EXTRA_CA_CERTS", ca_file.into()),
        ("NODE_USE_ENV_PROXY", "1".into()),
    ];
    let calls = args.call.iter().zip(&args.call_args).map(|(tool, json)| Scenario {
        environment: environment.clone(),
        ..Scenario::call(&format!("`call {tool}`, HTTPS proxy"), tool, json, Expected::Content)
    });
    Ok(calls.collect())
}

impl Scenario {
    pub fn new(title: &str, arguments: &[&str], expected: Expected) -> Self {
        Self {
            title: title.to_owned(),
            arguments: arguments.iter().map(ToString::to_string).collect(),
            environment: Vec::new(),
            catalog_copies: 1,
            without_cache: false,
            expected,
        }
    }

    pub fn search(title: &str, words: &str) -> Self {
        Self::new(title, &["search", words], Expected::Tools)
    }

    /// Looks for the mock's tool, since a program that ignored its config may list built-in ones.
    pub fn list() -> Self {
        Self::new("`list`", &["list"], Expected::Text(mock::PLAIN_TOOL.to_owned()))
    }

    pub fn call(title: &str, tool: &str, json: &str, expected: Expected) -> Self {
        Self::new(title, &["call", tool, json, "--no-cache"], expected)
    }

    pub fn fetch_rows(title: &str, count: usize) -> Self {
        let last_row = Expected::Text(mock::row_id(count));
        Self::call(title, mock::PLAIN_TOOL, &format!(r#"{{"count":{count}}}"#), last_row)
    }

    fn call_with_handlers() -> Self {
        let last_row = Expected::Text(mock::row_id(FEW_ROWS).to_uppercase());
        let json = format!(r#"{{"count":{FEW_ROWS}}}"#);
        Self::call("`call`, with handlers", mock::HANDLER_TOOL, &json, last_row)
    }

    fn tenfold(self) -> Self {
        Self { title: format!("{}, ten times the catalog", self.title), catalog_copies: 10, ..self }
    }

    /// Refuses output that shows less than the whole job, so that a fast failure never counts.
    pub fn check(&self, stdout: &str) -> Result<Answer> {
        let answer: Answer = serde_json::from_str(stdout).context("the output is not a result")?;
        ensure!(answer.status, "its status is false");
        match &self.expected {
            Expected::Tools => ensure!(!answer.tools.is_empty(), "it found no tools"),
            Expected::Content => ensure!(answer.content.is_some(), "it has no content"),
            Expected::Text(text) => ensure!(stdout.contains(text), "the output lacks {text}"),
        }
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_counts_only_with_results() {
        let search = Scenario::search("search", KEYWORD);
        assert!(search.check(r#"{"status":true,"tools":[{}]}"#).is_ok());
        assert!(search.check(r#"{"status":true,"tools":[]}"#).is_err());
        assert!(search.check(r#"{"status":false,"tools":[{}]}"#).is_err());
        assert!(search.check("").is_err());
    }

    #[test]
    fn a_call_counts_only_if_its_handlers_ran() {
        let call = Scenario::call_with_handlers();
        assert!(call.check(r#"{"status":true,"content":["ROW-000005"]}"#).is_ok());
        assert!(call.check(r#"{"status":true,"content":[{"id":"row-000005"}]}"#).is_err());
    }
}
