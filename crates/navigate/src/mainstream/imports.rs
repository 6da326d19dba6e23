//! What a file imports, read loosely enough to serve every language's statement.

use bstr::ByteSlice;
use srcdex_syntax::{RegionKind, Span};

use crate::languages::is_word_byte;
use crate::resolver::find_words;
use crate::source::{Source, unquoted};

/// No statement is read further than this.
const MAX_STATEMENT_BYTES: u32 = 4096;

/// One imported name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Import {
    /// What the file calls it. Empty where all of a module's names are imported.
    pub local: Vec<u8>,
    /// The way to it, its own name last. `.` and `..` lead from the file's folder.
    pub path: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'s> {
    Word(&'s [u8]),
    Text(&'s [u8]),
    Punct(u8),
}

/// The pieces of the statement that starts at `start`.
fn statement<'s>(source: &'s Source<'_>, start: u32) -> Vec<Token<'s>> {
    let text = source.text();
    let mut tokens = Vec::new();
    let mut at = start;
    let mut depth = 0u32;
    while let Some(&byte) = text.get(at as usize).filter(|_| at - start < MAX_STATEMENT_BYTES) {
        let region = source.region_at(at).filter(|region| region.kind != RegionKind::Keyword);
        let length =
            text[at as usize..].iter().take_while(|&&byte| is_word_byte(byte)).count() as u32;
        match (region, byte) {
            (Some(region), _) if region.kind == RegionKind::Comment => {}
            (Some(region), _) => tokens.push(Token::Text(unquoted(source.slice(region.span)))),
            _ if length > 0 => {
                tokens.push(Token::Word(source.slice(Span { start: at, end: at + length })))
            }
            (_, b';' | b'\n') if depth == 0 && tokens.last() != Some(&Token::Punct(b'\\')) => break,
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                depth = (depth + u32::from(b"({".contains(&byte)))
                    .saturating_sub(u32::from(b")}".contains(&byte)));
                tokens.push(Token::Punct(byte));
            }
        }
        at = region.map_or(at + length.max(1), |region| region.span.end);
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

/// Reads lists such as `a.b as c, d::{e, f::*}`, each entry of which follows `root`.
fn read_list(tokens: &[Token<'_>], root: Vec<Vec<u8>>, imports: &mut Vec<Import>) {
    let mut outer = vec![root.len()];
    let mut path = root;
    let mut local = None::<Vec<u8>>;
    let mut is_renaming = false;
    for token in tokens.iter().chain([&Token::Punct(b',')]) {
        match *token {
            Token::Word(b"as") => is_renaming = true,
            Token::Word(b"static" | b"type" | b"function" | b"const")
                if path.len() == outer[outer.len() - 1] => {}
            Token::Word(word) if is_renaming => local = Some(word.to_vec()),
            Token::Word(b"self") if outer.len() > 1 => local = path.last().cloned(),
            Token::Word(word) => {
                path.push(word.to_vec());
                local = Some(word.to_vec());
            }
            Token::Punct(b'*') => local = Some(Vec::new()),
            Token::Punct(b'{' | b'(') => {
                outer.push(path.len());
                local = None;
            }
            Token::Punct(mark @ (b',' | b'}' | b')')) => {
                imports.extend(local.take().map(|local| Import { local, path: path.clone() }));
                if mark != b',' && outer.len() > 1 {
                    outer.pop();
                }
                path.truncate(outer[outer.len() - 1]);
                is_renaming = false;
            }
            _ => {}
        }
    }
}

fn read(language: &str, tokens: &[Token<'_>], imports: &mut Vec<Import>) {
    use Token::{Punct, Text, Word};
    let position = |word: &[u8]| tokens.iter().position(|token| *token == Word(word));
    match (language, tokens) {
        ("go", _) => {
            for (at, token) in tokens.iter().enumerate() {
                let Text(text) = token else { continue };
                let path = path_of(text);
                let local = match tokens[at - 1] {
                    Word(alias) if at > 1 => alias.to_vec(),
                    Punct(b'.') => Vec::new(),
                    _ => path.last().cloned().unwrap_or_default(),
                };
                imports.push(Import { local, path });
            }
        }
        ("python", [Word(b"from"), operands @ ..]) => {
            let Some(keyword) = position(b"import") else { return };
            let dots = operands.iter().take_while(|token| **token == Punct(b'.')).count();
            let climb =
                (0..dots).map(|step| if step == 0 { b".".to_vec() } else { b"..".to_vec() });
            let words = tokens[1..keyword].iter().filter_map(|token| {
                if let Word(word) = token { Some(word.to_vec()) } else { None }
            });
            read_list(&tokens[keyword + 1..], climb.chain(words).collect(), imports);
        }
        (_, [Word(b"import"), names @ .., Word(b"from"), Text(text)])
        | (
            _,
            [
                Word(b"const" | b"let" | b"var"),
                names @ ..,
                Punct(b'='),
                Word(b"require"),
                Punct(b'('),
                Text(text),
                Punct(b')'),
            ],
        ) => {
            let path = path_of(text);
            let first = imports.len();
            read_list(names, path.clone(), imports);
            // A name outside braces may stand for the whole module.
            if let [Word(name), ..] = names
                && let Some(import) = imports.get(first).filter(|import| import.local == *name)
            {
                imports.push(Import { local: import.local.clone(), path });
            }
        }
        ("ruby", [Word(keyword), Text(text)]) => {
            let here = (*keyword == b"require_relative").then(|| b".".to_vec());
            imports.push(Import {
                local: Vec::new(),
                path: here.into_iter().chain(path_of(text)).collect(),
            });
        }
        ("csharp", [Word(b"using"), Word(alias), Punct(b'='), path @ ..]) => {
            read_list(&[path, &[Word(b"as"), Word(alias)]].concat(), Vec::new(), imports);
        }
        ("csharp", [Word(b"using"), path @ ..])
            if !path.contains(&Punct(b'(')) && !path.contains(&Punct(b'=')) =>
        {
            read_list(&[path, &[Punct(b'*')]].concat(), Vec::new(), imports);
        }
        (_, [Word(b"import" | b"use"), list @ ..]) => read_list(list, Vec::new(), imports),
        _ => {}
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
            let before = source.slice(Span { end: at, ..line }).trim_ascii();
            let is_binding = matches!(*keyword, "const" | "let" | "var");
            let first_line = Span { start: at, end: line.end.min(at + MAX_STATEMENT_BYTES) };
            if (before.is_empty() || before.starts_with(b"pub") || before == b"global")
                && source.region_at(at).is_none_or(|region| region.kind == RegionKind::Keyword)
                && (!is_binding || source.slice(first_line).contains_str("require("))
            {
                read(language, &statement(source, at), &mut imports);
            }
        }
    }
    imports
}
