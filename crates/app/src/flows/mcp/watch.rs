//! A script's subscription to a resource, a list or a server's log.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flowmcp_mcp::client::{Client, Failure, Subscription};
use flowmcp_mcp::model::{ServerNotification, SubscriptionFilter};
use flowmcp_tool::{Code, Error, Result};
use serde_json::{Value as Json, json};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::connection::Connection;
use super::input::Input;
use super::{lock, within};

pub struct Watch {
    server: Arc<Connection>,
    /// `None` for the log.
    filter: Option<SubscriptionFilter>,
    feed: Mutex<Option<Feed>>,
    has_ended: AtomicBool,
}

enum Feed {
    Changes(Box<Subscription>),
    Log(Client, Receiver<Arc<ServerNotification>>),
}

impl Watch {
    pub fn new(server: &Arc<Connection>, input: Input) -> Result<Self> {
        let filter = SubscriptionFilter::builder();
        let filter = match input.has("to").then(|| input.text("to")).transpose()? {
            None => Some(filter.resource_subscriptions([input.text("uri")?.to_owned()])),
            Some("tools") => Some(filter.tools_list_changed()),
            Some("prompts") => Some(filter.prompts_list_changed()),
            Some("resources") => Some(filter.resources_list_changed()),
            Some("log") => None,
            Some(other) => {
                return Err(Error::new(
                    Code::InvalidArguments,
                    format!("cannot subscribe to \"{other}\""),
                )
                .fix("Give tools, prompts, resources or log as `to`, or a resource as `uri`."));
            }
        };
        let (filter, (feed, has_ended)) = (filter.map(|it| it.build()), Default::default());
        Ok(Self { server: server.clone(), filter, feed, has_ended })
    }

    pub async fn start(&self, limit: Duration) -> Result<()> {
        let open = |client: Client| async move {
            let is_open = lock(&self.feed).is_some();
            if is_open { Ok(()) } else { self.open(&client).await }
        };
        self.server.ask(limit, open).await
    }

    pub async fn open(&self, client: &Client) -> Result<(), Failure> {
        if self.has_ended.load(Ordering::Relaxed) {
            return Ok(());
        }
        drop(lock(&self.feed).take());
        let feed = match &self.filter {
            Some(filter) => Feed::Changes(Box::new(client.subscribe(filter.clone()).await?)),
            None if client.has_session() => Feed::Log(client.clone(), client.notifications()),
            None => {
                let message = "A server of revision 2026-07-28 has no log to subscribe to";
                return Err(Error::new(Code::ServerRefused, message).into());
            }
        };
        *lock(&self.feed) = Some(feed);
        Ok(())
    }

    pub async fn next(&self, limit: Duration) -> Result<Json> {
        self.start(limit).await?;
        let ended = || Error::new(Code::ServerEnded, "The subscription has ended");
        let mut feed = lock(&self.feed).take().ok_or_else(ended)?;
        let heard =
            within(limit, "notification", async { feed.next().await.ok_or_else(ended) }).await;
        *lock(&self.feed) = Some(feed);
        let mut heard = json!(heard.map_err(|error| Error { fix: None, ..error })?);
        let mut params = heard["params"].as_object_mut().map(std::mem::take).unwrap_or_default();
        params.shift_remove("_meta");
        let uri = params.get("uri").and_then(Json::as_str).unwrap_or_default();
        Ok(json!({ "method": heard["method"], "uri": uri, "params": params }))
    }

    pub fn end(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
        drop(lock(&self.feed).take());
    }
}

impl Feed {
    async fn next(&mut self) -> Option<ServerNotification> {
        let (client, all) = match self {
            Self::Changes(subscription) => return subscription.next().await,
            Self::Log(client, all) => (client, all),
        };
        loop {
            let received = tokio::select! {
                biased;
                received = all.recv() => received,
                () = client.closed() => return None,
            };
            match received.map(Arc::unwrap_or_clone) {
                Ok(line @ ServerNotification::LoggingMessageNotification(_)) => return Some(line),
                Ok(_) | Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    }
}
