//! `srcdex grep`

mod arguments;
mod filter;
mod json;
mod text;

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use bstr::ByteSlice;
use srcdex_engine::{
    Case, File, FileLines, GrepOptions, GrepScope, Index, Pattern, PatternError, PatternOptions,
    SkipReason,
};

pub use self::arguments::Arguments;
use self::filter::Filter;
use self::json::Statistics;
use self::text::Layout;
use super::{Outcome, explain_work, report_gaps};
use crate::location::Location;
use crate::output::{Output, notice, remark};
use crate::viewpoint::{Place, Viewpoint};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Quiet,
    Paths,
    CountLines,
    CountMatches,
    Json,
    Lines,
}

impl Mode {
    fn of(arguments: &Arguments, pattern: &Pattern) -> Mode {
        let counts_matches =
            arguments.count_matches || arguments.only_matching || pattern.spans_lines();
        match arguments {
            Arguments { quiet: true, .. } => Mode::Quiet,
            Arguments { files_with_matches: true, .. } => Mode::Paths,
            Arguments { json: true, .. } => Mode::Json,
            Arguments { count: false, count_matches: false, .. } => Mode::Lines,
            Arguments { invert_match: false, .. } if counts_matches => Mode::CountMatches,
            _ => Mode::CountLines,
        }
    }
}

/// The output for some files.
#[derive(Default)]
struct Batch {
    out: Vec<u8>,
    has_match: bool,
    statistics: Statistics,
}

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    if arguments.type_list {
        return list_types();
    }
    let started = Instant::now();
    let (pattern, paths) = pattern_and_paths(arguments)?;
    let index = location.open(paths.first().map(Path::new))?;
    if let Some(threads) = arguments.threads {
        index.set_threads(threads);
    }
    let viewpoint = Viewpoint::new(index, &location.current).at(arguments.rev.as_deref())?;
    let (places, all_resolved) = places(index, &viewpoint, paths)?;
    let is_one_file =
        matches!((paths, &places[..]), ([_], [(project, path)]) if project.find(path)?.is_some());
    let named = places
        .iter()
        .filter(|_| !paths.is_empty())
        .map(|(project, path)| viewpoint.show(*project, path));
    let filter = Filter::new(arguments, named.collect())?;
    let passes = |file: File<'_>| {
        filter.as_ref().is_none_or(|filter| filter.passes(&viewpoint.show_file(file)))
    };
    let scope = GrepScope { paths: places, filter: &passes };

    let mode = Mode::of(arguments, &pattern);
    let mut options = grep_options(arguments, mode);
    let layout = Layout::new(arguments, is_one_file, options.before > 0 || options.after > 0);
    options.locate_matches |= mode == Mode::Lines && layout.needs_matches();
    let gather = |batch: &mut Batch, found: &FileLines<'_>| {
        let out = &mut batch.out;
        let path = viewpoint.show_file(found.file);
        batch.has_match = true;
        match mode {
            Mode::Quiet => {}
            Mode::Paths => layout.push_path(out, &path, b'\n'),
            Mode::CountLines => layout.push_count(out, &path, found.lines.len()),
            Mode::CountMatches => layout.push_count(
                out,
                &path,
                found.lines.iter().map(|line| found.matches(line).len()).sum(),
            ),
            Mode::Json => batch.statistics.add(json::push_file(out, &path, found)),
            Mode::Lines => layout.push_lines(out, &path, found),
        }
    };
    let mut output = Output::new();
    let mut whole = Batch::default();
    let emit = |batch: Batch| {
        let is_first = batch.has_match && !std::mem::replace(&mut whole.has_match, true);
        whole.statistics.add(batch.statistics);
        match mode {
            Mode::Quiet if batch.has_match => ControlFlow::Break(()),
            Mode::Lines if is_first => output.write(&batch.out[layout.separator().len()..]),
            _ => output.write(&batch.out),
        }
    };
    let report = index.grep(&pattern, options, &scope, gather, emit)?;
    if mode == Mode::Json {
        json::push_summary(&mut whole.out, whole.statistics, started.elapsed());
    }
    output.finish(&whole.out)?;

    report_gaps(&viewpoint, &report.gaps);
    if arguments.no_ignore {
        report_ignored(&scope.paths)?;
    }
    if arguments.explain {
        remark(format_args!(
            "plan: {}\ncandidates: {} files",
            pattern.plan(),
            report.candidate_files
        ));
        explain_work(report.work);
    }
    Ok(if all_resolved || mode == Mode::Quiet && whole.has_match {
        Outcome::found_if(whole.has_match)
    } else {
        Outcome::Failed
    })
}

fn pattern_and_paths(arguments: &Arguments) -> Result<(Pattern, &[OsString])> {
    let mut sources = arguments.regexp.clone();
    let mut paths = &arguments.operands[..];
    for file in &arguments.file {
        let read = if file == "-" {
            std::io::read_to_string(std::io::stdin())
        } else {
            std::fs::read_to_string(file)
        };
        let text = read.with_context(|| format!("cannot read patterns from {}", file.display()))?;
        sources.extend(text.trim_start_matches('\u{feff}').lines().map(str::to_owned));
    }
    if arguments.regexp.is_empty() && arguments.file.is_empty() {
        let first = paths.split_off_first().and_then(|first| first.to_str());
        sources.push(
            first.context(r"the pattern is not UTF-8; write such a byte as (?-u:\xFF)")?.to_owned(),
        );
    }
    let options = PatternOptions {
        fixed_strings: arguments.fixed_strings,
        case: match arguments {
            Arguments { ignore_case: true, .. } => Case::Insensitive,
            Arguments { smart_case: true, .. } => Case::Smart,
            _ => Case::Sensitive,
        },
        word: arguments.word_regexp,
        whole_line: arguments.line_regexp,
        multiline: arguments.multiline,
        dot_matches_newline: arguments.multiline_dotall,
        crlf: arguments.crlf,
    };
    let pattern = Pattern::new(&sources, options).map_err(|error| match error {
        PatternError::Syntax(_) => anyhow!("{error}\nto search for it as plain text, add -F"),
        PatternError::LineBreak => {
            anyhow!("{error}; add -U (--multiline) to let matches span lines")
        }
        PatternError::TooLarge => anyhow!("{error}"),
    })?;
    Ok((pattern, paths))
}

/// The places to search, and whether every path gave some. Like ripgrep, it goes on past a bad one.
fn places<'a>(
    index: &Index,
    viewpoint: &Viewpoint<'a>,
    paths: &[OsString],
) -> Result<(Vec<Place<'a>>, bool)> {
    if paths.is_empty() {
        return Ok((viewpoint.default_places()?, true));
    }
    let mut places = Vec::new();
    let mut all_resolved = true;
    for path in paths {
        let resolved = viewpoint.resolve(Path::new(path)).and_then(|found| {
            for (project, path) in &found {
                let Some(file) = project.find(path)? else { continue };
                viewpoint.require_text(file)?;
                if let Some(format) = index.reading(file.id)?.container.map(|format| format.name())
                {
                    bail!(
                        "{}: grep does not look inside {format} files; `srcdex search` does",
                        viewpoint.show_file(file).as_bstr()
                    );
                }
            }
            Ok(found)
        });
        match resolved {
            Ok(found) => places.extend(found),
            Err(error) if error.is::<srcdex_engine::Error>() => return Err(error),
            Err(error) => {
                notice(error);
                all_resolved = false;
            }
        }
    }
    Ok((places, all_resolved))
}

fn grep_options(arguments: &Arguments, mode: Mode) -> GrepOptions {
    let context = |own: Option<usize>| {
        own.or(arguments.context).filter(|_| matches!(mode, Mode::Lines | Mode::Json)).unwrap_or(0)
    };
    let first_only = matches!(mode, Mode::Quiet | Mode::Paths).then_some(1);
    GrepOptions {
        invert: arguments.invert_match,
        before: context(arguments.before_context),
        after: context(arguments.after_context),
        max_count: first_only.into_iter().chain(arguments.max_count).min(),
        locate_matches: matches!(mode, Mode::CountMatches | Mode::Json),
    }
}

fn report_ignored(places: &[Place<'_>]) -> Result<()> {
    for (project, path) in places {
        if project.skips()?.iter().any(|skip| {
            skip.reason == SkipReason::Ignored && !skip.is_excluded() && skip.is_within(path)
        }) {
            notice("the index leaves out ignored files; `srcdex index --no-ignore` takes them in");
            break;
        }
    }
    Ok(())
}

fn list_types() -> Result<Outcome> {
    let definitions = filter::known_types()?.definitions();
    let lines =
        definitions.iter().map(|kind| format!("{}: {}\n", kind.name(), kind.globs().join(", ")));
    Output::new().finish(lines.collect::<String>().as_bytes()).map(|()| Outcome::Found)
}
