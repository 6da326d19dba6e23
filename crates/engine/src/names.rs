//! Which files define or use a name, told from postings alone.

use std::ops::ControlFlow;

use srcdex_store::segment::{Roles, Segment};
use srcdex_syntax::words;

use crate::lookup::TermBounds;
use crate::text::Text;
use crate::{File, Index, Project, Result, Work, file_traits};

/// What a file has to do with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mention {
    /// It defines or declares it for more than one function.
    Shared,
    /// It defines or declares it, perhaps as a local or a label.
    Defined,
    /// It has it in code, or defines it.
    Used,
}

/// A file that mentions a name.
#[derive(Clone)]
pub struct Holder<'a> {
    /// The file.
    pub file: File<'a>,
    /// Whether it is hand-written, and neither a test nor vendored.
    pub is_source: bool,
    /// Whether it has a definition of the name, and not just declarations or uses.
    pub defines: bool,
    /// The chunks of its text that mention the name, ascending.
    chunks: Vec<u32>,
}

impl Holder<'_> {
    /// In how many stretches of a few kilobytes the name is mentioned.
    pub fn size(&self) -> usize {
        self.chunks.len()
    }

    /// Those stretches, as chunks of the file's `text`.
    pub(crate) fn chunks_of<'s>(
        &'s self,
        text: &Text<'_>,
    ) -> impl Iterator<Item = usize> + use<'s> {
        let count = text.all_chunks().end;
        self.chunks.iter().map(|&chunk| chunk as usize).filter(move |&chunk| chunk < count)
    }
}

impl Index {
    /// The files of `projects` that mention all of `names` close together, ascending. Case counts,
    /// except in the languages that ignore it.
    pub fn holders<'a>(
        &'a self,
        projects: &[Project<'a>],
        names: &[&[u8]],
        mention: Mention,
    ) -> Result<Vec<Holder<'a>>> {
        self.proceed()?;
        let wanted = match mention {
            Mention::Shared => Roles::SHARED,
            Mention::Defined => Roles::SHARED | Roles::DEFINITION,
            Mention::Used => Roles::SHARED | Roles::DEFINITION | Roles::REFERENCE,
        };
        let mut by_segment = vec![None; self.store.segments.len()];
        let mut holders = Vec::new();
        for project in projects {
            for links in project.snapshot.links()? {
                let position = self.store.segment_position(project.snapshot, links.segment)?;
                let segment = &self.store.segments[position];
                let chunks = match &mut by_segment[position] {
                    Some(cached) => cached,
                    unknown => unknown.insert(chunks_with_all(segment, names, wanted)?),
                };
                if chunks.is_empty() {
                    continue;
                }
                let owners = segment.chunk_owners()?;
                let blobs: Vec<u32> = owners.blobs_of(chunks.iter().map(|own| own.0)).collect();
                links.visit(&blobs, |blob, file| {
                    let range = owners.chunks_of(blob);
                    let rest = &chunks[chunks.partition_point(|own| own.0 < range.start)..];
                    let own = &rest[..rest.partition_point(|own| own.0 < range.end)];
                    if project.shows(file)? {
                        holders.push(Holder {
                            file: project.file(file)?,
                            is_source: file_traits::is_source(project.snapshot.traits(file)?),
                            defines: own.iter().any(|own| own.1.intersects(Roles::DEFINITION)),
                            chunks: own.iter().map(|own| (own.0 - range.start) as u32).collect(),
                        });
                    }
                    Result::Ok(())
                })?;
            }
        }
        holders.sort_unstable_by_key(|holder| holder.file.id);
        Ok(holders)
    }

    /// For each segment: the blobs, ascending, that were analysed in part and have `name` in code
    /// without defining it.
    pub(crate) fn unanalysed_blobs_with(&self, name: &[u8]) -> Result<Vec<Vec<u32>>> {
        let of_segment = |segment: &Segment| {
            let mut blobs = segment.blobs_analysed_in_part()?;
            if !blobs.is_empty() {
                let chunks = chunks_with(segment, name, Roles::CODE | Roles::DEFINITION)?;
                let owners = segment.chunk_owners()?;
                blobs.retain(|&blob| {
                    let range = owners.chunks_of(blob);
                    let rest = &chunks[chunks.partition_point(|(chunk, _)| *chunk < range.start)..];
                    let inside = &rest[..rest.partition_point(|(chunk, _)| *chunk < range.end)];
                    let defines =
                        inside.iter().any(|(_, roles)| roles.intersects(Roles::DEFINITION));
                    !inside.is_empty() && !defines
                });
            }
            Ok(blobs)
        };
        self.store.segments.iter().map(of_segment).collect()
    }
}

/// The chunks, ascending, where each of `names` has a `wanted` role, with the roles of the first.
fn chunks_with_all(
    segment: &Segment,
    names: &[&[u8]],
    wanted: Roles,
) -> Result<Vec<(usize, Roles)>> {
    let Some((first, others)) = names.split_first() else { return Ok(Vec::new()) };
    let mut chunks = chunks_with(segment, first, wanted)?;
    for name in others {
        if !chunks.is_empty() {
            let also = chunks_with(segment, name, wanted)?;
            chunks.retain(|own| also.binary_search_by_key(&own.0, |other| other.0).is_ok());
        }
    }
    Ok(chunks)
}

fn chunks_with(segment: &Segment, name: &[u8], wanted: Roles) -> Result<Vec<(usize, Roles)>> {
    let mut folded = Vec::new();
    let mut spellings = Vec::new();
    words::fold_into(name, &mut folded);
    let bounds = TermBounds::exactly(&folded);
    bounds.scan(segment, &bounds.blocks(segment)?, &mut Work::default(), |term| {
        spellings.extend((term.folded == folded).then(|| (term.text == name, term.postings)));
        ControlFlow::Continue(())
    })?;
    let mut chunks = Vec::new();
    for (is_exact, postings) in spellings {
        segment.read_postings(&[postings], |chunk, roles| {
            if roles.intersects(wanted) && (is_exact || roles.intersects(Roles::ANY_CASE)) {
                chunks.push((chunk, roles));
            }
        })?;
    }
    chunks.sort_by_key(|own| own.0);
    chunks.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        kept.1 = if is_same { kept.1 | later.1 } else { kept.1 };
        is_same
    });
    Ok(chunks)
}
