//! The route behind `--server`: its protocol, its limits, and clients that leave or stall.

use std::io::Write;
use std::net::TcpStream;
use std::ops::ControlFlow;

use srcdex_api::files::RawRequest;
use srcdex_api::grep::GrepRequest;
use srcdex_api::search::{QueryText, SearchRequest};
use srcdex_api::{ErrorKind, ProjectPath, Service, collect};
use srcdex_remote::{Client, MAX_REQUEST_BYTES, PROTOCOL, PROTOCOL_HEADER, VERSION_HEADER};

use crate::harness::{Server, Tree, eventually};
use crate::serving::{endless_query, metric};

impl Server {
    pub fn remote(&self, token: Option<&str>) -> Client {
        Client::of_server(&self.url(""), token, self.tree.scratch.path(), false).unwrap()
    }
}

fn running_searches(server: &Server) -> u64 {
    metric(server, "srcdex_searches_running")
}

#[test]
fn another_protocol_a_large_body_and_another_site_are_refused() {
    let server = Tree::new(&[("a.c", "int tea;\n")]).serve(&[]);
    let post = |headers: &[(&str, &str)], body: &str| {
        server.send("POST", "/api/service/projects", headers, body)
    };
    for headers in [&[][..], &[(PROTOCOL_HEADER, "0")]] {
        let reply = post(headers, "");
        reply.fails_with(400, PROTOCOL_HEADER);
        assert_eq!(reply.header(PROTOCOL_HEADER), PROTOCOL);
        assert_eq!(reply.header(VERSION_HEADER), env!("CARGO_PKG_VERSION"));
    }
    let ours = (PROTOCOL_HEADER, PROTOCOL);
    assert_eq!(post(&[ours], &" ".repeat(MAX_REQUEST_BYTES + 1)).status, 413);
    post(&[ours], &" ".repeat(3 << 20)).fails_with(200, "bad request");
    post(&[ours, ("origin", "https://example.org")], "").fails_with(403, "--cors");
    post(&[ours, ("host", "example.org")], "").fails_with(403, "--host");
}

#[test]
fn a_failure_keeps_its_kind() {
    let server = Tree::new(&[("src/a.c", "int tea;\n")]).serve(&[]);
    let error =
        server.remote(None).outline(&ProjectPath::new("proj", b"src").at(None)).unwrap_err();
    assert_eq!(error.kind, ErrorKind::IsFolder);
}

#[test]
fn a_search_ends_at_its_deadline_or_when_its_client_leaves() {
    let (tree, query) = endless_query();
    let request = SearchRequest::new(QueryText::Text(query));

    let server = tree.serve(&["--timeout", "1h"]);
    let body = rmp_serde::to_vec_named(&request).unwrap();
    let mut client = TcpStream::connect(&server.host).unwrap();
    let head = format!("{PROTOCOL_HEADER}: {PROTOCOL}\r\nContent-Length: {}", body.len());
    write!(client, "POST /api/service/search HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n")
        .unwrap();
    client.write_all(&body).unwrap();
    eventually("the search runs", || running_searches(&server) == 1);
    drop(client);
    eventually("the search ends", || running_searches(&server) == 0);

    let server = tree.serve(&["--timeout", "300ms"]);
    let error = collect(|sink| server.remote(None).search(&request, sink)).unwrap_err();
    assert!(error.message.contains("no answer within 300ms"), "{error}");
    eventually("the search ends", || running_searches(&server) == 0);
}

#[test]
fn a_client_that_stalls_gets_an_error_and_not_a_part_of_the_answer() {
    // Together they are far more than the sockets' buffers hold.
    let text = format!("{}\n", "tea ".repeat(250)).repeat(200);
    let tree = Tree::new(&[("first", "")]);
    (0..200).for_each(|file| tree.write(format!("{file}.txt"), format!("{file} {text}")));
    let server = tree.serve(&["--timeout", "5s"]);
    let request = GrepRequest { patterns: vec!["tea".into()], ..GrepRequest::default() };
    let mut files = 0;
    let outcome = server.remote(None).grep(&request, &mut |_| {
        files += 1;
        if files == 1 {
            eventually("the search ends", || running_searches(&server) == 0);
        }
        ControlFlow::Continue(())
    });
    assert_eq!(outcome.unwrap_err().kind, ErrorKind::Unavailable);
    assert!(files < 200);
}

#[test]
fn a_file_on_the_disk_comes_whole_and_in_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = [0].into_iter().chain((0..3 << 20).map(|_| random.u8(..))).collect();
    let server = Tree::new(&[("a.bin", &bytes)]).serve(&[]);
    let request =
        RawRequest { file: ProjectPath::new("proj", b"a.bin").at(None), ..Default::default() };
    let (pieces, info) = collect(|sink| server.remote(None).raw(&request, sink)).unwrap();
    assert!(info.is_on_disk && pieces.concat() == bytes);
    for path in ["/download/proj/a.bin", "/api/v1/file/content?path=/proj/a.bin"] {
        assert!(server.get(path).bytes == bytes, "{path}");
    }
}
