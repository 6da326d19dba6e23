//! The parts of a query that look at a file's name, language or date.

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobMatcher};
use srcdex_api::files::FileFormat;
use srcdex_query::{find_phrases, path_tokens};
use srcdex_reader::{Error, File, Result};
use srcdex_syntax::{Language, words};

use super::Search;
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
    matcher: GlobMatcher,
    typed: String,
}

impl FileGlob {
    pub fn matches(&self, project: &str, path: &[u8], scratch: &mut Vec<u8>) -> bool {
        scratch.clear();
        [project.as_bytes(), b"/", path].iter().for_each(|part| scratch.extend_from_slice(part));
        self.matcher.is_match(scratch.to_path_lossy())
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
        (!fixed.starts_with(folder) && !folder.starts_with(fixed)).then_some(false)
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
    predicates.iter().all(|predicate| scratch.contains_str(predicate.longest_literal()))
        && has_phrase(&scratch.to_str_lossy(), predicates, slop)
}

fn compile(field: &str, typed: &str, glob: &str) -> Result<GlobMatcher> {
    let built = GlobBuilder::new(glob).literal_separator(true).build();
    let invalid = |error: globset::Error| format!("`{field}:{typed}` is no glob: {}", error.kind());
    Ok(built.map_err(invalid).map_err(Error::Query)?.compile_matcher())
}

impl FilePredicate {
    /// As in `.gitignore`, a leading slash ties the glob to the project's root, and a trailing one
    /// makes it a folder's. Otherwise it may match the last parts of the path.
    pub fn glob(typed: &str) -> Result<FilePredicate> {
        let start = if typed.starts_with('/') { "*" } else { "**/" };
        let end = if typed.ends_with('/') { "**" } else { "" };
        let matcher = compile("file", typed, &[start, typed, end].concat())?;
        Ok(FilePredicate::Glob(FileGlob { matcher, typed: typed.to_owned() }))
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
                reading.language == *language || reading.container == Some(*language)
            }
            FilePredicate::Glob(glob) => glob.matches(project, file.path, scratch),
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
