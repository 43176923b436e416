//! Where a server is, and on what terms to talk to it.

use std::path::PathBuf;
use std::sync::Arc;

use flowmcp_tool::Secrets;
use rmcp::model::{ClientCapabilities, ProtocolVersion};
use serde::{Deserialize, Serialize};

use super::Handler;

/// How to reach a server. It may hold keys, and so has no `Debug`.
#[derive(Clone, PartialEq)]
pub enum Endpoint {
    /// A child process that speaks on its standard input and output.
    Stdio(Program),
    /// Streamable HTTP, or the older HTTP+SSE if that is all the URL offers.
    Http(Remote),
    /// The older HTTP+SSE alone.
    Sse(Remote),
}

/// A server to start. It runs without a shell (`cmd /c` on Windows), and ends when this process does.
#[derive(Clone, Default, PartialEq)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    /// Added to the little that is inherited: `PATH`, `HOME`, the user, locale, proxy and certificates.
    pub env: Vec<(String, String)>,
    /// The working folder, if not ours.
    pub cwd: Option<PathBuf>,
}

impl Program {
    pub fn new(command: &str, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        Self { command: command.to_owned(), args, ..Self::default() }
    }
}

/// A server that is already running.
#[derive(Clone, Default, PartialEq)]
pub struct Remote {
    pub url: String,
    /// Sent to the URL's origin, and never to another.
    pub headers: Vec<(String, String)>,
    /// Where [`Login`](super::Login) keeps OAuth tokens. They are sent, and refreshed, if they are for `url`.
    pub token_file: Option<PathBuf>,
}

impl Remote {
    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub struct Options {
    /// What the server is told that we can answer.
    pub capabilities: ClientCapabilities,
    /// Without one, the server's questions are refused.
    pub handler: Option<Arc<dyn Handler>>,
    /// What an earlier connection spoke. It saves probing, and does no harm if the server has changed.
    pub dialect: Option<Dialect>,
    /// Masked in all that comes from the server, and in errors. OAuth tokens always are.
    pub secrets: Secrets,
    /// Whether every value of a child's `env` is masked in what it prints outside the protocol.
    pub hides_env: bool,
}

/// What a server turned out to speak.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    pub revision: ProtocolVersion,
    /// Whether the transport is the older HTTP+SSE.
    pub sse: bool,
}
