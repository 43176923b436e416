//! Blocking work inside a call.

use std::thread;

use flowmcp_tool::{Code, Error, Result};
use tokio::sync::oneshot;

/// Runs `work` on a thread of its own. Unlike one of tokio's, it can be abandoned when the call times out.
pub async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = oneshot::channel();
    let failed = |why: String| Error::new(Code::Query, format!("The query did not run: {why}"));
    thread::Builder::new()
        .spawn(move || drop(sender.send(work())))
        .map_err(|cause| failed(cause.to_string()))?;
    receiver.await.map_err(|_| failed("its thread ended".to_owned()))?
}
