//! Making the calls, or taking their results from an earlier run.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use flowmcp_tool::{Arguments, Code, Result};
use futures_util::future::try_join_all;
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::Pretest;
use super::host::{Host, Pace, http_status};
use crate::island::{FORMAT_VERSION, now, read_disposable, write_json};
use crate::subject::Probe;
use crate::{Folder, Subject};

const LARGE: usize = 1 << 20;
const EXTREME: usize = 10 << 20;
/// How many characters of a response a result shows.
const SHOWN: usize = 1000;

/// One schema's part in a run.
pub struct Trial<'a> {
    pub schema: &'a Subject,
    /// Those that are unset or withheld. With any, nothing is called.
    pub missing_keys: Vec<&'a str>,
    /// What is wrong with the skills and prompts that it declares.
    pub faults: Vec<String>,
}

pub struct Run<'a, C> {
    pub folder: &'a Folder,
    /// Calls the tool at an address.
    pub call: C,
    /// The one tool or query to test, if not all.
    pub only: Option<&'a str>,
    pub pace: Pace,
    /// Whether tools that may write are called.
    pub with_writes: bool,
    pub reuse: bool,
    pub save: bool,
    /// Gets the number of tests that are done, their total, and the last one's tool.
    pub progress: &'a dyn Fn(usize, usize, &str),
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    pub primitive: &'static str,
    pub name: String,
    pub description: Value,
    pub request: Arguments,
    pub status: bool,
    pub error: Option<String>,
    pub http_status: Option<u16>,
    pub has_data: bool,
    pub working: bool,
    pub is_duplicate: bool,
    pub duration_ms: u64,
    pub response_bytes: usize,
    pub large: bool,
    pub extreme: bool,
    pub output: Option<String>,
    #[serde(skip)]
    pub(super) fetched_at: String,
    #[serde(skip)]
    pub(super) is_reused: bool,
    /// It was not called, because its tool may write.
    #[serde(skip)]
    pub(super) is_withheld: bool,
    /// Whether it is a result that the island keeps.
    #[serde(skip)]
    pub was_answered: bool,
}

/// A test's values, without its notes.
pub(super) fn inputs(probe: &Probe, test: &Value) -> Arguments {
    let parameters = probe.written["parameters"].as_array();
    let is_declared = |name: &str| {
        parameters.is_some_and(|all| all.iter().any(|it| it["position"]["key"] == name))
    };
    let mut inputs = test.as_object().cloned().unwrap_or_default();
    inputs.retain(|name, _| !name.starts_with('_') || is_declared(name));
    inputs
}

fn host_name(schema: &Subject) -> String {
    let root = schema.main["root"].as_str().unwrap_or_default();
    Url::parse(root).map_or(root.to_owned(), |url| url.authority().to_owned())
}

impl<C: AsyncFn(&str, &Arguments) -> Result<Value>> Run<'_, C> {
    /// Schemas run side by side, and so do the tools of one that only reads. All else runs in order.
    pub async fn all(&self, trials: &[Trial<'_>]) -> Result<Vec<Pretest>> {
        let hosts: HashMap<_, _> =
            trials.iter().map(|trial| (host_name(trial.schema), Host::new(self.pace))).collect();
        let called = trials.iter().filter(|trial| trial.missing_keys.is_empty());
        let total = called.flat_map(|it| self.probes(it.schema)).map(|it| it.tests().len()).sum();
        let done = Cell::new(0);
        let tell = |tool: &str| {
            done.update(|done| done + 1);
            (self.progress)(done.get(), total, tool);
        };
        let one = async |trial: &Trial| -> Result<Pretest> {
            let (schema, probes) = (trial.schema, self.probes(trial.schema));
            let lane = async |probes: &[Probe]| -> Result<Vec<TestResult>> {
                let mut results = Vec::new();
                for probe in probes.iter().filter(|_| trial.missing_keys.is_empty()) {
                    results
                        .extend(self.tool(schema, probe, &hosts[&host_name(schema)], &tell).await?);
                }
                Ok(results)
            };
            let length = if probes.iter().any(|it| it.may_write) { probes.len() } else { 1 };
            let results = try_join_all(probes.chunks(length).map(|probes| lane(probes))).await?;
            Ok(Pretest::new(trial, &probes, results.into_iter().flatten().collect()))
        };
        try_join_all(trials.iter().map(|trial| one(trial))).await
    }

    fn probes<'s>(&self, schema: &'s Subject) -> Vec<Probe<'s>> {
        let mut probes = schema.probes();
        probes.retain(|probe| self.only.is_none_or(|name| probe.name == name));
        probes
    }

    fn test_path(&self, schema: &Subject, probe: &Probe, number: usize) -> PathBuf {
        self.folder.tool(&schema.name, &probe.name).join(format!("tests/test-{number}.json"))
    }

    async fn tool(
        &self,
        schema: &Subject,
        probe: &Probe<'_>,
        host: &Host,
        tell: &dyn Fn(&str),
    ) -> Result<Vec<TestResult>> {
        let mut results: Vec<TestResult> = Vec::new();
        for (number, test) in (1..).zip(probe.tests()) {
            let request = inputs(probe, test);
            let mut result = TestResult {
                primitive: if probe.is_query { "resource" } else { "tool" },
                name: probe.name.clone(),
                description: test["_description"].clone(),
                is_duplicate: results.iter().any(|earlier| earlier.request == request),
                request,
                ..TestResult::default()
            };
            let path = self.test_path(schema, probe, number);
            // A database can change while its schema does not, and asking it costs nothing.
            let stored = (self.reuse && !probe.is_query).then(|| read_disposable(&path));
            match stored.filter(|it| it["digest"] == schema.origin.digest && it["hasData"] == true)
            {
                Some(stored) => result.take_stored(&stored),
                None if probe.may_write && !self.with_writes => {
                    result.is_withheld = true;
                    result.error = Some("not called, since it may write".to_owned());
                }
                None => {
                    let call = async || (self.call)(&probe.address, &result.request).await;
                    let (response, took) = host.send(call).await;
                    (result.duration_ms, result.fetched_at) = (took.as_millis() as u64, now());
                    result.take(response.as_ref());
                    if self.save && result.was_answered {
                        write_json(&path, &result.to_stored(number, schema, response.ok()))?;
                    }
                }
            }
            results.push(result);
            tell(&probe.name);
        }
        let mut dropped = results.len() + 1;
        while self.save && fs::remove_file(self.test_path(schema, probe, dropped)).is_ok() {
            dropped += 1;
        }
        Ok(results)
    }
}

impl TestResult {
    fn take(&mut self, response: Result<&Value, &flowmcp_tool::Error>) {
        match response {
            Ok(content) => {
                let text = content.as_str().map_or_else(|| content.to_string(), str::to_owned);
                (self.status, self.was_answered) = (true, true);
                self.http_status = (self.primitive == "tool").then_some(200);
                self.has_data = !["", "[]", "{}", "\"\"", "null"].contains(&text.trim());
                self.working = self.has_data && !self.is_duplicate;
                self.response_bytes = text.len();
                (self.large, self.extreme) = (text.len() > LARGE, text.len() > EXTREME);
                self.output = Some(text.chars().take(SHOWN).collect());
            }
            Err(error) => {
                (self.error, self.http_status) = (Some(error.message.clone()), http_status(error));
                self.was_answered =
                    matches!(error.code, Code::HttpStatus | Code::ResponseUnreadable);
            }
        }
    }

    fn take_stored(&mut self, stored: &Value) {
        self.take(Ok(&stored["response"]));
        self.duration_ms = stored["durationMs"].as_u64().unwrap_or_default();
        self.fetched_at = stored["fetchedAt"].as_str().unwrap_or_default().to_owned();
        self.is_reused = true;
    }

    /// The request is left out.
    fn to_stored(&self, number: usize, schema: &Subject, response: Option<Value>) -> Value {
        let mut stored = json!({
            "formatVersion": FORMAT_VERSION,
            "digest": schema.origin.digest,
            "fetchedAt": self.fetched_at,
            "tool": self.name,
            "test": number,
            "description": self.description,
            "status": self.status,
            "hasData": self.has_data,
            "working": self.working,
            "durationMs": self.duration_ms,
            "responseBytes": self.response_bytes,
            "large": self.large,
            "extreme": self.extreme,
            "error": self.error,
        });
        stored["response"] = response.into();
        stored
    }
}
