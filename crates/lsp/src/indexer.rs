//! Building the index and keeping it current, beside the requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use gen_lsp_types::MessageType;
use srcdex_engine::WatchEvent;

use crate::client::Client;
use crate::progress::Display;
use crate::{Sources, Workspace};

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

fn keep_indexed(sources: &dyn Sources, client: &Arc<Client>, first_run: &FirstRun) {
    let directory = sources.directory();
    if !client.shows_progress && !srcdex_engine::holds_index(&directory) {
        client.show(MessageType::Info, "building the index; answers come once it is done");
    }
    let mut display = Display::new(Arc::clone(client));
    let mut trouble = None;
    sources.watch(&mut |event| match event {
        WatchEvent::Updating(progress) => display.start(progress),
        WatchEvent::Idle => display.end(),
        WatchEvent::Updated(_)
        | WatchEvent::Settled
        | WatchEvent::Failed
        | WatchEvent::Health(_) => {}
        WatchEvent::Trouble(message) => {
            client.show(MessageType::Warning, &message);
            trouble = Some(message);
        }
        WatchEvent::Watching => {
            first_run.get_or_init(|| trouble.take().map_or(Ok(()), Err));
            client.log(format_args!("keeping the index in {} current", directory.display()));
        }
    });
}
