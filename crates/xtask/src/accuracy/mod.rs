//! `cargo xtask accuracy`: srcdex's definitions beside those of Universal Ctags, on real trees.
//!
//! Two definitions agree when file, name and line do. The report goes to standard output as
//! Markdown. For the comparison with a compiler, see [`navigation`].

mod ctags;
mod groups;
mod introductions;
mod navigation;
mod source;
mod tally;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use srcdex_syntax::Language;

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
    /// The seed for whatever is chosen at random.
    #[arg(long, value_name = "S", default_value = "1")]
    seed: u64,
    /// Print up to N disagreements each way for every row, or N wrong answers.
    #[arg(long, value_name = "N", default_value = "0")]
    show: usize,
    /// Compare `srcdex def` with libclang instead, on uses of names in one tree of C++.
    #[arg(long, conflicts_with_all = ["language", "sample"])]
    navigation: bool,
    #[command(flatten)]
    navigation_options: navigation::Options,
}

pub fn run(options: &Options) -> Result<()> {
    if options.navigation {
        ensure!(options.trees.len() == 1, "--navigation takes one tree");
        let Options { trees, navigation_options, seed, show, .. } = options;
        return navigation::run(&trees[0], navigation_options, *seed, *show);
    }
    let named = |name| Language::from_name(name).with_context(|| format!("no language `{name}`"));
    let mut comparison = Comparison {
        ctags: Ctags::find()?,
        parser: srcdex_grammars::Parser::default(),
        only: options.language.as_deref().map(named).transpose()?,
        tally: Tally::new(options.show, options.seed),
    };
    for tree in &options.trees {
        comparison.add_tree(tree, options)?;
    }
    ensure!(!comparison.tally.is_empty(), "there is no file to compare");
    comparison.tally.print();
    Ok(())
}

struct Comparison {
    ctags: Ctags,
    parser: srcdex_grammars::Parser,
    only: Option<Language>,
    tally: Tally,
}

impl Comparison {
    fn add_tree(&mut self, tree: &Path, options: &Options) -> Result<()> {
        let mut paths = source::list(tree)?;
        fastrand::Rng::with_seed(options.seed).shuffle(&mut paths);
        let mut batches = BTreeMap::<Language, Vec<Source>>::new();
        let mut wanted = options.sample.unwrap_or(usize::MAX);
        for path in paths {
            if wanted == 0 {
                break;
            }
            let Some(source) = Source::read(tree, path)? else { continue };
            if self.only.is_some_and(|only| only != source.language) {
                continue;
            }
            if let Some(introduced) = introductions::find(&source) {
                let ours = self.tally.analyse(&source, &mut self.parser);
                self.tally.add_introductions(&source, &introduced, &ours);
            } else if self.ctags.parser_for(source.language).is_some() {
                let batch = batches.entry(source.language).or_default();
                batch.push(source);
                if batch.len() == BATCH_FILES {
                    self.add_batch(&std::mem::take(batch))?;
                }
            } else {
                continue;
            }
            wanted -= 1;
        }
        batches.values().try_for_each(|batch| self.add_batch(batch))
    }

    fn add_batch(&mut self, batch: &[Source]) -> Result<()> {
        for (source, theirs) in batch.iter().zip(self.ctags.tags(batch)?) {
            let ours = self.tally.analyse(source, &mut self.parser);
            self.tally.add_tags(source, &theirs, &ours);
        }
        Ok(())
    }
}
