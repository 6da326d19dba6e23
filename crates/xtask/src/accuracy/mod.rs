//! `cargo xtask accuracy`: srcdex's definitions beside those of Universal Ctags, on real trees.
//!
//! Two definitions agree when file, name and line do. The report goes to standard output as
//! Markdown. For the comparison with a compiler, see [`navigation`].

mod ctags;
mod grammars;
mod groups;
mod introductions;
mod navigation;
mod source;
mod tally;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use srcdex_syntax::Language;

use crate::workspace::Common;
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
    /// Compare only N files of each tree, chosen at random.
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
    #[command(flatten)]
    navigation_options: navigation::Options,
}

pub fn run(options: &Options, common: &Common) -> Result<()> {
    let named = |name| Language::from_name(name).with_context(|| format!("no language `{name}`"));
    let only = options.language.as_deref().map(named).transpose()?;
    if options.navigation {
        let Options { trees, navigation_options, show, .. } = options;
        let language = only.unwrap_or(Language::CPP);
        return navigation::run(trees, language, navigation_options, common, *show);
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
