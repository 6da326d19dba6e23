//! Splitting an update of many new projects, so that the first are searchable before the last are read.

use std::collections::HashSet;
use std::path::Path;

use srcdex_api::Failure;
use srcdex_reader::Result;

use super::{Cause, Update, UpdateSummary};

const FIRST_BATCH: usize = 64;
/// Each batch is this many times the last, since publishing costs more as the index grows.
const GROWTH: usize = 4;
const MAX_BATCH: usize = 2048;

/// Gives `update` the parts of `request` in turn. Each names the later projects as waiting, so that
/// no answer lacks them in silence.
pub(crate) fn in_batches(
    directory: &Path,
    request: &Update,
    update: impl Fn(&Update) -> Result<UpdateSummary>,
) -> Result<UpdateSummary> {
    if request.projects.len() <= FIRST_BATCH || request.rebuild || request.cause == Cause::Query {
        return update(request);
    }
    let manifest = request.cache.manifest(directory).unwrap_or_default();
    let mut batch = request.clone();
    let mut waiting = Vec::from_iter(
        batch.projects.extract_if(.., |project| manifest.project(&project.name).is_none()),
    );
    let mut size = FIRST_BATCH;
    let mut total = UpdateSummary::default();
    loop {
        batch.projects.extend(waiting.drain(..size.min(waiting.len())));
        let pending = waiting.iter().map(|project| Failure {
            project: project.name.clone(),
            reason: Failure::WAITING.to_owned(),
        });
        batch.failures.extend(pending);
        batch.postpone_merging = request.postpone_merging || !waiting.is_empty();
        let mut summary = update(&batch)?;
        if waiting.is_empty() {
            total.merge(summary);
            return Ok(total);
        }
        let later = HashSet::<&String>::from_iter(waiting.iter().map(|project| &project.name));
        summary.failures.retain(|failure| !later.contains(&failure.project));
        total.merge(summary);
        batch =
            Update { projects: Vec::new(), removals: Vec::new(), failures: Vec::new(), ..batch };
        size = MAX_BATCH.min(size * GROWTH);
    }
}
