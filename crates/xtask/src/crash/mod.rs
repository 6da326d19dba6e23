//! `cargo xtask crash`: kills the indexer, and checks the index that is left and the next run's
//! recovery. The exit status is 1 at the first failed check.

mod kills;
mod rig;

use std::time::Instant;

use anyhow::Result;

use self::rig::{Rig, Stage};
use crate::markdown::{duration, print_header, row};
use crate::process::require;
use crate::workspace::{Common, srcdex_binary};

/// Just enough text for a dictionary and two threads.
const FILES: usize = 260;

#[derive(clap::Args)]
pub struct Options {
    /// How often to kill it
    #[arg(long, default_value_t = 200)]
    kills: usize,
}

pub fn run(options: &Options, common: &Common) -> Result<bool> {
    require("git", "install it")?;
    let rig = Rig::new(&srcdex_binary(common)?, FILES)?;
    let stages = [
        ("a first build", Stage::FirstBuild),
        ("an update", Stage::Update),
        ("a merge", Stage::Merge),
    ];
    let started = Instant::now();
    print_header("Killed during | Kills | Left the old state | Left the new | Resumed");
    for (number, (name, stage)) in stages.into_iter().enumerate() {
        let count = (options.kills + stages.len() - 1 - number) / stages.len();
        match kills::kill_often(&rig, stage, count, common.seed) {
            Ok(kills::Tally { before, after, resumed }) => {
                row!(name, before + after, before, after, resumed);
            }
            Err(fault) => {
                eprintln!("fault: {fault:#}");
                return Ok(false);
            }
        }
    }
    println!("\nNo fault in {}.", duration(started.elapsed().as_secs_f64()));
    Ok(true)
}
