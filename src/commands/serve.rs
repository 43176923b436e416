use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use flowmcp_app::commands::serve::{
    Address, HttpOptions, Listener, Listening, Mode, Options, Server, service,
};
use flowmcp_tool::{Code, Error, Result};
use tokio::runtime::Builder;

use super::call::seconds;
use super::engine::EngineFlags;
use crate::report::{Output, Report};
use crate::signals::Signals;
use crate::style::{dim, strong};

/// After its input ends, a server waits this much longer than a call may take.
const MARGIN: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  claude mcp add flowmcp -- flowmcp serve
  flowmcp serve --tools all --read-only
  flowmcp serve --http 8808
  flowmcp serve --http 8808 --server files

Over HTTP the endpoint is /mcp. Clients send `Authorization: Bearer TOKEN`, where TOKEN is
FLOWMCP_TOKEN, or else the one that is made in ~/.flowmcp/token.")]
pub struct Args {
    /// Listen on PORT (loopback) or HOST:PORT instead of using stdio
    #[arg(long, value_name = "ADDR")]
    http: Option<Address>,

    /// `search` lists three tools that reach all the others; `all` or a selection's name lists the tools themselves
    #[arg(long, value_name = "search|all|SELECTION", default_value = "search")]
    tools: String,

    /// Relay this added server whole, with its own names, instead of the catalog
    #[arg(long, value_name = "NAME", conflicts_with = "tools")]
    server: Option<String>,

    /// Hide and refuse every tool that is not known to only read
    #[arg(long)]
    read_only: bool,

    /// Add the tools of audited runs, for the projects in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "server")]
    orchestrator_root: Option<PathBuf>,

    /// Give up on a call after this long [default: 30, and never with --server]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// Ask for no token; on loopback only
    #[arg(long, requires = "http")]
    no_auth: bool,

    /// Also accept this host name in Host and Origin, as behind a proxy (repeatable)
    #[arg(long, value_name = "NAME", requires = "http", value_parser = host_name)]
    allow_host: Vec<String>,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        let is_stdio = self.http.is_none();
        match self.serve(output) {
            Ok(()) => Ok(ExitCode::SUCCESS),
            // A client reads stdout as protocol, and shows its user stderr.
            Err(error) if is_stdio => Ok(Output::Person.show(error)),
            Err(error) if error.code == Code::Usage => {
                output.show(error);
                Ok(ExitCode::from(2))
            }
            Err(error) => Err(error),
        }
    }

    fn serve(self, output: Output) -> Result<()> {
        let Self { http, tools, server: upstream, read_only, timeout, no_auth, allow_host, .. } =
            self;
        let mode = match tools.as_str() {
            "search" => Mode::Search,
            "all" => Mode::All,
            _ => Mode::Selection(tools),
        };
        let options = Options {
            mode,
            server: upstream,
            read_only,
            timeout,
            has_one_client: http.is_none(),
            orchestrator_root: self.orchestrator_root,
        };
        // A relay does so little for each message that handing it to another thread would take longer.
        let mut runtime = if options.server.is_some() {
            Builder::new_current_thread()
        } else {
            Builder::new_multi_thread()
        };
        let runtime = runtime.enable_all().build().map_err(cannot_start)?;
        let served = runtime.block_on(async {
            let home = self.engine.home()?;
            let service = service(&home, &options)?;
            let server = &service.server;
            let mut signals = Signals::new()?;
            let serve = async {
                let Some(address) = http else {
                    server.serve_stdio(options.call_timeout() + MARGIN).await;
                    return Ok(());
                };
                let options = HttpOptions { address, no_auth, allowed_hosts: allow_host };
                let (listener, listening) = Listener::bind(&home, options).await?;
                tracing::info!(url = listening.url, "listening");
                output.show(listening);
                listener.serve(&service).await
            };
            let served = tokio::select! {
                served = serve => served,
                () = stop_on(&mut signals, server) => Ok(()),
            };
            server.close().await;
            served
        });
        runtime.shutdown_background();
        served
    }
}

pub fn cannot_start(cause: io::Error) -> Error {
    Error::new(Code::Listen, format!("Cannot start the server: {cause}"))
}

fn host_name(text: &str) -> Result<String, String> {
    let is_name =
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    is_name
        .then(|| text.to_owned())
        .ok_or_else(|| "expected a host name alone, such as mcp.example.com".to_owned())
}

/// The first signal lets open requests finish. This returns at the second.
async fn stop_on(signals: &mut Signals, server: &Server) {
    signals.next().await;
    tracing::info!("stopping");
    server.stop();
    signals.next().await;
}

impl Report for Listening {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let token = match &self.token_file {
            Some(file) => format!("The bearer token is in {}.", file.display()),
            None if self.needs_token => "The bearer token is FLOWMCP_TOKEN.".to_owned(),
            None => "Any program on this machine may use it.".to_owned(),
        };
        writeln!(
            out,
            "Serving {}\n{}",
            strong(&self.url),
            dim(&format!("{token} Ctrl-C stops it."))
        )
    }
}
