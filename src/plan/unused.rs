//! Finding the settings that matched nothing in an update.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use srcdex_engine::{Index, Project};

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
    let project = |name: &str| index.projects().find(|project| project.name() == name);
    let mut notices = Vec::new();
    for (typed, globs) in applied.exclusions.iter().filter(|(typed, _)| !typed.starts_with('!')) {
        let mut is_in_use = applied.project_exclusions.contains(typed);
        for ProjectGlob { project: name, glob } in globs {
            // A project that is not indexed yet may still have a match.
            let skips = project(name).map(|project| project.skips()).transpose()?;
            is_in_use = is_in_use
                || skips.is_none_or(|skips| srcdex_engine::exclusion_matches(glob, skips));
        }
        if !is_in_use {
            notices.push(format!("the exclusion `{typed}` matches nothing"));
        }
    }
    let indexed: Vec<Project<'_>> =
        applied.projects.iter().filter_map(|name| project(name)).collect();
    let globs = indexed.iter().flat_map(|project| &project.source().rules.languages);
    for typed in globs.map(|(glob, _)| glob).collect::<BTreeSet<_>>() {
        if !matches_a_file(typed, &indexed)? {
            let as_ending = format!("*.{}", typed.trim_start_matches('.'));
            let advice = match matches_a_file(&as_ending, &indexed)? {
                true => format!("; did you mean `{as_ending}`?"),
                false => String::new(),
            };
            notices.push(format!("`{typed}` under [languages] matches no file{advice}"));
        }
    }
    Ok(notices)
}

fn matches_a_file(glob: &str, projects: &[Project<'_>]) -> Result<bool> {
    for &project in projects {
        if srcdex_engine::language_glob_matches(glob, project)? {
            return Ok(true);
        }
    }
    Ok(false)
}
