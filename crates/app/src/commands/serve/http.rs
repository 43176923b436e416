//! The HTTP server's address and token.

use std::env;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use flowmcp_mcp::server::Access;
use flowmcp_tool::{Code, Error, Result, files};
use serde::Serialize;
use tokio::net::TcpListener;

use super::{Service, Triggers};
use crate::Home;

const TOKEN_VARIABLE: &str = "FLOWMCP_TOKEN";

/// `PORT` or `:PORT` on loopback, or `HOST:PORT`.
#[derive(Clone)]
pub struct Address {
    socket: SocketAddr,
    host: Option<String>,
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
            return Ok(Self { socket: (Ipv4Addr::LOCALHOST, port).into(), host: None });
        }
        let sockets = text
            .to_socket_addrs()
            .map_err(|cause| format!("expected PORT or HOST:PORT ({cause})"))?;
        let socket = sockets.min_by_key(SocketAddr::is_ipv6).ok_or("the host has no address")?;
        Ok(Self { socket, host: text.rsplit_once(':').map(|(host, _)| host.to_owned()) })
    }
}

pub struct HttpOptions {
    pub address: Address,
    pub no_auth: bool,
    pub allowed_hosts: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listening {
    pub url: String,
    pub needs_token: bool,
    /// Absent if the token is `FLOWMCP_TOKEN`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_file: Option<PathBuf>,
}

pub struct Listener {
    pub(crate) socket: TcpListener,
    pub(crate) access: Access,
}

impl Listener {
    pub async fn bind(home: &Home, options: HttpOptions) -> Result<(Self, Listening)> {
        let HttpOptions { address, no_auth, allowed_hosts } = options;
        let is_exposed = !address.socket.ip().is_loopback();
        if no_auth && is_exposed {
            let message = format!(
                "--no-auth is for loopback alone, and {} is not loopback",
                address.socket.ip()
            );
            return Err(Error::new(Code::Usage, message)
                .fix("Leave out --no-auth, or listen on 127.0.0.1."));
        }
        let given = env::var(TOKEN_VARIABLE).ok().filter(|token| !token.trim().is_empty());
        let (token, token_file) = match given {
            _ if no_auth => (None, None),
            Some(token) => (Some(checked(&token, TOKEN_VARIABLE)?), None),
            None => {
                let path = home.global().join("token");
                (Some(stored_token(&path)?), Some(path))
            }
        };
        let cannot_listen = |cause| {
            Error::new(Code::Listen, format!("Cannot listen on {}: {cause}", address.socket))
                .fix("Choose another address; port 0 takes any free one.")
        };
        let socket = TcpListener::bind(address.socket).await.map_err(cannot_listen)?;
        let url = format!("http://{}/mcp", socket.local_addr().map_err(cannot_listen)?);
        if is_exposed {
            tracing::warn!(
                "The token and all results cross the network unencrypted. Put a TLS proxy in front."
            );
        }
        let listening = Listening { url, needs_token: token.is_some(), token_file };
        let hosts = allowed_hosts.into_iter().chain(address.host).collect();
        Ok((Self { socket, access: Access { token, hosts, is_exposed } }, listening))
    }

    pub async fn serve(self, service: &Service) -> Result<()> {
        let routes = service.triggers.clone().map(Triggers::start).unwrap_or_default();
        let served = service.server.serve_http(self.socket, self.access, routes).await;
        served.map_err(|cause| Error::new(Code::Listen, format!("The server failed: {cause}")))
    }
}

/// Makes one if there is none. The lock lets servers that start together agree on it.
fn stored_token(path: &Path) -> Result<String> {
    let _lock = files::lock(&path.with_file_name(".lock"));
    if let Some(token) = files::read_optional(path)?.filter(|token| !token.trim().is_empty()) {
        check_private(path)?;
        return checked(&token, &path.to_string_lossy());
    }
    let token = new_token()?;
    files::write_private(path, format!("{token}\n").as_bytes())?;
    Ok(token)
}

pub(crate) fn new_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(Code::Listen, format!("Cannot make a token: {cause}")))?;
    Ok(hex::encode(bytes))
}

fn checked(token: &str, place: &str) -> Result<String> {
    let token = token.trim();
    if token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(token.to_owned());
    }
    Err(Error::new(Code::Listen, format!("The token in {place} cannot be sent in a header"))
        .fix("Use one line of ASCII without spaces."))
}

#[cfg(unix)]
fn check_private(path: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let metadata = path.metadata().map_err(|cause| files::error("read", path, &cause))?;
    if metadata.permissions().mode() & 0o077 == 0 {
        return Ok(());
    }
    let word = flowmcp_tool::shell_word(&path.to_string_lossy());
    Err(Error::new(Code::Listen, format!("Other users can read the token in {}", path.display()))
        .fix(format!("Delete the file to get a new token, or keep it with: chmod 600 {word}")))
}

#[cfg(not(unix))]
fn check_private(_: &Path) -> Result<()> {
    Ok(())
}
