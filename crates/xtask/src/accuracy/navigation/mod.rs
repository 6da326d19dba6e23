//! `cargo xtask accuracy --navigation`: `srcdex def` beside a compiler, on sampled uses of names.
//!
//! C and C++ are parsed with libclang, a file at a time. For the other languages, see [`oracle`].

mod answers;
mod cache;
pub mod compiler;
mod findings;
mod grader;
mod oracle;
mod report;
mod sample;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use srcdex_syntax::Language;

use self::cache::{Cache, Part};
use self::sample::{Sample, Set};
use super::binary::Srcdex;
use crate::workspace::Common;

#[derive(clap::Args)]
#[group(id = "navigation_options", requires = "navigation", multiple = true)]
#[command(next_help_heading = "With --navigation")]
pub struct Options {
    /// A folder of the tree to sample files from; repeatable [default: the whole tree]
    #[arg(long = "folder", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Which of two disjoint sets of C or C++ files to sample.
    #[arg(long, default_value = "report")]
    set: Set,
    /// How many files to draw, with a probability in proportion to their size.
    #[arg(long, value_name = "N", default_value = "100")]
    files: usize,
    /// How many uses to draw from each tree.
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

    /// The compiler's flags. Paths are relative to the tree.
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

pub fn run(
    trees: &[PathBuf],
    language: Language,
    options: &Options,
    index: Option<&Path>,
    common: &Common,
    show: usize,
) -> Result<()> {
    let mut totals = report::Totals::default();
    for tree in trees {
        let tree = fs_err::canonicalize(tree)?;
        let cache = matches!(language, Language::C | Language::CPP)
            .then(|| Cache::open(&tree, language, options))
            .transpose()?;
        let sample = match &cache {
            Some(cache) => parse_sample(&tree, language, cache, options, common.seed)?,
            None => oracle::sample(&tree, language, options, common.seed)?,
        };
        ensure!(!sample.uses.is_empty(), "no file of {} compiles and has uses", tree.display());
        if options.collect {
            continue;
        }
        let srcdex = Srcdex::new(&tree, index, common)?;
        let replies = srcdex.ask(&sample.uses)?;
        let scan_seconds = srcdex.time_scan(&sample.uses[0].name)?;
        let prefixes = &options.record_prefixes;
        let mut outcomes = grader::grade(&tree, cache.as_ref(), prefixes, &sample.uses, &replies)?;
        srcdex.check_references(&mut outcomes)?;
        let outside = srcdex.ask(&sample.outside)?;
        println!("\n## {}\n", tree.display());
        report::print(&sample, &outcomes, scan_seconds);
        report::print_misses(&outcomes, show, common.seed);
        report::print_outside(&sample.outside, &outside, show);
        totals.add(&outcomes, &outside);
    }
    totals.print(language);
    Ok(())
}

fn parse_sample(
    tree: &Path,
    language: Language,
    cache: &Cache<'_>,
    options: &Options,
    seed: u64,
) -> Result<Sample> {
    let extensions: &[&str] = if language == Language::C { &[".c"] } else { &[".cpp", ".cc"] };
    let files = sample::draw_files(tree, extensions, options, seed)?;
    ensure!(!files.is_empty(), "there is no {} file to sample", extensions[0]);
    cache.collect(Part::Uses, &files)?;
    Sample::draw(cache, &files, options.uses, seed)
}
