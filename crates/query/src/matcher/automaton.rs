//! A regex as a deterministic automaton, built from derivatives.
//!
//! The derivative of a regex by a character is the regex for what may follow that character. Each
//! distinct derivative is a state. Unlike a Thompson NFA, this handles Lucene's `&` and `~`.

use std::collections::{BTreeSet, HashMap};

use super::PatternError;
use super::regex::Regex;

const MAX_STATES: usize = 10_000;
/// Bounds the time and memory of a build, as a few states can be huge.
const MAX_WORK: usize = 4_000_000;

#[derive(Clone, Debug)]
pub(super) struct Automaton {
    /// The first character of each stretch that the regex treats alike, ascending from `\0`.
    stretch_starts: Vec<char>,
    ascii_stretches: Box<[u8; 128]>,
    /// A row for each state and a column for each stretch. A state is the offset of its row.
    transitions: Vec<u32>,
    /// By row.
    accepting: Vec<bool>,
    start: usize,
    /// The steps that building it took.
    pub cost: usize,
}

impl Automaton {
    pub fn new(regex: &Regex) -> Result<Automaton, PatternError> {
        let mut starts = BTreeSet::from(['\0']);
        add_stretch_starts(regex, &mut starts);
        let stretch_starts: Vec<char> = starts.into_iter().collect();
        let width = stretch_starts.len();

        let mut terms = Terms::new();
        let root = terms.lower(regex);
        // The first two rows are the states whose answer no further character changes.
        let mut states = vec![NOTHING, ANYTHING];
        let mut rows = HashMap::from([(NOTHING, 0), (ANYTHING, 1)]);
        let mut offset_of = |term: Id, states: &mut Vec<Id>| {
            width
                * *rows.entry(term).or_insert_with(|| {
                    states.push(term);
                    states.len() - 1
                })
        };
        let start = offset_of(root, &mut states);
        let mut transitions = Vec::new();
        while let Some(&state) = states.get(transitions.len() / width) {
            for &c in &stretch_starts {
                let next = terms.derive(state, c);
                if states.len() > MAX_STATES || terms.work > MAX_WORK {
                    let message = "the regex is too complex; use smaller counts, or re:/.../";
                    return Err(PatternError::new(0, message));
                }
                transitions.push(offset_of(next, &mut states) as u32);
            }
        }
        Ok(Automaton {
            cost: terms.work + transitions.len(),
            ascii_stretches: Box::new(std::array::from_fn(|byte| {
                stretch_of(&stretch_starts, char::from(byte as u8)) as u8
            })),
            stretch_starts,
            transitions,
            accepting: states.iter().map(|&state| terms.matches_empty[state]).collect(),
            start,
        })
    }

    pub fn matches(&self, token: &str) -> bool {
        let width = self.stretch_starts.len();
        let mut state = self.start;
        for c in token.chars() {
            let stretch = match self.ascii_stretches.get(c as usize) {
                Some(&stretch) => usize::from(stretch),
                None => stretch_of(&self.stretch_starts, c),
            };
            state = self.transitions[state + stretch] as usize;
            if state <= width {
                return state == width;
            }
        }
        self.accepting[state / width]
    }

    /// The characters up to the first choice.
    pub fn prefix(&self) -> String {
        let width = self.stretch_starts.len();
        let mut prefix = String::new();
        let mut state = self.start;
        // A regex that matches nothing may go round in circles.
        for _ in 0..self.accepting.len() {
            let row = &self.transitions[state..state + width];
            let mut live = (0..width).filter(|&stretch| row[stretch] != 0);
            let (Some(stretch), None) = (live.next(), live.next()) else { break };
            let c = self.stretch_starts[stretch];
            let is_alone = self.stretch_starts.get(stretch + 1).copied() == successor(c);
            if self.accepting[state / width] || !is_alone {
                break;
            }
            prefix.push(c);
            state = row[stretch] as usize;
        }
        prefix
    }
}

fn stretch_of(starts: &[char], c: char) -> usize {
    starts.partition_point(|&start| start <= c) - 1
}

fn successor(c: char) -> Option<char> {
    (c..=char::MAX).nth(1)
}

fn add_stretch_starts(regex: &Regex, starts: &mut BTreeSet<char>) {
    if let Regex::Class(class) = regex {
        starts.extend(class.iter().flat_map(|r| [Some(r.start()), successor(r.end())]).flatten());
    }
    regex.children().iter().for_each(|child| add_stretch_starts(child, starts));
}

/// An index into [`Terms`]. Equal terms have equal ids.
type Id = usize;

const NOTHING: Id = 0;
const ANYTHING: Id = 1;
const EMPTY: Id = 2;

/// A regex in normal form. Sorted, flat sets keep the number of derivatives finite.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    Empty,
    Class(Vec<(char, char)>),
    Then(Id, Id),
    Any(Vec<Id>),
    All(Vec<Id>),
    Not(Id),
    Repeat(Id, u32, Option<u32>),
}

#[derive(Default)]
struct Terms {
    terms: Vec<Term>,
    matches_empty: Vec<bool>,
    ids: HashMap<Term, Id>,
    derivatives: HashMap<(Id, char), Id>,
    work: usize,
}

impl Terms {
    fn new() -> Terms {
        let mut terms = Terms::default();
        for constant in [Term::Any(Vec::new()), Term::Not(NOTHING), Term::Empty] {
            terms.intern(constant);
        }
        terms
    }

    fn lower(&mut self, regex: &Regex) -> Id {
        let parts: Vec<Id> = regex.children().iter().map(|child| self.lower(child)).collect();
        match regex {
            Regex::Class(class) => {
                self.intern(Term::Class(class.iter().map(|r| (r.start(), r.end())).collect()))
            }
            Regex::Sequence(_) => {
                parts.into_iter().rfold(EMPTY, |rest, part| self.then(part, rest))
            }
            Regex::Any(_) => self.any(parts),
            Regex::All(_) => self.all(parts),
            Regex::Not(_) => self.not(parts[0]),
            Regex::Repeat { min, max, .. } => self.repeat(parts[0], *min, *max),
        }
    }

    /// The term for what may follow `c`. Meaningless once the work is over its limit.
    fn derive(&mut self, id: Id, c: char) -> Id {
        self.work += 1;
        if self.work > MAX_WORK {
            return NOTHING;
        }
        if let Term::Class(ranges) = &self.terms[id] {
            let range = ranges.get(ranges.partition_point(|&(_, high)| high < c));
            return if range.is_some_and(|&(low, _)| low <= c) { EMPTY } else { NOTHING };
        }
        if let Some(&known) = self.derivatives.get(&(id, c)) {
            return known;
        }
        let derivative = match self.terms[id].clone() {
            Term::Empty | Term::Class(_) => NOTHING,
            Term::Then(..) => self.derive_sequence(id, c),
            Term::Any(parts) => {
                let parts = parts.into_iter().map(|part| self.derive(part, c)).collect();
                self.any(parts)
            }
            Term::All(parts) => {
                let parts = parts.into_iter().map(|part| self.derive(part, c)).collect();
                self.all(parts)
            }
            Term::Not(body) => {
                let body = self.derive(body, c);
                self.not(body)
            }
            Term::Repeat(body, min, max) => {
                let first = self.derive(body, c);
                let rest = self.repeat(body, min.saturating_sub(1), max.map(|max| max - 1));
                self.then(first, rest)
            }
        };
        self.derivatives.insert((id, c), derivative);
        derivative
    }

    /// A loop, because a sequence is as deep as it is long.
    fn derive_sequence(&mut self, mut id: Id, c: char) -> Id {
        let mut choices = Vec::new();
        while let Term::Then(head, tail) = self.terms[id] {
            let first = self.derive(head, c);
            choices.push(self.then(first, tail));
            id = if self.matches_empty[head] { tail } else { NOTHING };
        }
        choices.push(self.derive(id, c));
        self.any(choices)
    }

    fn then(&mut self, head: Id, tail: Id) -> Id {
        match (head, tail) {
            (NOTHING, _) | (_, NOTHING) => NOTHING,
            (EMPTY, other) | (other, EMPTY) => other,
            _ => self.intern(Term::Then(head, tail)),
        }
    }

    fn any(&mut self, parts: Vec<Id>) -> Id {
        self.set(parts, Term::Any, NOTHING, ANYTHING)
    }

    fn all(&mut self, parts: Vec<Id>) -> Id {
        self.set(parts, Term::All, ANYTHING, NOTHING)
    }

    /// A union or an intersection: `neutral` changes nothing in it, and `decisive` settles it.
    fn set(&mut self, parts: Vec<Id>, join: fn(Vec<Id>) -> Term, neutral: Id, decisive: Id) -> Id {
        let mut members = Vec::new();
        for part in parts {
            match (&self.terms[part], neutral) {
                _ if part == decisive => return decisive,
                _ if part == neutral => {}
                (Term::Any(inner), NOTHING) | (Term::All(inner), ANYTHING) => members.extend(inner),
                _ => members.push(part),
            }
        }
        self.work += members.len();
        members.sort_unstable();
        members.dedup();
        match members[..] {
            [] => neutral,
            [only] => only,
            _ => self.intern(join(members)),
        }
    }

    fn not(&mut self, body: Id) -> Id {
        match self.terms[body] {
            Term::Not(inner) => inner,
            _ => self.intern(Term::Not(body)),
        }
    }

    fn repeat(&mut self, body: Id, min: u32, max: Option<u32>) -> Id {
        let is_dot = matches!(&self.terms[body], Term::Class(r) if r[..] == [('\0', char::MAX)]);
        match (min, max) {
            (_, Some(0)) => EMPTY,
            (1, Some(1)) => body,
            (0, None) if is_dot => ANYTHING,
            _ => self.intern(Term::Repeat(body, min, max)),
        }
    }

    fn intern(&mut self, term: Term) -> Id {
        if let Some(&id) = self.ids.get(&term) {
            return id;
        }
        let matches_empty = |id: &Id| self.matches_empty[*id];
        self.matches_empty.push(match &term {
            Term::Empty => true,
            Term::Class(_) => false,
            Term::Then(head, tail) => matches_empty(head) && matches_empty(tail),
            Term::Any(parts) => parts.iter().any(matches_empty),
            Term::All(parts) => parts.iter().all(matches_empty),
            Term::Not(body) => !matches_empty(body),
            Term::Repeat(body, min, _) => *min == 0 || matches_empty(body),
        });
        self.terms.push(term.clone());
        self.ids.insert(term, self.terms.len() - 1);
        self.terms.len() - 1
    }
}
