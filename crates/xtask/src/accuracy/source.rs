//! The files to compare, and srcdex's definitions in them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use srcdex_syntax::{Analysis, DefinitionSource, Language, Shortfall};

use super::groups::Group;
use crate::process::count_lines;

/// Long, so that the figures do not depend on the machine or on an unoptimised build.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A definition that ctags or srcdex found.
#[derive(Debug, PartialEq)]
pub struct Tag {
    pub line: usize,
    pub name: String,
    pub kind: String,
    /// `None` for a kind that is not counted.
    pub group: Option<Group>,
}

impl Tag {
    /// Leaves out of `name` the sigils and quotes that only one side might keep.
    pub fn new(line: usize, name: &str, kind: &str, group: Option<Group>) -> Tag {
        let name = name.trim_start_matches(['@', '$', '#']).trim_matches(['"', '\'', '`']);
        Tag { line, name: name.to_owned(), kind: kind.to_owned(), group }
    }
}

pub struct Source {
    pub path: PathBuf,
    pub language: Language,
    pub text: Vec<u8>,
}

/// The regular files under `tree`, in an order that is the same everywhere.
pub fn list(tree: &Path) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(tree).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git");
    let files = entries.filter_ok(|entry| entry.file_type().is_file());
    Ok(files.map_ok(walkdir::DirEntry::into_path).try_collect()?)
}

impl Source {
    /// `None` for a file that is not text.
    pub fn read(tree: &Path, path: PathBuf) -> Result<Option<Source>> {
        let bytes = fs_err::read(&path)?;
        let Some(decoded) = srcdex_syntax::decode(&bytes) else { return Ok(None) };
        let within = path.strip_prefix(tree).ok().filter(|within| *within != Path::new(""));
        let name = within.unwrap_or(&path).as_os_str().as_encoded_bytes();
        let language = Language::detect(name, &decoded.text);
        Ok(Some(Source { language, text: decoded.text.into_owned(), path }))
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.text.split(|byte| *byte == b'\n')
    }

    /// Analyses the file as the indexer does.
    pub fn analyse(&self, parser: &mut srcdex_grammars::Parser) -> Analysis {
        if self.language.definition_source() != DefinitionSource::Grammar {
            return srcdex_summary::analyse(self.language, &self.text);
        }
        parser.analyse(self.language.name(), &self.text, TIME_LIMIT).unwrap_or_else(|| Analysis {
            shortfall: Some(Shortfall::TimeLimit),
            ..self.language.analyse(&self.text)
        })
    }

    /// What `defs:` finds in `analysis`. Lines end at LF alone, as they do for ctags.
    pub fn tags(&self, analysis: &Analysis) -> Vec<Tag> {
        let mut line = 1;
        let mut counted = 0;
        let definitions =
            analysis.definitions.iter().filter(|definition| !definition.kind.is_declaration());
        let tags = definitions.map(|definition| {
            let start = definition.span.start as usize;
            line += count_lines(&self.text[counted..start]);
            counted = start;
            let name = definition.name(&self.text);
            let kind = definition.kind.name();
            Tag::new(line, &String::from_utf8_lossy(name), kind, Group::of(self.language, kind))
        });
        tags.collect()
    }
}
