//! Killing the indexer at random moments. The tests of the command line use it too.

use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::rig::{Rig, Stage};

/// Two threads with a segment each, and one thread that finishes many.
const SETTINGS: [&[&str]; 2] = [&["--threads", "2"], &["--memory", "4"]];

/// What the kills of one stage led to.
#[derive(Debug, Default)]
pub struct Tally {
    /// Kills that left the state before the run, or no index.
    pub before: usize,
    /// Kills that left the new state.
    pub after: usize,
    /// The runs after them that took over finished segments.
    pub resumed: usize,
}

/// Kills `count` runs that start from `stage`, sometimes two in a row without a recovery between.
/// Returns an error at the first failed check.
pub fn kill_often(rig: &Rig, stage: Stage, count: usize, seed: u64) -> Result<Tally> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut tally = Tally::default();
    let mut run_times = [Duration::ZERO; SETTINGS.len()];
    for (options, run_time) in SETTINGS.iter().zip(&mut run_times) {
        rig.reset(stage)?;
        let mut indexer = start(rig, stage, options)?;
        let started = Instant::now();
        ensure!(indexer.wait()?.success(), "the indexer fails by itself");
        *run_time = started.elapsed();
    }
    while tally.before + tally.after < count {
        rig.reset(stage)?;
        let setting = random.usize(..SETTINGS.len());
        let options = SETTINGS[setting];
        let run_time = &mut run_times[setting];
        let mut context = format!("{stage:?} with {options:?} and seed {seed}");
        for turn in 0..if random.u8(..4) == 0 { 2 } else { 1 } {
            if tally.before + tally.after == count {
                break;
            }
            let mut indexer = start(rig, stage, options)?;
            let delay = run_time.mul_f64(random.f64());
            sleep(delay);
            indexer.kill()?;
            if let Some(code) = indexer.wait()?.code() {
                ensure!(code == 0, "{context}: the indexer failed by itself");
                // It was quicker than the run that was timed.
                *run_time = run_time.mul_f64(if turn == 0 { 0.9 } else { 1.0 });
                break;
            }
            context += &format!(", killed after {delay:?}");
            match rig.check(stage).context(context.clone())? {
                true => tally.after += 1,
                false => tally.before += 1,
            }
        }
        tally.resumed += usize::from(rig.finish(options).context(context)?);
    }
    Ok(tally)
}

/// Starts the indexer, and returns when it has reached `stage`.
fn start(rig: &Rig, stage: Stage, options: &[&str]) -> Result<Child> {
    let published = || std::fs::read(rig.index().join("manifest")).ok();
    let old = published();
    let mut indexer = rig.indexer(options).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    while stage == Stage::Merge && published() == old && indexer.try_wait()?.is_none() {
        sleep(Duration::from_micros(200));
    }
    Ok(indexer)
}
