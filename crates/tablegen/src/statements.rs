//! Running statements, which makes the records.

use std::sync::Arc;

use crate::fields::Record;
use crate::scope::{Lazy, Scope};
use crate::syntax::{Assignment, Definition, Name, Parent, RecordName, Statement};
use crate::value::Value;
use crate::{Place, RecordId, Records};

/// Many times what the largest target of LLVM has.
const MAX_RECORDS: usize = 2_000_000;

pub(crate) struct Multiclass {
    head: Arc<Definition>,
    body: Arc<[Statement]>,
    scope: Scope,
    lets: Option<Arc<Lets>>,
}

/// One `let ... in`, and those around it.
pub(crate) struct Lets {
    pub assignments: Arc<[Assignment]>,
    pub scope: Scope,
    pub outer: Option<Arc<Lets>>,
}

/// A `defm` that is being run, or a multiclass that inherits from another.
pub(crate) struct Instantiation {
    /// `None` for the latter.
    pub place: Option<Place>,
    /// Those of its parents that are classes apply to every record.
    pub definition: Arc<Definition>,
    pub scope: Scope,
    pub context: Context,
}

/// What surrounds a statement.
#[derive(Clone, Default)]
pub(crate) struct Context {
    pub lets: Option<Arc<Lets>>,
    instantiation: Option<Arc<Instantiation>>,
    /// `NAME`, inside a multiclass.
    prefix: Option<Arc<str>>,
    /// Whether it is under a condition that is not known.
    pub is_guess: bool,
}

impl Context {
    /// The outermost first.
    pub fn instantiations(&self) -> Vec<Arc<Instantiation>> {
        let outer = |inner: &Arc<Instantiation>| inner.context.instantiation.clone();
        let mut all: Vec<_> = std::iter::successors(self.instantiation.clone(), outer).collect();
        all.reverse();
        all
    }
}

impl Records {
    pub(crate) fn run(&mut self, statements: &[Statement], mut scope: Scope, context: &Context) {
        let is_top_level = self.depth == 0;
        self.nested(|records| {
            for statement in statements {
                match statement {
                    Statement::Defvar(name, value) if is_top_level => {
                        let scope =
                            Scope::default().with(vec![(*name, Lazy::new(value, Some(&scope)))]);
                        records.globals.insert(*name, scope);
                    }
                    Statement::Defvar(name, value) => {
                        scope = scope.with(vec![(*name, Lazy::new(value, Some(&scope)))]);
                    }
                    _ => records.run_one(statement, &scope, context),
                }
            }
        });
    }

    fn run_one(&mut self, statement: &Statement, scope: &Scope, context: &Context) {
        match statement {
            Statement::Class(name, definition) => {
                self.define_class(*name, definition, scope, context)
            }
            Statement::Multiclass(name, head, body) => {
                let multiclass = Multiclass {
                    head: head.clone(),
                    body: body.clone(),
                    scope: scope.clone(),
                    lets: context.lets.clone(),
                };
                self.multiclasses.insert(*name, multiclass.into());
            }
            Statement::Def(name, definition) => {
                let Some(name) = self.record_name(name.as_ref(), scope, context) else { return };
                let is_taken = self.by_name.contains_key(&name);
                let Some(record) = self.add_record(name.clone(), definition, scope, context) else {
                    return;
                };
                if !name.is_empty() && !is_taken {
                    self.by_name.insert(name, record);
                }
                self.open_sets.iter_mut().for_each(|set| set.push(Value::Record(record)));
            }
            // What an anonymous `defm` makes has names that nothing can use.
            Statement::Defm(None, _) => {}
            Statement::Defm(name, definition) => {
                let Some(name) = self.record_name(name.as_ref(), scope, context) else { return };
                self.instantiate(definition, definition.place.clone(), name, scope, context);
            }
            Statement::Defset(name, body) => {
                self.open_sets.push(Vec::new());
                self.run(body, scope.clone(), context);
                let set = self.open_sets.pop().into_iter().flatten().collect();
                self.globals.insert(*name, Scope::default().with_value(*name, set));
            }
            Statement::Foreach(_, _, body) | Statement::Let(_, body) if !self.may_define(body) => {}
            Statement::Foreach(variable, values, body) => {
                let values = self.value_of(values, scope);
                self.is_complete &= values.list().is_some();
                for value in values.list().unwrap_or_default() {
                    self.run(body, scope.with_value(*variable, value.clone()), context);
                }
            }
            Statement::If(_, if_true, if_false)
                if !self.may_define(if_true) && !self.may_define(if_false) => {}
            Statement::If(condition, if_true, if_false) => {
                match self.value_of(condition, scope).truth() {
                    Some(holds) => {
                        self.run(if holds { if_true } else { if_false }, scope.clone(), context)
                    }
                    None => {
                        let guessed = Context { is_guess: true, ..context.clone() };
                        self.run(if_true, scope.clone(), &guessed);
                        self.run(if_false, scope.clone(), &guessed);
                    }
                }
            }
            Statement::Let(assignments, body) => {
                let lets = Lets {
                    assignments: assignments.clone(),
                    scope: scope.clone(),
                    outer: context.lets.clone(),
                };
                self.run(
                    body,
                    scope.clone(),
                    &Context { lets: Some(lets.into()), ..context.clone() },
                );
            }
            Statement::Defvar(..) => {}
        }
    }

    /// Whether running `statements` may matter. Anonymous records do only in a `defset`.
    fn may_define(&self, statements: &[Statement]) -> bool {
        statements.iter().any(|statement| match statement {
            Statement::Def(None, _) => !self.open_sets.is_empty(),
            Statement::Defm(None, _) | Statement::Defvar(..) => false,
            Statement::Foreach(_, _, body) | Statement::Let(_, body) => self.may_define(body),
            Statement::If(_, if_true, if_false) => {
                self.may_define(if_true) || self.may_define(if_false)
            }
            _ => true,
        })
    }

    /// `None` if the statement is to be left out.
    fn record_name(
        &mut self,
        name: Option<&RecordName>,
        scope: &Scope,
        context: &Context,
    ) -> Option<Arc<str>> {
        let Some(name) = name else { return (!self.open_sets.is_empty()).then(Arc::default) };
        let written = self.name_of(&name.value, scope);
        let text = self.pasted(&written);
        self.is_complete &= text.is_some();
        match &context.prefix {
            Some(prefix) if !name.is_whole => Some([&**prefix, &text?].concat().into()),
            _ => text,
        }
    }

    pub(crate) fn add_record(
        &mut self,
        name: Arc<str>,
        definition: &Arc<Definition>,
        scope: &Scope,
        context: &Context,
    ) -> Option<RecordId> {
        if self.records.len() >= MAX_RECORDS {
            self.steps = u32::MAX;
            return None;
        }
        let id = RecordId(self.records.len() as u32);
        self.records.push(Record {
            name,
            definition: definition.clone(),
            scope: scope.in_record(id),
            context: context.clone(),
            layers: None,
        });
        Some(id)
    }

    /// Runs the multiclasses among the parents of `definition`, with `name` as their `NAME`.
    fn instantiate(
        &mut self,
        definition: &Arc<Definition>,
        place: Option<Place>,
        name: Arc<str>,
        scope: &Scope,
        context: &Context,
    ) {
        for (position, parent) in definition.parents.iter().enumerate() {
            let Some(multiclass) = self.multiclass_of(parent, position) else {
                self.is_complete &= position > 0;
                break;
            };
            let inner = multiclass.scope.applied(&multiclass.head, parent, scope, name.clone());
            let instantiation = Instantiation {
                place: place.clone().map(|own| parent.later_place.clone().unwrap_or(own)),
                definition: definition.clone(),
                scope: scope.clone(),
                context: context.clone(),
            };
            let context = Context {
                lets: multiclass.lets.clone(),
                instantiation: Some(instantiation.into()),
                prefix: Some(name.clone()),
                is_guess: context.is_guess,
            };
            if !multiclass.head.parents.is_empty() {
                self.nested(|records| {
                    records.instantiate(&multiclass.head, None, name.clone(), &inner, &context)
                });
            }
            self.run(&multiclass.body, inner, &context);
        }
    }

    /// After the first parent of a `defm`, a class wins over a multiclass of its name.
    fn multiclass_of(&self, parent: &Parent, position: usize) -> Option<Arc<Multiclass>> {
        let is_class = position > 0 && self.classes.contains_key(&parent.name);
        self.multiclasses.get(&parent.name).filter(|_| !is_class).cloned()
    }

    /// The value of the top-level variable or set `name`.
    pub(crate) fn global(&mut self, name: Name) -> Option<Value> {
        let scope = self.globals.get(&name)?.clone();
        self.variable(name, &scope)
    }
}
