//! What an answer may lack. Every front reports it with the answer.

use serde::{Deserialize, Serialize};

/// Why an answer may be incomplete, or may not be what was meant. Usually empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Caveats {
    /// How the request was read, and which parts of it could not be answered.
    pub notices: Vec<String>,
    /// What the index lacks that bears on the answer, the most serious first.
    pub gaps: Vec<Gap>,
}

/// Something that may hide a match.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub kind: GapKind,
    pub project: String,
    /// Empty for a whole project.
    pub path: Vec<u8>,
    pub reason: String,
}

/// The most serious comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum GapKind {
    /// The project was not searched, since its shard of a cluster does not answer.
    Unreachable,
    /// A project's last update failed, so it is out of date or not indexed at all.
    Stale,
    /// `grep` has lines in a file that ripgrep calls binary, and leaves them out as ripgrep does.
    BinaryMatch,
    /// A file has the name that was asked for, and was analysed only in part.
    Unanalysed,
    /// The content of a file or folder is not indexed, or only in part.
    Skipped,
}

impl Caveats {
    /// Adds gaps, and keeps them sorted, with one of each kind for a path.
    pub fn add_gaps(&mut self, gaps: impl IntoIterator<Item = Gap>) {
        self.gaps.extend(gaps);
        self.gaps.sort();
        self.gaps.dedup_by(|a, b| a.kind == b.kind && a.project == b.project && a.path == b.path);
    }

    /// Adds those of another part of the same answer.
    pub fn merge(&mut self, other: Caveats) {
        for notice in other.notices {
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
        self.add_gaps(other.gaps);
    }

    /// Adds notices before those that it has.
    pub fn with_notices(mut self, notices: impl IntoIterator<Item = String>) -> Caveats {
        self.notices.splice(..0, notices);
        self
    }

    /// One line about all the gaps, unless there are none. `show` formats a gap's path.
    pub fn gap_summary(&self, show: impl Fn(&Gap) -> String) -> Option<String> {
        let count_up_to = |kind| self.gaps.partition_point(|gap| gap.kind <= kind);
        let (projects, paths) = self.gaps.split_at(count_up_to(GapKind::Stale));
        let (unreachable, stale) = projects.split_at(count_up_to(GapKind::Unreachable));
        let more = |gaps: &[Gap], noun: &str| match gaps.len() - 1 {
            0 => String::new(),
            1 => format!(", and 1 more {noun}"),
            count => format!(", and {count} more {noun}s"),
        };
        let of_shards = unreachable.first().map(|Gap { project, reason, .. }| {
            format!("project {project} was not searched ({reason}){}", more(unreachable, "project"))
        });
        let of_projects = stale.first().map(|Gap { project, reason, .. }| {
            let reason = reason.lines().next().unwrap_or_default();
            format!("project {project} is not up to date ({reason}){}", more(stale, "project"))
        });
        let of_paths = paths.first().map(|gap| {
            let state = match gap.kind {
                GapKind::BinaryMatch => "is left out unless you name it",
                GapKind::Unanalysed => "may lack definitions",
                GapKind::Skipped | GapKind::Stale | GapKind::Unreachable => "is not fully indexed",
            };
            format!("{} ({}) {state}{}", show(gap), gap.reason, more(paths, "path"))
        });
        let parts: Vec<String> = [of_shards, of_projects, of_paths].into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("results may be incomplete: {}", parts.join("; ")))
    }
}

/// A project that an update left as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub project: String,
    pub reason: String,
}

impl Failure {
    /// The reason for a mirror that waits for its first fetch.
    pub const FETCHING: &str = "its first fetch is not done yet";

    /// The reason for a project that a large first update has yet to reach.
    pub const WAITING: &str = "it is not indexed yet";

    /// Whether nothing is wrong, and the project only waits for its turn.
    pub fn is_pending(&self) -> bool {
        self.reason == Failure::FETCHING || self.reason == Failure::WAITING
    }

    /// All of `failures` on one line, if there are any.
    pub fn join(failures: &[Failure]) -> Option<String> {
        failures.iter().map(Failure::to_string).reduce(|a, b| format!("{a}; {b}"))
    }
}

impl From<Failure> for Gap {
    fn from(Failure { project, reason }: Failure) -> Gap {
        Gap { project, path: Vec::new(), kind: GapKind::Stale, reason }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "project {} was not updated: {}", self.project, self.reason)
    }
}
