//! Drafts: updates that only this process sees.
//!
//! A draft needs neither the writer's lock nor a sync, so it takes a few milliseconds, whatever
//! other writers do. It reads no commits: its catalog only says where they are missing.

use std::sync::Arc;

use srcdex_api::Failure;
use srcdex_reader::Result;
use srcdex_store::{ProjectSource, Store, StoreWriter};

use super::budget::Budget;
use super::failures::with_failures;
use super::{Cause, IndexedCode, Progress, Update, UpdateSummary, availability, folder_id};
use super::{in_thread_pool, index_code};
use crate::history;

/// The state that `request` would make of `base`. A project that cannot be read keeps its content,
/// and is among the summary's failures.
pub(crate) fn draft(base: &Arc<Store>, request: &Update) -> Result<(Store, UpdateSummary)> {
    let mut unavailable = availability::failures(&base.directory, &request.projects);
    unavailable.retain(|failure| !was_emptied(base, &request.projects, failure));
    let mut available = Update { cause: Cause::Query, ..request.clone() };
    available.retain(|name| unavailable.iter().all(|failure| failure.project != name));
    let failures = [request.failures.clone(), unavailable].concat();

    let budget = Budget::new(request.threads, request.memory);
    in_thread_pool(budget, || {
        let writer = StoreWriter::draft(base);
        let IndexedCode { manifest, summary, history_jobs } =
            index_code(&writer, base, &available, budget, &Progress::default())?;
        let manifest = with_failures(manifest, request, &failures);
        let catalog = history::with_current_heads(
            &base.directory,
            base.history.catalog()?,
            &manifest,
            &history_jobs,
        );
        let mut store = writer.open_draft(base, manifest)?;
        if let Some(catalog) = catalog {
            store.history = store.history.with_catalog(catalog);
        }
        Ok((store, UpdateSummary { failures, ..summary }))
    })
}

/// Whether the project's folder is the very one that was indexed, so that its files were deleted,
/// and not unmounted. An update does not rely on this, since it would lose the content for good.
fn was_emptied(base: &Store, projects: &[ProjectSource], failure: &Failure) -> bool {
    let has_failed = |project: &&ProjectSource| project.name == failure.project;
    let indexed = base.manifest.projects.iter().map(|entry| &entry.source).find(has_failed);
    indexed.zip(projects.iter().find(has_failed)).is_some_and(|(indexed, project)| {
        let id = folder_id(&project.root);
        id.is_some() && id == indexed.folder_id && project.root.read_dir().is_ok()
    })
}
