//! Serving a catalog: three tools that search it, or its tools themselves, and its prompts and resources.

mod fixed;
mod job;
mod offer;
mod portable;
mod resources;

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use flowmcp_tool::{Arguments, CallContext, Code, Error, Progress, ProgressSink, Result};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, ClientRequest, GetPromptResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, ProgressNotification,
    ProgressNotificationParam, Prompt, PromptListChangedNotification,
    ResourceListChangedNotification, ServerCapabilities, ServerConfig, ServerNotification,
    ServerResult, ToolListChangedNotification,
};
use serde_json::Value;
use tokio::sync::{broadcast, mpsc};

use self::fixed::Fixed;
pub use self::job::{Job, JobState};
pub use self::offer::{Offer, Reply};
use self::offer::{failure, success};
use super::{Answer, Backend, Caller, POLL_INTERVAL, Server, no_method, protocol_error};

/// Progress that a client is too slow to take is dropped beyond this.
const PROGRESS_QUEUE: usize = 256;

/// With this in a call's `_meta`, a program gets the content exactly as `flowmcp call` gives it.
const AS_JSON: &str = "flowmcp/json";

/// The tools and prompts that a server may hand out, as they are at the moment of asking.
#[async_trait]
pub trait Toolbox: Send + Sync {
    /// Whether clients find tools by searching, and so get the three tools that do it.
    fn is_searched(&self) -> bool;

    /// Whether every tool only reads.
    fn is_read_only(&self) -> bool;

    /// Changes whenever the tools or prompts might have.
    async fn stamp(&self) -> Result<u64>;

    async fn listed(&self) -> Result<Vec<Offer>>;

    /// Any tool that may be called, listed or not.
    async fn find(&self, name: &str) -> Result<Offer>;

    async fn search(&self, query: &str, limit: usize) -> Result<Value>;

    async fn describe(&self, name: &str) -> Result<Value>;

    async fn call(&self, name: &str, arguments: &Arguments, context: CallContext) -> Result<Reply>;

    /// The tools that read a schema's resources, and change nothing.
    async fn resources(&self) -> Result<Vec<Offer>>;

    /// Calls a tool so that it goes on after the request. `None` for a tool that cannot.
    async fn start_job(&self, name: &str, arguments: &Arguments) -> Result<Option<Job>>;

    async fn job(&self, id: &str) -> Result<Job>;

    async fn cancel_job(&self, id: &str) -> Result<()>;

    async fn prompts(&self) -> Result<Vec<Prompt>>;

    async fn prompt(&self, name: &str, arguments: Arguments) -> Result<GetPromptResult>;

    /// Stops the servers that calls have started.
    async fn close(&self);
}

struct Catalog {
    toolbox: Arc<dyn Toolbox>,
    changes: broadcast::Sender<ServerNotification>,
}

impl Server {
    /// Serves a toolbox. It must be called within a tokio runtime.
    pub fn for_toolbox(toolbox: Arc<dyn Toolbox>) -> Self {
        let catalog = Arc::new(Catalog { toolbox, changes: broadcast::Sender::new(8) });
        tokio::spawn(announce_edits(Arc::downgrade(&catalog)));
        Self::new(catalog)
    }
}

/// A request always sees the files as they are. This only tells clients when to ask again.
async fn announce_edits(catalog: Weak<Catalog>) {
    let mut seen = None;
    while let Some(catalog) = catalog.upgrade() {
        if seen.is_none() || catalog.changes.receiver_count() > 0 {
            let stamp = catalog.toolbox.stamp().await;
            if let Err(error) = &stamp
                && seen.as_ref() != Some(&stamp)
            {
                tracing::warn!(code = error.code.as_str(), "{error}");
            }
            if seen.replace(stamp.clone()).is_some_and(|earlier| earlier != stamp) {
                catalog.changes.send(ToolListChangedNotification::default().into()).ok();
                catalog.changes.send(PromptListChangedNotification::default().into()).ok();
                catalog.changes.send(ResourceListChangedNotification::default().into()).ok();
            }
        }
        drop(catalog);
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

#[async_trait]
impl Backend for Catalog {
    fn info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tasks()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed();
        let mut info = ServerConfig::new(capabilities.build());
        info.server_info = Implementation::new("flowmcp", env!("CARGO_PKG_VERSION"));
        info.instructions = self.toolbox.is_searched().then(|| fixed::INSTRUCTIONS.to_owned());
        info
    }

    async fn answer(&self, request: ClientRequest, caller: &Caller) -> Answer {
        let toolbox = &self.toolbox;
        let answer = match request {
            ClientRequest::ListToolsRequest(_) => self.list().await.map(Into::into),
            ClientRequest::CallToolRequest(call) => self.call(call.params, caller).await,
            ClientRequest::GetTaskRequest(get) => {
                toolbox.job(&get.params.task_id).await.map(Job::into_report)
            }
            // A job asks its client nothing: approvals are for a person.
            ClientRequest::UpdateTaskRequest(update) => {
                toolbox.job(&update.params.task_id).await.map(|_| ServerResult::task_ack(()))
            }
            ClientRequest::CancelTaskRequest(cancel) => {
                toolbox.cancel_job(&cancel.params.task_id).await.map(ServerResult::task_ack)
            }
            ClientRequest::ListPromptsRequest(_) => toolbox
                .prompts()
                .await
                .map(|prompts| ListPromptsResult::with_all_items(prompts).into()),
            ClientRequest::GetPromptRequest(get) => {
                let arguments = get.params.arguments.unwrap_or_default();
                toolbox.prompt(&get.params.name, arguments).await.map(Into::into)
            }
            ClientRequest::ListResourcesRequest(_) => self
                .resources()
                .await
                .map(|all| ListResourcesResult::with_all_items(resources::fixed(&all)).into()),
            ClientRequest::ListResourceTemplatesRequest(_) => self.resources().await.map(|all| {
                ListResourceTemplatesResult::with_all_items(resources::templates(&all)).into()
            }),
            ClientRequest::ReadResourceRequest(read) => return self.read(&read.params.uri).await,
            other => return Err(no_method(other.method())),
        };
        answer.map_err(protocol_error)
    }

    fn changes(&self) -> broadcast::Receiver<ServerNotification> {
        self.changes.subscribe()
    }

    async fn close(&self) {
        self.toolbox.close().await;
    }

    fn tool_of<'a>(&self, call: &'a CallToolRequestParams) -> &'a str {
        let inner = call.arguments.as_ref().filter(|_| self.fixed(&call.name) == Some(Fixed::Call));
        inner.and_then(|arguments| arguments.get("name")?.as_str()).unwrap_or(&call.name)
    }
}

impl Catalog {
    fn fixed(&self, name: &str) -> Option<Fixed> {
        Fixed::ALL.into_iter().find(|fixed| fixed.name() == name && self.toolbox.is_searched())
    }

    async fn resources(&self) -> Result<Vec<Offer>> {
        self.toolbox.resources().await.map(resources::distinct)
    }

    async fn read(&self, uri: &str) -> Answer {
        let all = self.resources().await.map_err(protocol_error)?;
        let unknown = || ErrorData::resource_not_found(format!("There is no resource {uri}"), None);
        let (offer, arguments) = resources::find(all, uri).ok_or_else(unknown)?;
        let context = CallContext { read_only: true, ..CallContext::default() };
        let reply = self.toolbox.call(&offer.name, &arguments, context).await;
        Ok(resources::contents(&offer, uri, reply.map_err(protocol_error)?).into())
    }

    /// All in one page, since some clients read no second one.
    async fn list(&self) -> Result<ListToolsResult> {
        let fixed = Fixed::ALL.into_iter().filter(|_| self.toolbox.is_searched());
        let fixed = fixed.map(|fixed| fixed.offer(self.toolbox.is_read_only()));
        let listed = self
            .toolbox
            .listed()
            .await?
            .into_iter()
            .filter(|offer| self.fixed(&offer.name).is_none());
        Ok(ListToolsResult::with_all_items(fixed.chain(listed).map(Offer::into_tool).collect()))
    }

    /// Only a tool that is not there is an error of the protocol. Any other failure is a result,
    /// which the model gets to read.
    async fn call(&self, params: CallToolRequestParams, caller: &Caller) -> Result<ServerResult> {
        let arguments = params.arguments.unwrap_or_default();
        let result = match self.fixed(&params.name) {
            Some(fixed) => self.call_fixed(fixed, &arguments, caller).await,
            None => self.run(self.toolbox.find(&params.name).await?, arguments, caller).await,
        };
        Ok(result.unwrap_or_else(|error| failure(error, self.toolbox.is_searched()).into()))
    }

    async fn call_fixed(
        &self,
        fixed: Fixed,
        given: &Arguments,
        caller: &Caller,
    ) -> Result<ServerResult> {
        let mut arguments = Value::from(fixed.check(given)?);
        let inner = arguments["arguments"].take();
        let text = |name: &str| arguments[name].as_str().unwrap_or_default();
        let found = match (fixed, inner) {
            (Fixed::Search, _) => {
                let limit = arguments["limit"].as_f64().unwrap_or_default() as usize;
                self.toolbox.search(text("query"), limit).await?
            }
            (Fixed::Describe, _) => self.toolbox.describe(text("name")).await?,
            (Fixed::Call, Value::Object(inner)) => {
                return self.run(self.toolbox.find(text("name")).await?, inner, caller).await;
            }
            (Fixed::Call, _) => {
                return Err(Error::new(Code::InvalidArguments, "\"arguments\" must be an object"));
            }
        };
        Ok(success(found, false).into())
    }

    async fn run(
        &self,
        offer: Offer,
        arguments: Arguments,
        caller: &Caller,
    ) -> Result<ServerResult> {
        let arguments = offer.with_real_names(arguments)?;
        if caller.capabilities().supports_tasks()
            && let Some(job) = self.toolbox.start_job(&offer.name, &arguments).await?
        {
            return Ok(job.into_answer());
        }
        let (sender, mut steps) = mpsc::channel(PROGRESS_QUEUE);
        let progress = caller.meta().get_progress_token().map(|token| {
            ProgressSink(Arc::new(move |Progress { done, total, message }| {
                let mut step = ProgressNotificationParam::new(token.clone(), done);
                (step.total, step.message) = (total, message);
                sender.try_send(ProgressNotification::new(step)).ok();
            }))
        });
        let traceparent = caller.meta().get_traceparent().map(str::to_owned);
        let as_json = caller.meta().get(AS_JSON) == Some(&Value::Bool(true));
        let context =
            CallContext { whole_result: !as_json, progress, traceparent, ..CallContext::default() };

        let mut call = self.toolbox.call(&offer.name, &arguments, context);
        let content = loop {
            tokio::select! {
                Some(step) = steps.recv() => caller.notify(step.into()).await,
                content = &mut call => break content,
            }
        };
        while let Ok(step) = steps.try_recv() {
            caller.notify(step.into()).await;
        }
        let reply = content?;
        let result = if as_json { Ok(reply.into_json_text()) } else { offer.result(reply) };
        result.map(Into::into)
    }
}
