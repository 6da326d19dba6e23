//! What the lexer hands to the parser, and to navigation.

use crate::Span;

/// The class of a token. Tokens that play the same role in declarations share a tag.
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
    /// Ends an `#if` arm that lacks a final semicolon. Its partner follows the `#endif`.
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
    /// Does not affect the name, and may take arguments: `__attribute__`, `noexcept`.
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

    /// Takes a header that may hold a declaration: `if`, `while`, `switch`.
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
    /// Whether the token is an opening bracket.
    pub fn opens(self) -> bool {
        matches!(self, Tag::OpenParen | Tag::OpenBracket | Tag::OpenBrace)
    }

    /// Whether nothing more follows within the enclosing brackets.
    pub fn closes(self) -> bool {
        matches!(self, Tag::Close | Tag::End)
    }
}

/// A C-family token. It is kept to twelve bytes, because all of a file's tokens are in memory at
/// once.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Token {
    pub start: u32,
    /// The index of the matching bracket, or 0.
    pub partner: u32,
    /// In bytes, capped at `u16::MAX` for a huge literal.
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

    /// The sentinel for any index past the last token.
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

    /// The token's range in the text.
    pub fn span(self) -> Span {
        Span { start: self.start, end: self.end() }
    }

    /// Whether `flag` is set.
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}
