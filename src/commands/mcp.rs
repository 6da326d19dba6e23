//! `srcdex mcp`

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use srcdex_engine::{Index, Interrupt, Project, Published, WatchEvent};
use srcdex_mcp::{Call, Failure, Paths, Place};

use super::{Outcome, index};
use crate::location::Location;
use crate::plan::{Indexing, Plan};
use crate::viewpoint::Viewpoint;

/// How long a call waits for the first update. Clients commonly give up after a minute.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Arguments {
    /// Work as if started in this folder, and index it if no index covers it [default: this
    /// folder, whose git repository is indexed if need be]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Only read the index, as others update it
    #[arg(long)]
    no_index: bool,
}

pub fn run(location: &Location, arguments: Arguments) -> Result<Outcome> {
    let mut location = location.clone();
    if let Some(folder) = &arguments.folder {
        let shown = folder.display();
        location.current = folder.canonicalize().with_context(|| format!("cannot open {shown}"))?;
        ensure!(location.current.is_dir(), "{shown} is not a folder");
    }
    let plan = if arguments.no_index { None } else { plan(&location, arguments.folder.is_some())? };
    let state = State { is_updating: plan.is_some(), ..State::default() };
    let host = Arc::new(Host { location, started: Instant::now(), state: Mutex::new(state) });
    if let Some(plan) = plan {
        let host = Arc::clone(&host);
        // It ends with the process, which an index survives at any moment.
        let watch = move || plan.watch(&AtomicBool::new(false), |event| host.note(event));
        std::thread::Builder::new().spawn(watch).context("cannot start the indexer")?;
    }
    srcdex_mcp::serve_stdio(Arc::new(move |call, interrupt| host.answer(call, interrupt)))?;
    Ok(Outcome::Found)
}

/// What to keep indexed, since an agent edits the files that it asks about. Unless a folder was
/// named, that is never an index that was named, nor whatever folder a client happens to start in.
fn plan(location: &Location, is_folder_named: bool) -> Result<Option<Plan>> {
    let mut indexing = Indexing::as_before()?;
    if !is_folder_named && location.tree_around(&location.current)?.is_none() {
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let repository = location.current.ancestors().find(|own| own.join(".git").exists());
        match repository.filter(|own| Some(*own) != home.as_deref()) {
            Some(root) if location.existing(None)?.is_none() => indexing.folder = Some(root.into()),
            _ => return Ok(None),
        }
    }
    Plan::new(location, indexing).map(Some)
}

/// Finds each call an index.
struct Host {
    location: Location,
    started: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    published: Published,
    /// Whether this process has yet to finish its first update.
    is_updating: bool,
    /// Why no project is being updated, for as long as that lasts.
    stalled: Option<String>,
    /// What went wrong last. It explains why there is no index.
    trouble: Option<String>,
}

impl Host {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, event: WatchEvent) {
        if !matches!(event, WatchEvent::Watching) {
            index::report(&event);
        }
        match event {
            WatchEvent::Watching => self.state().is_updating = false,
            WatchEvent::Trouble(message) => self.state().trouble = Some(message),
            WatchEvent::Health(health) => {
                self.state().stalled = health.stalled.or(health.misconfigured)
            }
            WatchEvent::Updating(_)
            | WatchEvent::Idle
            | WatchEvent::Updated(_)
            | WatchEvent::Settled
            | WatchEvent::Failed => {}
        }
    }

    /// The state that is published now, whoever wrote it.
    fn current(&self) -> Result<Index> {
        self.location.read(None, |directory| self.state().published.open(directory))
    }

    fn answer(&self, call: &Call, interrupt: Interrupt) -> srcdex_mcp::Result<String> {
        let asked = Instant::now();
        while self.state().is_updating
            && !interrupt.is_raised()
            && (self.started.elapsed() < PATIENCE
                || asked.elapsed() < PATIENCE && self.current().is_err())
        {
            std::thread::sleep(POLL);
        }
        let (is_updating, stalled, trouble) = {
            let state = self.state();
            (state.is_updating, state.stalled.clone(), state.trouble.clone())
        };
        let index = self.current().map_err(|error| {
            Failure(match &trouble {
                Some(trouble) => format!("indexing failed: {trouble}; tell the user"),
                None if is_updating => "the index is still being built; call again".to_owned(),
                None => format!("{error:#}. These tools use it as soon as it exists."),
            })
        })?;
        let index = index.interruptible(interrupt);
        let mut text = call.run(&index, &Viewpoint::new(&index, &self.location.current))?;
        if let Some(reason) = stalled {
            text += &format!("[The index may be out of date: {reason}]\n");
        } else if is_updating {
            text += "[The index is being updated, so this may be out of date.]\n";
        }
        Ok(text)
    }
}

/// Paths are as the other commands have them, so that an agent can open them itself.
impl Paths for Viewpoint<'_> {
    fn show(&self, project: Project<'_>, path: &[u8]) -> String {
        Viewpoint::show(self, project, path).to_str_lossy().into_owned()
    }

    fn locate(&self, typed: &str) -> Vec<Place<'_>> {
        self.resolve_past(Path::new(typed)).unwrap_or_default()
    }
}
