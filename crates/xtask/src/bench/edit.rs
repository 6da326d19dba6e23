//! What it costs to be current: the first answer after an edit, with a watcher and without.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::files::{copy_tree, remove, warm};
use super::tools::Tools;
use crate::markdown::{duration, fraction, print_header, row};
use crate::process::{measure, time};
use crate::statistics::{largest, median};

const EDITS: usize = 40;
/// Between an answer and the next edit. The watcher saves earlier edits meanwhile.
const PAUSE: Duration = Duration::from_millis(200);

/// Works on a copy of the tree. It fails if an answer lacks the line that was just added.
pub fn report(tools: &Tools, seed: u64) -> Result<()> {
    let copy = tools.scratch.join("copy");
    let original = &tools.tree;
    let tools = &tools.on(&copy, "other-index");
    remove(&copy).and(remove(&tools.srcdex_index))?;
    let mut paths = copy_tree(original, &copy, "")?;
    time(&mut tools.srcdex_index())?;
    warm(&copy)?;
    let scan = tools.time_scan(tools.peer_runs)?;
    // These are the files that hold code, and are searched.
    let listed = measure(&mut tools.srcdex("grep", ["--no-update", "-l", "-F", "("]), &[0])?;
    let searched: HashSet<_> = listed.text().lines().map(|path| copy.join(path)).collect();
    paths.retain(|path| searched.contains(path));

    let mut random = fastrand::Rng::with_seed(seed);
    let mut edit_and_ask = |flags: &[&str]| {
        let word = format!("edited_{:016x}", random.u64(..));
        let path = &paths[random.usize(..paths.len())];
        writeln!(File::options().append(true).open(path)?, "\n// {word}")?;
        let run = measure(tools.srcdex("grep", flags).args(["-F", &word]), &[0])?;
        ensure!(run.text().contains(&word), "the edit of {} was not found", path.display());
        std::thread::sleep(PAUSE);
        Ok(run.wall_seconds)
    };
    println!(
        "\n## After an edit\n\nA line is added to a file, and `grep` finds it. One ripgrep scan takes {}.",
        duration(scan)
    );
    print_header("Answer | Median | Of a scan | Slowest");
    let mut print = |label: &str, count: usize, flags: &[&str]| -> Result<()> {
        let times = (0..count).map(|_| edit_and_ask(flags)).collect::<Result<Vec<f64>>>()?;
        row!(
            label,
            duration(median(&times)),
            fraction(median(&times), scan),
            duration(largest(&times))
        );
        Ok(())
    };
    print("with `--no-watcher`", tools.runs, &["--no-watcher"])?;
    print("the command that starts the watcher", 1, &[])?;
    print("with a watcher", EDITS, &[])?;
    tools.stop_watcher()?;
    remove(&copy).and(remove(&tools.srcdex_index))
}
