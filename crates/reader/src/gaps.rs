//! What an answer may be missing. Every front reports this with the answer.

use srcdex_api::{Caveats, Failure, Gap, GapKind};
use srcdex_store::{Skip, SkipReason};
use srcdex_syntax::Shortfall;

use crate::{File, Index, Project, Result, Subtree};

/// Replaces the cause of a failed update for a user who may not read the whole index.
pub const UPDATE_FAILED: &str = "its last update failed";

/// Why there is no project called `name`, in an index with these `failures`.
pub fn missing_project_message(name: &str, failures: &[Failure]) -> String {
    match failures.iter().find(|failure| failure.project == name) {
        Some(Failure { reason, .. }) => format!("project {name} is not available: {reason}"),
        None => format!("no project is called `{name}`"),
    }
}

/// The gap of a file or folder whose content is not indexed, or only in part.
pub fn skipped(project: Project<'_>, skip: &Skip) -> Gap {
    let project = project.name().to_owned();
    Gap { project, path: skip.path.clone(), kind: GapKind::Skipped, reason: skip.to_string() }
}

/// A gap in one indexed file.
pub fn in_file(file: File<'_>, kind: GapKind, reason: String) -> Gap {
    Gap { project: file.project.name().to_owned(), path: file.path.to_vec(), kind, reason }
}

impl<'a> Project<'a> {
    /// The skips that may hide matches.
    pub fn gaps(&self) -> Result<Vec<&'a Skip>> {
        let skips = if self.state.gaps > 0 { self.skips()? } else { &[] };
        // A search of revisions has a notice of its own for all nested repositories.
        let has_own_notice = |skip: &Skip| {
            skip.reason == SkipReason::Submodule && !self.is_default() && self.shows_all()
        };
        Ok(skips.iter().filter(|skip| skip.reason.is_gap() && !has_own_notice(skip)).collect())
    }
}

impl Index {
    /// `cause`, which may name a folder of this machine, or `instead` if the user may not see that.
    pub fn redacted(&self, cause: impl ToString, instead: &str) -> String {
        if self.scope.redacts_failures { instead.to_owned() } else { cause.to_string() }
    }

    /// The projects whose last update failed, ascending by name. Those that were never indexed are
    /// among them, unless this handle is narrowed to some projects.
    pub fn failures(&self) -> Vec<Failure> {
        let scope = &self.scope;
        let failure = |(project, reason): (&str, &str)| Failure {
            project: project.to_owned(),
            reason: self.redacted(reason, UPDATE_FAILED),
        };
        let recorded = &self.store.manifest.failures;
        let is_seen =
            |name: &str| scope.is_whole || scope.sees_all() || self.position_of(name).is_some();
        let seen = recorded.iter().filter(|(name, _)| is_seen(name));
        let mut failures: Vec<_> = seen.map(|(name, reason)| failure((name, reason))).collect();
        if let Some(reason) = &scope.stale_reason {
            let names = self.projects().map(|project| project.name());
            let others = names.filter(|name| !recorded.contains_key(*name));
            failures.extend(others.map(|name| failure((name, reason))));
            failures.sort_by(|a, b| a.project.cmp(&b.project));
        }
        failures
    }

    /// Why [`Index::projects`] has no project of this name.
    pub fn missing_project_message(&self, name: &str) -> String {
        missing_project_message(name, &self.failures())
    }

    /// The gaps of the stale projects that `is_covered` accepts.
    pub fn stale_caveats(&self, is_covered: impl Fn(&str) -> bool) -> Caveats {
        let failures = self.failures().into_iter().filter(|failure| is_covered(&failure.project));
        let mut gaps = Caveats::default();
        gaps.add_gaps(failures.map(Gap::from));
        gaps
    }

    /// What may hide matches in some files and folders. `is_wanted` is asked about each skip there.
    pub fn caveats_in(
        &self,
        subtrees: &[Subtree<'_>],
        is_wanted: impl Fn(Project<'_>, &Skip) -> bool,
    ) -> Result<Caveats> {
        let wholes = subtrees.iter().filter(|subtree| subtree.path.is_empty());
        let covers_all = wholes.count() >= self.project_count();
        let mut gaps = self.stale_caveats(|name| {
            covers_all || subtrees.iter().any(|subtree| subtree.project.name() == name)
        });
        let mut skips = Vec::new();
        for Subtree { project, path } in subtrees {
            let inside = project.gaps()?.into_iter().filter(|skip| skip.is_within(path));
            let wanted = inside.filter(|skip| is_wanted(*project, skip));
            skips.extend(wanted.map(|skip| skipped(*project, skip)));
        }
        gaps.add_gaps(skips);
        Ok(gaps)
    }

    /// Why the text of `file` may be out of date, or only a part of it.
    pub fn file_caveats(&self, file: File<'_>) -> Result<Caveats> {
        self.caveats_in(&[Subtree { project: file.project, path: file.path.to_vec() }], |_, _| true)
    }

    /// The gap of a file whose analysis may lack definitions.
    pub fn unanalysed(&self, file: File<'_>) -> Result<Option<Gap>> {
        let shortfall = self.format(file.id)?.shortfall;
        // A truncated archive is reported as a skip, and the part that was unpacked is fully
        // analysed.
        let shortfall = shortfall.filter(|&shortfall| shortfall != Shortfall::UnpackedInPart);
        Ok(shortfall.map(|shortfall| in_file(file, GapKind::Unanalysed, shortfall.to_string())))
    }
}
