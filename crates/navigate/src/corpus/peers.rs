//! Reading the other shards of a cluster. What they say of names and paths is kept for the whole
//! request, which saves asking twice and gives those strings an owner.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use elsa::sync::FrozenMap;
use serde_bytes::ByteBuf;
use srcdex_api::navigation::Buffer;
use srcdex_api::{Caveats, ErrorKind};
use srcdex_reader::{Error, Result};
use srcdex_search::{Mention, Passage, Words};

use super::lookups::{RemoteFile, Value};
use super::{ContentKey, File, FileDefinitions, FileId, Found, Lookup, NameHit, Project};

/// How much of other shards' text one request keeps. A call tree reads the same files at each level.
const MAX_TEXT_BYTES: usize = 32 << 20;

/// The other shards that names are looked up in. A peer is known by its position.
pub trait Peers: Sync {
    /// Asks each peer its own lookup, all at once. The answers are in the same order.
    fn ask(&self, lookups: &[(usize, &Lookup)]) -> Result<Vec<Found>>;
    /// How many there are.
    fn count(&self) -> usize;
}

/// One request's view of its [`Peers`]. The default has none.
#[derive(Default)]
pub struct PeerCache<'p> {
    peers: Option<&'p dyn Peers>,
    /// By the peer that was asked, or None for all of them.
    answers: FrozenMap<(Option<usize>, Lookup), Vec<Found>>,
    text_bytes: AtomicUsize,
}

pub(super) fn unexpected() -> Error {
    ErrorKind::Internal.with("another shard answered a different question").into()
}

fn file_of(peer: usize, file: &RemoteFile) -> File<'_> {
    let RemoteFile { id, project, path, language } = file;
    File {
        id: FileId::Remote { peer, id: *id, language: *language },
        project: Project::Remote { peer, name: project },
        path,
    }
}

fn owned(texts: &[&[u8]]) -> Vec<ByteBuf> {
    texts.iter().map(|&text| ByteBuf::from(text)).collect()
}

impl<'p> PeerCache<'p> {
    /// It asks nothing yet.
    pub fn new(peers: &'p dyn Peers) -> PeerCache<'p> {
        PeerCache { peers: Some(peers), ..PeerCache::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.peers.is_none()
    }

    fn ask(&self, peer: Option<usize>, lookup: &Lookup) -> Result<Vec<Found>> {
        let Some(peers) = self.peers else { return Ok(Vec::new()) };
        let asked = peer.map_or(0..peers.count(), |peer| peer..peer + 1);
        peers.ask(&Vec::from_iter(asked.map(|peer| (peer, lookup))))
    }

    /// An answer with text, which is kept only while there is room.
    fn text(&self, peer: usize, lookup: Lookup) -> Result<Value> {
        let key = (Some(peer), lookup);
        if let Some([Found(value)]) = self.answers.get(&key) {
            return Ok(value.clone());
        }
        let Found(value) = self.ask(key.0, &key.1)?.pop().ok_or_else(unexpected)?;
        if self.text_bytes.fetch_add(value.text_bytes(), Relaxed) < MAX_TEXT_BYTES {
            self.answers.insert(key, vec![Found(value.clone())]);
        }
        Ok(value)
    }

    fn cached(&self, peer: Option<usize>, lookup: Lookup) -> Result<&[Found]> {
        let key = (peer, lookup);
        match self.answers.get(&key) {
            Some(answers) => Ok(answers),
            None => self.ask(peer, &key.1).map(|answers| self.answers.insert(key, answers)),
        }
    }

    /// What `read` takes from the answer of each peer.
    fn of_all<'a, T>(
        &'a self,
        lookup: Lookup,
        read: impl Fn(usize, &'a Value) -> Option<T>,
    ) -> Result<Vec<T>> {
        let answers = self.cached(None, lookup)?.iter().enumerate();
        answers.map(|(peer, Found(value))| read(peer, value).ok_or_else(unexpected)).collect()
    }

    fn files(&self, peer: usize, lookup: Lookup) -> Result<Vec<Option<File<'_>>>> {
        let [Found(Value::Files(files))] = self.cached(Some(peer), lookup)? else {
            return Err(unexpected());
        };
        Ok(files.iter().map(|file| file.as_ref().map(|file| file_of(peer, file))).collect())
    }

    fn passage(&self, peer: usize, lookup: Lookup) -> Result<Option<Passage>> {
        let Value::Passage(passage) = self.text(peer, lookup)? else { return Err(unexpected()) };
        Ok(passage.map(Passage::from))
    }

    pub(super) fn files_mentioning(
        &self,
        names: &[&[u8]],
        mention: Mention,
    ) -> Result<Vec<NameHit<'_>>> {
        let by_peer =
            self.of_all(Lookup::Mentioning { names: owned(names), mention }, |peer, value| {
                let Value::Hits(hits) = value else { return None };
                Some(hits.iter().map(move |hit| NameHit {
                    file: file_of(peer, &hit.file),
                    is_source: hit.is_source,
                    defines: hit.defines,
                    chunks: hit.chunks.clone(),
                }))
            })?;
        Ok(by_peer.into_iter().flatten().collect())
    }

    pub(super) fn files_named(&self, names: &[&str]) -> Result<Vec<File<'_>>> {
        let lookup = Lookup::Named(names.iter().map(|&name| name.to_owned()).collect());
        let by_peer = self.of_all(lookup, |peer, value| {
            let Value::Files(files) = value else { return None };
            Some(files.iter().flatten().map(move |file| file_of(peer, file)))
        })?;
        Ok(by_peer.into_iter().flatten().collect())
    }

    pub(super) fn names_like(&self, text: &str, limit: usize) -> Result<Vec<Words>> {
        self.of_all(Lookup::NamesLike { text: text.to_owned(), limit }, |_, value| {
            if let Value::Words(words) = value { Some(words.clone()) } else { None }
        })
    }

    pub(super) fn caveats(&self, name: &str) -> Result<Vec<Caveats>> {
        self.of_all(Lookup::Caveats(name.to_owned()), |_, value| {
            if let Value::Caveats(caveats) = value { Some(caveats.clone()) } else { None }
        })
    }

    pub(super) fn project(&self, name: &str) -> Result<Option<Project<'_>>> {
        let by_peer = self.of_all(Lookup::Project(name.to_owned()), |peer, value| {
            let Value::Project(found) = value else { return None };
            Some(found.as_deref().map(|name| Project::Remote { peer, name }))
        })?;
        Ok(by_peer.into_iter().flatten().next())
    }

    pub(super) fn find(&self, peer: usize, project: &str, path: &[u8]) -> Result<Option<File<'_>>> {
        Ok(self
            .files(peer, Lookup::Find { project: project.to_owned(), path: ByteBuf::from(path) })?
            .pop()
            .flatten())
    }

    pub(super) fn has_folder(&self, peer: usize, project: &str, path: &[u8]) -> Result<bool> {
        match self.cached(
            Some(peer),
            Lookup::HasFolder { project: project.to_owned(), path: ByteBuf::from(path) },
        )? {
            [Found(Value::Exists(exists))] => Ok(*exists),
            _ => Err(unexpected()),
        }
    }

    pub(super) fn find_included(
        &self,
        peer: usize,
        project: &str,
        from: &[u8],
        targets: &[&[u8]],
    ) -> Result<Vec<Option<File<'_>>>> {
        self.files(
            peer,
            Lookup::Included {
                project: project.to_owned(),
                from: ByteBuf::from(from),
                targets: owned(targets),
            },
        )
    }

    pub(super) fn content_key(
        &self,
        peer: usize,
        file: srcdex_reader::FileId,
    ) -> Result<Option<ContentKey>> {
        match self.cached(Some(peer), Lookup::ContentKey(file))? {
            [Found(Value::ContentKey(key))] => Ok(*key),
            _ => Err(unexpected()),
        }
    }

    pub(super) fn read(
        &self,
        peer: usize,
        file: srcdex_reader::FileId,
        range: Range<usize>,
    ) -> Result<Option<Passage>> {
        self.passage(peer, Lookup::Read(file, range))
    }

    /// Analyses an unsaved text by the rules of its project, if a peer has that.
    pub(crate) fn analyse(&self, buffer: &Buffer) -> Result<Option<Passage>> {
        match self.project(&buffer.file.project)? {
            Some(Project::Remote { peer, .. }) => {
                self.passage(peer, Lookup::Analyse(buffer.clone()))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn chunks(
        &self,
        peer: usize,
        file: srcdex_reader::FileId,
        chunks: &[u32],
    ) -> Result<Vec<ByteBuf>> {
        let Value::Chunks(texts) = self.text(peer, Lookup::Chunks(file, chunks.to_vec()))? else {
            return Err(unexpected());
        };
        Ok(texts)
    }

    /// The definitions in those of `hits` that peers have, by position. Each peer is asked once.
    pub(super) fn definitions(
        &self,
        hits: &[&NameHit<'_>],
        name: &[u8],
    ) -> Result<BTreeMap<usize, FileDefinitions>> {
        let Some(peers) = self.peers else { return Ok(BTreeMap::new()) };
        let mut positions = BTreeMap::<usize, Vec<usize>>::new();
        for (position, hit) in hits.iter().enumerate() {
            if let FileId::Remote { peer, .. } = hit.file.id {
                positions.entry(peer).or_default().push(position);
            }
        }
        let file_at = |&position: &usize| {
            (hits[position].file.id.in_its_shard(), hits[position].chunks.clone())
        };
        let lookup_of = |batch: &Vec<usize>| Lookup::Definitions {
            files: batch.iter().map(file_at).collect(),
            name: ByteBuf::from(name),
        };
        let lookups = Vec::from_iter(positions.values().map(lookup_of));
        let answers = peers.ask(&Vec::from_iter(positions.keys().copied().zip(&lookups)))?;
        let mut found = BTreeMap::new();
        for (batch, Found(value)) in positions.into_values().zip(answers) {
            let Value::Definitions(definitions) = value else { return Err(unexpected()) };
            found.extend(batch.into_iter().zip(definitions));
        }
        Ok(found)
    }
}
