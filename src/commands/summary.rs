//! What an update and a watch report on standard error.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use bstr::ByteSlice;
use indicatif::{DecimalBytes, HumanCount};
use srcdex_indexer::{HistorySummary, ProjectSummary, RevisionSummary, UpdateSummary, WatchEvent};

use crate::output::{counted, eprint_line, warn};

/// The most paths to name of those that may hide matches.
const MAX_LISTED_GAPS: usize = 10;
/// A missing `git` would otherwise be reported once for each repository.
const MAX_LISTED_ERRORS: usize = 5;

/// Logs a watch's warnings, and a line for each project that it changed.
pub fn log_event(event: &WatchEvent) {
    let summary = match event {
        WatchEvent::Watching => return tracing::info!("watching for changes; Ctrl-C ends it"),
        WatchEvent::Warning(message) => return tracing::warn!("{message}"),
        WatchEvent::Updated(summary) => summary,
        _ => return,
    };
    if let Some(damage) = &summary.repaired {
        tracing::warn!("{damage}; the index was repaired");
    }
    summary.removed.iter().for_each(|name| tracing::info!("{name}: removed"));
    let histories = summary.history_by_project();
    for project in &summary.projects {
        let mut changes = Vec::from_iter(file_changes(project));
        let history = histories.get(&project.name[..]);
        if let Some(HistorySummary { added: added @ 1.., .. }) = history {
            changes.push(counted(*added, "new commit"));
        }
        if let Some(RevisionSummary { moved: moved @ 1.., .. }) = project.revisions {
            changes.push(counted(moved, "new or moved revision"));
        }
        if !changes.is_empty() {
            tracing::info!("{}: {}", project.name, changes.join(", "));
        }
    }
}

fn file_changes(project: &ProjectSummary) -> Option<String> {
    let ProjectSummary { added, changed, renamed, removed, .. } = *project;
    join_counts([
        ("added", added),
        ("changed", changed),
        ("renamed", renamed),
        ("removed", removed),
    ])
}

/// `2 added, 1 removed`, unless all counts are 0.
fn join_counts(
    counts: impl IntoIterator<Item = (impl std::fmt::Display, usize)>,
) -> Option<String> {
    let counts = counts.into_iter().filter(|(_, count)| *count > 0);
    counts.map(|(label, count)| format!("{count} {label}")).reduce(|a, b| format!("{a}, {b}"))
}

pub fn print(summary: &UpdateSummary, directory: &Path, time: Duration) {
    summary.removed.iter().for_each(|name| eprint_line(format!("{name}: removed")));
    if let Some(damage) = &summary.repaired {
        warn(format!("{damage}; the index was repaired"));
    }
    let histories = summary.history_by_project();
    for project @ ProjectSummary { name, files, skips, revisions, .. } in &summary.projects {
        let changes = file_changes(project).unwrap_or("nothing changed".into());
        eprint_line(format!("{name}: {} ({changes})", counted(*files, "file")));
        let mut reasons = BTreeMap::new();
        skips.iter().for_each(|skip| *reasons.entry(skip.reason).or_default() += 1);
        if let Some(reasons) = join_counts(reasons) {
            eprint_line(format!("  skipped: {reasons}; `srcdex status` lists them"));
        }
        for skip in skips.iter().filter(|skip| skip.reason.is_gap()).take(MAX_LISTED_GAPS) {
            eprint_line(format!("  {}: {skip}", skip.path.as_bstr()));
        }
        if project.lacks_head {
            warn(format!(
                "the HEAD of {name} names no commit, so only `rev:` finds anything there; `--rev '*'` indexes its branches"
            ));
        }
        revisions.iter().for_each(|revisions| print_revisions(name, revisions));
        histories.get(&name[..]).copied().into_iter().for_each(print_history);
    }
    for (shortfall, count) in &summary.shortfalls {
        let files = counted(*count, "file");
        eprint_line(format!("definitions may be missing in {files} {shortfall}"));
    }
    if summary.files_resumed > 0 {
        let files = counted(summary.files_resumed, "file");
        eprint_line(format!("resumed: an earlier run had analysed {files}"));
    }
    eprint_line(format!(
        "read {} ({}) and analysed {} in {:.1} s; the index is {}, in {}",
        counted(summary.files_read, "file"),
        DecimalBytes(summary.bytes_read),
        HumanCount(summary.blobs_added),
        time.as_secs_f64(),
        DecimalBytes(summary.index_bytes),
        directory.display(),
    ));
}

fn print_revisions(project: &str, summary: &RevisionSummary) {
    if summary.lacks_repository {
        return warn(format!(
            "{project} has no revisions: its folder is in no git repository, and those inside it have them only as projects of their own"
        ));
    }
    let revisions = counted(summary.revisions, "revision");
    let files = counted(summary.files, "distinct file");
    eprint_line(format!("  {revisions} ({} new or moved), with {files}", summary.moved));
    for skip in summary.gaps.iter().take(MAX_LISTED_GAPS) {
        eprint_line(format!("  {}, in some revision: {skip}", skip.path.as_bstr()));
    }
    if let [first, others @ ..] = &summary.nested[..] {
        let nested = match others.len() {
            0 => format!("{} is a repository of its own", first.as_bstr()),
            more => format!("{} and {more} more are repositories of their own", first.as_bstr()),
        };
        warn(format!(
            "the revisions of {project} leave out what is nested: {nested}; index each as a project"
        ));
    }
    for pattern in &summary.unmatched {
        warn(format!("no branch or tag of {project} matches `{pattern}`"));
    }
}

fn print_history(HistorySummary { repositories, commits, added, errors, .. }: &HistorySummary) {
    let mut commits = counted(*commits, "commit");
    if *repositories > 1 {
        commits += &format!(" in {} repositories", HumanCount(*repositories as u64));
    }
    eprint_line(format!("  history: {commits} ({} new)", HumanCount(*added as u64)));
    for (folder, error) in errors.iter().take(MAX_LISTED_ERRORS) {
        let folder = if folder.is_empty() { "." } else { folder };
        eprint_line(format!("  history of {folder} not read: {error}"));
    }
    if let more @ 1.. = errors.len().saturating_sub(MAX_LISTED_ERRORS) {
        eprint_line(format!("  nor that of {more} more; `srcdex status` lists them"));
    }
}
