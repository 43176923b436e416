use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use flowmcp_flow::ir::{
    Action, Block, Expr, Function, Kind, Named, Origin, Program, Statement, Var,
};
use flowmcp_flow::{Effect, Type, Value};
use flowmcp_runs::{Drive, Journal, NewRun, Performer, Performers, Run, Standing, StepContext};
use flowmcp_tool::{Code, Error, Result};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub const LAST: Var = Var(0);

/// Its tools are named for what they do: `read`, `write`, `fail`, and `hang`, a write that never ends.
#[derive(Clone, Default)]
pub struct World {
    pub calls: Arc<Mutex<Vec<String>>>,
}

#[async_trait]
impl Performer for World {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Tool { .. })
    }

    fn is_write(&self, effect: &Effect<'_>) -> bool {
        matches!(effect.action.subject(), Some("write" | "hang"))
    }

    async fn perform(&self, effect: &Effect<'_>, context: &StepContext) -> Result<Json> {
        self.calls.lock().unwrap().push(effect.id.clone());
        context.note("world.touched", &json!({}));
        match effect.action.subject() {
            Some("fail") => Err(Error::new(Code::HttpStatus, format!("{} broke", effect.id))),
            Some("hang") => std::future::pending().await,
            _ => Ok(json!(effect.id)),
        }
    }
}

impl World {
    pub fn calls(&self) -> Vec<String> {
        self.calls.lock().unwrap().clone()
    }

    pub fn drive(&self, run: Run, drive: Drive) -> Standing {
        self.drive_for(run, drive, Duration::from_secs(60)).expect("the run hangs")
    }

    /// Dropping the driver is as good as killing its process.
    pub fn drive_for(&self, run: Run, drive: Drive, time: Duration) -> Option<Standing> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let driven = run.drive(Performers(vec![Box::new(self.clone())]), drive);
        runtime
            .block_on(async { tokio::time::timeout(time, driven).await })
            .ok()
            .map(Result::unwrap)
    }
}

pub fn journal() -> (TempDir, Journal) {
    let folder = TempDir::new().unwrap();
    let journal = Journal::open(folder.path()).unwrap();
    (folder, journal)
}

pub fn at(node: &str, kind: Kind) -> Statement {
    Statement { at: Origin { node: node.into(), line: 1 }, kind }
}

pub fn perform(node: &str, action: Action) -> Statement {
    at(node, Kind::Perform { action, input: Expr::object([]), into: Some(LAST) })
}

pub fn tool(node: &str, tool: &str) -> Statement {
    perform(node, Action::Tool { tool: tool.into(), retries: 0 })
}

pub fn repeat(node: &str, times: usize, body: Block) -> Statement {
    let list = Expr::Literal(Value::list(vec![Value::Null; times]).unwrap());
    at(node, Kind::ForEach { list, item: Var(1), index: Var(2), body })
}

/// It returns the result of its last effect.
pub fn flow(mut body: Block) -> NewRun {
    body.push(at("end", Kind::Return { values: vec![Expr::read(LAST)] }));
    let named = Named { name: "it".into(), of: Type::Json };
    let (results, variables) = (vec![named.clone()], vec![named; 3]);
    let functions = vec![Function { results, variables, body, ..Function::default() }];
    NewRun { program: Arc::new(Program { functions, ..Program::default() }), ..NewRun::default() }
}
