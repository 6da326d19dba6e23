//! Finding the settings that matched nothing in an update.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use srcdex_reader::rules::language_glob_matches;
use srcdex_reader::{Index, Project};
use srcdex_source::Exclusions;
use srcdex_store::{Selection, Skip};

/// Where the settings of one request were applied.
#[derive(Default)]
pub struct Applied {
    pub projects: Vec<String>,
    /// For each exclusion as it was typed, the globs that it expands to.
    pub exclusions: BTreeMap<String, Vec<ProjectGlob>>,
    /// The exclusions that left out a whole project.
    pub project_exclusions: BTreeSet<String>,
}

pub struct ProjectGlob {
    pub project: String,
    pub glob: String,
}

/// A notice for each exclusion and each glob of `[languages]` that matches nothing in `index`.
pub fn notices(applied: &Applied, index: &Index) -> Result<Vec<String>> {
    let project = |name: &str| index.project(name);
    let mut notices = Vec::new();
    for (typed, globs) in applied.exclusions.iter().filter(|(typed, _)| !typed.starts_with('!')) {
        let mut is_in_use = applied.project_exclusions.contains(typed);
        for ProjectGlob { project: name, glob } in globs {
            // A project that is not indexed yet may still have a match.
            let skips = project(name).map(|project| project.skips()).transpose()?;
            is_in_use = is_in_use || skips.is_none_or(|skips| exclusion_matches(glob, skips));
        }
        if !is_in_use {
            notices.push(format!("the exclusion `{typed}` matches nothing"));
        }
    }
    let indexed: Vec<Project<'_>> =
        applied.projects.iter().filter_map(|name| project(name)).collect();
    let globs = indexed.iter().flat_map(|project| &project.source().rules.languages);
    for typed in globs.map(|(glob, _)| glob).collect::<BTreeSet<_>>() {
        if !language_glob_matches(typed, &indexed)? {
            let as_ending = format!("*.{}", typed.trim_start_matches('.'));
            let advice = match language_glob_matches(&as_ending, &indexed)? {
                true => format!("; did you mean `{as_ending}`?"),
                false => String::new(),
            };
            notices.push(format!("`{typed}` under [languages] matches no file{advice}"));
        }
    }
    Ok(notices)
}

/// Whether an exclusion names one of `skips`, or may name something in a folder that is skipped.
fn exclusion_matches(glob: &str, skips: &[Skip]) -> bool {
    let selection = Selection { excludes: vec![glob.to_owned()], ..Selection::default() };
    let Ok(exclusion) = Exclusions::new(&selection) else { return false };
    skips.iter().any(|skip| {
        let path = skip.path.strip_suffix(b"/").unwrap_or(&skip.path);
        exclusion.skip_for_path(path, skip.is_folder()).is_some()
            || skip.covers(glob.trim_start_matches('/').as_bytes())
    })
}
