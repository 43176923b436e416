//! A tool call that goes on while the script reads its progress.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use flowmcp_tool::{Code, Error, Result};
use serde_json::Value as Json;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::AbortHandle;

use super::call::{ToolCall, event};
use super::lock;

pub struct Stream {
    call: ToolCall,
    /// `None` after a resume, when the call has been lost with its process.
    feed: tokio::sync::Mutex<Option<UnboundedReceiver<Sent>>>,
    task: Mutex<Option<AbortHandle>>,
    result: Mutex<Option<Result<Json>>>,
    /// How many events the script saw before the resume, and must not see again.
    seen: AtomicUsize,
}

enum Sent {
    Progress(Json),
    Result(Result<Json>),
}

impl Stream {
    pub fn new(call: ToolCall) -> Self {
        let (feed, task, result, seen) = Default::default();
        Self { call, feed, task, result, seen }
    }

    pub async fn start(&self) -> Result<()> {
        self.call.server.client().await?;
        let (call, (sender, feed)) = (self.call.clone(), unbounded_channel());
        let task = tokio::spawn(async move {
            let result = call.send(|it| drop(sender.send(Sent::Progress(event(it))))).await;
            sender.send(Sent::Result(result)).ok();
        });
        *lock(&self.task) = Some(task.abort_handle());
        *self.feed.lock().await = Some(feed);
        Ok(())
    }

    /// Null once the call has ended, unless it failed.
    pub async fn next(&self) -> Result<Json> {
        let end = || {
            lock(&self.result)
                .as_ref()
                .map(|it| it.as_ref().map(|_| Json::Null).map_err(Error::clone))
        };
        if let Some(end) = end() {
            return end;
        }
        if self.feed.lock().await.is_none() {
            self.start_again().await?;
        }
        let mut feed = self.feed.lock().await;
        let one_fewer = |seen: usize| seen.checked_sub(1);
        while let Some(sent) = feed.as_mut().expect("it has started").recv().await {
            match sent {
                Sent::Result(result) => *lock(&self.result) = Some(result),
                Sent::Progress(event) => {
                    if self
                        .seen
                        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_fewer)
                        .is_err()
                    {
                        return Ok(event);
                    }
                }
            }
        }
        end().unwrap_or(Ok(Json::Null))
    }

    pub async fn result(&self) -> Result<Json> {
        while !self.next().await?.is_null() {}
        let ended = || Err(Error::new(Code::ServerEnded, "The call ended without a result"));
        lock(&self.result).clone().unwrap_or_else(ended)
    }

    async fn start_again(&self) -> Result<()> {
        let tool = self.call.tool();
        if !self.call.server.is_write(tool) {
            return self.start().await;
        }
        let message = format!(
            "The run was stopped while {tool} went on, which may or may not have taken effect"
        );
        Err(Error::new(Code::ServerEnded, message)
            .fix("Catch this error to decide whether to call it again."))
    }

    pub fn recall_event(&self) {
        self.seen.fetch_add(1, Ordering::Relaxed);
    }

    pub fn recall_result(&self, result: Result<Json>) {
        *lock(&self.result) = Some(result);
    }

    pub fn abort(&self) {
        lock(&self.task).iter().for_each(AbortHandle::abort);
    }
}
