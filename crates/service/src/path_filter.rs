//! `-g`, `-t` and `-T`: choosing files by their paths, as ripgrep does while it walks.

use std::path::Path;

use bstr::ByteSlice;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};
use srcdex_api::grep::PathFilter;
use srcdex_api::{ErrorKind, ProjectPath, Result, WorkingFolder, is_within};
use srcdex_reader::File;

/// Types that ripgrep lacks.
const MORE_TYPES: [(&str, &str); 3] = [("mir", "*.mir"), ("mlir", "*.mlir"), ("tablegen", "*.td")];

/// The types of files that `-t` knows.
pub fn file_types() -> TypesBuilder {
    let mut types = TypesBuilder::new();
    types.add_defaults();
    for (name, glob) in MORE_TYPES {
        types.add(name, glob).expect("the names are letters");
    }
    types
}

pub(crate) struct Matcher<'a> {
    globs: Override,
    types: Types,
    working_folder: &'a WorkingFolder,
    /// The paths that were named, as they are shown. They and their folders always pass.
    named: Vec<Vec<u8>>,
}

impl<'a> Matcher<'a> {
    /// `None` if every file passes.
    pub fn new(filter: &'a PathFilter, named: &[ProjectPath]) -> Result<Option<Matcher<'a>>> {
        let PathFilter { globs, case_insensitive_globs, types, excluded_types, working_folder } =
            filter;
        if [globs, case_insensitive_globs, types, excluded_types].iter().all(|list| list.is_empty())
        {
            return Ok(None);
        }
        let build_globs = || {
            let mut builder = OverrideBuilder::new(".");
            globs.iter().try_for_each(|glob| builder.add(glob).map(drop))?;
            builder.case_insensitive(true)?;
            case_insensitive_globs.iter().try_for_each(|glob| builder.add(glob).map(drop))?;
            builder.build()
        };
        let globs = build_globs().map_err(|error| ErrorKind::Invalid.with(error))?;
        let mut builder = file_types();
        for name in types {
            builder.select(name);
        }
        for name in excluded_types {
            builder.negate(name);
        }
        let types = builder.build().map_err(|error| {
            ErrorKind::Invalid.with(format!("{error}; `srcdex grep --type-list` lists the types"))
        })?;
        let named = named.iter().map(|named| working_folder.show(&named.project, &named.path));
        Ok(Some(Matcher { globs, types, working_folder, named: named.collect() }))
    }

    pub fn passes(&self, file: File<'_>) -> bool {
        let shown = self.working_folder.show(file.project.name(), file.path);
        let is_named = |path: &[u8]| self.named.iter().any(|named| is_within(named, path));
        let is_excluded = |folder: &[u8]| {
            self.globs.matched(folder.to_path_lossy(), true).is_ignore() && !is_named(folder)
        };
        if is_named(&shown) {
            return true;
        }
        if shown.find_iter("/").any(|slash| is_excluded(&shown[..slash])) {
            return false;
        }
        let path: &Path = &shown.to_path_lossy();
        match self.globs.matched(path, false) {
            ignore::Match::None => !self.types.matched(path, false).is_ignore(),
            verdict => verdict.is_whitelist(),
        }
    }
}
