//! The figures, as Markdown.

use std::cmp::Reverse;

use itertools::Itertools;

use srcdex_syntax::Language;

use super::answers::{LIMIT, Listing, Reply};
use super::findings::{Origin, Use};
use super::grader::Outcome;
use super::sample::Sample;
use crate::markdown::{code, duration, print_header, row};
use crate::statistics::median;

pub fn print(sample: &Sample, outcomes: &[Outcome<'_>], scan_seconds: f64) {
    let Sample { uses, files, broken_files, all_uses, system_uses, .. } = sample;
    println!(
        "{} uses from {files} files. Files left out for compile errors: {broken_files}. \
         Of {all_uses} uses, {system_uses} ({}) are of symbols outside the tree, \
         and are counted apart.",
        uses.len(),
        share(*system_uses, *all_uses)
    );
    print_titles("Uses");
    print_group(outcomes, "All", |_| true);
    if uses.iter().any(|used| used.is_local) {
        print_group(outcomes, "Neither locals nor arguments", |used| !used.is_local);
    }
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
    if group.is_empty() {
        return;
    }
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
    let is_lost =
        |outcome: &&Outcome<'_>| is_right(outcome) && outcome.listing == Some(Listing::Missing);
    for Outcome { used, .. } in outcomes.iter().filter(is_lost).take(count) {
        println!("- {} {} is missing from `refs`", used.position, code(&used.name));
    }
}

/// Prints up to `count` names from outside the tree that were taken for one inside, as certain.
pub fn print_outside(uses: &[Use], replies: &[Reply], count: usize) {
    let answers = uses.iter().zip(replies).filter_map(|(used, reply)| {
        Some((used, reply.by_position.first().filter(|answer| answer.is_certain)?))
    });
    for (used, answer) in answers.take(count) {
        let subject = format!("{} {}", used.position, code(&used.name));
        println!("- {subject} is outside the tree, but gave {}, as certain", answer.place);
    }
}

/// The counts of all trees together.
#[derive(Default)]
pub struct Totals {
    uses: usize,
    right: usize,
    certain: usize,
    certain_and_wrong: usize,
    listings: Vec<Listing>,
    outside: usize,
    outside_reported: usize,
    outside_certain: usize,
}

impl Totals {
    pub fn add(&mut self, outcomes: &[Outcome<'_>], outside: &[Reply]) {
        for outcome in outcomes {
            self.uses += 1;
            self.right += usize::from(is_right(outcome));
            self.certain += usize::from(is_certain(outcome));
            self.certain_and_wrong += usize::from(is_certain(outcome) && !is_right(outcome));
            self.listings.extend(outcome.listing);
        }
        for reply in outside {
            self.outside += 1;
            self.outside_reported += usize::from(reply.is_outside);
            self.outside_certain +=
                usize::from(reply.by_position.iter().any(|answer| answer.is_certain));
        }
    }

    pub fn print(&self, language: Language) {
        if self.uses == 0 {
            return;
        }
        print_header(
            "All trees | Uses | First is right | Certain | Certain and wrong | `refs` lists it \
             | as resolved | Uses from outside | reported so | taken as certain",
        );
        let listed = |wanted: &[Listing]| {
            let count = self.listings.iter().filter(|listing| wanted.contains(listing)).count();
            share(count, self.listings.len())
        };
        row!(
            language.name(),
            self.uses,
            share(self.right, self.uses),
            share(self.certain, self.uses),
            self.certain_and_wrong,
            listed(&[Listing::Resolved, Listing::Unresolved]),
            listed(&[Listing::Resolved]),
            self.outside,
            share(self.outside_reported, self.outside),
            self.outside_certain,
        );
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
