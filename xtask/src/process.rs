//! Running other programs.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const START_TIME: Duration = Duration::from_secs(30);
const PATIENCE: Duration = Duration::from_secs(180);

/// Runs a command to its end and returns its stdout. A failure shows all that it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{program} ended with {}:\n{stdout}{stderr}", output.status);
    Ok(stdout.into_owned())
}

/// Asks again and again, until `find` finds something.
pub fn eventually<T>(what: &str, mut find: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let (start, mut pause) = (Instant::now(), Duration::from_millis(20));
    loop {
        if let Some(found) = find()? {
            return Ok(found);
        }
        ensure!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_secs(1));
    }
}

/// Does `work` for each item, on this many threads. The results are in the items' order.
pub fn in_parallel<I: Sync, T: Send>(
    threads: usize,
    items: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let shares: Result<Vec<Vec<T>>> = std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(threads).max(1));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(&work).collect())).collect();
        threads.into_iter().map(|thread| thread.join().expect("it does not panic")).collect()
    });
    Ok(shares?.into_iter().flatten().collect())
}

/// A server on a loopback port, which is stopped when this is dropped.
pub struct Listening {
    pub child: Child,
    pub port: u16,
}

impl Listening {
    /// `command` gets a free port, and returns the command that listens on it.
    pub fn start(command: impl FnOnce(u16) -> Command) -> Result<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        Self::start_on(port, command(port))
    }

    pub fn start_on(port: u16, mut command: Command) -> Result<Self> {
        // Some servers take the end of their input as the signal to exit.
        let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn();
        let mut server = Self { child: child.context("cannot start the server")?, port };
        let deadline = Instant::now() + START_TIME;
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            if let Some(status) = server.child.try_wait()? {
                bail!("the server ended with {status} before it listened");
            }
            ensure!(Instant::now() < deadline, "the server does not listen on port {port}");
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(server)
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address())
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
