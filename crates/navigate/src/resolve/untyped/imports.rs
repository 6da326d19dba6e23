//! Parsing imports, loosely enough to serve PHP's `use`, Ruby's `require` and the `import` of the others.

use bstr::ByteSlice;
use srcdex_syntax::RegionKind;

use self::Token::{Punct, Text, Word};
use crate::source::Source;
use crate::text::{find_words, leading_word, unquoted};

const MAX_STATEMENT_BYTES: u32 = 4096;
/// The local name of an import of all of a module's names.
pub(super) const GLOB: &[u8] = b"";

pub(super) struct Import {
    /// What the file calls it, or [`GLOB`].
    pub local: Vec<u8>,
    /// Its modules and then its name. `.` and `..` are relative to the file's folder.
    pub path: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'s> {
    Word(&'s [u8]),
    Text(&'s [u8]),
    Punct(u8),
}

/// The tokens of the statement that starts at `start`.
fn statement<'s>(source: &'s Source<'_>, start: u32) -> Vec<Token<'s>> {
    let text = source.text();
    let mut tokens = Vec::new();
    let mut at = start;
    let mut depth = 0u32;
    while at - start < MAX_STATEMENT_BYTES
        && let Some(&byte) = text.get(at as usize)
    {
        let region = source.region_at(at).filter(|region| region.kind != RegionKind::Keyword);
        let word = leading_word(&text[at as usize..]);
        match (region, byte) {
            (Some(region), _) if region.kind == RegionKind::Comment => {}
            (Some(region), _) => tokens.push(Text(unquoted(source.slice(region.span)))),
            _ if !word.is_empty() => tokens.push(Word(word)),
            (_, b';' | b'\n') if depth == 0 && tokens.last() != Some(&Punct(b'\\')) => break,
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                depth += u32::from(b"({".contains(&byte));
                depth = depth.saturating_sub(u32::from(b")}".contains(&byte)));
                tokens.push(Punct(byte));
            }
        }
        at = region.map_or(at + word.len().max(1) as u32, |region| region.span.end);
    }
    tokens
}

/// The parts of a quoted path, without any extension.
fn path_of(text: &[u8]) -> Vec<Vec<u8>> {
    let part = |part: &[u8]| match part {
        b"." | b".." => part.to_vec(),
        _ => part.split_str(".").next().unwrap_or_default().to_vec(),
    };
    text.split_str("/").map(part).filter(|part| !part.is_empty()).collect()
}

/// Parses lists such as `a.b as c, d::{e, f::*}`, whose entries are relative to `root`.
fn parse_list(tokens: &[Token<'_>], root: Vec<Vec<u8>>, imports: &mut Vec<Import>) {
    let mut outer = vec![root.len()];
    let mut path = root;
    let mut local = None::<Vec<u8>>;
    let mut is_renaming = false;
    for token in tokens.iter().chain([&Punct(b',')]) {
        match *token {
            Word(b"as") => is_renaming = true,
            Word(b"static" | b"type" | b"function" | b"const")
                if path.len() == outer[outer.len() - 1] => {}
            Word(word) if is_renaming => local = Some(word.to_vec()),

            Word(word) => {
                path.push(word.to_vec());
                local = Some(word.to_vec());
            }
            Punct(b'*') => local = Some(GLOB.to_vec()),
            Punct(b'{' | b'(') => {
                outer.push(path.len());
                local = None;
            }
            Punct(punct @ (b',' | b'}' | b')')) => {
                imports.extend(local.take().map(|local| Import { local, path: path.clone() }));
                if punct != b',' && outer.len() > 1 {
                    outer.pop();
                }
                path.truncate(outer[outer.len() - 1]);
                is_renaming = false;
            }
            _ => {}
        }
    }
}

fn parse(language: &str, tokens: &[Token<'_>], imports: &mut Vec<Import>) {
    match (language, tokens) {
        ("ruby", [Word(keyword), Text(text)]) => {
            let here = (*keyword == b"require_relative").then(|| b".".to_vec());
            let path = here.into_iter().chain(path_of(text)).collect();
            imports.push(Import { local: GLOB.to_vec(), path });
        }
        (_, [Word(b"import" | b"use"), list @ ..]) => parse_list(list, Vec::new(), imports),
        _ => {}
    }
}

pub(super) fn imports(source: &Source<'_>) -> Vec<Import> {
    let language = source.language().name();
    let keywords: &[&str] = match language {
        "php" => &["use"],
        "ruby" => &["require", "require_relative"],

        _ => &["import"],
    };
    let mut imports = Vec::new();
    for keyword in keywords {
        for at in find_words(source.text(), keyword.as_bytes()).map(|at| at as u32) {
            if source.line_before(at).trim_ascii_end().is_empty() && source.region_at(at).is_none()
            {
                parse(language, &statement(source, at), &mut imports);
            }
        }
    }
    imports
}
