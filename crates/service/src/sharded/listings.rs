//! Lists that are joined from several shards, or read from the map: projects, paths and completions.

use std::cmp::Reverse;
use std::sync::Arc;

use srcdex_api::completion::*;
use srcdex_api::files::*;
use srcdex_api::layout::Layout;
use srcdex_api::status::*;
use srcdex_api::{Budget, Caveats, Failure, Result, Scope, Service};
use srcdex_reader::layout::source_trees;
use srcdex_search::Words;

use super::Sharded;
use super::fanout::{Fanout, UNREACHABLE};
use super::map::{Entry, Part, Readable};
use crate::status::{describe_project, redact_trees};

fn describe(readable: &Readable, Entry { record, .. }: &Entry) -> ProjectInfo {
    describe_project(&record.source, record.files, record.checked_at, &readable.grant)
}

/// The failures that go with `scope`. Its paths do not narrow them.
fn failures(readable: &Readable, scope: &Scope) -> Vec<Failure> {
    let names_none = scope.projects.is_empty() && scope.groups.is_empty();
    readable.failures((!names_none).then(|| readable.select(scope)).as_ref())
}

/// Only a revision needs the shards.
pub(super) fn projects(service: &Sharded, scope: &Scope) -> Result<Projects> {
    let readable = &*service.readable;
    let selection = readable.select_by_paths(scope)?;
    let mut projects = match scope.revision {
        None => Vec::from_iter(selection.entries.iter().map(|entry| describe(readable, entry))),
        Some(_) => service.run(|fanout| {
            let answers = fanout.each_with_revision(
                &fanout.parts(&selection, scope),
                scope,
                |shard, scope| shard.projects(&scope),
            )?;
            Ok(answers.into_iter().flat_map(|answer| answer.projects).collect())
        })?,
    };
    projects.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Projects {
        projects,
        failures: failures(readable, scope),
        caveats: Caveats::default().with_notices(selection.notices),
    })
}

pub(super) fn find_projects(readable: &Readable, query: &ProjectQuery) -> ProjectPage {
    let entries = Vec::from_iter(readable.entries());
    crate::status::find_projects(
        &entries,
        |entry| &entry.record.source,
        |entry| describe(readable, entry),
        query,
    )
}

pub(super) fn entries_in<'a>(service: &'a Sharded, scope: &'a Scope) -> Result<Vec<&'a Entry>> {
    let readable = &*service.readable;
    if scope.revision.is_none() {
        return Ok(readable.select_by_paths(scope)?.entries);
    }
    let with_revision = projects(service, scope)?.projects;
    Ok(with_revision.iter().filter_map(|project| readable.entry(&project.name)).collect())
}

pub(super) fn layout(service: &Sharded, scope: &Scope) -> Result<Layout> {
    let readable = &*service.readable;
    let trees =
        source_trees(entries_in(service, scope)?.into_iter().map(|entry| &entry.record.source));
    Ok(Layout {
        trees: redact_trees(Arc::new(trees), &readable.grant),
        failures: failures(readable, scope),
    })
}

/// A list of projects is most wanted when a shard is missing, so it names those among its failures.
pub(super) fn status(service: &Sharded, request: &StatusRequest) -> Result<Status> {
    let scope = &request.scope;
    let allows_partial = service.budget.allows_partial || scope.paths.is_empty();
    let service =
        Sharded { budget: Budget { allows_partial, ..service.budget.clone() }, ..service.clone() };
    let readable = &*service.readable;
    let selection = readable.select_by_paths(scope)?;
    let everything = Scope::default();
    service.run(|fanout| {
        let mut parts = fanout.parts(&selection, scope);
        if request.contents
            && readable.grant.reads_all()
            && scope.paths.is_empty()
            && scope.revision.is_none()
        {
            // The size is that of the whole index.
            let mut others = fanout.parts(&readable.select(&everything), &everything);
            others.retain(|other| parts.iter().all(|part| part.shard != other.shard));
            parts.extend(others.into_iter().map(|other| Part { scope: Scope::nothing(), ..other }));
        }
        let answers = fanout.each_with_revision(&parts, scope, |shard, scope| {
            shard.status(&StatusRequest { scope, contents: request.contents })
        })?;

        let mut total = Status {
            storage: None,
            projects: Vec::new(),
            failures: readable.waiting(&selection).to_vec(),
        };
        for Status { storage, projects, failures } in answers {
            total.projects.extend(projects);
            total.failures.extend(failures);
            let Some(storage) = storage else { continue };
            let sum = total.storage.get_or_insert(Storage {
                directory: None,
                bytes: 0,
                segments: 0,
                format: storage.format,
            });
            sum.bytes += storage.bytes;
            sum.segments += storage.segments;
        }
        let skipped = selection.entries.iter().filter(|entry| fanout.is_skipped(entry.shard));
        total.failures.extend(skipped.map(|entry| Failure {
            project: entry.name().to_owned(),
            reason: UNREACHABLE.to_owned(),
        }));
        total.projects.sort_by(|a, b| a.project.name.cmp(&b.project.name));
        total.failures.sort_by(|a, b| a.project.cmp(&b.project));
        Ok(total)
    })
}

/// The folder whose entries are the projects.
pub(super) fn top_folder(fanout: &Fanout<'_>, request: &FolderRequest) -> Result<Folder> {
    let everything = Scope::default();
    let selection = fanout.readable.select(&everything);
    let mut entries = Vec::new();
    let mut caveats = Caveats::default();
    for folder in
        fanout.each(&fanout.parts(&selection, &everything), |shard, _| shard.folder(request))?
    {
        entries.extend(folder.entries);
        caveats.merge(folder.caveats);
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Folder { entries, caveats: fanout.complete(caveats, &selection) })
}

pub(super) fn find_paths(fanout: &Fanout<'_>, request: &FindRequest) -> Result<FoundPaths> {
    let selection = fanout.readable.select_by_paths(&request.scope)?;
    let parts = fanout.parts(&selection, &request.scope);
    let mut all = FoundPaths { best: Vec::new(), total: 0, caveats: Caveats::default() };
    for found in fanout.each_with_revision(&parts, &request.scope, |shard, scope| {
        shard.find_paths(&FindRequest { scope, ..request.clone() })
    })? {
        all.best.extend(found.best);
        all.total += found.total;
        all.caveats.merge(found.caveats);
    }
    all.best.sort_by_cached_key(|PathMatch { file, score, .. }| {
        (Reverse(*score), file.path.len(), file.clone())
    });
    all.best.truncate(request.limit);
    Ok(FoundPaths { caveats: fanout.complete(all.caveats, &selection), ..all })
}

/// Each shard offers its most common words, so one that is fairly common in all may be missed.
pub(super) fn complete(fanout: &Fanout<'_>, request: &CompletionRequest) -> Result<Completions> {
    let selection = fanout.readable.select(&request.scope);
    let within = |scope| CompletionRequest { scope, ..request.clone() };
    let mut all = fanout.service.empty().complete(&within(Scope::default()))?;
    let answers = fanout.each(&fanout.parts(&selection, &Scope::default()), |shard, scope| {
        shard.complete(&within(scope))
    })?;

    let mut values = Vec::new();
    let mut words = Vec::new();
    for Completions { choices, is_partial, .. } in answers {
        let of_kind = |kind| choices.iter().filter(move |choice| choice.kind == kind);
        values.extend(of_kind(CompletionKind::Value).map(|choice| choice.text.clone()));
        words.push(Words {
            words: of_kind(CompletionKind::Word)
                .map(|choice| (choice.text.clone(), choice.count))
                .collect(),
            is_partial,
        });
    }
    // The fields and their fixed values are those of any index.
    values.retain(|value| all.choices.iter().all(|choice| choice.text != *value));
    values.sort();
    values.dedup();
    let Words { words, is_partial } = Words::merge(words, false);
    all.choices.extend(values.into_iter().map(|text| Completion {
        text,
        kind: CompletionKind::Value,
        count: 0,
    }));
    all.choices.extend(words.into_iter().map(|(text, count)| Completion {
        text,
        kind: CompletionKind::Word,
        count,
    }));
    all.choices.truncate(request.limit);
    all.is_partial =
        is_partial || selection.entries.iter().any(|entry| fanout.is_skipped(entry.shard));
    Ok(all)
}
