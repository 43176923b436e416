//! Wiring for flows: from a file to a program, and from a run to what performs its effects.

pub mod agents;
pub(crate) mod audited;
mod compile;
mod engine;
mod events;
mod mcp;
mod runnable;
mod shelf;
mod source;
pub(crate) mod temporal;
mod withheld;

use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_runs::effects::{Log, Scripts, Tools};
use flowmcp_runs::{Drive, Journal, Performers, Run, Standing, Summary, Terms};
use flowmcp_tool::{Arguments, CallContext, Code, Error, Result, ToolCaller, ToolSpec};
use serde_json::Value;

pub use self::compile::{CompileOptions, compile};
pub(crate) use self::compile::{is_graph, read_limited};
pub(crate) use self::engine::{Engine, STACK_BYTES};
use self::events::Events;
pub(crate) use self::runnable::{runnable, runnable_in};
pub(crate) use self::shelf::{Address, Shelf, Shelved};
pub(crate) use self::source::{Flows, SOURCE, content, input_schema};
pub use self::temporal::{EngineChoice, EngineName};
use crate::{App, Home};

pub fn journal(home: &Home) -> Result<Journal> {
    Journal::open(&home.runs())
}

pub(crate) fn performers(app: &Arc<App>, terms: &Terms) -> Performers {
    let context = terms.call_context();
    Performers(vec![
        Box::new(Scripts::new(context.timeout)),
        Box::new(Events { app: app.clone(), terms: Terms::of(&context) }),
        Box::new(Tools::new(app.clone(), context)),
        Box::new(Log),
        Box::new(mcp::McpActions::new(app, terms)),
        Box::new(agents::Requests::new(app)),
    ])
}

/// Drives a run with the settings and keys of the folder in which it was started.
pub async fn drive(app: &Arc<App>, mut run: Run, drive: Drive) -> Result<Standing> {
    let app = match run.terms.cwd == app.home.cwd {
        true => app.clone(),
        false => Arc::new(app.in_folder(&run.terms.cwd)?),
    };
    if let Err(why) = withheld::restore(&app, &mut run) {
        return run.refuse(why);
    }
    let mut performers = performers(&app, &run.terms);
    performers.0.extend(flowmcp_audit::performer(&run, Arc::new(audited::Wiring(app)))?);
    run.drive(performers, drive).await
}

/// A client may ask after the runs that came in by its own door, and only by a whole id.
pub(crate) async fn started_by(app: &App, id: &str, trigger: &str) -> Result<(Summary, Standing)> {
    let is_theirs = |run: &Summary| {
        run.run_id == id && run.labels.get("trigger").is_some_and(|it| it == trigger)
    };
    match app.record(id).await.and_then(|journal| Ok((journal.find(id)?, journal))) {
        Ok((run, journal)) if is_theirs(&run) => Ok((run, journal.standing(id)?)),
        Err(error) if error.code != Code::RunNotFound => Err(error),
        _ => Err(Error::new(Code::RunNotFound, format!("There is no run \"{id}\""))),
    }
}

#[async_trait]
impl ToolCaller for App {
    fn describe(&self, address: &str) -> Result<ToolSpec> {
        self.catalog.read_tool(address, |tool| tool.spec())
    }

    async fn call(
        &self,
        address: &str,
        arguments: &Arguments,
        context: &CallContext,
    ) -> Result<Value> {
        let outcome = self.catalog.call(address, arguments, &self.keys, context).await;
        // A flow would take the part for the whole.
        let cut =
            |hint| Error::new(Code::ResponseTooLarge, format!("the result was cut off. {hint}"));
        outcome.cut.map_or(outcome.content, |hint| Err(cut(hint)))
    }
}
