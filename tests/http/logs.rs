//! `--log-format json`, and awkward names in either format.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Process, Sandbox};

const AWKWARD: &str = "a\"b\\c\n{\"level\":\"FAKE\"}\u{1b}[2J\u{202e}<b>é</b>";
const SPELLED_OUT: &str = r#"a"b\c\n{"level":"FAKE"}\u{1b}[2J\u{202e}<b>é</b>"#;

/// The logs of a coordinator and of a worker with awkward names, from their start to their end.
fn logs_of_a_run(flags: &str) -> [String; 2] {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!("worker --threads 1 {flags}"));
    command.args(["--name", AWKWARD, "--host", AWKWARD]);
    let worker = Process::start(command);
    let coordinator = sandbox.coordinator(&format!("--http 127.0.0.1:0 {flags}"));
    sandbox.run("submit 9 --name \"}\\<b>x</b> --wait").ok();
    [worker, coordinator].map(|process| {
        process.signal(Signal::TERM);
        let output = process.finish();
        assert_eq!(output.ok(), "");
        output.stderr
    })
}

#[track_caller]
fn messages(log: &str) -> Vec<String> {
    let message = |line: &str| {
        let event: Value =
            serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"));
        assert!(
            ["timestamp", "level", "target"].iter().all(|key| event[key].is_string()),
            "{line}"
        );
        assert_ne!(event["level"], "FAKE");
        event["message"].as_str().unwrap_or_else(|| panic!("no message: {line}")).to_owned()
    };
    log.lines().map(message).collect()
}

#[test]
fn every_line_is_one_json_object() {
    for log in logs_of_a_run("--log-format json -vv") {
        assert!(messages(&log).iter().any(|message| message.contains(SPELLED_OUT)), "{log}");
    }
}

#[test]
fn so_is_the_error_that_ends_a_process() {
    let sandbox = Sandbox::new();
    let _first = sandbox.coordinator("");
    let second = sandbox.run("coordinator --listen 127.0.0.1:0 --log-format json");
    second.fails(2, "\"level\":\"ERROR\"");
    assert!(messages(&second.stderr).last().unwrap().contains("cannot use"));
}

#[test]
fn a_name_cannot_start_a_line_of_text_or_move_the_cursor() {
    for log in logs_of_a_run("") {
        assert!(log.contains(SPELLED_OUT), "{log}");
        assert!(!log.contains(['\u{1b}', '\u{202e}']) && !log.contains("\n{"), "{log}");
    }
}
