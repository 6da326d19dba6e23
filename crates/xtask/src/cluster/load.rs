//! Clients that check every answer while something breaks.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use itertools::Itertools;

use super::compare::Case;
use super::corpus::GENERATED_FILES;
use super::rig::{Site, items};
use crate::generated::{PROJECT, heading};

const CLIENTS: usize = 4;
/// Between two requests of a client, so that there are at most 80 a second.
const PAUSE: Duration = Duration::from_millis(50);

pub struct Load<'a> {
    pub fronts: Vec<Site>,
    /// Their answers do not depend on the generated project, and none is a command.
    pub cases: Vec<&'a Case>,
    /// The last version of the generated project that all copies are known to have.
    pub published: &'a AtomicU32,
}

/// The version of the generated project, which all its files must share.
pub fn served_version(front: &Site) -> Result<u32> {
    let answer = front.json(&format!("grep?pattern=int+version&path=/{PROJECT}"))?;
    let first_lines =
        items(&answer["files"]).iter().map(|file| file["lines"][0]["text"].as_str()).collect_vec();
    ensure!(first_lines.len() == GENERATED_FILES, "files are missing: {answer}");
    let line = first_lines.iter().all_equal_value().ok().copied().flatten();
    let line = line.with_context(|| format!("two versions in one answer: {answer}"))?;
    (0..10_000)
        .find(|&version| heading(version) == line)
        .with_context(|| format!("no version has `{line}`"))
}

impl Load<'_> {
    /// Returns the seconds that each request took, or its fault.
    pub fn during(
        &self,
        seed: u64,
        event: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<Result<f64>>> {
        let is_over = &AtomicBool::new(false);
        let browse = |mut random: Rng| {
            let mut outcomes = Vec::new();
            while !is_over.load(SeqCst) {
                let started = Instant::now();
                outcomes.push(self.ask(&mut random).map(|()| started.elapsed().as_secs_f64()));
                std::thread::sleep(PAUSE);
            }
            outcomes
        };
        std::thread::scope(|scope| {
            let mut random = Rng::with_seed(seed);
            let clients = [(); CLIENTS]
                .map(|()| random.fork())
                .map(|random| scope.spawn(move || browse(random)));
            let outcome = event();
            is_over.store(true, SeqCst);
            outcome?;
            Ok(clients.into_iter().flat_map(|client| client.join().expect("no panic")).collect())
        })
    }

    fn ask(&self, random: &mut Rng) -> Result<()> {
        let front = &self.fronts[random.usize(..self.fronts.len())];
        if random.usize(..5) > 0 {
            return self.cases[random.usize(..self.cases.len())]
                .check(front, || unreachable!("no commands"));
        }
        let published = self.published.load(SeqCst);
        let served = served_version(front)?;
        ensure!(served >= published, "version {served} came after {published}");
        Ok(())
    }
}
