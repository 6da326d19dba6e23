//! `cargo xtask relevance`: how well `about:` finds the files that a commit changed, from its subject.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::markdown::{print_header, row};
use crate::repository::Tools;
use crate::workspace::Common;

const DEPTH: usize = 10;
/// Older commits describe code that has since changed.
const RECENT_COMMITS: &str = "3000";
/// A shorter subject, such as "fix typo", is no question.
const MIN_WORDS: usize = 4;
const SOURCE_EXTENSIONS: &str =
    "c cc cpp cs cxx go h hpp java js jsx kt mjs php py rb rs scala swift ts tsx";
/// A path with one of these words is no answer.
const NOT_SOURCE: &str = "test tests testing testdata spec bench benches benchmark benchmarks example examples \
    sample samples doc docs playground vendor deps";

#[derive(clap::Args)]
pub struct Options {
    /// The top of a git work tree without edits
    #[arg(required = true, value_name = "REPOSITORY")]
    repositories: Vec<PathBuf>,
    /// The number of commits to ask about, for each repository
    #[arg(long, default_value_t = 200)]
    questions: usize,
    /// Print each question, with its score and its answers
    #[arg(long)]
    verbose: bool,
}

struct Question {
    subject: String,
    answers: Vec<String>,
}

pub fn run(options: &Options, common: &Common) -> Result<()> {
    print_header("Repository | Questions | NDCG@10 | An answer comes first | One is among the ten");
    let mut means = Vec::new();
    for repository in &options.repositories {
        let tools = Tools::new(repository, common)?;
        let questions = sample(&tools, options.questions, common.seed)?;
        ensure!(
            !questions.is_empty(),
            "no commit of {} changes one or two source files",
            repository.display()
        );
        tools.srcdex(&["index", ".", "--no-history"])?;
        let mut sums = [0.0; 3];
        for Question { subject, answers } in &questions {
            let query = format!("about:\"{}\"", subject.replace('\\', r"\\").replace('"', "\\\""));
            let found =
                tools.srcdex(&["search", "-l", "--limit", &DEPTH.to_string(), &query])?.text();
            let are_right: Vec<bool> =
                found.lines().map(|path| answers.iter().any(|answer| answer == path)).collect();
            let score = ndcg(&are_right, answers.len());
            let scores =
                [score, f64::from(are_right.first() == Some(&true)), f64::from(score > 0.0)];
            sums.iter_mut().zip(scores).for_each(|(sum, score)| *sum += score);
            if options.verbose {
                eprintln!("{score:.2}\t{subject}\t{}", answers.join("\t"));
            }
        }
        let [mean, first, among] = sums.map(|sum| sum / questions.len() as f64);
        let name = repository.canonicalize()?.file_name().unwrap_or_default().display().to_string();
        row!(
            name,
            questions.len(),
            format!("{mean:.3}"),
            format!("{:.0}%", first * 100.0),
            format!("{:.0}%", among * 100.0)
        );
        means.push(mean);
    }
    row!("Mean", "", format!("{:.3}", means.iter().sum::<f64>() / means.len() as f64), "", "");
    Ok(())
}

/// Normalised discounted cumulative gain, where each of `answers` has a gain of 1.
fn ndcg(are_right: &[bool], answers: usize) -> f64 {
    let discount = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let gain = (0..are_right.len())
        .filter(|&rank| are_right[rank])
        .map(discount)
        .fold(0.0, |sum, gain| sum + gain);
    gain / (0..answers.min(DEPTH)).map(discount).sum::<f64>()
}

/// Random recent commits that change one or two source files, which still exist, perhaps under other names.
fn sample(tools: &Tools<'_>, count: usize, seed: u64) -> Result<Vec<Question>> {
    let tracked = tools.git(&["ls-files"])?.text();
    let tracked: HashSet<&str> = tracked.lines().collect();
    let log = [
        "log",
        "--no-merges",
        "--find-renames",
        "--name-status",
        "--format=%x00%s",
        "-n",
        RECENT_COMMITS,
    ];
    let mut questions = Vec::new();
    let mut seen = HashSet::new();
    // From an earlier path to today's. The log starts with the newest commit.
    let mut renamed = HashMap::<String, String>::new();
    for commit in tools.git(&log)?.text().split('\0') {
        let mut lines = commit.lines();
        let subject = lines.next().unwrap_or_default().to_owned();
        let mut answers = Vec::new();
        for change in lines.filter(|line| !line.is_empty()) {
            let paths: Vec<&str> = change.split('\t').skip(1).collect();
            let path = paths.last().copied().unwrap_or_default();
            let today = renamed.get(path).map_or(path, String::as_str).to_owned();
            if let [old, _] = paths[..] {
                renamed.insert(old.to_owned(), today.clone());
            }
            answers.extend(is_source(&today).then_some(today));
        }
        if (1..=2).contains(&answers.len())
            && answers.iter().all(|path| tracked.contains(&path[..]))
            && subject.split_whitespace().count() >= MIN_WORDS
            && seen.insert(subject.clone())
        {
            questions.push(Question { subject, answers });
        }
    }
    fastrand::Rng::with_seed(seed).shuffle(&mut questions);
    questions.truncate(count);
    Ok(questions)
}

fn is_source(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    let mut words = path.split(['/', '.', '_', '-']);
    let is_excluded = |word: &str| {
        NOT_SOURCE.split(' ').any(|excluded| word.eq_ignore_ascii_case(excluded))
            || word.trim_end_matches('s').ends_with("Test")
    };
    SOURCE_EXTENSIONS.split(' ').any(|known| extension == known) && !words.any(is_excluded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gain_falls_with_rank() {
        assert_eq!(ndcg(&[true, true], 2), 1.0);
        assert_eq!(ndcg(&[false, false, true], 1), 0.5);
        assert_eq!(ndcg(&[false], 1), 0.0);
        assert!((ndcg(&[true], 2) - 0.613).abs() < 0.001);
    }

    #[test]
    fn tests_and_documents_are_no_answers() {
        let paths =
            ["src/a.rs", "a_test.go", "src/jvmTest/A.kt", "docs/conf.py", "README.md", "latest.c"];
        assert_eq!(paths.map(is_source), [true, false, false, false, false, true]);
    }
}
