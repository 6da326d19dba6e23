//! Symbolic links. A link is a file without content, whose skip names its target.

use std::path::{Component, Path};

use bstr::ByteSlice;
use srcdex_os::Canonical;
use srcdex_store::{Skip, SkipReason};

use crate::{File, Project, Result, file_traits};

const TARGET_PREFIX: &str = "to ";
/// As on Linux.
const MAX_HOPS: usize = 40;

/// Why the link at `path` is skipped, and the detail. `is_on_disk` is false for a commit's link.
pub fn describe(root: &Path, path: &[u8], target: &[u8], is_on_disk: bool) -> (SkipReason, String) {
    let leads_to_other_text = || {
        let Ok(real) = srcdex_source::path_of(root, path).canonical() else { return false };
        let is_inside = root.canonical().is_ok_and(|root| real.starts_with(root));
        !is_inside && (real.is_file() || real.is_dir())
    };
    let is_gap = resolve(root, path, target).is_none() && (!is_on_disk || leads_to_other_text());
    let reason = if is_gap { SkipReason::OutsideLink } else { SkipReason::Symlink };
    (reason, format!("{TARGET_PREFIX}{}", target.as_bstr()))
}

/// The path in the project that the link at `path` names, unless it leads outside.
fn resolve(root: &Path, path: &[u8], target: &[u8]) -> Option<Vec<u8>> {
    let mut location = srcdex_source::path_of(root, path);
    location.pop();
    for part in target.to_path_lossy().components() {
        match part {
            Component::ParentDir => drop(location.pop()),
            Component::CurDir => {}
            other => location.push(other),
        }
    }
    location.strip_prefix(root).ok().map(srcdex_source::to_slash_path)
}

impl File<'_> {
    /// Whether it is a symbolic link.
    pub fn is_link(&self) -> Result<bool> {
        Ok(self.project.snapshot.traits(self.id.file as usize)? & file_traits::LINK != 0)
    }
}

impl Project<'_> {
    /// Where `path` leads, if it is or passes through a link, and ends at an indexed file or folder.
    pub fn follow_links(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        let mut current = path.to_vec();
        for hops in 0..MAX_HOPS {
            let Some(end) = self.first_link(&current)? else {
                let exists =
                    hops > 0 && (self.find(&current)?.is_some() || self.has_folder(&current)?);
                return Ok(exists.then_some(current));
            };
            let (link, rest) = current.split_at(end);
            let Some(target) = self.target_of(link)? else { break };
            current = [&target, rest].concat().trim_start_with(|c| c == '/').to_vec();
        }
        Ok(None)
    }

    /// The length of the shortest start of `path` that is a link.
    fn first_link(&self, path: &[u8]) -> Result<Option<usize>> {
        for end in path.find_iter("/").chain([path.len()]) {
            if let Some(file) = self.find(&path[..end])? {
                return Ok(file.is_link()?.then_some(end));
            }
        }
        Ok(None)
    }

    /// None also if revisions disagree, since a skip does not say which one it is of.
    fn target_of(&self, link: &[u8]) -> Result<Option<Vec<u8>>> {
        let skips = self.skips()?;
        let from = &skips[skips.partition_point(|skip| *skip.path < *link)..];
        let target = match &from[..from.partition_point(|skip| skip.path == link)] {
            [Skip { reason: SkipReason::Symlink, detail, .. }] => {
                detail.strip_prefix(TARGET_PREFIX)
            }
            _ => None,
        };
        Ok(target.and_then(|target| resolve(self.root(), link, target.as_bytes())))
    }
}
