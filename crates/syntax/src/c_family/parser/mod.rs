//! Recognises declarations and scopes in balanced tokens.
//!
//! There is no symbol table, so syntax and naming conventions decide. Methods take the index of a
//! token and return the index after what they read; none reads past the bracket that encloses it.
//! Looking ahead steps over brackets in constant time, and each body is entered once, which keeps
//! parsing linear.

mod containers;
mod declaration;
mod expression;
mod function;
mod head;
mod invocation;
mod name;
mod objc;
mod statement;
mod types;

use self::name::Name;
use super::Dialect;
use super::token::{Tag, Token};
use crate::{Analysis, ContainerInterner, Definition, Kind, MacroRules, Shortfall, Span};

/// Bodies nested deeper than this are skipped and reported, which bounds the stack.
const MAX_DEPTH: u32 = 100;

/// Adds the definitions in `tokens`, and their containers, to `analysis`.
pub(super) fn parse(
    text: &[u8],
    tokens: &[Token],
    dialect: Dialect,
    rules: &MacroRules,
    analysis: &mut Analysis,
) {
    let macros = analysis.definitions.len();
    let mut parser = Parser {
        text,
        tokens,
        dialect,
        rules,
        definitions: &mut analysis.definitions,
        containers: ContainerInterner::default(),
        depth: 0,
        shortfall: None,
        entered_to: 0,
    };
    parser.declarations(0, Scope { kind: ScopeKind::File, container: None });
    analysis.shortfall = parser.shortfall;
    analysis.containers = parser.containers.finish(&mut parser.definitions[macros..]);
}

/// The kind of body that encloses a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScopeKind {
    /// The file or a namespace.
    File,
    /// A struct, union or class.
    Record,
    /// The braces of an Objective-C class.
    InstanceVariables,
    /// A function or lambda.
    Block,
}

#[derive(Clone, Copy)]
struct Scope {
    kind: ScopeKind,
    container: Option<u32>,
}

impl Scope {
    fn at(self, kind: ScopeKind) -> Scope {
        Scope { kind, ..self }
    }

    /// The kind of a variable that is declared in this scope.
    fn variable_kind(self) -> Kind {
        match self.kind {
            ScopeKind::File => Kind::Variable,
            ScopeKind::Record => Kind::Member,
            ScopeKind::InstanceVariables => Kind::Field,
            ScopeKind::Block => Kind::Local,
        }
    }
}

struct Parser<'a> {
    text: &'a [u8],
    tokens: &'a [Token],
    dialect: Dialect,
    rules: &'a MacroRules,
    definitions: &'a mut Vec<Definition>,
    containers: ContainerInterner,
    depth: u32,
    shortfall: Option<Shortfall>,
    /// The token after the last bracket that was entered. Earlier brackets are not entered again.
    entered_to: usize,
}

impl<'a> Parser<'a> {
    #[inline]
    fn token(&self, at: usize) -> Token {
        self.tokens.get(at).copied().unwrap_or(Token::END)
    }

    #[inline]
    fn tag(&self, at: usize) -> Tag {
        self.tokens.get(at).map_or(Tag::End, |token| token.tag)
    }

    fn tag_before(&self, at: usize) -> Tag {
        self.tag(at.wrapping_sub(1))
    }

    #[inline]
    fn word(&self, at: usize) -> &'a [u8] {
        &self.text[self.token(at).span().range()]
    }

    fn is_name_or_keyword(&self, at: usize) -> bool {
        let starts_name = |&byte: &u8| byte.is_ascii_alphabetic() || byte == b'_';
        self.tag(at) != Tag::Literal && self.word(at).first().is_some_and(starts_name)
    }

    fn starts_line(&self, at: usize) -> bool {
        self.token(at).has(Token::STARTS_LINE)
    }

    fn holds_statements(&self, open: usize) -> bool {
        self.token(open).has(Token::HOLDS_STATEMENTS)
    }

    fn is_cpp(&self) -> bool {
        self.dialect.has(Dialect::CPP)
    }

    /// The index after the token at `at`, or after its partner if it opens brackets.
    #[inline]
    fn after(&self, at: usize) -> usize {
        let token = self.token(at);
        if token.tag.opens() { token.partner as usize + 1 } else { at + 1 }
    }

    /// Steps over the token or brackets at `at` if they are `tag`.
    #[inline]
    fn after_optional(&self, tag: Tag, at: usize) -> usize {
        if self.tag(at) == tag { self.after(at) } else { at }
    }

    /// Steps over template arguments, if there are any at `at`.
    #[inline]
    fn after_angles(&self, at: usize) -> usize {
        let token = self.token(at);
        if token.tag == Tag::Less && token.partner != 0 { token.partner as usize + 1 } else { at }
    }

    /// The first token from `at`, outside any brackets, that `stops` accepts, or else the closer.
    #[inline]
    fn seek(&self, mut at: usize, stops: impl Fn(Tag) -> bool) -> usize {
        loop {
            let token = self.token(at);
            if token.tag.closes() || stops(token.tag) {
                return at;
            }
            at = match token.tag {
                Tag::Less if token.partner != 0 && !token.has(Token::SPACED) => {
                    self.after_angles(at)
                }
                _ => self.after(at),
            };
        }
    }

    /// The text of the tokens from `start` up to `end`.
    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.token(start).start, end: self.token(end - 1).end() }
    }

    /// The text of the brackets that open at `open`.
    fn brackets(&self, open: usize) -> Span {
        self.span(open, self.after(open))
    }

    /// Runs `read` one level deeper, unless that is too deep.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.shortfall = Some(Shortfall::TooDeep);
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
    }

    /// Runs `read` on the brackets at `open`, and returns their end. Each pair is read at most
    /// once, even if the tokens around it are parsed again.
    #[inline]
    fn enter(&mut self, open: usize, read: impl FnOnce(&mut Self)) -> usize {
        if open >= self.entered_to {
            self.entered_to = open + 1;
            self.nested(read);
        }
        self.after(open)
    }

    /// Records a definition of `name`, and returns it so that the caller can add to it.
    fn define(&mut self, name: Name, kind: Kind, extent: Span, scope: Scope) -> &mut Definition {
        let (span, spelling) = self.name_span(name);
        let container = self.container_of(name, scope);
        let definition = Definition::new(span, kind, extent.cover(span));
        self.definitions.push_mut(Definition { spelling, container, ..definition })
    }
}
