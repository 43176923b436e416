//! The API that flows call. `write_api` is `POST /KEY` and `read_api` is `GET /KEY`.

use std::sync::{Arc, Condvar, Mutex};

use mock_servers::{Mock, Reply, Request};
use serde_json::json;

pub struct Api {
    pub mock: Mock,
    gate: Arc<Gate>,
}

type Rule = Box<dyn Fn(&Request) -> bool + Send>;

struct Gate {
    holds: Mutex<Rule>,
    changed: Condvar,
}

impl Api {
    pub fn start() -> Self {
        let gate =
            Arc::new(Gate { holds: Mutex::new(Box::new(|_| false)), changed: Condvar::new() });
        let shared = gate.clone();
        let mock = Mock::new(move |request| {
            let holds = shared.holds.lock().expect("no rule panics");
            drop(shared.changed.wait_while(holds, |holds| holds(request)));
            answer(request)
        });
        Self { mock, gate }
    }

    /// From now on, a request has no answer for as long as it fits this rule.
    pub fn hold(&self, rule: impl Fn(&Request) -> bool + Send + 'static) {
        *self.gate.holds.lock().expect("no rule panics") = Box::new(rule);
        self.gate.changed.notify_all();
    }

    pub fn release(&self) {
        self.hold(|_| false);
    }

    /// How many requests had this key.
    pub fn count(&self, key: &str) -> usize {
        self.mock.requests().iter().filter(|request| key_of(request) == key).count()
    }

    pub fn schema(&self) -> String {
        let key = json!({
            "position": {"key": "key", "value": "{{USER_PARAM}}", "location": "insert"},
            "z": {"primitive": "string()", "options": []},
        });
        let tool = |method| json!({"method": method, "path": "/{{key}}", "description": "Sends a key", "parameters": [key]});
        let main = json!({
            "namespace": "api", "name": "Api", "description": "Records requests", "version": "4.0.0",
            "root": self.mock.url, "requiredServerParams": ["API_KEY"],
            "headers": {"X-Api-Key": "{{API_KEY}}"}, "tools": {"write": tool("POST"), "read": tool("GET")},
        });
        format!("export const main = {main}")
    }
}

pub fn key_of(request: &Request) -> &str {
    &request.target[1..]
}

/// The `API_KEY` of whoever sent it.
pub fn sender_of(request: &Request) -> &str {
    request.headers.get("x-api-key").map_or("", String::as_str)
}

/// A key that ends in `plain-N` or `noise-N` gets N bytes, which deflate well or badly.
fn answer(request: &Request) -> Reply {
    let mut words = key_of(request).rsplit('-');
    let (size, kind) = (words.next().and_then(|size| size.parse().ok()), words.next());
    let mut random = fastrand::Rng::with_seed(1);
    let filling: String = match kind.zip(size) {
        Some(("plain", size)) => "a".repeat(size),
        Some(("noise", size)) => (0..size).map(|_| random.alphanumeric()).collect(),
        Some(("status", status)) => {
            return Reply::new(status as u16, "text/plain", sender_of(request));
        }
        _ => String::new(),
    };
    Reply::json(json!({"key": key_of(request), "sender": sender_of(request), "filling": filling}))
}
