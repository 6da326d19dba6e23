//! `def`, `refs`, `callers`, `callees` and `hierarchy`.
//!
//! In a fixture, `⟦a⟧` precedes the definition `a`. `⟨a⟩` precedes a name that surely
//! means it, and `⟨a?⟩` before one where it is the best guess. `⟨⟩` is for a name with no answer.

mod c_family;
mod commands;
mod crossing;
mod ecmascript;
mod generated;
mod go;
mod jvm;
mod python;
mod rust;
mod systems;
mod traces;
mod untyped;

use std::collections::HashMap;

use crate::Tree;

/// An indexed tree, and the positions of its marks, which are taken out of the files.
struct Marked {
    tree: Tree,
    definitions: HashMap<String, String>,
    /// The expected label of each use, and its position.
    uses: Vec<(String, String)>,
}

impl Marked {
    fn new(files: &[(&str, &str)]) -> Marked {
        let tree = Tree::empty();
        let mut definitions = HashMap::new();
        let mut uses = Vec::new();
        for (path, marked) in files {
            let mut text = String::new();
            let mut rest = *marked;
            while let Some(start) = rest.find(['⟦', '⟨']) {
                text += &rest[..start];
                let (label, after) = rest[start + 3..].split_once(['⟧', '⟩']).unwrap();
                let column = 1 + text.rsplit('\n').next().unwrap().chars().count();
                let position = format!("{path}:{}:{column}", 1 + text.matches('\n').count());
                if rest[start..].starts_with('⟦') {
                    assert!(definitions.insert(label.to_owned(), position).is_none(), "{label}");
                } else {
                    uses.push((label.to_owned(), position));
                }
                rest = after;
            }
            tree.write(path, text + rest);
        }
        tree.index(&[]);
        Marked { tree, definitions, uses }
    }

    /// The position of the definition `label`.
    fn at(&self, label: &str) -> &str {
        &self.definitions[label]
    }

    /// The label of the first answer for a position, with `?` if that is a guess.
    fn answer(&self, position: &str) -> String {
        let run = self.tree.run(&["def", "--json", position]);
        let Some(first) = run.json().into_iter().next() else { return String::new() };
        let place =
            format!("{}:{}:{}", first["path"].as_str().unwrap(), first["line"], first["column"]);
        let definition = self.definitions.iter().find(|(_, position)| **position == place);
        let label = definition.map_or(&place, |(label, _)| label);
        format!("{label}{}", if first["certain"] == true { "" } else { "?" })
    }

    /// Some fields of each line of a command's JSON.
    fn fields(&self, arguments: &[&str], names: &[&str]) -> Vec<String> {
        let shown =
            |value: &serde_json::Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let lines = self.tree.run(&[arguments, &["--json"]].concat()).json();
        lines
            .iter()
            .map(|line| names.iter().map(|name| shown(&line[name])).collect::<Vec<_>>().join(" "))
            .collect()
    }
}

/// Checks every marked use.
#[track_caller]
fn resolves(files: &[(&str, &str)]) -> Marked {
    let marked = Marked::new(files);
    assert!(!marked.uses.is_empty());
    let answers =
        marked.uses.iter().map(|(label, position)| (position, label, marked.answer(position)));
    let wrong: Vec<_> = answers
        .filter(|(_, label, answer)| *label != answer)
        .map(|(position, label, answer)| format!("{position}: `{answer}`, not `{label}`"))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    marked
}
