//! Guessing by name alone, where a language's rules find nothing.

use std::rc::Rc;

use srcdex_search::Mention;
use srcdex_syntax::Span;

use super::linker::Linker;
use super::{Certainty, Resolved};
use crate::cache::FileCache;
use crate::languages::same_family;
use crate::memo::Memo;
use crate::nearness::{Distance, Nearness, Reach};
use crate::occurrence::Occurrence;
use crate::site::{FileNumber, Site};
use crate::text::has_word;

/// A guess reads only this many of the nearest files.
const MAX_FILES: usize = 96;
const MAX_SITES_PER_FILE: usize = 64;

/// The definitions and declarations of one name, except for locals, the nearest first.
pub(super) struct Namesakes {
    pub sites: Vec<(Distance, Site)>,
    is_cut: bool,
}

/// Smaller is likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_other_language: bool,
    is_other_project: bool,
    penalty: u32,
    is_secondary: bool,
    /// 0 if the function around the name mentions the site's container, 1 if its file does, else 2.
    container_distance: u8,
    distance: Distance,
}

pub(super) struct Guesser<'a> {
    cache: Rc<FileCache<'a>>,
    nearness: Rc<Nearness<'a>>,
    linker: Linker<'a>,
    namesakes: Memo<(FileNumber, Vec<u8>), Rc<Namesakes>>,
    /// Whether a part of a file has a word. Every guess in that part asks again.
    mentions: Memo<(FileNumber, Span, Vec<u8>), bool>,
}

impl<'a> Guesser<'a> {
    pub fn new(cache: Rc<FileCache<'a>>, nearness: Rc<Nearness<'a>>, linker: Linker<'a>) -> Self {
        Guesser { cache, nearness, linker, namesakes: Memo::default(), mentions: Memo::default() }
    }

    pub fn evict(&self) {
        self.namesakes.clear();
        self.mentions.clear();
    }

    pub fn namesakes(&self, from: FileNumber, name: &[u8]) -> Rc<Namesakes> {
        self.namesakes.get_or_insert_with((from, name.to_vec()), || {
            let candidates = self.cache.candidates(name, Mention::Shared);
            let ranked = self.nearness.viewpoint(from).rank(candidates.iter(), name);
            let (distances, nearest): (Vec<_>, Vec<_>) = ranked.into_iter().take(MAX_FILES).unzip();
            self.cache.prefetch_sites(&nearest, name);
            let mut sites = Vec::new();
            for (distance, candidate) in distances.into_iter().zip(nearest) {
                let in_file = self.cache.sites(candidate, name);
                let shared = in_file.iter().filter(|site| !site.kind.is_local());
                sites.extend(shared.take(MAX_SITES_PER_FILE).map(|site| (distance, site.clone())));
            }
            Rc::new(Namesakes { sites, is_cut: candidates.len() > MAX_FILES })
        })
    }

    /// The sites with the name of `occurrence`, by [`Rank`]. A `penalty` of `None` excludes it.
    pub fn guess(
        &self,
        occurrence: &Occurrence<'a>,
        penalty: impl Fn(&Site) -> Option<u32>,
    ) -> Resolved {
        let Occurrence { source, span } = occurrence;
        let namesakes = self.namesakes(source.file, occurrence.name());
        let body = source.function_at(span.start).map(|function| function.extent);
        let ranked = namesakes.sites.iter().filter_map(|&(distance, ref site)| {
            let container = site.qualifiers().next_back().map(str::as_bytes);
            let is_in = |part: Span| {
                container.is_none_or(|name| {
                    self.mentions.get_or_insert_with((source.file, part, name.to_vec()), || {
                        has_word(source.slice(part), name)
                    })
                })
            };
            let rank = Rank {
                is_other_language: !same_family(site.language, source.language()),
                is_other_project: distance.reach == Reach::OtherProject,
                penalty: penalty(site)?,
                is_secondary: distance.is_secondary,
                container_distance: match body.is_some_and(is_in) {
                    true => 0,
                    false => 1 + u8::from(!is_in(Span::new(0, source.text().len()))),
                },
                distance,
            };
            Some((rank, site.clone()))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        if ranked.first().is_some_and(|(rank, _)| !rank.is_other_language) {
            ranked.retain(|(rank, _)| !rank.is_other_language);
        }
        let sites = self.linker.distinct(ranked.into_iter().map(|(_, site)| site));
        Resolved {
            sites,
            certainty: Certainty::Guess,
            is_cut: namesakes.is_cut,
            related: Vec::new(),
        }
    }
}
