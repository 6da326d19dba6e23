//! How near one file is to another: by what it includes, and by their places in the tree.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use srcdex_syntax::Span;

use crate::cache::{Candidate, FileCache, Memo};
use crate::languages::{is_header, stem};
use crate::source::FileNumber;

/// The include graph of one file is followed through no more files than this.
const MAX_INCLUDED: usize = 600;

const EVERYTHING: Span = Span { start: 0, end: u32::MAX };

/// How a file may come to see what another declares, the surest way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Same,
    /// It names the other in an include.
    Included,
    /// The other is a header beside it, in a folder above it, or in an `include` folder of those.
    OnPath,
    /// The other is a header under an `include` folder, beside some that it includes.
    SameLibrary,
    Elsewhere,
    OtherProject,
}

/// Smaller is nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Distance {
    pub reach: Reach,
    /// A test, or generated or vendored, and not in the same folder.
    pub is_secondary: bool,
    /// How many folder names the paths share: `Target/ARM` is near `test/CodeGen/ARM`.
    pub shared: Reverse<usize>,
}

/// What one file can see.
pub(crate) struct Viewpoint<'a> {
    pub file: FileNumber,
    project: &'a str,
    folders: Vec<&'a [u8]>,
    includes: Rc<[Vec<u8>]>,
    /// The files that it is known to include, with their depth, and those still to be read.
    graph: RefCell<(HashMap<FileNumber, usize>, Vec<FileNumber>)>,
}

#[derive(Default)]
pub(crate) struct Nearness<'a> {
    viewpoints: Memo<FileNumber, Rc<Viewpoint<'a>>>,
    includes: Memo<FileNumber, Rc<[Vec<u8>]>>,
    included: Memo<FileNumber, Rc<[FileNumber]>>,
}

fn folders(path: &[u8]) -> Vec<&[u8]> {
    let mut parts: Vec<&[u8]> = path.split_str("/").collect();
    parts.pop();
    parts
}

fn ends_with_path(path: &[u8], ending: &[u8]) -> bool {
    path.strip_suffix(ending).is_some_and(|folder| folder.is_empty() || folder.ends_with(b"/"))
}

impl<'a> Nearness<'a> {
    pub fn viewpoint(&self, cache: &FileCache<'a>, file: FileNumber) -> Rc<Viewpoint<'a>> {
        self.viewpoints.get_or_insert_with(file, || {
            let entry = cache.entry(file);
            Rc::new(Viewpoint {
                file,
                project: entry.project.name(),
                folders: folders(entry.path),
                includes: self.includes(cache, file),
                graph: RefCell::new(([(file, 0)].into_iter().collect(), vec![file])),
            })
        })
    }

    /// What a file includes, as it is written. Of a very large one, only what its start does.
    fn includes(&self, cache: &FileCache<'a>, file: FileNumber) -> Rc<[Vec<u8>]> {
        self.includes.get_or_insert_with(file, || {
            let source = cache.source_near(file, Span::default());
            source.iter().flat_map(|source| source.includes(EVERYTHING)).map(Vec::from).collect()
        })
    }

    /// Those of `files` that the fewest includes lead to from `viewpoint`'s file. The graph is read
    /// only as far as that takes.
    pub fn first_included(
        &self,
        cache: &FileCache<'a>,
        viewpoint: &Viewpoint<'a>,
        files: &HashSet<FileNumber>,
    ) -> Vec<FileNumber> {
        let (depths, unread) = &mut *viewpoint.graph.borrow_mut();
        loop {
            let reached = files.iter().filter_map(|file| Some((*depths.get(file)?, *file)));
            if let Some((least, _)) = reached.clone().min() {
                return reached.filter(|entry| entry.0 == least).map(|entry| entry.1).collect();
            }
            if unread.is_empty() || depths.len() > MAX_INCLUDED {
                return Vec::new();
            }
            for file in std::mem::take(unread) {
                let included = self.included.get_or_insert_with(file, || {
                    let targets = self.includes(cache, file);
                    let targets: Vec<&[u8]> = targets.iter().map(Vec::as_slice).collect();
                    cache.included(file, &targets).into()
                });
                let depth = depths[&file] + 1;
                for &next in included.iter() {
                    depths.entry(next).or_insert_with(|| {
                        unread.push(next);
                        depth
                    });
                }
            }
        }
    }
}

impl<'a> Viewpoint<'a> {
    pub fn distance(&self, cache: &FileCache<'a>, file: FileNumber, is_source: bool) -> Distance {
        let entry = cache.entry(file);
        let theirs = folders(entry.path);
        let common = self.folders.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        let is_shared = |name: &&&[u8]| self.folders[common..].contains(name);
        let shared = common + theirs[common..].iter().filter(is_shared).count();
        let include = theirs.iter().rposition(|&name| name == b"include");
        let is_on_path = common == theirs.len() || include.is_some_and(|root| root <= common);
        let names_it = |target: &Vec<u8>| self.names(cache, target, file, is_on_path);
        let in_library = |name: &&[u8]| {
            let is_in =
                |target: &Vec<u8>| target.strip_prefix(*name).is_some_and(|r| r.starts_with(b"/"));
            self.includes.iter().any(is_in)
        };
        let reach = match include.and_then(|root| theirs.get(root + 1)) {
            _ if file == self.file => Reach::Same,
            _ if self.includes.iter().any(names_it) => Reach::Included,
            _ if entry.project.name() != self.project => Reach::OtherProject,
            _ if !is_header(entry.path) => Reach::Elsewhere,
            _ if is_on_path => Reach::OnPath,
            name if name.is_some_and(in_library) => Reach::SameLibrary,
            _ => Reach::Elsewhere,
        };
        let is_beside = common == theirs.len() && common == self.folders.len();
        Distance { reach, is_secondary: !is_source && !is_beside, shared: Reverse(shared) }
    }

    /// Whether an include of `target` can mean `file`.
    fn names(&self, cache: &FileCache<'a>, target: &[u8], file: FileNumber, is_near: bool) -> bool {
        let mut ending = target;
        while let Some(shorter) = ending.strip_prefix(b"../").or(ending.strip_prefix(b"./")) {
            ending = shorter;
        }
        ends_with_path(cache.path(file), ending)
            && match cache.included(self.file, &[target]).pop() {
                Some(meant) => meant == file,
                // A bare `util.h` is no evidence for every file of that name.
                None => is_near || ending.contains(&b'/'),
            }
    }

    /// `candidates` with their distances, the nearest first. Among equals, a file that is named
    /// after `namesake` leads.
    pub fn order<'c>(
        &self,
        cache: &FileCache<'a>,
        candidates: impl Iterator<Item = &'c Candidate<'a>>,
        namesake: &[u8],
    ) -> Vec<(Distance, &'c Candidate<'a>)> {
        let mut ordered: Vec<_> = candidates
            .map(|candidate| (self.distance(cache, candidate.file, candidate.is_source), candidate))
            .collect();
        ordered.sort_by_cached_key(|(distance, candidate)| {
            (*distance, !stem(cache.path(candidate.file)).eq_ignore_ascii_case(namesake))
        });
        ordered
    }
}
