//! A project's exclusions, which win over every ignore file.

use std::path::PathBuf;

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use srcdex_store::{Selection, Skip, SkipReason};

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
    /// The folders above `path` are not looked at.
    pub(crate) fn rule_against(
        &self,
        path: &[u8],
        location: impl FnOnce() -> PathBuf,
        is_folder: bool,
        ignores: Option<&Ignores>,
    ) -> Option<String> {
        self.naming(path, is_folder).or_else(|| ignores?.rule_against(location, is_folder))
    }

    /// What a listing would skip on its way to the file at `path`: a folder above it, or that file.
    pub fn skip_on_way_to(&self, path: &[u8]) -> Option<Skip> {
        path.find_iter("/").chain([path.len()]).find_map(|end| {
            let detail = self.naming(&path[..end], end < path.len())?;
            let path = path[..path.len().min(end + 1)].to_vec();
            Some(Skip { path, reason: SkipReason::Ignored, detail })
        })
    }

    fn naming(&self, path: &[u8], is_folder: bool) -> Option<String> {
        match (!self.0.is_empty()).then(|| self.0.matched(path.to_path_lossy(), is_folder))? {
            ignore::Match::Ignore(glob) => Some(format!("--exclude {}", glob.original())),
            _ => None,
        }
    }
}
