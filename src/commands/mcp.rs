//! `srcdex mcp`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use srcdex_indexer::{Indexing, Location};
use srcdex_os::Canonical;

use super::{Outcome, supervised};
use crate::backend::Backend;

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

pub fn run(backend: &Backend, arguments: Arguments) -> Result<Outcome> {
    let mut backend = backend.clone();
    let location = &mut backend.location;
    if let Some(folder) = &arguments.folder {
        let shown = folder.display();
        location.current = folder.canonical().with_context(|| format!("cannot open {shown}"))?;
        ensure!(location.current.is_dir(), "{shown} is not a folder");
    }
    backend.freshness.take_if(|_| arguments.no_index);
    let only_reads = !backend.may_index()?;
    let location = &backend.location;
    let indexing = if only_reads { None } else { indexing(location, arguments.folder.is_some())? };
    let host = match indexing {
        Some(indexing) => supervised::embedded_host(location, indexing)?,
        None => backend.reading_host()?,
    };
    srcdex_mcp::serve_stdio(host, backend.location.current)?;
    Ok(Outcome::Found)
}

/// What to keep indexed while the agent edits it. Without a named folder, that is the indexed tree
/// or git repository around the current one. A repository is never added to an existing index.
fn indexing(location: &Location, is_folder_named: bool) -> Result<Option<Indexing>> {
    let mut indexing = Indexing::without_arguments()?;
    let is_in_tree = location.tree_around(&location.current)?.is_some()
        || srcdex_indexer::is_in_project(location)?;
    if !is_folder_named && !is_in_tree {
        let home = std::env::home_dir().and_then(|home| home.canonical().ok());
        let repository = location.current.ancestors().find(|folder| folder.join(".git").exists());
        match repository.filter(|root| Some(*root) != home.as_deref()) {
            Some(root) if location.existing(None)?.is_none() => indexing.folder = Some(root.into()),
            _ => return Ok(None),
        }
    }
    Ok(Some(indexing))
}
