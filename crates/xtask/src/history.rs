//! `cargo xtask history`: srcdex's log and blame against git's own, and what history costs to index.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::markdown::{duration, megabytes, print_header, ratio, row};
use crate::process::Run;
use crate::repository::{CommonOptions, Tools};
use crate::statistics::median;

/// Indexing history may take this many times as long as `git log --name-status`.
const MAX_RATIO: f64 = 2.0;

#[derive(clap::Args)]
pub struct Options {
    /// The top of a git work tree without edits
    repository: PathBuf,
    /// The number of files to compare
    #[arg(long, default_value_t = 100)]
    files: usize,
    #[command(flatten)]
    common: CommonOptions,
}

pub fn run(options: &Options) -> Result<bool> {
    let tools = Tools::new(&options.repository, &options.common)?;
    let is_quick = time_indexing(&tools, options.common.runs)?;
    let agrees = compare(&tools, &sample(&tools, options)?)?;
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
fn sample(tools: &Tools<'_>, options: &Options) -> Result<Vec<String>> {
    let tracked = tools.git(&["grep", "-I", "-l", "-z", ""])?.text();
    let indexed = tools.srcdex(&["search", "-l", "*:*"])?.text();
    let indexed: HashSet<&str> = indexed.lines().collect();
    let mut files: Vec<_> = tracked.split('\0').filter(|path| indexed.contains(path)).collect();
    fastrand::Rng::with_seed(options.common.seed).shuffle(&mut files);
    Ok(files.into_iter().take(options.files).map(str::to_owned).collect())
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
    /// Compares the values of `keys` in each of srcdex's lines with the `expected` ones from `git`.
    fn add(
        &mut self,
        path: &str,
        srcdex: &Run,
        keys: &[&str],
        git: &Run,
        expected: &[String],
    ) -> Result<()> {
        let word = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let item = |line: &Value| Vec::from_iter(keys.iter().map(|key| word(&line[key]))).join(" ");
        let actual: Vec<String> = srcdex.json_lines()?.iter().map(item).collect();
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
        let commits: Vec<_> = git.text().lines().map(str::to_owned).collect();
        self.add(path.unwrap_or("."), &srcdex, &["commit", "author"], &git, &commits)
    }
}

/// Each line's commit, its number there, and its author.
fn blamed_lines(porcelain: &str) -> Vec<String> {
    let lines: Vec<_> = porcelain.split('\n').collect();
    let described = lines.array_windows().filter_map(|[header, next]| {
        let mut fields = header.split(' ');
        let author = next.strip_prefix("author ")?;
        Some(format!("{} {} {author}", fields.next()?, fields.next()?))
    });
    described.collect()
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
        let keys = ["commit", "original_line", "author"];
        blame.add(path, &srcdex, &keys, &git, &blamed_lines(&git.text()))?;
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
