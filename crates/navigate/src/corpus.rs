//! All that navigation reads from an index. No other module queries one.

use std::ops::Range;

use parking_lot::Mutex;
use srcdex_api::Caveats;
use srcdex_query::Field;
use srcdex_reader::{File, FileId, Index, Project, Result};
use srcdex_search::{Completer, FileReader, Mention, NameHit, NameLookup, Passage, Words};
use srcdex_syntax::{Container, Definition, Language};

/// The language of a file, and the definitions of one name in it with their containers.
pub(crate) type FileDefinitions = (Language, Vec<(Definition, Option<Container>)>);

/// A hash of a file's content.
pub(crate) type ContentKey = [u8; 16];

/// The indexed files. A method that takes a batch returns one result for each item, in order.
pub(crate) trait Corpus<'a>: Sync {
    /// The files that mention all of `names` close together.
    fn files_mentioning(
        &self,
        projects: &[Project<'a>],
        names: &[&[u8]],
        mention: Mention,
    ) -> Result<Vec<NameHit<'a>>>;

    fn find(&self, project: Project<'a>, path: &[u8]) -> Result<Option<File<'a>>>;

    /// The files of `projects` that have one of `names`, in any folder.
    fn files_named(&self, projects: &[Project<'a>], names: &[&str]) -> Result<Vec<File<'a>>>;

    fn has_folder(&self, project: Project<'a>, path: &[u8]) -> Result<bool>;

    /// The file that each of `targets` means in an include of the file at `from`.
    fn find_included(
        &self,
        project: Project<'a>,
        from: &[u8],
        targets: &[&[u8]],
    ) -> Result<Vec<Option<File<'a>>>>;

    fn languages(&self, files: &[FileId]) -> Result<Vec<Language>>;

    fn content_key(&self, file: FileId) -> Result<Option<ContentKey>>;

    /// At least `range` of a file's text, unless only its path is indexed.
    fn read(&self, file: FileId, range: Range<usize>) -> Result<Option<Passage>>;

    /// The definitions and declarations of `name` in files that were found for it.
    fn definitions(&self, files: &[&NameHit<'a>], name: &[u8]) -> Result<Vec<FileDefinitions>>;

    /// Whether `test` accepts some chunk in which a file mentions the name that it was found for.
    fn any_mention(&self, file: &NameHit<'a>, test: &dyn Fn(&[u8]) -> bool) -> Result<bool>;

    /// About `limit` defined names that have the characters of `text` in order, the closest first.
    fn names_like(&self, text: &str, limit: usize) -> Result<Words>;

    /// What is missing from the index, and may hide a definition or a use of `name`.
    fn caveats(&self, projects: &[Project<'a>], name: &str) -> Result<Caveats>;

    /// Fails if the request was cancelled, and blocks while it is paused.
    fn check_cancelled(&self) -> Result<()>;

    fn max_threads(&self) -> usize;

    /// The project of this name, whether or not names are looked up in it.
    fn project(&self, name: &str) -> Result<Option<Project<'a>>>;

    /// The same corpus with its own read buffers, for another thread.
    fn fork(&self) -> Box<dyn Corpus<'a> + 'a>;
}

pub(crate) struct IndexCorpus<'a> {
    index: &'a Index,
    revision: Option<&'a str>,
    /// Never contended, since each thread reads through its own fork.
    reader: Mutex<FileReader<'a>>,
}

impl<'a> IndexCorpus<'a> {
    pub fn new(index: &'a Index, revision: Option<&'a str>) -> Self {
        IndexCorpus { index, revision, reader: Mutex::new(FileReader::new(index)) }
    }
}

impl<'a> Corpus<'a> for IndexCorpus<'a> {
    fn files_mentioning(
        &self,
        projects: &[Project<'a>],
        names: &[&[u8]],
        mention: Mention,
    ) -> Result<Vec<NameHit<'a>>> {
        NameLookup { index: self.index, projects }.files_mentioning(names, mention)
    }

    fn find(&self, project: Project<'a>, path: &[u8]) -> Result<Option<File<'a>>> {
        project.find(path)
    }

    fn files_named(&self, projects: &[Project<'a>], names: &[&str]) -> Result<Vec<File<'a>>> {
        let mut named = Vec::new();
        for project in projects {
            self.index.check_cancelled()?;
            for file in project.files_below(b"")? {
                let file = file?;
                let start = memchr::memrchr(b'/', file.path).map_or(0, |slash| slash + 1);
                named.extend(
                    names.iter().any(|name| name.as_bytes() == &file.path[start..]).then_some(file),
                );
            }
        }
        Ok(named)
    }

    fn has_folder(&self, project: Project<'a>, path: &[u8]) -> Result<bool> {
        project.has_folder(path)
    }

    fn find_included(
        &self,
        project: Project<'a>,
        from: &[u8],
        targets: &[&[u8]],
    ) -> Result<Vec<Option<File<'a>>>> {
        targets.iter().map(|target| project.included(from, target)).collect()
    }

    fn languages(&self, files: &[FileId]) -> Result<Vec<Language>> {
        files.iter().map(|&file| Ok(self.index.format(file)?.language)).collect()
    }

    fn content_key(&self, file: FileId) -> Result<Option<ContentKey>> {
        self.index.content(file)?.map(|content| Ok(content.blob()?.key.to_bytes())).transpose()
    }

    fn read(&self, file: FileId, range: Range<usize>) -> Result<Option<Passage>> {
        self.reader.lock().passage(file, range)
    }

    fn definitions(&self, files: &[&NameHit<'a>], name: &[u8]) -> Result<Vec<FileDefinitions>> {
        files.iter().map(|file| self.reader.lock().definitions(file, name)).collect()
    }

    fn any_mention(&self, file: &NameHit<'a>, test: &dyn Fn(&[u8]) -> bool) -> Result<bool> {
        self.reader.lock().any_mention(file, test)
    }

    fn names_like(&self, text: &str, limit: usize) -> Result<Words> {
        Completer { index: self.index, field: &Field::Defs, files: None, limit }
            .loosely_matching(text)
    }

    fn caveats(&self, projects: &[Project<'a>], name: &str) -> Result<Caveats> {
        NameLookup { index: self.index, projects }.caveats(name)
    }

    fn check_cancelled(&self) -> Result<()> {
        self.index.check_cancelled()
    }

    fn max_threads(&self) -> usize {
        self.index.threads()
    }

    fn fork(&self) -> Box<dyn Corpus<'a> + 'a> {
        Box::new(IndexCorpus::new(self.index, self.revision))
    }

    fn project(&self, name: &str) -> Result<Option<Project<'a>>> {
        let project = self.index.project(name);
        project.zip(self.revision).map_or(Ok(project), |(project, revision)| project.at(revision))
    }
}
