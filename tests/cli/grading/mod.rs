//! `grading`, against a mock API.

mod agent;
mod handoff;
mod island;
mod pace;
mod pretest;
mod primitives;
mod scores;
mod selections;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Mock, Ran, User, files_under, get, param, schema, with};

const ISLAND: &str = ".flowmcp/grading";
const API: &str = "catalog/providers/demo/api.mjs";

/// A user whose schema `demo/api` has `getItem`, with two tests that pass.
struct Author {
    user: User,
    api: Mock,
}

/// A tool with one test for each id.
fn tool(ids: &[&str]) -> Value {
    let tests: Value = ids.iter().map(|id| json!({"_description": "An item", "id": id})).collect();
    with(get("/items/:id", &[param("id", "insert", "string()", &[])]), json!({"tests": tests}))
}

/// The sheet with every question answered alike.
fn filled(blank: &Value, score: impl Into<Value>) -> Value {
    serde_json::from_str(&blank.to_string().replace(":null", &format!(":{}", score.into())))
        .unwrap()
}

/// The sheet that a text for a grader ends with.
fn sheet_in(text: &str) -> Value {
    let (_, block) = text.rsplit_once("```json\n").unwrap();
    serde_json::from_str(block.split_once("```").unwrap().0).unwrap()
}

impl Author {
    fn new() -> Self {
        Self::of(Mock::ok())
    }

    fn of(api: Mock) -> Self {
        let author = Self { user: User::with_schema(""), api };
        author.schema("demo/api", json!({}));
        author
    }

    fn schema(&self, id: &str, changes: Value) {
        let namespace = id.split('/').next().unwrap();
        let main = json!({"namespace": namespace, "tools": {"getItem": tool(&["one", "two"])}});
        let text = schema(&self.api.url, with(main, changes));
        self.user.write(&format!("catalog/providers/{id}.mjs"), text);
    }

    fn run(&self, words: &str) -> Ran {
        self.user.run(&["grading"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
    }

    #[track_caller]
    fn ok(&self, words: &str) -> Value {
        self.run(words).ok()
    }

    #[track_caller]
    fn emit(&self, words: &str) -> Value {
        self.ok(&format!("nondet {words} --emit-prompts --json"))
    }

    /// Emits a task, and gives its sheet with every question answered alike.
    #[track_caller]
    fn sheet(&self, words: &str, score: impl Into<Value>) -> Value {
        let prompts = self.user.json_of(self.emit(words)["promptsPath"].as_str().unwrap());
        filled(&prompts["payloadTemplate"], score)
    }

    fn consume(&self, words: &str, scores: &Value) -> Ran {
        self.user.write("project/scores.json", scores.to_string());
        self.run(&format!("nondet {words} --consume-scores scores.json"))
    }

    #[track_caller]
    fn grade(&self, target: &str, score: impl Into<Value>) -> Value {
        self.consume(target, &self.sheet(target, score)).ok()
    }

    #[track_caller]
    fn stored(&self, path: &str) -> Value {
        self.user.json_of(&format!("{ISLAND}/{path}"))
    }

    /// The entries of a folder in the island, from the oldest to the newest.
    fn entries(&self, owner: &str) -> Vec<Value> {
        let mut paths = files_under(&self.user.path(&format!("{ISLAND}/{owner}/_gradings")));
        paths.sort();
        paths.iter().map(|path| self.user.json_of(path.to_str().unwrap())).collect()
    }

    fn island(&self) -> BTreeMap<PathBuf, String> {
        let read = |path: PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap());
        files_under(&self.user.path(ISLAND)).into_iter().map(read).collect()
    }
}
