//! From declarations to the definitions that the index stores.

use foldhash::HashSet;
use srcdex_syntax::{Analysis, ContainerInterner, Definition, Kind, Language, Span};

use crate::{Declaration, Flags, Form, Scope, ScopeKind, Summary};

/// Adds the definitions of `summary` to `analysis`.
pub(crate) fn list(language: Language, text: &[u8], summary: &Summary, analysis: &mut Analysis) {
    let separator = if language.name() == "rust" { "::" } else { "." };
    let defines_by_assignment = language.name() == "python";
    let mut containers = ContainerInterner::default();
    let mut assigned = HashSet::default();
    // For each declaration, the container of what it holds. An owner comes before its members.
    let mut inner_containers: Vec<Option<u32>> = Vec::with_capacity(summary.declarations.len());
    let mut definitions = Vec::with_capacity(summary.declarations.len());
    for declaration in &summary.declarations {
        let scope = &summary[declaration.scope];
        let container = scope.owner.and_then(|owner| *inner_containers.get(owner.0 as usize)?);
        let name = &text[declaration.name.range()];
        let kind = declaration.kind.map(|kind| refine(kind, scope));
        let is_container = declaration.form == Form::Package
            || declaration.body.is_some() && (kind.is_some() || declaration.form == Form::Impl);
        inner_containers.push(match is_container {
            true => containers.child(container, separator, name, kind),
            false => container,
        });
        let Some(kind) = kind.filter(|_| !name.is_empty()) else { continue };
        if defines_by_assignment && matches!(kind, Kind::Local | Kind::Argument | Kind::Field) {
            let is_first = assigned.insert((declaration.scope, name));
            if !is_first && (kind == Kind::Local || declaration.flags.contains(Flags::HIDDEN)) {
                continue;
            }
        }
        definitions.push(Definition { container, ..definition(declaration, kind) });
    }
    definitions.sort_by_key(|definition| definition.span.start);
    analysis.containers = containers.finish(&mut definitions);
    analysis.definitions = definitions;
}

fn refine(kind: Kind, scope: &Scope) -> Kind {
    match kind {
        Kind::Function if scope.kind == ScopeKind::Members => Kind::Method,
        Kind::Variable if scope.kind == ScopeKind::Members => Kind::Field,
        Kind::Variable | Kind::Constant if scope.is_in_function => Kind::Local,
        _ => kind,
    }
}

fn definition(
    &Declaration { name, extent, signature, .. }: &Declaration,
    kind: Kind,
) -> Definition {
    let end = extent.end.max(name.end).max(signature.end);
    let extent = Span { start: extent.start.min(name.start), end };
    let has_signature = name.end <= signature.start && signature.start < signature.end;
    Definition {
        signature: has_signature.then_some(signature),
        ..Definition::new(name, kind, extent)
    }
}
