//! The engine as a library: `steps FOLDER COUNT write|read` journals that many effects that do
//! nothing. `cargo xtask bench flow` times it.

use std::error::Error;
use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_flow::ir::{Action, Expr, Function, Kind, Origin, Program, Statement};
use flowmcp_flow::{Effect, Op, Type};
use flowmcp_runs::{Drive, Journal, NewRun, Performer, Performers, StepContext};
use serde_json::Value;

struct Nothing {
    is_write: bool,
}

#[async_trait]
impl Performer for Nothing {
    fn handles(&self, _: &Action) -> bool {
        true
    }

    fn is_write(&self, _: &Effect<'_>) -> bool {
        self.is_write
    }

    async fn perform(&self, effect: &Effect<'_>, _: &StepContext) -> flowmcp_tool::Result<Value> {
        Ok(effect.input.to_json())
    }
}

fn program(count: usize) -> Program {
    let at = |node: &str| Origin { node: node.to_owned(), line: 1 };
    let mut function = Function::default();
    let [item, index] = ["item", "index"].map(|name| function.declare(name, Type::Int));
    let action = Action::Tool { tool: "nothing".to_owned(), retries: 0 };
    let input = Expr::object([("done", Expr::read(item))]);
    let body =
        vec![Statement { at: at("step"), kind: Kind::Perform { action, input, into: None } }];
    let operands = [0, count].map(|end| Expr::Literal(end.into())).into();
    let list = Expr::Apply { op: Op::Range, operands, at: at("range") };
    function
        .body
        .push(Statement { at: at("each"), kind: Kind::ForEach { list, item, index, body } });
    Program { name: "steps".to_owned(), functions: vec![function], ..Program::default() }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, count, kind] = &arguments[..] else { Err("expected FOLDER COUNT write|read")? };
    let new = NewRun { program: Arc::new(program(count.parse()?)), ..NewRun::default() };
    let performers = Performers(vec![Box::new(Nothing { is_write: kind == "write" })]);
    let run = Journal::open(folder.as_ref())?.create(new)?;
    let standing = run.drive(performers, Drive::default()).await?;
    standing.error().map_or(Ok(()), |error| Err(error.into()))
}
