//! What it costs to build an index, and to find that it is up to date.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::files::{bytes_from_disk, remove, warm};
use super::tools::Tools;
use crate::markdown::{duration, megabytes, print_header, ratio, row};
use crate::process::measure;
use crate::statistics::median;

/// What building an index took.
#[derive(Clone, Copy)]
pub struct Build {
    pub seconds: f64,
    pub peak_bytes: u64,
    pub index_bytes: u64,
}

pub const BUILD_TITLES: &str =
    "Indexer | Wall time | CPU time | Read from disk | Peak memory | Index | Against source";

/// Builds srcdex's index from nothing, and prints a row.
pub fn build_srcdex(name: &str, tools: &Tools, source_bytes: u64) -> Result<Build> {
    build(name, tools.srcdex_index(), &tools.srcdex_index, source_bytes)
}

/// Replaces `index` by running `command`, and prints a row.
fn build(name: &str, mut command: Command, index: &Path, source_bytes: u64) -> Result<Build> {
    remove(index)?;
    let before = bytes_from_disk();
    let run = measure(&mut command, &[0])?;
    let read = bytes_from_disk() - before;
    let index_bytes = super::files::size(index)?.bytes;
    let [wall, cpu] = [run.wall_seconds, run.cpu_seconds].map(duration);
    let [read, peak, size] = [read, run.peak_bytes, index_bytes].map(megabytes);
    row!(name, wall, cpu, read, peak, size, ratio(index_bytes as f64 / source_bytes as f64));
    Ok(Build { seconds: run.wall_seconds, peak_bytes: run.peak_bytes, index_bytes })
}

pub fn report(tools: &Tools, source_bytes: u64) -> Result<Build> {
    println!("\n## Indexing");
    print_header(BUILD_TITLES);
    let srcdex = build_srcdex("srcdex", tools, source_bytes)?;
    if let Some((command, index)) = tools.cindex().zip(tools.codesearch_index.as_ref()) {
        warm(&tools.tree)?;
        let cindex = build("cindex", command, index, source_bytes)?;
        let share = ratio(srcdex.seconds / cindex.seconds);
        println!("\nsrcdex takes {share} the wall time of cindex.");
    }
    report_update(tools)?;
    Ok(srcdex)
}

fn report_update(tools: &Tools) -> Result<()> {
    let mut srcdex = Vec::new();
    let mut find = Vec::new();
    for _ in 0..tools.runs {
        srcdex.push(measure(&mut tools.srcdex_index(), &[0])?.wall_seconds);
        find.push(measure(&mut tools.find(), &[0])?.wall_seconds);
    }
    let srcdex = median(&srcdex);
    let find = median(&find);
    println!(
        "\nWith nothing changed, `srcdex index` takes {}: {} a `find` that stats every file ({}).",
        duration(srcdex),
        ratio(srcdex / find),
        duration(find),
    );
    Ok(())
}
