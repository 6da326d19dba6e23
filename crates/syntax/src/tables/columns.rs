//! Fortran and COBOL, whose fixed forms give meaning to the columns of a punched card.

use std::ops::Range;

use super::bytes::{is_blank, lines, run_start, word_before};
use super::lexer::{self, Lexer};
use crate::{Analysis, Language, MacroRules, RegionKind};

/// How many lines are read to choose between fixed and free form.
const SAMPLE_LINES: usize = 1000;
/// Where a card's sequence number starts.
const RIGHT_MARGIN: usize = 72;
const CARD_WIDTH: usize = 80;

pub(super) fn fortran(language: Language, text: &[u8], rules: &MacroRules) -> Analysis {
    let mut analysis = fortran_regions(language, text, rules);
    for region in analysis.regions.iter_mut().filter(|region| region.kind == RegionKind::String) {
        let keyword_end = run_start(text, region.span.start as usize, is_blank);
        if word_before(text, keyword_end).eq_ignore_ascii_case(b"include") {
            region.kind = RegionKind::Include;
        }
    }
    analysis
}

fn fortran_regions(language: Language, text: &[u8], rules: &MacroRules) -> Analysis {
    let is_comment = |line: &[u8]| matches!(line, [b'c' | b'C' | b'*', ..]);
    let fits = |line: &[u8]| {
        let mut label = line.iter().take(5).take_while(|byte| !b"\t!#".contains(byte));
        is_comment(line)
            || matches!(line, [b'd' | b'D', b' ', b' ', ..])
            || label.all(|&byte| byte == b' ' || byte.is_ascii_digit())
    };
    // Only the free form continues a line from its end.
    let is_continued = |line: &[u8]| {
        line.len() <= RIGHT_MARGIN
            && line.ends_with(b"&")
            && !line.contains(&b'!')
            && line.len() > 6
    };
    let is_fixed = sample(text).all(|line| is_comment(line) || fits(line) && !is_continued(line))
        && sample(text).any(|line| line.starts_with(b"      ") || line.contains(&b'\t'));
    if !is_fixed {
        return lexer::analyse(language, text, rules);
    }
    read_cards(language, text, |line| match line {
        _ if is_comment(line) => 0..0,
        [b' ', b' ', b' ', b' ', b' ', b'!' | b'\'' | b'"' | b'#', ..] => 6..code_end(line),
        _ => 0..code_end(line),
    })
}

pub(super) fn cobol(language: Language, text: &[u8], rules: &MacroRules) -> Analysis {
    // The seventh column is blank, or marks a comment, a continuation or a debugging line.
    let fits = |line: &[u8]| line.get(6).is_none_or(|mark| b" */-dD$\t".contains(mark));
    let count = |fitting| sample(text).filter(|line| fits(line) == fitting).count();
    if count(false) * 20 > count(true) {
        return lexer::analyse(language, text, rules);
    }
    read_cards(language, text, |line| match line.get(6) {
        _ if !fits(line) || line.iter().take(7).any(|&byte| byte == b'\t') => 0..line.len(),
        Some(b'*' | b'/') => 0..0,
        _ if line.iter().take(6).all(|&byte| is_blank(byte)) => 0..code_end(line),
        None => 0..line.len(),
        _ => 6..code_end(line),
    })
}

fn sample(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    lines(text, 0).take(SAMPLE_LINES).map(|line| &text[line]).filter(|line| !line.is_empty())
}

/// Compilers also take longer lines, so only what looks like a sequence number is cut off.
fn code_end(line: &[u8]) -> usize {
    let is_numbered = line.len() == CARD_WIDTH
        && line[RIGHT_MARGIN..].iter().all(u8::is_ascii_alphanumeric)
        && line[CARD_WIDTH - 1].is_ascii_digit();
    if is_numbered { RIGHT_MARGIN } else { line.len() }
}

/// Reads each line by itself. What lies outside its `code` columns is a comment.
fn read_cards(language: Language, text: &[u8], code: impl Fn(&[u8]) -> Range<usize>) -> Analysis {
    let mut lexer = Lexer::new(language, text);
    for line in lines(text, 0) {
        let columns = code(&text[line.clone()]);
        let start = line.start + columns.start;
        let end = line.start + columns.end;
        lexer.mark(line.start..start, RegionKind::Comment);
        lexer.with_text_end(end, |lexer| lexer.run(start));
        lexer.mark(end..line.end, RegionKind::Comment);
    }
    lexer.finish()
}
