//! PHP, whose code lies between tags in a text of markup.

use super::bytes::{after_next, is_line_break};
use super::lexer::Lexer;
use super::rule::Rule;
use crate::{Analysis, Language, MacroRules, RegionKind};

pub(super) fn analyse(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    let mut lexer = Lexer::new(language, text);
    let code = read_markup(&mut lexer, 0);
    lexer.run(code);
    lexer.finish()
}

/// From `?>` to where the code resumes.
pub(super) fn markup(lexer: &mut Lexer, _: &'static Rule, at: usize) -> Option<usize> {
    Some(read_markup(lexer, at))
}

fn read_markup(lexer: &mut Lexer, at: usize) -> usize {
    let text = lexer.text;
    let mut tag_end = after_next(text, at, b"<?");
    while text[tag_end..].starts_with(b"xml") {
        tag_end = after_next(text, tag_end, b"<?");
    }
    if !text[at..tag_end].ends_with(b"<?") {
        return lexer.mark(at..tag_end, RegionKind::String);
    }
    lexer.mark(at..tag_end - 2, RegionKind::String);
    let name = text.get(tag_end..tag_end + 3).filter(|name| name.eq_ignore_ascii_case(b"php"));
    lexer.mark(tag_end - 2..tag_end + name.map_or(0, <[u8]>::len), RegionKind::Keyword)
}

/// A line comment, which `?>` ends too.
pub(super) fn comment(lexer: &mut Lexer, _: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let ends = |&end: &usize| is_line_break(text[end]) || text[end..].starts_with(b"?>");
    let end = (at..text.len()).find(ends).unwrap_or(text.len());
    Some(lexer.mark(at..end, RegionKind::Comment))
}
