//! `cargo xtask crash`: kills the indexer, and checks what it leaves and what the next run makes of
//! that. The exit status is 1 at the first fault.

mod kills;
mod rig;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

use self::rig::{Rig, Stage};
use crate::markdown::{duration, print_header, print_row};
use crate::process::require;
use crate::workspace::srcdex_binary;

/// Just enough text for a dictionary and two threads.
const FILES: usize = 260;

#[derive(clap::Args)]
pub struct Options {
    /// How often to kill it
    #[arg(long, default_value_t = 200)]
    kills: usize,
    /// Chooses the moments, as parts of a run's time
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The srcdex to run [default: a fresh release build]
    #[arg(long, value_name = "PROGRAM")]
    srcdex: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    require("git", "install it")?;
    let rig = Rig::new(&srcdex_binary(options.srcdex.as_deref())?, FILES)?;
    let stages = [
        ("a first build", Stage::FirstBuild),
        ("an update", Stage::Update),
        ("a merge", Stage::Merge),
    ];
    let started = Instant::now();
    print_header(&["Killed during", "Kills", "Left the old state", "Left the new", "Resumed"]);
    for (number, (name, stage)) in stages.into_iter().enumerate() {
        let count = (options.kills + stages.len() - 1 - number) / stages.len();
        match kills::kill_often(&rig, stage, count, options.seed) {
            Ok(kills::Tally { before, after, resumed }) => {
                let figures =
                    [before + after, before, after, resumed].map(|count| count.to_string());
                print_row(&[&[name.to_owned()], &figures[..]].concat());
            }
            Err(fault) => {
                eprintln!("fault: {fault:#}");
                return Ok(ExitCode::FAILURE);
            }
        }
    }
    println!("\nNo fault in {}.", duration(started.elapsed().as_secs_f64()));
    Ok(ExitCode::SUCCESS)
}
