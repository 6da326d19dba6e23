//! A project's rules for reading its files, ready to apply.

use std::time::Duration;

use bstr::ByteSlice;
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use srcdex_store::{MacroSetting, ProjectSource, Rules};
use srcdex_syntax::{Encoding, Kind, Language, MacroRule, MacroRules};

use crate::{Error, Project, Result};

const DEFAULT_PARSE_TIME: Duration = Duration::from_secs(5);

/// [`Rules`], compiled.
pub struct ProjectRules<'a> {
    source: &'a Rules,
    pub(crate) encoding: Option<&'static Encoding>,
    globs: GlobSet,
    /// For each of `globs`.
    languages: Vec<Language>,
    /// The built-in rules, and the project's.
    pub macros: MacroRules,
}

/// As in `.gitignore`: a slash before the end ties it to the root, and a folder stands for all in it.
fn globs_for(typed: &str) -> impl Iterator<Item = std::result::Result<Glob, globset::Error>> {
    let start = if typed.trim_end_matches('/').contains('/') { "" } else { "**/" };
    let middle = typed.trim_start_matches("./").trim_matches('/');
    let ends = ["/**"].into_iter().chain((!typed.ends_with('/')).then_some(""));
    ends.map(move |end| {
        GlobBuilder::new(&[start, middle, end].concat()).literal_separator(true).build()
    })
}

/// Whether a glob of `[languages]` names some file of `projects`.
pub fn language_glob_matches(typed: &str, projects: &[Project<'_>]) -> Result<bool> {
    let matchers: Vec<_> = globs_for(typed).flatten().map(|glob| glob.compile_matcher()).collect();
    for project in projects {
        for file in project.files_below(b"")? {
            let path = file?.path.to_path_lossy();
            if matchers.iter().any(|matcher| matcher.is_match(&path)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

impl<'a> ProjectRules<'a> {
    /// Fails if a rule names an unknown language, kind or encoding, or has a malformed glob.
    pub fn new(source: &'a Rules) -> Result<ProjectRules<'a>> {
        let invalid = |what: &str, name: &str| Error::Rules(format!("`{name}` is no {what}"));
        let mut globs = GlobSetBuilder::new();
        let mut languages = Vec::new();
        for (glob, language) in &source.languages {
            let language =
                Language::from_name(language).ok_or_else(|| invalid("language", language))?;
            for built in globs_for(glob) {
                globs.add(built.map_err(|_| invalid("glob", glob))?);
                languages.push(language);
            }
        }
        let mut macros = MacroRules::built_in().clone();
        for MacroSetting { pattern, kind, argument, template, container } in &source.macros {
            let rule = MacroRule::new(
                pattern,
                Kind::from_name(kind).ok_or_else(|| invalid("kind", kind))?,
            );
            macros.extend([MacroRule {
                argument: *argument,
                template: template.clone(),
                container: *container,
                ..rule
            }]);
        }
        let globs = globs.build().map_err(|error| Error::Rules(error.to_string()))?;
        let encoding = source.encoding.as_ref().map(|name| {
            Encoding::for_label(name.as_bytes()).ok_or_else(|| invalid("encoding", name))
        });
        Ok(ProjectRules { source, encoding: encoding.transpose()?, globs, languages, macros })
    }

    pub(crate) fn language_of(&self, path: &[u8], text: &[u8]) -> Language {
        if !self.globs.is_empty()
            && let Some(glob) = self.globs.matches(path.to_path_lossy()).pop()
        {
            return self.languages[glob];
        }
        Language::detect(path, text)
    }

    /// Whether a file's name alone says that it is in some language.
    pub fn is_named_as_source(&self, path: &[u8]) -> bool {
        // macOS keeps a file's attributes in a binary AppleDouble file, `._NAME`.
        let is_sidecar = path.rsplit_str("/").next().is_some_and(|name| name.starts_with(b"._"));
        !is_sidecar && self.language_of(path, b"") != Language::PLAIN
    }

    /// The project's own macro rules that might apply to `text`.
    pub(crate) fn macros_for(&self, text: &[u8]) -> impl Iterator<Item = &MacroSetting> {
        self.source
            .macros
            .iter()
            .filter(|rule| rule.pattern.split(['?', '*']).all(|piece| text.contains_str(piece)))
    }

    pub(crate) fn parse_time(&self) -> Duration {
        self.source.parse_milliseconds.map_or(DEFAULT_PARSE_TIME, Duration::from_millis)
    }
}

/// The encoding of a project's text that is not UTF-8, unless it is to be guessed.
pub fn encoding_of(project: &ProjectSource) -> Option<&'static Encoding> {
    Encoding::for_label(project.rules.encoding.as_ref()?.as_bytes())
}
