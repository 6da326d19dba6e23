//! Collects tokens and pairs their brackets, across the arms of `#if`.
//!
//! Every arm's tokens are kept, one arm after the other. When another arm begins, whatever the
//! last one did to the open brackets is undone, so each arm starts as the `#if` did and only the
//! final one decides what follows the `#endif`.

use crate::c_family::token::{Tag, Token};

/// An opening bracket that is not closed yet.
#[derive(Clone, Copy)]
pub(super) struct Opener {
    pub index: u32,
    tag: Tag,
    /// How many semicolons came before it.
    semicolons: u32,
    /// The depth inside the innermost block, this one included, that starts at the margin.
    pub margin_depth: u32,
}

struct Conditional {
    /// The first token of the current arm.
    arm_start: usize,
    /// Where its entries start in [`Stream::closed_across_arms`] and [`Stream::arm_ends`].
    closed_start: usize,
    arm_ends_start: usize,
    /// Whether the `#if` is between declarations, rather than inside one.
    at_boundary: bool,
    /// Whether the current arm is `#if 0`, and so may hold anything.
    disabled: bool,
}

#[derive(Default)]
pub(super) struct Stream {
    pub tokens: Vec<Token>,
    pub openers: Vec<Opener>,
    /// The index of each `<` that is not paired with a `>` yet.
    angles: Vec<u32>,
    semicolons: u32,
    conditionals: Vec<Conditional>,
    /// Brackets closed in a later arm than the one that opened them.
    closed_across_arms: Vec<Opener>,
    /// The [`Tag::ArmEnd`]s whose `#endif` has not been seen yet.
    arm_ends: Vec<usize>,
    /// How many tokens came before the latest conditional directive.
    directive_end: usize,
    mismatched: bool,
}

impl Stream {
    pub fn new(text_length: usize) -> Stream {
        Stream { tokens: Vec::with_capacity((text_length / 4).min(1 << 16)), ..Stream::default() }
    }

    pub fn is_balanced(&self) -> bool {
        !self.mismatched && self.openers.is_empty()
    }

    pub fn finish(mut self) -> Vec<Token> {
        self.close_down_to(0);
        self.tokens
    }

    #[inline(always)]
    pub fn push(&mut self, token: Token) {
        self.tokens.push(token);
    }

    /// Collapses a list of numbers into one token, so that large tables take no memory.
    #[inline]
    pub fn push_number(&mut self, token: Token) {
        if let [.., Token { tag: Tag::Literal, .. }, Token { tag: Tag::Comma, .. }] =
            self.tokens[self.directive_end..]
            && self.openers.last().is_none_or(|opener| opener.tag == Tag::OpenBrace)
        {
            self.tokens.truncate(self.tokens.len() - 2);
        }
        self.push(token);
    }

    #[inline]
    pub fn open(&mut self, token: Token) {
        self.openers.push(Opener {
            index: self.tokens.len() as u32,
            tag: token.tag,
            semicolons: self.semicolons,
            margin_depth: self.openers.last().map_or(0, |outer| outer.margin_depth),
        });
        self.push(token);
    }

    #[inline(always)]
    pub fn close(&mut self, opening: Tag, token: Token) {
        if self.innermost() == Some(opening) {
            self.close_innermost(token);
        } else {
            self.close_mismatched(opening, token);
        }
    }

    /// A `}` closes any open `(` and `[`, but `)` and `]` never close a `{`.
    #[cold]
    fn close_mismatched(&mut self, opening: Tag, token: Token) {
        self.mismatched = true;
        while self.innermost().is_some_and(|tag| tag != opening && tag != Tag::OpenBrace) {
            self.close_down_to(self.openers.len() - 1);
        }
        if self.innermost() == Some(opening) {
            self.close_innermost(token);
        } else {
            self.push(Token { tag: Tag::Semicolon, ..token });
        }
    }

    pub fn innermost(&self) -> Option<Tag> {
        self.openers.last().map(|opener| opener.tag)
    }

    #[inline(always)]
    fn close_innermost(&mut self, token: Token) {
        self.discard_angles();
        let Some(opener) = self.openers.pop() else { return };
        let index = self.tokens.len() as u32;
        let opening = &mut self.tokens[opener.index as usize];
        opening.partner = index;
        if opener.semicolons != self.semicolons {
            opening.flags |= Token::HOLDS_STATEMENTS;
        }
        if (opener.index as usize) < self.directive_end {
            self.closed_across_arms.push(opener);
        }
        self.push(Token { partner: opener.index, ..token });
    }

    /// Inserts closing brackets until `depth` stay open.
    pub fn close_down_to(&mut self, depth: usize) {
        while self.openers.len() > depth {
            self.close_innermost(self.synthetic(Tag::Close));
        }
    }

    /// An empty token that is not in the text, placed just after the last one.
    fn synthetic(&self, tag: Tag) -> Token {
        Token { start: self.tokens.last().map_or(0, |last| last.end()), tag, ..Token::END }
    }

    #[inline]
    pub fn semicolon(&mut self, token: Token) {
        self.semicolons += 1;
        self.discard_angles();
        self.push(token);
    }

    pub fn less(&mut self, mut token: Token, spaced: bool) {
        let opens = match self.tokens.last().map(|last| last.tag) {
            Some(Tag::Template) => true,
            // Inside template arguments, a spaced `<` compares: `enable_if<N < 3>`.
            Some(Tag::Word | Tag::Close) => {
                let is_spaced = |less: u32| self.tokens[less as usize].has(Token::SPACED);
                !spaced || self.open_angle().is_none_or(is_spaced)
            }
            // A cast's keyword, which is longer than any operator.
            Some(Tag::Other) => !spaced && self.tokens[self.tokens.len() - 1].length > 3,
            _ => false,
        };
        if opens {
            self.angles.push(self.tokens.len() as u32);
        }
        if spaced {
            token.flags |= Token::SPACED;
        }
        self.push(token);
    }

    pub fn greater(&mut self, mut token: Token) {
        if let Some(less) = self.open_angle() {
            self.angles.pop();
            self.tokens[less as usize].partner = self.tokens.len() as u32;
            token.partner = less;
        }
        self.push(token);
    }

    /// The latest unpaired `<` within the innermost brackets.
    #[inline]
    fn open_angle(&self) -> Option<u32> {
        let less = *self.angles.last()?;
        self.openers.last().is_none_or(|opener| opener.index < less).then_some(less)
    }

    #[inline]
    fn discard_angles(&mut self) {
        while self.open_angle().is_some() {
            self.angles.pop();
        }
    }

    pub fn begin_conditional(&mut self, disabled: bool) {
        self.directive_end = self.tokens.len();
        let at_boundary = self.tokens.last().is_none_or(|last| match last.tag {
            Tag::Close => self.tokens[last.partner as usize].tag == Tag::OpenBrace,
            tag => matches!(tag, Tag::Semicolon | Tag::OpenBrace | Tag::Comma | Tag::ArmEnd),
        });
        self.conditionals.push(Conditional {
            arm_start: self.directive_end,
            closed_start: self.closed_across_arms.len(),
            arm_ends_start: self.arm_ends.len(),
            at_boundary,
            disabled,
        });
    }

    pub fn next_arm(&mut self, disabled: bool) {
        let Some(conditional) = self.conditionals.pop() else { return };
        self.undo_arm(&conditional);
        self.directive_end = self.tokens.len();
        let arm_start = self.directive_end;
        self.conditionals.push(Conditional { arm_start, disabled, ..conditional });
    }

    pub fn end_conditional(&mut self) {
        let Some(conditional) = self.conditionals.pop() else { return };
        if conditional.disabled {
            self.undo_arm(&conditional);
        }
        self.directive_end = self.tokens.len();
        for arm_end in self.arm_ends.drain(conditional.arm_ends_start..) {
            self.tokens[arm_end].partner = self.directive_end as u32;
        }
    }

    fn undo_arm(&mut self, conditional: &Conditional) {
        let in_arm = |opener: &Opener| opener.index as usize >= conditional.arm_start;
        self.close_down_to(self.openers.partition_point(|opener| !in_arm(opener)));
        for opener in self.closed_across_arms.drain(conditional.closed_start..).rev() {
            if !in_arm(&opener) {
                let closer = self.tokens[opener.index as usize].partner as usize;
                let is_brace = opener.tag == Tag::OpenBrace;
                self.tokens[closer].tag = if is_brace { Tag::Semicolon } else { Tag::Comma };
                self.openers.push(opener);
            }
        }
        let is_cut_short = match self.tokens[conditional.arm_start..].last().map(|last| last.tag) {
            None | Some(Tag::Semicolon | Tag::Comma) => false,
            Some(last) => conditional.at_boundary || last == Tag::Close,
        };
        if is_cut_short {
            self.arm_ends.push(self.tokens.len());
            self.push(self.synthetic(Tag::ArmEnd));
        }
    }
}
