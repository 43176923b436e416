//! Wiring for flows: from a file to a program, and from a run to what performs its effects.

pub mod agents;
mod compile;

use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_runs::effects::{Log, Scripts, Tools};
use flowmcp_runs::{Drive, Journal, Performers, Run, Standing, Terms};
use flowmcp_tool::{Arguments, CallContext, Result, ToolCaller, ToolSpec};
use serde_json::Value;

pub use self::compile::{CompileOptions, compile};
use crate::{App, Home};

pub fn journal(home: &Home) -> Result<Journal> {
    Journal::open(&home.runs())
}

pub(crate) fn performers(app: &Arc<App>, terms: &Terms) -> Performers {
    let context = terms.call_context();
    Performers(vec![
        Box::new(Scripts::new(context.timeout)),
        Box::new(Tools::new(app.clone(), context)),
        Box::new(Log),
        Box::new(agents::Requests::new(app)),
    ])
}

/// Drives a run with the settings and keys of the folder in which it was started.
pub async fn drive(app: &Arc<App>, run: Run, drive: Drive) -> Result<Standing> {
    let app = match run.terms.cwd == app.home.cwd {
        true => app.clone(),
        false => Arc::new(app.in_folder(&run.terms.cwd)?),
    };
    let performers = performers(&app, &run.terms);
    run.drive(performers, drive).await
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
        self.catalog.call(address, arguments, &self.keys, context).await.content
    }
}
