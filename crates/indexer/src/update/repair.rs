//! Repairing a damaged index. Intact files stay, and the projects that used damaged ones are read
//! again. The damaged state stays published until the repair has succeeded.

use std::collections::HashSet;
use std::path::Path;

use srcdex_reader::{Error, Result};
use srcdex_store::history::Catalog;
use srcdex_store::{Error as StoreError, Manifest, ProjectSource, StateCache, Store, StoreWriter};

use super::{Progress, Update, UpdateSummary, availability, indexed_projects, update_all};

/// What to do about a project that cannot be read for a rebuild.
pub(super) const REBUILD_ADVICE: &str =
    "a rebuild would lose it, so mend that or drop it with --remove";

fn is_damage(error: &Error) -> bool {
    matches!(error, Error::Store(StoreError::Damaged { .. }))
}

/// Runs `update`. If the index is marked or found to be damaged, runs `request` as a repair instead.
pub(super) fn run_with_repair(
    writer: &StoreWriter,
    request: &Update,
    progress: &Progress,
    update: impl FnOnce() -> Result<UpdateSummary>,
) -> Result<UpdateSummary> {
    let try_repair = || repair(writer, request, progress).transpose();
    let suspected =
        writer.may_be_damaged(request.checks_all_files(writer)).then(try_repair).flatten();
    let outcome = suspected.unwrap_or_else(|| match update() {
        Err(error) if is_damage(&error) => try_repair().unwrap_or(Err(error)),
        other => other,
    });
    match outcome {
        // The checksums do not show which files are damaged, so none can be kept.
        Err(damage) if is_damage(&damage) => rebuild(writer, request, progress)
            .map(|summary| UpdateSummary { repaired: Some(damage.to_string()), ..summary }),
        other => other,
    }
}

/// Reads every project again, and keeps nothing that was ever published.
pub(super) fn rebuild(
    writer: &StoreWriter,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let directory = writer.directory();
    let mut projects = indexed_projects(directory);
    let replaced = request.replaced();
    projects.retain(|project| !replaced.contains(&project.name[..]));
    if let Some(failure) = availability::failures(directory, &projects).first() {
        return Err(Error::Request(format!("{failure}; {REBUILD_ADVICE}")));
    }
    let mut blank = Store::default();
    // Files from this number on were never published, so an interrupted rebuild may reuse them.
    blank.manifest.next_number = match Store::read_manifest(directory) {
        Ok(published) => published.next_number,
        Err(StoreError::Missing(_)) => 0,
        Err(_) => u32::MAX,
    };
    replace(writer, blank, projects, request, progress)
}

/// Publishes `base`, with `others` and the projects of `request` read in full.
fn replace(
    writer: &StoreWriter,
    base: Store,
    mut others: Vec<ProjectSource>,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    others.extend(request.projects.iter().cloned());
    let request = Update { projects: others, touched: Default::default(), ..request.clone() };
    update_all(writer, base, &request, progress).inspect(|_| writer.clear_damage_mark())
}

/// Checks every file. If some are damaged, runs `request` without them. Otherwise returns `None`.
fn repair(
    writer: &StoreWriter,
    request: &Update,
    progress: &Progress,
) -> Result<Option<UpdateSummary>> {
    let directory = writer.directory();
    let mut errors = match crate::verify(directory) {
        Ok(verification) => verification.errors,
        Err(Error::Store(StoreError::Missing(_))) => Vec::new(),
        Err(Error::Store(error)) => vec![error],
        Err(error) => return Err(error),
    };
    if let Some(other) =
        errors.iter().position(|error| !matches!(error, StoreError::Damaged { .. }))
    {
        return Err(errors.swap_remove(other).into());
    }
    // No manifest names the settings file. The code that plans an update rewrites it.
    let settings = srcdex_store::settings_path(directory);
    errors.retain(|error| !matches!(error, StoreError::Damaged { path, .. } if *path == settings));
    let damage = match &errors[..] {
        [] => {
            writer.clear_damage_mark();
            return Ok(None);
        }
        [only] => only.to_string(),
        [first, ..] => format!("{first} (the first of {} damaged files)", errors.len()),
    };
    let damaged = errors.iter().filter_map(StoreError::damaged_number).collect();
    let mut manifest = match Store::read_manifest(directory) {
        Err(StoreError::Damaged { .. }) => Manifest::default(),
        read => read?,
    };
    drop_code(directory, &mut manifest, &damaged)?;
    let mut others = indexed_projects(directory);
    let replaced = request.replaced();
    others.retain(|project| !replaced.contains(&project.name[..]));
    let (kept, lost): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|project| manifest.project(&project.name).is_some());
    if let Some(failure) = availability::failures(directory, &lost).first() {
        let advice = "a repair would lose it, so mend that or drop it with --remove";
        return Err(Error::Request(format!("{damage}, and {failure}; {advice}")));
    }

    let catalog = drop_history(writer, &mut manifest, &damaged)?;
    let mut without_history = kept;
    without_history
        .retain(|project| !project.no_history && catalog.checkouts(&project.name).is_none());
    // An unavailable project keeps its code, and searches say that its history is not indexed yet.
    let unavailable = availability::failures(directory, &without_history);
    without_history
        .retain(|project| unavailable.iter().all(|failure| failure.project != project.name));
    let base = StateCache::default().open_files(directory, manifest)?;
    let summary = replace(writer, base, [lost, without_history].concat(), request, progress)?;
    Ok(Some(UpdateSummary { repaired: Some(damage), ..summary }))
}

/// Takes the `damaged` segments out of `manifest`, and the projects that need any damaged file.
fn drop_code(directory: &Path, manifest: &mut Manifest, damaged: &HashSet<u32>) -> Result<()> {
    manifest.segments.retain(|segment| !damaged.contains(&segment.number));
    let mut projects = std::mem::take(&mut manifest.projects);
    projects
        .retain(|project| project.snapshots.iter().all(|state| !damaged.contains(&state.number)));
    let store = StateCache::default()
        .open_files(directory, Manifest { projects, ..Manifest::default() })?;
    let mut snapshots = store.snapshots.iter();
    for project in &store.manifest.projects {
        let mut is_intact = true;
        for snapshot in snapshots.by_ref().take(project.snapshots.len()) {
            is_intact &= snapshot.links()?.all(|links| !damaged.contains(&links.segment));
        }
        manifest.projects.extend(is_intact.then(|| project.clone()));
    }
    Ok(())
}

/// Gives `manifest` a catalog without the repositories that have `damaged` files, and without the
/// projects of those.
fn drop_history(
    writer: &StoreWriter,
    manifest: &mut Manifest,
    damaged: &HashSet<u32>,
) -> Result<Catalog> {
    manifest.history.take_if(|number| damaged.contains(number));
    let mut catalog =
        Catalog::clone(&*writer.cache().catalog(writer.directory(), manifest.history)?);
    let lost = catalog
        .repositories
        .extract_if(.., |stored| stored.files.iter().any(|file| damaged.contains(&file.number)));
    let lost: Vec<_> = lost.map(|stored| stored.storage).collect();
    if !lost.is_empty() {
        catalog.projects.retain(|project| {
            project.checkouts.iter().all(|checkout| !lost.contains(&checkout.storage))
        });
        manifest.history = Some(catalog.write(writer)?);
    }
    Ok(catalog)
}
