//! Keeping one project's trouble from the others.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use srcdex_store::{Store, StoreWriter};

use super::{
    Progress, Update, UpdateSummary, availability, debris, known_projects, repair, update_all,
};
use crate::{Error, Result, StoreError, mirrors};

/// Why a project keeps the content that it had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Its name.
    pub project: String,
    /// What went wrong.
    pub reason: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "project {} was not updated: {}", self.project, self.reason)
    }
}

/// Builds or updates the index in `directory`. Searches see all of a project's update or none of
/// it. A project that cannot be read or fetched is no error, but one of the summary's failures.
pub fn update(directory: &Path, request: &Update, progress: &Progress) -> Result<UpdateSummary> {
    let unfetched = mirrors::fetch_due(directory, &request.mirrors)?;
    let mut summary = update_fetched(directory, request, progress)?;
    // That a mirror's folder is missing says less than why.
    summary.failures.retain(|own| unfetched.iter().all(|other| other.project != own.project));
    summary.failures.extend(unfetched);
    Ok(summary)
}

/// Like [`update`], with the mirrors as they are.
pub(crate) fn update_fetched(
    directory: &Path,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let (mut sound, mut failures) = (request.clone(), request.failures.clone());
    failures.extend(availability::failures(directory, &request.projects));
    sound.projects.retain(|project| failures.iter().all(|own| own.project != project.name));
    if sound.projects.is_empty() && sound.removals.is_empty() && !failures.is_empty() {
        return Ok(UpdateSummary { failures, ..UpdateSummary::default() });
    }
    let writer = StoreWriter::open(directory)?;
    if writer.follows_crash() {
        debris::remove_temporary_folders();
    }
    let known = known_projects(directory);
    let is_known = |name: &String| known.iter().any(|project| project.name == *name);
    if let Some(failure) = failures.iter().find(|own| request.rebuild && is_known(&own.project)) {
        return Err(Error::Request(format!("{failure}; {}", repair::REBUILD_ADVICE)));
    }
    let mut summary = match request.rebuild {
        true => repair::rebuild(&writer, &sound, progress)?,
        false => repair::around(&writer, &sound, progress, || isolated(&writer, &sound, progress))?,
    };
    summary.failures.append(&mut failures);
    summary.removed = request.removals.iter().filter(|name| is_known(name)).cloned().collect();

    let published = known_projects(directory);
    let mirrored = published.iter().filter(|project| project.remote.is_some());
    let wanted: HashSet<&str> = (mirrored.map(|project| &*project.name))
        .chain(request.mirrors.iter().map(|mirror| &*mirror.project))
        .collect();
    mirrors::remove_unwanted(&writer, |name| wanted.contains(name));
    Ok(summary)
}

fn isolated(writer: &StoreWriter, request: &Update, progress: &Progress) -> Result<UpdateSummary> {
    match together(writer, request, progress) {
        Err(error) if is_of_a_project(&error) && !request.projects.is_empty() => {
            one_by_one(writer, request.clone(), progress)
        }
        other => other,
    }
}

fn together(writer: &StoreWriter, request: &Update, progress: &Progress) -> Result<UpdateSummary> {
    let published = match Store::open(writer.directory()) {
        Err(StoreError::Missing(_)) => Store::default(),
        opened => opened?,
    };
    update_all(writer, published, request, progress)
}

fn is_of_a_project(error: &Error) -> bool {
    !matches!(error, Error::Store(_))
}

/// For when some project failed in the midst of an update, which does not tell which.
fn one_by_one(
    writer: &StoreWriter,
    mut request: Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let mut total = UpdateSummary::default();
    for project in std::mem::take(&mut request.projects) {
        let name = project.name.clone();
        request.projects = vec![project];
        match together(writer, &request, progress) {
            Ok(summary) => total.absorb(summary),
            Err(error) if is_of_a_project(&error) => {
                total.failures.push(Failure { project: name, reason: error.to_string() })
            }
            Err(error) => return Err(error),
        }
    }
    if total.projects.is_empty() && !request.removals.is_empty() {
        request.projects.clear();
        total.absorb(together(writer, &request, progress)?);
    }
    Ok(total)
}

impl UpdateSummary {
    fn absorb(&mut self, later: UpdateSummary) {
        self.projects.extend(later.projects);
        self.history.extend(later.history);
        self.files_read += later.files_read;
        self.bytes_read += later.bytes_read;
        self.blobs_added += later.blobs_added;
        for (shortfall, count) in later.shortfalls {
            *self.shortfalls.entry(shortfall).or_default() += count;
        }
        self.files_resumed += later.files_resumed;
        self.index_bytes = later.index_bytes;
    }
}
