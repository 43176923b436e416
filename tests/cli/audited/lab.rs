//! An orchestrator root in `~/project`, whose project works on the repository `~/shop`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::serve::peers::{OLDER, Session, tool_error};
use crate::support::{Ran, User};

pub const ACT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/audited/act.sh");
pub const CONFIG: &str = "project/.artifacts/projects/default/config.json";
pub const PASS: &str = r#"printf '```json reviewer-verdict\n{"verdict": "PASS"}\n```\n'"#;
pub const FAIL: &str = r#"printf '```json reviewer-verdict\n{"verdict": "FAIL", "blockingIssues":
    [{"severity": "high", "summary": "No unit is given"}]}\n```\n'"#;

pub struct Lab {
    pub user: User,
}

pub struct Client(pub Session);

impl Lab {
    /// The build breaks the check, and the fix mends it.
    pub fn new() -> Self {
        let lab = Self { user: User::new() };
        lab.user.write("shop/price.txt", "1\n");
        lab.user.write("shop/.gitignore", ".env\nout/\n");
        lab.git("init -q -b feature/price");
        lab.git("add .");
        lab.git("commit -q -m Start");
        lab.user.ok(&["project", "init", "../shop", "--enable-writes"]);
        lab.configure("/executionBackends/codex", json!({"type": "command", "command": ACT}));
        lab.configure("/commands/checks", json!([{"name": "unit", "command": ACT}]));
        lab.act("plan", "echo Raise the price");
        lab.act("build", "echo 3 >price.txt; echo Built");
        lab.act(
            "check",
            r#"grep -qx 2 price.txt || { echo "wanted 2, got $(cat price.txt)"; exit 1; }"#,
        );
        lab.act("fix", "echo 2 >price.txt; echo Fixed");
        lab.act("review", PASS);
        lab
    }

    pub fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(words.split(' '));
        git.env_clear().env("HOME", self.user.path("")).current_dir(self.user.path("shop"));
        let ran = Ran::from(git.output().unwrap());
        assert_eq!(ran.code, Some(0), "{ran:?}");
        ran.stdout
    }

    pub fn act(&self, name: &str, script: &str) {
        self.user.write(&format!("acts/{name}"), script);
    }

    pub fn read(&self, in_home: &str) -> String {
        fs::read_to_string(self.user.path(in_home)).unwrap_or_default()
    }

    /// The acts so far, with spaces between them.
    pub fn performed(&self) -> String {
        self.read("performed").trim().replace('\n', " ")
    }

    pub fn configure(&self, pointer: &str, value: Value) {
        let mut config: Value = serde_json::from_str(&self.read(CONFIG)).unwrap();
        *pointer.split('/').skip(1).fold(&mut config, |inner, name| &mut inner[name]) = value;
        self.user.write(CONFIG, config.to_string());
    }

    /// A real run of stages whose ids are their kinds, with `more` in place of the usual fields.
    pub fn request(&self, kinds: &str, more: Value) -> Value {
        let mut request = json!({
            "goal": "Raise the price", "workspace": "../shop", "projectId": "default",
            "dryRun": false, "allowWrites": true,
            "stages": Vec::from_iter(kinds.split_whitespace().map(stage)),
        });
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        request
    }

    pub fn save(&self, kinds: &str, more: Value) -> &'static str {
        self.user.write("project/work.stages.json", self.request(kinds, more).to_string());
        "work.stages.json"
    }

    pub fn run(&self, kinds: &str, more: Value) -> Ran {
        self.user.run_or_kill(&["flow", "run", self.save(kinds, more)])
    }

    pub fn file(&self, run: &Value, name: &str) -> String {
        self.read(&format!("project/.artifacts/runs/default/{}/{name}", id(run)))
    }

    pub fn result(&self, run: &Value) -> Value {
        serde_json::from_str(&self.file(run, "result.json")).unwrap()
    }

    pub fn events(&self, run: &Value) -> Value {
        let parse = |line| serde_json::from_str::<Value>(line).unwrap();
        self.file(run, "audit.ndjson").lines().map(parse).collect()
    }

    pub fn serve(&self) -> Client {
        Client::of(&self.user)
    }
}

pub fn stage(kind: &str) -> Value {
    let executor = match kind {
        "check" => "shell-check",
        "approval" | "report" | "github" => "deterministic-dry-run",
        _ => "codex",
    };
    json!({"id": kind, "kind": kind, "executor": executor})
}

pub fn id(run: &Value) -> &str {
    run["runId"].as_str().unwrap_or_else(|| panic!("no run: {run}"))
}

/// Each attempt as `id:status`.
pub fn course(result: &Value) -> String {
    let attempt = |it: &Value| format!("{}:{}", it["stageId"], it["status"]).replace('"', "");
    Vec::from_iter(result["stageResults"].as_array().unwrap().iter().map(attempt)).join(" ")
}

impl Client {
    pub fn of(user: &User) -> Self {
        Self(Session::open(user, OLDER, &["--orchestrator-root", "."]))
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let answer = self.0.call(tool, arguments);
        assert!(answer["result"]["structuredContent"].is_object(), "{answer}");
        answer["result"]["structuredContent"].clone()
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let error = tool_error(&self.0.call(tool, arguments));
        assert_eq!(error["code"], code, "{error}");
        error
    }

    #[track_caller]
    pub fn execute(&mut self, request: Value) -> Value {
        self.ok("execute_audited_flow", request)
    }
}
