//! HTTP/1.1 on one blocking socket, which costs far less than the servers that it measures.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use anyhow::{Result, ensure};

pub struct Connection {
    stream: BufReader<TcpStream>,
    port: u16,
    headers: String,
}

pub struct Message {
    pub first_line: String,
    /// The MCP session that was given.
    pub session: Option<String>,
    pub body: String,
}

impl Connection {
    pub fn open(port: u16) -> Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        let headers = format!("host: 127.0.0.1:{port}\r\ncontent-type: application/json\r\n");
        Ok(Self { stream: BufReader::new(stream), port, headers })
    }

    pub fn reopen(&mut self) -> Result<()> {
        self.stream = Self::open(self.port)?.stream;
        Ok(())
    }

    /// For every later request.
    pub fn add_header(&mut self, name: &str, value: &str) {
        self.headers += &format!("{name}: {value}\r\n");
    }

    /// `route` is a method and a path. Fails unless the status is a success.
    pub fn send(&mut self, route: &str, body: &str) -> Result<Message> {
        let answer = self.exchange(route, body)?;
        let status = &answer.first_line;
        ensure!(status.starts_with("HTTP/1.1 2"), "{route} got {status} {:.800}", answer.body);
        Ok(answer)
    }

    /// The same, for any status.
    pub fn exchange(&mut self, route: &str, body: &str) -> Result<Message> {
        let (headers, length) = (&self.headers, body.len());
        let request =
            format!("{route} HTTP/1.1\r\n{headers}content-length: {length}\r\n\r\n{body}");
        self.stream.get_mut().write_all(request.as_bytes())?;
        read_message(&mut self.stream)
    }
}

pub fn read_message(stream: &mut impl BufRead) -> Result<Message> {
    fn line(stream: &mut impl BufRead) -> Result<String> {
        let mut line = String::new();
        ensure!(stream.read_line(&mut line)? > 0, "the connection was closed");
        line.truncate(line.trim_end().len());
        Ok(line)
    }
    let first_line = line(stream)?;
    let (mut length, mut is_chunked, mut session) = (0, false, None);
    while let Some((name, value)) = line(stream)?.split_once(": ") {
        match name.to_ascii_lowercase().as_str() {
            "content-length" => length = value.parse()?,
            "transfer-encoding" => is_chunked = true,
            "mcp-session-id" => session = Some(value.to_owned()),
            _ => {}
        }
    }
    let mut body = Vec::new();
    stream.take(length).read_to_end(&mut body)?;
    while is_chunked {
        let length = u64::from_str_radix(&line(stream)?, 16)?;
        stream.take(length).read_to_end(&mut body)?;
        line(stream)?;
        is_chunked = length > 0;
    }
    Ok(Message { first_line, session, body: String::from_utf8(body)? })
}
