//! All that navigation reads from an index, or from the other shards of a cluster. No other module
//! queries one.

mod lookups;
mod peers;

use std::ops::Range;

use parking_lot::Mutex;
use srcdex_api::Caveats;
use srcdex_query::Field;
use srcdex_reader::{Index, Result};
use srcdex_search::{Completer, FileReader, Mention, NameLookup, Passage, Words};
use srcdex_syntax::{Container, Definition, Language};

pub use self::lookups::{Found, Lookup};
pub use self::peers::{PeerCache, Peers};

/// The language of a file, and the definitions of one name in it with their containers.
pub(crate) type FileDefinitions = (Language, Vec<(Definition, Option<Container>)>);

/// A hash of a file's content.
pub(crate) type ContentKey = [u8; 16];

#[derive(Clone, Copy)]
pub(crate) enum Project<'a> {
    Local(srcdex_reader::Project<'a>),
    Remote { peer: usize, name: &'a str },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum FileId {
    Local(srcdex_reader::FileId),
    /// Its language comes with it, which saves asking.
    Remote {
        peer: usize,
        id: srcdex_reader::FileId,
        language: Language,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    pub id: FileId,
    pub project: Project<'a>,
    pub path: &'a [u8],
}

/// As [`srcdex_search::NameHit`], in any shard.
#[derive(Clone)]
pub(crate) struct NameHit<'a> {
    pub file: File<'a>,
    pub is_source: bool,
    pub defines: bool,
    pub chunks: Vec<u32>,
}

impl<'a> Project<'a> {
    pub fn name(&self) -> &'a str {
        match self {
            Project::Local(project) => project.name(),
            Project::Remote { name, .. } => name,
        }
    }
}

impl FileId {
    fn in_its_shard(self) -> srcdex_reader::FileId {
        let (FileId::Local(id) | FileId::Remote { id, .. }) = self;
        id
    }
}

impl<'a> From<srcdex_reader::File<'a>> for File<'a> {
    fn from(srcdex_reader::File { id, project, path }: srcdex_reader::File<'a>) -> Self {
        File { id: FileId::Local(id), project: Project::Local(project), path }
    }
}

impl<'a> File<'a> {
    /// Its place among the files of all shards.
    fn order(&self) -> (&'a str, srcdex_reader::FileId) {
        (self.project.name(), self.id.in_its_shard())
    }
}

/// The indexed files. A method that takes a batch returns one result for each item, in order.
pub(crate) struct Corpus<'a> {
    index: &'a Index,
    /// Those of `index` that names are looked up in.
    projects: Vec<srcdex_reader::Project<'a>>,
    revision: Option<&'a str>,
    peers: &'a PeerCache<'a>,
    /// Never contended, since each thread reads through its own fork.
    reader: Mutex<FileReader<'a>>,
}

impl<'a> Corpus<'a> {
    pub fn new(
        index: &'a Index,
        projects: Vec<srcdex_reader::Project<'a>>,
        revision: Option<&'a str>,
        peers: &'a PeerCache<'a>,
    ) -> Self {
        Corpus { index, projects, revision, peers, reader: Mutex::new(FileReader::new(index)) }
    }

    /// The same corpus with its own read buffers, for another thread.
    pub fn fork(&self) -> Corpus<'a> {
        Corpus::new(self.index, self.projects.clone(), self.revision, self.peers)
    }

    fn name_lookup(&self) -> NameLookup<'a, '_> {
        NameLookup { index: self.index, projects: &self.projects }
    }

    /// The files that mention all of `names` close together.
    pub fn files_mentioning(&self, names: &[&[u8]], mention: Mention) -> Result<Vec<NameHit<'a>>> {
        let local = self.name_lookup().files_mentioning(names, mention)?.into_iter();
        let mut hits = Vec::from_iter(local.map(|hit| NameHit {
            file: hit.file.into(),
            is_source: hit.is_source,
            defines: hit.defines,
            chunks: hit.chunks,
        }));
        if !self.peers.is_empty() {
            hits.extend(self.peers.files_mentioning(names, mention)?);
            hits.sort_by_key(|hit| hit.file.order());
        }
        Ok(hits)
    }

    pub fn find(&self, project: Project<'a>, path: &[u8]) -> Result<Option<File<'a>>> {
        match project {
            Project::Local(project) => Ok(project.find(path)?.map(File::from)),
            Project::Remote { peer, name } => self.peers.find(peer, name, path),
        }
    }

    /// The files that have one of `names`, in any folder.
    pub fn files_named(&self, names: &[&str]) -> Result<Vec<File<'a>>> {
        let mut named = self.peers.files_named(names)?;
        for project in &self.projects {
            self.index.check_cancelled()?;
            for file in project.files_below(b"")? {
                let file = file?;
                let start = memchr::memrchr(b'/', file.path).map_or(0, |slash| slash + 1);
                named.extend(
                    names
                        .iter()
                        .any(|name| name.as_bytes() == &file.path[start..])
                        .then(|| File::from(file)),
                );
            }
        }
        named.sort_by_key(File::order);
        Ok(named)
    }

    pub fn has_folder(&self, project: Project<'a>, path: &[u8]) -> Result<bool> {
        match project {
            Project::Local(project) => project.has_folder(path),
            Project::Remote { peer, name } => self.peers.has_folder(peer, name, path),
        }
    }

    /// The file that each of `targets` means in an include of the file at `from`.
    pub fn find_included(
        &self,
        project: Project<'a>,
        from: &[u8],
        targets: &[&[u8]],
    ) -> Result<Vec<Option<File<'a>>>> {
        match project {
            Project::Local(project) => targets
                .iter()
                .map(|target| Ok(project.included(from, target)?.map(File::from)))
                .collect(),
            Project::Remote { peer, name } => self.peers.find_included(peer, name, from, targets),
        }
    }

    pub fn language(&self, file: FileId) -> Result<Language> {
        match file {
            FileId::Local(id) => Ok(self.index.format(id)?.language),
            FileId::Remote { language, .. } => Ok(language),
        }
    }

    pub fn content_key(&self, file: FileId) -> Result<Option<ContentKey>> {
        match file {
            FileId::Local(id) => self
                .index
                .content(id)?
                .map(|content| Ok(content.blob()?.key.to_bytes()))
                .transpose(),
            FileId::Remote { peer, id, .. } => self.peers.content_key(peer, id),
        }
    }

    /// At least `range` of a file's text, unless only its path is indexed.
    pub fn read(&self, file: FileId, range: Range<usize>) -> Result<Option<Passage>> {
        match file {
            FileId::Local(id) => self.reader.lock().passage(id, range),
            FileId::Remote { peer, id, .. } => self.peers.read(peer, id, range),
        }
    }

    /// The definitions and declarations of `name` in files that were found for it.
    pub fn definitions(&self, hits: &[&NameHit<'a>], name: &[u8]) -> Result<Vec<FileDefinitions>> {
        let mut remote = self.peers.definitions(hits, name)?;
        let of_hit = |(position, hit): (usize, &&NameHit<'a>)| match hit.file.id {
            FileId::Local(id) => self.reader.lock().definitions(id, &hit.chunks, name),
            FileId::Remote { .. } => remote.remove(&position).ok_or_else(peers::unexpected),
        };
        hits.iter().enumerate().map(of_hit).collect()
    }

    /// Whether `test` accepts some chunk in which a file mentions the name that it was found for.
    pub fn any_mention(&self, hit: &NameHit<'a>, test: &dyn Fn(&[u8]) -> bool) -> Result<bool> {
        match hit.file.id {
            FileId::Local(id) => self.reader.lock().any_chunk(id, &hit.chunks, test),
            FileId::Remote { peer, id, .. } => {
                Ok(self.peers.chunks(peer, id, &hit.chunks)?.iter().any(|chunk| test(chunk)))
            }
        }
    }

    /// About `limit` defined names that have the characters of `text` in order, the closest first.
    pub fn names_like(&self, text: &str, limit: usize) -> Result<Words> {
        let local = Completer { index: self.index, field: &Field::Defs, files: None, limit }
            .loosely_matching(text)?;
        if self.peers.is_empty() {
            return Ok(local);
        }
        let mut parts = self.peers.names_like(text, limit)?;
        parts.push(local);
        let mut merged = Words::merge(parts, Field::Defs.is_folded());
        let wanted = text.to_lowercase();
        merged.words.sort_by_cached_key(|(word, _)| {
            let word = word.to_lowercase();
            (!word.starts_with(&wanted), !word.contains(&wanted), word.len())
        });
        Ok(merged)
    }

    /// What is missing from the index, and may hide a definition or a use of `name`.
    pub fn caveats(&self, name: &str) -> Result<Caveats> {
        let mut caveats = self.name_lookup().caveats(name)?;
        self.peers.caveats(name)?.into_iter().for_each(|more| caveats.merge(more));
        Ok(caveats)
    }

    /// Fails if the request was cancelled, and blocks while it is paused.
    pub fn check_cancelled(&self) -> Result<()> {
        self.index.check_cancelled()
    }

    pub fn max_threads(&self) -> usize {
        self.index.threads()
    }

    /// The project of this name, if names are looked up in it.
    pub fn searched_project(&self, name: &str) -> Result<Option<Project<'a>>> {
        match self.projects.iter().find(|project| project.name() == name) {
            Some(&project) => Ok(Some(Project::Local(project))),
            None => self.peers.project(name),
        }
    }

    /// The same, or else any project of this shard.
    pub fn project(&self, name: &str) -> Result<Option<Project<'a>>> {
        let Some(project) = self.index.project(name) else { return self.peers.project(name) };
        Ok(self
            .revision
            .map_or(Ok(Some(project)), |revision| project.at(revision))?
            .map(Project::Local))
    }
}
