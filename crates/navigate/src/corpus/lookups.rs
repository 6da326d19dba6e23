//! What one shard asks another while it resolves a name, and how that one answers.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use srcdex_api::Caveats;
use srcdex_api::navigation::Buffer;
use srcdex_reader::{Error, FileId, Index, Result};
use srcdex_search::{Mention, Passage, Words};
use srcdex_syntax::{Analysis, Language};

use super::{ContentKey, Corpus, File, FileDefinitions, PeerCache, Project};

/// One call of the corpus.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is named after its method")]
pub enum Lookup {
    Mentioning { names: Vec<ByteBuf>, mention: Mention },
    Named(Vec<String>),
    NamesLike { text: String, limit: usize },
    Caveats(String),
    Project(String),
    Find { project: String, path: ByteBuf },
    HasFolder { project: String, path: ByteBuf },
    Included { project: String, from: ByteBuf, targets: Vec<ByteBuf> },
    ContentKey(FileId),
    Read(FileId, Range<usize>),
    Definitions { files: Vec<(FileId, Vec<u32>)>, name: ByteBuf },
    Chunks(FileId, Vec<u32>),
    Analyse(Buffer),
}

/// The answer to a [`Lookup`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Found(pub(super) Value);

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Value {
    Hits(Vec<RemoteHit>),
    Files(Vec<Option<RemoteFile>>),
    Words(Words),
    Caveats(Caveats),
    Project(Option<String>),
    Exists(bool),
    ContentKey(Option<ContentKey>),
    Passage(Option<RemotePassage>),
    Definitions(Vec<FileDefinitions>),
    Chunks(Vec<ByteBuf>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RemoteFile {
    pub id: FileId,
    pub project: String,
    pub path: ByteBuf,
    pub language: Language,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RemoteHit {
    pub file: RemoteFile,
    pub is_source: bool,
    pub defines: bool,
    pub chunks: Vec<u32>,
}

/// A [`Passage`] without the zeros around the part that was read.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RemotePassage {
    language: Language,
    length: usize,
    start: usize,
    text: ByteBuf,
    first_line: usize,
    analysis: Analysis,
}

impl Value {
    pub fn text_bytes(&self) -> usize {
        match self {
            Value::Passage(Some(passage)) => passage.text.len(),
            Value::Chunks(chunks) => chunks.iter().map(|chunk| chunk.len()).sum(),
            _ => 0,
        }
    }
}

impl From<Passage> for RemotePassage {
    fn from(Passage { language, text, extent, first_line, analysis }: Passage) -> Self {
        RemotePassage {
            language,
            length: text.len(),
            start: extent.start,
            text: ByteBuf::from(&text[extent]),
            first_line,
            analysis,
        }
    }
}

impl From<RemotePassage> for Passage {
    fn from(
        RemotePassage { language, length, start, text: part, first_line, analysis }: RemotePassage,
    ) -> Self {
        let extent = start..start + part.len();
        let mut text = vec![0; length.max(extent.end)];
        text[extent.clone()].copy_from_slice(&part);
        Passage { language, text, extent, first_line, analysis }
    }
}

impl Lookup {
    /// Answers it from `projects` of `index`, and from no other shard.
    pub fn answer(
        &self,
        index: &Index,
        projects: Vec<srcdex_reader::Project<'_>>,
    ) -> Result<Found> {
        let peers = PeerCache::default();
        let corpus = Corpus::new(index, projects, None, &peers);
        let project = |name: &str| corpus.searched_project(name)?.ok_or_else(not_here);
        let checked = |id: FileId| index.has_file(id).then_some(id).ok_or_else(not_here);
        let own = |id: FileId| checked(id).map(super::FileId::Local);
        let describe = |File { id, project, path }: File<'_>| {
            let language = corpus.language(id)?;
            Ok(RemoteFile {
                id: id.in_its_shard(),
                project: project.name().to_owned(),
                path: ByteBuf::from(path),
                language,
            })
        };
        let files = |files: Vec<Option<File<'_>>>| {
            let described = files.into_iter().map(|file| file.map(describe).transpose());
            described.collect::<Result<_>>().map(Value::Files)
        };
        Ok(Found(match self {
            Lookup::Mentioning { names, mention } => {
                let hits =
                    corpus.files_mentioning(&slices(names), *mention)?.into_iter().map(|hit| {
                        Ok(RemoteHit {
                            file: describe(hit.file)?,
                            is_source: hit.is_source,
                            defines: hit.defines,
                            chunks: hit.chunks,
                        })
                    });
                Value::Hits(hits.collect::<Result<_>>()?)
            }
            Lookup::Named(names) => {
                let names = Vec::from_iter(names.iter().map(String::as_str));
                files(corpus.files_named(&names)?.into_iter().map(Some).collect())?
            }
            Lookup::NamesLike { text, limit } => Value::Words(corpus.names_like(text, *limit)?),
            Lookup::Caveats(name) => Value::Caveats(corpus.caveats(name)?),
            Lookup::Project(name) => {
                Value::Project(corpus.searched_project(name)?.map(|_| name.clone()))
            }
            Lookup::Find { project: name, path } => {
                files(vec![corpus.find(project(name)?, path)?])?
            }
            Lookup::HasFolder { project: name, path } => {
                Value::Exists(corpus.has_folder(project(name)?, path)?)
            }
            Lookup::Included { project: name, from, targets } => {
                files(corpus.find_included(project(name)?, from, &slices(targets))?)?
            }
            Lookup::ContentKey(file) => Value::ContentKey(corpus.content_key(own(*file)?)?),
            Lookup::Read(file, range) => {
                Value::Passage(corpus.read(own(*file)?, range.clone())?.map(Into::into))
            }
            Lookup::Definitions { files, name } => {
                let of_file = |(file, chunks): &(FileId, Vec<u32>)| {
                    corpus.reader.lock().definitions(checked(*file)?, chunks, name)
                };
                Value::Definitions(files.iter().map(of_file).collect::<Result<_>>()?)
            }
            Lookup::Chunks(file, chunks) => {
                let mut texts = Vec::new();
                corpus.reader.lock().any_chunk(checked(*file)?, chunks, |text| {
                    texts.push(ByteBuf::from(text));
                    false
                })?;
                Value::Chunks(texts)
            }
            Lookup::Analyse(Buffer { file, text }) => {
                let Project::Local(project) = project(&file.project)? else {
                    return Err(not_here());
                };
                Value::Passage(
                    Passage::analyse(project, &file.path, text.as_bytes())?.map(Into::into),
                )
            }
        }))
    }
}

fn slices(texts: &[ByteBuf]) -> Vec<&[u8]> {
    texts.iter().map(|text| &text[..]).collect()
}

fn not_here() -> Error {
    Error::NoSuchFile("this shard has no such project or file".to_owned())
}
