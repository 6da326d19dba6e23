//! Answers that stream from several shards at once: `grep`, `log`, and the rows of a search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;
use std::sync::mpsc::sync_channel;

use srcdex_api::grep::*;
use srcdex_api::history::*;
use srcdex_api::{Caveats, ErrorKind, Gap, GapKind, Result, Scope, Service, Sink};

use super::calls::LOG_PART;
use super::fanout::{Fanout, all_or_error, joined, require_revision, unless_revision_is_missing};
use crate::grep::Allowance;
use crate::history::LogEnd;

/// How far a shard may run ahead of the merge.
const QUEUED_ITEMS: usize = 32;

/// Gives `sink` the items of `count` streams, always the next with the smallest key, and returns
/// their summaries. `key` takes the number of a stream, and the position of an item in it.
pub(super) fn merge<T: Send, S: Send, K: Ord>(
    count: usize,
    stream: impl Fn(usize, Sink<'_, T>) -> Result<S> + Sync,
    key: impl Fn(usize, usize, &T) -> K,
    sink: Sink<'_, T>,
) -> Result<Vec<S>> {
    if count == 1 {
        return Ok(vec![stream(0, sink)?]);
    }
    let stream = &stream;
    std::thread::scope(|scope| {
        let start = |number| {
            let (sender, receiver) = sync_channel(QUEUED_ITEMS);
            let mut send =
                move |item| sender.send(item).map_or(ControlFlow::Break(()), ControlFlow::Continue);
            (receiver.into_iter().enumerate(), Some(scope.spawn(move || stream(number, &mut send))))
        };
        let mut sources = Vec::from_iter((0..count).map(start));
        let mut summaries = Vec::from_iter((0..count).map(|_| None));
        // A stream that fails ends the merge at once, so no later item passes for the next one.
        let mut next_of = |number: usize| {
            let (items, thread) = &mut sources[number];
            let next = items.next();
            if next.is_none() {
                summaries[number] = thread.take().map(joined).transpose()?;
            }
            Ok(next.map(|(position, item)| (Reverse((key(number, position, &item), number)), item)))
        };

        let mut queue = BinaryHeap::new();
        let mut waiting = Vec::new();
        for first in all_or_error((0..count).map(&mut next_of))? {
            let (place, item) = first.unzip();
            queue.extend(place);
            waiting.push(item);
        }
        while let Some(Reverse((_, number))) = queue.pop() {
            if waiting[number].take().map(&mut *sink).is_some_and(|flow| flow.is_break()) {
                return Err(ErrorKind::Cancelled.with("the request was cancelled"));
            }
            let (place, item) = next_of(number)?.unzip();
            queue.extend(place);
            waiting[number] = item;
        }
        Ok(summaries.into_iter().flatten().collect())
    })
}

pub(super) fn grep(
    fanout: &Fanout<'_>,
    request: &GrepRequest,
    sink: Sink<'_, GrepFile>,
) -> Result<GrepSummary> {
    let selection = fanout.readable.select_by_paths(&request.scope)?;
    let parts = fanout.parts(&selection, &request.scope);
    let within = |scope| GrepRequest { scope, ..request.clone() };
    if parts.is_empty() {
        fanout.service.empty().grep(&within(Scope::default()), sink)?;
    }
    let mut allowance = Allowance::of(request);
    let mut last_file = None;
    // Beyond the limit the shards are still read to their own, for their summaries.
    let mut limited = |file: GrepFile| {
        if last_file.is_some() {
            return ControlFlow::Continue(());
        }
        last_file = allowance.spend(&file).then(|| file.file.clone());
        sink(file)
    };
    let stream = |position: usize, sink: Sink<'_, GrepFile>| {
        let part = &parts[position];
        unless_revision_is_missing(
            fanout.client(part.shard).grep(&within(part.scope.clone()), sink),
        )
    };
    let summaries =
        merge(parts.len(), stream, |_, _, file| file.file.project.clone(), &mut limited)?;

    let mut total = GrepSummary::default();
    for summary in require_revision(summaries, &request.scope)? {
        total.candidate_files += summary.candidate_files;
        total.explanation.merge(summary.explanation);
        total.caveats.merge(summary.caveats);
    }
    if let Some(last) = last_file {
        let is_reached = |gap: &Gap| (&gap.project, &gap.path) <= (&last.project, &last.path);
        total.caveats.gaps.retain(|gap| gap.kind != GapKind::BinaryMatch || is_reached(gap));
    }
    total.explanation.plan.dedup();
    Ok(GrepSummary { caveats: fanout.complete(total.caveats, &selection), ..total })
}

pub(super) fn log(
    fanout: &Fanout<'_>,
    request: &LogRequest,
    sink: Sink<'_, LogEntry>,
) -> Result<LogSummary> {
    let paths = &request.scope.paths;
    // The paths of a log stand in the place of its projects.
    let by_paths = Scope { paths: paths.clone(), ..Scope::default() };
    let mut selection = fanout.readable.select(&request.scope);
    if !paths.is_empty() {
        selection = super::map::Selection {
            notices: selection.notices,
            ..fanout.readable.select_by_paths(&by_paths)?
        };
    }
    let parts = fanout.parts(&selection, &request.scope);
    if let [part] = &parts[..] {
        let summary = fanout
            .client(part.shard)
            .log(&LogRequest { scope: part.scope.clone(), ..request.clone() }, sink)?;
        return Ok(LogSummary { caveats: fanout.complete(summary.caveats, &selection), ..summary });
    }
    // It refuses what no shard would take, and what only takes one file.
    fanout.service.empty().log(&LogRequest { scope: Scope::default(), ..request.clone() }, sink)?;

    let page = request.start..request.start.saturating_add(request.limit);
    let stream = |position: usize, sink: Sink<'_, LogEntry>| {
        let part = &parts[position];
        let from_start =
            LogRequest { scope: part.scope.clone(), start: 0, limit: page.end, ..request.clone() };
        fanout.client(part.shard).stream(LOG_PART, &from_start, sink)
    };
    let key = |_, _, entry: &LogEntry| {
        let path_position = paths.iter().position(|path| path.project == entry.project);
        (Reverse(entry.commit.committer.time), path_position, entry.project.clone())
    };
    let mut positions = 0..;
    let mut paged = |entry| match positions.next().is_some_and(|position| page.contains(&position))
    {
        true => sink(entry),
        false => ControlFlow::Continue(()),
    };
    let ends: Vec<LogEnd> = merge(parts.len(), stream, key, &mut paged)?;

    let asked = || ends.iter().zip(&parts).filter(|(_, part)| !part.entries.is_empty());
    if asked().all(|(end, _)| end.failure.is_some()) {
        let failures = asked().filter_map(|(end, _)| end.failure.as_ref());
        if let Some(failure) = failures.min_by_key(|failure| failure.kind == ErrorKind::NoHistory) {
            return Err(failure.clone());
        }
    }
    let total = request.count.then(|| ends.iter().filter_map(|end| end.summary.total).sum());
    let mut caveats = Caveats::default();
    ends.into_iter().for_each(|end| caveats.merge(end.summary.caveats));
    Ok(LogSummary { total, caveats: fanout.complete(caveats, &selection) })
}
