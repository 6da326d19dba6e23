//! `cargo xtask history`: srcdex's log and blame against git's own, and what history costs to index.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::bench::statistics::median;
use crate::markdown::{duration, megabytes, print_header, print_row, ratio};
use crate::process::Run;
use crate::repository::{CommonOptions, Tools, json_lines};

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

pub fn run(options: &Options) -> Result<ExitCode> {
    let tools = Tools::new(&options.repository, &options.common)?;
    let is_quick = time_indexing(&tools, options.common.runs)?;
    let agrees = compare(&tools, &sample(&tools, options)?)?;
    Ok(if is_quick && agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// History's time is that of an update which finds the code indexed, and no history.
fn time_indexing(tools: &Tools<'_>, runs: u8) -> Result<bool> {
    let mut steps = [
        ("`git log --name-status`", Vec::new()),
        ("index the history", Vec::new()),
        ("the same, `--threads 1`", Vec::new()),
        ("update, nothing new", Vec::new()),
        ("the same, `--no-history`", Vec::new()),
    ];
    for _ in 0..runs {
        steps[0].1.push(Run { stdout: Vec::new(), ..tools.git(&["log", "--name-status"])? });
        tools.srcdex(&["index", ".", "--no-history"])?;
        steps[4].1.push(tools.srcdex(&["index", ".", "--no-history"])?);
        steps[2].1.push(tools.srcdex(&["index", ".", "--threads", "1"])?);
        tools.srcdex(&["index", ".", "--no-history"])?;
        steps[1].1.push(tools.srcdex(&["index", "."])?);
        steps[3].1.push(tools.srcdex(&["index", "."])?);
    }
    let stored = &tools.status()?["projects"][0]["history"][0];
    let size = megabytes(stored["bytes"].as_u64().context("no history was indexed")?);
    println!("{} commits, stored in {size}", stored["commits"]);

    let wall = |runs: &[Run]| median(&Vec::from_iter(runs.iter().map(|run| run.wall_seconds)));
    print_header(&["Step", "Wall", "CPU", "Largest process", "Against git"]);
    for (name, runs) in &steps {
        let cpu = median(&Vec::from_iter(runs.iter().map(|run| run.cpu_seconds)));
        let peak = megabytes(runs.iter().map(|run| run.peak_bytes).max().unwrap_or(0));
        let share = ratio(wall(runs) / wall(&steps[0].1));
        print_row(&[name.to_string(), duration(wall(runs)), duration(cpu), peak, share]);
    }
    Ok(wall(&steps[1].1) <= MAX_RATIO * wall(&steps[0].1))
}

/// Files that git tracks and srcdex has the text of.
fn sample(tools: &Tools<'_>, options: &Options) -> Result<Vec<String>> {
    let text = |run: Run| String::from_utf8_lossy(&run.stdout).into_owned();
    let tracked = text(tools.git(&["grep", "-I", "-l", "-z", ""])?);
    let indexed = text(tools.srcdex(&["search", "-l", "*:*"])?);
    let indexed: std::collections::HashSet<&str> = indexed.lines().collect();
    let mut files: Vec<_> = tracked.split('\0').filter(|path| indexed.contains(path)).collect();
    fastrand::Rng::with_seed(options.common.seed).shuffle(&mut files);
    Ok(files.into_iter().take(options.files).map(str::to_owned).collect())
}

/// One question, asked of both for many paths.
#[derive(Default)]
struct Tally {
    equal: usize,
    items: usize,
    srcdex_seconds: Vec<f64>,
    git_seconds: Vec<f64>,
}

impl Tally {
    /// `read` makes git's items, to match the values of `keys` in srcdex's.
    fn add(
        &mut self,
        (path, keys): (&str, &[&str]),
        (srcdex, git): (Run, Run),
        read: fn(&str) -> Vec<String>,
    ) -> Result<()> {
        let word = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let item = |object: &Value| {
            keys.iter().map(|key| word(&object[key])).collect::<Vec<_>>().join(" ")
        };
        let actual: Vec<String> = json_lines(&srcdex)?.iter().map(item).collect();
        let expected = read(&String::from_utf8_lossy(&git.stdout));
        if actual != expected {
            let same = actual.iter().zip(&expected).take_while(|(a, b)| a == b).count();
            eprintln!(
                "{path}: srcdex has {:?} where git has {:?}",
                actual.get(same),
                expected.get(same)
            );
        }
        self.equal += usize::from(actual == expected);
        self.items += expected.len();
        self.srcdex_seconds.push(srcdex.wall_seconds);
        self.git_seconds.push(git.wall_seconds);
        Ok(())
    }
}

fn lines(output: &str) -> Vec<String> {
    output.lines().map(str::to_owned).collect()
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
    let format = "--format=%H %aN";
    let keys = &["commit", "author"][..];
    let ignored = tools.repository.join(".git-blame-ignore-revs").is_file();
    let ignored = if ignored { ".git-blame-ignore-revs" } else { "" };
    for path in files {
        let srcdex = tools.srcdex(&["log", "--json", "--", path])?;
        log.add(
            (path, keys),
            (srcdex, tools.git(&["log", "--follow", format, "--", path])?),
            lines,
        )?;
        let srcdex = tools.srcdex(&["blame", "--json", "--", path])?;
        let git =
            tools.git(&["blame", "--line-porcelain", "--ignore-revs-file", ignored, "--", path])?;
        blame.add((path, &["commit", "original_line", "author"]), (srcdex, git), blamed_lines)?;
    }
    let parents = files.iter().filter_map(|path| Some(path.rsplit_once('/')?.0));
    for path in parents.collect::<std::collections::BTreeSet<_>>() {
        let srcdex = tools.srcdex(&["log", "--json", "--", path])?;
        folders.add((path, keys), (srcdex, tools.git(&["log", format, "--", path])?), lines)?;
    }
    whole.add(
        (".", keys),
        (tools.srcdex(&["log", "--json"])?, tools.git(&["log", format])?),
        lines,
    )?;

    print_header(&["Question", "Equal", "Commits or lines", "srcdex, median", "git, median"]);
    let mut agrees = true;
    let names = ["log of a file", "blame", "log of its folder", "log of the project"];
    let tallies = names.into_iter().zip([log, blame, folders, whole]);
    for (name, tally) in tallies.filter(|(_, tally)| !tally.srcdex_seconds.is_empty()) {
        let Tally { equal, items, srcdex_seconds, git_seconds } = tally;
        agrees &= equal == srcdex_seconds.len();
        let equal = format!("{equal} of {}", srcdex_seconds.len());
        let srcdex = duration(median(&srcdex_seconds));
        let git = duration(median(&git_seconds));
        print_row(&[name.into(), equal, items.to_string(), srcdex, git]);
    }
    Ok(agrees)
}
