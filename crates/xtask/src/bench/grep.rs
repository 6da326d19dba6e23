//! Grep queries as whole processes, with every match printed.

use std::process::Command;

use anyhow::Result;

use super::agreement::Hits;
use super::queries::{GrepQuery, Query};
use super::tools::Tools;
use crate::markdown::{code, duration, print_header, print_row, ratio, row};
use crate::process::{Run, SEARCH_EXIT_CODES, measure, time};
use crate::statistics::{geometric_mean, largest, median};

const DIFFERENCES_SHOWN: usize = 5;

/// The runs of one program on one query.
#[derive(Default)]
struct Trial {
    seconds: Vec<f64>,
    /// Its output is compared, and it is not timed.
    first: Option<Run>,
}

impl Trial {
    fn repeat(&mut self, mut command: Command) -> Result<()> {
        if self.first.is_none() {
            self.first = Some(measure(&mut command, SEARCH_EXIT_CODES)?);
        }
        self.seconds.push(time(&mut command)?);
        Ok(())
    }

    /// csearch exits with 1 both when it finds nothing and when it rejects the regex.
    fn has_answered(&self) -> bool {
        self.first.as_ref().is_some_and(|run| run.status.success() || run.stderr.is_empty())
    }

    fn hits(&self, root: &[u8]) -> Hits<'_> {
        Hits::of(self.first.as_ref().map_or(&[], |run| &run.stdout), root)
    }
}

/// How one program did on one query, beside ripgrep.
struct Score {
    seconds: f64,
    speedup: f64,
    missing: Vec<String>,
    extra: Vec<String>,
}

impl Score {
    fn new(trial: &Trial, root: &[u8], ripgrep: &Trial, expected: &Hits<'_>) -> Score {
        let seconds = median(&trial.seconds);
        let actual = trial.hits(root);
        Score {
            seconds,
            speedup: median(&ripgrep.seconds) / seconds,
            missing: expected.not_in(&actual),
            extra: actual.not_in(expected),
        }
    }

    fn agrees(&self) -> bool {
        self.missing.is_empty() && self.extra.is_empty()
    }

    fn cells(&self) -> [String; 3] {
        let lines = match self.agrees() {
            true => "same".to_owned(),
            false => format!("{} missing, {} extra", self.missing.len(), self.extra.len()),
        };
        [duration(self.seconds), ratio(self.speedup), lines]
    }
}

/// Prints the tables, and returns whether srcdex named ripgrep's lines for every query.
pub fn report(title: &str, tools: &Tools, queries: &[GrepQuery]) -> Result<bool> {
    println!("\n## {title}\n\nSpeed and lines are against ripgrep's.");
    let mut titles = vec!["Query", "Matches", "ripgrep", "srcdex", "Speed", "Lines"];
    if tools.codesearch_index.is_some() {
        titles.extend(["csearch", "Speed", "Lines"]);
    }
    print_header(&titles.join(" | "));
    // csearch prints absolute paths.
    let root = tools.tree.join("").into_os_string().into_encoded_bytes();
    let mut ripgrep_scores = vec![];
    let mut srcdex_scores = vec![];
    let mut csearch_scores = vec![];
    for query in queries {
        let [mut srcdex, mut ripgrep, mut csearch] = <[Trial; 3]>::default();
        // The programs alternate, so that noise on the machine affects them all.
        for round in 0..tools.runs.max(tools.peer_runs) {
            if round < tools.runs {
                srcdex.repeat(tools.srcdex_query(Query::Grep(query)))?;
            }
            if round < tools.peer_runs {
                ripgrep.repeat(tools.ripgrep(query))?;
                tools.csearch(query).map(|command| csearch.repeat(command)).transpose()?;
            }
        }
        let expected = ripgrep.hits(b"");
        let score = |trial: &Trial, root: &[u8]| Score::new(trial, root, &ripgrep, &expected);
        let baseline = score(&ripgrep, b"");
        let srcdex = score(&srcdex, b"");
        let csearch = csearch.has_answered().then(|| score(&csearch, &root));

        let mut cells = vec![code(&query.to_string()), expected.count().to_string()];
        cells.push(duration(baseline.seconds));
        cells.extend(srcdex.cells());
        cells.extend(csearch.iter().flat_map(Score::cells));
        cells.resize(titles.len(), "n/a".to_owned());
        print_row(&cells);
        ripgrep_scores.push(baseline);
        srcdex_scores.push(srcdex);
        csearch_scores.extend(csearch);
    }
    print_header("Searcher | Geometric mean | Speed | Slowest | Worst speed | Same lines");
    print_summary("ripgrep", &ripgrep_scores);
    print_summary("srcdex", &srcdex_scores);
    print_summary("csearch", &csearch_scores);
    for (query, score) in queries.iter().zip(&srcdex_scores).filter(|(_, score)| !score.agrees()) {
        print_differences(query, score);
    }
    Ok(srcdex_scores.iter().all(Score::agrees))
}

fn print_summary(name: &str, scores: &[Score]) {
    if scores.is_empty() {
        return;
    }
    let seconds = Vec::from_iter(scores.iter().map(|score| score.seconds));
    let speedups = Vec::from_iter(scores.iter().map(|score| score.speedup));
    row!(
        name,
        duration(geometric_mean(&seconds)),
        ratio(geometric_mean(&speedups)),
        duration(largest(&seconds)),
        ratio(speedups.into_iter().fold(f64::MAX, f64::min)),
        format!("{} of {}", scores.iter().filter(|score| score.agrees()).count(), scores.len()),
    );
}

fn print_differences(query: &GrepQuery, score: &Score) {
    println!("\nsrcdex disagrees with ripgrep on {}:\n", code(&query.to_string()));
    for (label, hits) in [("missing", &score.missing), ("extra", &score.extra)] {
        for hit in hits.iter().take(DIFFERENCES_SHOWN) {
            println!("- {label}: {}", code(hit));
        }
    }
}
