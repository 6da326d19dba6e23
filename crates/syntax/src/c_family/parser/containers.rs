//! Resolves the container of a definition from its scope and qualifiers.

use super::name::Name;
use super::{Parser, Scope, ScopeKind};
use crate::Kind;
use crate::c_family::token::Tag;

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
            // A qualifier may repeat its enclosing namespace.
            let repeats = at == name.start
                && self.containers.kind(container) == Some(Kind::Namespace)
                && self.containers.is_named(container, self.word(at));
            if self.tag(at) == Tag::Word && !repeats {
                container = self.containers.child(container, "::", self.word(at), None);
            }
            at = self.after_angles(at + 1);
        }
        container
    }

    /// The scope inside the latest definition.
    pub(super) fn inside_latest(&mut self, kind: ScopeKind) -> Scope {
        let container = self.definitions.last().and_then(|latest| {
            self.containers.child(latest.container, "::", latest.name(self.text), Some(latest.kind))
        });
        Scope { kind, container }
    }
}
