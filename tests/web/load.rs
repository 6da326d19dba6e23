//! No request and no client holds the others up.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::escaped;
use crate::harness::{Tree, eventually};
use crate::serving::{endless_search, metric, send};

/// Reads until the server closes the connection, and gives the number of bytes.
#[track_caller]
fn bytes_until_closed(mut stream: &TcpStream) -> usize {
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let mut bytes = Vec::new();
    let outcome = stream.read_to_end(&mut bytes).map_err(|error| error.kind());
    assert!(matches!(outcome, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{outcome:?}");
    bytes.len()
}

/// Whether the server's end of `stream` is still open. The client cannot tell without reading.
#[cfg(target_os = "linux")]
fn is_served(stream: &TcpStream) -> bool {
    let ports =
        [stream.peer_addr(), stream.local_addr()].map(|end| end.map_or(0, |end| end.port()));
    let established = format!(":{:04X} 0100007F:{:04X} 01 ", ports[0], ports[1]);
    std::fs::read_to_string("/proc/net/tcp").unwrap().contains(&established)
}

#[test]
fn cheap_requests_pass_searches_that_take_every_slot() {
    let (tree, endless) = endless_search();
    let server = tree.serve(&["--timeout", "1h", "--searches", "2"]);
    let slow: Vec<_> = (0..4).map(|_| send(&server, &endless)).collect();
    eventually("they all run", || metric(&server, "srcdex_searches_running") == 4);
    assert_eq!(server.api("search?q=file:first")["total"], 1);
    assert!(server.api("complete?q=path:firs").to_string().contains("first"));
    assert_eq!(metric(&server, "srcdex_searches_running"), 4);
    drop(slow);
    eventually("paused ones end too", || metric(&server, "srcdex_searches_running") == 0);
}

#[test]
fn searches_that_share_one_slot_all_get_their_whole_answer() {
    let tree = Tree::new(&[("first", "")]);
    (0..300)
        .for_each(|file| tree.write(format!("{file}.txt"), format!("tea {file}\n").repeat(300)));
    let server = tree.serve(&["--searches", "1"]);
    let search = || assert_eq!(server.api("search?q=re:/t.a+%5Cd/&facets=true")["total"], 300);
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(search))));
}

#[test]
fn queries_that_are_costly_to_compile_are_refused() {
    let server = Tree::new(&[("a.c", "int tea;\n")]).serve(&[]);
    let ask = |query: String| server.get(&format!("/api/srcdex/v1/search?q={query}"));
    let regexes = (0..900).map(|number| format!("/[a-z]*a[a-z]%7B11%7D{number}/"));
    ask(Vec::from_iter(regexes).join("+OR+")).fails_with(400, "too complex");
    ask(format!("{0}{1}{0}", escaped("\""), "a+".repeat(8000))).fails_with(400, "1024 terms");
}

#[test]
fn n_holds_within_one_file() {
    let source =
        format!("void pour(void) {{}}\nvoid all(void) {{\n{}}}\n", "  pour();\n".repeat(5000));
    let server = Tree::new(&[("a.c", source)]).serve(&[]);
    for call in ["callers", "references"] {
        let answer = server.api(&format!("{call}?name=pour&n=10")).to_string();
        assert!((9..=10).contains(&answer.matches("pour();").count()), "{call}: {answer:.2000}");
    }
}

#[test]
fn silent_connections_are_closed() {
    let server = Tree::new(&[("a.c", "int tea;\n")]).serve(&["--timeout", "1s"]);
    let connect = |start: &str| {
        let mut stream = TcpStream::connect(&server.host).unwrap();
        stream.write_all(start.as_bytes()).unwrap();
        stream
    };
    let post = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\nContent-Length: 99\r\n\r\n{";
    let after_an_answer = send(&server, "/healthz");
    for stream in [connect(""), connect("GET /healthz HTTP/1.1\r\nHo"), connect(post)] {
        assert_eq!(bytes_until_closed(&stream), 0);
    }
    assert!(bytes_until_closed(&after_an_answer) > 0);
}

#[test]
fn more_connections_than_the_file_limit_allows_hold_nobody_up() {
    let server = Tree::new(&[("a.c", "int tea;\n")])
        .start_limited("ulimit -n 128", &[".", "--timeout", "1h"]);
    server.wait_until_idle();
    let idle: Vec<_> = (0..150).map(|_| TcpStream::connect(&server.host).unwrap()).collect();
    let mut status = [0; 12];
    send(&server, "/api/srcdex/v1/search?q=tea").read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    assert_eq!(bytes_until_closed(&idle[0]), 0);
    eventually("it is logged", || server.log().contains("over 64 connections are open"));
}

#[cfg(target_os = "linux")]
#[test]
fn clients_that_stop_reading_are_dropped() {
    let text = format!("{}\n", "tea ".repeat(250)).repeat(24_000);
    let tree = Tree::new(&[("a.txt", &text)]);
    let server = tree.serve(&["--timeout", "3s"]);
    let stalled = send(&server, "/raw/proj/a.txt");
    eventually("it times out", || !is_served(&stalled));
    assert!(bytes_until_closed(&stalled) < text.len());
    assert_eq!(server.get("/raw/proj/a.txt").bytes.len(), text.len());

    // Together these unread answers exceed the server's memory limit.
    let server = tree.serve(&["--timeout", "1h"]);
    let stalled: Vec<_> = (0..8).map(|_| send(&server, "/raw/proj/a.txt")).collect();
    eventually("some are closed", || {
        stalled.iter().filter(|stream| is_served(stream)).count() <= 5
    });
    eventually("it is logged", || server.log().contains("stopped reading"));
}
