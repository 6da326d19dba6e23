//! The cache of parsed files, through which resolvers read the corpus and unsaved buffers.
//!
//! A read that fails is recorded and treated as absent, until [`FileCache::checked`] fails the
//! whole answer. So resolvers handle `Option`s and no errors.

use std::borrow::{Borrow, Cow};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_reader::{Error, Result};
use srcdex_search::{Mention, Passage};
use srcdex_syntax::{Kind, Language, Span};

use crate::Buffers;
use crate::corpus::{ContentKey, Corpus, File, FileId, NameHit, Project};
use crate::memo::Memo;
use crate::site::{FileNumber, Site, SiteData};
use crate::source::Source;

const MAX_CACHED_BYTES: usize = 48 << 20;
/// How much of a large file is read on either side of a definition.
const MARGIN_BYTES: usize = 16 << 10;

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
    /// What a macro becomes in that file.
    Expanded(FileNumber),
}

/// A file that mentions some name.
#[derive(Clone)]
pub(crate) struct Candidate<'a> {
    pub file: FileNumber,
    /// Whether it is hand-written, and neither a test nor vendored.
    pub is_source: bool,
    pub defines: bool,
    /// `None` for an unsaved buffer.
    hit: Option<NameHit<'a>>,
}

pub(crate) struct FileCache<'a> {
    pub corpus: Corpus<'a>,
    pub buffers: &'a Buffers,
    /// The unsaved buffers come first.
    files: RefCell<Vec<FileEntry<'a>>>,
    unsaved_count: usize,
    numbers: Memo<FileId, FileNumber>,
    sources: Memo<FileNumber, Option<Rc<Source<'a>>>>,
    /// These cannot be read again, so they are never evicted.
    expansions: Memo<FileNumber, Rc<Source<'a>>>,
    cached_bytes: Cell<usize>,
    candidates: Memo<(Vec<u8>, Mention), Rc<[Candidate<'a>]>>,
    /// By name, file, and the number of chunks searched, which depends on the [`Mention`].
    sites: Memo<(Vec<u8>, FileNumber, usize), Rc<[Site]>>,
    failure: RefCell<Option<Error>>,
}

impl<'a> FileCache<'a> {
    pub fn new(corpus: Corpus<'a>, buffers: &'a Buffers) -> Self {
        let mut files = Vec::new();
        let mut failure = None;
        for (name, path, passage) in buffers.iter() {
            match corpus.searched_project(name) {
                Ok(project) => files.extend(project.map(|project| FileEntry {
                    project,
                    path,
                    content: Content::Unsaved(passage),
                })),
                Err(error) => failure = Some(error),
            }
        }
        FileCache {
            corpus,
            buffers,
            unsaved_count: files.len(),
            files: RefCell::new(files),
            numbers: Memo::default(),
            sources: Memo::default(),
            expansions: Memo::default(),
            cached_bytes: Cell::new(0),
            candidates: Memo::default(),
            sites: Memo::default(),
            failure: RefCell::new(failure),
        }
    }

    /// `answer`, unless a read has failed. After a failure, every later answer fails too.
    pub fn checked<T>(&self, answer: T) -> Result<T> {
        let Some(failure) = self.failure.take() else { return Ok(answer) };
        *self.failure.borrow_mut() = Some(Error::Query(failure.to_string()));
        Err(failure)
    }

    pub fn has_failed(&self) -> bool {
        self.failure.borrow().is_some()
    }

    /// Like `Result::ok`, but records the first error for [`FileCache::checked`].
    pub fn ok_or_record<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| _ = self.failure.borrow_mut().get_or_insert(error)).ok()
    }

    pub fn entry(&self, file: FileNumber) -> FileEntry<'a> {
        self.files.borrow()[file]
    }

    pub fn path(&self, file: FileNumber) -> &'a [u8] {
        self.entry(file).path
    }

    fn unsaved_at(&self, project: Project<'a>, path: &[u8]) -> Option<FileNumber> {
        let unsaved = &self.files.borrow()[..self.unsaved_count];
        unsaved.iter().position(|file| file.path == path && file.project.name() == project.name())
    }

    fn number(&self, File { id, project, path }: File<'a>) -> FileNumber {
        self.numbers.get_or_insert_with(id, || {
            self.unsaved_at(project, path).unwrap_or_else(|| {
                let mut files = self.files.borrow_mut();
                files.push(FileEntry { project, path, content: Content::Indexed(id) });
                files.len() - 1
            })
        })
    }

    pub fn find(&self, project: Project<'a>, path: &[u8]) -> Option<FileNumber> {
        let indexed = || Some(self.number(self.ok_or_record(self.corpus.find(project, path))??));
        self.unsaved_at(project, path).or_else(indexed)
    }

    /// Its own number for a file of another thread's cache.
    pub fn adopt(
        &self,
        &FileEntry { project, path, content }: &FileEntry<'a>,
    ) -> Option<FileNumber> {
        match content {
            Content::Indexed(id) => Some(self.number(File { id, project, path })),
            Content::Unsaved(_) | Content::Expanded(_) => self.find(project, path),
        }
    }

    /// The files of all projects that have one of `names`.
    pub fn files_named(&self, names: &[&str]) -> Vec<FileNumber> {
        let files = self.ok_or_record(self.corpus.files_named(names));
        files.into_iter().flatten().map(|file| self.number(file)).collect()
    }

    /// Whether the project of the file `beside` has a folder at `path`.
    pub fn has_folder(&self, beside: FileNumber, path: &[u8]) -> bool {
        self.ok_or_record(self.corpus.has_folder(self.entry(beside).project, path)).unwrap_or(false)
    }

    /// A site at the start of a file, named after the file.
    pub fn start_of_file(&self, file: FileNumber) -> Option<Site> {
        let start = Span::default();
        let site = self.source_near(file, start)?.implied(start, Kind::Module, start);
        let name = self.path(file).rsplit_str("/").next()?.into();
        Some(Site::new(SiteData { name, ..Site::unwrap_or_clone(site) }))
    }

    /// Analyses `text` as a file that stands where `origin` does.
    pub fn add_expansion(
        &self,
        origin: FileNumber,
        language: Language,
        text: Vec<u8>,
    ) -> Rc<Source<'a>> {
        let entry =
            FileEntry { content: Content::Expanded(self.origin(origin)), ..self.entry(origin) };
        let mut files = self.files.borrow_mut();
        files.push(entry);
        let analysis = language.analyse(&text);
        let passage = Passage { language, extent: 0..text.len(), text, first_line: 1, analysis };
        let file = files.len() - 1;
        self.expansions.insert(file, Rc::new(Source::new(file, Cow::Owned(passage))))
    }

    /// `file`, or the one that it is an expansion in.
    pub fn origin(&self, file: FileNumber) -> FileNumber {
        match self.entry(file).content {
            Content::Expanded(origin) => origin,
            _ => file,
        }
    }

    /// What identifies the content of `file`, unless that is an unsaved buffer.
    pub fn content_key(&self, file: FileNumber) -> Option<ContentKey> {
        let Content::Indexed(id) = self.entry(file).content else { return None };
        self.ok_or_record(self.corpus.content_key(id))?
    }

    /// Counts memory that a resolver holds until the next eviction.
    pub fn charge(&self, bytes: usize) {
        self.cached_bytes.update(|cached| cached + bytes);
    }

    /// The files that `targets` mean in includes of `from`, without those that are not found.
    pub fn included(&self, from: FileNumber, targets: &[&[u8]]) -> Vec<FileNumber> {
        let FileEntry { project, path, .. } = self.entry(from);
        let number = |(file, target): (Option<File<'a>>, &&[u8])| match file {
            Some(file) => Some(self.number(file)),
            // A sibling of the same tree, as `clang` includes `llvm/IR/Use.h` from `llvm/include`.
            None => {
                let (sibling, _) = target.split_once_str("/")?;
                self.find(project, &[sibling, b"/include/", target].concat())
            }
        };
        let files = self.ok_or_record(self.corpus.find_included(project, path, targets));
        files.into_iter().flatten().zip(targets).filter_map(number).collect()
    }

    /// A file with all of its text.
    pub fn source(&self, file: FileNumber) -> Option<Rc<Source<'a>>> {
        match self.sources.get(&file) {
            Some(cached) if cached.as_ref().is_none_or(|source| source.is_whole()) => cached,
            _ => self.read(file, 0..u32::MAX as usize),
        }
    }

    /// A file with at least the text around `span`. A large file may be read only in part.
    pub fn source_near(&self, file: FileNumber, span: Span) -> Option<Rc<Source<'a>>> {
        let Range { start, end } = span.range();
        let covers = |read: Range<usize>| read.start <= start && end <= read.end;
        match self.sources.get(&file) {
            Some(cached) if cached.as_ref().is_none_or(|source| covers(source.extent())) => cached,
            _ => self.read(file, start.saturating_sub(MARGIN_BYTES)..end + MARGIN_BYTES),
        }
    }

    pub fn source_of(&self, site: &Site) -> Option<Rc<Source<'a>>> {
        self.source_near(site.file, site.extent)
    }

    fn read(&self, file: FileNumber, range: Range<usize>) -> Option<Rc<Source<'a>>> {
        let read = |id| self.ok_or_record(self.corpus.read(id, range)).flatten();
        let passage = match self.entry(file).content {
            Content::Unsaved(passage) => Some(Cow::Borrowed(passage)),
            Content::Indexed(id) => read(id).map(Cow::Owned),
            Content::Expanded(_) => return self.expansions.get(&file),
        };
        let bytes = passage.as_ref().map_or(0, |passage| passage.extent.len());
        self.cached_bytes.update(|cached| cached + bytes);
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
            self.cached_bytes.update(|cached| cached.saturating_sub(source.extent().len()));
        }
        Some(outcome)
    }

    /// Evicts every text if the cache is full, and returns whether it did. Evicting only the least
    /// recently used would free little, since memoized lookups hold on to texts as well.
    pub fn evict(&self) -> bool {
        let is_full = self.cached_bytes.get() > MAX_CACHED_BYTES;
        if is_full {
            self.sources.clear();
            self.cached_bytes.set(0);
        }
        is_full
    }

    /// The files that mention `name`, memoized.
    pub fn candidates(&self, name: &[u8], mention: Mention) -> Rc<[Candidate<'a>]> {
        let search = || self.files_mentioning(&[name], mention).into();
        self.candidates.get_or_insert_with((name.to_vec(), mention), search)
    }

    /// The files that mention all of `names`.
    pub fn files_mentioning(&self, names: &[&[u8]], mention: Mention) -> Vec<Candidate<'a>> {
        let hits = self.corpus.files_mentioning(names, mention);
        let indexed = self.ok_or_record(hits).into_iter().flatten().map(|hit| Candidate {
            file: self.number(hit.file),
            is_source: hit.is_source,
            defines: hit.defines,
            hit: Some(hit),
        });
        let unsaved = (0..self.unsaved_count).filter_map(|file| {
            let source = self.source(file)?;
            let needs_definition = matches!(mention, Mention::Shared | Mention::Defined);
            let has_names = !needs_definition || names.iter().all(|name| source.has(name));
            let defines = names.first().is_some_and(|name| source.defines(name));
            has_names.then_some(Candidate { file, is_source: true, defines, hit: None })
        });
        indexed.filter(|candidate| candidate.file >= self.unsaved_count).chain(unsaved).collect()
    }

    /// Keeps the candidates whose language passes `test`.
    pub fn retain_language(&self, files: &mut Vec<Candidate<'a>>, test: impl Fn(Language) -> bool) {
        files.retain(|candidate| match self.entry(candidate.file).content {
            Content::Unsaved(passage) => test(passage.language),
            Content::Indexed(id) => self.ok_or_record(self.corpus.language(id)).is_some_and(&test),
            Content::Expanded(_) => false,
        });
    }

    /// Whether `test` accepts some chunk in which a file mentions the name that it was found for.
    pub fn any_mention(&self, candidate: &Candidate<'a>, test: impl Fn(&[u8]) -> bool) -> bool {
        let Some(hit) = &candidate.hit else { return true };
        self.ok_or_record(self.corpus.any_mention(hit, &test)).unwrap_or(false)
    }

    /// Like [`FileCache::sites_in`], but reads only the chunks that mention `name`.
    pub fn sites(&self, candidate: &Candidate<'a>, name: &[u8]) -> Rc<[Site]> {
        let &Candidate { file, ref hit, .. } = candidate;
        let Some(hit) = hit else { return self.sites_in(file, name).into() };
        let key = (name.to_vec(), file, hit.chunks.len());
        self.sites.get(&key).unwrap_or_else(|| {
            self.prefetch_sites(&[candidate], name);
            self.sites.get(&key).unwrap_or_default()
        })
    }

    /// Reads in one batch what [`FileCache::sites`] will be asked for.
    pub fn prefetch_sites(&self, candidates: &[impl Borrow<Candidate<'a>>], name: &[u8]) {
        let key = |hit: &NameHit<'a>| (name.to_vec(), self.number(hit.file), hit.chunks.len());
        let hits = candidates.iter().filter_map(|candidate| candidate.borrow().hit.as_ref());
        let missing: Vec<_> = hits.filter(|file| self.sites.get(&key(file)).is_none()).collect();
        let batch = self.ok_or_record(self.corpus.definitions(&missing, name)).unwrap_or_default();
        for (hit, (language, definitions)) in missing.into_iter().zip(batch) {
            let file = self.number(hit.file);
            let sites = definitions.into_iter().map(|(definition, container)| {
                SiteData::new(file, language, name, &definition, container)
            });
            self.sites.insert(key(hit), sites.collect());
        }
    }

    /// The definitions and declarations of `name` in a file, in the order of its text.
    pub fn sites_in(&self, file: FileNumber, name: &[u8]) -> Vec<Site> {
        self.source(file).map(|source| source.sites(name)).unwrap_or_default()
    }
}
