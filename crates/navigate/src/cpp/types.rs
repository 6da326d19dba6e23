//! Types, as far as finding members and choosing overloads needs them.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::c_family::Tag;

use super::code::Code;
use crate::resolver::Resolver;
use crate::source::Site;

/// References are left out, and arrays count as pointers.
#[derive(Clone)]
pub(super) struct Type<'a> {
    pub shape: Shape<'a>,
    pub pointers: u8,
    /// Of what is left when all pointers are followed.
    pub is_const: bool,
    /// Whether it rests on a convention, or on a name that was guessed.
    pub is_guess: bool,
}

#[derive(Clone)]
pub(super) enum Shape<'a> {
    /// A class, struct, union or enum.
    Record(Rc<Instance<'a>>),
    /// Under one of its usual names.
    Builtin(&'static str),
    /// A type that the index does not define, such as those of the standard library.
    External(Rc<External<'a>>),
    /// A function or a lambda, with what it returns.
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

/// A type that is worked out only if it is needed.
#[derive(Clone)]
pub(super) enum Argument<'a> {
    Known(Type<'a>),
    Written(Rc<Written<'a>>),
}

pub(super) struct Written<'a> {
    code: Code<'a>,
    tokens: Range<usize>,
    /// Whether the tokens are an expression, whose type is meant.
    is_value: bool,
    known: OnceCell<Option<Type<'a>>>,
}

impl<'a> Type<'a> {
    pub fn of(shape: Shape<'a>) -> Type<'a> {
        Type { shape, pointers: 0, is_const: false, is_guess: false }
    }

    pub fn builtin(name: &'static str) -> Type<'a> {
        Type::of(Shape::Builtin(name))
    }

    pub fn external(name: &[u8], arguments: Vec<Argument<'a>>) -> Type<'a> {
        Type::of(Shape::External(Rc::new(External { name: name.to_vec(), arguments })))
    }

    pub fn callable(result: Option<Type<'a>>) -> Type<'a> {
        Type::of(Shape::Callable(result.map(Rc::new)))
    }

    pub fn with_pointers(self, more: usize) -> Type<'a> {
        Type { pointers: self.pointers.saturating_add(more.min(8) as u8), ..self }
    }

    /// What is left when all pointers are followed.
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
        match &self.shape {
            Shape::Record(instance) => Some(instance),
            _ => None,
        }
    }

    /// The arguments of its template.
    pub fn arguments(&self) -> &[Argument<'a>] {
        match &self.shape {
            Shape::Record(instance) => &instance.arguments,
            Shape::External(external) => &external.arguments,
            _ => &[],
        }
    }

    /// Whether it says anything.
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

    /// Whether no argument bears on it.
    pub fn is_plain(self: &Rc<Self>) -> bool {
        self.chain().all(|instance| instance.arguments.is_empty() && instance.values.is_empty())
    }
}

impl Argument<'_> {
    /// Whether a value is a temporary or is moved, if its spelling shows that.
    pub fn is_temporary(&self) -> Option<bool> {
        let Argument::Written(written) = self else { return None };
        let Written { code, tokens, .. } = &**written;
        let last = tokens.end.wrapping_sub(1);
        let is_link = |at: usize| code.tag(at) == Tag::Word || code.is_access(at);
        match code.path(tokens.start) {
            Some(path) if code.is_standard(path.last) && code.word(path.last) == b"move" => {
                Some(true)
            }
            _ if code.tag(tokens.start) == Tag::OpenBrace => Some(true),
            _ if code.tag(last) == Tag::Word && tokens.clone().all(is_link) => Some(false),
            _ => None,
        }
    }
}

impl<'a> Code<'a> {
    /// The template arguments after the word at `word`.
    pub fn template_arguments(&self, word: usize) -> Vec<Argument<'a>> {
        if self.opens_angles(word + 1) { self.written(word + 1, false) } else { Vec::new() }
    }

    /// The items in the brackets at `open`: types, or expressions if `are_values`.
    pub fn written(&self, open: usize, are_values: bool) -> Vec<Argument<'a>> {
        let argument = |tokens| {
            let code = self.clone();
            let evaluated = OnceCell::new();
            Argument::Written(Rc::new(Written {
                code,
                tokens,
                is_value: are_values,
                known: evaluated,
            }))
        };
        self.items(open).into_iter().map(argument).collect()
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn argument(&self, argument: &Argument<'a>) -> Option<Type<'a>> {
        let Written { code, tokens, is_value, known: cached } = match argument {
            Argument::Known(evaluated) => return Some(evaluated.clone()),
            Argument::Written(written) => &**written,
        };
        if let Some(evaluated) = cached.get() {
            return evaluated.clone();
        }
        let evaluated = match is_value {
            true => self.type_of(code, tokens.clone()),
            false => self.type_written(code, tokens.clone()),
        };
        // Working it out may have come back here.
        cached.get_or_init(|| evaluated).clone()
    }

    /// The template argument of `of` at `index`.
    pub(super) fn argument_at(&self, template: &Type<'a>, index: usize) -> Option<Type<'a>> {
        Some(self.argument(template.arguments().get(index)?)?.guessed_if(template.is_guess))
    }
}
