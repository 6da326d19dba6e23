//! Finding the matching lines of a pattern that has no literal to search for.
//!
//! A DFA takes one table lookup for each byte, and each lookup waits for the one before. But lines
//! are independent, so this runs several stretches of a text side by side, and the lookups overlap.
//! It knows only ASCII, which keeps its table small. A line with any other byte is left to the regex.

use std::ops::Range;

use foldhash::HashMap;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, HirKind, Look, Repetition};
use srcdex_reader::text::{line_end, line_start};

const LANES: usize = 8;
/// The lanes are checked for hits after this many bytes each.
const STEP_BYTES: usize = 32;
/// The input for every byte that is not ASCII.
const NOT_ASCII: u8 = 128;
const ROW: usize = NOT_ASCII as usize + 1;
/// A state is the offset of its row. Any state and any input fit, so no lookup needs a bounds check.
const TABLE_SIZE: usize = u16::MAX as usize + 256;
const MAX_STATES: usize = u16::MAX as usize / ROW;
/// The line has a match, or a byte that is not ASCII. No input leaves this state.
const HIT: u16 = 0;
const LINE_START: u16 = ROW as u16;
/// If the automaton is too large, repetitions are counted only up to each of these in turn.
const REPETITION_LIMITS: [u32; 3] = [u32::MAX, 250, 3];
const MAX_NFA_BYTES: usize = 256 << 10;

pub(crate) struct LineAutomaton {
    table: Box<[u16; TABLE_SIZE]>,
    /// Whether it accepts just the ASCII lines that the pattern does, and no others.
    is_exact: bool,
}

/// A line that may match.
pub(crate) struct CandidateLine {
    /// With the line feed.
    pub offsets: Range<usize>,
    pub is_certain: bool,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Lanes {
    found: [Vec<CandidateLine>; LANES],
}

impl LineAutomaton {
    /// For a pattern that cannot span lines. `None` if it needs more than `max_states`.
    pub fn new(tree: &Hir, max_states: usize) -> Option<LineAutomaton> {
        REPETITION_LIMITS.into_iter().find_map(|limit| {
            let table = build_table(&ascii_form(tree, limit), max_states.min(MAX_STATES))?;
            Some(LineAutomaton { table, is_exact: limit == u32::MAX })
        })
    }

    /// At least the lines of `text` that match, in order.
    pub fn find<'a>(
        &self,
        text: &[u8],
        lanes: &'a mut Lanes,
    ) -> impl Iterator<Item = CandidateLine> + 'a {
        let terminated = &text[..line_start(text, text.len())];
        self.find_in_whole_lines(terminated, &mut lanes.found);
        // A match shows only at the byte after it, which the last line may lack.
        let last = CandidateLine { offsets: terminated.len()..text.len(), is_certain: false };
        let last = Some(last).filter(|line| !line.offsets.is_empty());
        lanes.found.iter_mut().flat_map(|found| found.drain(..)).chain(last)
    }

    fn find_in_whole_lines(&self, text: &[u8], found: &mut [Vec<CandidateLine>; LANES]) {
        found.iter_mut().for_each(Vec::clear);
        let cut = |lane: usize| line_start(text, text.len() * lane / LANES);
        let ends: [usize; LANES] = std::array::from_fn(|lane| cut(lane + 1));
        let mut positions = [0; LANES];
        positions[1..].copy_from_slice(&ends[..LANES - 1]);
        let mut states = [LINE_START; LANES];
        let mut inputs = [[0; STEP_BYTES]; LANES];
        // A lane that is done runs on into the next, and its hits there are ignored.
        while (0..LANES).any(|lane| positions[lane] < ends[lane]) {
            for lane in 0..LANES {
                read_inputs(text, positions[lane], &mut inputs[lane]);
                positions[lane] += STEP_BYTES;
            }
            let before = states;
            states = self.step(states, &inputs);
            if !states.contains(&HIT) {
                continue;
            }
            for lane in 0..LANES {
                if states[lane] != HIT {
                    continue;
                }
                let within = self.first_hit(before[lane], &inputs[lane]);
                let offset = positions[lane] - STEP_BYTES + within;
                states[lane] = LINE_START;
                positions[lane] = text.len();
                if offset < ends[lane] {
                    positions[lane] = line_end(text, offset);
                    found[lane].push(CandidateLine {
                        offsets: line_start(text, offset)..positions[lane],
                        is_certain: self.is_exact && text[offset].is_ascii(),
                    });
                }
            }
        }
    }

    #[inline]
    fn next(&self, state: u16, input: u8) -> u16 {
        self.table[usize::from(state) + usize::from(input)]
    }

    /// Not inlined, so that all the states get registers.
    #[inline(never)]
    fn step(&self, mut states: [u16; LANES], inputs: &[[u8; STEP_BYTES]; LANES]) -> [u16; LANES] {
        for offset in 0..STEP_BYTES {
            for (state, inputs) in states.iter_mut().zip(inputs) {
                *state = self.next(*state, inputs[offset]);
            }
        }
        states
    }

    /// The position of the input that leads from `state` to [`HIT`].
    fn first_hit(&self, mut state: u16, inputs: &[u8]) -> usize {
        let hits = |&input: &u8| {
            state = self.next(state, input);
            state == HIT
        };
        inputs.iter().position(hits).unwrap_or_default()
    }
}

/// The inputs for one step from `position`. Past the end of `text`, they are line feeds.
#[inline]
fn read_inputs(text: &[u8], position: usize, inputs: &mut [u8; STEP_BYTES]) {
    let rest = text.get(position..).unwrap_or_default();
    match rest.first_chunk() {
        Some(whole) => *inputs = *whole,
        None => {
            inputs.fill(b'\n');
            inputs[..rest.len()].copy_from_slice(rest);
        }
    }
    inputs.iter_mut().for_each(|byte| *byte = NOT_ASCII.min(*byte));
}

/// Visits every state of a lazy DFA, and writes its transitions down.
fn build_table(tree: &Hir, max_states: usize) -> Option<Box<[u16; TABLE_SIZE]>> {
    let settings = thompson::Config::new()
        .utf8(false)
        .which_captures(WhichCaptures::None)
        .nfa_size_limit(Some(MAX_NFA_BYTES));
    let nfa = thompson::Compiler::new().configure(settings).build_from_hir(tree).ok()?;
    // Clearing its cache would renumber the states, so that must fail instead.
    let settings = DFA::config().minimum_cache_clear_count(Some(0));
    let dfa = DFA::builder().configure(settings).build_from_nfa(nfa).ok()?;
    let mut cache = dfa.create_cache();
    let after_line_feed = start::Config::new().look_behind(Some(b'\n'));
    let mut states = vec![dfa.start_state(&mut cache, &after_line_feed).ok()?];
    let mut rows = HashMap::from_iter([(states[0], LINE_START)]);
    let mut table = vec![HIT; TABLE_SIZE];
    let mut visited = 0;
    while let Some(&state) = states.get(visited) {
        visited += 1;
        for byte in 0..NOT_ASCII {
            let next = dfa.next_state(&mut cache, state, byte).ok()?;
            table[visited * ROW + usize::from(byte)] = match byte {
                _ if next.is_match() => HIT,
                b'\n' => LINE_START,
                _ => *rows.entry(next).or_insert_with(|| {
                    states.push(next);
                    (states.len() * ROW) as u16
                }),
            };
            if states.len() >= max_states {
                return None;
            }
        }
    }
    table.into_boxed_slice().try_into().ok()
}

/// A pattern that matches the same ASCII text as `tree`, or more if a repetition counts past `limit`.
fn ascii_form(tree: &Hir, limit: u32) -> Hir {
    let convert_all = |trees: &[Hir]| trees.iter().map(|tree| ascii_form(tree, limit)).collect();
    match tree.kind() {
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(Class::Bytes(_)) => tree.clone(),
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.iter().take_while(|range| range.start().is_ascii()).map(|range| {
                ClassBytesRange::new(range.start() as u8, range.end().min('\x7f') as u8)
            });
            Hir::class(Class::Bytes(ClassBytes::new(ranges)))
        }
        HirKind::Look(look) => Hir::look(ascii_look(*look)),
        HirKind::Repetition(Repetition { min, max, greedy, sub }) => Hir::repetition(Repetition {
            min: limit.min(*min),
            max: max.filter(|&max| max <= limit),
            greedy: *greedy,
            sub: Box::new(ascii_form(sub, limit)),
        }),
        HirKind::Capture(capture) => ascii_form(&capture.sub, limit),
        HirKind::Concat(trees) => Hir::concat(convert_all(trees)),
        HirKind::Alternation(trees) => Hir::alternation(convert_all(trees)),
    }
}

fn ascii_look(look: Look) -> Look {
    match look {
        Look::WordUnicode => Look::WordAscii,
        Look::WordUnicodeNegate => Look::WordAsciiNegate,
        Look::WordStartUnicode => Look::WordStartAscii,
        Look::WordEndUnicode => Look::WordEndAscii,
        Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
        Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;
    use srcdex_api::grep::PatternOptions;

    use super::*;
    use crate::Pattern;

    #[test]
    fn it_agrees_with_the_regex_on_every_line() {
        let atoms = r"a b . \w \W \s \S \d [ab] [^a] é \b \B ^ $ \< \> (a|bc) (?i:k) (?-u:\xFF) \r";
        let atoms: Vec<&str> = atoms.split(' ').collect();
        let counts = ["", "", "", "*", "+", "?", "+?", "{2}", "{5,}", "{1,6}", "{12}"];
        let pieces: Vec<&[u8]> =
            b"a,a,b,c,k, ,\t,1,_,\r,\n,\n,aaaaaaaaaaaaaaaaaaaa".split_str(",").collect();
        let rare: [&[u8]; 3] = ["é".as_bytes(), "\u{212a}".as_bytes(), b"\xff"];
        let mut random = fastrand::Rng::with_seed(15);
        let mut exact_count = 0;
        for _ in 0..400 {
            let atom =
                |_| [*random.choice(&atoms).unwrap(), random.choice(counts).unwrap()].concat();
            let regex: String = (0..1 + exact_count % 4).map(atom).collect();
            let options = PatternOptions { crlf: random.bool(), ..PatternOptions::default() };
            let pattern = Pattern::new(&[&regex], options).unwrap();
            let automaton = LineAutomaton::new(&pattern.tree, random.usize(10..200));
            let Some(automaton) = automaton else { continue };
            exact_count += usize::from(automaton.is_exact);
            let length = random.usize(..600);
            let piece =
                |_| *random.choice(&[&pieces[..], &pieces, &pieces, &rare].concat()).unwrap();
            let text = (0..length).map(piece).collect::<Vec<_>>().concat();
            let mut lanes = Lanes::default();
            let mut candidates = automaton.find(&text, &mut lanes).peekable();
            let mut start = 0;
            for line in text.lines_with_terminator() {
                let offsets = start..start + line.len();
                start = offsets.end;
                let matches = pattern.matches_line(&text, offsets.clone(), &mut None);
                match candidates.next_if(|candidate| candidate.offsets == offsets) {
                    Some(candidate) => {
                        assert!(matches || !candidate.is_certain, "{regex} {line:?}")
                    }
                    None => assert!(!matches, "{regex} {line:?}"),
                }
            }
            assert!(candidates.next().is_none(), "{regex}");
        }
        assert!(exact_count > 300, "{exact_count}");
    }
}
