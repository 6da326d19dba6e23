//! Whether an answer is the compiler's symbol.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;

use super::answers::{Answer, Reply};
use super::cache::{Cache, Part};
use super::findings::{Declaration, Origin, Position, starts_with_name};
use super::sample::Case;

/// The files that are worth a parse of their own.
const EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "inc"];

/// The rank, from 0, of the first right answer.
pub struct Ranks {
    pub by_position: Option<usize>,
    pub by_name: Option<usize>,
}

pub struct Grader<'a> {
    tree: &'a Path,
    cache: &'a Cache<'a>,
    record_prefixes: &'a [String],
    declarations: HashMap<String, Vec<Declaration>>,
    /// The files whose declarations the last round lacked.
    wanted: BTreeSet<String>,
}

impl<'a> Grader<'a> {
    pub fn new(tree: &'a Path, cache: &'a Cache<'a>, record_prefixes: &'a [String]) -> Grader<'a> {
        Grader {
            tree,
            cache,
            record_prefixes,
            declarations: HashMap::new(),
            wanted: BTreeSet::new(),
        }
    }

    /// Goes in rounds, so that no file is parsed for an answer that follows a right one.
    pub fn grade(mut self, cases: &[Case], replies: &[Reply]) -> Result<Vec<Ranks>> {
        loop {
            let ranks = cases.iter().zip(replies).map(|(case, reply)| Ranks {
                by_position: self.rank(case, &reply.by_position),
                by_name: self.rank(case, &reply.by_name),
            });
            let ranks = ranks.collect();
            let files = Vec::from_iter(std::mem::take(&mut self.wanted));
            if files.is_empty() {
                return Ok(ranks);
            }
            self.cache.collect_declarations(&files)?;
            for file in files {
                let declarations = self.cache.store().read(Part::Declarations, &file)?;
                self.declarations.insert(file, declarations);
            }
        }
    }

    fn rank(&mut self, case: &Case, answers: &[Answer]) -> Option<usize> {
        for (rank, answer) in answers.iter().enumerate() {
            if case.used.places.iter().any(|place| self.is_at(answer, place))
                || self.is_record(case, answer)
            {
                return Some(rank);
            }
            if !may_be_elsewhere(case, answer) {
                continue;
            }
            let Some(declarations) = self.declarations.get(&answer.place.path) else {
                self.wanted.insert(answer.place.path.clone());
                return None;
            };
            if declarations
                .iter()
                .any(|other| other.usr == case.used.usr && self.is_at(answer, &other.place))
            {
                return Some(rank);
            }
        }
        None
    }

    /// A name that a macro makes up is spelled nowhere, so any column of the macro's line will do.
    fn is_at(&self, answer: &Answer, place: &Position) -> bool {
        let is_written = || {
            let text = std::fs::read(self.tree.join(&place.path)).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            let line = text.lines().nth(place.line - 1).unwrap_or_default();
            starts_with_name(
                String::from_iter(line.chars().skip(place.column - 1)).as_bytes(),
                &answer.name,
            )
        };
        (&answer.place.path, answer.place.line) == (&place.path, place.line)
            && (answer.place.column == place.column || !is_written())
    }

    fn is_record(&self, case: &Case, answer: &Answer) -> bool {
        let prefix = answer.name.strip_suffix(&case.used.name);
        case.used.origin == Origin::Generated
            && matches!(&*answer.kind, "def" | "defm")
            && prefix.is_some_and(|prefix| {
                prefix.is_empty() || self.record_prefixes.iter().any(|allowed| allowed == prefix)
            })
    }
}

/// Whether the answer's file has to be parsed, to see if it declares the same symbol.
///
/// Only a namespace has two definitions. Any other second one, as in a test that imitates a class,
/// has the same USR and is still another symbol.
fn may_be_elsewhere(case: &Case, answer: &Answer) -> bool {
    let Case { used, is_defined, .. } = case;
    let extension = answer.place.path.rsplit('.').next().unwrap_or_default();
    let owner = answer.container.split('<').next().and_then(|name| name.rsplit("::").next());
    // The USR of what only one file can see starts with that file's name.
    used.usr.starts_with("c:@")
        && (!is_defined || used.kind == "Namespace")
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
            let used =
                format!("1\t1\tbrew\tother\tMethod\ttree\t{usr}\tpot.h:2:8").parse().unwrap();
            let answer = Answer {
                place: Position { path: path.into(), line: 5, column: 11 },
                name: "brew".into(),
                kind: "function".into(),
                container: container.into(),
                is_certain: true,
            };
            may_be_elsewhere(&Case { file: "main.cpp".into(), used, is_defined }, &answer)
        };
        assert!(check(false, "c:@S@Pot@F@brew#", "pot.cpp", "Pot"));
        assert!(!check(true, "c:@S@Pot@F@brew#", "pot.cpp", "Pot"));
        assert!(!check(false, "c:@S@Pot@F@brew#", "urn.cpp", "Urn"));
        assert!(!check(false, "c:@S@Pot@F@brew#", "pot.py", "Pot"));
        assert!(!check(false, "c:main.cpp@F@brew#", "other/main.cpp", ""));
    }
}
