//! What a file imports, read loosely enough to serve every language's statement.

use bstr::ByteSlice;
use srcdex_syntax::{RegionKind, Span};

use crate::languages::is_word_byte;
use crate::resolver::find_words;
use crate::source::{Source, unquoted};

/// No statement is read further than this.
const LONGEST_STATEMENT: u32 = 4096;

/// One imported name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Import {
    /// What the file calls it. Empty where all of a module's names are imported.
    pub local: Vec<u8>,
    /// The way to it, its own name last. `.` and `..` lead from the file's folder.
    pub path: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece<'s> {
    Word(&'s [u8]),
    Text(&'s [u8]),
    Mark(u8),
}

/// The pieces of the statement that starts at `start`.
fn statement<'s>(source: &'s Source<'_>, start: u32) -> Vec<Piece<'s>> {
    let text = source.text();
    let mut pieces = Vec::new();
    let mut at = start;
    let mut depth = 0u32;
    while let Some(&byte) = text.get(at as usize).filter(|_| at - start < LONGEST_STATEMENT) {
        let region = source.region_at(at).filter(|own| own.kind != RegionKind::Keyword);
        let length =
            text[at as usize..].iter().take_while(|&&own| is_word_byte(own)).count() as u32;
        match (region, byte) {
            (Some(own), _) if own.kind == RegionKind::Comment => {}
            (Some(own), _) => pieces.push(Piece::Text(unquoted(source.slice(own.span)))),
            _ if length > 0 => {
                pieces.push(Piece::Word(source.slice(Span { start: at, end: at + length })))
            }
            (_, b';' | b'\n') if depth == 0 && pieces.last() != Some(&Piece::Mark(b'\\')) => break,
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                depth = (depth + u32::from(b"({".contains(&byte)))
                    .saturating_sub(u32::from(b")}".contains(&byte)));
                pieces.push(Piece::Mark(byte));
            }
        }
        at = region.map_or(at + length.max(1), |own| own.span.end);
    }
    pieces
}

/// The parts of a quoted path, without any extension.
fn path_of(text: &[u8]) -> Vec<Vec<u8>> {
    let part = |own: &[u8]| match own {
        b"." | b".." => own.to_vec(),
        _ => own.split_str(".").next().unwrap_or_default().to_vec(),
    };
    text.split_str("/").map(part).filter(|own| !own.is_empty()).collect()
}

/// Reads lists such as `a.b as c, d::{e, f::*}`, each entry of which follows `root`.
fn read_list(pieces: &[Piece<'_>], root: Vec<Vec<u8>>, imports: &mut Vec<Import>) {
    let mut outer = vec![root.len()];
    let mut path = root;
    let mut local = None::<Vec<u8>>;
    let mut is_renaming = false;
    for piece in pieces.iter().chain([&Piece::Mark(b',')]) {
        match *piece {
            Piece::Word(b"as") => is_renaming = true,
            Piece::Word(b"static" | b"type" | b"function" | b"const")
                if path.len() == outer[outer.len() - 1] => {}
            Piece::Word(word) if is_renaming => local = Some(word.to_vec()),
            Piece::Word(b"self") if outer.len() > 1 => local = path.last().cloned(),
            Piece::Word(word) => {
                path.push(word.to_vec());
                local = Some(word.to_vec());
            }
            Piece::Mark(b'*') => local = Some(Vec::new()),
            Piece::Mark(b'{' | b'(') => {
                outer.push(path.len());
                local = None;
            }
            Piece::Mark(mark @ (b',' | b'}' | b')')) => {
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

fn read(language: &str, pieces: &[Piece<'_>], imports: &mut Vec<Import>) {
    use Piece::{Mark, Text, Word};
    let position = |word: &[u8]| pieces.iter().position(|own| *own == Word(word));
    match (language, pieces) {
        ("go", _) => {
            for (at, piece) in pieces.iter().enumerate() {
                let Text(text) = piece else { continue };
                let path = path_of(text);
                let local = match pieces[at - 1] {
                    Word(alias) if at > 1 => alias.to_vec(),
                    Mark(b'.') => Vec::new(),
                    _ => path.last().cloned().unwrap_or_default(),
                };
                imports.push(Import { local, path });
            }
        }
        ("python", [Word(b"from"), rest @ ..]) => {
            let Some(keyword) = position(b"import") else { return };
            let dots = rest.iter().take_while(|own| **own == Mark(b'.')).count();
            let climb =
                (0..dots).map(|step| if step == 0 { b".".to_vec() } else { b"..".to_vec() });
            let words = pieces[1..keyword]
                .iter()
                .filter_map(|own| if let Word(word) = own { Some(word.to_vec()) } else { None });
            read_list(&pieces[keyword + 1..], climb.chain(words).collect(), imports);
        }
        (_, [Word(b"import"), names @ .., Word(b"from"), Text(text)])
        | (
            _,
            [
                Word(b"const" | b"let" | b"var"),
                names @ ..,
                Mark(b'='),
                Word(b"require"),
                Mark(b'('),
                Text(text),
                Mark(b')'),
            ],
        ) => {
            let path = path_of(text);
            let first = imports.len();
            read_list(names, path.clone(), imports);
            // A name outside braces may stand for the whole module.
            if let [Word(name), ..] = names
                && let Some(own) = imports.get(first).filter(|own| own.local == *name)
            {
                imports.push(Import { local: own.local.clone(), path });
            }
        }
        ("ruby", [Word(keyword), Text(text)]) => {
            let here = (*keyword == b"require_relative").then(|| b".".to_vec());
            imports.push(Import {
                local: Vec::new(),
                path: here.into_iter().chain(path_of(text)).collect(),
            });
        }
        ("csharp", [Word(b"using"), Word(alias), Mark(b'='), rest @ ..]) => {
            read_list(&[rest, &[Word(b"as"), Word(alias)]].concat(), Vec::new(), imports);
        }
        ("csharp", [Word(b"using"), rest @ ..])
            if !rest.contains(&Mark(b'(')) && !rest.contains(&Mark(b'=')) =>
        {
            read_list(&[rest, &[Mark(b'*')]].concat(), Vec::new(), imports);
        }
        (_, [Word(b"import" | b"use"), rest @ ..]) => read_list(rest, Vec::new(), imports),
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
            let rest = Span { start: at, end: line.end.min(at + LONGEST_STATEMENT) };
            if (before.is_empty() || before.starts_with(b"pub") || before == b"global")
                && source.region_at(at).is_none_or(|own| own.kind == RegionKind::Keyword)
                && (!is_binding || source.slice(rest).contains_str("require("))
            {
                read(language, &statement(source, at), &mut imports);
            }
        }
    }
    imports
}
