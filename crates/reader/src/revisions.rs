//! Reading a project at its indexed branches and tags.
//!
//! All of a project's revisions share one snapshot, where a file is one content of one path. So
//! what is the same in many revisions is stored, searched and listed once.

use globset::{Glob, GlobMatcher};
use srcdex_store::IndexedRevision;

use crate::{Error, File, Project, Result};

/// The name of a repository's current commit.
pub const HEAD: &str = "HEAD";

/// Chooses revisions by name. As in `git tag --list`, a star stands for slashes too.
#[derive(Clone, Debug)]
pub struct RevisionPattern {
    /// The glob as it was written.
    pub typed: String,
    glob: GlobMatcher,
}

impl RevisionPattern {
    /// Fails for a malformed glob.
    pub fn new(typed: &str) -> Result<RevisionPattern> {
        // Braces mean nothing to git, and may be part of a name.
        let glob = Glob::new(&typed.replace('{', "[{]").replace('}', "[}]"));
        let glob = glob.map_err(|error| {
            Error::Query(format!("the revision `{typed}` is no glob: {}", error.kind()))
        })?;
        Ok(RevisionPattern { typed: typed.to_owned(), glob: glob.compile_matcher() })
    }

    /// `HEAD` is only an alias for some revision, so globs do not match it.
    pub fn matches(
        &self,
        IndexedRevision { name, full_name, commit, .. }: &IndexedRevision,
    ) -> bool {
        match self.typed.starts_with("refs/") {
            _ if srcdex_vcs::ObjectId::parse(&self.typed) == Some(*commit) => true,
            _ if full_name == HEAD => self.typed == HEAD,
            true => self.glob.is_match(full_name),
            false => self.glob.is_match(name),
        }
    }
}

impl<'a> Project<'a> {
    /// All its indexed revisions as one tree, if it has any.
    pub fn revision_tree(&self) -> Option<Project<'a>> {
        let last = self.entry.snapshots.len().checked_sub(1)?;
        Some(self.at_snapshot(last)).filter(|tree| tree.state.refs_stamp.is_some())
    }

    /// Its indexed revisions, the oldest first. A bare repository has at least `HEAD`.
    pub fn revisions(&self) -> Result<&'a [IndexedRevision]> {
        let Some(tree) = self.revision_tree() else { return Ok(&[]) };
        Ok(tree.snapshot.revisions()?)
    }

    /// The project at the indexed revision with this name, or with this whole commit id.
    pub fn at(&self, name: &str) -> Result<Option<Project<'a>>> {
        let is_named =
            |revision: &IndexedRevision| revision.name == name || revision.full_name == name;
        let revisions = self.revisions()?;
        let commit = srcdex_vcs::ObjectId::parse(name);
        let by_id = || revisions.iter().position(|revision| Some(revision.commit) == commit);
        let Some(number) = revisions.iter().position(is_named).or_else(by_id) else {
            return Ok(None);
        };
        Ok(self.revision_tree().map(|tree| Project { only: Some(number as u32), ..tree }))
    }

    /// The one revision that this shows: the one that was asked for, or a bare repository's head.
    pub fn revision(&self) -> Result<Option<&'a IndexedRevision>> {
        Ok(match (self.only, self.snapshot.revisions()?) {
            (Some(number), revisions) => revisions.get(number as usize),
            (None, [only]) => Some(only),
            _ => None,
        })
    }

    /// Whether it shows every file of its snapshot, and not only those of one revision.
    pub fn shows_all(&self) -> bool {
        self.only.is_none()
    }

    /// Whether a file of the snapshot belongs to the revision that this shows.
    #[inline]
    pub fn shows(&self, file: usize) -> Result<bool> {
        let Some(number) = self.only else { return Ok(true) };
        Ok(self.snapshot.runs(file)?.any(|run| run.contains(&(number as usize))))
    }
}

impl<'a> File<'a> {
    /// The indexed revisions that have this content at this path, the oldest first. A file of the
    /// working tree has none.
    pub fn revisions(&self) -> Result<Vec<&'a str>> {
        let snapshot = self.project.snapshot;
        let revisions = snapshot.revisions()?;
        let numbers = snapshot.runs(self.id.file as usize)?.flatten();
        Ok(numbers.map(|number| &revisions[number].name[..]).collect())
    }
}
