//! `grep`

use std::ops::ControlFlow;

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobMatcher};
use srcdex_engine::{
    Case, File, FileLines, GrepOptions, GrepScope, Pattern, PatternError, PatternOptions,
};

use super::Tool;
use crate::arguments::{Arguments, INDEXED_REVISION, OFFSET, Shape, parameter};
use crate::page::{Page, around, pluralized};
use crate::request::Request;
use crate::{Failure, Result};

pub const GREP: Tool = Tool {
    name: "grep",
    description: "Find every line that matches a regex, as ripgrep would but from the index, in \
        the order of the paths. Matching lines are `12: text`, context is `12- text`. To get the \
        best files first, use `search`.",
    parameters: &[
        parameter("pattern", Shape::Required, "A regex in ripgrep's dialect"),
        parameter("path", Shape::Text, "Only this file or folder"),
        parameter("glob", Shape::Text, "Only paths that end like `*.{c,h}`; after `!`, all others"),
        parameter("fixed", Shape::Switch, "The pattern is plain text"),
        parameter("ignore_case", Shape::Switch, "Upper and lower case are the same"),
        parameter("word", Shape::Switch, "Only whole words match"),
        parameter("multiline", Shape::Switch, "A match may span lines"),
        parameter("context", Shape::Number(0, 50), "Lines to show around each match"),
        parameter("files_only", Shape::Switch, "List only the files, with their counts of lines"),
        INDEXED_REVISION,
        parameter("limit", Shape::Number(1, 1000), "The most lines, or files: 100"),
        OFFSET,
    ],
    is_search: true,
    run,
};

/// The items of some files, each after its file's path.
#[derive(Default)]
struct Batch {
    files: Vec<(String, Vec<String>)>,
    items: usize,
}

fn run(request: &Request<'_>) -> Result<String> {
    let arguments = request.arguments;
    let pattern = pattern(arguments)?;
    let files_only = arguments.is_on("files_only");
    let glob = arguments.text("glob").map(glob).transpose()?;
    let filter = |file: File<'_>| {
        let Some((glob, is_wanted)) = &glob else { return true };
        let path = [file.project.name().as_bytes(), b"/", file.path].concat();
        glob.is_match(path.to_path_lossy()) == *is_wanted
    };
    let scope = GrepScope { paths: request.places(arguments.text("path"))?, filter: &filter };
    let mut page = Page::new(arguments, 100);
    let needed = page.needed();
    let context = arguments.number("context").unwrap_or(0);
    let options = match files_only {
        true => GrepOptions::default(),
        false => GrepOptions {
            before: context,
            after: context,
            max_count: Some(needed),
            locate_matches: true,
            invert: false,
        },
    };
    let gather = |batch: &mut Batch, file_lines: &FileLines<'_>| {
        let path = request.show(file_lines.file);
        let items = match files_only {
            true => vec![format!("{path}: {}", pluralized(file_lines.lines.len(), "line"))],
            false => rows(file_lines).take(needed.saturating_sub(batch.items)).collect(),
        };
        batch.items += items.len();
        batch.files.push((path, items));
    };
    let report = request.index.grep(&pattern, options, &scope, gather, |batch| {
        let has_room = batch.files.iter().all(|(path, items)| {
            let headings = if files_only { &[][..] } else { &[&path[..]] };
            items.iter().all(|item| page.offer(headings, item))
        });
        if has_room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    let answer = match page.is_empty() {
        true if arguments.is_on("ignore_case") => "No line matches.\n".to_owned(),
        true => "No line matches. Case matters, unless ignore_case=true.\n".to_owned(),
        false => page.finish(if files_only { "files" } else { "lines" }, None),
    };
    Ok(answer + &request.gaps(&report.gaps))
}

fn pattern(arguments: &Arguments) -> Result<Pattern> {
    let options = PatternOptions {
        case: if arguments.is_on("ignore_case") { Case::Insensitive } else { Case::Sensitive },
        fixed_strings: arguments.is_on("fixed"),
        word: arguments.is_on("word"),
        multiline: arguments.is_on("multiline"),
        ..PatternOptions::default()
    };
    Pattern::new(&[arguments.required("pattern")], options).map_err(|error| {
        Failure(match error {
            PatternError::Syntax(_) => format!("{error}\nCorrect that, or set fixed=true."),
            PatternError::LineBreak => format!("{error}; set multiline=true"),
            PatternError::TooLarge => error.to_string(),
        })
    })
}

/// A matcher for the ends of paths, and whether those that match are the wanted ones.
fn glob(typed: &str) -> Result<(GlobMatcher, bool)> {
    let (glob, is_wanted) = typed.strip_prefix('!').map_or((typed, true), |rest| (rest, false));
    let below = if glob.ends_with('/') { "**" } else { "" };
    let whole = format!("**/{}{below}", glob.trim_start_matches("./").trim_start_matches('/'));
    match GlobBuilder::new(&whole).literal_separator(true).build() {
        Ok(glob) => Ok((glob.compile_matcher(), is_wanted)),
        Err(error) => Err(Failure(format!("`{typed}` is no glob: {}", error.kind()))),
    }
}

/// Each line that was found. A match that spans lines gives several.
fn rows(file: &FileLines<'_>) -> impl Iterator<Item = String> {
    file.lines.iter().flat_map(|line| {
        let sign = if line.is_context { '-' } else { ':' };
        let mut start = 0;
        let matches = file.matches(line);
        (line.number..).zip(file.text(line).lines_with_terminator()).map(move |(number, bytes)| {
            let first = matches.get(matches.partition_point(|range| range.end <= start));
            let at = first.map_or(0, |range| range.start.saturating_sub(start)).min(bytes.len());
            let end = first.map_or(0, |range| range.end - start).clamp(at, bytes.len());
            start += bytes.len();
            // Piece by piece, since replacing stray bytes moves what follows them.
            let pieces =
                [&bytes[..at], &bytes[at..end], &bytes[end..]].map(|piece| piece.to_str_lossy());
            let mark = pieces[0].len()..pieces[0].len() + pieces[1].len();
            format!("  {number}{sign} {}", around(&pieces.concat(), mark))
        })
    })
}
