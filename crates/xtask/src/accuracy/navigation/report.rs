//! The figures, as Markdown.

use std::cmp::Reverse;

use itertools::Itertools;

use super::answers::LIMIT;
use super::findings::{Origin, Use};
use super::grader::Outcome;
use super::sample::Sample;
use crate::markdown::{code, duration, print_header, row};
use crate::statistics::median;

pub fn print(sample: &Sample, outcomes: &[Outcome<'_>], scan_seconds: f64) {
    let Sample { uses, files, broken_files, all_uses, system_uses } = sample;
    println!(
        "{} uses from {files} files. Files left out for compile errors: {broken_files}. \
         Of the files' {all_uses} uses, {system_uses} ({}) are of the system's symbols, \
         and were not sampled.",
        uses.len(),
        share(*system_uses, *all_uses)
    );
    print_titles("Uses");
    print_group(outcomes, "All", |_| true);
    print_group(outcomes, "Neither locals nor arguments", |used| !used.is_local);
    print_group(outcomes, "Locals and arguments", |used| used.is_local);
    print_group(outcomes, "Of generated symbols", |used| used.origin == Origin::Generated);

    print_titles("Kind");
    let counts = uses.iter().map(kind).sorted().dedup_with_count();
    for (_, title) in counts.sorted_by_key(|(count, _)| Reverse(*count)) {
        print_group(outcomes, &title, |used| kind(used) == title);
    }

    let seconds = median(&Vec::from_iter(outcomes.iter().map(|outcome| outcome.reply.seconds)));
    println!(
        "\nThe median `def` took {}: 1/{:.0} of a ripgrep scan, which took {}.",
        duration(seconds),
        scan_seconds / seconds,
        duration(scan_seconds)
    );
}

fn print_titles(first: &str) {
    let ranks = format!("First | Among {LIMIT} | Name only: first | Name only: among {LIMIT}");
    print_header(&format!("{first} | Count | {ranks} | Certain | Certain and wrong"));
}

fn print_group(outcomes: &[Outcome<'_>], title: &str, includes: impl Fn(&Use) -> bool) {
    let group: Vec<_> = outcomes.iter().filter(|outcome| includes(outcome.used)).collect();
    let count = |test: fn(&Outcome) -> bool| group.iter().filter(|outcome| test(outcome)).count();
    let part = |test| share(count(test), group.len());
    row!(
        title,
        group.len(),
        part(is_right),
        part(|outcome| outcome.by_position.is_some()),
        part(|outcome| outcome.by_name == Some(0)),
        part(|outcome| outcome.by_name.is_some()),
        part(is_certain),
        count(|outcome| is_certain(outcome) && !is_right(outcome)),
    );
}

/// Prints up to `count` uses whose first answer is wrong, the certain ones first.
pub fn print_misses(outcomes: &[Outcome<'_>], count: usize, seed: u64) {
    let mut misses: Vec<_> = outcomes.iter().filter(|outcome| !is_right(outcome)).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut misses);
    misses.sort_by_key(|miss| !is_certain(miss));
    misses.truncate(count);
    if !misses.is_empty() {
        println!();
    }
    for miss in misses {
        let used = miss.used;
        let first = miss.reply.by_position.first();
        let given = first.map_or("nothing".to_owned(), |answer| answer.place.to_string());
        let certainty = if is_certain(miss) { ", as certain" } else { "" };
        let rank = miss.by_position.map(|rank| format!("; answer {} is right", rank + 1));
        let rank = rank.unwrap_or_default();
        let places = used.places.iter().join(" or ");
        let subject = format!("{} {} ({})", used.position, code(&used.name), kind(used));
        println!("- {subject} is {places}, but gave {given}{certainty}{rank}");
    }
}

fn is_right(outcome: &Outcome<'_>) -> bool {
    outcome.by_position == Some(0)
}

fn is_certain(outcome: &Outcome<'_>) -> bool {
    outcome.reply.by_position.first().is_some_and(|answer| answer.is_certain)
}

fn share(part: usize, whole: usize) -> String {
    if whole == 0 { "-".to_owned() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
}

fn kind(used: &Use) -> String {
    if used.is_local { format!("{}, local", used.kind) } else { used.kind.clone() }
}
