//! Ranking files by their nearness to another: by what it includes, and by their paths.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use srcdex_reader::file_traits::stem;
use srcdex_syntax::Span;

use crate::cache::{Candidate, FileCache};
use crate::languages::{folders, is_header};
use crate::memo::Memo;
use crate::site::FileNumber;

/// The most files of one include graph that are followed.
const MAX_INCLUDED: usize = 600;

/// How a file may come to see the declarations of another, the most certain way first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Distance {
    pub reach: Reach,
    /// A test, or generated or vendored, and not in the same folder.
    pub is_secondary: bool,
    /// How many folder names the paths share: `Target/ARM` is near `test/CodeGen/ARM`.
    pub shared: Reverse<usize>,
}

pub(crate) struct Nearness<'a> {
    cache: Rc<FileCache<'a>>,
    viewpoints: Memo<FileNumber, Rc<Viewpoint<'a>>>,
    included: Memo<FileNumber, Rc<[FileNumber]>>,
}

/// A file that distances are measured from.
pub(crate) struct Viewpoint<'a> {
    cache: Rc<FileCache<'a>>,
    file: FileNumber,
    project: &'a str,
    folders: Vec<&'a [u8]>,
    /// The targets of its includes. Of a very large file, only those near its start.
    includes: Vec<Vec<u8>>,
    graph: RefCell<IncludeGraph>,
}

/// The state of a breadth-first search through a file's includes.
#[derive(Default)]
struct IncludeGraph {
    depths: HashMap<FileNumber, usize>,
    frontier: Vec<FileNumber>,
}

impl<'a> Nearness<'a> {
    pub fn new(cache: Rc<FileCache<'a>>) -> Self {
        Nearness { cache, viewpoints: Memo::default(), included: Memo::default() }
    }

    pub fn viewpoint(&self, file: FileNumber) -> Rc<Viewpoint<'a>> {
        let file = self.cache.origin(file);
        self.viewpoints.get_or_insert_with(file, || {
            let entry = self.cache.entry(file);
            let source = self.cache.source_near(file, Span::default());
            let everything = Span { start: 0, end: u32::MAX };
            let includes = source.iter().flat_map(|source| source.includes(everything));
            Rc::new(Viewpoint {
                cache: self.cache.clone(),
                file,
                project: entry.project.name(),
                folders: folders(entry.path),
                includes: includes.map(Vec::from).collect(),
                graph: RefCell::default(),
            })
        })
    }

    /// The `files` that `from` reaches through the fewest includes. The graph is read only as
    /// far as needed.
    pub fn first_included(&self, from: FileNumber, files: &HashSet<FileNumber>) -> Vec<FileNumber> {
        let from = self.cache.origin(from);
        let viewpoint = self.viewpoint(from);
        let IncludeGraph { depths, frontier } = &mut *viewpoint.graph.borrow_mut();
        frontier.extend(depths.insert(from, 0).is_none().then_some(from));
        loop {
            if let least @ Some(_) = files.iter().filter_map(|file| depths.get(file)).min() {
                return files.iter().copied().filter(|file| depths.get(file) == least).collect();
            }
            if frontier.is_empty() || depths.len() > MAX_INCLUDED {
                return Vec::new();
            }
            for file in std::mem::take(frontier) {
                let included = self.included.get_or_insert_with(file, || {
                    let includes = &self.viewpoint(file).includes;
                    let targets: Vec<&[u8]> = includes.iter().map(Vec::as_slice).collect();
                    self.cache.included(file, &targets).into()
                });
                let depth = depths[&file] + 1;
                for &next in included.iter() {
                    depths.entry(next).or_insert_with(|| {
                        frontier.push(next);
                        depth
                    });
                }
            }
        }
    }
}

impl<'a> Viewpoint<'a> {
    pub fn distance(&self, file: FileNumber, is_source: bool) -> Distance {
        let entry = self.cache.entry(file);
        let other_folders = folders(entry.path);
        let common = self.folders.iter().zip(&other_folders).take_while(|(a, b)| a == b).count();
        let is_shared = |name: &&&[u8]| self.folders[common..].contains(name);
        let shared = common + other_folders[common..].iter().filter(is_shared).count();
        let include = other_folders.iter().rposition(|&name| name == b"include");
        let is_on_path =
            common == other_folders.len() || include.is_some_and(|root| root <= common);
        let means_file = |target: &Vec<u8>| self.include_means(target, file, is_on_path);
        let uses_library = |name: &&[u8]| {
            let mut inner = self.includes.iter().filter_map(|target| target.strip_prefix(*name));
            inner.any(|path| path.starts_with(b"/"))
        };
        let reach = match include.and_then(|root| other_folders.get(root + 1)) {
            _ if file == self.file => Reach::Same,
            _ if self.includes.iter().any(means_file) => Reach::Included,
            _ if entry.project.name() != self.project => Reach::OtherProject,
            _ if !is_header(entry.path) => Reach::Elsewhere,
            _ if is_on_path => Reach::OnPath,
            library if library.is_some_and(uses_library) => Reach::SameLibrary,
            _ => Reach::Elsewhere,
        };
        let is_beside = common == other_folders.len() && common == self.folders.len();
        Distance { reach, is_secondary: !is_source && !is_beside, shared: Reverse(shared) }
    }

    /// Whether an include of `target` can mean `file`.
    fn include_means(&self, target: &[u8], file: FileNumber, is_on_path: bool) -> bool {
        let mut suffix = target;
        while let Some(shorter) = suffix.strip_prefix(b"../").or(suffix.strip_prefix(b"./")) {
            suffix = shorter;
        }
        let folder = self.cache.path(file).strip_suffix(suffix);
        folder.is_some_and(|folder| folder.is_empty() || folder.ends_with(b"/"))
            && match self.cache.included(self.file, &[target]).pop() {
                Some(included) => included == file,
                // A bare `util.h` is no evidence for every file of that name.
                None => is_on_path || suffix.contains(&b'/'),
            }
    }

    /// `candidates` with their distances, the nearest first. Among equals, a file that is named
    /// after `name` comes first.
    pub fn rank<'c>(
        &self,
        candidates: impl Iterator<Item = &'c Candidate<'a>>,
        name: &[u8],
    ) -> Vec<(Distance, &'c Candidate<'a>)> {
        let distance =
            |candidate: &Candidate<'a>| self.distance(candidate.file, candidate.is_source);
        let mut ranked: Vec<_> = candidates.map(|file| (distance(file), file)).collect();
        ranked.sort_by_cached_key(|(distance, candidate)| {
            (*distance, !stem(self.cache.path(candidate.file)).eq_ignore_ascii_case(name))
        });
        ranked
    }
}
