//! `srcdex lsp`: its raw protocol here, and in `requires_nvim` what an editor makes of it.

mod requires_nvim;

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Run, Tree};

const KITCHEN: &[(&str, &str)] = &[
    (
        "pot.h",
        "struct Vessel {
  virtual int pour(int cups);
};
struct Pot : Vessel {
  /// Gives at most Limit<Cup> cups.
  int pour(int cups) override;
  int level;
};
struct Teapot : Pot {};
int boil(int degrees);
",
    ),
    (
        "pot.cpp",
        "#include \"pot.h\"
int boil(int degrees) { return degrees; }
int Pot::pour(int cups) {
  int spilt = boil(cups) + boil(1);
  return spilt + absent();
}
",
    ),
    (
        "main.cpp",
        "#include \"pot.h\"
struct Urn { int level; };
int serve(Pot &pot) {
  pot.pour(boil(2));
  return pot.level + mystery().level;
}
",
    ),
];

/// Sends `messages` at once, and gives the status and the responses.
fn converse(tree: &Tree, flags: &[&str], messages: &[Value]) -> (i32, Vec<Value>) {
    let mut command = tree.command("", &[&["lsp"], flags].concat());
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let frame = |text: String| format!("Content-Length: {}\r\n\r\n{text}", text.len());
    let input: String = messages.iter().map(Value::to_string).map(frame).collect();
    server.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let run = Run::from(server.wait_with_output().unwrap());
    let bodies = run.out.split("Content-Length").filter_map(|frame| frame.split_once("\r\n\r\n"));
    let mut responses: Vec<Value> =
        bodies.map(|(_, body)| serde_json::from_str(body).unwrap()).collect();
    responses.retain(|message| message["method"].is_null());
    responses.sort_by_key(|response| response["id"].as_u64());
    (run.status, responses)
}

/// Checks what no editor shows: the error codes and the exit status.
#[test]
fn refuses_and_cancels_as_the_protocol_says() {
    let tree = Tree::new(KITCHEN);
    // While another writer holds the lock there is no index, so a request waits.
    tree.write("../index/lock", "");
    let lock = File::open(tree.root.join("../index/lock")).unwrap();
    lock.lock().unwrap();
    let request =
        |id: u32, method: &str| json!({"id": id, "method": method, "params": {"query": "a"}});
    let opening = [
        request(1, "workspace/symbol"),
        json!({"id": 2, "method": "initialize", "params": {"rootPath": tree.root}}),
        json!({"method": "initialized"}),
    ];
    let session = [
        request(3, "workspace/symbol"),
        json!({"method": "$/cancelRequest", "params": {"id": 3}}),
        request(4, "textDocument/rename"),
        request(5, "shutdown"),
        request(6, "workspace/symbol"),
        json!({"method": "exit"}),
    ];
    let codes = |(status, responses): (i32, Vec<Value>)| {
        (
            status,
            responses
                .iter()
                .map(|response| response["error"]["code"].as_i64().unwrap_or(0))
                .collect::<Vec<_>>(),
        )
    };
    let outcome = converse(&tree, &["--index", "../index"], &[&opening[..], &session].concat());
    assert_eq!(codes(outcome), (0, vec![-32002, 0, -32800, -32601, 0, -32600]));
    assert_eq!(codes(converse(&tree, &["--no-index"], &opening)), (1, vec![-32002, 0]));

    tree.index(&[]);
    let malformed = [opening[1].clone(), request(3, "textDocument/hover"), request(4, "shutdown")];
    assert_eq!(codes(converse(&tree, &["--no-index"], &malformed)), (0, vec![0, -32602, 0]));
}
