//! Whether an answer is the compiler's symbol.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;

use super::answers::{Answer, Listing, Reply};
use super::cache::{Cache, Part};
use super::findings::{Declaration, Origin, Position, Use, starts_with_name};

/// The files that are worth a parse of their own.
const EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "inc"];

/// A use, srcdex's reply, and the rank from 0 of the first right answer in each of its lists.
pub struct Outcome<'a> {
    pub used: &'a Use,
    pub reply: &'a Reply,
    pub by_position: Option<usize>,
    pub by_name: Option<usize>,
    /// `None` if `refs` was not run for it.
    pub listing: Option<Listing>,
}

/// Works in rounds, so that no file is parsed for an answer that follows a right one.
pub fn grade<'a>(
    tree: &Path,
    cache: Option<&Cache<'_>>,
    record_prefixes: &[String],
    uses: &'a [Use],
    replies: &'a [Reply],
) -> Result<Vec<Outcome<'a>>> {
    let mut grader =
        Grader { tree, record_prefixes, declarations: HashMap::new(), wanted: BTreeSet::new() };
    loop {
        let outcomes = uses.iter().zip(replies).map(|(used, reply)| Outcome {
            used,
            reply,
            by_position: grader.rank(used, &reply.by_position),
            by_name: grader.rank(used, &reply.by_name),
            listing: None,
        });
        let outcomes = outcomes.collect();
        let files = Vec::from_iter(std::mem::take(&mut grader.wanted));
        let Some(cache) = cache.filter(|_| !files.is_empty()) else { return Ok(outcomes) };
        cache.collect(Part::Declarations, &files)?;
        for file in files {
            let declarations = cache.read(Part::Declarations, &file)?.unwrap_or_default();
            grader.declarations.insert(file, declarations);
        }
    }
}

struct Grader<'a> {
    tree: &'a Path,
    record_prefixes: &'a [String],
    declarations: HashMap<String, Vec<Declaration>>,
    /// The files whose declarations the last round lacked.
    wanted: BTreeSet<String>,
}

impl Grader<'_> {
    /// Whether `answer` is an entry of the X-macro list that is invoked at `place`. The compiler
    /// puts every name that a list makes at that invocation.
    fn is_entry(&self, answer: &Answer, place: &Position) -> bool {
        let read = |path: &str| std::fs::read_to_string(self.tree.join(path)).unwrap_or_default();
        let text = read(&answer.place.path);
        let lines: Vec<&str> = text.lines().take(answer.place.line - 1).collect();
        let head = lines.iter().rev().take_while(|line| line.ends_with('\\')).last();
        let list = head.and_then(|head| head.split_once("define ")?.1.split_once('('));
        list.is_some_and(|(list, _)| {
            let invoking = read(&place.path);
            invoking.lines().nth(place.line - 1).is_some_and(|line| line.contains(list))
        })
    }
    fn rank(&mut self, used: &Use, answers: &[Answer]) -> Option<usize> {
        for (rank, answer) in answers.iter().enumerate() {
            let is_declared = used.places.iter().any(|place| {
                self.is_at(answer, place)
                    || answer.name == used.name && self.is_entry(answer, place)
            });
            if is_declared || self.is_record(used, answer) || declares_module(used, answer) {
                return Some(rank);
            }
            if !may_be_elsewhere(used, answer) {
                continue;
            }
            let Some(declarations) = self.declarations.get(&answer.place.path) else {
                self.wanted.insert(answer.place.path.clone());
                return None;
            };
            let mut same_symbol = declarations.iter().filter(|other| other.usr == used.usr);
            if same_symbol.any(|declaration| self.is_at(answer, &declaration.place)) {
                return Some(rank);
            }
        }
        None
    }

    /// A name that a macro generates is not in the text, so any column of the macro's line matches.
    fn is_at(&self, answer: &Answer, place: &Position) -> bool {
        let is_written = || {
            let text = std::fs::read(self.tree.join(&place.path)).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            let line = text.lines().nth(place.line - 1).unwrap_or_default();
            let from_column: String = line.chars().skip(place.column - 1).collect();
            starts_with_name(from_column.as_bytes(), &answer.name)
        };
        (&answer.place.path, answer.place.line) == (&place.path, place.line)
            && (answer.place.column == place.column || !is_written())
    }

    /// Whether `answer` is the TableGen record from which the symbol was generated.
    fn is_record(&self, used: &Use, answer: &Answer) -> bool {
        let prefix = answer.name.strip_suffix(&used.name);
        used.origin == Origin::Generated
            && matches!(answer.kind.as_deref(), Some("def" | "defm"))
            && prefix.is_some_and(|prefix| {
                prefix.is_empty() || self.record_prefixes.iter().any(|allowed| allowed == prefix)
            })
    }
}

/// Whether `answer` is the `mod NAME;` of the file that rust-analyzer gives for a module.
fn declares_module(used: &Use, answer: &Answer) -> bool {
    let folder = Path::new(&answer.place.path).parent().unwrap_or(Path::new(""));
    let is_its_file = |place: &Position| {
        let path = Path::new(&place.path);
        let name = &answer.name;
        (place.line, place.column) == (1, 1)
            && path.starts_with(folder)
            && (path.ends_with(format!("{name}.rs")) || path.ends_with(format!("{name}/mod.rs")))
    };
    answer.kind.as_deref() == Some("module") && used.places.iter().any(is_its_file)
}

/// Whether the answer's file has to be parsed, to see if it declares the same symbol.
///
/// Only a namespace has two definitions. Any other second one, as in a test that imitates a class,
/// has the same USR and is still another symbol.
fn may_be_elsewhere(used: &Use, answer: &Answer) -> bool {
    let extension = answer.place.path.rsplit('.').next().unwrap_or_default();
    let container = answer.container.as_deref().unwrap_or_default();
    let owner = container.split('<').next().and_then(|name| name.rsplit("::").next());
    // The USR of what only one file can see starts with that file's name.
    used.usr.starts_with("c:@")
        && (!used.is_defined || used.kind == "Namespace")
        && answer.name == used.name
        && EXTENSIONS.contains(&extension)
        && used.usr.contains(owner.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_lacks_a_definition_may_have_it_elsewhere() {
        let check = |is_defined, usr: &str, path: &str, container: &str| {
            let used = Use {
                position: Position { path: "main.cpp".into(), line: 1, column: 1 },
                name: "brew".into(),
                is_local: false,
                is_defined,
                kind: "Method".into(),
                origin: Origin::Tree,
                usr: usr.into(),
                places: Vec::new(),
            };
            let answer = Answer {
                place: Position { path: path.into(), line: 5, column: 11 },
                name: "brew".into(),
                kind: Some("function".into()),
                container: Some(container.into()),
                is_certain: true,
            };
            may_be_elsewhere(&used, &answer)
        };
        assert!(check(false, "c:@S@Pot@F@brew#", "pot.cpp", "Pot"));
        assert!(!check(true, "c:@S@Pot@F@brew#", "pot.cpp", "Pot"));
        assert!(!check(false, "c:@S@Pot@F@brew#", "urn.cpp", "Urn"));
        assert!(!check(false, "c:@S@Pot@F@brew#", "pot.py", "Pot"));
        assert!(!check(false, "c:main.cpp@F@brew#", "other/main.cpp", ""));
    }
}
