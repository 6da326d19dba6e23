//! The parts of a query that look at a file's name, language or date.

use bstr::ByteSlice;
use globset::{Glob, GlobBuilder, GlobMatcher, GlobSet};
use srcdex_api::files::FileFormat;
use srcdex_query::{composed, find_phrases, path_tokens};
use srcdex_reader::{Error, File, Index, Result};
use srcdex_syntax::{Language, words};

use super::Search;
use crate::Pattern;
use crate::token_predicate::TokenPredicate;

pub(super) enum FilePredicate {
    /// A token or a phrase of the path, project included.
    Path {
        predicates: Vec<TokenPredicate>,
        slop: usize,
    },
    Type(Vec<TokenPredicate>),
    Date(Vec<TokenPredicate>),
    Language(Language),
    Glob(FileGlob),
    /// Over the path without its project.
    PathRegex(Box<Pattern>),
    Project(GlobMatcher),
    /// Over the paths of the groups of its project.
    Group(GlobMatcher),
    /// The position of a predicate on the file's commits.
    History(usize),
    /// The position of a pattern for the revisions that have the file.
    Revision(usize),
}

/// The glob of `file:`.
pub(super) struct FileGlob {
    /// Over the path with its project.
    matcher: GlobSet,
    typed: String,
}

impl FileGlob {
    pub fn matches(&self, project: &str, path: &[u8], scratch: &mut Vec<u8>) -> bool {
        scratch.clear();
        [project.as_bytes(), b"/", path].iter().for_each(|part| scratch.extend_from_slice(part));
        self.matcher.is_match(scratch.to_path_lossy())
            || !scratch.is_ascii() && self.matcher.is_match(composed(&scratch.to_str_lossy()))
    }

    /// Whether it matches all or none of the files in `folder`. `None` if that depends on the file.
    pub fn matches_below(&self, project: &str, folder: &[u8]) -> Option<bool> {
        if self.typed.ends_with('/')
            && self.matches(project, &[folder, b"x"].concat(), &mut Vec::new())
        {
            return Some(true);
        }
        let fixed =
            self.typed.strip_prefix('/')?.split(['*', '?', '[', '{', '\\']).next()?.as_bytes();
        let may_meet = |folder: &[u8]| fixed.starts_with(folder) || folder.starts_with(fixed);
        let with_project = [project.as_bytes(), b"/", folder].concat();
        (!may_meet(folder) && !may_meet(&with_project)).then_some(false)
    }
}

/// Whether the path of a file, with its project, has a token or a phrase.
pub(super) fn path_has(
    predicates: &[TokenPredicate],
    slop: usize,
    project: &str,
    path: &[u8],
    scratch: &mut Vec<u8>,
) -> bool {
    scratch.clear();
    [project.as_bytes(), b"/", path].iter().for_each(|part| words::fold_into(part, scratch));
    if !scratch.is_ascii() {
        *scratch = composed(&scratch.to_str_lossy()).into_bytes();
    }
    predicates.iter().all(|predicate| scratch.contains_str(predicate.longest_literal()))
        && has_phrase(&scratch.to_str_lossy(), predicates, slop)
}

fn parse(field: &str, typed: &str, glob: &str) -> Result<Glob> {
    let built = GlobBuilder::new(glob).literal_separator(true).build();
    built.map_err(|error| invalid(field, typed, &error))
}

fn invalid(field: &str, typed: &str, error: &globset::Error) -> Error {
    Error::Query(format!("`{field}:{typed}` is no glob: {}", error.kind()))
}

fn compile(field: &str, typed: &str, glob: &str) -> Result<GlobMatcher> {
    Ok(parse(field, typed, glob)?.compile_matcher())
}

/// `typed`, with the brackets escaped that some path of `index` has as they are, as in `app/[id]/`.
fn escape_known_brackets(index: &Index, typed: &str) -> Result<String> {
    let mut names = Vec::new();
    for name in typed.split('/') {
        let brackets =
            name.find('[').zip(name.rfind(']')).and_then(|(open, close)| name.get(open..=close));
        names.push(match brackets {
            Some(brackets) if some_path_has(index, brackets)? => {
                name.replace(brackets, &globset::escape(brackets))
            }
            _ => name.to_owned(),
        });
    }
    Ok(names.join("/"))
}

/// Whether `glob` starts with a project's name, and not with a path at the root of some project.
fn starts_with_project(index: &Index, glob: &str) -> Result<bool> {
    let names =
        glob.split('/').take_while(|name| !name.is_empty() && !name.contains(['*', '?', '[', '{']));
    let names: Vec<&str> = names.collect();
    if (1..=names.len()).all(|parts| index.project(&names[..parts].join("/")).is_none()) {
        return Ok(false);
    }
    let path = names.join("/").into_bytes();
    for project in index.projects() {
        if project.has_folder(&path)? || project.find(&path)?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn some_path_has(index: &Index, text: &str) -> Result<bool> {
    // This is how a bracket or a wildcard is escaped already.
    if ["[[]", "[]]", "[*]", "[?]", "[{]", "[}]"].iter().any(|escape| text.contains(escape)) {
        return Ok(false);
    }
    let finder = memchr::memmem::Finder::new(text);
    for project in index.projects() {
        index.check_cancelled()?;
        for file in 0..project.file_count() {
            if finder.find(project.snapshot.path(file)?).is_some() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

impl FilePredicate {
    /// As in `.gitignore`, a leading slash ties the glob to the project's root, and a trailing one
    /// makes it a folder's. Otherwise it may match the last parts of the path. The project's name may
    /// follow the leading slash, as in the addresses of results.
    pub fn glob(index: &Index, typed: &str) -> Result<FilePredicate> {
        let typed = typed.strip_prefix("./").map_or(typed.to_owned(), |rest| format!("/{rest}"));
        let glob = escape_known_brackets(index, &typed)?;
        let end = if typed.ends_with('/') { "**" } else { "" };
        let mut globs = match glob.strip_prefix('/') {
            Some(rooted) => {
                let start = if starts_with_project(index, &typed[1..])? { "" } else { "*/" };
                vec![[start, rooted, end].concat()]
            }
            None => vec![["**/", &glob, end].concat()],
        };
        // A plain name may be that of a folder.
        if end.is_empty() && !typed.rsplit('/').next().unwrap_or_default().contains(['*', '?']) {
            globs.push(format!("{}/**", globs[0]));
        }
        globs.extend(
            globs.clone().iter().filter(|glob| !glob.is_ascii()).map(|glob| composed(glob)),
        );
        let globs: Vec<Glob> =
            globs.iter().map(|glob| parse("file", &typed, glob)).collect::<Result<_>>()?;
        let matcher = GlobSet::new(globs).map_err(|error| invalid("file", &typed, &error))?;
        Ok(FilePredicate::Glob(FileGlob { matcher, typed }))
    }

    pub fn group(typed: &str) -> Result<FilePredicate> {
        compile("group", typed, &format!("**/{typed}")).map(FilePredicate::Group)
    }

    pub fn project(typed: &str) -> Result<FilePredicate> {
        compile("project", typed, typed).map(FilePredicate::Project)
    }
}

impl Search<'_> {
    pub(super) fn passes(
        &self,
        predicate: &FilePredicate,
        file: File<'_>,
        scratch: &mut Vec<u8>,
    ) -> Result<bool> {
        let is_token = |predicates: &[TokenPredicate], token: &str| matches!(predicates, [predicate] if predicate.passes(token.as_bytes(), token.as_bytes()));
        let project = file.project.name();
        Ok(match predicate {
            FilePredicate::Path { predicates, slop } => {
                path_has(predicates, *slop, project, file.path, scratch)
            }
            FilePredicate::Type(predicates) => {
                let FileFormat { language, container, .. } = self.index.format(file.id)?;
                let languages = [language].into_iter().chain(container);
                let mut types = languages.flat_map(|language| language.opengrok_types(file.path));
                types.any(|name| is_token(predicates, name))
            }
            FilePredicate::Date(predicates) => {
                let stamp = file.project.snapshot.stamp(file.id.file as usize)?;
                let modified =
                    jiff::Timestamp::from_nanosecond(stamp.modified.into()).unwrap_or_default();
                is_token(predicates, &modified.strftime("%Y%m%d%H%M%S%3f").to_string())
            }
            FilePredicate::Language(language) => {
                let reading = self.index.format(file.id)?;
                language.includes(reading.language) || reading.container == Some(*language)
            }
            FilePredicate::Glob(glob) => glob.matches(project, file.path, scratch),
            FilePredicate::PathRegex(pattern) => pattern.is_match(file.path),
            FilePredicate::Project(glob) => glob.is_match(project),
            FilePredicate::History(predicate) => {
                self.history.matches(*predicate, file, &self.selected)?
            }
            FilePredicate::Revision(pattern) => self.selected.matches(*pattern, file)?,
            FilePredicate::Group(glob) => {
                file.project.source().groups.iter().any(|path| glob.is_match(path))
            }
        })
    }
}

fn has_phrase(path: &str, predicates: &[TokenPredicate], slop: usize) -> bool {
    let passes = |predicate: &TokenPredicate, token: &str| {
        predicate.passes(token.as_bytes(), token.as_bytes())
    };
    if let [predicate] = predicates {
        return path_tokens(path).any(|token| passes(predicate, token));
    }
    let positions = |predicate| {
        let passing = path_tokens(path).enumerate().filter(|(_, token)| passes(predicate, token));
        passing.map(|(position, _)| position).collect()
    };
    let mut found = false;
    find_phrases(
        &predicates.iter().map(positions).collect::<Vec<_>>(),
        slop,
        || true,
        |_| found = true,
    );
    found
}
