//! Tests of the real server, on trees that they make themselves.

mod access;
mod admin;
mod api;
mod cases;
mod client;
mod cluster;
mod completion;
mod harness;
mod limits;
mod load;
mod mcp;
mod navigation;
mod opengrok;
mod pages;
mod remote;
mod serving;
mod standards;
mod updating;

use serde_json::Value;

use crate::harness::{Server, Tree};

const ADDER: &str = "int add(int x) {\n  return x < 1 && x;\n}\nint twice(struct q *q) {\n  q->n = add(1) + add(2);\n}\n";

/// Two projects: `p` with three commits, of which the second is tagged, and `q` with no history.
fn two_projects() -> Tree {
    let (tree, _) = two_projects_and_commits();
    tree
}

/// The same, with the ids of the commits.
fn two_projects_and_commits() -> (Tree, [String; 3]) {
    let tree = Tree::new(&[("p/old.c", ADDER), ("q/lib/b.py", "def adder():\n    return 'add'\n")]);
    let first = tree.commit("p", "Add adder");
    tree.git("p", &["mv", "old.c", "a.c"]);
    tree.write("p/doc/notes.txt", "how to add\n");
    let second = tree.commit("p", "Rename it\n\nAnd explain <why>.");
    tree.git("p", &["tag", "v1"]);
    tree.write("p/doc/notes.txt", "how to add\nand subtract\n");
    let third = tree.commit("p", "Mention subtraction");
    tree.write("q/logo.bin", b"\0\x01\x02\xff");
    (tree, [first, second, third])
}

/// One field of each element of an array, joined by spaces.
#[track_caller]
fn column(array: &Value, field: &str) -> String {
    let text =
        |element: &Value| element[field].as_str().map_or(element[field].to_string(), str::to_owned);
    array.as_array().unwrap().iter().map(text).collect::<Vec<_>>().join(" ")
}

/// Escaped for a parameter's value.
fn escaped(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

impl Server {
    /// An answer of our own API.
    #[track_caller]
    fn api(&self, call: &str) -> Value {
        self.json(&format!("/api/srcdex/v1/{call}"))
    }

    /// An answer of OpenGrok's.
    #[track_caller]
    fn rest(&self, call: &str) -> Value {
        self.json(&format!("/api/v1/{call}"))
    }

    /// The `path:line` of every hit of OpenGrok's search, by path, joined by spaces.
    #[track_caller]
    fn hits(&self, parameters: &str) -> String {
        let answer = self.rest(&format!("search?{parameters}"));
        let files = answer["results"].as_object().unwrap().iter();
        let mut hits: Vec<_> = files
            .map(|(path, hits)| format!("{path}:{}", column(hits, "lineNumber").replace(' ', ",")))
            .collect();
        hits.sort();
        hits.join(" ")
    }
}
