//! Running a program without a shell, with a time limit and a cap on its output.

use std::collections::VecDeque;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{future, io};

use flowmcp_process::{Group, TO_TERMINATE};
use futures_util::future::maybe_done;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::timeout;

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// For each of stdout and stderr.
    pub bytes: usize,
}

pub struct Finished {
    /// `None` if the time ran out.
    pub status: Option<ExitStatus>,
    pub duration: Duration,
    pub stdout: Captured,
    pub stderr: Captured,
}

/// The start and the end of a stream.
#[derive(Default)]
pub struct Captured {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

/// Stops the group at once when a run is cancelled. Its leader sees to those that linger.
struct Watched(Option<Group>);

impl Drop for Watched {
    fn drop(&mut self) {
        self.0.iter().for_each(Group::terminate);
    }
}

/// Whatever the program leaves running ends with it.
pub async fn run(mut command: Command, input: &[u8], limits: Limits) -> io::Result<Finished> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut group = Watched(Some(Group::around(&mut command)?));
    let started = Instant::now();
    let mut child = command.spawn()?;
    let (Some(mut stdin), Some(out), Some(err)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    let (mut stdout, mut stderr) = (Captured::default(), Captured::default());
    let (status, duration) = {
        // A program need not read its input.
        let feed = async move { drop(stdin.write_all(input).await) };
        let mut pipes = pin!(maybe_done(async {
            tokio::join!(feed, stdout.fill(out, limits.bytes), stderr.fill(err, limits.bytes))
        }));
        let pump = async {
            pipes.as_mut().await;
            future::pending().await
        };
        let status = tokio::select! {
            status = timeout(limits.time, child.wait()) => status.ok().transpose()?,
            never = pump => never,
        };
        let duration = started.elapsed();
        group.0.iter().for_each(Group::terminate);
        drop(timeout(TO_TERMINATE, pipes).await);
        (status, duration)
    };
    if let Some(group) = group.0.take() {
        group.kill().await;
    }
    drop(child.kill().await);
    Ok(Finished { status, duration, stdout, stderr })
}

impl Finished {
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    pub fn signal(&self) -> Option<i32> {
        #[cfg(unix)]
        return std::os::unix::process::ExitStatusExt::signal(&self.status?);
        #[cfg(not(unix))]
        None
    }

    /// What went wrong, as the end of a sentence.
    pub fn failure(&self) -> Option<String> {
        Some(match (self.code(), self.signal()) {
            (Some(0), _) => return None,
            (Some(code), _) => format!("exited with {code}"),
            (_, Some(signal)) => format!("was ended by signal {signal}"),
            _ => format!("did not end within {} s", self.duration.as_secs()),
        })
    }
}

impl Captured {
    async fn fill(&mut self, mut stream: impl AsyncRead + Unpin, cap: usize) {
        let mut buffer = vec![0; 32 << 10];
        while let Ok(length @ 1..) = stream.read(&mut buffer).await {
            let (first, rest) = buffer[..length].split_at(length.min(cap / 2 - self.head.len()));
            self.head.extend(first);
            self.tail.extend(rest);
            let excess = self.tail.len().saturating_sub(cap / 2);
            self.tail.drain(..excess);
            self.dropped += excess;
        }
    }

    /// `None` if some were dropped.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        (self.dropped == 0).then(|| self.head.iter().chain(&self.tail).copied().collect())
    }

    /// It is cut between words, since half a secret would escape redaction.
    pub fn text(&self) -> String {
        if let Some(whole) = self.bytes() {
            return String::from_utf8_lossy(&whole).into_owned();
        }
        let end = self.head.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
        let tail = self.tail.iter().copied().skip_while(|byte| !byte.is_ascii_whitespace());
        let tail: Vec<_> = tail.collect();
        let dropped = self.dropped + self.head.len() - end + self.tail.len() - tail.len();
        let [head, tail] = [&self.head[..end], &tail].map(String::from_utf8_lossy);
        format!("{head}\n[{dropped} bytes were left out]\n{tail}")
    }
}
