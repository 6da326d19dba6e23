//! Guessing by name alone, where a language's rules find nothing.

use std::rc::Rc;

use srcdex_search::Mention;

use super::linker::Linker;
use super::{Certainty, Resolved};
use crate::cache::FileCache;
use crate::languages::same_family;
use crate::memo::Memo;
use crate::nearness::{Distance, Nearness};
use crate::occurrence::Occurrence;
use crate::site::{FileNumber, Site};
use crate::text::has_word;

/// A guess reads only this many of the nearest files.
const MAX_FILES: usize = 96;

/// The definitions and declarations of one name, except for locals, the nearest first.
pub(super) struct Namesakes {
    pub sites: Vec<(Distance, Site)>,
    is_cut: bool,
}

/// Smaller is likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_other_language: bool,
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
}

impl<'a> Guesser<'a> {
    pub fn new(cache: Rc<FileCache<'a>>, nearness: Rc<Nearness<'a>>, linker: Linker<'a>) -> Self {
        Guesser { cache, nearness, linker, namesakes: Memo::default() }
    }

    pub fn evict(&self) {
        self.namesakes.clear();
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
                sites.extend(shared.map(|site| (distance, site.clone())));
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
        let body = source.function_at(span.start).map(|function| source.slice(function.extent));
        let ranked = namesakes.sites.iter().filter_map(|&(distance, ref site)| {
            let container = site.qualifiers().next_back().map(str::as_bytes);
            let is_in = |text: &[u8]| container.is_none_or(|name| has_word(text, name));
            let rank = Rank {
                is_other_language: !same_family(site.language, source.language()),
                penalty: penalty(site)?,
                is_secondary: distance.is_secondary,
                container_distance: match body.is_some_and(is_in) {
                    true => 0,
                    false => 1 + u8::from(!is_in(source.text())),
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
        Resolved { sites, certainty: Certainty::Guess, is_cut: namesakes.is_cut }
    }
}
