//! `cargo xtask accuracy --navigation`: `srcdex def` beside libclang, on sampled uses of names in C++.

mod answers;
mod cache;
pub mod compiler;
mod findings;
mod grader;
mod report;
mod sample;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::cache::{Cache, Part};
use self::sample::{Sample, Set};
use crate::process::require;
use crate::workspace::{Common, srcdex_binary};

#[derive(clap::Args)]
#[group(id = "navigation_options", requires = "navigation", multiple = true)]
#[command(next_help_heading = "With --navigation")]
pub struct Options {
    /// A folder of the tree to sample .cpp files from; repeatable [default: the whole tree]
    #[arg(long = "folder", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Which of two disjoint sets of files to sample.
    #[arg(long, default_value = "report")]
    set: Set,
    /// How many files to draw, with a probability in proportion to their size.
    #[arg(long, value_name = "N", default_value = "100")]
    files: usize,
    /// How many uses to draw, evenly among the files.
    #[arg(long, value_name = "N", default_value = "2000")]
    uses: usize,
    /// Draw no file that is larger.
    #[arg(long, value_name = "KB")]
    largest: Option<u64>,
    /// An include folder of build products, searched after those of FLAGS; repeatable.
    #[arg(long, value_name = "DIR")]
    generated: Vec<PathBuf>,
    /// What a TableGen record's name may have before the name that is generated; repeatable.
    #[arg(long = "record-prefix", value_name = "TEXT")]
    record_prefixes: Vec<String>,
    /// Where the compiler's findings are kept [default: in the target folder]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
    /// How many files to parse at once.
    #[arg(long, value_name = "N", default_value = "2")]
    jobs: NonZero<usize>,
    /// Only parse the files that are drawn, and keep the findings.
    #[arg(long)]
    collect: bool,
    /// The tree's index, which must exist [default: the one that srcdex finds]
    #[arg(long, value_name = "DIR")]
    index: Option<PathBuf>,
    /// The compiler's flags. Paths are relative to the tree.
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

pub fn run(tree: &Path, options: &Options, common: &Common, show: usize) -> Result<()> {
    let tree = fs_err::canonicalize(tree)?;
    let cache = Cache::open(&tree, options)?;
    let files = sample::draw_files(&tree, options, common.seed)?;
    ensure!(!files.is_empty(), "there is no .cpp file to sample");
    if options.collect {
        return cache.collect(Part::Uses, &files);
    }
    require("rg", "install the package ripgrep")?;
    let srcdex = srcdex_binary(common)?;
    cache.collect(Part::Uses, &files)?;
    let sample = Sample::draw(&cache, &files, options.uses, common.seed)?;
    ensure!(!sample.uses.is_empty(), "no file compiles and has uses; check the flags");
    let replies = answers::ask(&srcdex, &tree, options.index.as_deref(), &sample.uses)?;
    let scan_seconds = answers::time_scan(&tree, &sample.uses[0].name)?;
    let outcomes = grader::grade(&tree, &cache, &options.record_prefixes, &sample.uses, &replies)?;
    report::print(&sample, &outcomes, scan_seconds);
    report::print_misses(&outcomes, show, common.seed);
    Ok(())
}
