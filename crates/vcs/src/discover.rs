//! Finding the repository of a folder, whatever its system.

use std::path::Path;

use bstr::ByteVec;
use srcdex_os::Canonical;

use crate::error::At;
use crate::git::Git;
use crate::hg::Mercurial;
use crate::svn::Subversion;
use crate::{Repository, Result, System};

/// The top of a work tree has an entry with one of these names. The first that it has counts.
pub const MARKERS: [&str; 3] = [".git", ".hg", ".svn"];

/// The repository whose work tree has its top at `folder`, or that is `folder` itself.
/// It starts no process.
pub fn open(folder: &Path) -> Result<Option<Box<dyn Repository>>> {
    at(&folder.canonical().at(folder)?, Vec::new())
}

/// Like [`open`], but `folder` may be anywhere in a work tree.
pub fn discover(folder: &Path) -> Result<Option<Box<dyn Repository>>> {
    let folder = folder.canonical().at(folder)?;
    for top in folder.ancestors() {
        let Some(repository) = at(top, relative(&folder, top))? else { continue };
        // A folder inside git's own is part of no work tree.
        return Ok(
            (top == folder || repository.location().work_tree.is_some()).then_some(repository)
        );
    }
    Ok(None)
}

fn relative(folder: &Path, top: &Path) -> Vec<u8> {
    let below = folder.strip_prefix(top).unwrap_or(Path::new(""));
    Vec::from_iter(below.iter().map(Vec::from_os_str_lossy)).join(&b'/')
}

fn at(top: &Path, prefix: Vec<u8>) -> Result<Option<Box<dyn Repository>>> {
    if let Some(mut git) = Git::at(top)? {
        git.location.prefix = prefix;
        return Ok(Some(Box::new(git)));
    }
    if let Some(mercurial) = Mercurial::at(top, &prefix)? {
        return Ok(Some(Box::new(mercurial)));
    }
    Ok(Subversion::at(top, prefix).map(|subversion| Box::new(subversion) as _))
}

/// Whether the repository's own folder was committed to another around it. Whoever did that could
/// point it at any history on this machine or a server. No system lets a `.git` be committed.
pub fn is_committed_content(repository: &dyn Repository) -> Result<bool> {
    let marker = match repository.system() {
        System::Git => return Ok(false),
        System::Mercurial => ".hg",
        System::Subversion => ".svn",
    };
    let Some(top) = &repository.location().work_tree else { return Ok(false) };
    for outer_top in top.ancestors().skip(1) {
        let Ok(Some(outer)) = at(outer_top, Vec::new()) else { continue };
        let is_committed = match outer.system() {
            system if system == repository.system() => false,
            System::Subversion => crate::svn::is_versioned(&top.join(marker))?,
            _ => {
                let path = relative(&top.join(marker), outer_top);
                outer.head()?.map(|head| outer.entry(head, &path)).transpose()?.flatten().is_some()
            }
        };
        if is_committed {
            return Ok(true);
        }
    }
    Ok(false)
}
