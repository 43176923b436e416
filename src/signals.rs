//! Ctrl-C, and SIGTERM where there is one.

use flowmcp_tool::Result;

pub struct Signals {
    #[cfg(unix)]
    streams: [tokio::signal::unix::Signal; 2],
}

#[cfg(unix)]
impl Signals {
    pub fn new() -> Result<Self> {
        use flowmcp_tool::{Code, Error};
        use tokio::signal::unix::{SignalKind, signal};
        let listen = |kind| {
            signal(kind).map_err(|cause| {
                Error::new(Code::Listen, format!("Cannot listen for signals: {cause}"))
            })
        };
        Ok(Self { streams: [listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?] })
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.streams;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(not(unix))]
impl Signals {
    pub fn new() -> Result<Self> {
        Ok(Self {})
    }

    pub async fn next(&mut self) {
        tokio::signal::ctrl_c().await.ok();
    }
}
