//! The tools of `--orchestrator-root`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use flowmcp_audit::project::Root;
use flowmcp_audit::serve::{Call, Tool};
use flowmcp_mcp::server::{Offer, Reply};
use flowmcp_runs::{Drive, Event, Observer, Terms};
use flowmcp_tool::{Arguments, CallContext, Progress, ProgressSink, Result};
use serde_json::Value;
use tokio::runtime::Handle;

use crate::App;
use crate::flows::audited::Wiring;

/// Without a root there are no tools.
pub struct Audited(pub Option<Root>);

impl Audited {
    pub fn offers(&self) -> impl Iterator<Item = Offer> {
        Tool::all().filter(|_| self.0.is_some()).map(offer)
    }

    pub fn find(&self, name: &str) -> Option<Offer> {
        self.0.as_ref().and_then(|_| Tool::named(name)).map(offer)
    }

    pub fn tool(&self, name: &str) -> Option<(Root, Tool)> {
        self.0.as_ref().and_then(|root| Some((root.clone(), Tool::named(name)?)))
    }
}

fn offer(tool: Tool) -> Offer {
    Offer { name: tool.name(), spec: tool.spec() }
}

/// A client that gives up on the call sets its run aside as interrupted.
pub async fn call(
    app: Arc<App>,
    (root, tool): (Root, Tool),
    arguments: Arguments,
    context: CallContext,
) -> Result<Reply> {
    let place = (tool == Tool::ExecuteAuditedFlow).then(|| app.engine.place()).transpose()?;
    let (stop, runtime) = (app.stop_signal().child_token(), Handle::current());
    let _on_drop = stop.clone().drop_guard();
    let terms = Terms { cwd: app.home.cwd.clone(), may_spawn: true, ..Terms::of(&context) };
    let drive = Drive { stop, observer: context.progress.map(announce), ..Drive::default() };
    let work = tokio::task::spawn_blocking(move || {
        let (_place, journal) = (place, &app.journal()?);
        let call = Call { root: &root, host: &Wiring(app), journal, terms, drive };
        runtime.block_on(call.answer(tool, &arguments))
    });
    let content = work.await.unwrap_or_else(|it| std::panic::resume_unwind(it.into_panic()))?;
    Ok(Reply { content, cut: None })
}

fn announce(ProgressSink(send): ProgressSink) -> Observer {
    let started = AtomicU32::new(0);
    Arc::new(move |event: &Event| {
        if event.kind == "stage.started" {
            let stage =
                event.read().ok().and_then(|it: Value| it["stageId"].as_str().map(str::to_owned));
            let done = started.fetch_add(1, Ordering::Relaxed).into();
            send(Progress { done, total: None, message: stage });
        }
    })
}
