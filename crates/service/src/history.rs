//! Requests about version history.

use std::collections::HashMap;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use srcdex_api::history::*;
use srcdex_api::{Caveats, Error, FileRef, ProjectPath, Result, Sink, is_within};
use srcdex_history::{History, Linker};
use srcdex_reader::Subtree;

use crate::Local;
use crate::scope::{Selection, Tree};

pub(crate) fn version(local: &Local, file: &FileRef) -> Result<Version> {
    let has_history = local.history().covers(local.project(&file.project)?, &file.path)?;
    let project = match local.tree(file)? {
        Tree::Indexed(project) => project,
        Tree::Committed(revision) => {
            let commit = Some(revision.id);
            return Ok(Version { is_indexed: false, indexed_name: None, commit, has_history });
        }
    };
    let history = local.history().status(project)?;
    let repositories = history.repositories();
    let innermost =
        repositories.iter().rfind(|repository| is_within(&file.path, &repository.folder));
    let revision = project.revision()?;
    let commit =
        if repositories.is_empty() { None } else { revision.map(|revision| revision.commit) };
    Ok(Version {
        is_indexed: true,
        indexed_name: revision.map(|revision| revision.name.clone()),
        commit: commit.or(innermost.and_then(|repository| repository.head)),
        has_history,
    })
}

/// The end of a log, or of one shard's part of it.
#[derive(Serialize, Deserialize)]
pub(crate) struct LogEnd {
    pub summary: LogSummary,
    /// Why no repository could add to it. If another shard's can, the notices say enough.
    pub failure: Option<Error>,
}

impl LogEnd {
    pub fn into_whole(self) -> Result<LogSummary> {
        self.failure.map_or(Ok(self.summary), Err)
    }
}

pub(crate) fn log(local: &Local, request: &LogRequest, sink: Sink<'_, LogEntry>) -> Result<LogEnd> {
    let Selection { index, mut notices } = local.select(&request.scope);
    let mut subtrees = Vec::new();
    for ProjectPath { project, path } in &request.scope.paths {
        subtrees.push(Subtree { project: local.project(project)?, path: path.clone() });
    }
    if subtrees.is_empty() {
        subtrees = Subtree::roots(index.projects());
    }
    let mut linkers = HashMap::new();
    for Subtree { project, .. } in &subtrees {
        linkers.insert(project.name(), Linker::new(&project.source().links)?);
    }
    let lines = crate::follow::committed_lines(local, request)?;
    let outcome =
        History::new(&index).log(&subtrees, request, &lines, &mut notices, &mut |mut entry| {
            entry.links = linkers[&entry.project[..]].find(&entry.commit.message);
            if index.check_cancelled().is_ok() { sink(entry) } else { ControlFlow::Break(()) }
        });
    index.check_cancelled()?;
    let (total, failure) = match outcome {
        Err(srcdex_reader::Error::NoLog(cause)) => {
            (None, local.redact(|| Err::<(), _>((*cause).into())).err())
        }
        total => (total?, None),
    };
    Ok(LogEnd {
        summary: LogSummary { total, caveats: Caveats::default().with_notices(notices) },
        failure,
    })
}

pub(crate) fn commit(local: &Local, file: &FileRef) -> Result<LogEntry> {
    let revision = local.revision(file)?;
    let entry = revision.commit()?;
    let links = Linker::new(&revision.project().source().links)?.find(&entry.commit.message);
    Ok(LogEntry { links, ..entry })
}

pub(crate) fn diff(
    local: &Local,
    request: &DiffRequest,
    sink: Sink<'_, FileDiff>,
) -> Result<DiffSummary> {
    let to = local.revision(&request.to)?;
    let from = match &request.from {
        Some(name) => Some(to.resolve(name)?.id),
        None => to.first_parent()?,
    };

    let mut bytes_left = request.total_bytes.unwrap_or(usize::MAX);

    let mut highlighted = Vec::new();
    to.diff(from, request, |mut file| {
        let lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
        let bytes: usize = lines.map(|line| line.text.len() + size_of_val(line)).sum();
        match bytes_left.checked_sub(bytes + file.binary_patch.len()) {
            Some(left) => bytes_left = left,
            None => {
                file = FileDiff {
                    hunks: Vec::new(),
                    binary_patch: String::new(),
                    is_cut: true,
                    ..file
                }
            }
        }
        highlighted.extend(request.highlight.then(|| file.clone()));
        sink(file)
    })?;
    let sides = if highlighted.is_empty() {
        Vec::new()
    } else {
        local.files().view_sides(to, from, &highlighted)?
    };
    Ok(DiffSummary { from, to: to.id, repository: to.repository().to_vec(), sides })
}

pub(crate) fn blame(local: &Local, BlameRequest { file, lines }: &BlameRequest) -> Result<Blame> {
    let project = local.project(&file.project)?;
    let blame =
        |path| local.history().blame(project, path, file.revision.as_deref(), lines.clone());
    if file.revision.is_some() {
        return Ok(blame(&file.path)?);
    }
    let target = project.follow_links(&file.path)?;
    let blame = blame(target.as_ref().unwrap_or(&file.path))?;
    let gaps = local.index.stale_caveats(|name| name == file.project).gaps;
    Ok(Blame { caveats: Caveats { gaps, ..blame.caveats }, ..blame })
}
