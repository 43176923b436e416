//! Whose turn it is, and when. All the runs of a process share this, as they share each provider's limits.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use url::Url;

use crate::instance::Instance;

/// An instance's id and URL, and a model.
type Lane = (String, Url, String);

#[derive(Clone, Copy)]
struct Use {
    last: Option<Instant>,
    free_from: Instant,
}

/// The position of the instance that has gone longest without a request, of those that are free first.
pub async fn wait_for_one(instances: &[Instance], model: &str) -> usize {
    loop {
        match take_one(instances, model) {
            Ok(chosen) => return chosen,
            Err(free_from) => tokio::time::sleep_until(free_from.into()).await,
        }
    }
}

/// Sends the instance nothing for a while.
pub fn hold(instance: &Instance, model: &str, pause: Duration) {
    if let Some(used) = uses().get_mut(&lane(instance, model)) {
        used.free_from = used.free_from.max(Instant::now() + pause);
    }
}

fn take_one(instances: &[Instance], model: &str) -> Result<usize, Instant> {
    let (mut uses, now) = (uses(), Instant::now());
    let rank = |at: usize| {
        let used = uses.get(&lane(&instances[at], model)).copied();
        let Use { last, free_from } = used.unwrap_or(Use { last: None, free_from: now });
        (free_from.max(now), last, at)
    };
    let (free_from, _, chosen) =
        (0..instances.len()).map(rank).min().expect("there is an instance");
    if free_from > now {
        return Err(free_from);
    }
    let instance = &instances[chosen];
    uses.insert(lane(instance, model), Use { last: Some(now), free_from: now + instance.interval });
    Ok(chosen)
}

fn lane(instance: &Instance, model: &str) -> Lane {
    (instance.id.clone(), instance.url.clone(), model.to_owned())
}

fn uses() -> MutexGuard<'static, HashMap<Lane, Use>> {
    static USES: LazyLock<Mutex<HashMap<Lane, Use>>> = LazyLock::new(Mutex::default);
    USES.lock().expect("no holder panics")
}
