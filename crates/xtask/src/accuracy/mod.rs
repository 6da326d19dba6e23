//! `cargo xtask accuracy`: srcdex's definitions beside those of Universal Ctags, on real trees.
//!
//! Two definitions agree when file, name and line do. The report goes to standard output as
//! Markdown. The other comparisons are [`navigation`], [`grammars`], [`tablegen`] and [`printed`].

mod binary;
mod ctags;
mod grammars;
mod groups;
mod introductions;
mod navigation;
mod printed;
mod source;
mod tablegen;
mod tally;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use srcdex_syntax::Language;

use crate::workspace::Common;
use binary::Srcdex;
use ctags::Ctags;
pub use navigation::compiler;
use source::Source;
use tally::Tally;

/// How many files of one language go to one run of ctags.
const BATCH_FILES: usize = 100;

#[derive(clap::Args)]
pub struct Options {
    /// The source trees.
    #[arg(required = true, value_name = "TREE")]
    trees: Vec<PathBuf>,
    /// Compare only the files of this language.
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// Compare only N files of each tree, or N format strings, chosen at random.
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Print up to N disagreements each way for every row, or N wrong answers.
    #[arg(long, value_name = "N", default_value = "0")]
    show: usize,
    /// Compare `srcdex def` with the compiler of --language instead, on sampled uses of names.
    /// The default language is C++.
    #[arg(long, conflicts_with = "sample")]
    navigation: bool,
    /// Compare the parsers of Go, Java, Python and Rust with tree-sitter instead.
    #[arg(long, conflicts_with_all = ["navigation", "language"])]
    grammar: bool,
    /// Compare `srcdex def` with llvm-tblgen instead, on the instructions of the target whose main
    /// file is FILE, relative to the tree; repeatable.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["navigation", "grammar", "sample"])]
    tablegen: Vec<PathBuf>,
    /// An include folder for llvm-tblgen, relative to the tree; repeatable.
    #[arg(long = "include", value_name = "DIR", requires = "tablegen")]
    include_folders: Vec<PathBuf>,
    /// Fill sampled format strings of C files with values instead, and ask `printed:` for them.
    #[arg(long, conflicts_with_all = ["navigation", "grammar", "tablegen"])]
    printed: bool,
    /// The tree's index, which must exist [default: the one that srcdex finds]
    #[arg(long, value_name = "DIR")]
    index: Option<PathBuf>,
    #[command(flatten)]
    navigation_options: navigation::Options,
}

pub fn run(options: &Options, common: &Common) -> Result<()> {
    let named = |name| Language::from_name(name).with_context(|| format!("no language `{name}`"));
    let only = options.language.as_deref().map(named).transpose()?;
    let index = options.index.as_deref();
    if options.printed || !options.tablegen.is_empty() {
        let [tree] = &options.trees[..] else { bail!("give one tree") };
        let srcdex = Srcdex::new(tree, index, common)?;
        return match options.printed {
            true => printed::run(&srcdex, options.sample, options.show, common.seed),
            false => {
                tablegen::run(&srcdex, &options.tablegen, &options.include_folders, options.show)
            }
        };
    }
    if options.navigation {
        let Options { trees, navigation_options, show, .. } = options;
        let language = only.unwrap_or(Language::CPP);
        return navigation::run(trees, language, navigation_options, index, common, *show);
    }
    if options.grammar {
        return grammars::run(&options.trees, options.sample, options.show, common.seed);
    }
    let ctags = Ctags::find()?;
    let is_wanted = |source: &Source| {
        let has_parser = ctags.parser_for(source.language).is_some();
        only.is_none_or(|only| only == source.language)
            && (has_parser || introductions::find(source).is_some())
    };
    let mut tally = Tally::new(options.show, common.seed);
    for tree in &options.trees {
        let mut paths = source::list(tree)?;
        fastrand::Rng::with_seed(common.seed).shuffle(&mut paths);
        let sources = paths.into_iter().filter_map(|path| Source::read(tree, path).transpose());
        let mut batches = BTreeMap::<Language, Vec<Source>>::new();
        for source in sources.filter_ok(is_wanted).take(options.sample.unwrap_or(usize::MAX)) {
            let source = source?;
            if let Some(introduced) = introductions::find(&source) {
                tally.add_introductions(&source, &introduced);
                continue;
            }
            let batch = batches.entry(source.language).or_default();
            batch.push(source);
            if batch.len() == BATCH_FILES {
                add_batch(&std::mem::take(batch), &ctags, &mut tally)?;
            }
        }
        batches.values().try_for_each(|batch| add_batch(batch, &ctags, &mut tally))?;
    }
    ensure!(!tally.is_empty(), "there is no file to compare");
    tally.print();
    Ok(())
}

fn add_batch(batch: &[Source], ctags: &Ctags, tally: &mut Tally) -> Result<()> {
    for (source, theirs) in batch.iter().zip(ctags.tags(batch)?) {
        tally.add_tags(source, &theirs);
    }
    Ok(())
}
