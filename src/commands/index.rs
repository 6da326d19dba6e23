//! `srcdex index`

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use srcdex_indexer::configuration::suggestion;
use srcdex_indexer::{Indexing, Location, Plan, Progress, Update, UpdateSummary, WatchEvent};
use srcdex_reader::{Error, Index};
use srcdex_store::Error as StoreError;

use super::{Outcome, progress, summary};
use crate::output::warn;

const LOCKED_RETRY: Duration = Duration::from_millis(20);
/// A wait for the lock is mentioned after this long.
const QUIET_WAIT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    indexing: Indexing,
    /// Remove this project from the index, and update nothing (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["watch", "folder", "config", "rebuild", "reset", "replace", "exclude"])]
    remove: Vec<String>,
}

pub fn run(location: &Location, arguments: Arguments) -> Result<Outcome> {
    if !arguments.remove.is_empty() {
        return remove(location, arguments.remove);
    }
    let plan = Arc::new(Plan::new(location, arguments.indexing)?);
    let outcome = match run_update(&plan.directory, &plan.first_request()?)
        .inspect(|_| plan.warn_of_unused_settings())
    {
        // The watch waits for the lock, and then updates the index.
        Err(Error::Store(StoreError::Locked { .. })) if plan.watches() => Outcome::Found,
        outcome => outcome?,
    };
    if plan.watches() {
        // Ctrl-C kills the process, which is safe for the index at any moment.
        plan.watch().run(&AtomicBool::new(false), &mut |event| {
            if matches!(event, WatchEvent::Updated(_)) {
                plan.warn_of_unused_settings();
            }
            summary::log_event(&event);
        });
    }
    Ok(outcome)
}

/// Shows the update's progress and its summary. It has failed if any project has.
fn run_update(directory: &Path, request: &Update) -> srcdex_reader::Result<Outcome> {
    let started = Instant::now();
    let progress = &Progress::default();
    let update = || update_in_turn(directory, request, progress);
    let summary = progress::show_during(progress, std::io::stderr().is_terminal(), update)?;
    if !summary.projects.is_empty() || !summary.removed.is_empty() {
        summary::print(&summary, directory, started.elapsed());
    }
    summary.failures.iter().for_each(warn);
    Ok(if summary.failures.is_empty() { Outcome::Found } else { Outcome::Failed })
}

/// Waits for the updates that queries and watches cause, since the user cannot foresee those.
fn update_in_turn(
    directory: &Path,
    request: &Update,
    progress: &Progress,
) -> srcdex_reader::Result<UpdateSummary> {
    let mut mention_at = Some(Instant::now() + QUIET_WAIT);
    loop {
        match srcdex_indexer::update(directory, request, progress) {
            Err(Error::Store(busy @ StoreError::Locked { is_background: true, .. })) => {
                // Asking ends a watcher that is hung, which frees the lock.
                srcdex_resident::status(directory);
                if mention_at.take_if(|time| Instant::now() >= *time).is_some() {
                    warn(format!("waiting, since {busy}"));
                }
                std::thread::sleep(LOCKED_RETRY);
            }
            outcome => return outcome,
        }
    }
}

fn remove(location: &Location, removals: Vec<String>) -> Result<Outcome> {
    let directory = location.find_index(None)?;
    match Index::open(&directory) {
        Ok(_) | Err(Error::Store(StoreError::Damaged { .. })) => {}
        Err(error) => return Err(error.into()),
    }
    let projects = srcdex_indexer::indexed_projects(&directory);
    for name in &removals {
        let names = projects.iter().map(|project| &*project.name);
        let exists = names.clone().any(|project| project == name);
        ensure!(exists, "`{name}` is no project{}", suggestion(name, names));
    }
    let request = Update { removals, ..Update::default() };
    let outcome = run_update(&directory, &request)?;
    for project in projects.iter().filter(|project| request.removals.contains(&project.name)) {
        let home = if project.listed { &project.configuration } else { project.source_folder() };
        if project.listed || project.discovered {
            let name = &project.name;
            let home = home.display();
            warn(format!("{name} comes back with the next update, if it is still in {home}"));
        }
    }
    Ok(outcome)
}
