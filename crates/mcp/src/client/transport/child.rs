//! A server as a child process.

use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::{env, io};

use flowmcp_process::{Group, TO_FINISH, TO_TERMINATE};
use flowmcp_tool::{Code, Error, Secrets};
use rmcp::RoleClient;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::process::Command;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::output::Output;
use crate::client::{Failure, Program};

/// Counts the servers above a child, since one that is flowmcp itself would start servers without end.
const DEPTH: &str = "FLOWMCP_DEPTH";
const DEEPEST: u32 = 4;

/// Dropping it stops the process.
pub struct Child {
    stop: DropGuard,
    state: watch::Receiver<State>,
    output: Arc<Output>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Running,
    /// With the exit status, unless we had to end it.
    Gone(Option<ExitStatus>),
}

impl Child {
    pub fn spawn(
        program: &Program,
        secrets: Secrets,
    ) -> Result<(Self, impl Transport<RoleClient> + use<>), Failure> {
        let depth = env::var(DEPTH).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0);
        if depth >= DEEPEST {
            let message = format!("Servers have started servers {DEEPEST} deep");
            let fix = "Remove the server that is flowmcp itself.";
            return Err(Error::new(Code::ServerUnreachable, message).fix(fix).into());
        }
        let mut command = command(program);
        command.env(DEPTH, (depth + 1).to_string());
        let group = Group::around(&mut command).map_err(|cause| {
            Failure::unreachable(format!("Cannot start /bin/sh to watch over the server: {cause}"))
        })?;
        let mut process = match command.spawn() {
            Ok(process) => process,
            Err(cause) => {
                tokio::spawn(group.kill());
                return Err(not_started(program, &cause).into());
            }
        };
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let output = Arc::new(Output::new(secrets));
        let draining = tokio::spawn(output.clone().drain(stderr));
        let (stop, (report, state)) = (CancellationToken::new(), watch::channel(State::Running));
        let supervising = supervise(process, group, draining, stop.clone());
        tokio::spawn(async move { report.send_replace(State::Gone(supervising.await)) });
        let transport = AsyncRwTransport::new(output.clone().watch(stdout), stdin);
        Ok((Self { stop: stop.drop_guard(), state, output }, transport))
    }

    pub fn has_ended(&self) -> bool {
        *self.state.borrow() != State::Running
    }

    /// Its input should be closed by now.
    pub async fn stop(&self) {
        self.stop.token().cancel();
        drop(self.state.clone().wait_for(|state| *state != State::Running).await);
    }

    /// Stops what is left of a server that has hung up, and tells how it ended, as the end of a sentence.
    pub async fn post_mortem(&self) -> String {
        self.stop().await;
        let status = match *self.state.borrow() {
            State::Gone(Some(status)) => format!(" ({status})"),
            _ => String::new(),
        };
        match self.output.tail() {
            tail if tail.is_empty() => status,
            tail => format!("{status}. Its last output:\n{tail}"),
        }
    }
}

/// The group is ended even if the child ends by itself: a helper that it leaves behind would keep the
/// pipes open, and a call would wait for ever.
async fn supervise(
    mut process: tokio::process::Child,
    group: Group,
    mut draining: JoinHandle<()>,
    stop: CancellationToken,
) -> Option<ExitStatus> {
    let status = match stop.run_until_cancelled(process.wait()).await {
        Some(status) => status.ok(),
        None => timeout(TO_FINISH, process.wait()).await.ok().and_then(Result::ok),
    };
    group.terminate();
    // The end of stderr shows that the server behind a wrapper is gone too.
    drop(timeout(TO_TERMINATE, async { tokio::join!(process.wait(), &mut draining) }).await);
    group.kill().await;
    drop(process.kill().await);
    status
}

fn command(program: &Program) -> Command {
    let mut command = flowmcp_process::command(&program.command);
    command.args(&program.args).envs(program.env.iter().cloned());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(cwd) = &program.cwd {
        command.current_dir(cwd);
    }
    command
}

fn not_started(program: &Program, cause: &io::Error) -> Error {
    let error = |why| {
        Error::new(Code::ServerUnreachable, format!("Cannot start {}: {why}", program.command))
    };
    match (&program.cwd, cause.kind()) {
        (Some(cwd), _) if !cwd.is_dir() => error(format!("there is no folder {}", cwd.display())),
        (_, io::ErrorKind::NotFound) if program.command.contains(' ') => {
            error("there is no such program".to_owned())
                .fix("Give the program and each of its arguments as separate words.")
        }
        (_, io::ErrorKind::NotFound) => {
            error("there is no such program".to_owned()).fix("Install it, or give its full path.")
        }
        _ => error(cause.to_string()),
    }
}
