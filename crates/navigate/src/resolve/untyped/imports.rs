//! Parsing imports, loosely enough to serve the statements of every language.

use bstr::ByteSlice;
use srcdex_syntax::{RegionKind, Span};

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
            Word(b"self") if outer.len() > 1 => local = path.last().cloned(),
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
        ("go", _) => {
            for (at, token) in tokens.iter().enumerate() {
                let Text(text) = token else { continue };
                let path = path_of(text);
                let local = match tokens[at - 1] {
                    Word(alias) if at > 1 => alias.to_vec(),
                    Punct(b'.') => GLOB.to_vec(),
                    _ => path.last().cloned().unwrap_or_default(),
                };
                imports.push(Import { local, path });
            }
        }
        ("python", [Word(b"from"), tail @ ..]) => {
            let Some(end) = tail.iter().position(|&token| token == Word(b"import")) else { return };
            let dots = tail.iter().take_while(|&&token| token == Punct(b'.')).count();
            let steps = (0..dots).map(|step| Vec::from(if step == 0 { "." } else { ".." }));
            let modules = tail[..end].iter().filter_map(|token| match token {
                Word(word) => Some(word.to_vec()),
                _ => None,
            });
            parse_list(&tail[end + 1..], steps.chain(modules).collect(), imports);
        }
        (_, [Word(b"import"), names @ .., Word(b"from"), Text(text)]) => {
            parse_bindings(names, text, imports);
        }
        (
            _,
            [Word(b"const" | b"let" | b"var"), tail @ .., Punct(b'('), Text(text), Punct(b')')],
        ) => {
            if let [names @ .., Punct(b'='), Word(b"require")] = tail {
                parse_bindings(names, text, imports);
            }
        }
        ("ruby", [Word(keyword), Text(text)]) => {
            let here = (*keyword == b"require_relative").then(|| b".".to_vec());
            let path = here.into_iter().chain(path_of(text)).collect();
            imports.push(Import { local: GLOB.to_vec(), path });
        }
        ("csharp", [Word(b"using"), Word(alias), Punct(b'='), path @ ..]) => {
            parse_list(&[path, &[Word(b"as"), Word(alias)]].concat(), Vec::new(), imports);
        }
        ("csharp", [Word(b"using"), path @ ..])
            if !path.contains(&Punct(b'(')) && !path.contains(&Punct(b'=')) =>
        {
            parse_list(&[path, &[Punct(b'*')]].concat(), Vec::new(), imports);
        }
        (_, [Word(b"import" | b"use"), list @ ..]) => parse_list(list, Vec::new(), imports),
        _ => {}
    }
}

/// Parses the `names` that JavaScript imports from `module`.
fn parse_bindings(names: &[Token<'_>], module: &[u8], imports: &mut Vec<Import>) {
    let first = imports.len();
    parse_list(names, path_of(module), imports);
    // A name outside braces may mean the whole module.
    if let [Word(name), ..] = names
        && imports.get(first).is_some_and(|import| import.local == *name)
    {
        imports.push(Import { local: name.to_vec(), path: path_of(module) });
    }
}

pub(super) fn imports(source: &Source<'_>) -> Vec<Import> {
    let language = source.language().name();
    let keywords: &[&str] = match language {
        "rust" | "php" => &["use"],
        "csharp" => &["using"],
        "python" => &["from", "import"],
        "ruby" => &["require", "require_relative"],
        "javascript" | "typescript" | "tsx" => &["import", "const", "let", "var"],
        _ => &["import"],
    };
    let mut imports = Vec::new();
    for keyword in keywords {
        for at in find_words(source.text(), keyword.as_bytes()).map(|at| at as u32) {
            let line = source.line_at(at);
            let before = source.line_before(at).trim_ascii();
            let is_binding = matches!(*keyword, "const" | "let" | "var");
            let first_line = Span { start: at, end: line.end.min(at + MAX_STATEMENT_BYTES) };
            if (before.is_empty() || before.starts_with(b"pub") || before == b"global")
                && source.region_at(at).is_none_or(|region| region.kind == RegionKind::Keyword)
                && (!is_binding || source.slice(first_line).contains_str("require("))
            {
                parse(language, &statement(source, at), &mut imports);
            }
        }
    }
    imports
}
