//! A loopback API that answers `GET /rows/<count>`, and the schema that describes it.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};

pub const PLAIN_TOOL: &str = "get_rows_mock";
pub const HANDLER_TOOL: &str = "get_row_ids_mock";
/// The Node CLI finds only tools that hold every word of a query, so the schema holds these.
pub const SENTENCE: &str = "what is the weather in berlin";
/// The approximate size of one row of a reply.
pub const ROW_BYTES: usize = 164;

pub struct Mock {
    address: SocketAddr,
}

impl Mock {
    /// Serves until the process ends.
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        std::thread::spawn(move || {
            // The warm-up run fills this, so that building a reply is never timed.
            let mut replies = HashMap::new();
            for stream in listener.incoming().flatten() {
                if let Err(error) = answer(&stream, &mut replies) {
                    eprintln!("The mock could not answer: {error}");
                }
            }
        });
        Ok(Self { address })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Every path below it gives that many rows.
    pub fn rows_url(&self, count: usize) -> String {
        format!("{}/rows/{count}", self.url())
    }

    pub fn schema(&self) -> String {
        include_str!("mock.mjs")
            .replace("MOCK_ADDRESS", &self.address.to_string())
            .replace("SEARCH_SENTENCE", SENTENCE)
    }
}

pub fn row_id(number: usize) -> String {
    format!("row-{number:06}")
}

fn answer(mut stream: &TcpStream, replies: &mut HashMap<usize, String>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let count = head.first().and_then(|line| requested_count(line));
    let reply = match count {
        Some(count) => replies.entry(count).or_insert_with(|| response("200 OK", &rows(count))),
        None => &response("404 Not Found", "{}"),
    };
    stream.write_all(reply.as_bytes())
}

fn requested_count(request_line: &str) -> Option<usize> {
    request_line.strip_prefix("GET /rows/")?.split([' ', '?', '/']).next()?.parse().ok()
}

fn response(status: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status}\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\
         connection: close\r\n\r\n{body}"
    )
}

fn rows(count: usize) -> String {
    let row = |number: usize| {
        serde_json::json!({
            "id": row_id(number),
            "name": format!("Station {number} near Zürich"),
            "price": (number * 37 % 100_000) as f64 / 100.0,
            "active": number.is_multiple_of(3),
            "tags": ["hourly", "verified"],
            "position": { "latitude": 47.3769, "longitude": 8.5417 },
        })
    };
    serde_json::Value::from_iter((1..=count).map(row)).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_as_large_as_declared() {
        assert_eq!(rows(2000).len().div_ceil(2000), ROW_BYTES);
    }
}
