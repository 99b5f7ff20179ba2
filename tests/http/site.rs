//! A coordinator with `--http`, and a plain client for it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use queens_protocol::status::Status;

use crate::support::{Process, Sandbox, eventually};

pub(crate) const MANUAL: &str = include_str!("../../docs/monitoring.md");

pub(crate) struct Site {
    _coordinator: Process,
    pub(crate) sandbox: Sandbox,
    pub(crate) address: String,
}

#[derive(Debug)]
pub(crate) struct Response {
    pub(crate) code: u16,
    head: String,
    pub(crate) body: String,
}

impl Response {
    #[track_caller]
    pub(crate) fn header(&self, name: &str) -> &str {
        let value = self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.unwrap_or_else(|| panic!("no {name} in {self:#?}"))
    }
}

impl Site {
    pub(crate) fn start() -> Self {
        let sandbox = Sandbox::new();
        let coordinator = sandbox.coordinator("--http 127.0.0.1:0");
        let log = coordinator.log();
        let address = log.split("http://").nth(1).and_then(|rest| rest.split('/').next());
        Self {
            address: address.expect("it prints its URL").into(),
            sandbox,
            _coordinator: coordinator,
        }
    }

    /// Opens a connection, and says this much on it.
    pub(crate) fn say(&self, words: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.write_all(words.as_bytes()).unwrap();
        stream
    }

    pub(crate) fn request(&self, method: &str, path: &str) -> Response {
        read_response(self.say(&format!("{method} {path} HTTP/1.1\r\nHost: queens\r\n\r\n")))
    }

    /// The body of a successful answer.
    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> String {
        let response = self.request("GET", path);
        assert_eq!(response.code, 200, "{path}: {response:#?}");
        response.body
    }

    pub(crate) fn status(&self) -> Status {
        serde_json::from_str(&self.get("/status.json")).unwrap()
    }

    #[track_caller]
    pub(crate) fn status_once(&self, what: &str, holds: impl Fn(&Status) -> bool) -> Status {
        eventually(what, || Some(self.status()).filter(&holds))
    }
}

pub(crate) fn read_response(mut stream: TcpStream) -> Response {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").expect("an HTTP response");
    let code = head.split(' ').nth(1).unwrap().parse().unwrap();
    Response { code, head: head.into(), body: body.into() }
}
