//! What several commands say of indexed branches and tags.

use bstr::ByteSlice;
use serde_json::{Value, json};
use srcdex_api::status::{IndexedRevision, ProjectStatus};
use srcdex_indexer::RevisionSummary;

use crate::output::{counted, eprint_line, warn};

/// More names than this are shortened on a terminal.
const MAX_LISTED_NAMES: usize = 6;

/// Names for a heading: all of a few, or the first and last of many.
pub(super) fn abridged(names: &[String]) -> String {
    match names {
        [first, between @ .., last] if names.len() > MAX_LISTED_NAMES => {
            format!("{first},{last} and {} more", between.len())
        }
        _ => names.join(","),
    }
}

/// The revisions' part of an update's summary.
pub(super) fn summarise(project: &str, summary: &RevisionSummary) {
    if summary.lacks_repository {
        return warn(format_args!(
            "{project} has no revisions: its folder is in no repository, and those inside it have them only as projects of their own"
        ));
    }
    let revisions = counted(summary.revisions, "revision");
    let files = counted(summary.files, "distinct file");
    eprint_line(format_args!("  {revisions} ({} new or moved), with {files}", summary.moved));
    for skip in &summary.gaps[..summary.gaps.len().min(super::index::MAX_LISTED_GAPS)] {
        eprint_line(format_args!("  {}, in some revision: {skip}", skip.path.as_bstr()));
    }
    if let [first, others @ ..] = &summary.nested[..] {
        let (first, which) = match others.len() {
            0 => (first.as_bstr(), "is a repository of its own".into()),
            more => (first.as_bstr(), format!("and {more} more are repositories of their own")),
        };
        warn(format_args!(
            "the revisions of {project} leave out what is nested: {first} {which}; index each as a project"
        ));
    }
    for pattern in &summary.unmatched {
        warn(format_args!("no branch or tag of {project} matches `{pattern}`"));
    }
}

pub(super) fn describe_status(status: &ProjectStatus, lines: &mut Vec<String>) {
    if !status.revisions.is_empty() {
        lines.push(format!("  indexed revisions: {}", status.revisions.len()));
    }
    let newest_first = status.revisions.iter().rev();
    lines.extend(
        newest_first.map(|revision| format!("    {} {}", revision.commit.short(), revision.name)),
    );
    let gaps = status.contents.revision_gaps.iter();
    lines.extend(gaps.map(|skip| format!("    {}, in some revision: {skip}", skip.path.as_bstr())));
}

pub(super) fn status_json(status: &ProjectStatus) -> Value {
    let revision = |IndexedRevision { name, full_name, commit, time }: &IndexedRevision| json!({"name": name, "ref": full_name, "commit": commit, "time": time});
    status.revisions.iter().rev().map(revision).collect()
}
