//! `srcdex lsp`

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use srcdex_api::Host;
use srcdex_indexer::{Indexing, Location};
use srcdex_lsp::Ending;
use srcdex_os::Canonical;

use super::{Outcome, supervised};
use crate::backend::Backend;

#[derive(clap::Args)]
pub struct Arguments {
    /// Use the index as it is, and as others update it
    #[arg(long)]
    no_index: bool,
    /// The most threads to index on [default: one for each core]
    #[arg(long, value_name = "N", conflicts_with = "no_index")]
    threads: Option<NonZero<usize>>,
    /// Some editors pass this, and there is no other way to connect
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let open =
        |root: Option<&Path>| open(backend, root, arguments).map_err(|error| format!("{error:#}"));
    let ending = srcdex_lsp::serve(&open).context("the language server ended")?;
    // The protocol requires exit status 1 of a server that was not shut down.
    Ok(Outcome::found_if(ending == Ending::Orderly))
}

fn open(backend: &Backend, root: Option<&Path>, arguments: &Arguments) -> Result<Arc<dyn Host>> {
    let mut backend = backend.clone();
    if let Some(root) = root {
        backend.location.current =
            root.canonical().with_context(|| format!("cannot find {}", root.display()))?;
    }
    backend.freshness.take_if(|_| arguments.no_index);
    let location = &backend.location;
    if !backend.may_index()? || !should_index(location, root.is_some())? {
        return backend.reading_host();
    }
    let mut indexing = Indexing::without_arguments()?;
    indexing.threads = arguments.threads;
    supervised::embedded_host(location, indexing)
}

/// Opening an editor must not add to an index of other trees. Nor must it index the home folder,
/// which some editors give as the root of a lone file.
fn should_index(location: &Location, is_named: bool) -> Result<bool> {
    if location.existing(None)?.is_some_and(|directory| srcdex_store::holds_index(&directory)) {
        return srcdex_indexer::is_in_project(location);
    }
    let home = std::env::home_dir().and_then(|home| home.canonical().ok());
    Ok(is_named && !home.is_some_and(|home| home.starts_with(&location.current)))
}
