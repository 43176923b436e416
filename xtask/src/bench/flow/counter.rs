//! A loopback API that counts requests, and keeps its connections open.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde_json::json;

const REPLY: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 11\r\n\r\n{\"ok\":true}";

pub struct Counter {
    pub address: SocketAddr,
    count: Arc<AtomicUsize>,
}

impl Counter {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let counter = Self { address: listener.local_addr()?, count: Arc::default() };
        let count = counter.count.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let count = count.clone();
                thread::spawn(move || answer(&stream, &count));
            }
        });
        Ok(counter)
    }

    /// Since the last time that it was asked.
    pub fn take_count(&self) -> usize {
        self.count.swap(0, Ordering::Relaxed)
    }

    /// Its tools are `post_counter` and `get_counter`.
    pub fn schema(&self) -> String {
        let tool = |method| json!({"method": method, "path": "/count", "description": "Counts", "parameters": []});
        let main = json!({
            "namespace": "counter", "name": "Counter", "description": "Counts", "version": "4.0.0",
            "root": format!("http://{}", self.address), "tools": {"post": tool("POST"), "get": tool("GET")},
        });
        format!("export const main = {main}")
    }
}

/// No request has a body.
fn answer(mut stream: &TcpStream, count: &AtomicUsize) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.filter(String::is_empty).try_for_each(|_| {
        count.fetch_add(1, Ordering::Relaxed);
        stream.write_all(REPLY.as_bytes())
    })
}
