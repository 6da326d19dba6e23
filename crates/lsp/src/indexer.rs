//! Building the index and keeping it current, beside the requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gen_lsp_types::MessageType;
use srcdex_engine::{Error, Progress, StoreError, Update, UpdateSummary, WatchEvent};

use crate::client::Client;
use crate::{Sources, Workspace, progress};

/// How often an index that another is writing is tried again.
const RETRY: Duration = Duration::from_millis(250);

/// Gives the index's folder, or says why there is none.
pub type Locate = Box<dyn Fn() -> Result<PathBuf, String> + Send>;

/// How the first update ended, once it has.
pub type FirstRun = Arc<OnceLock<Result<(), String>>>;

#[derive(Default)]
pub struct Indexer {
    sources: Option<Box<dyn Sources>>,
    first_run: FirstRun,
}

impl Indexer {
    pub fn adopt(&mut self, workspace: Workspace) -> Locate {
        match workspace {
            Workspace::Kept(sources) => {
                let directory = sources.directory();
                self.sources = Some(sources);
                Box::new(move || Ok(directory.clone()))
            }
            Workspace::Read(locate) => {
                self.first_run.get_or_init(|| Ok(()));
                locate
            }
        }
    }

    pub fn first_run(&self) -> FirstRun {
        Arc::clone(&self.first_run)
    }

    /// Does nothing for an index that is only read, or if it has started before.
    pub fn start(&mut self, client: Arc<Client>) -> std::io::Result<()> {
        let (Some(sources), first_run) = (self.sources.take(), self.first_run()) else {
            return Ok(());
        };
        let keep = move || {
            let work = || keep_indexed(&*sources, &client, &first_run);
            if catch_unwind(AssertUnwindSafe(work)).is_err() {
                let why = "a fault in srcdex ended the indexing";
                first_run.get_or_init(|| Err(why.to_owned()));
                client.show(MessageType::Error, why);
            }
        };
        std::thread::Builder::new().name("indexer".into()).spawn(keep).map(drop)
    }
}

fn keep_indexed(sources: &dyn Sources, client: &Client, first_run: &FirstRun) {
    let directory = sources.directory();
    if !client.shows_progress && !srcdex_engine::holds_index(&directory) {
        client.show(MessageType::Info, "building the index; answers come once it is done");
    }
    let outcome = progress::shown(client, |progress| {
        let outcome = sources.request().and_then(|request| update(sources, &request, progress));
        let failure = outcome.as_ref().map_or_else(
            |why| Some(why.clone()),
            |summary| summary.failures.first().map(ToString::to_string),
        );
        first_run.get_or_init(|| failure.map_or(Ok(()), Err));
        outcome
    });
    // Whatever failed will fail for the watch too, which tells of it and tries again.
    for project in outcome.iter().flat_map(|summary| &summary.projects) {
        client.log(format_args!(
            "{}: {} files, indexed in {}",
            project.name,
            project.files,
            directory.display()
        ));
    }
    sources.watch(&|event| match event {
        WatchEvent::Trouble(message) => client.show(MessageType::Warning, message),
        WatchEvent::Watching
        | WatchEvent::Updating(_)
        | WatchEvent::Idle
        | WatchEvent::Updated(_) => {}
    });
}

/// Waits for any other writer, such as the server of a second editor.
fn update(
    sources: &dyn Sources,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary, String> {
    loop {
        match srcdex_engine::update(&sources.directory(), request, progress) {
            Err(Error::Store(StoreError::Locked { .. })) => std::thread::sleep(RETRY),
            outcome => return outcome.map_err(|error| error.to_string()),
        }
    }
}
