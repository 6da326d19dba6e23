//! What an occurrence does with its name, told from the text around it.

use srcdex_syntax::{Kind, Span, c_family};

use crate::Role;
use crate::languages::is_word_byte;
use crate::resolver::Occurrence;

/// The longest list of type arguments that is stepped over.
const MAX_ARGUMENTS_BYTES: usize = 256;

const CALL_INSTRUCTIONS: [&str; 12] =
    ["call", "calll", "callq", "bl", "blx", "jal", "jalr", "bsr", "jsr", "brasl", "jmp", "tail"];

/// What follows the brackets that `text` starts with, unless they hold one of `external`.
fn after_brackets<'t>(text: &'t [u8], [open, close]: [u8; 2], external: &[u8]) -> Option<&'t [u8]> {
    let mut depth = 0;
    let inside = text.iter().take(MAX_ARGUMENTS_BYTES).take_while(|byte| !external.contains(byte));
    let closes = |&byte: &u8| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    };
    text.starts_with(&[open]).then_some(())?;
    Some(text[inside.into_iter().position(closes)? + 1..].trim_ascii_start())
}

impl Occurrence<'_> {
    /// Its role, whichever symbol it means, and for a definition or a declaration its kind.
    pub fn role(&self) -> (Role, Option<Kind>) {
        let role = match self.source.definition_at(self.span.start) {
            Some(definition) if definition.kind.is_declaration() => {
                return (Role::Declaration, Some(definition.kind));
            }
            // `impl Type` only uses the type.
            Some(definition) if definition.kind != Kind::Implementation => {
                return (Role::Definition, Some(definition.kind));
            }
            _ if self.initialises() => Role::Write,
            _ if self.is_called() => Role::Call,
            _ if self.is_written() => Role::Write,
            _ => Role::Use,
        };
        (role, None)
    }

    fn is_called(&self) -> bool {
        let language = self.source.language().name();
        if language == "asm" {
            let instruction =
                self.before().rsplit(|&byte| !is_word_byte(byte)).next().unwrap_or_default();
            return CALL_INSTRUCTIONS.iter().any(|call| call.as_bytes() == instruction);
        }
        let after = &self.source.text()[self.span.end as usize..];
        let after = after
            .strip_prefix(b"!")
            .or(after.strip_prefix(b"::"))
            .filter(|_| language == "rust")
            .unwrap_or(after);
        let after = after_brackets(after, *b"<>", b";{}|=").unwrap_or(after);
        // Without semicolons, a bracket on the next line starts another statement.
        let may_wrap = c_family::includes(self.source.language());
        let next = after.iter().find(|&&byte| {
            !(byte == b' ' || byte == b'\t' || may_wrap && byte.is_ascii_whitespace())
        });
        next == Some(&b'(')
    }

    /// Whether it is the `count` of a constructor's `: count(0)`.
    fn initialises(&self) -> bool {
        let source = &self.source;
        let before = self.before();
        let is_listed = (before.ends_with(b",")
            || before.ends_with(b":") && !before.ends_with(b"::"))
            && matches!(self.after().first(), Some(b'(' | b'{'))
            && c_family::is_cpp(source.language());
        let signature =
            is_listed.then(|| source.enclosing(self.span.start).next()?.signature).flatten();
        signature.is_some_and(|signature| {
            let step = |(_, byte): (u32, u8)| {
                i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte))
            };
            signature.end <= self.span.start
                && source
                    .code(Span { start: signature.end, end: self.span.start })
                    .map(step)
                    .sum::<i32>()
                    == 0
        })
    }

    fn is_written(&self) -> bool {
        let mut following = self.after();
        while let Some(after) = after_brackets(following, *b"[]", b";") {
            following = after;
        }
        let operator = &following
            [..following.iter().take(4).take_while(|byte| b"+-*/%&|^<>=:?".contains(byte)).count()];
        let assigns =
            match operator.iter().position(|&byte| byte == b'=').map(|at| operator.split_at(at)) {
                Some((b"<" | b">", _) | (_, [b'=', b'=' | b'>', ..])) | None => false,
                Some(_) => true,
            };
        let is_stepped = |text: &[u8]| text == b"++" || text == b"--";
        let is_whole = !following.starts_with(b".") && !following.starts_with(b"->");
        // What stands before the whole of `a.b->name`.
        let mut lead = self.before();
        while let Some(left) = lead.strip_suffix(b".").or(lead.strip_suffix(b"->")) {
            lead = &left
                [..left.len() - left.iter().rev().take_while(|&&byte| is_word_byte(byte)).count()];
        }
        let is_through_pointer = lead.strip_suffix(b"*").is_some_and(|before| {
            !before.trim_ascii_end().last().is_some_and(|&byte| is_word_byte(byte))
        });
        let is_keyword_argument = self.source.language().name() == "python"
            && matches!(lead.last(), Some(b'(' | b','))
            && operator == b"="
            && following.len() == self.source.text().len() - self.span.end as usize;
        assigns && !is_through_pointer && !is_keyword_argument
            || is_stepped(&operator[..operator.len().min(2)])
            || is_whole && is_stepped(&lead[lead.len().saturating_sub(2)..])
    }
}
