//! Finds the declared name among the specifiers, attributes and unknown macros around it.
//!
//! A head runs up to the `;`, `,`, `=`, `:` or `{` that shows what is declared. The name follows
//! the last token that is certainly a type. Of several candidates, the highest score wins.

use super::name::{Name, Style};
use super::{Parser, Scope, ScopeKind};
use crate::c_family::token::Tag;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Starts a declaration or statement. Only here are the bodies of types read.
    Leading,
    /// Follows a comma or a bracket, so its type has been given.
    Following,
    /// A parameter, or the header of a statement.
    Enclosed,
}

/// What the brackets after a name seem to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Empty,
    Parameters,
    /// Names, which may be types or values.
    Unclear,
    Values,
}

/// The brackets that make a name a function, a macro invocation or a constructed variable.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub open: usize,
    pub contents: Contents,
}

/// A candidate for the declared name.
#[derive(Clone, Copy)]
pub(super) struct Declarator {
    pub name: Name,
    pub call: Option<Call>,
    /// Whether a type precedes it.
    pub typed: bool,
    /// How likely it is to be the declared name, up to [`CERTAIN_SCORE`].
    score: u8,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Specifiers {
    pub is_typedef: bool,
    pub is_extern: bool,
    pub is_friend: bool,
}

#[derive(Default)]
pub(super) struct Head {
    pub specifiers: Specifiers,
    pub declarator: Option<Declarator>,
    /// The `[` of a structured binding.
    pub bindings: Option<usize>,
    /// Whether this is a complete macro invocation without a semicolon.
    pub is_invocation: bool,
    /// The token after a type's body. The body has been parsed, and must not be parsed again.
    pub after_body: Option<usize>,
    pub end: usize,
    /// Whether a type has been seen: a keyword, a pointer or a name.
    pub typed: bool,
    /// Whether the only type so far is a name that may be a macro.
    typed_by_macro: bool,
    has_pointer: bool,
}

impl Head {
    /// Notes whether a type has been seen, and drops any candidate, since the name comes later.
    fn set_typed(&mut self, typed: bool) {
        self.typed = typed;
        self.typed_by_macro = false;
        self.declarator = None;
    }

    fn offer(&mut self, candidate: Declarator) {
        // On a tie, a later name beats a plain name (its type), but not a call (it is an
        // attribute).
        let wins = self.declarator.is_none_or(|best| {
            candidate.score > best.score || candidate.score == best.score && best.call.is_none()
        });
        if wins {
            self.declarator = Some(candidate);
        }
    }

    fn has_function(&self) -> bool {
        self.declarator.is_some_and(|best| best.call.is_some() && best.score >= LIKELY_CALL_SCORE)
    }
}

const LIKELY_CALL_SCORE: u8 = 60;
const CERTAIN_SCORE: u8 = 110;

impl Parser<'_> {
    pub(super) fn head(&mut self, start: usize, role: Role, scope: Scope) -> Head {
        let mut head = Head { typed: role == Role::Following, ..Head::default() };
        let mut at = start;
        loop {
            let tag = self.tag(at);
            at = match tag {
                Tag::Word | Tag::Scope | Tag::Tilde | Tag::Operator => {
                    let Some(name) = self.name(at) else { break };
                    if self.tag(name.end) != Tag::OpenParen {
                        self.plain_name(name, &mut head);
                        name.end
                    } else {
                        let end = self.called_name(name, role, scope, &mut head);
                        if head.is_invocation || self.old_style_body(&head, end, scope).is_some() {
                            at = end;
                            break;
                        }
                        end
                    }
                }
                Tag::Type => {
                    head.set_typed(true);
                    at + 1
                }
                Tag::TypeOf => {
                    head.set_typed(true);
                    self.after_optional(Tag::OpenParen, at + 1)
                }
                Tag::Struct | Tag::Union | Tag::Class | Tag::Enum => {
                    head.set_typed(true);
                    self.tagged_type(start, at, role, scope, &mut head)
                }
                Tag::Amp | Tag::AmpAmp if head.has_function() => at + 1,
                Tag::Star | Tag::Amp | Tag::AmpAmp | Tag::Caret => {
                    if !head.typed && head.declarator.is_none() {
                        break;
                    }
                    head.set_typed(true);
                    head.has_pointer = true;
                    at + 1
                }
                Tag::Storage | Tag::Typedef | Tag::Extern | Tag::Friend => {
                    if head.typed_by_macro {
                        head.set_typed(false);
                    }
                    head.specifiers.is_typedef |= tag == Tag::Typedef;
                    head.specifiers.is_extern |= tag == Tag::Extern;
                    head.specifiers.is_friend |= tag == Tag::Friend;
                    at + 1
                }
                Tag::Literal if self.tag_before(at) == Tag::Extern => at + 1,
                Tag::Qualifier | Tag::Ellipsis => at + 1,
                Tag::Attribute if self.word(at) == b"throw" && head.declarator.is_none() => break,
                Tag::Attribute => self.after_optional(Tag::OpenParen, at + 1),
                Tag::OpenBracket if self.tag(at + 1) == Tag::OpenBracket => self.after(at),
                Tag::OpenBracket if head.declarator.is_some() => self.after(at),
                Tag::OpenBracket if head.typed && self.follows_auto(at) => {
                    head.bindings = Some(at);
                    self.after(at)
                }
                Tag::OpenParen if head.has_function() => self.after(at),
                Tag::OpenParen if head.typed => self.bracketed_declarator(at, scope, &mut head),
                _ => break,
            };
        }
        head.end = at;
        head
    }

    fn follows_auto(&self, bracket: usize) -> bool {
        let is_reference = matches!(self.tag_before(bracket), Tag::Amp | Tag::AmpAmp);
        let before = bracket.wrapping_sub(1 + usize::from(is_reference));
        self.is_cpp() && matches!(self.word(before), b"auto" | b"const")
    }

    #[inline]
    fn plain_name(&self, name: Name, head: &mut Head) {
        let next = self.tag(name.end);
        let is_last = !matches!(next, Tag::Word | Tag::Qualifier | Tag::Attribute | Tag::Storage);
        if is_last && head.declarator.is_none() {
            // The usual case, with only one candidate.
            if head.typed {
                let score = if next == Tag::OpenBracket { 95 } else { 50 };
                head.offer(Declarator { name, call: None, typed: true, score });
            }
            head.typed = true;
            return;
        }
        let style = self.style(name);
        let is_macro = style != Style::Ordinary;
        if !head.typed {
            if !head.has_function() {
                head.set_typed(true);
                head.typed_by_macro = is_macro;
            }
            return;
        }
        // In `API_EXPORT Size LIMIT` the type is the second word.
        let follows_macro = head.typed_by_macro
            && self.is_cpp()
            && self.style(Name::word(name.start - 1)) == Style::MacroCase;
        let is_type = follows_macro || head.typed_by_macro && self.word(name.last).ends_with(b"_t");
        if is_type && next == Tag::Word && !head.has_function() {
            return;
        }
        let score = match style {
            _ if next == Tag::OpenBracket && self.tag(name.end + 1) != Tag::OpenBracket => 95,
            Style::Ordinary => 50,
            Style::Capitals => 40,
            Style::Reserved if self.is_cpp() => 35,
            Style::MacroCase => 30,
            Style::Reserved => 20,
        };
        head.offer(Declarator { name, call: None, typed: true, score });
    }

    /// Scores a name that is followed by `(`, and returns the token at which to continue.
    fn called_name(&mut self, name: Name, role: Role, scope: Scope, head: &mut Head) -> usize {
        let open = name.end;
        let end = self.after(open);
        let is_special = self.tag(name.last) != Tag::Word;
        if !is_special && !head.has_function() {
            if self.is_pointer_declarator(open, head, scope) {
                head.set_typed(true);
                return open;
            }
            // `int PREFIXED(name)(int)` and `Size (name)(int)`
            let wraps_word = end == open + 3 && self.tag(open + 1) == Tag::Word;
            if wraps_word && self.tag(end) == Tag::OpenParen && scope.kind != ScopeKind::Block {
                let call = Some(Call { open: end, contents: self.contents(end, scope) });
                let name = Name::word(open + 1);
                head.offer(Declarator { name, call, typed: true, score: 100 });
                return self.after(end);
            }
        }
        let contents = self.contents(open, scope);
        let is_ordinary = self.style(name) == Style::Ordinary;
        let is_constructor = self.is_constructor(name, scope);
        let score = match contents {
            _ if is_special || is_constructor => CERTAIN_SCORE,
            Contents::Parameters | Contents::Empty if is_ordinary => 100,
            Contents::Parameters | Contents::Empty if head.typed => 90,
            _ if is_ordinary && head.typed => 70,
            Contents::Unclear if head.typed && head.declarator.is_none() => {
                // Reserved names are attributes in C, but ordinary names in a C++ library.
                if self.is_cpp() { 45 } else { 25 }
            }
            _ => 10,
        };
        let is_first = !head.typed && head.declarator.is_none();
        let call = Some(Call { open, contents });
        head.offer(Declarator { name, call, typed: head.typed, score });
        if is_first && score != CERTAIN_SCORE {
            head.is_invocation = role == Role::Leading && self.stands_alone(name, end, scope, head);
            if !head.is_invocation && self.tag(end) == Tag::Word && score < LIKELY_CALL_SCORE {
                // `VECTOR_OF(int) sizes`
                head.typed = true;
                head.typed_by_macro = true;
            }
        }
        end
    }

    /// Whether `name(...)`, which has no type and ends at `end`, is unrelated to what follows.
    fn stands_alone(&self, name: Name, end: usize, scope: Scope, head: &Head) -> bool {
        match self.tag(end) {
            Tag::Semicolon | Tag::OpenBrace | Tag::Assign | Tag::Comma | Tag::Arrow => false,
            Tag::Colon | Tag::ArmEnd => false,
            _ if scope.kind == ScopeKind::Block => {
                let makes_type = self.word(name.last)[0].is_ascii_uppercase()
                    && matches!(self.tag(end), Tag::Word | Tag::Star);
                !makes_type || self.starts_line(end)
            }
            _ => self.starts_line(end) && self.old_style_body(head, end, scope).is_none(),
        }
    }

    pub(super) fn is_constructor(&self, name: Name, scope: Scope) -> bool {
        if !self.is_cpp() || scope.kind == ScopeKind::Block {
            return false;
        }
        if !name.is_qualified() {
            return scope.kind == ScopeKind::Record
                && self.containers.is_named(scope.container, self.word(name.last));
        }
        let before = self.token(name.last.wrapping_sub(2));
        let class = match before.tag {
            Tag::Greater => (before.partner as usize).wrapping_sub(1),
            _ => name.last.wrapping_sub(2),
        };
        self.word(class) == self.word(name.last)
    }

    /// Whether the brackets at `open`, after a name, are those of `Result (*handler)(int)`.
    fn is_pointer_declarator(&self, open: usize, head: &Head, scope: Scope) -> bool {
        let mut at = open + 1;
        if let Some(name) = self.name(at) {
            // A calling convention, or the class of a member.
            at = name.end;
        }
        if !matches!(self.tag(at), Tag::Star | Tag::Amp | Tag::Caret) {
            return false;
        }
        let touches = self.token(open - 1).end() == self.token(open).start;
        match self.tag(self.after(open)) {
            Tag::OpenParen => {
                at == open + 1 || self.tag(self.seek(at, |tag| tag == Tag::Comma)) != Tag::Comma
            }
            Tag::OpenBracket => {
                self.tag(self.after(open) + 1) != Tag::OpenBracket
                    && (!touches || head.typed || scope.kind != ScopeKind::Block)
            }
            _ => false,
        }
    }

    /// Reads `(*handler)(int)`, `(*rows)[4]` or `(name)(int)`.
    fn bracketed_declarator(&mut self, open: usize, scope: Scope, head: &mut Head) -> usize {
        let end = self.after(open);
        let inner = self.nested(|parser| parser.head(open + 1, Role::Following, scope));
        if let Some(inner) = inner.filter(|inner| inner.end + 1 == end)
            && let Some(mut declarator) = inner.declarator
        {
            let is_called = self.tag(end) == Tag::OpenParen;
            if is_called && !inner.has_pointer && declarator.call.is_none() {
                declarator.call = Some(Call { open: end, contents: self.contents(end, scope) });
            }
            if is_called || inner.has_pointer || scope.kind != ScopeKind::Block {
                head.offer(Declarator { score: CERTAIN_SCORE, ..declarator });
            }
        }
        self.after_optional(Tag::OpenParen, end)
    }

    /// Classifies the brackets at `open` by the first item in them that is unambiguous.
    pub(super) fn contents(&self, open: usize, scope: Scope) -> Contents {
        let mut at = open + 1;
        if self.tag(at) == Tag::Close {
            return Contents::Empty;
        }
        loop {
            match self.tag(at) {
                Tag::Type if matches!(self.tag(at + 1), Tag::OpenParen | Tag::OpenBrace) => {
                    let is_pointer = matches!(self.tag(at + 2), Tag::Star | Tag::Amp | Tag::Caret);
                    return if is_pointer { Contents::Parameters } else { Contents::Values };
                }
                Tag::Type | Tag::TypeOf | Tag::Qualifier | Tag::Storage | Tag::Ellipsis => break,
                Tag::Struct | Tag::Union | Tag::Class | Tag::Enum | Tag::Attribute => break,
                Tag::OpenBracket if self.tag(at + 1) == Tag::OpenBracket => break,
                _ => {}
            }
            let Some(name) = self.name(at) else { return Contents::Values };
            at = name.end;
            match self.tag(at) {
                Tag::Word | Tag::Type | Tag::Qualifier | Tag::Struct | Tag::Union | Tag::Enum => {
                    break;
                }
                Tag::Star | Tag::Amp | Tag::AmpAmp => match self.tag(at + 1) {
                    Tag::Literal | Tag::Other => return Contents::Values,
                    Tag::Word | Tag::OpenParen if scope.kind == ScopeKind::Block => {
                        return Contents::Values;
                    }
                    _ => break,
                },
                Tag::OpenParen if self.tag(self.after(at)) == Tag::OpenParen => {
                    return Contents::Unclear;
                }
                Tag::Comma => at += 1,
                Tag::Close | Tag::Assign | Tag::Ellipsis | Tag::OpenBracket => {
                    return Contents::Unclear;
                }
                _ => return Contents::Values,
            }
        }
        Contents::Parameters
    }
}
