//! Uses of names in Go, Java, Python, Rust and TypeScript, and what each language's own tools say
//! that they mean.
//!
//! Every name in the code of a tree has the same chance of being drawn.

mod javac;
mod language_server;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fs_err as fs;
use srcdex_syntax::{Language, words};

use super::Options;
use super::findings::{Origin, Position, Use};
use super::sample::Sample;
use crate::accuracy::source::{self, Source};
use crate::workspace;

/// Larger files are generated, as a rule.
const MAX_FILE_BYTES: usize = 512 << 10;

trait Oracle {
    /// Where the name at `position` is declared. Paths outside the tree are absolute.
    fn definitions(&mut self, position: &Position, text: &str) -> Result<Vec<Position>>;
}

struct File {
    path: String,
    text: String,
}

/// The sample of `tree`, from the cache if an earlier run drew it.
pub fn sample(tree: &Path, language: Language, options: &Options, seed: u64) -> Result<Sample> {
    let folder = match &options.scratch {
        Some(folder) => folder.clone(),
        None => workspace::target_folder()?.join("navigation"),
    };
    let name = tree.file_name().unwrap_or_default().to_string_lossy();
    let cached = folder.join(format!("{name}.{}.{}.{seed}.json", language.name(), options.uses));
    if !cached.exists() {
        let sample = draw(tree, language, options, seed)?;
        fs::create_dir_all(&folder)?;
        fs::write(&cached, serde_json::to_vec(&sample)?)?;
    }
    serde_json::from_slice(&fs::read(&cached)?).context("the cached sample is damaged")
}

fn draw(tree: &Path, language: Language, options: &Options, seed: u64) -> Result<Sample> {
    let files = read_files(tree, language, &options.folders)?;
    let mut oracle: Box<dyn Oracle> = match language.name() {
        "java" => Box::new(javac::Javac::run(tree, files.iter().map(|file| &file.path[..]))?),
        "go" | "python" | "rust" | "typescript" => {
            Box::new(language_server::LanguageServer::start(tree, language.name())?)
        }
        other => bail!("there is no oracle for {other}"),
    };
    let mut names = Vec::new();
    for file in &files {
        names.extend(names_in(language, &file.text).into_iter().map(|name| (file, name)));
    }
    fastrand::Rng::with_seed(seed).shuffle(&mut names);
    let mut sample = Sample { files: files.len(), ..Sample::default() };
    for (file, name) in names {
        if sample.uses.len() == options.uses {
            break;
        }
        let position = position_of(file, name.start);
        let mut places = oracle.definitions(&position, &file.text)?;
        // From the declaration of an override or an overload, some tools go on to another.
        let keyword =
            file.text[..name.start].trim_end_matches(' ').rsplit([' ', '\t', '\n']).next();
        let is_declared =
            matches!(keyword, Some("package" | "type" | "fn" | "func" | "function" | "def"));
        if places.is_empty()
            || places.contains(&position)
            || is_declared && file.text[..name.start].ends_with(' ')
        {
            continue;
        }
        places.retain(|place| Path::new(&place.path).is_relative());
        // Without its package, an import is as far as the type checker gets. A package of
        // TypeScript may be in the tree all the same, and only lack its build.
        let ends_at_import = |place: &Position| is_in_import(language, &files, place);
        if language.name() == "typescript" && places.iter().any(ends_at_import) {
            continue;
        }
        places.retain(|place| !ends_at_import(place));
        let is_shortcut = |place: &Position| is_shortcut(&files, place, &file.text[name.clone()]);
        if language.name() == "rust" && places.iter().any(is_shortcut) {
            continue;
        }
        if language.name() == "typescript" {
            let overloads: Vec<Position> = places
                .iter()
                .flat_map(|place| overloads_of(&files, place, &file.text[name.clone()]))
                .collect();
            places.extend(overloads);
        }
        // For a type parameter on a later line, Pyright points at the bracket of the list.
        if language.name() == "python" && places.iter().any(|place| is_at_bracket(&files, place)) {
            continue;
        }
        let is_outside = places.is_empty();
        let is_in_same_file = places.iter().any(|place| place.path == position.path);
        let used = Use {
            position,
            name: file.text[name].to_owned(),
            is_local: false,
            is_defined: true,
            kind: if is_in_same_file { "In the same file" } else { "In another file" }.to_owned(),
            origin: if is_outside { Origin::System } else { Origin::Tree },
            usr: String::new(),
            places,
        };
        sample.all_uses += 1;
        sample.system_uses += usize::from(is_outside);
        if is_outside { sample.outside.push(used) } else { sample.uses.push(used) }
    }
    Ok(sample)
}

fn read_files(tree: &Path, language: Language, folders: &[PathBuf]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for path in source::list(tree)? {
        let within = path.strip_prefix(tree)?.to_owned();
        if !folders.is_empty() && !folders.iter().any(|folder| within.starts_with(folder)) {
            continue;
        }
        if let Some(source) = Source::read(tree, path)?
            && language.includes(source.language)
            && source.text.len() <= MAX_FILE_BYTES
            && let Ok(text) = String::from_utf8(source.text)
        {
            files.push(File { path: within.to_string_lossy().into_owned(), text });
        }
    }
    Ok(files)
}

/// The words of the code that are not keywords.
fn names_in(language: Language, text: &str) -> Vec<std::ops::Range<usize>> {
    let regions = language.analyse(text.as_bytes()).regions;
    let is_code = |offset: usize| {
        let next = regions.partition_point(|region| region.span.end as usize <= offset);
        regions.get(next).is_none_or(|region| offset < region.span.start as usize)
    };
    let tokens = words::tokens(text.as_bytes());
    let words =
        tokens.filter(|token| token.kind == words::TokenKind::Word).map(words::Token::range);
    words
        .filter(|word| is_code(word.start) && language.is_reference(text.as_bytes(), word.clone()))
        .collect()
}

fn position_of(file: &File, offset: usize) -> Position {
    let before = &file.text[..offset];
    let column = 1 + before.rsplit('\n').next().unwrap_or_default().chars().count();
    Position { path: file.path.clone(), line: 1 + before.matches('\n').count(), column }
}

fn is_in_import(language: Language, files: &[File], place: &Position) -> bool {
    let is_module = (place.line, place.column) == (1, 1);
    if is_module || !matches!(language.name(), "python" | "typescript") {
        return false;
    }
    let file = files.iter().find(|file| file.path == place.path);
    let lines: Vec<&str> =
        file.iter().flat_map(|file| file.text.lines().take(place.line)).collect();
    let starts_import = |line: &str| line.starts_with("import ") || line.starts_with("from ");
    let statement = lines.iter().rev().find(|line| !line.starts_with([' ', '\t']));
    lines.last().is_some_and(|line| starts_import(line.trim_start()))
        || statement.is_some_and(|line| starts_import(line))
}

fn is_at_bracket(files: &[File], place: &Position) -> bool {
    let file = files.iter().find(|file| file.path == place.path);
    let line = file.and_then(|file| file.text.lines().nth(place.line - 1));
    line.and_then(|line| line.chars().nth(place.column - 1)) == Some('[')
}

/// Whether rust-analyzer has answered with a function of another name: `from` for `into`, `fmt` for
/// `to_string`, or a derive macro for one of its attributes. The compiler resolves none of them so.
fn is_shortcut(files: &[File], place: &Position, name: &str) -> bool {
    let file = files.iter().find(|file| file.path == place.path);
    let lines: Vec<&str> =
        file.iter().flat_map(|file| file.text.lines().take(place.line)).collect();
    let [.., previous, line] = lines[..] else { return false };
    let is_derive = previous.contains("proc_macro") || previous.contains("attributes(");
    let is_conversion = matches!(name, "into" | "try_into" | "to_string" | "parse");
    (is_derive || is_conversion) && line.contains("fn ") && !line.contains(&format!("fn {name}"))
}

/// The other signatures of the function at `place`, which are all one symbol. They follow each
/// other at one indentation, with nothing else between them.
fn overloads_of(files: &[File], place: &Position, name: &str) -> Vec<Position> {
    let file = files.iter().find(|file| file.path == place.path);
    let lines: Vec<&str> = file.iter().flat_map(|file| file.text.lines()).collect();
    let Some(own) = lines.get(place.line - 1) else { return Vec::new() };
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let starts_member = |index: &usize| {
        indentation(lines[*index]) <= indentation(own)
            && lines[*index].trim_start().starts_with(char::is_alphabetic)
    };
    let signature = |index: usize| {
        let head =
            lines[index].split(['(', '<']).next().filter(|head| head.len() < lines[index].len())?;
        let before =
            head.strip_suffix(name).filter(|before| before.is_empty() || before.ends_with(' '))?;
        let is_head = indentation(lines[index]) == indentation(own) && !before.contains(['=', ':']);
        is_head.then(|| Position {
            path: place.path.clone(),
            line: index + 1,
            column: before.len() + 1,
        })
    };
    if signature(place.line - 1).is_none() {
        return Vec::new();
    }
    let earlier = (0..place.line - 1).rev().filter(starts_member).map_while(signature);
    earlier.chain((place.line..lines.len()).filter(starts_member).map_while(signature)).collect()
}
