//! `cargo xtask cluster`: a cluster on loopback gives the answers of one index, whatever breaks.

mod compare;
mod corpus;
mod daemon;
mod engines;
mod faults;
mod load;
mod requests;
pub mod rig;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::time::Instant;

use anyhow::{Context, Result};
use fastrand::Rng;
use itertools::Itertools;

use self::corpus::{CONFIGURATION, Corpus};
use self::faults::{Faults, SURVIVABLE};
use self::load::Load;
use self::requests::Request;
use self::rig::{ADMIN_TOKEN, Rig};
use crate::markdown::{duration, print_header, row};
use crate::statistics::largest;
use crate::workspace::{Common, srcdex_binary};

const INDEXERS: usize = 2;
/// In a debug build on a busy machine, a large call tree takes longer than the default allows.
const SERVER_OPTIONS: [&str; 4] = ["--config", CONFIGURATION, "--timeout", "110s"];

#[derive(clap::Args)]
pub struct Options {
    /// A folder of projects, which is only read [default: copies of this workspace's crates]
    projects: Option<PathBuf>,
    /// How many requests are compared
    #[arg(long, default_value_t = 1500, value_parser = clap::value_parser!(u32).range(100..))]
    requests: u32,
    /// How often each fault happens
    #[arg(long, default_value_t = 3)]
    rounds: u32,
    /// How many shards the index is split into
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u32).range(2..))]
    shards: u32,
}

pub fn run(options: &Options, common: &Common) -> Result<bool> {
    let srcdex = srcdex_binary(common)?;
    let scratch = tempfile::tempdir()?;
    let outcome = run_in(&scratch.path().canonicalize()?, &srcdex, options, common.seed);
    if !matches!(outcome, Ok(true)) {
        eprintln!("The logs are in {}", scratch.keep().display());
    }
    outcome
}

fn run_in(folder: &Path, srcdex: &Path, options: &Options, seed: u64) -> Result<bool> {
    let mut random = Rng::with_seed(seed);
    let corpus = Corpus::make(srcdex, folder, options.projects.as_deref())?;
    let mut rig = Rig::start(srcdex, folder, &corpus.index, options.shards, &SERVER_OPTIONS)?;
    let requests = requests::generate(&rig.single, options.requests as usize, &mut random)?;
    let mut cases = compare::record(&rig, &corpus, requests, &mut random)?;
    let mut passes = compare::report(&rig, &cases);
    if options.rounds == 0 {
        return Ok(passes);
    }

    // From here on, the generated project is ahead of the single index.
    cases.retain(|case| case.token != ADMIN_TOKEN);
    for number in 0..INDEXERS {
        let options = [CONFIGURATION, "--keep-files", "5s"];
        rig.indexers.push(rig.start_node("indexer", &format!("indexer{number}"), &options)?);
    }
    let published = &AtomicU32::new(0);
    let load = Load {
        fronts: rig.fronts.clone(),
        cases: cases.iter().filter(|case| !matches!(case.request, Request::Command(_))).collect(),
        published,
    };
    let mut faults = Faults { rig: &mut rig, corpus: &corpus, published, random: random.fork() };
    faults.update()?;
    print_header("Fault | Lasted | Answers | Slowest | Wrong or failed");
    for (label, fault) in (0..options.rounds).flat_map(|_| SURVIVABLE) {
        let started = Instant::now();
        let outcomes = load.during(random.u64(..), || fault(&mut faults)).context(label)?;
        let (times, errors): (Vec<f64>, Vec<_>) = outcomes.into_iter().partition_result();
        row!(
            label,
            duration(started.elapsed().as_secs_f64()),
            times.len(),
            duration(largest(&times)),
            errors.len()
        );
        errors.iter().take(3).for_each(|error| println!("- {error:#}"));
        passes &= errors.is_empty() && !times.is_empty();
        faults.rig.check_processes()?;
    }

    faults.lose_pool().context("a pool is lost")?;
    println!("\nWithout a pool, requests are refused or say that they are partial.");
    faults.start_from_store().context("all starts again from the store")?;
    println!("After a start from the store alone, all {published:?} updates are there.");
    Ok(compare::report(&rig, &cases) && passes)
}
