//! Ranking over several indexes as if they were one.
//!
//! Most scores depend on the file alone, so each shard gives its top k, and [`merge`] sorts those.
//! `about:` and `printed:` also depend on the other files. For them the shards are surveyed first,
//! and [`Search::agree`] gives each a [`Context`].

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use srcdex_api::Caveats;
use srcdex_api::search::{Explanation, Facets, Sort};
use srcdex_history::NO_VERSION_CONTROL;
use srcdex_reader::{FileId, Project, Result};

use super::about::{LARGE_TREE_FILES, SHORTLIST, Statistics};
use super::ranking::{path_start, sort_key};
use super::revisions::NO_SUCH_REVISION;
use super::{ScoredFile, Search};

/// What one shard must know of the others.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Context {
    pub(super) is_large: bool,
    /// Those of all shards, once they are known.
    pub(super) statistics: Option<Statistics>,
    /// How many of its files are on the shortlist of the whole.
    pub(super) shortlist: Option<usize>,
    pub(super) printed_floor: f32,
}

/// What one shard adds to the next [`Context`].
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    files: usize,
    statistics: Statistics,
    shortlist: Vec<Placed>,
    printed_floor: f32,
}

/// A file, which sorts among those of any shard as it would in one index.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Placed {
    key: u64,
    project: String,
    /// In its own shard.
    pub file: FileId,
}

/// What one shard found.
#[derive(Serialize, Deserialize)]
pub struct ShardRanking {
    total: usize,
    top: Vec<Placed>,
    facets: Facets,
    caveats: Caveats,
    /// For each `rev:`, whether it names a revision here.
    matched_revisions: Vec<bool>,
    spans_revisions: bool,
    /// It counts whole segments.
    pub explanation: Explanation,
}

/// What all shards found.
#[derive(Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct MergedRanking {
    pub total: usize,
    /// The first files in order, each after the position of its shard.
    pub top: Vec<(usize, FileId)>,
    pub facets: Facets,
    pub caveats: Caveats,
    pub spans_revisions: bool,
    pub explanation: Explanation,
}

impl Search<'_> {
    /// A context for each of `shards`, which have about `files` files. This search may be of any index.
    pub fn agree<E>(
        &self,
        shards: usize,
        files: usize,
        survey_all: impl Fn(&[Context]) -> std::result::Result<Vec<Survey>, E>,
    ) -> std::result::Result<Vec<Context>, E> {
        let mut context = Context { is_large: files > LARGE_TREE_FILES, ..Context::default() };
        let survey = |context: &Context| survey_all(&vec![context.clone(); shards]);
        if self.about.is_none() {
            if self.printed.is_some() {
                context.printed_floor =
                    survey(&context)?.iter().map(|part| part.printed_floor).fold(0.0, f32::max);
            }
            return Ok(vec![context; shards]);
        }

        let mut surveys = survey(&context)?;
        let is_large = surveys.iter().map(|part| part.files).sum::<usize>() > LARGE_TREE_FILES;
        if is_large != context.is_large {
            context.is_large = is_large;
            surveys = survey(&context)?;
        }
        let statistics = surveys.into_iter().map(|part| part.statistics);
        context.statistics = Some(statistics.fold(Statistics::default(), Statistics::merge));
        let shortlist =
            first_of(survey(&context)?.into_iter().map(|part| part.shortlist), SHORTLIST);
        let share = |shard| shortlist.iter().filter(|(owner, _)| *owner == shard).count();
        Ok((0..shards)
            .map(|shard| Context { shortlist: Some(share(shard)), ..context.clone() })
            .collect())
    }

    /// A shard's answer to the survey of [`Search::agree`].
    pub fn survey(&self) -> Result<Survey> {
        let mut survey = Survey {
            files: self.projects.iter().map(Project::file_count).sum(),
            ..Survey::default()
        };
        let has_statistics = self.context.is_some_and(|context| context.statistics.is_some());
        match (&self.about, &self.printed) {
            (Some(about), _) if has_statistics => {
                let shortlist = self.shortlist(about)?.into_iter();
                survey.shortlist = shortlist
                    .map(|candidate| self.place(Sort::Relevancy, candidate.scored))
                    .collect::<Result<_>>()?;
            }
            (Some(about), _) => survey.statistics = about.statistics.clone(),
            (None, Some(printed)) => survey.printed_floor = self.printers(printed)?.1,
            (None, None) => {}
        }
        Ok(survey)
    }

    /// A shard's first `limit` files, for [`merge`].
    pub fn rank_shard(&self, sort: Sort, limit: usize, wants_facets: bool) -> Result<ShardRanking> {
        let (ranking, files) = self.collect(sort, limit, wants_facets)?;
        Ok(ShardRanking {
            total: ranking.total,
            top: ranking
                .files
                .into_iter()
                .map(|scored| self.place(sort, scored))
                .collect::<Result<_>>()?,
            facets: self.facets(&files)?,
            caveats: self.caveats()?,
            matched_revisions: self.selected.matched_patterns().to_vec(),
            spans_revisions: self.spans_revisions(),
            explanation: self.explain(),
        })
    }

    fn place(&self, sort: Sort, ScoredFile { file, score }: ScoredFile) -> Result<Placed> {
        let project = self.project(file);
        let key = sort_key(sort, &project, 0, file.file as usize, score)?;
        let project =
            if sort == Sort::FullPath { path_start(&project) } else { project.name().to_owned() };
        Ok(Placed { key, project, file })
    }
}

fn first_of(lists: impl Iterator<Item = Vec<Placed>>, limit: usize) -> Vec<(usize, FileId)> {
    let numbered = lists
        .enumerate()
        .flat_map(|(shard, list)| list.into_iter().map(move |placed| (placed, shard)));
    let mut all = Vec::from_iter(numbered);
    all.sort();
    all.into_iter().take(limit).map(|(placed, shard)| (shard, placed.file)).collect()
}

/// The ranking that one index with the projects of all `shards` would give.
pub fn merge(shards: Vec<ShardRanking>, limit: usize) -> MergedRanking {
    let patterns = shards.first().map_or(0, |shard| shard.matched_revisions.len());
    let is_matched =
        |pattern| shards.iter().any(|shard| shard.matched_revisions.get(pattern) == Some(&true));
    let lacks_revision = !(0..patterns).all(is_matched);
    let lacks_history = shards
        .iter()
        .all(|shard| shard.caveats.notices.iter().any(|notice| notice == NO_VERSION_CONTROL));

    let mut merged = MergedRanking::default();
    let mut tops = Vec::new();
    for shard in shards {
        merged.total += shard.total;
        merged.spans_revisions |= shard.spans_revisions;
        merged.caveats.merge(shard.caveats);
        merged.explanation.merge(shard.explanation);
        add_facets(&mut merged.facets, shard.facets);
        tops.push(shard.top);
    }
    merged.top = first_of(tops.into_iter(), limit);
    merged.caveats.notices.retain(|notice| match notice.as_str() {
        NO_SUCH_REVISION => lacks_revision,
        NO_VERSION_CONTROL => lacks_history,
        _ => true,
    });
    let Facets { languages, projects, folders, own_files } = &mut merged.facets;
    languages.sort_by_key(|&(language, count)| (Reverse(count), language.name()));
    projects.sort_by(|(a, a_count), (b, b_count)| (b_count, a).cmp(&(a_count, b)));
    folders.sort_by(|(a, a_count), (b, b_count)| (b_count, a).cmp(&(a_count, b)));
    own_files.sort();
    merged
}

fn add_facets(total: &mut Facets, more: Facets) {
    for (language, count) in more.languages {
        match total.languages.iter_mut().find(|(known, _)| *known == language) {
            Some((_, sum)) => *sum += count,
            None => total.languages.push((language, count)),
        }
    }
    total.projects.extend(more.projects);
    total.folders.extend(more.folders);
    total.own_files.extend(more.own_files);
}
