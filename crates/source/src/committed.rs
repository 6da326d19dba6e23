//! A bare repository inside a project, which is listed as the files of its head commit.

use std::ops::ControlFlow;
use std::sync::Arc;

use srcdex_store::{SkipReason, Stamp};
use srcdex_vcs::{Commits, EntryKind, LogRequest, ObjectId, Repository, Result};

use crate::exclusions::skip;
use crate::{Exclusions, FileKind, FoundFile, Listing};

/// The location of a file that exists only in a repository.
#[derive(Clone)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Committed {
    pub repository: Arc<dyn Repository>,
    pub id: ObjectId,
}

/// A stamp that identifies a file by its object id. The caller fills in the size and the time.
pub fn object_stamp(id: ObjectId) -> Stamp {
    let (words, _) = id.as_bytes().as_chunks();
    let word = |index: usize| words.get(index).copied().unwrap_or([0; 8]);
    let changed = i64::from_le_bytes(word(0));
    Stamp { size: 0, modified: 0, changed, inode: u64::from_le_bytes(word(1)) }
}

/// Adds the files of the head of `repository`, which is the project's `folder`, to `listing`.
pub(crate) fn list(
    repository: Arc<dyn Repository>,
    folder: &[u8],
    exclusions: &Exclusions,
    listing: &mut Listing,
) -> Result<()> {
    let Some(head) = repository.head()? else { return Ok(()) };
    let mut modified = 0;
    repository.log(&LogRequest::of(Commits::Exactly(&[head])), &mut |commit| {
        modified = commit.committer.time.saturating_mul(1_000_000_000);
        ControlFlow::Break(())
    })?;
    let mut entries = Vec::new();
    repository.files(head, b"", &mut |mut entry| {
        entry.path = [folder, b"/", &entry.path].concat();
        let is_submodule = entry.kind == EntryKind::Submodule;
        match exclusions.skip_for_path(&entry.path, is_submodule) {
            Some(excluded) => listing.skips.push(excluded),
            None if is_submodule => {
                listing.skips.push(skip(&entry.path, false, SkipReason::Submodule, ""))
            }
            None => entries.push(entry),
        }
        ControlFlow::Continue(())
    })?;
    let ids: Vec<ObjectId> = entries.iter().map(|entry| entry.id).collect();
    for (entry, size) in entries.into_iter().zip(repository.sizes(&ids)?) {
        let committed = Committed { repository: Arc::clone(&repository), id: entry.id };
        listing.files.push(FoundFile {
            kind: FileKind::of_entry(entry.kind),
            path: entry.path.into(),
            stamp: Stamp { size: size.unwrap_or(0), modified, ..object_stamp(entry.id) },
            committed: Some(Box::new(committed)),
        });
    }
    Ok(())
}
