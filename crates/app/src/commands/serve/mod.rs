//! `serve`: the catalog, or one upstream, as an MCP server.

mod audited;
mod http;
mod live;
mod prompts;
mod search;
mod selected;
mod tasks;
mod toolbox;
mod triggers;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use flowmcp_mcp::server::RelayOptions;
pub use flowmcp_mcp::server::Server;
use flowmcp_tool::{CallContext, Result, Watch};

pub(super) use self::http::new_token;
pub use self::http::{Address, HttpOptions, Listener, Listening};
pub(super) use self::live::Live;
use self::toolbox::Tools;
use self::triggers::Triggers;
use crate::Home;

#[derive(Clone, PartialEq)]
pub enum Mode {
    /// Three tools that reach all the others, and those marked `alwaysLoad`.
    Search,
    All,
    Selection(String),
}

pub struct Options {
    pub mode: Mode,
    /// The upstream to relay instead of the catalog.
    pub server: Option<String>,
    pub read_only: bool,
    pub timeout: Option<Duration>,
    pub has_one_client: bool,
    /// Adds the tools of audited runs.
    pub orchestrator_root: Option<PathBuf>,
}

impl Options {
    pub fn call_timeout(&self) -> Duration {
        self.timeout.unwrap_or(CallContext::default().timeout)
    }
}

pub struct Service {
    pub server: Server,
    /// They start when HTTP does.
    triggers: Option<Triggers>,
}

/// Fails at once if the settings, the selection or the upstream's file are wrong. It starts no
/// process, and must be called within a tokio runtime.
pub fn service(home: &Home, options: &Options) -> Result<Service> {
    let live = Arc::new(Live::new(home)?);
    let Some(name) = options.server.clone() else {
        let server = Server::for_toolbox(Arc::new(Tools::new(live.clone(), options)?));
        // A server that is narrowed to some tools must not run all flows.
        let is_whole = !options.read_only && !matches!(options.mode, Mode::Selection(_));
        let triggers = is_whole.then(|| Triggers { live, timeout: options.call_timeout() });
        return Ok(Service { server, triggers });
    };
    let locate = move |watch: &mut Watch| {
        let app = live.watched(watch)?;
        let servers = &app.servers;
        watch.add(servers.folder());
        let path = servers.path_of(&name)?;
        watch.add(&path);
        let server = flowmcp_mcp::source::Server::read(&path)?;
        let keys = server.keys(&app.keys)?;
        Ok((server.endpoint(&keys), server.options(&keys)))
    };
    locate(&mut Watch::default())?;
    let Options { read_only, has_one_client, timeout, .. } = *options;
    let server =
        Server::for_upstream(Box::new(locate), RelayOptions { read_only, has_one_client, timeout });
    Ok(Service { server, triggers: None })
}
