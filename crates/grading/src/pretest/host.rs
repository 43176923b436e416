//! Being polite to one host.

use std::cell::Cell;
use std::time::Duration;

use flowmcp_tool::{Code, Error, Result};
use serde_json::Value;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::{Instant, sleep_until};

/// The waits before a call that met a rate limit is repeated.
const BACKOFF: [Duration; 3] =
    [Duration::from_millis(600), Duration::from_millis(1200), Duration::from_millis(2400)];
/// A host that asks for a longer wait is left alone.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Pace {
    /// How many calls a host gets at once.
    pub concurrency: usize,
    /// If it is not zero, a host gets one call at a time, with this pause between two.
    pub throttle: Duration,
}

pub(super) struct Host {
    throttle: Duration,
    places: Semaphore,
    /// When the next call may start. It is held during a call once calls go one by one.
    turn: Mutex<Instant>,
    is_one_by_one: Cell<bool>,
    /// Whether waiting has proved to be of no use.
    is_exhausted: Cell<bool>,
    /// The answer with which the host asked for a long wait.
    refusal: std::cell::OnceCell<Error>,
}

impl Host {
    pub fn new(pace: Pace) -> Self {
        Self {
            throttle: pace.throttle,
            places: Semaphore::new(pace.concurrency),
            turn: Mutex::new(Instant::now()),
            is_one_by_one: Cell::new(!pace.throttle.is_zero()),
            is_exhausted: Cell::new(false),
            refusal: std::cell::OnceCell::new(),
        }
    }

    /// Makes a call in its turn. Gives its result and how long its last attempt took.
    pub async fn send(&self, call: impl AsyncFn() -> Result<Value>) -> (Result<Value>, Duration) {
        let _place = self.places.acquire().await;
        let mut turn = if self.is_one_by_one.get() { Some(self.turn.lock().await) } else { None };
        let mut backoff = BACKOFF.into_iter();
        loop {
            if let Some(refusal) = self.refusal.get() {
                return (Err(refusal.clone().within("Not sent, after")), Duration::ZERO);
            }
            if let Some(start) = &turn {
                sleep_until(**start).await;
            }
            let started = Instant::now();
            let result = call().await;
            let (ended, took) = (Instant::now(), started.elapsed());
            if let Some(start) = &mut turn {
                **start = ended + self.throttle;
            }
            let Some(limit) = result.as_ref().err().filter(|it| http_status(it) == Some(429))
            else {
                return (result, took);
            };
            self.is_one_by_one.set(true);
            let asked = asked_wait(limit).unwrap_or_default();
            if asked > LONGEST_WAIT {
                self.refusal.get_or_init(|| limit.clone());
                return (result, took);
            }
            let start = match &mut turn {
                Some(start) => start,
                None => turn.insert(self.turn.lock().await),
            };
            let Some(wait) = backoff.next().filter(|_| !self.is_exhausted.get()) else {
                self.is_exhausted.set(true);
                return (result, took);
            };
            **start = (ended + wait.max(asked)).max(**start);
        }
    }
}

pub(super) fn http_status(error: &Error) -> Option<u16> {
    let (_, rest) = error.message.split_once("HTTP ").filter(|_| error.code == Code::HttpStatus)?;
    rest.get(..3)?.parse().ok()
}

/// The pipeline passes `Retry-After` on in an error's fix, as seconds.
fn asked_wait(error: &Error) -> Option<Duration> {
    let fix = error.fix.as_ref().filter(|fix| fix.contains("Retry-After"))?;
    fix.split(' ').find_map(|word| word.parse().ok()).map(Duration::from_secs)
}
