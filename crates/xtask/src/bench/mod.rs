//! `cargo xtask bench`: srcdex and its peers in turn, on one tree, with a warm cache.
//!
//! The report goes to standard output as Markdown. The exit status is 1 if srcdex and ripgrep
//! name different lines for some query, if the server fails a request, or if a cluster is too slow.

mod agreement;
mod budgets;
mod conditions;
mod edit;
mod files;
mod grep;
mod indexing;
mod queries;
mod search;
mod shards;
mod tools;
mod web;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::markdown::megabytes;
use crate::workspace::Common;
use conditions::Baseline;
use queries::Query;
use tools::Tools;

#[derive(clap::Args)]
pub struct Options {
    /// The source tree.
    tree: PathBuf,
    /// Grep queries, one a line: flags, a tab, the pattern. `#` starts a comment line.
    queries: PathBuf,
    /// Also time `srcdex search` on the queries in FILE, one a line.
    #[arg(long, value_name = "FILE")]
    searches: Option<PathBuf>,
    /// Also time the patterns in FILE, which the index cannot narrow. It is laid out as QUERIES.
    #[arg(long, value_name = "FILE")]
    scans: Option<PathBuf>,
    /// Also time the first answer after an edit, in a copy of the tree.
    #[arg(long)]
    edit: bool,
    /// Report the median of N runs. A full index is built once.
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroUsize,
    /// Run ripgrep and csearch only N times a query.
    #[arg(long, value_name = "N")]
    peer_runs: Option<NonZeroUsize>,
    /// Pass ARG to `srcdex index`. May be repeated.
    #[arg(long = "index-arg", value_name = "ARG", allow_hyphen_values = true)]
    index_args: Vec<String>,
    /// Keep the indexes in DIR instead of under target/bench.
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
    /// Use the indexes that an earlier run left.
    #[arg(long, conflicts_with_all = ["one_thread", "cold", "updates", "copies"])]
    skip_index: bool,
    /// Also index and search on one thread.
    #[arg(long)]
    one_thread: bool,
    /// Also index and search with nothing in the page cache.
    #[arg(long)]
    cold: bool,
    /// Also time N updates of one file each, in a copy of the tree, and the queries after them.
    #[arg(long, value_name = "N")]
    updates: Option<NonZeroUsize>,
    /// Also index and search N distinct copies of the tree.
    #[arg(long, value_name = "N")]
    copies: Option<NonZeroUsize>,
    /// Also time the server's pages, and 64 clients at once during updates.
    #[arg(long, requires = "searches")]
    web: bool,
    /// How long those clients go on.
    #[arg(long, value_name = "N", default_value = "60")]
    web_seconds: u64,
    /// Also time results pages on a cluster of N shards, whose projects are the tree's folders.
    #[arg(long, value_name = "N", requires = "searches")]
    shards: Option<u32>,
    /// Also time a search for NAME and its completion, while the server does four full scans.
    #[arg(long, value_name = "NAME")]
    rare_name: Option<String>,
    /// Also measure the memory of `srcdex refs NAME`.
    #[arg(long, value_name = "NAME")]
    common_name: Option<String>,
    /// Leave out cindex and csearch.
    #[arg(long)]
    skip_codesearch: bool,
}

pub fn run(options: &Options, common: &Common) -> Result<bool> {
    let greps = queries::read_greps(&options.queries)?;
    let searches = options.searches.as_deref().map_or(Ok(Vec::new()), queries::read_lines)?;
    let scans = options.scans.as_deref().map(queries::read_greps).transpose()?;
    let tools = Tools::new(options, common)?;

    let source = files::size(&tools.tree)?;
    files::warm(&tools.tree)?;
    println!(
        "# {}\n\n{} files, {}; {} cores; {}. Warm cache; median of {} runs ({} for peers).",
        tools.tree.file_name().unwrap_or_default().display(),
        source.files,
        megabytes(source.bytes),
        std::thread::available_parallelism()?,
        tools.ripgrep_version()?,
        tools.runs,
        tools.peer_runs,
    );
    let build =
        (!options.skip_index).then(|| indexing::report(&tools, source.bytes)).transpose()?;
    files::warm(&tools.tree)?;
    for index in std::iter::once(&tools.srcdex_index).chain(&tools.codesearch_index) {
        ensure!(index.exists(), "{} is missing; run once without --skip-index", index.display());
        files::warm(index)?;
    }
    let mut agrees = grep::report("Grep", &tools, &greps)?;
    if let Some(scans) = scans {
        let without_csearch = Tools { codesearch_index: None, ..tools.clone() };
        agrees &= grep::report("Patterns that the index cannot narrow", &without_csearch, &scans)?;
    }
    if !searches.is_empty() {
        search::report(&tools, &searches)?;
    }
    options.edit.then(|| edit::report(&tools, common.seed)).transpose()?;
    if let Some(name) = &options.common_name {
        budgets::report_references(&tools, name)?;
    }
    if let Some(name) = &options.rare_name {
        budgets::report_contention(&tools, name)?;
    }
    let load = Duration::from_secs(options.web_seconds);
    let serves = !options.web || web::report(&tools, &searches, load)?;
    let scales =
        options.shards.map_or(Ok(true), |count| shards::report(&tools, &searches, count))?;
    if let Some(build) = build {
        let baseline = Baseline {
            tools: &tools,
            build,
            source_bytes: source.bytes,
            greps: greps.iter().map(Query::Grep).collect(),
            searches: searches.iter().map(|query| Query::Search(query)).collect(),
        };
        options.one_thread.then(|| baseline.report_one_thread()).transpose()?;
        options.cold.then(|| baseline.report_cold()).transpose()?;
        if let Some(count) = options.updates {
            baseline.report_updates(count.get(), common.seed)?;
        }
        options.copies.map(|count| baseline.report_copies(count.get())).transpose()?;
    }
    tools.stop_watcher()?;
    Ok(agrees && serves && scales)
}
