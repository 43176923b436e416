use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use flowmcp_app::commands::server::login::{LoggedIn, LoginOptions, login};
use flowmcp_app::{App, Home};
use flowmcp_tool::Result;

use super::{block_on, seconds};
use crate::report::{Output, Report};
use crate::style::plain;

#[derive(clap::Args)]
#[command(after_help = "\
The page opens in the program that BROWSER names, or else in your default browser.

Examples:
  flowmcp server login tracker
  flowmcp server login tracker --scope issues:write
  flowmcp server login tracker --client-id my-app --client-secret-key TRACKER_SECRET --port 8976")]
pub struct Args {
    /// The name that `flowmcp server list` shows
    name: String,

    /// Ask for these scopes too
    #[arg(long, value_delimiter = ' ')]
    scope: Vec<String>,

    /// A client that you registered with the provider [default: register one now]
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,

    /// The name of the key that holds that client's secret
    #[arg(long, value_name = "KEY", requires = "client_id")]
    client_secret_key: Option<String>,

    /// A Client ID Metadata Document, for providers that take one
    #[arg(long, value_name = "URL", conflicts_with = "client_id")]
    client_metadata_url: Option<String>,

    /// The port of the redirect URI, http://127.0.0.1:PORT/callback [default: any that is free]
    #[arg(long)]
    port: Option<u16>,

    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,

    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "300")]
    timeout: Duration,
}

impl Args {
    pub fn run(self, app: &App, home: &Home, output: Output) -> Result<ExitCode> {
        let options = LoginOptions {
            scopes: self.scope,
            client_id: self.client_id,
            client_metadata_url: self.client_metadata_url,
            port: self.port.unwrap_or(0),
            ..LoginOptions::default()
        };
        let show = |page: &str| {
            tracing::info!("To log in, visit:\n{}", plain(page));
            if !self.no_browser {
                crate::browser::open(page);
            }
        };
        let secret = self.client_secret_key;
        let done = block_on(login(app, home, &self.name, options, secret, self.timeout, show))?;
        Ok(output.show(done?))
    }
}

impl Report for LoggedIn {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.server.render(out)
    }
}
