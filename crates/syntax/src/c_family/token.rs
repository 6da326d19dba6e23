//! What the lexer hands to the parser, and to navigation.

use crate::Span;

/// The class of a token. Whatever plays the same part in declarations shares one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the others are named after their one token")]
pub enum Tag {
    Word,
    Literal,
    /// An operator or keyword that only expressions hold.
    Other,

    OpenParen,
    OpenBracket,
    OpenBrace,
    /// The partner of any of the three above.
    Close,
    /// Ends an arm of `#if` that stops short of a semicolon. Its partner follows the `#endif`.
    ArmEnd,
    End,

    Semicolon,
    Comma,
    Colon,
    /// `::`
    Scope,
    Assign,
    /// Has a partner if it may open template arguments.
    Less,
    Greater,
    Star,
    Amp,
    AmpAmp,
    OrOr,
    Caret,
    Tilde,
    Arrow,
    Ellipsis,
    /// `+` or `-`, which start Objective-C methods.
    Sign,
    /// An Objective-C word such as `@end`.
    AtWord,

    /// `int`, `auto`
    Type,
    /// Makes a type of what follows in brackets: `typeof`.
    TypeOf,
    /// `const`
    Qualifier,
    /// `static`, `inline`
    Storage,
    /// Says nothing of the name, and may take brackets: `__attribute__`, `noexcept`.
    Attribute,
    Typedef,
    Extern,
    Friend,
    Struct,
    Union,
    Class,
    Enum,
    Namespace,
    Using,
    Template,
    Concept,
    Requires,
    Operator,
    /// `public`
    Access,

    /// Takes a header that may declare: `if`, `while`, `switch`.
    Condition,
    For,
    Catch,
    /// Is followed by a statement: `else`, `do`, `try`.
    Prefix,
    Case,
    Default,
    /// `return`, `goto`
    Jump,
}

impl Tag {
    /// Whether it is an opening bracket.
    pub fn opens(self) -> bool {
        matches!(self, Tag::OpenParen | Tag::OpenBracket | Tag::OpenBrace)
    }

    /// Whether nothing more follows within the enclosing brackets.
    pub fn closes(self) -> bool {
        matches!(self, Tag::Close | Tag::End)
    }
}

/// Twelve bytes, because a file's tokens are all held at once.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Token {
    pub start: u32,
    /// The index of the matching bracket, or 0.
    pub partner: u32,
    /// Falls short for a huge literal.
    pub length: u16,
    pub tag: Tag,
    /// A set of the constants below.
    pub flags: u8,
}

impl Token {
    /// No token precedes this one on its line.
    pub const STARTS_LINE: u8 = 1;
    /// These brackets hold a semicolon, at any depth.
    pub const HOLDS_STATEMENTS: u8 = 2;
    /// A `<` with space on both sides, as comparisons usually have.
    pub const SPACED: u8 = 4;

    /// Stands beyond the last token.
    pub const END: Token = Token { start: 0, partner: 0, length: 0, tag: Tag::End, flags: 0 };

    #[inline]
    pub(super) fn new(tag: Tag, start: usize, end: usize, flags: u8) -> Token {
        let length = (end - start).min(usize::from(u16::MAX)) as u16;
        Token { start: start as u32, partner: 0, length, tag, flags }
    }

    /// One past the last byte.
    pub fn end(self) -> u32 {
        self.start + u32::from(self.length)
    }

    /// Its text.
    pub fn span(self) -> Span {
        Span { start: self.start, end: self.end() }
    }

    /// Whether `flag` is set.
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}
