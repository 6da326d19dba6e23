//! What TypeScript and JavaScript declare for other files without exporting it.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, ScopeId, Space};
use srcdex_syntax::Kind;

use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::types::{Lookup, Type};
use crate::resolve::typed::unit::{Symbol, Unit};
use crate::site::{FileNumber, Site};
use crate::text::has_word;

fn is_script(unit: &Rc<Unit>) -> bool {
    !unit
        .declared_in(Some(ScopeId::FILE))
        .any(|item| item.has(Flags::EXPORTED) || matches!(item.form, Form::Import | Form::Glob))
}

/// Whether `symbol` is directly in `declare global` or in `declare module "name"`.
fn is_augmentation(symbol: &Symbol) -> bool {
    let block = symbol.unit.owner_of(symbol.scope).filter(|block| block.form == Form::Module);
    block.is_some_and(|block| block.name() == b"global" || block.has(Flags::HIDDEN))
}

/// Whether the file of `site` has `words`. Reading it costs far less than parsing it.
fn mentions(engine: &Engine<'_>, site: &Site, words: &[u8]) -> bool {
    engine.cache.source(site.file).is_some_and(|source| has_word(source.text(), words))
}

fn nearest(engine: &Engine<'_>, file: FileNumber, symbols: Vec<Symbol>) -> Vec<Symbol> {
    engine.nearest(file, symbols, |symbol| symbol.unit.file().unwrap_or(file))
}

/// What `declare global`, files of declarations, and for a script the other scripts, declare.
pub(super) fn global(engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
    let Some(file) = from.file() else { return Lookup::External };
    let sees_scripts = is_script(from);
    let is_typed = |other: FileNumber| engine.cache.path(other).ends_with(b".d.ts");
    let mut sites = engine.sites_named(name, |other| {
        let may_augment = engine.cache.path(other).ends_with(b".ts");
        engine.is_same_project(other, file) && (sees_scripts || may_augment)
    });
    sites.retain(|site| {
        site.container.is_none()
            && !matches!(site.kind, Kind::Property | Kind::Method)
            && (sees_scripts || is_typed(site.file) || mentions(engine, site, b"declare global"))
    });
    let is_global = |symbol: &Symbol| {
        let is_top_level = || {
            let is_seen = sees_scripts || symbol.unit.file().is_some_and(is_typed);
            symbol.scope == ScopeId::FILE && is_seen && is_script(&symbol.unit)
        };
        let block = symbol.unit.owner_of(symbol.scope);
        symbol.unit.rules.features().name == from.rules.features().name
            && from.rules.accepts(symbol, space)
            && (block.is_some_and(|block| block.name() == b"global") || is_top_level())
    };
    let globals: Vec<Symbol> =
        sites.iter().filter_map(|site| engine.symbol_of(site)).filter(is_global).collect();
    // Which scripts a page loads is not known.
    let is_in_page = |symbol: &Symbol| {
        !is_augmentation(symbol) && symbol.unit.file().is_some_and(|other| !is_typed(other))
    };
    if globals.iter().any(is_in_page) {
        engine.doubt();
    }
    Lookup::of_symbols(nearest(engine, file, globals)).or_else(|| Lookup::External)
}

/// The member that another file adds to an interface of the same name as `receiver`.
pub(super) fn augmented_member(engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
    let (Some(instance), Some(file)) = (receiver.applied(), access.from.file()) else {
        return Lookup::Unknown;
    };
    if instance.symbol.name().is_empty() || access.is_static {
        return Lookup::Unknown;
    }
    let mut sites = engine.sites_named(access.name, |other| engine.is_same_project(other, file));
    sites.retain(|site| site.is_directly_in(instance.symbol.name()));
    let arguments = engine.arguments_of(instance);
    let members = sites.iter().filter_map(|site| engine.symbol_of(site)).filter_map(|member| {
        let addition = member.owner().filter(is_augmentation)?;
        Some(engine.own_members(&engine.apply(&addition.into(), &arguments), access))
    });
    members.map(Lookup::of_symbols).find(Lookup::is_found).unwrap_or_default()
}

/// The interfaces of the project that list the elements of JSX.
pub(super) fn intrinsic_elements(engine: &Engine<'_>, from: &Rc<Unit>) -> Vec<Symbol> {
    let Some(file) = from.file() else { return Vec::new() };
    let sites =
        engine.sites_named(b"IntrinsicElements", |other| engine.is_same_project(other, file));
    let tables = sites.iter().filter_map(|site| engine.symbol_of(site));
    let tables: Vec<Symbol> = tables.filter(|table| table.form == Form::Interface).collect();
    // Which of them the compiler is told to use is not read.
    if tables.len() > 1 {
        engine.doubt();
    }
    tables
}
