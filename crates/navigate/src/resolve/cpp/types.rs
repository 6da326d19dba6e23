//! Types, as far as finding members and choosing overloads needs them.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::Kind;
use srcdex_syntax::c_family::Tag;

use super::CppResolver;
use super::code::{Code, Path};
use crate::site::Site;

/// References are left out, and arrays count as pointers.
#[derive(Clone)]
pub(super) struct Type<'a> {
    pub shape: Shape<'a>,
    pub pointers: u8,
    /// Whether the pointee is const, or the type itself if it is not a pointer.
    pub is_const: bool,
    /// Whether it depends on a heuristic, or on a name that was guessed.
    pub is_guess: bool,
}

#[derive(Clone)]
pub(super) enum Shape<'a> {
    /// A class, struct, union or enum.
    Record(Rc<Instance<'a>>),
    /// By its canonical name.
    Builtin(&'static str),
    /// A type that the index does not define, such as those of the standard library.
    External(Rc<External<'a>>),
    /// A function or a lambda, with its result type.
    Callable(Option<Rc<Type<'a>>>),
    /// A parameter of a template, whose argument is not known.
    Parameter,
}

pub(super) struct External<'a> {
    pub name: Vec<u8>,
    pub arguments: Vec<Argument<'a>>,
}

/// A record, alias, function or macro with its arguments, which may be none.
pub(super) struct Instance<'a> {
    pub site: Site,
    pub arguments: Vec<Argument<'a>>,
    /// For a function: the values that it is called with.
    pub values: Vec<Argument<'a>>,
    /// The instance that it is a member of.
    pub outer: Option<Rc<Instance<'a>>>,
}

/// A template argument, or the type of a value in a call.
#[derive(Clone)]
pub(super) enum Argument<'a> {
    Known(Type<'a>),
    Lazy(Rc<LazyType<'a>>),
}

/// A type that is evaluated only if it is needed.
pub(super) struct LazyType<'a> {
    code: Code<'a>,
    tokens: Range<usize>,
    /// Whether the tokens are an expression, whose type is meant.
    is_value: bool,
    cached: OnceCell<Option<Type<'a>>>,
}

impl<'a> Type<'a> {
    pub fn of(shape: Shape<'a>) -> Type<'a> {
        Type { shape, pointers: 0, is_const: false, is_guess: false }
    }

    pub fn builtin(name: &'static str) -> Type<'a> {
        Type::of(Shape::Builtin(name))
    }

    pub fn instance(record: Rc<Instance<'a>>) -> Type<'a> {
        Type::of(Shape::Record(record))
    }

    pub fn named(name: &[u8], arguments: Vec<Argument<'a>>) -> Type<'a> {
        Type::of(Shape::External(Rc::new(External { name: name.to_vec(), arguments })))
    }

    pub fn callable(result: Option<Type<'a>>) -> Type<'a> {
        Type::of(Shape::Callable(result.map(Rc::new)))
    }

    pub fn with_pointers(self, more: usize) -> Type<'a> {
        Type { pointers: self.pointers.saturating_add(more.min(8) as u8), ..self }
    }

    /// The type without any of its pointers.
    pub fn pointee(self) -> Type<'a> {
        Type { pointers: 0, ..self }
    }

    /// Makes it const, unless it is a pointer: then only the pointer would be.
    pub fn const_if(self, is_const: bool) -> Type<'a> {
        Type { is_const: self.is_const || is_const && self.pointers == 0, ..self }
    }

    pub fn guessed_if(self, is_guess: bool) -> Type<'a> {
        Type { is_guess: self.is_guess || is_guess, ..self }
    }

    pub fn record(&self) -> Option<&Rc<Instance<'a>>> {
        if let Shape::Record(instance) = &self.shape { Some(instance) } else { None }
    }

    pub fn external(&self) -> Option<&External<'a>> {
        if let Shape::External(external) = &self.shape { Some(external) } else { None }
    }

    pub fn is_enum(&self) -> bool {
        self.record().is_some_and(|record| record.site.kind == Kind::Enum)
    }

    /// Whether it is a record or an external type, and no pointer to one.
    pub fn is_object(&self) -> bool {
        self.pointers == 0 && matches!(self.shape, Shape::Record(_) | Shape::External(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Builtin("nullptr"))
    }

    /// The arguments of its template.
    pub fn arguments(&self) -> &[Argument<'a>] {
        match &self.shape {
            Shape::Record(instance) => &instance.arguments,
            Shape::External(external) => &external.arguments,
            _ => &[],
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self.shape, Shape::Parameter)
    }
}

impl<'a> Instance<'a> {
    pub fn new(site: Site, arguments: Vec<Argument<'a>>, outer: Option<Rc<Self>>) -> Rc<Self> {
        Rc::new(Instance { site, arguments, values: Vec::new(), outer })
    }

    pub fn plain(site: Site) -> Rc<Self> {
        Instance::new(site, Vec::new(), None)
    }

    /// Itself, and what it is a member of.
    pub fn chain(self: &Rc<Self>) -> impl Iterator<Item = &Rc<Self>> {
        std::iter::successors(Some(self), |instance| instance.outer.as_ref())
    }

    /// Whether neither it nor an outer instance has arguments.
    pub fn is_plain(self: &Rc<Self>) -> bool {
        self.chain().all(|instance| instance.arguments.is_empty() && instance.values.is_empty())
    }
}

impl Argument<'_> {
    /// Whether a value is a temporary or is moved, if its syntax shows that.
    pub fn is_temporary(&self) -> Option<bool> {
        let Argument::Lazy(lazy) = self else { return None };
        let LazyType { code, tokens, .. } = &**lazy;
        let is_move = |path: Path| code.is_standard(path.last) && code.word(path.last) == b"move";
        if code.path(tokens.start).is_some_and(is_move) || code.tag(tokens.start) == Tag::OpenBrace
        {
            return Some(true);
        }
        let is_chain = tokens.clone().all(|at| code.tag(at) == Tag::Word || code.is_access(at));
        (is_chain && code.tag_before(tokens.end) == Tag::Word).then_some(false)
    }
}

impl<'a> Code<'a> {
    /// The template arguments after the word at `word`.
    pub fn template_arguments(&self, word: usize) -> Vec<Argument<'a>> {
        if self.opens_angles(word + 1) { self.lazy_types(word + 1, false) } else { Vec::new() }
    }

    /// The types of the values in the brackets at `open`.
    pub fn values(&self, open: usize) -> Vec<Argument<'a>> {
        self.lazy_types(open, true)
    }

    /// The items in the brackets at `open`, as expressions if `is_value` and else as types.
    pub fn lazy_types(&self, open: usize, is_value: bool) -> Vec<Argument<'a>> {
        let lazy =
            |tokens| LazyType { code: self.clone(), tokens, is_value, cached: OnceCell::new() };
        self.items(open).into_iter().map(|tokens| Argument::Lazy(Rc::new(lazy(tokens)))).collect()
    }
}

impl<'a> CppResolver<'a> {
    pub(super) fn argument(&self, argument: &Argument<'a>) -> Option<Type<'a>> {
        let LazyType { code, tokens, is_value, cached } = match argument {
            Argument::Known(evaluated) => return Some(evaluated.clone()),
            Argument::Lazy(lazy) => &**lazy,
        };
        if let Some(evaluated) = cached.get() {
            return evaluated.clone();
        }
        // The evaluation may come back to this argument, so it cannot run inside `get_or_init`.
        let evaluate = if *is_value { Self::type_of } else { Self::parse_type };
        let evaluated = evaluate(self, code, tokens.clone());
        cached.get_or_init(|| evaluated).clone()
    }

    pub(super) fn argument_at(&self, template: &Type<'a>, index: usize) -> Option<Type<'a>> {
        Some(self.argument(template.arguments().get(index)?)?.guessed_if(template.is_guess))
    }
}
