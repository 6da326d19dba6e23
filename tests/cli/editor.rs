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

/// What the server did with a batch of messages.
struct Conversation {
    status: i32,
    /// The error code of each response, by id. It is 0 for a success.
    codes: Vec<i64>,
    output: String,
}

/// Sends `messages` at once.
fn converse(tree: &Tree, flags: &[&str], messages: &[Value]) -> Conversation {
    converse_in_bytes(
        tree,
        flags,
        &Vec::from_iter(messages.iter().map(|message| message.to_string().into_bytes())),
    )
}

fn converse_in_bytes(tree: &Tree, flags: &[&str], messages: &[Vec<u8>]) -> Conversation {
    let mut command = tree.command("", &[&["lsp"], flags].concat());
    command.env_remove("SRCDEX_NO_UPDATE");
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let frame = |body: &Vec<u8>| {
        [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
    };
    let input = Vec::from_iter(messages.iter().flat_map(frame));
    server.stdin.take().unwrap().write_all(&input).unwrap();
    let run = Run::from(server.wait_with_output().unwrap());
    let bodies = run.out.split("Content-Length").filter_map(|frame| frame.split_once("\r\n\r\n"));
    let mut responses: Vec<Value> =
        bodies.map(|(_, body)| serde_json::from_str(body).unwrap()).collect();
    responses.retain(|message| message["method"].is_null());
    responses.sort_by_key(|response| response["id"].as_u64());
    let codes = responses.iter().map(|response| response["error"]["code"].as_i64().unwrap_or(0));
    Conversation { status: run.status, codes: codes.collect(), output: run.out }
}

/// What no editor shows: the codes of errors, and the status.
#[test]
fn refuses_and_cancels_as_the_protocol_says() {
    let tree = Tree::new(KITCHEN);
    // While another holds the lock there is no index, so a request waits.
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
    let closing = [
        request(3, "workspace/symbol"),
        json!({"method": "$/cancelRequest", "params": {"id": 3}}),
        request(4, "textDocument/rename"),
        request(5, "shutdown"),
        request(6, "workspace/symbol"),
        json!({"method": "exit"}),
    ];
    let whole = converse(&tree, &["--index", "../index"], &[&opening[..], &closing].concat());
    assert_eq!((whole.status, whole.codes), (0, vec![-32002, 0, -32800, -32601, 0, -32600]));
    // This editor cannot show progress.
    assert!(whole.output.contains("building the index"), "{}", whole.output);
    let abandoned = converse(&tree, &["--no-index"], &opening);
    assert_eq!((abandoned.status, abandoned.codes), (1, vec![-32002, 0]));

    tree.index(&[]);
    let malformed = [opening[1].clone(), request(3, "textDocument/hover"), request(4, "shutdown")];
    let refused = converse(&tree, &["--no-index"], &malformed);
    assert_eq!((refused.status, refused.codes), (0, vec![0, -32602, 0]));
}

#[test]
fn symbol_requests_warn_of_a_stale_project() {
    let tree = Tree::new(&[("p/a.c", "int tea;\n"), ("q/b.c", "int teapot;\n")]);
    tree.index(&["--projects"]);
    tree.write("q/srcdex.toml", "nonsense");
    tree.run(&["index"]).fails_with("srcdex.toml:1");
    let warns = |method: &str, params: Value| {
        let messages = [
            json!({"id": 1, "method": "initialize", "params": {"rootPath": tree.root}}),
            json!({"id": 2, "method": method, "params": params}),
            json!({"id": 3, "method": "shutdown"}),
        ];
        let Conversation { codes, output, .. } = converse(&tree, &["--no-index"], &messages);
        assert!(codes == [0, 0, 0] && output.contains("\"name\":\"tea"), "{output}");
        output.contains("project q is not up to date")
    };
    let document =
        |path| json!({"textDocument": {"uri": format!("file://{}/{path}", tree.root.display())}});
    assert!(warns("workspace/symbol", json!({"query": "tea"})));
    assert!(warns("textDocument/documentSymbol", document("q/b.c")));
    assert!(!warns("textDocument/documentSymbol", document("p/a.c")));
}

#[test]
fn a_message_that_cannot_be_read_gets_a_parse_error() {
    let tree = Tree::indexed(KITCHEN);
    let document = json!({"uri": format!("file://{}/new.c", tree.root.display()), "languageId": "c", "version": 1, "text": "int kettle; // caf~"});
    let opening = json!({"method": "textDocument/didOpen", "params": {"textDocument": document}});
    let latin =
        opening.to_string().bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect();
    let bytes = |message: Value| message.to_string().into_bytes();
    let messages = [
        bytes(json!({"id": 1, "method": "initialize", "params": {"rootPath": tree.root}})),
        b"{nonsense".to_vec(),
        latin,
        bytes(
            json!({"id": 2, "method": "textDocument/documentSymbol", "params": {"textDocument": document}}),
        ),
        bytes(json!({"id": 3, "method": "shutdown"})),
    ];
    let conversation = converse_in_bytes(&tree, &["--no-index"], &messages);
    assert_eq!((conversation.status, conversation.codes), (0, vec![-32700, -32700, 0, 0, 0]));
    assert!(conversation.output.contains(r#""name":"kettle""#), "{}", conversation.output);
}

#[test]
fn every_folder_is_served_and_symbols_match_loosely() {
    let tree = Tree::new(&[
        ("p/a.c", "int the_pot, hot_teapot, teapots, teapot, cup;\n"),
        ("q/b.c", "int tea_in_a_pot;\n"),
        ("r/c.c", "int pot;\n"),
    ]);
    let folder =
        |name: &str| json!({"uri": format!("file://{}/{name}", tree.root.display()), "name": name});
    let names = |messages: &[Value]| {
        let opening = json!({"id": 1, "method": "initialize", "params": {"workspaceFolders": [folder("p"), folder("q")]}});
        let output = converse(
            &tree,
            &[],
            &[&[opening], messages, &[json!({"id": 3, "method": "shutdown"})]].concat(),
        )
        .output;
        let names = output.split(r#""name":""#).filter_map(|rest| rest.split('"').next());
        names.skip(1).filter(|name| *name != "srcdex").collect::<Vec<_>>().join(" ")
    };
    let symbols =
        |query: &str| json!({"id": 2, "method": "workspace/symbol", "params": {"query": query}});
    assert_eq!(names(&[symbols("TeaPot")]), "teapot teapots hot_teapot tea_in_a_pot");
    assert_eq!(names(&[symbols("")]).split(' ').count(), 6);
    let outline = json!({"id": 2, "method": "textDocument/documentSymbol", "params": {"textDocument": folder("q/b.c")}});
    assert_eq!(names(&[outline]), "tea_in_a_pot");
    let event = json!({"added": [folder("r")], "removed": [folder("p")]});
    let change =
        json!({"method": "workspace/didChangeWorkspaceFolders", "params": {"event": event}});
    assert_eq!(names(&[change, symbols("pot")]), "tea_in_a_pot pot");
}
