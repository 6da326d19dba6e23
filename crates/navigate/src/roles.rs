//! What an occurrence does with its name, judged by the text around it.

use srcdex_syntax::{Kind, Span, c_family};

use crate::Role;
use crate::occurrence::Occurrence;
use crate::text::{is_word_byte, leading_word, trailing_word};

/// The longest list of type arguments that is skipped.
const MAX_ARGUMENTS_BYTES: usize = 256;

const CALL_INSTRUCTIONS: [&str; 12] =
    ["call", "calll", "callq", "bl", "blx", "jal", "jalr", "bsr", "jsr", "brasl", "jmp", "tail"];

/// The text after the brackets that `text` starts with, unless they contain one of `forbidden`.
fn after_brackets<'t>(text: &'t [u8], open: u8, close: u8, forbidden: &[u8]) -> Option<&'t [u8]> {
    text.starts_with(&[open]).then_some(())?;
    let inside = text.iter().take(MAX_ARGUMENTS_BYTES);
    let mut depth = 0;
    let end = inside.take_while(|byte| !forbidden.contains(byte)).position(|&byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    });
    Some(text[end? + 1..].trim_ascii_start())
}

impl Occurrence<'_> {
    /// Its role, whichever symbol it means, and the kind of a definition or a declaration.
    pub fn role(&self) -> (Role, Option<Kind>) {
        match self.source.definition_at(self.span.start).map(|definition| definition.kind) {
            Some(kind) if kind.is_declaration() => (Role::Declaration, Some(kind)),
            // `impl Type` only uses the type.
            Some(kind) if kind != Kind::Implementation => (Role::Definition, Some(kind)),
            _ if self.source.language().is_prose() => (Role::Use, None),
            _ if self.is_initialised() => (Role::Write, None),
            _ if self.is_called() => (Role::Call, None),
            _ if self.is_written() => (Role::Write, None),
            _ => (Role::Use, None),
        }
    }

    fn is_called(&self) -> bool {
        let language = self.source.language();
        if language.name() == "asm" {
            let instruction = trailing_word(self.before());
            return CALL_INSTRUCTIONS.iter().any(|call| call.as_bytes() == instruction);
        }
        let mut after = &self.source.text()[self.span.end as usize..];
        if language.name() == "rust" {
            after = after.strip_prefix(b"!").or(after.strip_prefix(b"::")).unwrap_or(after);
        }
        after = after_brackets(after, b'<', b'>', b";{}|=").unwrap_or(after);
        match language.name() {
            "go" => after = after_brackets(after, b'[', b']', b";{}\n").unwrap_or(after),
            "ruby" => {
                after = after.strip_prefix(b"!").or(after.strip_prefix(b"?")).unwrap_or(after)
            }
            _ => after = after.strip_prefix(b"?.").unwrap_or(after),
        }
        if self.is_called_without_brackets(after) {
            return true;
        }
        // Without semicolons, a bracket on the next line starts another statement.
        let may_wrap = c_family::includes(language);
        let is_space = |byte: &u8| b" \t".contains(byte) || may_wrap && byte.is_ascii_whitespace();
        after.iter().find(|byte| !is_space(byte)) == Some(&b'(')
    }

    /// `after` is the text that follows the name and any type arguments.
    fn is_called_without_brackets(&self, after: &[u8]) -> bool {
        let next = after
            .iter()
            .take(MAX_ARGUMENTS_BYTES)
            .find(|byte| !b" \t".contains(byte))
            .copied()
            .unwrap_or(b'\n');
        // The text before the whole of `a.b.name`.
        let start = self.span.start as usize;
        let mut lead = &self.source.text()[start.saturating_sub(MAX_ARGUMENTS_BYTES)..start];
        while let Some(left) =
            lead.strip_suffix(b".").filter(|left| !trailing_word(left).is_empty())
        {
            lead = &left[..left.len() - trailing_word(left).len()];
        }
        let is_last = next != b'.';
        let is_decorator = is_last
            && lead
                .strip_suffix(b"@")
                .is_some_and(|left| left.last().is_none_or(u8::is_ascii_whitespace));
        let starts_argument =
            after.starts_with(b" ") && (is_word_byte(next) || b"\"':@$".contains(&next));
        match self.source.language().name() {
            "python" | "jupyter" => is_decorator && !matches!(next, b')' | b',' | b'['),
            "javascript" | "typescript" | "tsx" | "vue" | "svelte" | "html" => {
                // In `List<Item>`, a word touches the bracket.
                let opens_tag = lead
                    .strip_suffix(b"<")
                    .is_some_and(|left| trailing_word(left).is_empty() && !left.ends_with(b"."));
                let is_tag = opens_tag
                    && self.source.language().name() != "typescript"
                    && self.name()[0].is_ascii_uppercase();
                is_decorator
                    || is_last
                        && (is_tag
                            || next == b'`'
                            || trailing_word(lead.trim_ascii_end()) == b"new")
            }
            "kotlin" | "groovy" | "scala" | "swift" => {
                let previous = lead.trim_ascii_end();
                let is_in_head = matches!(previous.last(), Some(b':' | b','))
                    || [&b"if"[..], b"in", b"while", b"switch", b"let", b"guard"]
                        .contains(&trailing_word(previous));
                next == b'{' && !is_in_head && self.name()[0].is_ascii_lowercase()
            }
            "ruby" => {
                let next_word = leading_word(after.trim_ascii_start());
                let is_argument = starts_argument
                    && (next_word == b"do" || !self.source.language().is_keyword(next_word));
                let is_variable =
                    || self.source.named(self.name()).any(|variable| !variable.kind.opens_scope());
                !lead.ends_with(b"@")
                    && !lead.ends_with(b":")
                    && next != b':'
                    && !self.name()[0].is_ascii_uppercase()
                    && !self.is_written()
                    && !is_variable()
                    || is_argument
            }
            "shell" => {
                lead.iter()
                    .rev()
                    .take(MAX_ARGUMENTS_BYTES)
                    .find(|byte| !b" \t".contains(byte))
                    .is_none_or(|byte| b"\n;|&(`".contains(byte))
                    && !after.starts_with(b"=")
            }
            _ => false,
        }
    }

    /// Whether it is the `count` of a constructor's `: count(0)`.
    fn is_initialised(&self) -> bool {
        let before = self.before();
        let is_listed = matches!(before.last(), Some(b',' | b':'))
            && !before.ends_with(b"::")
            && matches!(self.after().first(), Some(b'(' | b'{'))
            && c_family::is_cpp(self.source.language());
        let signature = is_listed.then(|| self.source.enclosing(self.span.start).next()?.signature);
        let Some(signature) = signature.flatten() else { return false };
        let between = self.source.code(Span { start: signature.end, end: self.span.start });
        let nesting = |byte| i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
        signature.end <= self.span.start && between.map(|(_, byte)| nesting(byte)).sum::<i32>() == 0
    }

    fn is_written(&self) -> bool {
        let mut after = self.after();
        while let Some(after_index) = after_brackets(after, b'[', b']', b";") {
            after = after_index;
        }
        let length = after.iter().take(4).take_while(|b| b"+-*/%&|^<>=:?".contains(b)).count();
        let operator = &after[..length];
        let halves = operator.iter().position(|&byte| byte == b'=').map(|at| operator.split_at(at));
        let assigns =
            !matches!(halves, Some((b"<" | b">", _) | (_, [b'=', b'=' | b'>', ..])) | None);
        let is_last_member = !after.starts_with(b".") && !after.starts_with(b"->");
        // The text before the whole of `a.b->name`.
        let mut lead = self.before();
        while let Some(left) = lead.strip_suffix(b".").or(lead.strip_suffix(b"->")) {
            lead = &left[..left.len() - trailing_word(left).len()];
        }
        let is_unary = |before: &[u8]| trailing_word(before.trim_ascii_end()).is_empty();
        let is_dereferenced = lead.strip_suffix(b"*").is_some_and(is_unary);
        let is_keyword_argument = self.source.language().name() == "python"
            && matches!(lead.last(), Some(b'(' | b','))
            && operator == b"="
            && after.len() == self.source.text().len() - self.span.end as usize;
        assigns && !is_dereferenced && !is_keyword_argument
            || matches!(operator, [b'+', b'+', ..] | [b'-', b'-', ..])
            || is_last_member && matches!(lead, [.., b'+', b'+'] | [.., b'-', b'-'])
    }
}
