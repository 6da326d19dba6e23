//! Finding the settings that did nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use srcdex_engine::{Index, Project};

use super::desired::DesiredState;

/// A notice for each exclusion and each glob of `[languages]` that matches nothing in `index`.
pub fn notices(desired: &DesiredState, index: &Index) -> Result<Vec<String>> {
    let project = |name: &str| index.projects().find(|project| project.name() == name);
    let mut notices = Vec::new();
    for (typed, uses) in desired.exclusions.iter().filter(|(typed, _)| !typed.starts_with('!')) {
        let mut is_in_use = desired.excluded_projects.values().any(|other| other == typed);
        for (name, glob) in uses {
            // Of a project that is not indexed yet, nothing can be told.
            let skips = project(name).map(|project| project.skips()).transpose()?;
            is_in_use = is_in_use
                || skips.is_none_or(|skips| srcdex_engine::exclusion_matches(glob, skips));
        }
        if !is_in_use {
            notices.push(format!("the exclusion `{typed}` matches nothing"));
        }
    }
    let indexed: Vec<Project<'_>> =
        desired.request.projects.iter().filter_map(|wanted| project(&wanted.name)).collect();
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
