//! The figures, as Markdown.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::answers::{LIMIT, Reply};
use super::findings::{Origin, Use};
use super::grader::Ranks;
use super::sample::Sample;
use crate::bench::statistics::median;
use crate::markdown::{code, duration, print_header, print_row};

/// Each case of the sample has a reply and a verdict.
pub struct Report<'a> {
    pub sample: &'a Sample,
    pub replies: &'a [Reply],
    pub ranks: &'a [Ranks],
}

fn share(part: usize, whole: usize) -> String {
    if whole == 0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
}

impl Report<'_> {
    pub fn print(&self, scan_seconds: f64) {
        let Sample { cases, files, broken_files, all_uses, system_uses } = self.sample;
        println!(
            "{} uses from {files} files. Files left out for compile errors: {broken_files}. \
             Of the files' {all_uses} uses, {system_uses} ({}) are of the system's symbols, \
             and were not sampled.",
            cases.len(),
            share(*system_uses, *all_uses)
        );
        print_titles("Uses");
        self.print_group("All", |_| true);
        self.print_group("Neither locals nor arguments", |used| !used.is_local);
        self.print_group("Locals and arguments", |used| used.is_local);
        self.print_group("Of generated symbols", |used| used.origin == Origin::Generated);

        let mut counts = BTreeMap::<_, usize>::new();
        cases.iter().for_each(|case| *counts.entry(kind(&case.used)).or_default() += 1);
        let mut kinds = Vec::from_iter(counts);
        kinds.sort_by_key(|(_, count)| Reverse(*count));
        print_titles("Kind");
        for (title, _) in &kinds {
            self.print_group(title, |used| kind(used) == *title);
        }

        let seconds = median(&self.replies.iter().map(|reply| reply.seconds).collect::<Vec<_>>());
        println!(
            "\nThe median `def` took {}: 1/{:.0} of a ripgrep scan, which took {}.",
            duration(seconds),
            scan_seconds / seconds,
            duration(scan_seconds)
        );
    }

    fn print_group(&self, title: &str, includes: impl Fn(&Use) -> bool) {
        let cases = 0..self.sample.cases.len();
        let group: Vec<_> = cases.filter(|&case| includes(&self.sample.cases[case].used)).collect();
        let count = |test: &dyn Fn(usize) -> bool| group.iter().filter(|&&case| test(case)).count();
        let part = |test: &dyn Fn(usize) -> bool| share(count(test), group.len());
        print_row(&[
            title.to_owned(),
            group.len().to_string(),
            part(&|case| self.is_right(case)),
            part(&|case| self.ranks[case].by_position.is_some()),
            part(&|case| self.ranks[case].by_name == Some(0)),
            part(&|case| self.ranks[case].by_name.is_some()),
            part(&|case| self.is_certain(case)),
            count(&|case| self.is_certain(case) && !self.is_right(case)).to_string(),
        ]);
    }

    /// Prints up to `count` uses whose first answer is wrong, the certain ones first.
    pub fn print_misses(&self, count: usize, seed: u64) {
        let mut misses: Vec<_> =
            (0..self.ranks.len()).filter(|&case| !self.is_right(case)).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut misses);
        misses.sort_by_key(|&case| !self.is_certain(case));
        misses.truncate(count);
        if !misses.is_empty() {
            println!();
        }
        for miss in misses {
            let case = &self.sample.cases[miss];
            let first = self.replies[miss].by_position.first();
            let given = first.map_or("nothing".to_owned(), |answer| answer.place.to_string());
            let certainty = if self.is_certain(miss) { ", as certain" } else { "" };
            let rank = self.ranks[miss].by_position;
            let rank =
                rank.map(|rank| format!("; answer {} is right", rank + 1)).unwrap_or_default();
            let places: Vec<_> = case.used.places.iter().map(ToString::to_string).collect();
            println!(
                "- {} {} ({}) is {}, but gave {given}{certainty}{rank}",
                case.position(),
                code(&case.used.name),
                kind(&case.used),
                places.join(" or ")
            );
        }
    }

    fn is_right(&self, case: usize) -> bool {
        self.ranks[case].by_position == Some(0)
    }

    fn is_certain(&self, case: usize) -> bool {
        self.replies[case].by_position.first().is_some_and(|answer| answer.is_certain)
    }
}

fn print_titles(first: &str) {
    let (among, by_name) = (format!("Among {LIMIT}"), format!("Name only: among {LIMIT}"));
    print_header(&[
        first,
        "Count",
        "First",
        &among,
        "Name only: first",
        &by_name,
        "Certain",
        "Certain and wrong",
    ]);
}

fn kind(used: &Use) -> String {
    if used.is_local { format!("{}, local", used.kind) } else { used.kind.clone() }
}
