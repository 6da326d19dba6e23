//! What it costs to build an index, and to find that it is up to date.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::statistics::median;
use super::tools::Tools;
use crate::markdown::{duration, megabytes, print_header, print_row, ratio};
use crate::process::measure;

#[derive(Default)]
pub struct Size {
    pub files: u64,
    pub bytes: u64,
}

/// Reads every regular file at or under `root` into the page cache, and counts them.
pub fn warm(root: &Path) -> Result<Size> {
    let mut size = Size::default();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        let mut visit = || -> io::Result<()> {
            let file_type = fs::symlink_metadata(&path)?.file_type();
            if file_type.is_dir() {
                for entry in fs::read_dir(&path)? {
                    pending.push(entry?.path());
                }
            } else if file_type.is_file() {
                size.files += 1;
                size.bytes += io::copy(&mut File::open(&path)?, &mut io::sink())?;
            }
            Ok(())
        };
        visit().with_context(|| format!("cannot read {}", path.display()))?;
    }
    Ok(size)
}

pub fn reuse(tools: &Tools) -> Result<()> {
    for index in std::iter::once(&tools.srcdex_index).chain(&tools.codesearch_index) {
        ensure!(index.exists(), "{} is missing; run once without --skip-index", index.display());
        warm(index)?;
    }
    Ok(())
}

pub fn report_build(tools: &Tools, source_bytes: u64) -> Result<()> {
    println!("\n## Indexing");
    print_header(&["Indexer", "Wall time", "CPU time", "Peak memory", "Index", "Against source"]);
    let build = |name: &str, mut command: Command, index: &Path| -> Result<f64> {
        remove(index).with_context(|| format!("cannot remove {}", index.display()))?;
        let run = measure(&mut command, &[0])?;
        let index_bytes = warm(index)?.bytes;
        print_row(&[
            name.to_owned(),
            duration(run.wall_seconds),
            duration(run.cpu_seconds),
            megabytes(run.peak_bytes),
            megabytes(index_bytes),
            ratio(index_bytes as f64 / source_bytes as f64),
        ]);
        Ok(run.wall_seconds)
    };
    let srcdex = build("srcdex", tools.srcdex_index(), &tools.srcdex_index)?;
    if let Some((command, index)) = tools.cindex().zip(tools.codesearch_index.as_ref()) {
        let cindex = build("cindex", command, index)?;
        println!("\nsrcdex takes {} the wall time of cindex.", ratio(srcdex / cindex));
    }
    Ok(())
}

pub fn report_update(tools: &Tools, runs: usize) -> Result<()> {
    let (mut srcdex, mut find) = (Vec::new(), Vec::new());
    for _ in 0..runs {
        srcdex.push(measure(&mut tools.srcdex_index(), &[0])?.wall_seconds);
        find.push(measure(&mut tools.find(), &[0])?.wall_seconds);
    }
    let (srcdex, find) = (median(&srcdex), median(&find));
    println!(
        "\nWith nothing changed, `srcdex index` takes {}: {} a `find` that stats every file ({}).",
        duration(srcdex),
        ratio(srcdex / find),
        duration(find),
    );
    Ok(())
}

fn remove(index: &Path) -> io::Result<()> {
    match if index.is_dir() { fs::remove_dir_all(index) } else { fs::remove_file(index) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
