//! `cargo xtask history`: srcdex's log and blame against git's own, and what history costs to index.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::markdown::{duration, megabytes, print_header, ratio, row};
use crate::process::Run;
use crate::repository::Tools;
use crate::statistics::median;
use crate::workspace::Common;

/// Indexing history may take this many times as long as `git log --name-status`.
const MAX_RATIO: f64 = 2.0;

#[derive(clap::Args)]
pub struct Options {
    /// The top of a git work tree without edits
    repository: PathBuf,
    /// The number of files to compare
    #[arg(long, default_value_t = 100)]
    files: usize,
    /// The number of timed runs, whose median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

pub fn run(options: &Options, common: &Common) -> Result<bool> {
    let tools = Tools::new(&options.repository, common)?;
    let is_quick = time_indexing(&tools, options.runs)?;
    let agrees = compare(&tools, &sample(&tools, options.files, common.seed)?)?;
    Ok(is_quick && agrees)
}

/// History's time is that of an update which finds the code indexed, and no history.
fn time_indexing(tools: &Tools<'_>, runs: u8) -> Result<bool> {
    let [mut git, mut history, mut one_thread, mut unchanged, mut no_history] =
        [const { Vec::new() }; 5];
    for _ in 0..runs {
        git.push(Run { stdout: Vec::new(), ..tools.git(&["log", "--name-status"])? });
        tools.srcdex(&["index", ".", "--no-history"])?;
        no_history.push(tools.srcdex(&["index", ".", "--no-history"])?);
        // The index keeps `--no-history` until `--reset`.
        one_thread.push(tools.srcdex(&["index", ".", "--reset", "--threads", "1"])?);
        tools.srcdex(&["index", ".", "--no-history"])?;
        history.push(tools.srcdex(&["index", ".", "--reset"])?);
        unchanged.push(tools.srcdex(&["index", "."])?);
    }
    let stored = &tools.status()?["projects"][0]["history"][0];
    let size = megabytes(stored["bytes"].as_u64().context("no history was indexed")?);
    println!("{} commits, stored in {size}", stored["commits"]);

    let wall = |runs: &[Run]| median(&Vec::from_iter(runs.iter().map(|run| run.wall_seconds)));
    print_header("Step | Wall | CPU | Largest process | Against git");
    let print_step = |name: &str, runs: &[Run]| {
        let cpu = median(&Vec::from_iter(runs.iter().map(|run| run.cpu_seconds)));
        let peak = megabytes(runs.iter().map(|run| run.peak_bytes).max().unwrap_or(0));
        row!(name, duration(wall(runs)), duration(cpu), peak, ratio(wall(runs) / wall(&git)));
    };
    print_step("`git log --name-status`", &git);
    print_step("index the history", &history);
    print_step("the same, `--threads 1`", &one_thread);
    print_step("update, nothing new", &unchanged);
    print_step("the same, `--no-history`", &no_history);
    Ok(wall(&history) <= MAX_RATIO * wall(&git))
}

/// Files that git tracks and srcdex has the text of.
fn sample(tools: &Tools<'_>, count: usize, seed: u64) -> Result<Vec<String>> {
    let tracked = tools.git(&["grep", "-I", "-l", "-z", ""])?.text();
    let indexed = tools.srcdex(&["search", "-l", "*:*"])?.text();
    let indexed: HashSet<&str> = indexed.lines().collect();
    let mut files: Vec<_> = tracked.split('\0').filter(|path| indexed.contains(path)).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut files);
    Ok(files.into_iter().take(count).map(str::to_owned).collect())
}

/// A commit of a log, or a line of a blame.
#[derive(Debug, PartialEq, serde::Deserialize)]
struct Item {
    commit: String,
    author: String,
    original_line: Option<u64>,
}

/// How srcdex and git compare on one command, over many paths.
#[derive(Default)]
struct Tally {
    equal: usize,
    items: usize,
    srcdex_seconds: Vec<f64>,
    git_seconds: Vec<f64>,
}

impl Tally {
    /// Compares the commits or lines of `srcdex` with the `expected` ones from `git`.
    fn add(&mut self, path: &str, srcdex: &Run, git: &Run, expected: &[Item]) -> Result<()> {
        let actual: Vec<Item> = srcdex.json_lines()?;
        if actual != expected {
            let at = actual.iter().zip(expected).take_while(|(a, b)| a == b).count();
            let [ours, theirs] = [actual.get(at), expected.get(at)];
            eprintln!("{path}: srcdex has {ours:?} where git has {theirs:?}");
        }
        self.equal += usize::from(actual == expected);
        self.items += expected.len();
        self.srcdex_seconds.push(srcdex.wall_seconds);
        self.git_seconds.push(git.wall_seconds);
        Ok(())
    }

    /// Compares the logs of `path`, or else of the whole project.
    fn add_log(&mut self, tools: &Tools<'_>, path: Option<&str>, git_flags: &[&str]) -> Result<()> {
        let paths = [&["--"], path.as_slice()].concat();
        let srcdex = tools.srcdex(&[&["log", "--json"], &paths[..]].concat())?;
        let git = tools.git(&[&["log", "--format=%H %aN"], git_flags, &paths].concat())?;
        let commits = git.text().lines().filter_map(logged_commit).collect_vec();
        self.add(path.unwrap_or("."), &srcdex, &git, &commits)
    }
}

fn logged_commit(line: &str) -> Option<Item> {
    let (commit, author) = line.split_once(' ')?;
    Some(Item { commit: commit.into(), author: author.into(), original_line: None })
}

/// Reads two neighbouring lines of `git blame --line-porcelain`, if they start an entry.
fn blamed_line((header, next): (&str, &str)) -> Option<Item> {
    let author = next.strip_prefix("author ")?.into();
    let (commit, line) = header.split(' ').next_tuple()?;
    Some(Item { commit: commit.into(), author, original_line: line.parse().ok() })
}

fn compare(tools: &Tools<'_>, files: &[String]) -> Result<bool> {
    let [mut log, mut blame, mut folders, mut whole] = <[Tally; 4]>::default();
    let ignored = tools.repository.join(".git-blame-ignore-revs").is_file();
    let ignored = if ignored { ".git-blame-ignore-revs" } else { "" };
    for path in files {
        log.add_log(tools, Some(path), &["--follow"])?;
        let srcdex = tools.srcdex(&["blame", "--json", "--", path])?;
        let git =
            tools.git(&["blame", "--line-porcelain", "--ignore-revs-file", ignored, "--", path])?;
        let lines = git.text().split('\n').tuple_windows().filter_map(blamed_line).collect_vec();
        blame.add(path, &srcdex, &git, &lines)?;
    }
    let parents = files.iter().filter_map(|path| path.rsplit_once('/').map(|(folder, _)| folder));
    for folder in BTreeSet::from_iter(parents) {
        folders.add_log(tools, Some(folder), &[])?;
    }
    whole.add_log(tools, None, &[])?;

    print_header("Question | Equal | Commits or lines | srcdex, median | git, median");
    let mut agrees = true;
    let names = ["log of a file", "blame", "log of its folder", "log of the project"];
    let tallies = names.into_iter().zip([log, blame, folders, whole]);
    for (name, tally) in tallies.filter(|(_, tally)| !tally.srcdex_seconds.is_empty()) {
        let Tally { equal, items, srcdex_seconds, git_seconds } = tally;
        agrees &= equal == srcdex_seconds.len();
        let equal = format!("{equal} of {}", srcdex_seconds.len());
        row!(name, equal, items, duration(median(&srcdex_seconds)), duration(median(&git_seconds)));
    }
    Ok(agrees)
}
