//! Interns the qualified names of the namespaces, types and functions that enclose definitions.

use std::collections::HashMap;

use crate::{Container, Definition, Kind};

/// Longer names are not recorded, because every nested container would repeat them.
const MAX_NAME_BYTES: usize = 512;

/// The containers of a text, while it is analysed.
#[derive(Default)]
pub struct ContainerInterner {
    list: Vec<Container>,
    /// The types and namespaces, which may be reopened or named by a qualifier.
    by_name: HashMap<String, u32>,
}

impl ContainerInterner {
    /// The container `word` inside `parent`. With no `kind`, an existing one of any kind is reused.
    pub fn child(
        &mut self,
        parent: Option<u32>,
        separator: &str,
        word: &[u8],
        kind: Option<Kind>,
    ) -> Option<u32> {
        let outer = parent.map_or("", |index| &self.list[index as usize].name);
        if word.is_empty() || outer.len() + word.len() > MAX_NAME_BYTES {
            return parent;
        }
        let separator = if outer.is_empty() { "" } else { separator };
        let name = [outer, separator, &String::from_utf8_lossy(word)].concat();
        let index = self.list.len() as u32;
        if !kind.is_some_and(Kind::opens_scope) {
            if let Some(&existing) = self.by_name.get(&name)
                && kind.is_none_or(|kind| kind == self.list[existing as usize].kind)
            {
                return Some(existing);
            }
            self.by_name.insert(name.clone(), index);
        }
        self.list.push(Container { name, kind: kind.unwrap_or(Kind::Class) });
        Some(index)
    }

    pub(crate) fn kind(&self, container: Option<u32>) -> Option<Kind> {
        container.map(|index| self.list[index as usize].kind)
    }

    /// Whether `word` is the unqualified name of `container`.
    pub(crate) fn is_named(&self, container: Option<u32>, word: &[u8]) -> bool {
        let outer = container
            .and_then(|index| self.list[index as usize].name.as_bytes().strip_suffix(word));
        outer.is_some_and(|outer| outer.is_empty() || outer.ends_with(b"::"))
    }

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
}
