//! `cargo xtask bench`: srcdex and its peers in turn, on one tree, with a warm cache.
//!
//! The report goes to standard output as Markdown. The exit status is 1 if srcdex and ripgrep
//! name different lines for some query.

mod agreement;
mod grep;
mod indexing;
mod queries;
mod search;
mod statistics;
mod tools;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::markdown::megabytes;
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
    /// Report the median of N runs. A full index is built once.
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroUsize,
    /// Run ripgrep and csearch only N times a query.
    #[arg(long, value_name = "N")]
    peer_runs: Option<NonZeroUsize>,
    /// Use this binary instead of building one.
    #[arg(long, value_name = "PATH")]
    srcdex: Option<PathBuf>,
    /// Pass ARG to `srcdex index`. May be repeated.
    #[arg(long = "index-arg", value_name = "ARG", allow_hyphen_values = true)]
    index_args: Vec<String>,
    /// Keep the indexes in DIR instead of under target/bench.
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
    /// Use the indexes that an earlier run left.
    #[arg(long)]
    skip_index: bool,
    /// Leave out cindex and csearch.
    #[arg(long)]
    skip_codesearch: bool,
}

/// How often each program runs.
#[derive(Clone, Copy)]
struct Runs {
    srcdex: usize,
    peers: usize,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let greps = queries::read_greps(&options.queries)?;
    let searches = options.searches.as_deref().map(queries::read_searches).transpose()?;
    let tools = Tools::new(options)?;
    let runs =
        Runs { srcdex: options.runs.get(), peers: options.peer_runs.unwrap_or(options.runs).get() };

    let source = indexing::warm(&tools.tree)?;
    println!(
        "# {}\n\n{} files, {}; {} cores; {}. Warm cache; median of {} runs ({} for peers).",
        tools.tree.file_name().unwrap_or_default().display(),
        source.files,
        megabytes(source.bytes),
        std::thread::available_parallelism()?,
        tools.ripgrep_version()?,
        runs.srcdex,
        runs.peers,
    );
    if options.skip_index {
        indexing::reuse(&tools)?;
    } else {
        indexing::report_build(&tools, source.bytes)?;
        indexing::report_update(&tools, runs.srcdex)?;
    }
    let agrees = grep::report(&tools, &greps, runs)?;
    if let Some(searches) = searches {
        search::report(&tools, &searches, runs)?;
    }
    Ok(if agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
