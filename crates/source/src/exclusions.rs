//! A project's exclusions, which win over every ignore file.

use std::path::PathBuf;

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use srcdex_store::Selection;

use crate::Error;
use crate::ignores::Ignores;

/// The globs of `--exclude`.
pub struct Exclusions(Gitignore);

impl Exclusions {
    /// Those of `selection`.
    pub fn new(selection: &Selection) -> Result<Exclusions, Error> {
        let mut builder = GitignoreBuilder::new("");
        for glob in &selection.excludes {
            builder.add_line(None, glob).map_err(Error::Exclusion)?;
        }
        builder.build().map(Exclusions).map_err(Error::Exclusion)
    }

    /// The exclusion, or else the rule of `ignores`, that leaves out `path` at `location`, in words.
    pub(crate) fn rule_against(
        &self,
        path: &[u8],
        location: impl FnOnce() -> PathBuf,
        is_folder: bool,
        ignores: Option<&Ignores>,
    ) -> Option<String> {
        if !self.0.is_empty()
            && let ignore::Match::Ignore(glob) = self.0.matched(path.to_path_lossy(), is_folder)
        {
            return Some(format!("--exclude {}", glob.original()));
        }
        ignores?.rule_against(location, is_folder)
    }

    /// The outermost folder above the file at `path`, with its slash, or else that file, that is
    /// excluded; and by which glob.
    pub fn against<'p>(&self, path: &'p [u8]) -> Option<(&'p [u8], &str)> {
        let ends = path.find_iter("/").chain([path.len()]).filter(|_| !self.0.is_empty());
        ends.into_iter().find_map(|end| {
            match self.0.matched(path[..end].to_path_lossy(), end < path.len()) {
                ignore::Match::Ignore(glob) => {
                    Some((&path[..path.len().min(end + 1)], glob.original()))
                }
                _ => None,
            }
        })
    }
}
