//! `grep` against ripgrep's own libraries, run over every file.

use grep_regex::RegexMatcherBuilder;
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use srcdex_api::collect;
use srcdex_api::grep::{Case, GrepOptions, PatternOptions};
use srcdex_reader::{Index, Subtree};
use srcdex_search::{Grep, Pattern};

use crate::world::World;

#[derive(Debug, PartialEq)]
struct Line {
    path: String,
    number: usize,
    is_context: bool,
    text: String,
}

fn line(path: &[u8], number: usize, is_context: bool, text: &[u8]) -> Line {
    let path = String::from_utf8_lossy(path).into();
    Line { path, number, is_context, text: text.escape_ascii().to_string() }
}

struct Collector<'a> {
    path: &'a [u8],
    lines: &'a mut Vec<Line>,
}

impl Sink for Collector<'_> {
    type Error = std::io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> std::io::Result<bool> {
        let numbered = (found.line_number().unwrap() as usize..).zip(found.lines());
        self.lines.extend(numbered.map(|(number, text)| line(self.path, number, false, text)));
        Ok(true)
    }

    fn context(&mut self, _: &Searcher, found: &SinkContext<'_>) -> std::io::Result<bool> {
        self.lines.push(line(
            self.path,
            found.line_number().unwrap() as usize,
            true,
            found.bytes(),
        ));
        Ok(true)
    }
}

/// A regex that has a fair chance to match: an excerpt, with some of its characters loosened.
pub fn random_regex(world: &mut World, multiline: bool) -> String {
    let mut regex = String::from(world.pick(&["", "", "", "", r"\b", "^", r"\B", r"\w+"]));
    for c in world.excerpt(12).chars().filter(|&c| multiline || c != '\n') {
        let literal = regex_syntax::escape(&c.to_string());
        let other = regex_syntax::escape(&world.piece().replace('\n', "z"));
        regex += &match world.random.u8(..40) {
            0 => ".".into(),
            1 => format!("(?:{literal}|{other})"),
            2 => format!("[{literal}kqé]"),
            3 => format!("{literal}{}", world.pick(&["+", "*", "?", "{1,2}", "{2}", "{0,3}"])),
            4 => format!("{literal}(?:{other}){}", world.pick(&["*", "?", "{0}"])),
            5 => format!("(?i:{literal})"),
            6 => format!("(?:{literal}.*|{other}+){}", world.pick(&["", "+"])),
            7..20 if c.is_numeric() => world.pick(&[r"\d", r"\d+", "[0-9]*", "[0-5]{1,2}"]).into(),
            7..20 if c.is_whitespace() => world.pick(&[r"\s", r"\s+", r"\s*", "[ \t]"]).into(),
            _ => literal,
        };
    }
    regex += world.pick(&["", "", "", "", r"\b", "$", r"\W"]);
    if world.random.u8(..8) == 0 {
        format!("{regex}|{}", random_regex(world, multiline))
    } else {
        regex
    }
}

/// A regex with no literal that the index could look up.
fn random_shape(world: &mut World, _: bool) -> String {
    let atoms = [".", r"\w", r"\W", r"\s", r"\S", r"\d", "[a-z]", "[A-Z]", "[^a-m]", r"(\w|\s\W)"];
    let counts = ["", "", "+", "*", "{3}", "{2,4}", "{6,}", "{30,}", "{300,}"];
    let mut regex = String::from(world.pick(&["", "", r"\b", "^", r"\B"]));
    for _ in 0..world.random.u8(1..4) {
        regex.extend([world.pick(&atoms), world.pick(&counts)]);
    }
    regex.replace(r"\w{300,}", ".{300,}") + world.pick(&["", "", r"\b", "$"])
}

fn check_random_pattern(
    world: &mut World,
    index: &Index,
    random_regex: fn(&mut World, bool) -> String,
) -> usize {
    let mut sometimes = |odds: u8| world.random.u8(..odds) == 0;
    let multiline = sometimes(6);
    let word = sometimes(8);
    let insensitive = sometimes(4);
    let invert = !multiline && sometimes(20);
    let has_context = sometimes(6);
    let mut context = || if has_context { world.pick(&[0, 1, 3, 900]) } else { 0 };
    let before = context();
    let after = context();
    let regex = random_regex(world, multiline);

    let mut matcher = RegexMatcherBuilder::new();
    matcher
        .multi_line(true)
        .case_insensitive(insensitive)
        .word(word)
        .line_terminator((!multiline).then_some(b'\n'));
    let matcher = matcher.build(&regex).unwrap();
    let mut searcher = SearcherBuilder::new();
    let mut searcher = searcher
        .multi_line(multiline)
        .invert_match(invert)
        .before_context(before)
        .after_context(after)
        .build();
    let mut expected = Vec::new();
    for (path, text) in &world.files {
        let collector = Collector { path: path.as_bytes(), lines: &mut expected };
        searcher.search_slice(&matcher, text, collector).unwrap();
    }

    let case = if insensitive { Case::Insensitive } else { Case::Sensitive };
    let pattern =
        Pattern::new(&[&regex], PatternOptions { case, word, multiline, ..Default::default() })
            .unwrap();
    let options = GrepOptions { invert, before, after, max_count: None, locate_matches: true };
    let subtrees = &Subtree::roots(index.projects());
    let grep = Grep { index, pattern: &pattern, options, subtrees, filter: &|_| true };
    let (files, _) = collect(|sink| Ok(grep.run(sink)?)).unwrap();
    let mut actual = Vec::new();
    for found in &files {
        for block in &found.lines {
            let texts = found.text(block).split_inclusive(|&byte| byte == b'\n');
            for (number, text) in (block.number..).zip(texts) {
                actual.push(line(&found.file.path, number, block.is_context, text));
            }
        }
    }
    let same = actual.iter().zip(&expected).take_while(|(a, b)| a == b).count();
    assert_eq!(
        actual.get(same),
        expected.get(same),
        "{regex:?} {options:?} {case:?} word={word} multiline={multiline}"
    );
    actual.len()
}

#[test]
fn grep_finds_what_ripgrep_finds() {
    crate::after_each_update(|world, index| {
        let matching =
            (0..40).filter(|_| check_random_pattern(world, index, random_regex) > 0).count();
        assert!(
            matching > 0 || world.files.values().all(Vec::is_empty),
            "the patterns test nothing"
        );
    });
}

/// Only a scan of many chunks is worth an automaton.
#[test]
fn a_long_scan_finds_what_ripgrep_finds() {
    for seed in crate::seeds().filter(|seed| seed % 3 == 1) {
        let world = &mut World::new(seed);
        while world.files.values().map(Vec::len).sum::<usize>() < 400_000 {
            let text = world.text();
            world.write(format!("{}.txt", world.files.len()), text);
        }
        let index = world.update();
        let matching = (0..20).filter(|_| check_random_pattern(world, &index, random_shape) > 0);
        assert!(matching.count() > 5, "the patterns test nothing");
    }
}
