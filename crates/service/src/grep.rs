//! `grep`: which files to scan, and when to stop.

use std::ops::ControlFlow;

use srcdex_api::grep::*;
use srcdex_api::{Gap, GapKind, ProjectPath, Result, Sink};
use srcdex_reader::{File, Project, Subtree};
use srcdex_search::{Grep, Pattern};

use crate::Local;
use crate::path_filter::Matcher;
use crate::scope::Selection;

/// What is left of a request's limits.
pub(crate) struct Allowance {
    lines: usize,
    files: usize,
}

impl Allowance {
    pub fn of(request: &GrepRequest) -> Allowance {
        Allowance {
            lines: request.max_lines.unwrap_or(usize::MAX),
            files: request.max_files.unwrap_or(usize::MAX),
        }
    }

    /// Counts a file of the answer, and returns whether it is the last.
    pub fn spend(&mut self, file: &GrepFile) -> bool {
        let is_last = file.lines.len() > self.lines || self.files <= 1;
        self.lines = self.lines.saturating_sub(file.lines.len());
        self.files = self.files.saturating_sub(1);
        is_last
    }
}

pub(crate) fn grep(
    local: &Local,
    request: &GrepRequest,
    sink: Sink<'_, GrepFile>,
) -> Result<GrepSummary> {
    let pattern =
        Pattern::new(&request.patterns, request.syntax).map_err(srcdex_reader::Error::from)?;
    let Selection { index, mut notices } = local.select(&request.scope);
    let projects = local.projects_in(&index, &request.scope)?;
    let mut subtrees = Vec::new();
    let mut archives = Vec::new();
    for ProjectPath { project, path } in &request.scope.paths {
        let Ok(position) = projects.binary_search_by_key(&&project[..], Project::name) else {
            continue;
        };
        let info = local.path_info(projects[position], path)?.existing()?;
        if let Some(container) = info.file().ok().and_then(|file| file.format.container) {
            let ProjectPath { project, path } = info.target.clone();
            let reason = format!("grep does not look inside {} files", container.name());
            archives.push(Gap { kind: GapKind::Skipped, project, path, reason });
        }
        subtrees.push(Subtree { project: projects[position], path: info.target.path });
    }
    if request.scope.paths.is_empty() {
        subtrees = Subtree::roots(projects);
    }

    let matcher = Matcher::new(&request.filter, &request.scope.paths)?;
    let filter = |file: File<'_>| matcher.as_ref().is_none_or(|matcher| matcher.passes(file));
    let mut allowance = Allowance::of(request);
    let options = request.options;
    let grep =
        Grep { index: &index, pattern: &pattern, options, subtrees: &subtrees, filter: &filter };
    notices.extend(crate::left_out::notices(&grep, request)?);
    let run = if request.lists_files { Grep::list } else { Grep::run };
    let mut summary = run(&grep, &mut |file| {
        let is_limit_reached = allowance.spend(&file);
        sink(file)?;
        if is_limit_reached { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;

    let mut caveats = summary.caveats.with_notices(notices);
    caveats.add_gaps(archives);
    if !local.grant.may_explain(request.explain, &mut caveats) {
        return Ok(GrepSummary { caveats, ..GrepSummary::default() });
    }
    summary.explanation.plan.push(pattern.plan());
    Ok(GrepSummary { caveats, ..summary })
}
