//! How hard the pretest presses a host.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Author, tool};
use crate::support::{Mock, Reply, mentions, with};

/// Holds requests until `expected` are open at once. Gives the most that ever were.
fn crowded(expected: usize) -> (Mock, impl Fn() -> usize) {
    let counts = Arc::new((Mutex::new((0, 0)), Condvar::new()));
    let shared = counts.clone();
    let mock = Mock::new(move |_| {
        let (counts, changed) = &*shared;
        let mut now = counts.lock().unwrap();
        *now = (now.0 + 1, now.1.max(now.0 + 1));
        changed.notify_all();
        drop(changed.wait_timeout_while(now, Duration::from_secs(5), |now| now.1 < expected));
        std::thread::sleep(Duration::from_millis(20));
        counts.lock().unwrap().0 -= 1;
        Reply::json(1)
    });
    (mock, move || counts.0.lock().unwrap().1)
}

#[test]
fn a_host_gets_six_requests_at_once_or_as_many_as_it_is_allowed() {
    for (flags, expected) in [("--quiet", 6), ("--concurrency 2", 2), ("--throttle 1", 1)] {
        let (api, most) = crowded(expected);
        let author = Author::of(api);
        (1..10).for_each(|number| author.schema(&format!("demo/part{number}"), json!({})));
        author.ok(&format!("det demo {flags}"));
        assert_eq!((most(), author.api.count()), (expected, 20));
    }
}

#[test]
fn hosts_do_not_wait_for_each_other() {
    let (api, most) = crowded(2);
    let author = Author::of(api);
    author.schema("demo/other", json!({"root": author.api.url.replace("127.0.0.1", "localhost")}));
    author.ok("det demo --concurrency 1");
    assert_eq!(most(), 2);
}

#[test]
fn the_tests_of_a_schema_that_writes_run_in_order() {
    let (api, most) = crowded(1);
    let author = Author::of(api);
    let add = with(tool(&["a", "b"]), json!({"method": "POST"}));
    author.schema("demo/api", json!({"tools": {"addItem": add, "getItem": tool(&["c", "d"])}}));
    author.ok("det demo --with-writes");
    let ids: String =
        author.api.requests().iter().map(|it| &it.target["/items/".len()..]).collect();
    assert_eq!((most(), &*ids), (1, "abcd"));
}

#[test]
fn a_rate_limit_is_waited_out() {
    let (calls, times) = (AtomicUsize::new(0), Arc::new(Mutex::new(Vec::new())));
    let seen = times.clone();
    let author = Author::of(Mock::new(move |_| {
        seen.lock().unwrap().push(Instant::now());
        Reply::new(if calls.fetch_add(1, SeqCst) == 0 { 429 } else { 200 }, "text/plain", "text")
    }));
    author.schema(
        "demo/api",
        json!({"tools": {"findItem": with(tool(&["a", "b"]), json!({"method": "POST"}))}}),
    );
    author.ok("det demo --with-writes");
    let times = times.lock().unwrap();
    assert!(times.len() == 3 && times[1] - times[0] >= Duration::from_millis(600), "{times:?}");
}

#[test]
fn a_host_that_asks_for_a_long_wait_is_left_alone() {
    let author =
        Author::of(Mock::always(Reply::new(429, "text/plain", "").header("retry-after", "60")));
    mentions(author.run("det demo").fails("GRD-005"), &["test 2 failed: Not sent"]);
    assert_eq!(author.api.count(), 1);
}
