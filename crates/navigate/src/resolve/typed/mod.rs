//! Resolving names by scopes, modules and types: Go, Rust, Java, Kotlin, C#, Python, TypeScript
//! and JavaScript.
//!
//! The core works on each file's summary, backwards from the name: a member needs the type of its
//! receiver, which needs the meaning of other names. [`rules`] has what differs between languages.
//! An outline of each standard library, in `libraries`, carries types through collections and the
//! like. Whatever rests on a heuristic calls `Engine::doubt`, and becomes a guess.

mod calls;
mod denotation;
mod engine;
mod expected;
mod generics;
mod manifests;
mod members;
mod narrowing;
mod overloads;
mod queries;
mod relatives;
mod rules;
mod scopes;
mod types;
mod unit;
mod values;

use std::rc::Rc;

use srcdex_summary::{Flags, Form, Node, ScopeId, Space};
use srcdex_syntax::{Kind, Language};

use self::calls::Call;
use self::engine::Engine;
use self::scopes::Use;
use self::types::{Entity, Lookup, Module};
use self::unit::{Expression, Symbol};
use super::guess::Guesser;
use super::{Alias, Certainty, LanguageResolver, Resolved};
use crate::cache::FileCache;
use crate::languages::is_record;
use crate::occurrence::Occurrence;
use crate::site::{FileNumber, Site};

/// Whether the names of `language` are resolved here.
pub(crate) fn includes(language: Language) -> bool {
    rules::of(language).is_some() || language.embeds_code()
}

pub(super) struct TypedResolver<'a> {
    engine: Engine<'a>,
    guesser: Rc<Guesser<'a>>,
}

impl<'a> LanguageResolver<'a> for TypedResolver<'a> {
    fn resolve(&self, occurrence: &Occurrence<'a>) -> Resolved {
        self.engine.queries.reset();
        let uses = self.uses_at(occurrence);
        let resolved = match uses.first() {
            Some(expression) => self.resolve_expression(expression),
            None if occurrence.source.language().is_keyword(occurrence.name()) => {
                return Resolved::default();
            }
            None => self.resolve_outside_summary(occurrence),
        };
        if !resolved.sites.is_empty() || resolved.certainty != Certainty::Guess {
            let mut resolved = resolved;
            resolved
                .related
                .extend(uses.iter().skip(1).flat_map(|other| self.resolve_expression(other).sites));
            // The shorthand `{ size }` declares a property too.
            let property =
                self.declaration_at(occurrence).filter(|declared| declared.has(Flags::EMBEDDED));
            resolved.related.extend(property.and_then(|property| self.site_of(&property)));
            return resolved;
        }
        // A key or a parameter that the index does not list is its own definition.
        let declared =
            self.declaration_at(occurrence).filter(|declared| declared.form != Form::Import);
        match declared.and_then(|declared| self.site_of(&declared)) {
            Some(site) => self.as_own_definition(&uses, site),
            None => self.guess(occurrence, uses.first()),
        }
    }

    fn resolve_definition(&self, occurrence: &Occurrence<'a>, site: Site) -> Resolved {
        self.engine.queries.reset();
        let uses = self.uses_at(occurrence);
        let Some(expression) = uses.first() else {
            let first = self
                .declaration_at(occurrence)
                .and_then(|variable| self.first_assignment(&variable));
            return Resolved::of([first.unwrap_or(site)]);
        };
        let mut used = self.resolve_expression(expression);
        used.related
            .extend(uses.iter().skip(1).flat_map(|other| self.resolve_expression(other).sites));
        let is_key = matches!(expression.node(), Node::Key { .. });
        // A key is a member of what its context expects, and `impl Type` only uses the type.
        let declares = self.declaration_at(occurrence).is_some();
        if used.certainty == Certainty::External && (site.kind == Kind::Implementation || !declares)
        {
            return used;
        }
        if used.sites.is_empty() || used.sites.contains(&site) {
            return self.as_own_definition(&uses, site);
        }
        let declares_anew =
            self.declaration_at(occurrence).is_some_and(|declared| !declared.has(Flags::HIDDEN));
        if declares_anew && !is_key && site.kind != Kind::Implementation {
            used.related.push(site);
        }
        used
    }

    fn direct_bases(&self, record: &Site) -> Vec<Site> {
        self.sites_of(self.symbol_at(record).map(|class| self.engine.direct_bases(&class)))
    }

    fn derived_types(&self, base: &Site) -> Option<Vec<Site>> {
        let base = self.symbol_at(base)?;
        Some(self.sites_of(Some(base.unit.rules.derived_types(&self.engine, &base)?)))
    }

    fn owner(&self, method: &Site) -> Option<Site> {
        self.site_of(&self.engine.class_of(&self.symbol_at(method)?)?)
    }

    fn method_in(&self, record: &Site, method: &Site) -> Option<Option<Site>> {
        let found = self.symbol_at(record).zip(self.symbol_at(method));
        Some(
            found.and_then(|(class, method)| {
                self.site_of(&self.engine.counterpart(&class, &method)?)
            }),
        )
    }

    fn aliases(&self, file: FileNumber) -> Vec<Alias> {
        let Some(unit) = self.engine.unit(file) else { return Vec::new() };
        let imports = unit.summary.declarations().map(|id| unit.symbol(id));
        let renamed = imports.filter(|import| import.form == Form::Import).filter_map(|import| {
            let path = import.value().filter(|path| path.name() != import.name())?;
            self.engine.queries.reset();
            Some(Alias {
                name: import.name().to_vec(),
                sites: self.resolve_expression(&path).sites,
            })
        });
        renamed.collect()
    }

    fn evict(&self) {
        self.engine.evict();
    }
}

impl<'a> TypedResolver<'a> {
    pub fn new(cache: Rc<FileCache<'a>>, guesser: Rc<Guesser<'a>>) -> Self {
        TypedResolver { engine: Engine::new(cache), guesser }
    }

    fn uses_at(&self, occurrence: &Occurrence<'a>) -> Vec<Expression> {
        let Some(unit) = self.engine.unit(occurrence.source.file) else { return Vec::new() };
        unit.summary.uses_at(occurrence.span.start).map(|node| unit.expression(node)).collect()
    }

    fn declaration_at(&self, occurrence: &Occurrence<'a>) -> Option<Symbol> {
        let unit = self.engine.unit(occurrence.source.file)?;
        Some(unit.symbol(unit.summary.declaration_at(occurrence.span.start)?))
    }

    fn symbol_at(&self, site: &Site) -> Option<Symbol> {
        self.engine.queries.reset();
        self.engine.symbol_of(site)
    }

    /// A declaration that is also a use, of something that was not found. A key may be a member of
    /// a type that its context expects, and a binding that of the value which it takes apart.
    fn as_own_definition(&self, uses: &[Expression], site: Site) -> Resolved {
        let engine = &self.engine;
        let may_be_member = |expression: &Expression| match expression.parent() {
            Some((literal, _)) if matches!(expression.node(), Node::Key { .. }) => {
                engine.has_unread_context(&literal)
            }
            _ => !engine.meaning(expression).is_found(),
        };
        let certainty =
            if uses.iter().any(may_be_member) { Certainty::Ambiguous } else { Certainty::Certain };
        Resolved { certainty, ..Resolved::of([site]) }
    }

    /// The earlier definition of the variable that `variable` only assigns again.
    fn first_assignment(&self, variable: &Symbol) -> Option<Site> {
        let features = variable.unit.rules.features();
        if variable.form == Form::Local && features.has_type_gaps {
            return self.site_of(&variable.clone().first_in_pattern());
        }
        let repeats = variable.is_variable()
            && (features.declares_by_assignment || !features.redeclares_in_scope)
            && variable.name() != b"_";
        let first = variable
            .unit
            .named_in(variable.scope, variable.name())
            .next()
            .filter(|first| repeats && first.is_variable())?;
        self.site_of(&first)
    }

    /// A name without a node: the alias of an import, or a word of a template or an attribute.
    fn resolve_outside_summary(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let Some(unit) = self.engine.unit(occurrence.source.file) else {
            return Resolved::default();
        };
        if let Some(declared) = self.declaration_at(occurrence) {
            return match declared
                .value()
                .filter(|_| declared.form == Form::Import && unit.rules.features().follows_imports)
            {
                Some(path) => self.resolve_expression(&path),
                None => Resolved::of(self.site_of(&declared)),
            };
        }
        if occurrence.before().ends_with(b".") || occurrence.before().ends_with(b"::") {
            return Resolved::default();
        }
        let name = occurrence.name();
        let lookup = self.engine.lookup(Use {
            unit: &unit,
            scope: ScopeId::FILE,
            offset: occurrence.span.start,
            name,
            space: Space::Any,
        });
        Resolved::of(lookup.entities().iter().filter_map(|entity| self.site_of_entity(entity)))
            .guessed()
    }

    fn resolve_expression(&self, expression: &Expression) -> Resolved {
        let engine = &self.engine;
        let (mut lookup, mut is_doubtful) = engine.queries.isolated(|| engine.meaning(expression));
        let mut related = Vec::new();
        if let Some(call) = expression.call().filter(|_| lookup.is_found()) {
            let (callees, is_choice_doubtful) = engine.queries.isolated(|| engine.callees(&call));
            let callees = Lookup::of_symbols(callees.iter().cloned());
            let is_constructed = Call::of(&call).is_some_and(|call| {
                engine.queries.isolated(|| engine.constructed(&call)).0.is_some()
            });
            let is_overloaded = lookup.symbols().all(|candidate| {
                candidate.symbol.form == Form::Function && !candidate.symbol.has(Flags::ACCESSOR)
            }) && lookup.first().is_some();
            let rules = expression.unit.rules;
            // The body of an anonymous class makes it more than a call.
            let has_body =
                Call::of(&call).is_some_and(|call| matches!(call.callee.node(), Node::Same(_)));
            let names_constructor = rules.features().names_constructors && !has_body
                || matches!(expression.name(), b"super" | b"this" | b"base");
            if is_constructed
                && !(names_constructor
                    && callees.symbols().any(|constructor| !constructor.symbol.is_in_library()))
            {
                related = self.sites_in(&callees);
            } else if is_constructed || is_overloaded && callees.is_found() {
                related = if is_constructed { self.sites_in(&lookup) } else { Vec::new() };
                is_doubtful |=
                    is_choice_doubtful && (is_constructed || lookup.entities().len() > 1);
                lookup = callees;
            } else if is_overloaded && rules.features().inherits_overloads {
                // None takes these arguments, so a base outside the index has the one that does.
                return Resolved {
                    certainty: if is_doubtful { Certainty::Guess } else { Certainty::External },
                    ..Resolved::default()
                };
            }
        }
        if let [Entity::Symbol(only)] = lookup.entities() {
            let (presented, is_guess) =
                engine.queries.isolated(|| expression.unit.rules.presented(engine, only));
            is_doubtful |= is_guess;
            lookup = presented.unwrap_or(lookup);
        }
        let is_in_library = |entity: &Entity| match entity {
            Entity::Symbol(applied) => applied.symbol.is_in_library(),
            Entity::Module(module) => matches!(module, Module::Library | Module::Package(_)),
        };
        let mut sites = self.sites_in(&lookup);
        if sites.len() > 1 && lookup.symbols().all(|part| part.symbol.has(Flags::PARTIAL)) {
            // The parts of a class are one symbol. The main one is in the file with the shortest name.
            sites.sort_by_key(|part| engine.cache.path(part.file).len());
            related.extend(sites.split_off(1));
        }
        let is_external = matches!(lookup, Lookup::External)
            || lookup.entities().first().is_some_and(is_in_library);
        let certainty = match (is_doubtful, is_external, sites.len()) {
            (true, ..) => Certainty::Guess,
            (_, true, 0) => Certainty::External,
            (_, true, _) => Certainty::Ambiguous,
            // A package or a folder has no definition to go to.
            (_, _, 0) if lookup.is_found() => Certainty::Ambiguous,
            _ if lookup.entities().iter().any(is_in_library) => Certainty::Ambiguous,
            (_, _, count) => Certainty::of_count(count),
        };
        Resolved { sites, certainty, related, is_cut: false }
    }

    /// The sites of `lookup`, with one for all the declarations that make up one symbol.
    fn sites_in(&self, lookup: &Lookup) -> Vec<Site> {
        let is_same_symbol = |a: &Symbol, b: &Symbol| {
            let are_parts = |flags| a.has(flags) || b.has(flags);
            (a.unit.id, a.scope) == (b.unit.id, b.scope)
                && (a.is_variable() && b.is_variable() && a.unit.rules.features().has_unions
                    || are_parts(Flags::ACCESSOR) && a.unit.rules.features().has_unions
                    || a.has(Flags::OVERLOAD) && a.unit.rules.features().takes_first_overload)
        };
        let mut distinct: Vec<&Entity> = Vec::new();
        for entity in lookup.entities() {
            let mut earlier = distinct.iter().filter_map(|earlier| earlier.symbol());
            if !entity.symbol().is_some_and(|symbol| {
                earlier.any(|earlier| earlier == symbol || is_same_symbol(earlier, symbol))
            }) {
                distinct.push(entity);
            }
        }
        distinct.into_iter().filter_map(|entity| self.site_of_entity(entity)).collect()
    }

    fn sites_of(&self, symbols: Option<Vec<Symbol>>) -> Vec<Site> {
        symbols.iter().flatten().filter_map(|symbol| self.site_of(symbol)).collect()
    }

    fn site_of_entity(&self, entity: &Entity) -> Option<Site> {
        match entity {
            Entity::Symbol(applied) => self.site_of(&applied.symbol),
            Entity::Module(Module::Scope(unit, scope)) => match unit.owner_of(*scope) {
                Some(module) => self.site_of(&module),
                None => self.engine.cache.start_of_file(unit.file()?),
            },
            Entity::Module(_) => None,
        }
    }

    fn site_of(&self, symbol: &Symbol) -> Option<Site> {
        let source = self.engine.cache.source(symbol.unit.file()?)?;
        if let Some(listed) = source
            .definition_at(symbol.name.start)
            .filter(|listed| listed.span.start == symbol.name.start && !symbol.name().is_empty())
        {
            return Some(source.site(listed));
        }
        let kind = match symbol.form {
            Form::Constructor if symbol.name().is_empty() => return self.site_of(&symbol.owner()?),
            Form::TypeParameter => Kind::Parameter,
            Form::Parameter => Kind::Argument,
            Form::Label => Kind::Label,
            Form::MacroArgument => Kind::Unknown,
            // The name of an imported package is private to its file.
            Form::Local | Form::Import => Kind::Local,
            Form::Function if symbol.owner().is_some() => Kind::Method,
            Form::Function => Kind::Function,
            Form::Record | Form::Interface => Kind::Class,
            _ if symbol.owner().is_some() => Kind::Property,
            _ if symbol.unit.summary[symbol.scope].is_in_function => Kind::Local,
            _ => Kind::Variable,
        };
        Some(source.implied(symbol.name, kind, symbol.extent))
    }

    /// Ranks all that has the name, by how well it suits the use.
    fn guess(&self, occurrence: &Occurrence<'a>, expression: Option<&Expression>) -> Resolved {
        let is_member = expression.map(|expression| match expression.node() {
            Node::Member { owner, .. } => {
                !matches!(self.engine.type_of(&expression.at(owner)), types::Type::Module(_))
            }
            node => matches!(node, Node::Key { .. }),
        });
        let is_called = expression.is_some_and(|expression| expression.call().is_some());
        let is_path = occurrence.before().ends_with(b"::");
        self.guesser.guess(occurrence, |site| {
            let is_free = site.container_kind().is_none_or(|kind| {
                matches!(kind, Kind::Package | Kind::Module | Kind::Namespace)
                    || kind.opens_scope()
                        && !matches!(site.kind, Kind::Method | Kind::Field | Kind::Property)
            });
            let is_other_sort = !is_path && is_member == Some(is_free);
            let is_other_use =
                is_called != site.is_function() && (is_called || is_member == Some(true));
            // The key of a literal most likely fills in a member that some type declares.
            let is_key = is_member == Some(true) && !site.container_kind().is_some_and(is_record);
            let penalty =
                2 * u32::from(is_other_sort) + 2 * u32::from(is_key) + u32::from(is_other_use);
            (site.kind != Kind::Implementation).then_some(penalty)
        })
    }
}
