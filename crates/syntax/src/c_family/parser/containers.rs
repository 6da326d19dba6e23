//! The qualified names of what encloses definitions.

use std::collections::HashMap;

use super::name::Name;
use super::{Parser, Place, Scope};
use crate::c_family::token::Tag;
use crate::{Container, Definition, Kind};

/// A longer name is not recorded, or every function under it would repeat it.
const LONGEST_NAME: usize = 512;

#[derive(Default)]
pub(super) struct Containers {
    list: Vec<Container>,
    /// The types and namespaces, which may be reopened or named by a qualifier.
    by_name: HashMap<String, u32>,
}

impl Containers {
    /// The containers that `definitions` refer to, which are renumbered to match.
    pub fn finish(mut self, definitions: &mut [Definition]) -> Vec<Container> {
        let mut used = Vec::new();
        let mut renumbered = vec![None; self.list.len()];
        for index in definitions.iter_mut().filter_map(|definition| definition.container.as_mut()) {
            let Container { name, kind } = &mut self.list[*index as usize];
            *index = *renumbered[*index as usize].get_or_insert_with(|| {
                used.push(Container { name: std::mem::take(name), kind: *kind });
                used.len() as u32 - 1
            });
        }
        used
    }

    pub fn kind(&self, container: Option<u32>) -> Option<Kind> {
        container.map(|index| self.list[index as usize].kind)
    }

    /// Whether `word` is the unqualified name of `container`.
    pub fn is_named(&self, container: Option<u32>, word: &[u8]) -> bool {
        let outer =
            container.and_then(|i| self.list[i as usize].name.as_bytes().strip_suffix(word));
        outer.is_some_and(|outer| outer.is_empty() || outer.ends_with(b"::"))
    }

    /// The container `word` inside `parent`. With no `kind`, whichever the text has defined.
    pub fn child(&mut self, parent: Option<u32>, word: &[u8], kind: Option<Kind>) -> Option<u32> {
        let outer = parent.map_or("", |index| &self.list[index as usize].name);
        if outer.len() + word.len() > LONGEST_NAME {
            return parent;
        }
        let separator = if outer.is_empty() { "" } else { "::" };
        let name = [outer, separator, &String::from_utf8_lossy(word)].concat();
        let index = self.list.len() as u32;
        if !kind.is_some_and(Kind::opens_scope) {
            if let Some(&known) = self.by_name.get(&name)
                && kind.is_none_or(|kind| kind == self.list[known as usize].kind)
            {
                return Some(known);
            }
            self.by_name.insert(name.clone(), index);
        }
        self.list.push(Container { name, kind: kind.unwrap_or(Kind::Class) });
        Some(index)
    }
}

impl Parser<'_> {
    /// The container of `name` when it is defined in `scope`, qualifiers included.
    #[inline]
    pub(super) fn container_of(&mut self, name: Name, scope: Scope) -> Option<u32> {
        let mut container = scope.container;
        let mut at = name.start;
        if at < name.last && self.tag(at) == Tag::Scope {
            container = None;
        }
        while at < name.last {
            // A qualifier may repeat the namespace that it stands in.
            let repeats = at == name.start
                && self.containers.kind(container) == Some(Kind::Namespace)
                && self.containers.is_named(container, self.word(at));
            if self.tag(at) == Tag::Word && !repeats {
                container = self.containers.child(container, self.word(at), None);
            }
            at = self.after_angles(at + 1);
        }
        container
    }

    /// The scope inside the latest definition.
    pub(super) fn inside_latest(&mut self, place: Place) -> Scope {
        let container = self.definitions.last().and_then(|latest| {
            self.containers.child(latest.container, latest.name(self.text), Some(latest.kind))
        });
        Scope { place, container }
    }
}
