//! A summarised file, and handles to its declarations and expressions.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;

use srcdex_summary::{
    Declaration, DeclarationId, Flags, Form, List, Node, NodeId, Parent, ScopeId, ScopeKind,
    Summary,
};
use srcdex_syntax::Span;

use super::rules::Rules;
use crate::site::FileNumber;

/// How many alternatives of a pattern are compared.
const MAX_ALTERNATIVES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum UnitId {
    File(FileNumber),
    /// The outline of a standard library, by the name of its rules.
    Library(&'static str),
}

pub(super) struct Unit {
    pub id: UnitId,
    pub rules: &'static dyn Rules,
    /// The code, at the offsets that it has in its file.
    pub text: Cow<'static, [u8]>,
    pub summary: Summary,
}

impl Unit {
    /// `None` for a library.
    pub fn file(&self) -> Option<FileNumber> {
        match self.id {
            UnitId::File(file) => Some(file),
            UnitId::Library(_) => None,
        }
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn symbol(self: &Rc<Self>, id: DeclarationId) -> Symbol {
        Symbol { unit: self.clone(), id }
    }

    pub fn expression(self: &Rc<Self>, id: NodeId) -> Expression {
        Expression { unit: self.clone(), id }
    }

    pub fn expressions(self: &Rc<Self>, list: List) -> Vec<Expression> {
        self.summary.list(list).iter().map(|&id| self.expression(id)).collect()
    }

    /// The declarations of `name` in any scope.
    pub fn named<'u>(self: &'u Rc<Self>, name: &[u8]) -> impl Iterator<Item = Symbol> + use<'u> {
        self.summary.named(&self.text, name).iter().map(|&id| self.symbol(id))
    }

    pub fn named_in<'u>(
        self: &'u Rc<Self>,
        scope: ScopeId,
        name: &[u8],
    ) -> impl DoubleEndedIterator<Item = Symbol> + use<'u> {
        self.summary.named_in(&self.text, scope, name).iter().map(|&id| self.symbol(id))
    }

    pub fn declared_in(self: &Rc<Self>, scope: Option<ScopeId>) -> impl Iterator<Item = Symbol> {
        let ids = scope.map(|scope| self.summary.declared_in(scope)).unwrap_or_default();
        ids.iter().map(|&id| self.symbol(id))
    }

    pub fn owner_of(self: &Rc<Self>, scope: ScopeId) -> Option<Symbol> {
        self.summary[scope].owner.map(|owner| self.symbol(owner))
    }
}

pub(super) type SymbolKey = (UnitId, DeclarationId);

/// A declaration.
#[derive(Clone)]
pub(super) struct Symbol {
    pub unit: Rc<Unit>,
    pub id: DeclarationId,
}

impl Deref for Symbol {
    type Target = Declaration;

    fn deref(&self) -> &Declaration {
        &self.unit.summary[self.id]
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Symbol) -> bool {
        self.key() == other.key()
    }
}

impl Symbol {
    pub fn key(&self) -> SymbolKey {
        (self.unit.id, self.id)
    }

    pub fn name(&self) -> &[u8] {
        self.unit.slice(self.name)
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn is_in_library(&self) -> bool {
        self.unit.file().is_none()
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.form, Form::Variable | Form::Local | Form::Parameter)
    }

    pub fn is_type(&self) -> bool {
        matches!(self.form, Form::Record | Form::Interface | Form::Alias | Form::TypeParameter)
    }

    /// Its declared type.
    pub fn annotation(&self) -> Option<Expression> {
        self.annotation.present().map(|node| self.unit.expression(node))
    }

    pub fn value(&self) -> Option<Expression> {
        self.value.present().map(|node| self.unit.expression(node))
    }

    pub fn bases(&self) -> Vec<Expression> {
        self.unit.expressions(self.bases)
    }

    /// The type or `impl` block that it is a member of.
    pub fn owner(&self) -> Option<Symbol> {
        let is_member = self.unit.summary[self.scope].kind == ScopeKind::Members;
        self.unit.owner_of(self.scope).filter(|_| is_member)
    }

    /// The first binding of this variable, where each alternative of a pattern binds it.
    pub fn first_in_pattern(self) -> Symbol {
        let summary = &self.unit.summary;
        let all = summary.named_in(&self.unit.text, self.scope, self.name());
        let earlier = &all[..all.partition_point(|&id| id < self.id)];
        let is_alternative = |id: &&DeclarationId| {
            summary[**id].form == Form::Local && summary[**id].visible_from == self.visible_from
        };
        let first = earlier.iter().rev().take(MAX_ALTERNATIVES).take_while(is_alternative).last();
        self.unit.symbol(first.copied().unwrap_or(self.id))
    }

    /// Its members or parameters.
    pub fn parts(&self) -> impl Iterator<Item = Symbol> {
        self.unit.declared_in(self.body)
    }

    /// The declarations of `name` in its body.
    pub fn parts_named(&self, name: &[u8]) -> Vec<Symbol> {
        self.body.into_iter().flat_map(|body| self.unit.named_in(body, name)).collect()
    }

    pub fn parameters(&self) -> Vec<Symbol> {
        self.parts().filter(|part| part.form == Form::Parameter).collect()
    }

    /// The type parameters that follow its name.
    pub fn written_type_parameters(&self) -> Vec<Symbol> {
        self.unit.declared_in(self.header).filter(|part| part.form == Form::TypeParameter).collect()
    }
}

pub(super) type ExpressionKey = (UnitId, NodeId);

/// An expression, or a type as it is written.
#[derive(Clone)]
pub(super) struct Expression {
    pub unit: Rc<Unit>,
    pub id: NodeId,
}

impl Expression {
    pub fn key(&self) -> ExpressionKey {
        (self.unit.id, self.id)
    }

    pub fn node(&self) -> Node {
        self.unit.summary[self.id]
    }

    /// Another node of the same file.
    pub fn at(&self, id: NodeId) -> Expression {
        self.unit.expression(id)
    }

    /// The node that a placeholder stands for.
    pub fn direct(&self) -> Expression {
        match self.node() {
            Node::Same(id) => self.at(id),
            _ => self.clone(),
        }
    }

    pub fn scope(&self) -> ScopeId {
        self.unit.summary.scope_of(self.id)
    }

    /// The name that it uses, or nothing.
    pub fn name(&self) -> &[u8] {
        self.unit.slice(self.node().name().unwrap_or_default())
    }

    /// The node that it is an operand of, and its position in that node's list.
    pub fn parent(&self) -> Option<(Expression, usize)> {
        match self.unit.summary.parent_of(self.id) {
            Parent::Node(parent, position) => Some((self.at(parent), position as usize)),
            _ => None,
        }
    }

    /// The call or `new` in which it is the callee.
    pub fn call(&self) -> Option<Expression> {
        let (parent, _) = self.parent()?;
        match parent.node() {
            Node::Apply { base, .. } | Node::Same(base) if base == self.id => parent.call(),
            Node::Call { callee, .. } | Node::New { class: callee, .. } if callee == self.id => {
                Some(parent)
            }
            _ => None,
        }
    }

    /// The function, if it is a lambda.
    pub fn lambda(&self) -> Option<Symbol> {
        let Node::Declared(id) = self.node() else { return None };
        Some(self.unit.symbol(id)).filter(|symbol| symbol.form == Form::Function)
    }
}
