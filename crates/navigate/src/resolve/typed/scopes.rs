//! What a name means: through scopes, imports and globs, or as a member.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, Node, ScopeId, ScopeKind, Space};

use super::engine::Engine;
use super::queries::Slot;
use super::types::{Entity, Lookup, Module, Type};
use super::unit::{Expression, Symbol, Unit};

/// Of more declarations of one name in a scope, the rest are not looked at.
const MAX_NAMESAKES: usize = 256;

/// An unqualified name, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Use<'u> {
    pub unit: &'u Rc<Unit>,
    pub scope: ScopeId,
    pub offset: u32,
    pub name: &'u [u8],
    pub space: Space,
}

/// A path such as `a::b::c`, and then `a::b` and `a`.
fn path_parts(path: &Expression) -> impl Iterator<Item = Expression> {
    let owner_of = |part: &Expression| match part.node() {
        Node::Member { owner, .. } => Some(part.at(owner)),
        _ => None,
    };
    std::iter::successors(Some(path.clone()), owner_of).take(MAX_NAMESAKES)
}

/// Whether a part of `path` before its last is called `wanted`.
fn passes_through(path: &Expression, wanted: &[u8]) -> bool {
    path_parts(path).skip(1).any(|part| match part.node() {
        Node::Name { name, .. } | Node::Member { name, .. } => part.unit.slice(name) == wanted,
        _ => false,
    })
}

impl Engine<'_> {
    /// What `expression` names, with all overloads. Imports are followed.
    pub fn meaning(&self, expression: &Expression) -> Lookup {
        let unit = &expression.unit;
        self.queries.ask(&self.tables.meanings, expression.key(), || match expression.node() {
            Node::Same(inner) | Node::Apply { base: inner, .. } => {
                self.meaning(&expression.at(inner))
            }
            Node::Name { name, space } => {
                let scope = expression.scope();
                self.lookup(Use { unit, scope, offset: name.start, name: unit.slice(name), space })
            }
            Node::Member { owner, name, space } => {
                let owner = expression.at(owner);
                let name = unit.slice(name);
                match owner.node() {
                    Node::Root => self.imported(unit, b"/", name, space, || {
                        unit.rules.root_member(self, unit, name)
                    }),
                    _ => self.member(unit, &self.type_of(&owner), name, space),
                }
            }
            Node::Module(path) => {
                let path = unit.slice(path);
                self.imported(unit, b"\"", path, Space::Type, || {
                    unit.rules.module_at(self, unit, path)
                })
            }
            // A default import.
            Node::Nth(module, _) if matches!(unit.summary[module], Node::Module(_)) => {
                let module = expression.at(module);
                let default = self.member(unit, &self.type_of(&module), b"default", Space::Any);
                default.or_else(|| self.meaning(&module))
            }
            Node::Key { .. } => self.key_meaning(expression),
            Node::Declared(declaration) => Lookup::of_symbols([unit.symbol(declaration)]),
            _ => Lookup::Unknown,
        })
    }

    /// Looks an unqualified name up, from its scope outwards.
    pub fn lookup(&self, used: Use<'_>) -> Lookup {
        let Use { unit, name, space, .. } = used;
        let rules = unit.rules;
        if let Some(special) = rules.special_name(self, used) {
            return special;
        }
        let mut failure = Lookup::Unknown;
        let mut has_left_function = false;
        for scope in unit.summary.scopes_from(used.scope) {
            let kind = unit.summary[scope].kind;
            let found = match kind {
                ScopeKind::Members => rules.member_in_scope(self, used, scope, has_left_function),
                ScopeKind::Module => self.scope_member(unit, scope, name, space, false),
                ScopeKind::Header | ScopeKind::Block => self.local(used, scope),
            };
            match found {
                Lookup::Found(_) => return found,
                // An import decides. A base or a glob from outside only might have the name.
                Lookup::External if unit.named_in(scope, name).next().is_some() => return found,
                Lookup::External => failure = found,
                Lookup::Unknown => {}
            }
            has_left_function |= kind == ScopeKind::Block || kind == ScopeKind::Members;
            if kind == ScopeKind::Module
                && space != Space::Macro
                && !rules.features().sees_outer_modules
            {
                break;
            }
        }
        self.imported(unit, b"", name, space, || rules.global(self, unit, name, space))
            .or_else(|| failure)
    }

    /// The name among the parameters, locals and items of a block.
    fn local(&self, used: Use<'_>, scope: ScopeId) -> Lookup {
        let Use { unit, name, space, offset, .. } = used;
        let rules = unit.rules;
        if rules.features().declares_by_assignment {
            return self.scope_member(unit, scope, name, space, false);
        }
        let all = unit.summary.named_in(&unit.text, scope, name);
        // A block may declare a name any number of times, so find the neighbours by position.
        let earlier = all.partition_point(|&id| unit.summary[id].name.start < offset);
        let window =
            &all[earlier.saturating_sub(MAX_NAMESAKES)..all.len().min(earlier + MAX_NAMESAKES)];
        let is_variable = |symbol: &Symbol| {
            matches!(symbol.form, Form::Local | Form::Parameter | Form::Label)
                && symbol.visible_from <= offset
                && rules.accepts(symbol, space)
        };
        let mut variables = Vec::new();
        if rules.features().redeclares_in_scope {
            // One that is compiled only sometimes does not always hide the one before it.
            for variable in window.iter().rev().map(|&id| unit.symbol(id)).filter(is_variable) {
                let is_conditional = variable.has(Flags::CONDITIONAL);
                variables.push(variable);
                if !is_conditional {
                    break;
                }
            }
            variables = variables.into_iter().map(Symbol::first_in_pattern).collect();
            variables.sort_by_key(|variable| variable.has(Flags::UNUSUAL));
        } else {
            variables.extend(unit.named_in(scope, name).take(MAX_NAMESAKES).find(is_variable));
        }
        if !variables.is_empty() && variables.iter().all(|variable| variable.has(Flags::UNUSUAL)) {
            self.doubt();
        }
        Lookup::of_symbols(variables)
            .or_else(|| match all.is_empty() && unit.named_in(scope, b"").next().is_none() {
                true => Lookup::Unknown,
                false => self.scope_member(unit, scope, name, space, false),
            })
            .or_else(|| rules.implicit_in_block(self, used, scope))
    }

    /// What a module or a block declares or imports as `name`, wherever in it that is asked.
    /// From outside, only what it exports counts.
    pub fn scope_member(
        &self,
        unit: &Rc<Unit>,
        scope: ScopeId,
        name: &[u8],
        space: Space,
        is_outside: bool,
    ) -> Lookup {
        let key = ((unit.id, scope, is_outside), name.into(), space);
        self.queries.ask(&self.tables.scope_members, key, || {
            let rules = unit.rules;
            let is_visible = |symbol: &Symbol| match is_outside {
                true => rules.is_exported(symbol),
                false => !symbol.has(Flags::HIDDEN),
            };
            let is_item = |symbol: &Symbol| match symbol.form {
                Form::Impl
                | Form::Bound
                | Form::Package
                | Form::Local
                | Form::Label
                | Form::MacroArgument => false,
                Form::Parameter => rules.features().declares_by_assignment,
                _ => true,
            };
            let declared = unit.named_in(scope, name).filter(is_item).filter(is_visible);
            self.follow_imports(declared.take(MAX_NAMESAKES), space)
                .or_else(|| rules.shared_in_scope(self, unit, scope, name, space))
                .or_else(|| {
                    let globs = unit.named_in(scope, b"").filter(|glob| glob.form == Form::Glob);
                    let mut globs: Vec<Symbol> = globs.filter(is_visible).collect();
                    globs.sort_by_key(|glob| glob.has(Flags::UNUSUAL));
                    let mut imported =
                        globs.iter().map(|glob| rules.glob_member(self, glob, name, space));
                    let found = Lookup::first_found(&mut imported);
                    // Globs for other systems may offer the name too.
                    if globs.iter().any(|glob| glob.has(Flags::CONDITIONAL)) {
                        let others: Vec<Lookup> = imported.collect();
                        let others = others
                            .iter()
                            .flat_map(Lookup::entities)
                            .filter(|other| !found.entities().contains(other));
                        return Lookup::of(found.entities().iter().chain(others).cloned())
                            .or_else(|| found.clone());
                    }
                    found
                })
        })
    }

    /// Those of `symbols` that are in `space`, with each import replaced by what it names.
    pub fn follow_imports(&self, symbols: impl Iterator<Item = Symbol>, space: Space) -> Lookup {
        let mut entities = Vec::new();
        let mut failure = Lookup::Unknown;
        let mut symbols: Vec<Symbol> = symbols.collect();
        symbols.sort_by_key(|symbol| symbol.has(Flags::UNUSUAL));
        let has_module =
            space == Space::Type && symbols.iter().any(|symbol| symbol.form == Form::Module);
        for symbol in symbols {
            let rules = symbol.unit.rules;
            let Some(path) = symbol
                .value()
                .filter(|_| symbol.form == Form::Import && rules.features().follows_imports)
            else {
                entities
                    .extend(rules.accepts(&symbol, space).then(|| Entity::Symbol(symbol.into())));
                continue;
            };
            // In `use log::log`, the first name is not the import itself.
            if space == Space::Label || self.is_being_resolved(&path) {
                continue;
            }
            // In `mod parse; use parse::parse`, the import needs this lookup, and adds no type.
            if has_module && passes_through(&path, symbol.name()) {
                continue;
            }
            match self.meaning(&path) {
                Lookup::Unknown => self.doubt(),
                Lookup::External => failure = Lookup::External,
                Lookup::Found(imported) => {
                    for entity in imported.iter() {
                        let is_in_space = match entity.symbol() {
                            Some(target) => rules.accepts(target, space),
                            None => rules.accepts_module(space),
                        };
                        if is_in_space && !entities.contains(entity) {
                            entities.push(entity.clone());
                        }
                    }
                }
            }
        }

        if matches!(failure, Lookup::External) && !entities.is_empty() && space != Space::Any {
            self.doubt();
        }
        Lookup::of(entities).or_else(|| failure)
    }

    /// Whether some part of the path `expression` is waiting for the current lookup.
    fn is_being_resolved(&self, expression: &Expression) -> bool {
        let running = path_parts(expression)
            .find(|part| matches!(self.tables.meanings.get(&part.key()), Some(Slot::Running(_))));
        // Asking records the cycle.
        running.map(|part| self.meaning(&part)).is_some()
    }

    /// The module that a declaration of the form `Module` or `Import` stands for.
    pub fn module_of(&self, declaration: &Symbol) -> Type {
        match declaration.body {
            Some(body) => Type::Module(Module::Scope(declaration.unit.clone(), body)),
            None => declaration.unit.rules.module_elsewhere(self, declaration),
        }
    }

    /// The class, trait or `impl` block whose code `scope` is in.
    pub fn enclosing_type(&self, unit: &Rc<Unit>, scope: ScopeId) -> Option<Symbol> {
        let owners = unit.summary.scopes_from(scope).filter_map(|scope| unit.owner_of(scope));
        owners.into_iter().find(|owner| unit.rules.is_self_type(owner))
    }
}
