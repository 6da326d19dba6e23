//! Reading projects' folders in rounds. A round is as many files as fit in memory: a part of one
//! project, or many projects.

use std::collections::BTreeMap;

use srcdex_os::Canonical;
use srcdex_reader::Result;
use srcdex_source::{Touched, Walker};
use srcdex_store::{ProjectEntry, ProjectSource, SnapshotEntry};

use super::diff::{FolderDiff, Part};
use super::ingest::Ingester;
use super::{Context, MIXED_ANALYSERS, ProjectSummary, UpdatedProject};
use crate::history::HistoryJob;

/// A project that is being listed.
struct OpenProject<'a> {
    diff: FolderDiff<'a>,
    walker: Walker<'a>,
    history: HistoryJob,
    hard_linked: Vec<Vec<u8>>,
}

/// Writes a snapshot of the folder of each of `projects`.
pub(super) fn update(
    context: Context<'_>,
    projects: &[&ProjectSource],
    touched: &BTreeMap<String, Touched>,
    ingester: &mut Ingester<'_, '_>,
) -> Result<Vec<UpdatedProject>> {
    let Context { writer, tools, budget, progress, .. } = context;
    let index_directory = writer.directory().canonical().unwrap_or_default();
    let mut waiting = projects.iter().map(|source| {
        let previous = context.previous(source);
        let same_rules = context.keeps_analyses(source)
            || previous.is_some_and(|old| old.state.rules == tools.fingerprint(&source.rules));
        let mut diff = FolderDiff::new(source, previous, same_rules)?;
        let walker = diff.walker(touched.get(&source.name), &index_directory, &progress.listed)?;
        let history = HistoryJob::new(&source.name);
        Ok(OpenProject { diff, walker, history, hard_linked: Vec::new() })
    });
    let mut updated = Vec::new();
    let mut unfinished = None;
    loop {
        let mut round = Vec::<(OpenProject<'_>, Part)>::new();
        let mut capacity = budget.files_per_round();
        while capacity > 0
            && round.last().is_none_or(|(open, _)| open.walker.is_done())
            && let Some(open) = unfinished.take().map(Result::Ok).or_else(|| waiting.next())
        {
            let mut open: OpenProject<'_> = open?;
            let mut listing = open.walker.next_part(capacity, budget.threads);
            open.history.repositories.append(&mut listing.repositories);
            open.hard_linked.append(&mut listing.hard_linked);
            let part = open.diff.compare(listing, context.retries)?;
            capacity = capacity.saturating_sub(part.len());
            round.push((open, part));
        }
        if round.is_empty() {
            return Ok(updated);
        }
        let jobs = round.iter().flat_map(|(open, part)| open.diff.jobs(part));
        let mut outcomes = ingester.ingest(&jobs.collect::<Vec<_>>())?.into_iter();
        for (mut open, part) in round {
            open.diff.record(part, &mut outcomes, writer)?;
            match open.walker.is_done() {
                true => updated.push(finish(open, context)?),
                false => unfinished = Some(open),
            }
        }
        // After a small update, the queries that share these pages should find them mapped.
        if capacity == 0 {
            context.old.release_pages();
        }
    }
}

fn finish(
    OpenProject { diff, history, hard_linked, .. }: OpenProject<'_>,
    context: Context<'_>,
) -> Result<UpdatedProject> {
    let source = diff.source;
    let (number, summary) = diff.finish(context.writer)?;
    let gaps = summary.skips.iter().filter(|skip| skip.reason.is_gap()).count();
    let fingerprint = context.tools.fingerprint(&source.rules);
    let rules = match context.previous(source).map(|old| old.state) {
        Some(old) if context.keeps_analyses(source) && old.number == number => old.rules,
        Some(old) if context.keeps_analyses(source) && old.rules != fingerprint => MIXED_ANALYSERS,
        _ => fingerprint,
    };
    let checked_at = context.checked_at;
    let snapshots = vec![SnapshotEntry { number, checked_at, rules, gaps, ..Default::default() }];
    Ok(UpdatedProject {
        entry: ProjectEntry { source: source.clone(), snapshots },
        summary: ProjectSummary { hard_linked, ..summary },
        history,
    })
}
