//! Counts agreements and disagreements, and prints them.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use srcdex_syntax::DefinitionSource;

use super::groups::Group;
use super::source::{Source, Tag};
use crate::markdown::{code, megabytes, print_header, row};

/// How much of a line a disagreement quotes.
const QUOTED_CHARS: usize = 110;

#[derive(Default)]
pub struct Tally {
    parser: srcdex_grammars::Parser,
    sampler: Sampler,
    languages: BTreeMap<&'static str, Files>,
    groups: BTreeMap<(&'static str, Group), Row>,
    /// By the keyword that introduces the names.
    introductions: BTreeMap<String, Row>,
}

#[derive(Default)]
struct Files {
    count: usize,
    bytes: u64,
    incomplete: usize,
    with_syntax_errors: usize,
}

#[derive(Default)]
struct Row {
    expected: usize,
    /// Found, and of a kind in the same group.
    alike: usize,
    missed: Disagreements,
    extra: Disagreements,
}

#[derive(Default)]
struct Disagreements {
    count: usize,
    sample: Vec<String>,
}

#[derive(Default)]
struct Sampler {
    size: usize,
    random: fastrand::Rng,
}

impl Sampler {
    /// Counts `tag`, and keeps it by reservoir sampling.
    fn add(&mut self, to: &mut Disagreements, source: &Source, tag: &Tag) {
        to.count += 1;
        let slot = if to.count <= self.size { to.count - 1 } else { self.random.usize(..to.count) };
        if slot < self.size {
            let line = source.lines().nth(tag.line.saturating_sub(1)).unwrap_or_default();
            let line: String =
                String::from_utf8_lossy(line).trim().chars().take(QUOTED_CHARS).collect();
            let path = source.path.display();
            let name = code(&tag.name);
            to.sample.resize(to.count.min(self.size), String::new());
            to.sample[slot] = format!("{path}:{} {} {name}: {}", tag.line, tag.kind, code(&line));
        }
    }
}

impl Tally {
    pub fn new(show: usize, seed: u64) -> Tally {
        let sampler = Sampler { size: show, random: fastrand::Rng::with_seed(seed) };
        Tally { sampler, ..Tally::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.languages.is_empty()
    }

    /// Counts `source`, and gives srcdex's definitions in it.
    fn analyse(&mut self, source: &Source) -> Vec<Tag> {
        let analysis = source.analyse(&mut self.parser);
        let files = self.languages.entry(source.language.name()).or_default();
        files.count += 1;
        files.bytes += source.text.len() as u64;
        files.incomplete += usize::from(analysis.shortfall.is_some());
        let is_parsed = source.language.definition_source() == DefinitionSource::Grammar;
        files.with_syntax_errors += usize::from(is_parsed && self.parser.had_syntax_error());
        source.tags(&analysis)
    }

    pub fn add_tags(&mut self, source: &Source, theirs: &[Tag]) {
        let ours = &self.analyse(source);
        let their_places = places(theirs);
        let our_places = places(ours);
        let our_groups: HashSet<_> = ours.iter().map(|tag| (place(tag), tag.group)).collect();
        for (group, tag) in distinct(theirs) {
            let row = self.groups.entry((source.language.name(), group)).or_default();
            row.expected += 1;
            row.alike += usize::from(our_groups.contains(&(place(tag), tag.group)));
            if !our_places.contains(&place(tag)) {
                self.sampler.add(&mut row.missed, source, tag);
            }
        }
        for (group, tag) in distinct(ours).filter(|(_, tag)| !their_places.contains(&place(tag))) {
            let row = self.groups.entry((source.language.name(), group)).or_default();
            self.sampler.add(&mut row.extra, source, tag);
        }
    }

    pub fn add_introductions(&mut self, source: &Source, introduced: &[Tag]) {
        let ours = &self.analyse(source);
        let our_places = places(ours);
        for tag in introduced {
            let row = self.introductions.entry(tag.kind.clone()).or_default();
            row.expected += 1;
            if !our_places.contains(&place(tag)) {
                self.sampler.add(&mut row.missed, source, tag);
            }
        }
    }

    pub fn print(&self) {
        println!("# Accuracy");
        print_header("Language | Files | Text | Analysed in part | With syntax errors");
        for (language, Files { count, bytes, incomplete, with_syntax_errors }) in &self.languages {
            row!(language, count, megabytes(*bytes), incomplete, with_syntax_errors);
        }
        let by_group: Vec<_> = (self.groups.iter())
            .map(|((language, group), row)| (format!("{language} {}", group.title()), row))
            .collect();
        if !by_group.is_empty() {
            print_header("Definitions | Ctags | We find | In the same group | Only ours");
        }
        for (title, row) in &by_group {
            row!(title, row.expected, row.found(), row.share(row.alike), row.extra.count);
        }
        if !self.introductions.is_empty() {
            print_header("Introduced by | Names | We find");
        }
        for (keyword, row) in &self.introductions {
            row!(code(keyword), row.expected, row.found());
        }
        let rows = by_group.iter().map(|(title, row)| (title, *row)).chain(&self.introductions);
        for (title, row) in rows {
            row.missed.print(title, "that we miss");
            row.extra.print(title, "that only we find");
        }
    }
}

impl Row {
    fn found(&self) -> String {
        self.share(self.expected - self.missed.count)
    }

    /// Rounded down, so that 100% means all.
    fn share(&self, count: usize) -> String {
        let hundredths = (count * 10_000).checked_div(self.expected);
        hundredths.map_or("-".to_owned(), |share| format!("{}.{:02}%", share / 100, share % 100))
    }
}

impl Disagreements {
    fn print(&self, title: &str, which: &str) {
        if !self.sample.is_empty() {
            println!("\n## {title}: {} of the {} {which}\n", self.sample.len(), self.count);
            self.sample.iter().for_each(|line| println!("- {line}"));
        }
    }
}

fn place(tag: &Tag) -> (usize, &str) {
    (tag.line, &tag.name)
}

fn places(tags: &[Tag]) -> HashSet<(usize, &str)> {
    tags.iter().map(place).collect()
}

/// The counted tags, each once.
fn distinct(tags: &[Tag]) -> impl Iterator<Item = (Group, &Tag)> {
    let counted = tags.iter().filter_map(|tag| Some((tag.group?, tag)));
    counted.unique_by(|&(group, tag)| (group, place(tag)))
}

#[cfg(test)]
mod tests {
    use srcdex_syntax::Language;

    use super::*;

    #[test]
    fn counts_both_ways() {
        let text = b"int kept(void) {}\nint extra(void) {}\nint missed(void);\n".to_vec();
        let source = Source { path: "a.c".into(), language: Language::C, text };
        let function = |line, name| Tag::new(line, name, "function", Some(Group::Functions));
        let mut tally = Tally::new(1, 1);
        tally.add_tags(&source, &[function(1, "kept"), function(3, "missed")]);
        let row = &tally.groups[&("c", Group::Functions)];
        assert_eq!((row.expected, row.found(), row.extra.count), (2, "50.00%".to_owned(), 1));
        assert_eq!(row.missed.sample, ["a.c:3 function `missed`: `int missed(void);`"]);
    }
}
