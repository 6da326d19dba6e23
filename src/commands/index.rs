//! `srcdex index`

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use indicatif::{DecimalBytes, HumanCount};
use srcdex_indexer::configuration::suggestion;
use srcdex_indexer::{
    Indexing, Location, Plan, Progress, ProjectSummary, Update, UpdateSummary, WatchEvent,
};
use srcdex_reader::{Error, Index};
use srcdex_store::Error as StoreError;

use super::{Outcome, history, progress, revisions};
use crate::output::{counted, eprint_line, warn};

/// The closing summary names at most this many paths that may hide matches.
pub(super) const MAX_LISTED_GAPS: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    indexing: Indexing,
    /// Remove this project from the index, and update nothing (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["watch", "folder", "config", "rebuild", "reset", "replace", "exclude"])]
    remove: Vec<String>,
}

pub fn run(location: &Location, arguments: Arguments) -> Result<Outcome> {
    if !arguments.remove.is_empty() {
        return remove(location, arguments.remove);
    }
    let plan = Plan::new(location, arguments.indexing)?;
    let outcome = update_once(&plan)?;
    if plan.watches() {
        // An interrupt ends the process, which an index survives at any moment.
        plan.watch(&AtomicBool::new(false), |event| report(&event));
    }
    Ok(outcome)
}

/// Does one update, with its progress and its summary. It has failed if any project has.
pub fn update_once(plan: &Plan) -> Result<Outcome> {
    let outcome = run_update(&plan.directory, &plan.first_request()?);
    if outcome.is_ok() {
        plan.review();
    }
    match outcome {
        Err(Error::Store(StoreError::Locked { .. })) if plan.watches() => Ok(Outcome::Found),
        other => Ok(other?),
    }
}

fn run_update(directory: &Path, request: &Update) -> srcdex_reader::Result<Outcome> {
    let started = Instant::now();
    let progress = &Progress::default();
    let summary =
        progress::shown(progress, || srcdex_indexer::update(directory, request, progress))?;
    if !summary.projects.is_empty() || !summary.removed.is_empty() {
        summarise(&summary, directory, started.elapsed());
    }
    summary.failures.iter().for_each(warn);
    Ok(if summary.failures.is_empty() { Outcome::Found } else { Outcome::Failed })
}

fn remove(location: &Location, removals: Vec<String>) -> Result<Outcome> {
    let directory = location.find_index(None)?;
    match Index::open(&directory) {
        Ok(_) | Err(Error::Store(StoreError::Damaged { .. })) => {}
        Err(error) => return Err(error.into()),
    }
    let projects = srcdex_indexer::known_projects(&directory);
    for name in &removals {
        let names = || projects.iter().map(|project| &*project.name);
        ensure!(
            names().any(|project| project == name),
            "`{name}` is no project{}",
            suggestion(name, names())
        );
    }
    let request = Update { removals, ..Update::default() };
    let outcome = run_update(&directory, &request)?;
    for project in projects.iter().filter(|project| request.removals.contains(&project.name)) {
        let home = if project.listed { &project.configuration } else { project.tree() };
        if project.listed || project.discovered {
            let name = &project.name;
            let home = home.display();
            warn(format_args!("{name} comes back with the next update, if it is still in {home}"));
        }
    }
    Ok(outcome)
}

/// Says what a watch did: a line for each project that changed.
pub fn report(event: &WatchEvent) {
    match event {
        WatchEvent::Watching => tracing::info!("watching for changes; Ctrl-C ends it"),
        WatchEvent::Updating(_)
        | WatchEvent::Idle
        | WatchEvent::Settled
        | WatchEvent::Failed
        | WatchEvent::Health(_) => {}
        WatchEvent::Trouble(message) => tracing::warn!("{message}"),
        WatchEvent::Updated(summary) => {
            if let Some(damage) = &summary.repaired {
                tracing::warn!("{damage}; the index was repaired");
            }
            summary.removed.iter().for_each(|name| tracing::info!("{name}: removed"));
            for project in &summary.projects {
                let history =
                    summary.history.iter().find(|history| history.project == project.name);
                let commits = history.filter(|history| history.added > 0);
                let commits = commits.map(|history| counted(history.added, "new commit"));
                let moved = project.revisions.as_ref().filter(|revisions| revisions.moved > 0);
                let moved =
                    moved.map(|revisions| counted(revisions.moved, "new or moved revision"));
                let news: Vec<_> =
                    changes(project).into_iter().chain(commits).chain(moved).collect();
                if !news.is_empty() {
                    tracing::info!("{}: {}", project.name, news.join(", "));
                }
            }
        }
    }
}

fn changes(project: &ProjectSummary) -> Option<String> {
    let ProjectSummary { added, changed, renamed, removed, .. } = *project;
    [(added, "added"), (changed, "changed"), (renamed, "renamed"), (removed, "removed")]
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .reduce(|a, b| format!("{a}, {b}"))
}

pub fn summarise(summary: &UpdateSummary, directory: &Path, time: Duration) {
    summary.removed.iter().for_each(|name| eprint_line(format_args!("{name}: removed")));
    if let Some(damage) = &summary.repaired {
        warn(format_args!("{damage}; the index was repaired"));
    }
    for project @ ProjectSummary { name, files, skips, revisions, .. } in &summary.projects {
        let changes = changes(project).unwrap_or("nothing changed".into());
        eprint_line(format_args!("{name}: {} ({changes})", counted(*files, "file")));

        let mut reasons = BTreeMap::<_, usize>::new();
        skips.iter().for_each(|skip| *reasons.entry(skip.reason).or_default() += 1);
        let reasons = reasons.iter().map(|(reason, count)| format!("{count} {reason}"));
        if let Some(reasons) = reasons.reduce(|a, b| format!("{a}, {b}")) {
            eprint_line(format_args!("  skipped: {reasons}; `srcdex status` lists them"));
        }
        for skip in skips.iter().filter(|skip| skip.reason.is_gap()).take(MAX_LISTED_GAPS) {
            eprint_line(format_args!("  {}: {skip}", skip.path.as_bstr()));
        }
        if project.lacks_head {
            warn(format_args!(
                "the HEAD of {name} names no commit, so only `rev:` finds anything there; `--rev '*'` indexes its branches"
            ));
        }
        revisions.iter().for_each(|revisions| revisions::summarise(name, revisions));
        summary
            .history
            .iter()
            .filter(|history| history.project == *name)
            .for_each(history::summarise);
    }
    for (shortfall, count) in &summary.shortfalls {
        eprint_line(format_args!(
            "definitions may be missing in {} {shortfall}",
            counted(*count, "file")
        ));
    }
    if summary.files_resumed > 0 {
        let files = counted(summary.files_resumed, "file");
        eprint_line(format_args!("resumed: an earlier run had analysed {files}"));
    }
    eprint_line(format_args!(
        "read {} ({}) and analysed {} in {:.1} s; the index is {}, in {}",
        counted(summary.files_read, "file"),
        DecimalBytes(summary.bytes_read),
        HumanCount(summary.blobs_added),
        time.as_secs_f64(),
        DecimalBytes(summary.index_bytes),
        directory.display(),
    ));
}
