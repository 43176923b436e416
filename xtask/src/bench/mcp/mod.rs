//! flowmcp as an MCP gateway, client and server, beside its peers in one run.

mod call;
pub mod load;
mod relay;
mod soak;
mod start;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::Bench;
use crate::handshake::WITH_SESSIONS;
use crate::isolated;
use crate::peers::Peers;
use crate::process::output;
use crate::user::User;

struct Stage<'a> {
    bench: &'a Bench,
    echo: PathBuf,
    peers: Peers,
}

impl Stage<'_> {
    /// A user who has added the echo server as `echo`.
    fn user(&self) -> Result<User<'_>> {
        let user = User::new(&self.bench.flowmcp, &self.peers)?;
        user.run(&["server", "add", "echo", "--", &self.echo.to_string_lossy(), WITH_SESSIONS])?;
        Ok(user)
    }

    /// The resident memory of a process and its children, but for the echo servers.
    fn mebibytes(&self, process: u32) -> Result<f64> {
        let (table, process) = (
            output(Command::new("ps").args(["-axww", "-o", "pid=,ppid=,rss=,args="]))?,
            process.to_string(),
        );
        let kibibytes = |row: &str| {
            let mut cells = row.split_whitespace();
            let (pid, parent, rss) = (cells.next()?, cells.next()?, cells.next()?);
            let is_echo = row.contains(&*self.echo.to_string_lossy());
            rss.parse::<f64>().ok().filter(|_| pid == process || (parent == process && !is_echo))
        };
        Ok(table.lines().filter_map(kibibytes).sum::<f64>() / 1024.0)
    }
}

pub fn run(bench: &Bench) -> Result<String> {
    let stage = Stage { bench, echo: bench.program("mcp-fixture")?, peers: Peers::install()? };
    // supergateway listens on every interface, without a token.
    isolated::run("mcp", || {
        let tables = [
            relay::measure(&stage)?,
            call::measure(&stage)?,
            start::measure(bench)?,
            soak::measure(&stage)?,
        ];
        Ok(tables.join("\n"))
    })
}
