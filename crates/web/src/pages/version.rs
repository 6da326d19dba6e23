//! Which version of a project a page shows.

use srcdex_engine::history::{HistoryStatus, ObjectId, Revision};
use srcdex_engine::{Index, Project};

use super::place::Place;
use crate::Result;

/// The most of a file that is read from a repository.
pub const MAX_REPOSITORY_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
pub enum Version<'a> {
    /// The index holds it, with its analysis.
    Indexed(Project<'a>),
    /// Only its repository does.
    Past(Revision<'a>),
}

impl<'a> Version<'a> {
    pub fn of(index: &'a Index, place: &Place) -> Result<Version<'a>> {
        let project = place.address.project(index)?;
        let Some(name) = &place.revision else { return Ok(Version::Indexed(project)) };
        // A permanent link to an indexed revision has its id.
        let id = ObjectId::from_hex(name);
        let by_id = project.revisions()?.iter().find(|own| Some(own.commit) == id);
        Ok(match project.at(by_id.map_or(name, |own| &own.full_name))? {
            Some(indexed) => Version::Indexed(indexed),
            None => Version::Past(index.revision(project, &place.address.path, name)?),
        })
    }

    pub fn project(self) -> Project<'a> {
        match self {
            Version::Indexed(project) => project,
            Version::Past(revision) => revision.project(),
        }
    }

    /// The commit that holds `path`, or that was checked out there when it was indexed. It starts
    /// no process.
    pub fn commit(self, index: &Index, path: &[u8]) -> Result<Option<ObjectId>> {
        let project = match self {
            Version::Past(revision) => return Ok(Some(revision.id)),
            Version::Indexed(project) => project,
        };
        let HistoryStatus::Repositories(all) = index.history_status(project)? else {
            return Ok(None);
        };
        let head = all.iter().rfind(|own| holds(&own.folder, path)).and_then(|own| own.head);
        Ok(project.revision()?.map(|revision| revision.commit).or(head))
    }
}

/// The names of a project's indexed revisions, the newest first.
pub fn indexed_revisions(project: Project<'_>) -> Result<Vec<&str>> {
    Ok(project.revisions()?.iter().rev().map(|revision| &revision.name[..]).collect())
}

/// Whether some repository holds `path`, or lies below it.
pub fn has_history(index: &Index, project: Project<'_>, path: &[u8]) -> Result<bool> {
    let HistoryStatus::Repositories(all) = index.history_status(project)? else { return Ok(false) };
    let mut committed = all.iter().filter(|own| own.head.is_some());
    Ok(committed.any(|own| holds(&own.folder, path) || holds(path, &own.folder)))
}

fn holds(folder: &[u8], path: &[u8]) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.first().is_none_or(|&byte| byte == b'/'))
}
