//! Reading projects' folders in rounds. A round is as many files as fit in memory: a part of one
//! project, or many projects.

use std::collections::BTreeMap;

use srcdex_source::{Touched, Walker};
use srcdex_store::{ProjectEntry, ProjectSource, SnapshotEntry};

use super::changes::{Changes, Part};
use super::ingest::Ingester;
use super::{Setting, Updated};
use crate::Result;
use crate::history::HistoryJob;

/// A project that is being listed.
struct Open<'a> {
    changes: Changes<'a>,
    walker: Walker<'a>,
    history: HistoryJob,
}

/// Writes a snapshot of the folder of each of `projects`.
pub(super) fn update(
    setting: Setting<'_>,
    projects: &[&ProjectSource],
    touched: &BTreeMap<String, Touched>,
    ingester: &mut Ingester<'_, '_>,
) -> Result<Vec<Updated>> {
    let Setting { writer, tools, budget, progress, .. } = setting;
    let avoid = writer.directory().canonicalize().unwrap_or_default();
    let mut waiting = projects.iter().map(|source| {
        let fingerprint = tools.fingerprint(&source.rules);
        let mut changes = Changes::new(source, setting.previous(source), fingerprint)?;
        let walker = changes.walker(touched.get(&source.name), &avoid, &progress.listed)?;
        Ok(Open { changes, walker, history: HistoryJob::new(&source.name) })
    });
    let mut updated = Vec::new();
    let mut unfinished = None;
    loop {
        let mut round = Vec::<(Open<'_>, Part)>::new();
        let mut room = budget.files_in_round();
        while room > 0
            && round.last().is_none_or(|(open, _)| open.walker.is_done())
            && let Some(open) = unfinished.take().map(Result::Ok).or_else(|| waiting.next())
        {
            let mut open: Open<'_> = open?;
            let mut listing = open.walker.next_part(room, budget.threads);
            open.history.repositories.append(&mut listing.repositories);
            let part = open.changes.compare(listing, setting.retries)?;
            room = room.saturating_sub(part.len());
            round.push((open, part));
        }
        if round.is_empty() {
            return Ok(updated);
        }
        let jobs = round.iter().flat_map(|(open, part)| open.changes.jobs(part));
        let mut outcomes = ingester.ingest(&jobs.collect::<Vec<_>>())?.into_iter();
        for (mut open, part) in round {
            open.changes.record(part, &mut outcomes, writer)?;
            match open.walker.is_done() {
                true => updated.push(finish(open, setting)?),
                false => unfinished = Some(open),
            }
        }
        setting.old.store.release_pages();
    }
}

fn finish(Open { changes, history, .. }: Open<'_>, setting: Setting<'_>) -> Result<Updated> {
    let source = changes.source;
    let (number, summary) = changes.finish(setting.writer)?;
    let gaps = summary.skips.iter().filter(|skip| skip.reason.is_gap()).count();
    let rules = setting.tools.fingerprint(&source.rules);
    let checked_at = setting.checked_at;
    let snapshots = vec![SnapshotEntry { number, checked_at, rules, gaps, ..Default::default() }];
    Ok(Updated { entry: ProjectEntry { source: source.clone(), snapshots }, summary, history })
}
