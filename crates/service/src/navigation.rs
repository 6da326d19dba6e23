//! Requests about a name. Each makes a navigator on the request's scope and unsaved buffers.

use srcdex_api::navigation::*;
use srcdex_api::{Caveats, Error, ErrorKind, FileRef, ProjectPath, Result, Scope, Sink};
use srcdex_navigate::{Navigator, PeerCache, Target as NavigatorTarget};

use crate::Local;

const MAX_PATHS: usize = 1000;

pub(crate) fn definitions(local: &Local, request: &DefinitionRequest) -> Result<Resolution> {
    let limit = request.question.limit;
    let (resolution, caveats) = ask(local, &request.question, |navigator, subject| {
        let mut resolution = match request.declarations {
            true => navigator.declarations(subject, limit)?,
            false => navigator.definitions(subject, limit)?,
        };
        for symbol in resolution.symbols.iter().take(request.describe) {
            resolution.descriptions.push(navigator.describe(symbol)?);
        }
        Ok(resolution)
    })?;
    Ok(Resolution { caveats, ..resolution })
}

pub(crate) fn references(
    local: &Local,
    ReferenceRequest { question, roles }: &ReferenceRequest,
    sink: Sink<'_, Reference>,
) -> Result<ReferenceSummary> {
    let (summary, caveats) = ask(local, question, |navigator, subject| {
        Ok(navigator.references(
            subject,
            &use_filter(local, question)?,
            roles,
            question.limit,
            sink,
        )?)
    })?;
    Ok(ReferenceSummary { caveats, ..summary })
}

pub(crate) fn calls(local: &Local, request: &CallRequest) -> Result<CallTree> {
    let CallRequest { question, direction, depth } = request;
    if !(1..=CallRequest::MAX_DEPTH).contains(depth) {
        let max = CallRequest::MAX_DEPTH;
        return Err(ErrorKind::Invalid.with(format!("the depth must be from 1 to {max}")));
    }
    let (tree, caveats) = ask(local, question, |navigator, subject| {
        Ok(navigator.calls(
            subject,
            &use_filter(local, question)?,
            *direction,
            *depth,
            question.limit,
        )?)
    })?;
    Ok(CallTree { caveats, ..tree })
}

pub(crate) fn hierarchy(local: &Local, question: &Question) -> Result<Hierarchy> {
    let (hierarchy, caveats) = ask(local, question, |navigator, subject| {
        Ok(navigator.hierarchy(subject, question.limit)?)
    })?;
    Ok(Hierarchy { caveats: caveats.with_notices(hierarchy.caveats.notices), ..hierarchy })
}

pub(crate) fn call_paths(
    local: &Local,
    CallPathRequest { question, to }: &CallPathRequest,
) -> Result<CallTree> {
    let (tree, caveats) = ask(local, question, |navigator, from| {
        let goal = Question { target: to.clone(), ..question.clone() };
        let to = crate::target::locate(local, navigator, &goal)?;
        Ok(navigator.call_paths(from, &to, question.limit.min(MAX_PATHS))?)
    })?;
    Ok(CallTree { caveats, ..tree })
}

pub(crate) fn trace(local: &Local, request: &TraceRequest) -> Result<Trace> {
    navigate(local, &request.scope, &[], |navigator, notices| {
        let frames = navigator.trace(&request.text)?;
        let caveats = navigator.caveats(&NavigatorTarget::Name(String::new()))?;
        Ok(Trace { frames, caveats: caveats.with_notices(notices) })
    })
}

pub(crate) fn build_steps(local: &Local, file: &FileRef) -> Result<Vec<BuildStep>> {
    let project = local.indexed_project(file)?;
    let (_, info) = local.file(project, &file.path)?;
    let buffers = srcdex_navigate::Buffers::default();
    let peers = PeerCache::default();
    let navigator =
        Navigator::new(&local.index, vec![project], file.revision.as_deref(), &peers, &buffers);
    Ok(navigator.build_steps(&info.target)?)
}

pub(crate) fn symbols(local: &Local, request: &SymbolRequest) -> Result<Symbols> {
    navigate(local, &request.scope, &request.buffers, |navigator, notices| {
        let symbols = match &request.selection {
            SymbolSelection::File(file) => {
                // An unsaved buffer is current, however old the index is.
                let is_indexed = request.buffers.iter().all(|buffer| buffer.file != *file);
                let caveats = local.index.stale_caveats(|name| is_indexed && name == file.project);
                Symbols { symbols: navigator.outline(file)?, is_cut: false, caveats }
            }
            SymbolSelection::Matching { text, limit } => {
                let caveats = navigator.caveats(&NavigatorTarget::Name(text.clone()))?;
                Symbols { caveats, ..navigator.symbols(text, *limit)? }
            }
        };
        Ok(Symbols { caveats: symbols.caveats.with_notices(notices), ..symbols })
    })
}

/// The question's filter. A project or path that does not exist is an error, and no empty answer.
fn use_filter(local: &Local, question: &Question) -> Result<UseFilter> {
    for place in question.uses.paths.iter().filter(|place| !local.leaves_to_peers(&place.project)) {
        let project = local.indexed_project(&place.at(question.scope.revision.as_deref()))?;
        if project.find(&place.path)?.is_none() && !project.has_folder(&place.path)? {
            return Err(not_in_index(place));
        }
    }
    Ok(question.uses.clone())
}

pub(crate) fn not_in_index(place: &ProjectPath) -> Error {
    ErrorKind::NotFound.with(format!("{place} is not in the index"))
}

/// Runs `answer` on the question's target, and finds what may be missing from its result.
fn ask<T>(
    local: &Local,
    question: &Question,
    answer: impl FnOnce(&Navigator<'_>, &NavigatorTarget) -> Result<T>,
) -> Result<(T, Caveats)> {
    navigate(local, &question.scope, &question.buffers, |navigator, notices| {
        let subject = crate::target::locate(local, navigator, question)?;
        let answer = answer(navigator, &subject)?;
        Ok((answer, navigator.caveats(&subject)?.with_notices(notices)))
    })
}

/// Gives `run` a navigator, and the notices about the scope.
fn navigate<T>(
    local: &Local,
    scope: &Scope,
    unsaved: &[Buffer],
    run: impl FnOnce(&Navigator<'_>, Vec<String>) -> Result<T>,
) -> Result<T> {
    let selection = local.select(scope);
    let projects = match local.peers {
        Some(_) => local.projects_of_shard(&selection.index, scope)?,
        None => local.projects_in(&selection.index, scope)?,
    };
    let peers = local.peers.as_deref().map(|peers| PeerCache::new(peers)).unwrap_or_default();
    // They are taken out, so that no lock is held while the request runs or is paused.
    let mut buffers = std::mem::take(&mut *local.buffers.lock());
    buffers.update(&local.index, &peers, unsaved)?;
    let navigator =
        Navigator::new(&local.index, projects, scope.revision.as_deref(), &peers, &buffers);
    let outcome = run(&navigator, selection.notices);
    drop(navigator);
    *local.buffers.lock() = buffers;
    outcome
}
