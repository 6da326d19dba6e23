//! `-g`, `-t`, `--max-depth` and their like: choosing files, as ripgrep does while it walks.

use std::path::Path;

use bstr::ByteSlice;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};
use srcdex_api::grep::PathFilter;
use srcdex_api::{ErrorKind, ProjectPath, Result, is_within};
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
    filter: &'a PathFilter,
    /// The paths that were named, as they are shown. They and their folders always pass.
    named: Vec<Vec<u8>>,
}

impl<'a> Matcher<'a> {
    /// `None` if every file passes.
    pub fn new(filter: &'a PathFilter, named: &[ProjectPath]) -> Result<Option<Matcher<'a>>> {
        let PathFilter {
            globs, case_insensitive_globs, types, excluded_types, working_folder, ..
        } = filter;
        let has_limits =
            filter.skips_hidden || filter.max_depth.is_some() || filter.max_file_bytes.is_some();
        if !has_limits
            && [globs, case_insensitive_globs, types, excluded_types]
                .iter()
                .all(|list| list.is_empty())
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
        Ok(Some(Matcher { globs, types, filter, named: named.collect() }))
    }

    pub fn passes(&self, file: File<'_>) -> bool {
        let shown = self.filter.working_folder.show(file.project.name(), file.path);
        let is_named = |path: &[u8]| self.named.iter().any(|named| is_within(named, path));
        if is_named(&shown) {
            return true;
        }
        let mut folders = shown.find_iter("/").map(|slash| &shown[..slash]);
        let passes_folder = |folder| self.passes_name(folder, true) || is_named(folder);
        let is_too_large = |limit| {
            file.project.snapshot.stamp(file.id.file as usize).is_ok_and(|stamp| stamp.size > limit)
        };
        self.filter.max_depth.is_none_or(|limit| self.depth(&shown) <= limit)
            && folders.all(passes_folder)
            && self.passes_name(&shown, false)
            && !self.filter.max_file_bytes.is_some_and(is_too_large)
    }

    fn passes_name(&self, shown: &[u8], is_folder: bool) -> bool {
        let path: &Path = &shown.to_path_lossy();
        let by_glob = self.globs.matched(path, is_folder).map(drop);
        match by_glob.or(self.types.matched(path, is_folder).map(drop)) {
            ignore::Match::None => {
                let name = shown.rsplit_str("/").next().unwrap_or_default();
                !(self.filter.skips_hidden && name.starts_with(b".") && name != b"..")
            }
            verdict => verdict.is_whitelist(),
        }
    }

    /// The number of names between the nearest named folder and the file, with the file's own.
    fn depth(&self, shown: &[u8]) -> usize {
        let rest = |folder: &Vec<u8>| shown.strip_prefix(&folder[..])?.strip_prefix(b"/");
        let below = self.named.iter().filter_map(rest).min_by_key(|rest| rest.len());
        below.unwrap_or(shown).split_str("/").count()
    }
}
