//! Development tasks, run as `cargo xtask`.
//!
//! Each task is a module with an `Options` and a `run`, which returns whether its checks passed.
//! The other modules are shared.

mod accuracy;
mod bench;
mod cluster;
mod crash;
mod dist;
mod generated;
mod history;
mod markdown;
mod process;
mod projects;
mod relevance;
mod repository;
mod revisions;
mod server;
mod soak;
mod statistics;
mod workspace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Development tasks for srcdex.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: workspace::Common,
}

#[derive(Subcommand)]
enum Task {
    /// Compare srcdex's definitions with those of Universal Ctags, or its navigation with libclang's.
    Accuracy(Box<accuracy::Options>),
    /// Time srcdex beside ripgrep and codesearch, and check its lines against ripgrep's.
    Bench(bench::Options),
    /// Compare a cluster on loopback with one index, and break its parts under load.
    Cluster(cluster::Options),
    /// Kill the indexer at random moments, and check the index after each.
    Crash(crash::Options),
    /// Make a tarball and a Debian package of the release binary.
    Dist(dist::Options),
    /// Compare srcdex's log and blame with git's, and time the indexing of history.
    History(history::Options),
    /// Parse one file for `accuracy --navigation`.
    #[command(hide = true)]
    Parse(accuracy::compiler::Options),
    /// Time requests and indexing as the number of projects grows.
    Projects(projects::Options),
    /// Ask `about:` for the subjects of commits, and score how it ranks the files that they changed.
    Relevance(relevance::Options),
    /// Compare `rev:` with `git grep`, and time the indexing of many tags.
    Revisions(revisions::Options),
    /// Query a server while its tree is edited, check every answer, and follow memory and disk.
    Soak(soak::Options),
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    let outcome = match task {
        Task::Accuracy(options) => accuracy::run(&options, &common).map(|()| true),
        Task::Bench(options) => bench::run(&options, &common),
        Task::Cluster(options) => cluster::run(&options, &common),
        Task::Crash(options) => crash::run(&options, &common),
        Task::Dist(options) => dist::run(&options, &common).map(|()| true),
        Task::History(options) => history::run(&options, &common),
        Task::Parse(options) => accuracy::compiler::run(&options).map(|()| true),
        Task::Projects(options) => projects::run(&options, &common),
        Task::Relevance(options) => relevance::run(&options, &common).map(|()| true),
        Task::Revisions(options) => revisions::run(&options, &common),
        Task::Soak(options) => soak::run(&options, &common),
    };
    match outcome {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
