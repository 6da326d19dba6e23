//! What a project must never show: its exclusions, and srcdex's own secret files. They win over
//! every ignore file, and hold for revisions and history too.

use bstr::ByteSlice;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use srcdex_store::{EXCLUSION_PREFIX, Selection, Skip, SkipReason};

use crate::Error;
use crate::credentials::original_of;

/// The globs of `--exclude`, and the secret files.
pub struct Exclusions {
    globs: Gitignore,
    secret_files: Vec<String>,
}

impl Exclusions {
    /// Compiles the exclusions of `selection`.
    pub fn new(selection: &Selection) -> Result<Exclusions, Error> {
        let mut builder = GitignoreBuilder::new("");
        for glob in &selection.excludes {
            builder.add_line(None, glob).map_err(Error::Exclusion)?;
        }
        let globs = builder.build().map_err(Error::Exclusion)?;
        Ok(Exclusions { globs, secret_files: selection.secret_files.clone() })
    }

    /// Whether nothing is excluded.
    pub fn is_empty(&self) -> bool {
        self.globs.is_empty() && self.secret_files.is_empty()
    }

    /// Why `path` is excluded: the `Skip` of its outermost excluded ancestor, or else its own.
    pub fn skip_for_path(&self, path: &[u8], is_folder: bool) -> Option<Skip> {
        if self.is_empty() || path.is_empty() {
            return None;
        }
        let ancestor_skip = path.find_iter("/").find_map(|end| self.skip_of(&path[..end], true));
        ancestor_skip.or_else(|| self.skip_of(path, is_folder))
    }

    /// The skip for `path` itself. The folders above it are not looked at.
    pub(crate) fn skip_of(&self, path: &[u8], is_folder: bool) -> Option<Skip> {
        let is_secret = |secret: &String| {
            [path, original_of(path)].iter().any(|path| *secret == path.to_str_lossy())
        };
        if self.secret_files.iter().any(is_secret) {
            return Some(skip(path, is_folder, SkipReason::Secret, "one of srcdex's own files"));
        }
        if self.globs.is_empty() {
            return None;
        }
        let Match::Ignore(glob) = self.globs.matched(path.to_path_lossy(), is_folder) else {
            return None;
        };
        let detail = format!("{EXCLUSION_PREFIX}{}", glob.original());
        Some(skip(path, is_folder, SkipReason::Ignored, detail))
    }

    /// Whether a negated glob, one that starts with `!`, includes `path`.
    pub(crate) fn is_whitelisted(&self, path: &[u8], is_folder: bool) -> bool {
        self.globs.matched(path.to_path_lossy(), is_folder).is_whitelist()
    }
}

pub(crate) fn skip(
    path: &[u8],
    is_folder: bool,
    reason: SkipReason,
    detail: impl ToString,
) -> Skip {
    let slash: &[u8] = if is_folder { b"/" } else { b"" };
    Skip { path: [path, slash].concat(), reason, detail: detail.to_string() }
}
