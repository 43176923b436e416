//! A load client: MCP over HTTP/1.1 on blocking sockets, doing as little as checking each answer allows.

use std::io::{BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::handshake::{INITIALIZED, STATELESS, initialize};
use crate::http::{Connection, Message, read_message};

pub struct Client {
    connection: Connection,
    /// The call's parameters but for its arguments, as JSON fields.
    fields: String,
}

impl Client {
    pub fn connect(port: u16, revision: &str, tool: &str) -> Result<Self> {
        let mut connection = Connection::open(port)?;
        connection.add_header("accept", "application/json, text/event-stream");
        connection.add_header("mcp-protocol-version", revision);
        let mut fields = format!(r#""name":"{tool}""#);
        if revision == STATELESS {
            let meta = json!({
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            fields += &format!(r#","_meta":{meta}"#);
            connection.add_header("mcp-method", "tools/call");
            connection.add_header("mcp-name", tool);
        } else {
            let Message { session, body, .. } = connection.send("POST /mcp", &initialize())?;
            connection.add_header("mcp-session-id", &session.context(body)?);
            connection.send("POST /mcp", INITIALIZED)?;
        }
        Ok(Self { connection, fields })
    }

    pub fn call(&mut self, arguments: &str) -> Result<String> {
        static CALLS: AtomicU64 = AtomicU64::new(1);
        let (id, fields) = (CALLS.fetch_add(1, Ordering::Relaxed), &self.fields);
        let call = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{{fields},"arguments":{arguments}}}}}"#
        );
        Ok(self.connection.send("POST /mcp", &call)?.body)
    }

    /// Fails unless the answer holds this very call's text.
    fn echo(&mut self) -> Result<Duration> {
        static TEXTS: AtomicU64 = AtomicU64::new(1);
        let text = format!(r#""text":"call {}""#, TEXTS.fetch_add(1, Ordering::Relaxed));
        let start = Instant::now();
        let body = self.call(&format!("{{{text}}}"))?;
        let elapsed = start.elapsed();
        ensure!(body.contains(&text), "{text} got {body}");
        Ok(elapsed)
    }
}

#[derive(Default)]
pub struct Timings {
    latencies: Vec<Duration>,
    elapsed: Duration,
}

impl Timings {
    /// Has the clients share `calls` between them, each waiting for one answer before its next call.
    pub fn add(&mut self, clients: &mut [Client], calls: usize) -> Result<()> {
        // Node closes a connection that has waited five seconds for another server's turn.
        clients.iter_mut().try_for_each(|client| client.connection.reopen())?;
        let (count, start) = (clients.len(), Instant::now());
        let latencies = thread::scope(|scope| {
            let threads: Vec<_> = (0..)
                .zip(clients)
                .map(|(first, client)| {
                    scope.spawn(move || {
                        (first..calls).step_by(count).map(|_| client.echo()).collect()
                    })
                })
                .collect();
            threads
                .into_iter()
                .map(|thread| thread.join().expect("no client panics"))
                .collect::<Result<Vec<Vec<_>>>>()
        })?;
        self.elapsed += start.elapsed();
        self.latencies.extend(latencies.concat());
        self.latencies.sort();
        Ok(())
    }

    pub fn answered(&self) -> usize {
        self.latencies.len()
    }

    pub fn per_second(&self) -> f64 {
        self.answered() as f64 / self.elapsed.as_secs_f64()
    }

    pub fn milliseconds(&self, percentile: usize) -> f64 {
        self.latencies[self.answered() * percentile / 100].as_secs_f64() * 1000.0
    }
}

/// A server that sends each body straight back, which shows how fast the client alone can go.
pub fn start_mirror() -> Result<u16> {
    fn mirror(stream: &TcpStream) -> Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            let body = read_message(&mut reader)?.body;
            let reply = format!(
                "HTTP/1.1 200 OK\r\nmcp-session-id: 1\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            );
            reader.get_mut().write_all(reply.as_bytes())?;
        }
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || mirror(&stream));
        }
    });
    Ok(port)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handshake::WITH_SESSIONS;

    #[test]
    fn every_call_is_made_once() {
        let port = start_mirror().unwrap();
        let mut clients = [WITH_SESSIONS, STATELESS, STATELESS]
            .map(|revision| Client::connect(port, revision, "echo").unwrap());
        let mut timings = Timings::default();
        timings.add(&mut clients, 100).unwrap();
        assert_eq!(timings.answered(), 100);
    }
}
