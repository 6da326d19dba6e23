//! `projects` and `status`, less what the caller's grant does not cover.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use srcdex_api::host::Grant;
use srcdex_api::layout::{Layout, SourceTree};
use srcdex_api::status::*;
use srcdex_api::{Caveats, Result, Scope};
use srcdex_reader::Project;
use srcdex_reader::layout::source_trees;
use srcdex_store::ProjectSource;

use crate::Local;
use crate::scope::{Selection, describe_skip};

pub(crate) fn projects(local: &Local, scope: &Scope) -> Result<Projects> {
    let Selection { index, notices } = local.select(scope);
    let projects = local.projects_in(&index, scope)?;
    let projects = projects.into_iter().map(|project| project_info(local, project)).collect();
    Ok(Projects {
        projects,
        failures: index.failures(),
        caveats: Caveats { notices, gaps: Vec::new() },
    })
}

pub(crate) fn find_projects<'a, P>(
    projects: &[P],
    source_of: impl Fn(&P) -> &'a ProjectSource,
    describe: impl Fn(&P) -> ProjectInfo,
    query: &ProjectQuery,
) -> ProjectPage {
    let text = query.text.to_lowercase();
    let is_match = |project: &&P| {
        let source = source_of(project);
        let texts = || [&source.name].into_iter().chain(&source.description).chain(&source.groups);
        text.split_whitespace().all(|word| texts().any(|text| text.to_lowercase().contains(word)))
    };
    let matches = Vec::from_iter(projects.iter().filter(is_match));
    let shown = matches.iter().skip(query.start).take(query.limit);
    let groups =
        BTreeSet::from_iter(projects.iter().flat_map(|project| &source_of(project).groups));
    ProjectPage {
        projects: shown.map(|project| describe(project)).collect(),
        matches: matches.len(),
        total: projects.len(),
        groups: groups.into_iter().cloned().collect(),
    }
}

pub(crate) fn layout(local: &Local, scope: &Scope) -> Result<Layout> {
    let index = local.select(scope).index;
    let trees = match scope.paths.is_empty() && scope.revision.is_none() {
        true => index.source_trees(),
        false => {
            Arc::new(source_trees(local.projects_in(&index, scope)?.iter().map(Project::source)))
        }
    };
    Ok(Layout { trees: redact_trees(trees, &local.grant), failures: index.failures() })
}

pub(crate) fn redact_trees(mut trees: Arc<Vec<SourceTree>>, grant: &Grant) -> Arc<Vec<SourceTree>> {
    if !grant.is_admin() {
        for tree in Arc::make_mut(&mut trees) {
            tree.folder = None;
            tree.renamed.clear();
        }
    }
    trees
}

pub(crate) fn status(local: &Local, request: &StatusRequest) -> Result<Status> {
    let index = local.select(&request.scope).index;
    let mut projects = Vec::new();
    for project in local.projects_in(&index, &request.scope)? {
        index.check_cancelled()?;
        let revisions = project.revisions()?.iter().cloned().map(|revision| {
            let srcdex_store::IndexedRevision { name, full_name, commit, time } = revision;
            IndexedRevision { name, full_name, commit, time }
        });
        let mut contents = ProjectContents::default();
        if request.contents {
            contents = index.contents(project)?;
            let skips = project.skips()?.iter().filter(|skip| local.may_see(skip));
            contents.skips = skips.map(describe_skip).collect();
            contents.revision_gaps =
                project.revision_gaps()?.into_iter().map(describe_skip).collect();
        }
        projects.push(ProjectStatus {
            project: project_info(local, project),
            current_at: project.current_at(),
            is_bare: project.is_bare(),
            revisions: revisions.collect(),
            history: local.history().status(project)?,
            source: (request.contents && local.grant.is_admin())
                .then(|| source_status(local, project)),
            contents,
        });
    }
    let mut storage =
        (request.contents && local.grant.reads_all()).then(|| index.storage()).transpose()?;
    if let Some(storage) = &mut storage
        && !local.grant.is_admin()
    {
        storage.directory = None;
    }
    Ok(Status { storage, projects, failures: index.failures() })
}

/// The newest first.
pub(crate) fn revision_names(project: Project<'_>) -> Result<Vec<String>> {
    Ok(project.revisions()?.iter().rev().map(|revision| revision.name.clone()).collect())
}

pub(crate) fn project_info(local: &Local, project: Project<'_>) -> ProjectInfo {
    describe_project(project.source(), project.file_count(), project.checked_at(), &local.grant)
}

pub(crate) fn describe_project(
    source: &ProjectSource,
    files: usize,
    checked_at: Timestamp,
    grant: &Grant,
) -> ProjectInfo {
    ProjectInfo {
        name: source.name.clone(),
        description: source.description.clone(),
        groups: source.groups.clone(),
        files,
        checked_at,
        root: grant.is_admin().then(|| source.root.clone()),
        is_discovered: source.discovered,
        forge: source.forge.as_ref().map(|forge| srcdex_api::status::ForgeInfo {
            files_url: forge.files_url.clone(),
            is_fork: forge.is_fork,
            is_archived: forge.is_archived,
        }),
    }
}

fn source_status(local: &Local, project: Project<'_>) -> SourceStatus {
    let source = project.source();
    let mut options = Vec::from_iter(source.selection.no_ignore.then(|| "--no-ignore".to_owned()));
    if local.is_owner() {
        options.extend(source.selection.excludes.iter().map(|glob| format!("--exclude {glob}")));
    }
    options.extend(source.revisions.iter().map(|glob| format!("--rev {glob}")));
    let links = source.links.iter().cloned();
    SourceStatus {
        configuration: source
            .configuration
            .file_name()
            .map(|_| source.configuration.display().to_string()),
        options,
        links: links.map(|link| LinkRule { pattern: link.pattern, url: link.url }).collect(),
        mirror: project.mirror_status(),
        // A cluster's searcher has no source trees.
        is_missing: local.index.repositories().is_none() && !source.root.exists(),
    }
}
