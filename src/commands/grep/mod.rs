//! `srcdex grep`

mod arguments;

mod colors;
mod json;
mod text;

use std::ffi::OsString;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use srcdex_api::files::{PathInfo, PathKind};
use srcdex_api::grep::{
    AlsoWanted, Case, GrepOptions, GrepRequest, GrepSummary, PathFilter, PatternOptions,
};
use srcdex_api::{Budget, ErrorKind};
use srcdex_os::Canonical;
use srcdex_paths::Viewpoint;

pub use self::arguments::Arguments;
use self::json::Statistics;
use self::text::Layout;
use super::{Outcome, explain, report, require_text};
use crate::backend::Backend;
use crate::output::{Output, print, warn};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Quiet,
    Paths,
    Count,
    Json,
    Lines,
}

impl Mode {
    fn of(arguments: &Arguments) -> Mode {
        match arguments {
            Arguments { quiet: true, .. } => Mode::Quiet,
            Arguments { files: true, .. } | Arguments { files_with_matches: true, .. } => {
                Mode::Paths
            }
            Arguments { json: true, .. } => Mode::Json,
            Arguments { count: false, count_matches: false, .. } => Mode::Lines,
            _ => Mode::Count,
        }
    }
}

impl Arguments {
    /// Whether it needs only the index of the folder `current`, and no file or input of its process.
    pub fn stays_inside(&self, current: &Path) -> bool {
        let first_path = self.operands.get(usize::from(self.regexp.is_empty() && !self.files));
        let real = first_path.and_then(|path| current.join(path).canonical().ok());
        self.file.is_empty() && real.is_none_or(|real| real.starts_with(current))
    }
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    if arguments.type_list {
        return list_types();
    }
    // Editors try -P to learn whether they may send look-arounds.
    if arguments.moot.pcre2 || arguments.moot.engine.as_deref() == Some("pcre2") {
        bail!("PCRE2 is not available; patterns are in ripgrep's default dialect");
    }
    let started = Instant::now();
    let (patterns, typed_paths) = patterns_and_paths(arguments)?;
    let viewpoint = backend.open(typed_paths.first().map(Path::new), arguments.rev.as_deref())?;
    let (mut paths, all_resolved) = resolve_paths(&viewpoint, typed_paths, arguments)?;
    paths.retain(|path| !matches!(path.kind, PathKind::Missing(_)));
    let is_one_file = matches!((typed_paths, &paths[..]), ([_], [path]) if path.file().is_ok());
    let has_nothing_to_search =
        paths.is_empty() && (viewpoint.is_in_tree() || !typed_paths.is_empty());

    let mode = Mode::of(arguments);
    let mut options = grep_options(arguments, mode);
    let mut output = Output::new(arguments.color);
    let has_context = options.before > 0 || options.after > 0;
    let layout = Layout::new(arguments, output.is_terminal, is_one_file, has_context);
    output.match_style = layout.palette.matched;
    output.is_line_buffered |= arguments.line_buffered && mode != Mode::Paths;
    let counts_matches = arguments.count_matches || arguments.only_matching;
    options.locate_matches = match mode {
        Mode::Lines => {
            output.is_colored || layout.columns || arguments.only_matching || arguments.vimgrep
        }
        Mode::Count => !options.invert && (counts_matches || arguments.multiline),
        _ => mode == Mode::Json,
    };
    let request = GrepRequest {
        patterns,
        syntax: pattern_options(arguments),
        options,
        scope: viewpoint.scope(paths.into_iter().map(|path| path.target).collect()),
        filter: PathFilter {
            globs: arguments.glob.clone(),
            case_insensitive_globs: arguments.iglob.clone(),
            types: arguments.types.clone(),
            excluded_types: arguments.type_not.clone(),
            skips_hidden: arguments.no_hidden && arguments.moot.unrestricted < 2,
            max_depth: arguments.max_depth,
            max_file_bytes: arguments.max_filesize,
            working_folder: viewpoint.working_folder.clone(),
        },
        max_lines: None,
        max_files: (mode == Mode::Quiet).then_some(1),
        lists_files: arguments.files,
        also_wanted: also_wanted(arguments),
        explain: arguments.explain,
    };

    let mut statistics = Statistics::default();
    let mut has_match = false;
    let service =
        viewpoint.service.with_budget(Budget { threads: arguments.threads, ..Budget::default() });
    let mut summary = Ok(GrepSummary::default());
    if !has_nothing_to_search {
        summary = service.grep(&request, &mut |file| {
            let mut path = viewpoint.show(&file.file);
            if let Some(separator) = arguments.path_separator.filter(|_| mode != Mode::Json) {
                path = path.replace("/", [separator]);
            }
            match mode {
                Mode::Quiet => {}
                Mode::Paths => layout.push_path(&mut output, &path, b'\n'),
                Mode::Count if options.locate_matches && (counts_matches || file.is_multiline) => {
                    let matches = file.lines.iter().map(|line| line.matches.len()).sum();
                    layout.push_count(&mut output, &path, matches)
                }
                Mode::Count => layout.push_count(&mut output, &path, file.lines.len()),
                Mode::Json => statistics.add(json::push_file(&mut output, &path, &file)),
                Mode::Lines => layout.push_lines(&mut output, &path, &file, !has_match),
            }
            has_match = true;
            output.end_item()
        });
    }
    if mode == Mode::Json && summary.is_ok() {
        json::push_summary(&mut output, statistics, started.elapsed());
    }
    output.finish()?;

    let summary = summary?;
    report(&viewpoint, &summary.caveats);
    if arguments.explain {
        explain(&summary.explanation, &format!("candidates: {} files", summary.candidate_files));
    }
    let is_answered = all_resolved || mode == Mode::Quiet && has_match;
    Ok(if is_answered { Outcome::found_if(has_match) } else { Outcome::Failed })
}

fn patterns_and_paths(arguments: &Arguments) -> Result<(Vec<String>, &[OsString])> {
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
    if arguments.regexp.is_empty() && arguments.file.is_empty() && !arguments.files {
        let first = paths.split_off_first().and_then(|first| first.to_str());
        let first = first.context(r"the pattern is not UTF-8; write such a byte as (?-u:\xFF)")?;
        sources.push(first.to_owned());
    }
    Ok((sources, paths))
}

fn also_wanted(Arguments { moot, .. }: &Arguments) -> AlsoWanted {
    AlsoWanted {
        ignored: moot.no_ignore || moot.unrestricted >= 1,
        linked: moot.follow,
        compressed: moot.search_zip,
        binary: moot.text || moot.unrestricted >= 3,
    }
}

fn pattern_options(arguments: &Arguments) -> PatternOptions {
    PatternOptions {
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
    }
}

/// The paths to search, and whether all resolved. Like ripgrep, it continues after a bad one.
/// The default is the current folder, or outside the tree, the whole index.
fn resolve_paths(
    viewpoint: &Viewpoint<'_>,
    typed: &[OsString],
    arguments: &Arguments,
) -> Result<(Vec<PathInfo>, bool)> {
    let check =
        |paths| if arguments.files { Ok(paths) } else { require_plain_text(viewpoint, paths) };
    if typed.is_empty() && viewpoint.is_in_tree() {
        return Ok((viewpoint.resolve(Path::new("."))?, true));
    }
    let mut paths = Vec::new();
    let mut all_resolved = true;
    for typed in typed {
        let resolved = match viewpoint.resolve(Path::new(typed)) {
            Err(error) if !matches!(error.kind, ErrorKind::NotFound | ErrorKind::Skipped) => {
                return Err(error.into());
            }
            resolved => resolved.map_err(anyhow::Error::from),
        };
        match resolved.and_then(check) {
            Ok(resolved) => paths.extend(resolved),
            Err(error) => {
                if !arguments.no_messages {
                    warn(error);
                }
                all_resolved = false;
            }
        }
    }
    Ok((paths, all_resolved))
}

fn require_plain_text(viewpoint: &Viewpoint<'_>, paths: Vec<PathInfo>) -> Result<Vec<PathInfo>> {
    for path in &paths {
        let Ok(file) = path.file() else { continue };
        require_text(viewpoint, path)?;
        if let Some(format) = file.format.container.map(|format| format.name()) {
            let shown = viewpoint.show(&path.target);
            bail!(
                "{}: grep does not look inside {format} files; `srcdex search` does",
                shown.as_bstr()
            );
        }
    }
    Ok(paths)
}

fn grep_options(arguments: &Arguments, mode: Mode) -> GrepOptions {
    let context = |lines: Option<usize>| match mode {
        Mode::Lines | Mode::Json => lines.or(arguments.context).unwrap_or(0),
        _ => 0,
    };
    let first_only = matches!(mode, Mode::Quiet | Mode::Paths).then_some(1);
    GrepOptions {
        invert: arguments.invert_match,
        before: context(arguments.before_context),
        after: context(arguments.after_context),
        max_count: first_only.into_iter().chain(arguments.max_count).min(),
        locate_matches: false,
    }
}

fn list_types() -> Result<Outcome> {
    let definitions = srcdex_service::file_types().definitions();
    let lines =
        definitions.iter().map(|kind| format!("{}: {}\n", kind.name(), kind.globs().join(", ")));
    print(lines.collect::<String>()).map(|()| Outcome::Found)
}
