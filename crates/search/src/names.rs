//! Finding the files that define or use a name, from postings alone.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};
use srcdex_api::Caveats;
use srcdex_api::search::ReadStats;

use srcdex_reader::{File, Index, Project, Result, Subtree, file_traits};
use srcdex_store::segment::{Roles, Segment};
use srcdex_store::{Skip, SkipReason};
use srcdex_syntax::{Language, words};

use crate::lookup::TermBounds;

/// How a file mentions a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mention {
    /// It defines or declares it for more than one function.
    Shared,
    /// It defines or declares it, perhaps as a local or a label.
    Defined,
    /// It has it in code, or defines it.
    Used,
    /// As [`Mention::Used`], in any case.
    UsedInAnyCase,
    /// It has the word in code, where it may be a keyword.
    InCode,
    /// It has the word in a string.
    InString,
}

/// A file that mentions a name, with what its postings say.
#[derive(Clone)]
pub struct NameHit<'a> {
    /// The file.
    pub file: File<'a>,
    /// Whether it is hand-written, and neither a test nor vendored.
    pub is_source: bool,
    /// Whether it has a definition of the name, and not just declarations or uses.
    pub defines: bool,
    /// The chunks of its text that mention the name, ascending.
    pub chunks: Vec<u32>,
}

/// Looks names up in some projects of an index.
#[allow(missing_docs, reason = "the names say it")]
pub struct NameLookup<'a, 'p> {
    pub index: &'a Index,
    pub projects: &'p [Project<'a>],
}

impl<'a> NameLookup<'a, '_> {
    /// The files that mention all of `names` close together, ascending. Case counts, except in the
    /// languages that ignore it. Without names, every file does.
    pub fn files_mentioning(&self, names: &[&[u8]], mention: Mention) -> Result<Vec<NameHit<'a>>> {
        self.index.check_cancelled()?;
        if names.is_empty() {
            return self.all_files();
        }
        let wanted = match mention {
            Mention::Shared => Roles::SHARED,
            Mention::Defined => Roles::SHARED | Roles::DEFINITION,
            Mention::Used => Roles::SHARED | Roles::DEFINITION | Roles::REFERENCE,
            Mention::UsedInAnyCase => {
                Roles::SHARED | Roles::DEFINITION | Roles::REFERENCE | Roles::ANY_CASE
            }
            Mention::InCode => Roles::CODE,
            Mention::InString => Roles::STRING,
        };
        let mut by_segment = vec![None; self.index.segments().len()];
        let mut hits = Vec::new();
        for &project in self.projects {
            for links in project.snapshot.links()? {
                let position = self.index.segment_position(project, &links)?;
                let segment = &self.index.segments()[position];
                let (postings, blobs) = match &mut by_segment[position] {
                    Some(cached) => cached,
                    slot => {
                        let postings = common_postings(segment, names, wanted)?;
                        let chunks = postings.iter().map(|posting| posting.chunk);
                        let blobs: Vec<u32> = segment.chunk_owners()?.blobs_of(chunks).collect();
                        slot.insert((postings, blobs))
                    }
                };
                if links.trim_to_linked(blobs).is_empty() {
                    continue;
                }
                let owners = segment.chunk_owners()?;
                links.visit(blobs, |blob, file| {
                    let range = owners.chunks_of(blob);
                    let in_file = within(postings, &range).iter();
                    if project.shows(file)? {
                        let chunks = in_file.clone().map(|posting| posting.chunk - range.start);
                        hits.push(NameHit {
                            file: project.file(file)?,
                            is_source: file_traits::is_source(project.snapshot.traits(file)?),
                            defines: in_file.clone().any(Posting::is_definition),
                            chunks: chunks.map(|chunk| chunk as u32).collect(),
                        });
                    }
                    Result::Ok(())
                })?;
            }
        }
        hits.sort_unstable_by_key(|hit| hit.file.id);
        Ok(hits)
    }

    fn all_files(&self) -> Result<Vec<NameHit<'a>>> {
        let mut hits = Vec::new();
        for &project in self.projects {
            for file in 0..project.file_count() {
                if project.shows(file)? {
                    let is_source = file_traits::is_source(project.snapshot.traits(file)?);
                    let file = project.file(file)?;
                    hits.push(NameHit { file, is_source, defines: false, chunks: Vec::new() });
                }
            }
        }
        Ok(hits)
    }

    /// What may hide a definition or a use of `name`, which may be qualified.
    pub fn caveats(&self, name: &str) -> Result<Caveats> {
        let projects = self.projects;
        let roots = Subtree::roots(projects.iter().copied());
        let mut gaps = self.index.caveats_in(&roots, |_, skip| may_hide_code(skip))?;
        let blobs = self.unanalysed_blobs_mentioning(unqualified(name).as_bytes())?;
        let projects = if blobs.iter().all(Vec::is_empty) { &[] } else { projects };
        let mut unanalysed = Vec::new();
        for &project in projects {
            for file in self.index.files_of(project, |position| &blobs[position])?.ones() {
                if project.shows(file)? {
                    unanalysed.extend(self.index.unanalysed(project.file(file)?)?);
                }
            }
        }
        gaps.add_gaps(unanalysed);
        Ok(gaps)
    }

    /// For each segment: the blobs, ascending, that were analysed in part and have `name` in code
    /// without defining it.
    fn unanalysed_blobs_mentioning(&self, name: &[u8]) -> Result<Vec<Vec<u32>>> {
        let of_segment = |segment: &Segment| {
            let mut blobs = segment.partly_analysed_blobs()?;
            if !blobs.is_empty() {
                let postings = postings_of(segment, name, Roles::CODE | Roles::DEFINITION)?;
                let owners = segment.chunk_owners()?;
                blobs.retain(|&blob| {
                    let in_blob = within(&postings, &owners.chunks_of(blob));
                    !in_blob.is_empty() && !in_blob.iter().any(Posting::is_definition)
                });
            }
            Ok(blobs)
        };
        self.index.segments().iter().map(of_segment).collect()
    }
}

/// The last part of a name that may be qualified with `::` or `.`.
pub fn unqualified(name: &str) -> &str {
    name.rsplit([':', '.']).find(|part| !part.is_empty()).unwrap_or(name)
}

#[derive(Clone)]
struct Posting {
    chunk: usize,
    roles: Roles,
}

impl Posting {
    fn is_definition(&self) -> bool {
        self.roles.intersects(Roles::DEFINITION)
    }
}

fn within<'p>(postings: &'p [Posting], chunks: &Range<usize>) -> &'p [Posting] {
    let before = |end| postings.partition_point(|posting| posting.chunk < end);
    &postings[before(chunks.start)..before(chunks.end)]
}

/// The postings of the first name, ascending, in the chunks where every name has a `wanted` role.
fn common_postings(segment: &Segment, names: &[&[u8]], wanted: Roles) -> Result<Vec<Posting>> {
    let Some((first, others)) = names.split_first() else { return Ok(Vec::new()) };
    let mut postings = postings_of(segment, first, wanted)?;
    for name in others {
        if !postings.is_empty() {
            let other = postings_of(segment, name, wanted)?;
            postings.retain(|kept| other.binary_search_by_key(&kept.chunk, |p| p.chunk).is_ok());
        }
    }
    Ok(postings)
}

/// The chunks, ascending, that have `word` in a string.
pub(crate) fn chunks_quoting(segment: &Segment, word: &[u8]) -> Result<Vec<usize>> {
    Ok(postings_of(segment, word, Roles::STRING)?.iter().map(|posting| posting.chunk).collect())
}

fn postings_of(segment: &Segment, name: &[u8], wanted: Roles) -> Result<Vec<Posting>> {
    let mut folded = Vec::new();
    let mut spellings = Vec::new();
    words::fold_into(name, &mut folded);
    let bounds = TermBounds::exactly(&folded);
    bounds.scan(segment, &bounds.blocks(segment)?, &mut ReadStats::default(), |term| {
        spellings.extend((term.folded == folded).then(|| (term.text == name, term.postings)));
        ControlFlow::Continue(())
    })?;
    let mut chunks = Vec::new();
    for (is_exact, postings) in spellings {
        segment.read_postings(&[postings], |chunk, roles| {
            if roles.intersects(wanted)
                && (is_exact || (roles | wanted).intersects(Roles::ANY_CASE))
            {
                chunks.push(Posting { chunk, roles });
            }
        })?;
    }
    chunks.sort_by_key(|posting| posting.chunk);
    chunks.dedup_by(|later, kept| {
        let is_same = later.chunk == kept.chunk;
        kept.roles = if is_same { kept.roles | later.roles } else { kept.roles };
        is_same
    });
    Ok(chunks)
}

/// Whether a skip may hide names, and not only text.
pub(crate) fn may_hide_code(skip: &Skip) -> bool {
    match skip.reason {
        SkipReason::UnpackedInPart => false,
        SkipReason::LfsPointer | SkipReason::TooLarge => {
            !Language::detect(&skip.path, b"").is_prose()
        }
        _ => true,
    }
}
