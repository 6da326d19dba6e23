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
    /// The first character of each interval that the regex treats alike, ascending from `\0`.
    interval_starts: Vec<char>,
    ascii_intervals: Box<[u8; 128]>,
    /// A row for each state and a column for each interval. A state is the offset of its row.
    transitions: Vec<u32>,
    /// Whether each row's state is a match.
    accepting: Vec<bool>,
    start: usize,
    /// The steps that building it took.
    pub cost: usize,
}

impl Automaton {
    pub fn new(regex: &Regex) -> Result<Automaton, PatternError> {
        let mut starts = BTreeSet::from(['\0']);
        add_interval_starts(regex, &mut starts);
        let interval_starts: Vec<char> = starts.into_iter().collect();
        let width = interval_starts.len();

        let mut arena = Arena::new();
        let root = arena.lower(regex);
        // The first two rows are the dead state and the always-matching state, which no input
        // leaves.
        let mut states = vec![NOTHING, ANYTHING];
        let mut rows = HashMap::from([(NOTHING, 0), (ANYTHING, 1)]);
        let mut offset_of = |node: NodeId, states: &mut Vec<NodeId>| {
            let row = *rows.entry(node).or_insert_with(|| {
                states.push(node);
                states.len() - 1
            });
            row * width
        };
        let start = offset_of(root, &mut states);
        let mut transitions = Vec::new();
        while let Some(&state) = states.get(transitions.len() / width) {
            for &c in &interval_starts {
                let next = arena.derive(state, c);
                if states.len() > MAX_STATES || arena.work > MAX_WORK {
                    let message = "the regex is too complex; use smaller counts, or re:/.../";
                    return Err(PatternError::new(0, message));
                }
                transitions.push(offset_of(next, &mut states) as u32);
            }
        }
        Ok(Automaton {
            cost: arena.work + transitions.len(),
            ascii_intervals: Box::new(std::array::from_fn(|byte| {
                interval_of(&interval_starts, char::from(byte as u8)) as u8
            })),
            interval_starts,
            transitions,
            accepting: states.iter().map(|&state| arena.matches_empty[state]).collect(),
            start,
        })
    }

    pub fn matches(&self, token: &str) -> bool {
        let width = self.interval_starts.len();
        let mut state = self.start;
        for c in token.chars() {
            let interval = match self.ascii_intervals.get(c as usize) {
                Some(&interval) => usize::from(interval),
                None => interval_of(&self.interval_starts, c),
            };
            state = self.transitions[state + interval] as usize;
            if state <= width {
                return state == width;
            }
        }
        self.accepting[state / width]
    }

    /// The literal prefix of every match.
    pub fn prefix(&self) -> String {
        let width = self.interval_starts.len();
        let mut prefix = String::new();
        let mut state = self.start;
        // A regex that matches nothing may have a cycle of single transitions.
        for _ in 0..self.accepting.len() {
            let row = &self.transitions[state..state + width];
            let mut live = (0..width).filter(|&interval| row[interval] != 0);
            let (Some(interval), None) = (live.next(), live.next()) else { break };
            let c = self.interval_starts[interval];
            let is_alone = self.interval_starts.get(interval + 1).copied() == successor(c);
            if self.accepting[state / width] || !is_alone {
                break;
            }
            prefix.push(c);
            state = row[interval] as usize;
        }
        prefix
    }
}

fn interval_of(starts: &[char], c: char) -> usize {
    starts.partition_point(|&start| start <= c) - 1
}

fn successor(c: char) -> Option<char> {
    (c..=char::MAX).nth(1)
}

fn add_interval_starts(regex: &Regex, starts: &mut BTreeSet<char>) {
    if let Regex::Class(class) = regex {
        for range in class.iter() {
            starts.insert(range.start());
            starts.extend(successor(range.end()));
        }
    }
    regex.children().iter().for_each(|child| add_interval_starts(child, starts));
}

/// An index into [`Arena`]. Equal nodes have equal ids.
type NodeId = usize;

const NOTHING: NodeId = 0;
const ANYTHING: NodeId = 1;
const EMPTY: NodeId = 2;

/// A regex in normal form. Sorted, flat sets keep the number of derivatives finite.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Empty,
    Class(Vec<(char, char)>),
    Concat(NodeId, NodeId),
    Union(Vec<NodeId>),
    Intersection(Vec<NodeId>),
    Not(NodeId),
    Repeat(NodeId, u32, Option<u32>),
}

#[derive(Default)]
struct Arena {
    nodes: Vec<Node>,
    matches_empty: Vec<bool>,
    ids: HashMap<Node, NodeId>,
    derivatives: HashMap<(NodeId, char), NodeId>,
    work: usize,
}

impl Arena {
    fn new() -> Arena {
        let mut arena = Arena::default();
        // In the order of `NOTHING`, `ANYTHING` and `EMPTY`.
        for constant in [Node::Union(Vec::new()), Node::Not(NOTHING), Node::Empty] {
            arena.intern(constant);
        }
        arena
    }

    fn lower(&mut self, regex: &Regex) -> NodeId {
        let parts: Vec<NodeId> = regex.children().iter().map(|child| self.lower(child)).collect();
        match regex {
            Regex::Class(class) => self.intern(Node::Class(
                class.iter().map(|range| (range.start(), range.end())).collect(),
            )),
            Regex::Sequence(_) => {
                parts.into_iter().rfold(EMPTY, |tail, part| self.concat(part, tail))
            }
            Regex::Union(_) => self.union(parts),
            Regex::Intersection(_) => self.intersection(parts),
            Regex::Not(_) => self.not(parts[0]),
            Regex::Repeat { min, max, .. } => self.repeat(parts[0], *min, *max),
        }
    }

    /// The derivative of `id` by `c`. The result is meaningless once `work` is over its limit.
    fn derive(&mut self, id: NodeId, c: char) -> NodeId {
        self.work += 1;
        if self.work > MAX_WORK {
            return NOTHING;
        }
        if let Node::Class(ranges) = &self.nodes[id] {
            let range = ranges.get(ranges.partition_point(|&(_, high)| high < c));
            return if range.is_some_and(|&(low, _)| low <= c) { EMPTY } else { NOTHING };
        }
        if let Some(&cached) = self.derivatives.get(&(id, c)) {
            return cached;
        }
        let derivative = match self.nodes[id].clone() {
            Node::Empty | Node::Class(_) => NOTHING,
            Node::Concat(..) => self.derive_sequence(id, c),
            Node::Union(parts) => {
                let parts = parts.into_iter().map(|part| self.derive(part, c)).collect();
                self.union(parts)
            }
            Node::Intersection(parts) => {
                let parts = parts.into_iter().map(|part| self.derive(part, c)).collect();
                self.intersection(parts)
            }
            Node::Not(body) => {
                let body = self.derive(body, c);
                self.not(body)
            }
            Node::Repeat(body, min, max) => {
                let first = self.derive(body, c);
                let tail = self.repeat(body, min.saturating_sub(1), max.map(|max| max - 1));
                self.concat(first, tail)
            }
        };
        self.derivatives.insert((id, c), derivative);
        derivative
    }

    /// Iterative, because a long sequence is a deep chain that would overflow the stack.
    fn derive_sequence(&mut self, mut id: NodeId, c: char) -> NodeId {
        let mut choices = Vec::new();
        while let Node::Concat(head, tail) = self.nodes[id] {
            let first = self.derive(head, c);
            choices.push(self.concat(first, tail));
            id = if self.matches_empty[head] { tail } else { NOTHING };
        }
        choices.push(self.derive(id, c));
        self.union(choices)
    }

    fn concat(&mut self, head: NodeId, tail: NodeId) -> NodeId {
        match (head, tail) {
            (NOTHING, _) | (_, NOTHING) => NOTHING,
            (EMPTY, other) | (other, EMPTY) => other,
            _ => self.intern(Node::Concat(head, tail)),
        }
    }

    fn union(&mut self, parts: Vec<NodeId>) -> NodeId {
        self.set(parts, NOTHING)
    }

    fn intersection(&mut self, parts: Vec<NodeId>) -> NodeId {
        self.set(parts, ANYTHING)
    }

    /// A union if `identity` is [`NOTHING`], and an intersection if it is [`ANYTHING`].
    fn set(&mut self, parts: Vec<NodeId>, identity: NodeId) -> NodeId {
        let absorbing = if identity == NOTHING { ANYTHING } else { NOTHING };
        let mut members = Vec::new();
        for part in parts {
            match (&self.nodes[part], identity) {
                _ if part == absorbing => return absorbing,
                _ if part == identity => {}
                (Node::Union(inner), NOTHING) | (Node::Intersection(inner), ANYTHING) => {
                    members.extend(inner)
                }
                _ => members.push(part),
            }
        }
        self.work += members.len();
        members.sort_unstable();
        members.dedup();
        match members[..] {
            [] => identity,
            [only] => only,
            _ if identity == NOTHING => self.intern(Node::Union(members)),
            _ => self.intern(Node::Intersection(members)),
        }
    }

    fn not(&mut self, body: NodeId) -> NodeId {
        match self.nodes[body] {
            Node::Not(inner) => inner,
            _ => self.intern(Node::Not(body)),
        }
    }

    fn repeat(&mut self, body: NodeId, min: u32, max: Option<u32>) -> NodeId {
        let is_dot =
            matches!(&self.nodes[body], Node::Class(class) if class[..] == [('\0', char::MAX)]);
        match (min, max) {
            (_, Some(0)) => EMPTY,
            (1, Some(1)) => body,
            (0, None) if is_dot => ANYTHING,
            _ => self.intern(Node::Repeat(body, min, max)),
        }
    }

    fn intern(&mut self, node: Node) -> NodeId {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let matches_empty = |id: &NodeId| self.matches_empty[*id];
        self.matches_empty.push(match &node {
            Node::Empty => true,
            Node::Class(_) => false,
            Node::Concat(head, tail) => matches_empty(head) && matches_empty(tail),
            Node::Union(parts) => parts.iter().any(matches_empty),
            Node::Intersection(parts) => parts.iter().all(matches_empty),
            Node::Not(body) => !matches_empty(body),
            Node::Repeat(body, min, _) => *min == 0 || matches_empty(body),
        });
        self.nodes.push(node.clone());
        self.ids.insert(node, self.nodes.len() - 1);
        self.nodes.len() - 1
    }
}
