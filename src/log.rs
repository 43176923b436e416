//! Logs, on stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use tracing::Level;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, Registry, fmt};

/// Lines beyond this are dropped while stderr is not being read.
const BACKLOG: usize = 8192;
/// Writing at most this often spares a busy server a thread switch for each line.
const BATCH_TIME: Duration = Duration::from_millis(20);
const LONGEST_FLUSH: Duration = Duration::from_millis(500);

/// Bare messages, for a command that soon ends.
pub fn for_command() {
    let log = fmt::layer().with_writer(io::stderr).without_time().with_target(false);
    install(log.with_level(false).log_internal_errors(false), false);
}

/// Timed lines, which are JSON unless a person is reading. Logging never holds a request up.
pub fn for_server(json: bool) -> Flush {
    let (lines, queued) = mpsc::sync_channel(BACKLOG);
    let queue = Arc::new(Queue { lines, dropped: AtomicUsize::new(0) });
    let log = fmt::layer().with_writer(queue.clone()).with_target(false).log_internal_errors(false);
    if json || !io::stderr().is_terminal() {
        install(
            log.json().flatten_event(true).with_current_span(false).with_span_list(false),
            true,
        );
    } else {
        install(log, true);
    }
    let flush = Flush(queue.clone());
    thread::spawn(move || write_lines(&queue, &queued));
    flush
}

fn install(log: impl Layer<Registry> + Send + Sync, is_server: bool) {
    // Libraries log URLs and headers, which may hold keys.
    let ours = filter_fn(move |event| match event.target() {
        // Nothing else tells that a worker has lost its server.
        "temporalio_client::retry" => is_server && *event.level() <= Level::WARN,
        target => target.starts_with("flowmcp") && *event.level() <= Level::INFO,
    });
    tracing_subscriber::registry().with(log).with(ours).init();
}

/// A line, or a request to say when all earlier ones are written.
enum Entry {
    Line(Vec<u8>),
    Flush(mpsc::Sender<()>),
}

struct Queue {
    lines: SyncSender<Entry>,
    dropped: AtomicUsize,
}

impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.lines.try_send(Entry::Line(line.to_vec())).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_lines(queue: &Queue, entries: &Receiver<Entry>) {
    let mut stderr = io::BufWriter::with_capacity(64 << 10, io::stderr());
    for first in entries {
        for entry in [first].into_iter().chain(entries.try_iter()) {
            match entry {
                Entry::Line(line) => drop(stderr.write_all(&line)),
                Entry::Flush(done) => drop((stderr.flush(), done)),
            }
        }
        stderr.flush().ok();
        if let lines @ 1.. = queue.dropped.swap(0, Ordering::Relaxed) {
            tracing::warn!(lines, "Log lines were dropped, since stderr was read too slowly");
        }
        thread::sleep(BATCH_TIME);
    }
}

/// Dropping it writes what is still queued.
pub struct Flush(Arc<Queue>);

impl Drop for Flush {
    fn drop(&mut self) {
        let (done, written) = mpsc::channel();
        self.0.lines.try_send(Entry::Flush(done)).ok();
        written.recv_timeout(LONGEST_FLUSH).ok();
    }
}
