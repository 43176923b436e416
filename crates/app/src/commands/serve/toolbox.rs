//! The catalog as a server hands it out. Whatever may read many files runs off the async threads.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use flowmcp_audit::project::Root;
use flowmcp_catalog::ToolRef;
use flowmcp_mcp::model::{GetPromptResult, Prompt};
use flowmcp_mcp::server::{Job, Offer, Reply, Toolbox, may_write};
use flowmcp_tool::{Arguments, CallContext, Code, Error, Result, Source, Watch};
use futures_util::future::join_all;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::time::timeout;

use super::audited::{self, Audited};
use super::live::Live;
use super::selected::{Selected, watch_unindexed};
use super::{Mode, Options, prompts, search, tasks};
use crate::App;

/// How long a listing waits for a server that has never been asked for its tools.
const FIRST_CONTACT: Duration = Duration::from_secs(20);

pub struct Tools {
    live: Arc<Live>,
    audited: Audited,
    mode: Mode,
    selected: Option<Arc<Selected>>,
    read_only: bool,
    timeout: Duration,
    hasher: RandomState,
    /// The problems that have been logged, and the servers that have been asked for their tools.
    reported: Mutex<HashSet<String>>,
    asked: tokio::sync::Mutex<HashSet<String>>,
}

impl Tools {
    pub fn new(live: Arc<Live>, options: &Options) -> Result<Self> {
        let selected = match &options.mode {
            Mode::Selection(name) => Some(Arc::new(Selected::new(name))),
            Mode::Search | Mode::All => None,
        };
        if let Some(selected) = &selected {
            selected.names(&*live.app()?)?;
        }
        Ok(Self {
            live,
            selected,
            audited: Audited(options.orchestrator_root.as_deref().map(Root::served).transpose()?),
            mode: options.mode.clone(),
            read_only: options.read_only,
            timeout: options.call_timeout(),
            hasher: RandomState::new(),
            reported: Mutex::default(),
            asked: Default::default(),
        })
    }

    async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let app = self.live.app()?;
        let done = tokio::task::spawn_blocking(move || work(&app)).await;
        done.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
    }

    async fn resolve(&self, name: &str) -> Result<Offer> {
        let app = self.live.app()?;
        if let Some(offer) = self.audited.find(name).or_else(|| app.catalog.peek_tool(name, offer))
        {
            return Ok(offer);
        }
        let name = name.to_owned();
        self.aside(move |app| app.catalog.read_tool(&name, offer)).await
    }

    /// Checked before the tool is looked for, which might start an upstream.
    async fn check_selected(&self, name: &str) -> Result<()> {
        let Some(selected) = self.selected.clone().filter(|selected| !selected.still_has(name))
        else {
            return Ok(());
        };
        let refusal = format!("The selection \"{}\" has no tool \"{name}\"", selected.name);
        let names = self.aside(move |app| selected.names(app)).await?;
        if names.iter().any(|member| member == name) {
            Ok(())
        } else {
            Err(Error::new(Code::NotServed, refusal))
        }
    }

    fn narrow(&self, context: CallContext) -> CallContext {
        CallContext { timeout: self.timeout, read_only: self.read_only, ..context }
    }

    /// The wanted tools that can be called now, and are in the selection if one is served.
    async fn usable(
        &self,
        is_wanted: impl Fn(ToolRef) -> bool + Send + 'static,
    ) -> Result<Vec<Offer>> {
        let selected = self.selected.clone();
        self.aside(move |app| {
            let members = selected.map(|selected| selected.names(app)).transpose()?;
            let is_usable = |tool: &ToolRef| {
                is_wanted(*tool)
                    && members.as_ref().is_none_or(|all| all.iter().any(|it| it == tool.name()))
                    && !app.is_disabled(*tool)
            };
            app.catalog.read(|index| index.tools().filter(is_usable).map(offer).collect())
        })
        .await
    }

    fn selection(&self) -> Option<String> {
        self.selected.as_ref().map(|selected| selected.name.clone())
    }

    fn check_allowed(&self, offer: Offer) -> Result<Offer> {
        if self.read_only && !offer.spec.annotations.read_only_hint {
            return Err(may_write(&offer.name));
        }
        Ok(offer)
    }

    /// A server whose file was written by hand has no listing yet. One that fails hides no other.
    async fn meet_new_servers(&self) -> Result<()> {
        let (app, mut asked) = (self.live.app()?, self.asked.lock().await);
        let servers = app.servers.all()?.into_iter().flat_map(|(_, server)| server);
        let new = servers
            .filter(|server| !server.has_listing() && asked.insert(server.definition.to_text()));
        let ask =
            async |server| match timeout(FIRST_CONTACT, app.servers.refresh(server, &app.keys))
                .await
            {
                Ok(Ok(_)) => {}
                Ok(Err(error)) => tracing::warn!(code = error.code.as_str(), "{error}"),
                Err(_) => tracing::warn!(
                    "A server did not list its tools within {} s",
                    FIRST_CONTACT.as_secs()
                ),
            };
        join_all(new.map(ask)).await;
        Ok(())
    }
}

fn offer(tool: ToolRef) -> Result<Offer> {
    Ok(Offer { name: tool.name().to_owned(), spec: tool.spec()? })
}

#[async_trait]
impl Toolbox for Tools {
    fn is_searched(&self) -> bool {
        self.mode == Mode::Search
    }

    fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// This is also where files that do not load are logged, each once.
    async fn stamp(&self) -> Result<u64> {
        let mut settings = Watch::default();
        self.live.watched(&mut settings)?;
        let read = |app: &App| {
            app.catalog.read(|index| Ok((index.version(), index.problems()?, watch_unindexed(app))))
        };
        let (version, problems, unindexed) = self.aside(read).await?;
        settings.extend(&unindexed);
        let mut reported = self.reported.lock().expect("no holder panics");
        let earlier = std::mem::take(&mut *reported);
        for problem in problems {
            let message = format!("{} did not load: {}", problem.place(), problem.error);
            if !earlier.contains(&message) {
                tracing::warn!(code = problem.error.code.as_str(), "{message}");
            }
            reported.insert(message);
        }
        Ok(self.hasher.hash_one((version, Vec::from_iter(settings.iter()))))
    }

    /// A tool that cannot be called now would only take up a model's attention.
    async fn listed(&self) -> Result<Vec<Offer>> {
        let is_all = self.mode == Mode::All;
        if is_all {
            self.meet_new_servers().await?;
        }
        let is_selection = self.selected.is_some();
        let listed = self.usable(move |tool| {
            tool.is_offered() && (is_all || is_selection || tool.always_load())
        });
        let listed = listed.await?.into_iter().filter(|it| self.audited.tool(&it.name).is_none());
        Ok(self
            .audited
            .offers()
            .chain(listed)
            .flat_map(|offer| self.check_allowed(offer))
            .collect())
    }

    async fn find(&self, name: &str) -> Result<Offer> {
        if self.audited.tool(name).is_none() {
            self.check_selected(name).await?;
        }
        let unknown = match self.resolve(name).await {
            Err(error) if error.code == Code::ToolNotFound => error,
            found => return self.check_allowed(found?),
        };
        // An upstream may have gained the tool since it was last asked.
        let app = self.live.app()?;
        match timeout(self.timeout, app.servers.look_for(name, &app.keys)).await {
            Ok(Ok(true)) => self.check_allowed(self.resolve(name).await?),
            Ok(Err(error)) => Err(error),
            _ => Err(unknown),
        }
    }

    async fn search(&self, query: &str, limit: usize) -> Result<Value> {
        let (query, read_only) = (query.to_owned(), self.read_only);
        self.aside(move |app| search::search(app, &query, limit, read_only)).await
    }

    async fn describe(&self, name: &str) -> Result<Value> {
        let Offer { name, spec } = self.check_allowed(self.resolve(name).await?)?;
        self.aside(move |app| search::description(app, &name, spec)).await
    }

    async fn call(&self, name: &str, arguments: &Arguments, context: CallContext) -> Result<Reply> {
        let (app, context) = (self.live.app()?, self.narrow(context));
        if let Some(tool) = self.audited.tool(name) {
            return audited::call(app, tool, arguments.clone(), context).await;
        }
        let outcome = app.catalog.call(name, arguments, &app.keys, &context).await;
        Ok(Reply { content: outcome.content?, cut: outcome.cut })
    }

    async fn resources(&self) -> Result<Vec<Offer>> {
        let mut offers = self.usable(|tool| tool.resource().is_some()).await?;
        offers.retain(|offer| offer.spec.annotations.read_only_hint);
        Ok(offers)
    }

    async fn start_job(&self, name: &str, arguments: &Arguments) -> Result<Option<Job>> {
        if self.audited.tool(name).is_some() {
            return Ok(None);
        }
        tasks::start(&self.live.app()?, name, arguments, &self.narrow(CallContext::default())).await
    }

    async fn job(&self, id: &str) -> Result<Job> {
        tasks::get(&self.live.app()?, id, !self.read_only).await
    }

    async fn cancel_job(&self, id: &str) -> Result<()> {
        tasks::cancel(&self.live.app()?, id).await
    }

    async fn prompts(&self) -> Result<Vec<Prompt>> {
        let selection = self.selection();
        self.aside(move |app| prompts::list(app, selection.as_deref())).await
    }

    async fn prompt(&self, name: &str, arguments: Arguments) -> Result<GetPromptResult> {
        let (name, selection, runtime) = (name.to_owned(), self.selection(), Handle::current());
        let context = CallContext { timeout: self.timeout, ..CallContext::default() };
        // Rendering reads many files between its prefill calls.
        self.aside(move |app| {
            runtime.block_on(prompts::get(app, selection.as_deref(), &name, arguments, &context))
        })
        .await
    }

    async fn close(&self) {
        let app = self.live.last();
        app.stop_signal().cancel();
        app.close().await;
    }
}
