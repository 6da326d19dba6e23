//! Planning a regex: extracting the runs of text that each of its matches must contain.

use std::fmt;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};
use srcdex_syntax::words::fold_char;

use super::probe::Probes;

/// Joining sets of runs stops at this many combinations.
const MAX_COMBINATIONS: usize = 16;
/// A class with more characters than this, ignoring case, is treated as unknown text.
const MAX_CLASS: usize = 6;
/// A repetition is unrolled at most this many times.
const MAX_COPIES: u32 = 4;

/// One element of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Char(char),
    /// Some character whose lower case is this.
    AnyCase(char),
    /// One or more ASCII digits.
    Digits,
    /// Some ASCII white space.
    Spaces,
    /// An empty position that is not inside a word.
    Edge,
}

/// A sequence of adjacent units. The empty run occurs in every text.
type Run = Vec<Unit>;

/// A condition that holds wherever a pattern matches.
#[derive(Debug, PartialEq)]
pub(super) enum Plan {
    Run(Run, Probes),
    /// One of these non-ASCII characters.
    Character(ClassUnicode),
    /// With no members, this holds everywhere.
    All(Vec<Plan>),
    Any(Vec<Plan>),
}

impl Plan {
    const MATCH_ALL: Plan = Plan::All(Vec::new());

    /// With `spans_lines`, each run of the result is still within one line.
    pub fn of(tree: &Hir, spans_lines: bool) -> Plan {
        let mut planner = Planner { spans_lines, non_ascii: ClassUnicode::empty() };
        let plan = planner.shape(tree).into_plan();
        if planner.non_ascii.ranges().is_empty() {
            plan
        } else {
            Plan::any([plan, Plan::Character(planner.non_ascii)])
        }
    }

    fn all(plans: impl IntoIterator<Item = Plan>) -> Plan {
        let mut members = Vec::new();
        for plan in plans {
            match plan {
                Plan::All(inner) => members.extend(inner),
                other => members.push(other),
            }
        }
        members.dedup();
        if members.len() == 1 { members.remove(0) } else { Plan::All(members) }
    }

    fn any(plans: impl IntoIterator<Item = Plan>) -> Plan {
        let mut members = Vec::new();
        for plan in plans {
            match plan {
                Plan::All(inner) if inner.is_empty() => return Plan::MATCH_ALL,
                Plan::Any(inner) => members.extend(inner),
                other => members.push(other),
            }
        }
        if members.len() == 1 { members.remove(0) } else { Plan::Any(members) }
    }

    fn any_run(runs: Vec<Run>) -> Plan {
        Plan::any(runs.into_iter().map(|run| match Probes::of(&run) {
            probes if probes.is_empty() => Plan::MATCH_ALL,
            probes => Plan::Run(run, probes),
        }))
    }
}

/// What is known of the matches of part of a regex.
enum Shape {
    /// Each is one of these.
    Exact(Vec<Run>),
    /// Each starts with one of `starts`, satisfies `inside`, and ends with one of `ends`.
    Open { starts: Vec<Run>, inside: Vec<Plan>, ends: Vec<Run> },
}

impl Shape {
    fn empty() -> Shape {
        Shape::Exact(vec![Run::new()])
    }

    fn unknown() -> Shape {
        Shape::empty().open()
    }

    fn units(units: impl IntoIterator<Item = Unit>) -> Shape {
        Shape::Exact(units.into_iter().map(|unit| vec![unit]).collect())
    }

    /// The shape of any text that starts and ends with a match of this.
    fn open(self) -> Shape {
        match self {
            Shape::Exact(runs) => {
                Shape::Open { starts: runs.clone(), inside: Vec::new(), ends: runs }
            }
            open => open,
        }
    }

    fn into_plan(self) -> Plan {
        match self {
            Shape::Exact(runs) => Plan::any_run(runs),
            Shape::Open { starts, inside, ends } => Plan::all(
                [Plan::any_run(starts)].into_iter().chain(inside).chain([Plan::any_run(ends)]),
            ),
        }
    }

    fn starts(&self) -> &[Run] {
        let (Shape::Exact(starts) | Shape::Open { starts, .. }) = self;
        starts
    }

    fn ends(&self) -> &[Run] {
        let (Shape::Exact(ends) | Shape::Open { ends, .. }) = self;
        ends
    }

    fn then(self, next: Shape) -> Shape {
        use Shape::{Exact, Open};
        let left = self.ends().len();
        let right = next.starts().len();
        if left * right > MAX_COMBINATIONS.max(left).max(right) {
            return self.then(Shape::unknown()).then(next);
        }
        match (self, next) {
            (Exact(left), Exact(right)) => Exact(join(left, &right)),
            (Exact(left), Open { starts, inside, ends }) => {
                Open { starts: join(left, &starts), inside, ends }
            }
            (Open { starts, inside, ends }, Exact(right)) => {
                Open { starts, inside, ends: join(ends, &right) }
            }
            (
                Open { starts, mut inside, ends: left },
                Open { starts: right, inside: more, ends },
            ) => {
                inside.push(Plan::any_run(join(left, &right)));
                inside.extend(more);
                Open { starts, inside, ends }
            }
        }
    }

    fn either(shapes: Vec<Shape>) -> Shape {
        let starts = distinct(shapes.iter().flat_map(Shape::starts).cloned().collect());
        if shapes.iter().all(|shape| matches!(shape, Shape::Exact(_))) {
            return Shape::Exact(starts);
        }
        let ends = distinct(shapes.iter().flat_map(Shape::ends).cloned().collect());
        Shape::Open {
            starts,
            ends,
            inside: vec![Plan::any(shapes.into_iter().map(Shape::into_plan))],
        }
    }
}

fn distinct(mut runs: Vec<Run>) -> Vec<Run> {
    runs.sort();
    runs.dedup();
    runs
}

fn join(mut left: Vec<Run>, right: &[Run]) -> Vec<Run> {
    if let [only] = right {
        left.iter_mut().for_each(|run| run.extend(only));
        return left;
    }
    distinct(left.iter().flat_map(|a| right.iter().map(move |b| [&a[..], b].concat())).collect())
}

struct Planner {
    spans_lines: bool,
    /// The non-ASCII members that were dropped from classes, such as the Kelvin sign in `(?i)k`. A
    /// chunk that contains one of them is always a candidate.
    non_ascii: ClassUnicode,
}

impl Planner {
    fn shape(&mut self, tree: &Hir) -> Shape {
        match tree.kind() {
            HirKind::Empty => Shape::empty(),
            HirKind::Literal(literal) => {
                literal.0.utf8_chunks().fold(Shape::empty(), |shape, piece| {
                    let shape =
                        piece.valid().chars().fold(shape, |shape, c| shape.then(character(c)));
                    if piece.invalid().is_empty() { shape } else { shape.then(Shape::unknown()) }
                })
            }
            HirKind::Class(Class::Unicode(class)) => self.class(class),
            HirKind::Class(Class::Bytes(class)) => {
                class.to_unicode_class().map_or_else(Shape::unknown, |class| self.class(&class))
            }
            HirKind::Look(look) if is_outside_words(*look) => Shape::units([Unit::Edge]),
            HirKind::Look(_) => Shape::empty(),
            HirKind::Repetition(repetition) => self.repetition(repetition),
            HirKind::Capture(capture) => self.shape(&capture.sub),
            HirKind::Concat(trees) => {
                trees.iter().fold(Shape::empty(), |shape, tree| shape.then(self.shape(tree)))
            }
            HirKind::Alternation(trees) => {
                Shape::either(trees.iter().map(|tree| self.shape(tree)).collect())
            }
        }
    }

    fn repetition(&mut self, Repetition { min, max, sub, .. }: &Repetition) -> Shape {
        let once = self.shape(sub);
        let repeats_itself = matches!(&once, Shape::Exact(runs) if *runs == [[Unit::Digits]] || *runs == [[Unit::Spaces]]);
        if *min == 0 {
            let optional = repeats_itself || *max == Some(1);
            return if optional {
                Shape::either(vec![once, Shape::empty()])
            } else {
                Shape::unknown()
            };
        }
        let copies = match &once {
            _ if repeats_itself => return once,
            // Copying only short runs keeps nested repetitions from growing without bound.
            Shape::Exact(runs)
                if runs.len() <= MAX_CLASS && runs.iter().all(|run| run.len() <= 4) =>
            {
                (0..MAX_COPIES.min(*min))
                    .fold(Shape::empty(), |shape, _| shape.then(Shape::Exact(runs.clone())))
            }
            _ => return once.open(),
        };
        if *max == Some(*min) && *min <= MAX_COPIES { copies } else { copies.open() }
    }

    fn class(&mut self, class: &ClassUnicode) -> Shape {
        let members = || class.iter().flat_map(|range| range.start()..=range.end());
        let ascii: Vec<char> = members().take_while(char::is_ascii).collect();
        let units = match &ascii[..] {
            [] => class_units(members().take(2 * MAX_CLASS + 1).collect()),
            _ if self.spans_lines && ascii.contains(&'\n') => None,
            [_, _, _, ..] if ascii.iter().all(char::is_ascii_digit) => Some(vec![Unit::Digits]),
            _ if ascii.iter().all(|c| matches!(c, '\t'..='\r' | ' ')) => Some(vec![Unit::Spaces]),
            _ => class_units(ascii.clone()),
        };
        if units.is_some() && !ascii.is_empty() {
            self.non_ascii.union(class);
            self.non_ascii.difference(&ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]));
        }
        units.map_or_else(Shape::unknown, Shape::units)
    }
}

fn character(c: char) -> Shape {
    match c {
        // A chunk may end here, and no run crosses chunks.
        '\n' => Shape::units([Unit::Edge]).open(),
        _ => Shape::units([Unit::Char(c)]),
    }
}

/// The units of a small class.
fn class_units(mut members: Vec<char>) -> Option<Vec<Unit>> {
    members.sort_by_key(|&c| fold_char(c));
    let cases = members.chunk_by(|&a, &b| fold_char(a) == fold_char(b));
    let unit = |cases: &[char]| match cases {
        [only] => Unit::Char(*only),
        _ => Unit::AnyCase(fold_char(cases[0])),
    };
    let units: Vec<Unit> = cases.map(unit).collect();
    (units.len() <= MAX_CLASS && members.len() <= 2 * MAX_CLASS).then_some(units)
}

fn is_outside_words(look: Look) -> bool {
    use Look::*;
    matches!(look, Start | End | StartLF | EndLF | StartCRLF | EndCRLF)
        || matches!(look, WordUnicode | WordStartUnicode | WordEndUnicode)
        || matches!(look, WordStartHalfUnicode | WordEndHalfUnicode)
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (members, separator) = match self {
            Plan::All(members) if members.is_empty() => return out.write_str("every chunk"),
            Plan::Character(_) => return out.write_str("a non-ASCII variant"),
            Plan::Run(run, _) => {
                let unit = |unit: &Unit| match unit {
                    Unit::Char(c) | Unit::AnyCase(c) => c.to_string(),
                    Unit::Digits => r"\d+".into(),
                    Unit::Spaces => r"\s+".into(),
                    Unit::Edge => r"\b".into(),
                };
                return write!(out, "`{}`", run.iter().map(unit).collect::<String>());
            }
            Plan::All(members) => (members, " and "),
            Plan::Any(members) => (members, " or "),
        };
        write!(out, "({})", members.iter().map(Plan::to_string).collect::<Vec<_>>().join(separator))
    }
}

#[cfg(test)]
mod tests {
    use srcdex_api::grep::PatternOptions;

    use crate::Pattern;

    #[test]
    fn plans() {
        for (regex, plan) in [
            ("kettle", "`kettle`"),
            ("", "every chunk"),
            (r"\w+", "every chunk"),
            ("tea|.", "every chunk"),
            (r"^int \w+_brew\(", r"(`\bint ` and `_brew(`)"),
            ("pot_(on|off)", "(`pot_off` or `pot_on`)"),
            ("colou?r", "(`color` or `colour`)"),
            ("(?i)tea", "`tea`"),
            ("(?i)kettle", "(`kettle` or a non-ASCII variant)"),
            (r"v[0-9]{1,3}[ \t]+=", r"`v\d+\s+=`"),
            ("(ab){2}c+d", "(`ababc` and `cd`)"),
        ] {
            assert_eq!(
                Pattern::new(&[regex], PatternOptions::default()).unwrap().plan(),
                plan,
                "{regex}"
            );
        }
    }
}
