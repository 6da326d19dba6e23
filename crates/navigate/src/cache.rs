//! The index as resolvers see it: numbered files, whose texts and names are read once.
//!
//! A failure to read is kept, and what failed counts as absent until [`FileCache::checked`] turns
//! the whole answer into that failure. So resolvers deal in options alone.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;
use srcdex_engine::{Error, FileId, Holder, Mention, Passage, Project, Result};
use srcdex_syntax::{Language, Span};

use crate::Buffers;
use crate::corpus::Corpus;
use crate::source::{FileNumber, Site, SiteData, Source};

/// The texts that are kept are let go when they take more than this.
const MAX_CACHED_BYTES: usize = 48 << 20;
/// How much of a large file is read on either side of a definition.
const MARGIN_BYTES: usize = 16 << 10;

/// Values that are worked out once. The work may itself ask for other keys.
pub(crate) struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get_or_insert_with(&self, key: K, work: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| self.insert(key, work()))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).cloned()
    }

    pub fn insert(&self, key: K, value: V) -> V {
        self.0.borrow_mut().insert(key, value.clone());
        value
    }

    pub fn remove(&self, key: &K) {
        self.0.borrow_mut().remove(key);
    }

    pub fn clear(&self) {
        self.0.take();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct FileEntry<'a> {
    pub project: Project<'a>,
    pub path: &'a [u8],
    content: Content<'a>,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Indexed(FileId),
    Unsaved(&'a Passage),
}

/// A file that has some name.
#[derive(Clone)]
pub(crate) struct Candidate<'a> {
    pub file: FileNumber,
    pub is_source: bool,
    pub defines: bool,
    /// `None` for an unsaved text.
    holder: Option<Holder<'a>>,
}

pub(crate) struct FileCache<'a> {
    pub corpus: Box<dyn Corpus<'a> + 'a>,
    pub projects: Vec<Project<'a>>,
    pub buffers: Option<&'a Buffers>,

    files: RefCell<Vec<FileEntry<'a>>>,
    numbers: Memo<FileId, FileNumber>,
    /// The unsaved texts are the first files.
    unsaved: usize,
    sources: Memo<FileNumber, Option<Rc<Source<'a>>>>,
    cached_bytes: Cell<usize>,
    candidates: Memo<(Vec<u8>, Mention), Rc<[Candidate<'a>]>>,
    sites: Memo<(Vec<u8>, FileNumber, usize), Rc<[Site]>>,
    failure: RefCell<Option<Error>>,
}

impl<'a> FileCache<'a> {
    pub fn new(
        corpus: Box<dyn Corpus<'a> + 'a>,
        projects: Vec<Project<'a>>,
        buffers: Option<&'a Buffers>,
    ) -> Self {
        let unsaved = buffers.into_iter().flat_map(Buffers::iter);
        let files: Vec<_> = unsaved
            .filter_map(|(name, path, passage)| {
                let project = *projects.iter().find(|project| project.name() == name)?;
                Some(FileEntry { project, path, content: Content::Unsaved(passage) })
            })
            .collect();
        FileCache {
            corpus,
            projects,
            buffers,
            unsaved: files.len(),
            files: RefCell::new(files),
            numbers: Memo::default(),
            sources: Memo::default(),
            cached_bytes: Cell::new(0),
            candidates: Memo::default(),
            sites: Memo::default(),
            failure: RefCell::default(),
        }
    }

    /// `answer`, unless something could not be read on the way to it.
    pub fn checked<T>(&self, answer: T) -> Result<T> {
        let Some(failure) = self.failure.take() else { return Ok(answer) };
        *self.failure.borrow_mut() = Some(Error::Query(failure.to_string()));
        Err(failure)
    }

    /// The value of `result`. Its failure is kept for [`FileCache::checked`].
    pub fn ok_or_record<T>(&self, result: Result<T>) -> Option<T> {
        let keep = |error| {
            self.failure.borrow_mut().get_or_insert(error);
        };
        result.map_err(keep).ok()
    }

    pub fn entry(&self, file: FileNumber) -> FileEntry<'a> {
        self.files.borrow()[file.0 as usize]
    }

    pub fn path(&self, file: FileNumber) -> &'a [u8] {
        self.entry(file).path
    }

    /// Keeps the candidates whose language `accepts`.
    pub fn retain_language(
        &self,
        candidates: &mut Vec<Candidate<'a>>,
        accepts: impl Fn(Language) -> bool,
    ) {
        let holders = candidates.iter().filter_map(|candidate| candidate.holder.as_ref());
        let ids: Vec<FileId> = holders.map(|holder| holder.file.id).collect();
        let mut languages = self.ok_or_record(self.corpus.languages(&ids)).into_iter().flatten();
        candidates.retain(|candidate| match self.entry(candidate.file).content {
            Content::Unsaved(passage) => accepts(passage.language),
            Content::Indexed(_) => languages.next().is_some_and(&accepts),
        });
    }

    fn unsaved_files(&self) -> impl Iterator<Item = FileNumber> + use<> {
        (0..self.unsaved as u32).map(FileNumber)
    }

    fn unsaved_at(&self, project: Project<'a>, path: &[u8]) -> Option<FileNumber> {
        self.unsaved_files().find(|&file| {
            let entry = self.entry(file);
            entry.path == path && entry.project.name() == project.name()
        })
    }

    pub fn number(&self, file: srcdex_engine::File<'a>) -> FileNumber {
        self.numbers.get_or_insert_with(file.id, || {
            self.unsaved_at(file.project, file.path).unwrap_or_else(|| {
                let mut files = self.files.borrow_mut();
                let content = Content::Indexed(file.id);
                files.push(FileEntry { project: file.project, path: file.path, content });
                FileNumber(files.len() as u32 - 1)
            })
        })
    }

    pub fn find(&self, project: Project<'a>, path: &[u8]) -> Option<FileNumber> {
        let indexed = || Some(self.number(self.ok_or_record(self.corpus.find(project, path))??));
        self.unsaved_at(project, path).or_else(indexed)
    }

    /// The files that `targets` mean in includes of `from`, without those that are not found.
    pub fn included(&self, from: FileNumber, targets: &[&[u8]]) -> Vec<FileNumber> {
        let FileEntry { project, path, .. } = self.entry(from);
        // A sibling of the same tree, as `clang` includes `llvm/IR/Use.h` from `llvm/include`.
        let in_sibling = |target: &[u8]| {
            let (sibling, _) = target.split_once_str("/")?;
            self.find(project, &[sibling, b"/include/", target].concat())
        };
        let files = self.ok_or_record(self.corpus.find_included(project, path, targets));
        let files = files.into_iter().flatten().zip(targets);
        files
            .filter_map(|(file, target)| {
                file.map(|file| self.number(file)).or_else(|| in_sibling(target))
            })
            .collect()
    }

    /// All of a file's text.
    pub fn source(&self, file: FileNumber) -> Option<Rc<Source<'a>>> {
        let is_whole = |source: &Rc<Source<'a>>| source.extent().len() == source.text().len();
        match self.sources.get(&file) {
            Some(cached) if cached.as_ref().is_none_or(is_whole) => cached,
            _ => self.read(file, 0..u32::MAX as usize),
        }
    }

    /// The text around `span`, which of a large file may not be all.
    pub fn source_near(&self, file: FileNumber, span: Span) -> Option<Rc<Source<'a>>> {
        let covers = |source: &Rc<Source<'a>>| {
            source.extent().start <= span.range().start && span.range().end <= source.extent().end
        };
        match self.sources.get(&file) {
            Some(cached) if cached.as_ref().is_none_or(covers) => cached,
            _ => {
                let Range { start, end } = span.range();
                self.read(file, start.saturating_sub(MARGIN_BYTES)..end + MARGIN_BYTES)
            }
        }
    }

    fn read(&self, file: FileNumber, wanted: Range<usize>) -> Option<Rc<Source<'a>>> {
        let passage = match self.entry(file).content {
            Content::Unsaved(passage) => Some(Cow::Borrowed(passage)),
            Content::Indexed(id) => {
                self.ok_or_record(self.corpus.read(id, wanted)).flatten().map(Cow::Owned)
            }
        };
        let bytes = passage.as_ref().map_or(0, |passage| passage.extent.len());
        self.cached_bytes.set(self.cached_bytes.get() + bytes);
        self.sources.insert(file, passage.map(|passage| Rc::new(Source::new(file, passage))))
    }

    /// Gives `visit` all of a file's text, and caches it only if something else needs it too.
    /// A scan reads most files just once, and they would fill the cache for nothing.
    pub fn scan<T>(&self, file: FileNumber, visit: impl FnOnce(&Rc<Source<'a>>) -> T) -> Option<T> {
        let was_cached = self.sources.get(&file).is_some();
        let source = self.source(file)?;
        let outcome = visit(&source);
        // One reference is the cache's, and the other is `source`.
        if !was_cached && Rc::strong_count(&source) == 2 {
            self.sources.remove(&file);
            self.cached_bytes.set(self.cached_bytes.get().saturating_sub(source.extent().len()));
        }
        Some(outcome)
    }

    /// Lets go of the texts that were read, if they take much memory, and says whether it did.
    pub fn evict(&self) -> bool {
        let is_full = self.cached_bytes.get() > MAX_CACHED_BYTES;
        if is_full {
            self.sources.clear();
            self.cached_bytes.set(0);
        }
        is_full
    }

    /// The files that mention `name`.
    pub fn candidates(&self, name: &[u8], mention: Mention) -> Rc<[Candidate<'a>]> {
        self.candidates
            .get_or_insert_with((name.to_vec(), mention), || self.holding(&[name], mention).into())
    }

    /// The files that mention all of `names`.
    pub fn holding(&self, names: &[&[u8]], mention: Mention) -> Vec<Candidate<'a>> {
        let holders =
            self.ok_or_record(self.corpus.files_mentioning(&self.projects, names, mention));
        let indexed = holders.into_iter().flatten().map(|holder| Candidate {
            file: self.number(holder.file),
            is_source: holder.is_source,
            defines: holder.defines,
            holder: Some(holder),
        });
        let unsaved = self.unsaved_files().filter_map(|file| {
            let source = self.source(file)?;
            let has =
                |name: &&[u8]| mention == Mention::Used || source.named(name).next().is_some();
            let defines =
                source.named(names.first()?).any(|definition| !definition.kind.is_declaration());
            let candidate = Candidate { file, is_source: true, defines, holder: None };
            names.iter().all(has).then_some(candidate)
        });
        indexed
            .filter(|candidate| candidate.file.0 as usize >= self.unsaved)
            .chain(unsaved)
            .collect()
    }

    /// Whether `test` accepts some whole lines in which a file has the name that it was found for.
    pub fn any_mention(&self, candidate: &Candidate<'a>, test: impl Fn(&[u8]) -> bool) -> bool {
        let Some(holder) = &candidate.holder else { return true };
        self.ok_or_record(self.corpus.any_mention(holder, &test)).unwrap_or(false)
    }

    /// The definitions and declarations of `name` in a file that was found for it, in their order.
    pub fn sites(&self, candidate: &Candidate<'a>, name: &[u8]) -> Rc<[Site]> {
        let Some(holder) = &candidate.holder else {
            return self.sites_in(candidate.file, name).into();
        };
        self.sites.get_or_insert_with((name.to_vec(), candidate.file, holder.size()), || {
            self.read_sites(&[holder], name).pop().unwrap_or_default()
        })
    }

    /// Reads in one batch what [`FileCache::sites`] will be asked for.
    pub fn prefetch_sites<'c>(
        &self,
        candidates: impl Iterator<Item = &'c Candidate<'a>>,
        name: &[u8],
    ) where
        'a: 'c,
    {
        let key = |holder: &Holder<'a>| (name.to_vec(), self.number(holder.file), holder.size());
        let holders = candidates.filter_map(|candidate| candidate.holder.as_ref());
        let missing: Vec<_> =
            holders.filter(|holder| self.sites.get(&key(holder)).is_none()).collect();
        for (holder, sites) in missing.iter().zip(self.read_sites(&missing, name)) {
            self.sites.insert(key(holder), sites);
        }
    }

    fn read_sites(&self, holders: &[&Holder<'a>], name: &[u8]) -> Vec<Rc<[Site]>> {
        let batch = self.ok_or_record(self.corpus.definitions(holders, name)).unwrap_or_default();
        let sites = holders.iter().zip(batch).map(|(holder, (language, definitions))| {
            let file = self.number(holder.file);
            let site = |(definition, container)| {
                SiteData::of((file, language), name, &definition, container)
            };
            definitions.into_iter().map(site).collect()
        });
        sites.collect()
    }

    /// The definitions and declarations of `name` in a file, in their order.
    pub fn sites_in(&self, file: FileNumber, name: &[u8]) -> Vec<Site> {
        let Some(source) = self.source(file) else { return Vec::new() };
        let mut sites: Vec<Site> =
            source.named(name).map(|definition| source.site(definition)).collect();
        sites.reverse();
        sites
    }
}
