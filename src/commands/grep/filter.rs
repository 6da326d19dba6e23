//! `-g`, `-t` and `-T`: choosing files by their paths, as ripgrep does while it walks.

use std::path::Path;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};

use super::Arguments;

/// Types that ripgrep lacks.
const MORE_TYPES: [(&str, &str); 3] = [("mir", "*.mir"), ("mlir", "*.mlir"), ("tablegen", "*.td")];

pub struct Filter {
    globs: Override,
    types: Types,
    /// The paths that were named, as they are printed. They and their folders always pass.
    named: Vec<Vec<u8>>,
}

pub fn known_types() -> Result<TypesBuilder> {
    let mut types = TypesBuilder::new();
    types.add_defaults();
    MORE_TYPES.iter().try_for_each(|(name, glob)| types.add(name, glob))?;
    Ok(types)
}

impl Filter {
    /// `None` if every file passes.
    pub fn new(arguments: &Arguments, named: Vec<Vec<u8>>) -> Result<Option<Filter>> {
        let Arguments { glob, iglob, types: wanted, type_not, .. } = arguments;
        if [glob, iglob, wanted, type_not].iter().all(|list| list.is_empty()) {
            return Ok(None);
        }
        let mut globs = OverrideBuilder::new(".");
        glob.iter().try_for_each(|glob| globs.add(glob).map(drop))?;
        globs.case_insensitive(true)?;
        iglob.iter().try_for_each(|glob| globs.add(glob).map(drop))?;
        let mut types = known_types()?;
        for name in wanted {
            types.select(name);
        }
        for name in type_not {
            types.negate(name);
        }
        let types = types
            .build()
            .map_err(|error| anyhow!("{error}; `srcdex grep --type-list` lists the types"))?;
        Ok(Some(Filter { globs: globs.build()?, types, named }))
    }

    /// Whether to search the file that is printed as `shown`.
    pub fn passes(&self, shown: &[u8]) -> bool {
        let is_named = |path: &[u8]| {
            self.named
                .iter()
                .filter_map(|named| named.strip_prefix(path))
                .any(|rest| rest.is_empty() || rest[0] == b'/')
        };
        let is_excluded = |folder: &[u8]| {
            self.globs.matched(folder.to_path_lossy(), true).is_ignore() && !is_named(folder)
        };
        if is_named(shown) {
            return true;
        }
        if shown.find_iter("/").any(|slash| is_excluded(&shown[..slash])) {
            return false;
        }
        let path: &Path = &shown.to_path_lossy();
        let verdict = self.globs.matched(path, false);
        if verdict.is_none() {
            !self.types.matched(path, false).is_ignore()
        } else {
            verdict.is_whitelist()
        }
    }
}
