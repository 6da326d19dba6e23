//! Running an update so that one project's failure does not stop the others.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use srcdex_api::Failure;
use srcdex_reader::mirrors::fetch_error;
use srcdex_reader::{Error, Result};
use srcdex_store::{
    Error as StoreError, Manifest, ProjectSource, Store, StoreWriter, read_project_list,
};

use super::{
    Cause, Progress, Update, UpdateSummary, availability, in_batches, repair, temp_folders,
    update_all,
};
use crate::mirrors::{self, Mirror};

/// The prefix of the reason for a project that is hidden from readers.
const WITHHELD: &str = "it is hidden until an update applies its new exclusions";

/// Builds or updates the index in `directory`. Searches see all of a project's update or none of
/// it. A project that cannot be read or fetched is not an error, but one of the summary's failures.
pub fn update(directory: &Path, request: &Update, progress: &Progress) -> Result<UpdateSummary> {
    in_batches(directory, request, |batch| fetch_and_update(directory, batch, progress))
}

fn names_in(failures: &[Failure]) -> HashSet<&str> {
    failures.iter().map(|failure| &failure.project[..]).collect()
}

fn fetch_and_update(
    directory: &Path,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let requested = request.replaced();
    let is_due = |mirror: &&Mirror| {
        !request.postpone_fetching
            && requested.contains(&mirror.project[..])
            && mirror.is_due(directory)
    };
    let due: Vec<&Mirror> = request.mirrors.iter().filter(is_due).collect();
    if due.is_empty() {
        return update_fetched(directory, request, progress);
    }
    srcdex_store::ensure_index(directory)?;
    // The other projects do not wait for a slow server. A rebuild needs them all at once.
    let due_names = HashSet::<&String>::from_iter(due.iter().map(|mirror| &mirror.project));
    let is_fetched = |project: &ProjectSource| due_names.contains(&project.name);
    let (fetched, others): (Vec<_>, Vec<_>) =
        request.projects.iter().cloned().partition(is_fetched);
    let mut summary = UpdateSummary::default();
    let mut remaining = request.clone();
    if !request.rebuild && !others.is_empty() {
        summary =
            update_fetched(directory, &Update { projects: others, ..remaining.clone() }, progress)?;
        remaining =
            Update { projects: fetched, removals: Vec::new(), failures: Vec::new(), ..remaining };
    }
    let unfetched = mirrors::fetch_all(directory, &due)?;
    summary.merge(update_fetched(directory, &remaining, progress)?);
    let unfetched_names = names_in(&unfetched);
    summary.failures.retain(|failure| !unfetched_names.contains(&failure.project[..]));
    summary.failures.extend(unfetched);
    Ok(summary)
}

/// Like [`update`], but fetches no mirror.
pub(crate) fn update_fetched(
    directory: &Path,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let mut available = request.clone();
    let mut failures = request.failures.clone();
    let uncopied = available.projects.extract_if(.., |project| mirrors::lacks_copy(project));
    failures.extend(uncopied.map(|project| Failure {
        reason: fetch_error(&project).unwrap_or_else(|| Failure::FETCHING.to_owned()),
        project: project.name,
    }));
    failures.extend(availability::failures(directory, &available.projects));
    let failed = names_in(&failures);
    available.projects.retain(|project| !failed.contains(&project.name[..]));
    let mut summary = UpdateSummary::default();
    let mut writer = None;
    if !available.projects.is_empty() || !available.removals.is_empty() || failures.is_empty() {
        let opened = open_writer(directory, request)?;
        summary = match update_available(&opened, &available, &failures, progress) {
            Err(error @ Error::Store(StoreError::Io { .. })) => {
                failures.extend(available.projects.iter().map(|project| Failure {
                    project: project.name.clone(),
                    reason: error.to_string(),
                }));
                // A disk that is too full for the update may still take a manifest.
                let _ = record_failures(directory, Some(opened), request, &failures);
                return Err(error);
            }
            other => other?,
        };
        writer = Some(opened);
    }
    summary.failures.append(&mut failures);
    // A mirror whose fetch fails is indexed as it was fetched last.
    for project in &available.projects {
        if let Some(reason) = fetch_error(project) {
            summary.failures.push(Failure { project: project.name.clone(), reason });
        }
    }
    record_failures(directory, writer, request, &summary.failures)?;
    summary.failures.retain(|failure| !failure.is_pending());
    Ok(summary)
}

fn open_writer(directory: &Path, request: &Update) -> srcdex_store::Result<StoreWriter> {
    match request.cause {
        Cause::User => StoreWriter::open(directory, &request.cache),
        Cause::Query if !srcdex_store::holds_index(directory) => {
            Err(StoreError::Missing(directory.to_owned()))
        }
        Cause::Query => StoreWriter::open_in_background(directory, &request.cache),
        Cause::Watch => srcdex_store::create_private(directory)
            .and_then(|()| StoreWriter::open_in_background(directory, &request.cache)),
    }
}

/// Records in the manifest which projects of `request` are stale, so that searches can warn of it.
fn record_failures(
    directory: &Path,
    writer: Option<StoreWriter>,
    request: &Update,
    failures: &[Failure],
) -> Result<()> {
    let would_change = |old: Manifest| with_failures(old.clone(), request, failures) != old;
    if !request.cache.manifest(directory).is_ok_and(would_change) {
        return Ok(());
    }
    let writer = writer.map_or_else(|| open_writer(directory, request), Ok)?;
    let manifest = with_failures(writer.manifest()?, request, failures);
    Ok(writer.publish(manifest).inspect_err(|_| writer.discard_unpublished())?)
}

pub(super) fn with_failures(
    mut manifest: Manifest,
    request: &Update,
    failures: &[Failure],
) -> Manifest {
    for name in request.projects.iter().map(|project| &project.name).chain(&request.removals) {
        manifest.failures.remove(name);
        manifest.withheld.remove(name);
    }
    // Which files of a project are wanted, whether or not it can be updated.
    let requested = request.projects.iter().map(|project| (&project.name, &project.selection));
    let selections: HashMap<_, _> = request.unapplied.iter().chain(requested).collect();
    for Failure { project: name, reason } in failures {
        let is_withheld = match (manifest.project(name), selections.get(name)) {
            (Some(stored), Some(wanted)) => !stored.source.selection.hides_as_much_as(wanted),
            _ => manifest.withheld.contains(name),
        };
        if is_withheld {
            manifest.withheld.insert(name.clone());
            manifest.failures.insert(name.clone(), format!("{WITHHELD}: {reason}"));
        } else {
            manifest.withheld.remove(name);
            manifest.failures.insert(name.clone(), reason.clone());
        }
    }
    manifest
}

/// Runs `request`, from which the projects in `failures` have been removed.
fn update_available(
    writer: &StoreWriter,
    request: &Update,
    failures: &[Failure],
    progress: &Progress,
) -> Result<UpdateSummary> {
    let directory = writer.directory();
    if writer.follows_crash() {
        temp_folders::remove_orphaned();
    }
    let manifest = writer.manifest().map_err(|_| read_project_list(directory).unwrap_or_default());
    let is_indexed = |name: &String| match &manifest {
        Ok(manifest) => manifest.project(name).is_some(),
        Err(listed) => listed.iter().any(|project| project.name == *name),
    };
    if let Some(failure) =
        failures.iter().find(|failure| request.rebuild && is_indexed(&failure.project))
    {
        return Err(Error::Request(format!("{failure}; {}", repair::REBUILD_ADVICE)));
    }
    let mut summary = match request.rebuild {
        true => repair::rebuild(writer, request, progress)?,
        false => repair::run_with_repair(writer, request, progress, || {
            update_isolated(writer, request, progress)
        })?,
    };
    summary.removed = request.removals.iter().filter(|name| is_indexed(name)).cloned().collect();

    let Ok(published) = writer.manifest() else { return Ok(summary) };
    let mirrored = published
        .projects
        .iter()
        .map(|entry| &entry.source)
        .filter(|project| project.remote.is_some());
    let Ok(catalog) = writer.cache().catalog(directory, published.history) else {
        return Ok(summary);
    };
    let checkouts = catalog.projects.iter().flat_map(|project| &project.checkouts);
    let copied = checkouts.filter(|checkout| checkout.system == srcdex_vcs::System::Subversion);
    let wanted: HashSet<String> = (mirrored.map(ProjectSource::mirror_name))
        .chain(copied.filter_map(|checkout| {
            Some(checkout.storage.file_name()?.to_string_lossy().into_owned())
        }))
        .chain(request.mirrors.iter().map(|mirror| mirror.name.clone()))
        .collect();
    mirrors::remove_unwanted(writer, |name| wanted.contains(name));
    Ok(summary)
}

fn update_isolated(
    writer: &StoreWriter,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    match update_together(writer, request, progress) {
        Err(error) if is_project_error(&error) && !request.projects.is_empty() => {
            update_in_halves(writer, request.clone(), progress)
        }
        other => other,
    }
}

fn update_together(
    writer: &StoreWriter,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let published = match writer.published() {
        Err(StoreError::Missing(_)) => Store::default(),
        opened => opened?,
    };
    update_all(writer, published, request, progress)
}

fn is_project_error(error: &Error) -> bool {
    !matches!(error, Error::Store(_))
}

/// The fallback after a joint update failed, since its error does not name the project.
fn update_in_halves(
    writer: &StoreWriter,
    mut request: Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let projects = std::mem::take(&mut request.projects);
    let (first, second) = projects.split_at(projects.len() / 2);
    let mut total = UpdateSummary::default();
    for half in [first, second].into_iter().filter(|half| !half.is_empty()) {
        request.projects = half.to_vec();
        match (update_together(writer, &request, progress), half) {
            (Ok(summary), _) => total.merge(summary),
            (Err(error), _) if !is_project_error(&error) => return Err(error),
            (Err(error), [only]) => total
                .failures
                .push(Failure { project: only.name.clone(), reason: error.to_string() }),
            (Err(_), _) => total.merge(update_in_halves(writer, request.clone(), progress)?),
        }
    }
    if total.projects.is_empty() && !request.removals.is_empty() {
        request.projects.clear();
        total.merge(update_together(writer, &request, progress)?);
    }
    Ok(total)
}
