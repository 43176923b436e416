//! One client's view of the server: rmcp's handler, which hands every request to the backend.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{Peer, RoleServer, ServerHandler};
use tokio::sync::broadcast;
use tokio::task::AbortHandle;

use super::metrics::is_traceparent;
use super::{Answer, Caller, Server, Subscription, is_wanted, next_change};
use crate::client::lock;

type Context = RequestContext<RoleServer>;

/// There is one for each session, and one for each stateless request over HTTP.
pub struct Front {
    server: Server,
    client: u64,
    session: Arc<Mutex<Session>>,
}

#[derive(Default)]
struct Session {
    log_level: Option<LoggingLevel>,
    resources: HashMap<String, Subscription>,
    announcer: Option<AbortHandle>,
}

impl Session {
    fn log_level(&self) -> LoggingLevel {
        self.log_level.unwrap_or(LoggingLevel::Info)
    }

    fn wants(&self, change: &ServerNotification) -> bool {
        match change {
            // An update may name a part of the resource that was subscribed to.
            ServerNotification::ResourceUpdatedNotification(update) => {
                self.resources.keys().any(|uri| update.params.uri.starts_with(uri))
            }
            ServerNotification::LoggingMessageNotification(log) => {
                is_wanted(log.params.level, Some(self.log_level()))
            }
            _ => true,
        }
    }
}

impl Drop for Front {
    fn drop(&mut self) {
        lock(&self.session).announcer.iter().for_each(AbortHandle::abort);
    }
}

impl Front {
    pub fn new(server: Server) -> Self {
        static CLIENTS: AtomicU64 = AtomicU64::new(0);
        Self { server, client: CLIENTS.fetch_add(1, Ordering::Relaxed), session: Arc::default() }
    }

    async fn forward(
        &self,
        method: &'static str,
        request: ClientRequest,
        context: Context,
    ) -> Answer {
        let caller = self.caller(context);
        let backend = &self.server.0.backend;
        let traceparent = caller.meta().get_traceparent();
        let tool = match &request {
            ClientRequest::CallToolRequest(call) => Some(backend.tool_of(&call.params)),
            _ => None,
        };
        let mut record = self.server.0.metrics.start(method, tool, traceparent);
        let answer = tokio::select! {
            biased;
            answer = backend.answer(request, &caller) => answer,
            () = caller.context.ct.cancelled() => {
                return Err(ErrorData::internal_error("The request was cancelled", None));
            }
        };
        record.outcome = match &answer {
            Ok(ServerResult::CallToolResult(result)) if result.is_error == Some(true) => {
                "tool_error"
            }
            Ok(ServerResult::InputRequiredResult(_)) => "input_required",
            Ok(_) => "ok",
            Err(_) => "error",
        };
        answer
    }

    fn caller(&self, mut context: Context) -> Caller {
        let headers = context.extensions.get::<http::request::Parts>().map(|parts| &parts.headers);
        let in_header = headers.and_then(|headers| headers.get("traceparent")?.to_str().ok());
        if let Some(traceparent) = in_header.filter(|text| is_traceparent(text))
            && context.meta.get_traceparent().is_none()
        {
            context.meta.set_traceparent(traceparent);
        }
        let mut caller = Caller { client: self.client, log_level: None, context };
        caller.log_level = if caller.is_stateless() {
            caller.meta().log_level()
        } else {
            Some(lock(&self.session).log_level())
        };
        caller
    }

    async fn greet(
        &self,
        method: &'static str,
        client: &ClientCapabilities,
        context: &Context,
    ) -> Answer<()> {
        let mut record = self.server.0.metrics.start(method, None, context.meta.get_traceparent());
        let greeted = self.server.0.backend.greet(client).await;
        record.outcome = if greeted.is_ok() { "ok" } else { "error" };
        greeted
    }
}

async fn announce(
    mut changes: broadcast::Receiver<ServerNotification>,
    session: Arc<Mutex<Session>>,
    peer: Peer<RoleServer>,
) {
    while let Some(change) = next_change(&mut changes).await {
        if lock(&session).wants(&change) {
            peer.send_notification(change).await.ok();
        }
    }
}

/// Each line is a handler method, the request that it passes on, and the kinds of result that fit it.
macro_rules! forwarded {
    ($($handler:ident($params:ty) -> $result:ty = $method:literal, $request:path => $($kind:ident)|+;)*) => {$(
        async fn $handler(&self, params: $params, context: Context) -> Answer<$result> {
            match self.forward($method, $request(params).into(), context).await? {
                $(ServerResult::$kind(result) => Ok(result.into()),)+
                _ => Err(ErrorData::internal_error(concat!("The answer to ", $method, " is malformed"), None)),
            }
        }
    )*};
}

type Page = Option<PaginatedRequestParams>;

fn list<M: Default>(params: Page) -> RequestOptionalParam<M, PaginatedRequestParams> {
    RequestOptionalParam { method: M::default(), params, extensions: Extensions::new() }
}

impl ServerHandler for Front {
    forwarded! {
        list_tools(Page) -> ListToolsResult
            = "tools/list", list::<ListToolsRequestMethod> => ListToolsResult;
        call_tool(CallToolRequestParams) -> CallToolResponse
            = "tools/call", CallToolRequest::new => CallToolResult | InputRequiredResult | CreateTaskResult;
        get_task(GetTaskParams) -> GetTaskResult
            = "tasks/get", GetTaskRequest::new => GetTaskResult;
        list_prompts(Page) -> ListPromptsResult
            = "prompts/list", list::<ListPromptsRequestMethod> => ListPromptsResult;
        get_prompt(GetPromptRequestParams) -> GetPromptResponse
            = "prompts/get", GetPromptRequest::new => GetPromptResult | InputRequiredResult;
        list_resources(Page) -> ListResourcesResult
            = "resources/list", list::<ListResourcesRequestMethod> => ListResourcesResult;
        list_resource_templates(Page) -> ListResourceTemplatesResult
            = "resources/templates/list", list::<ListResourceTemplatesRequestMethod>
            => ListResourceTemplatesResult;
        read_resource(ReadResourceRequestParams) -> ReadResourceResponse
            = "resources/read", ReadResourceRequest::new => ReadResourceResult | InputRequiredResult;
        complete(CompleteRequestParams) -> CompleteResult
            = "completion/complete", CompleteRequest::new => CompleteResult;
    }

    fn get_info(&self) -> ServerConfig {
        self.server.0.backend.info()
    }

    async fn initialize(
        &self,
        params: InitializeRequestParams,
        context: Context,
    ) -> Answer<InitializeResult> {
        self.greet("initialize", &params.capabilities, &context).await?;
        let changes = self.server.0.backend.changes();
        let announcer = tokio::spawn(announce(changes, self.session.clone(), context.peer));
        if let Some(earlier) = lock(&self.session).announcer.replace(announcer.abort_handle()) {
            earlier.abort();
        }
        self.negotiate_initialize(&params)
    }

    async fn discover(&self, context: Context) -> Answer<DiscoverResult> {
        let client = context.client_capabilities().unwrap_or_default();
        self.greet("server/discover", &client, &context).await?;
        let versions = self.supported_protocol_versions().into_owned();
        Ok(DiscoverResult::from_server_info(versions, self.get_info()))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.server.0.backend.joined(context.peer);
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.server.0.backend.roots_changed().await;
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: Context,
    ) -> Answer<CustomResult> {
        let result = self.forward("(other)", request.into(), context).await?;
        Ok(CustomResult(serde_json::json!(result)))
    }

    async fn update_task(&self, params: UpdateTaskParams, context: Context) -> Answer<()> {
        self.forward("tasks/update", UpdateTaskRequest::new(params).into(), context).await.map(drop)
    }

    async fn cancel_task(&self, params: CancelTaskParams, context: Context) -> Answer<()> {
        self.forward("tasks/cancel", CancelTaskRequest::new(params).into(), context).await.map(drop)
    }

    async fn set_level(&self, params: SetLevelRequestParams, _: Context) -> Answer<()> {
        lock(&self.session).log_level = Some(params.level);
        self.server.0.backend.start_logging().await;
        Ok(())
    }

    async fn subscribe(&self, params: SubscribeRequestParams, _: Context) -> Answer<()> {
        let subscription = self.server.0.backend.subscribe(&params.uri).await?;
        lock(&self.session).resources.insert(params.uri, subscription);
        Ok(())
    }

    async fn unsubscribe(&self, params: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        lock(&self.session).resources.remove(&params.uri);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        wanted: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(wanted.clone())
    }

    async fn listen(&self, listener: SubscriptionContext) -> Answer<()> {
        let backend = &self.server.0.backend;
        let mut changes = backend.changes();
        let listen = async {
            backend
                .greet(&listener.request_context().client_capabilities().unwrap_or_default())
                .await?;
            let mut subscriptions = Vec::new();
            for uri in listener.accepted().resource_subscriptions.iter().flatten() {
                subscriptions.push(backend.subscribe(uri).await?);
            }
            while let Some(change) = next_change(&mut changes).await {
                // The sink refuses what this client did not ask for.
                listener.sink().send(change).await.ok();
            }
            Ok(())
        };
        tokio::select! {
            ended = listen => ended,
            () = listener.cancelled() => Ok(()),
            () = self.server.0.closing.cancelled() => Ok(()),
        }
    }
}
