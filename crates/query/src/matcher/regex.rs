//! Lucene's regex dialect: its syntax, and the literals and lengths of its matches.
//!
//! From loosest to tightest: `|`, `&`, concatenation, repetition, `~`. A character that has no
//! meaning in its position is literal, so `/+/` finds the token `+`.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use srcdex_syntax::words::fold_char;

use super::{Lengths, PatternError};

type Result<T> = std::result::Result<T, PatternError>;

const MAX_BYTES: usize = 10_000;
/// Every walk over a [`Regex`] recurses, so its height is capped.
const MAX_HEIGHT: usize = 50;
/// Unicode has no cased letter beyond its first two planes.
const LAST_CASED: char = '\u{1ffff}';

/// A parsed regex. A `Class` matches one character.
#[derive(Clone, Debug)]
pub(super) enum Regex {
    Class(ClassUnicode),
    Sequence(Vec<Regex>),
    Union(Vec<Regex>),
    Intersection(Vec<Regex>),
    Not(Box<Regex>),
    Repeat { body: Box<Regex>, min: u32, max: Option<u32> },
}

/// Parses `text`. With `folded`, each letter stands for its lower case.
pub(super) fn parse(text: &str, folded: bool) -> Result<Regex> {
    if text.len() > MAX_BYTES {
        let message = format!("the regex is longer than {MAX_BYTES} bytes; split it with OR");
        return Err(PatternError::new(0, message));
    }
    if text.is_empty() {
        return Ok(Regex::Sequence(Vec::new()));
    }
    let mut parser = Parser { text, position: 0, folded, depth: 0 };
    let regex = parser.alternatives()?;
    match parser.rest() {
        "" => Ok(regex),
        _ => Err(invalid(parser.position, r"this `)` closes nothing; write \) for the character")),
    }
}

fn invalid(position: usize, reason: &str) -> PatternError {
    PatternError::new(position, format!("invalid regex: {reason}"))
}

fn class_of(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(low, high)| ClassUnicodeRange::new(low, high)))
}

fn between(low: char, high: char) -> Regex {
    Regex::Class(class_of(&[(low, high)]))
}

fn repeated(body: Regex, min: u32, max: Option<u32>) -> Regex {
    Regex::Repeat { body: Box::new(body), min, max }
}

fn joined(mut parts: Vec<Regex>, join: fn(Vec<Regex>) -> Regex) -> Regex {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
    folded: bool,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn alternatives(&mut self) -> Result<Regex> {
        let mut parts = vec![self.intersection()?];
        while self.eat('|') {
            parts.push(self.intersection()?);
        }
        Ok(joined(parts, Regex::Union))
    }

    fn intersection(&mut self) -> Result<Regex> {
        let mut parts = vec![self.sequence()?];
        while self.eat('&') {
            parts.push(self.sequence()?);
        }
        Ok(joined(parts, Regex::Intersection))
    }

    fn sequence(&mut self) -> Result<Regex> {
        let mut parts = vec![self.repetition()?];
        while self.rest().starts_with(|c| !matches!(c, ')' | '|' | '&')) {
            parts.push(self.repetition()?);
        }
        Ok(joined(parts, Regex::Sequence))
    }

    fn repetition(&mut self) -> Result<Regex> {
        let mut regex = self.atom()?;
        while self.rest().starts_with(['?', '*', '+', '{']) {
            let start = self.position;
            self.check_height(regex.height())?;
            let (min, max) = match self.next()? {
                '?' => (0, Some(1)),
                '*' => (0, None),
                '+' => (1, None),
                _ => self.counts().ok_or_else(|| {
                    invalid(start, r"write {n}, {n,} or {n,m} with n <= m, or \{ for the character")
                })?,
            };
            regex = repeated(regex, min, max);
        }
        Ok(regex)
    }

    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let inside = self.until('}')?;
        let (min, max) = inside.split_once(',').unwrap_or((inside, inside));
        let min = number(min)?;
        let max = if max.is_empty() { None } else { Some(number(max)?) };
        max.is_none_or(|max| min <= max).then_some((min, max))
    }

    fn atom(&mut self) -> Result<Regex> {
        if let Some(class) = self.named_class()? {
            return Ok(Regex::Class(class));
        }
        let start = self.position;
        let unclosed =
            |c| invalid(start, &format!("this `{c}` is never closed; close or escape it"));
        Ok(match self.next()? {
            '~' => Regex::Not(Box::new(self.nested(Self::atom)?)),
            '.' => between('\0', char::MAX),
            '@' => repeated(between('\0', char::MAX), 0, None),
            '#' => Regex::Union(Vec::new()),
            '(' if self.eat(')') => Regex::Sequence(Vec::new()),
            '(' if self.rest().is_empty() => return Err(unclosed('(')),
            '(' => {
                let regex = self.nested(Self::alternatives)?;
                self.eat(')').then_some(regex).ok_or_else(|| unclosed('('))?
            }
            '[' => Regex::Class(self.class()?.ok_or_else(|| unclosed('['))?),
            '"' => {
                let text = self.until('"').ok_or_else(|| unclosed('"'))?;
                Regex::Sequence(text.chars().map(|c| Regex::Class(self.range(c, c))).collect())
            }
            '<' => self.interval().ok_or_else(|| {
                invalid(start, r"write numbers as in <1-10>, or \< for the character")
            })?,
            c => {
                let c = if c == '\\' { self.next()? } else { c };
                Regex::Class(self.range(c, c))
            }
        })
    }

    /// What follows `[`, or `None` if it is never closed.
    fn class(&mut self) -> Result<Option<ClassUnicode>> {
        let is_negated = self.eat('^');
        let mut class = ClassUnicode::empty();
        while !self.rest().is_empty() {
            let member = match self.named_class()? {
                Some(named) => named,
                None => self.class_range()?,
            };
            class.union(&member);
            if self.eat(']') {
                if is_negated {
                    class.negate();
                }
                return Ok(Some(class));
            }
        }
        Ok(None)
    }

    fn class_range(&mut self) -> Result<ClassUnicode> {
        let start = self.position;
        let low = self.class_char()?;
        let is_range = !self.rest().starts_with("-]") && self.eat('-');
        let high = if is_range { self.class_char()? } else { low };
        if low > high {
            return Err(invalid(start, "this range runs backwards; swap its ends"));
        }
        Ok(self.range(low, high))
    }

    fn class_char(&mut self) -> Result<char> {
        self.eat('\\');
        self.next()
    }

    /// `\d`, `\s`, `\w` or a negation of one. They are ASCII only, and folding leaves them alone.
    fn named_class(&mut self) -> Result<Option<ClassUnicode>> {
        let &[b'\\', name, ..] = self.rest().as_bytes() else { return Ok(None) };
        let mut class = match name.to_ascii_lowercase() {
            b'd' => class_of(&[('0', '9')]),
            b's' => class_of(&[('\t', '\n'), ('\r', '\r'), (' ', ' ')]),
            b'w' => class_of(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
            b'a'..=b'z' => {
                let reason = r"a regex term knows only \d \s \w \D \S \W; use re:/.../ for more";
                return Err(invalid(self.position, reason));
            }
            _ => return Ok(None),
        };
        if name.is_ascii_uppercase() {
            class.negate();
        }
        self.position += 2;
        Ok(Some(class))
    }

    fn range(&self, low: char, high: char) -> ClassUnicode {
        let mut ranges = vec![(low, high)];
        if self.folded && low == high {
            ranges = vec![(fold_char(low), fold_char(low))];
        } else if self.folded {
            // The Kelvin sign folds to `k`, but a range of non-ASCII letters does not mean `k`.
            let other_case = |c| {
                Some(fold_char(c)).filter(|&lower| lower != c && lower.is_ascii() == c.is_ascii())
            };
            ranges.extend((low..=high.min(LAST_CASED)).filter_map(other_case).map(|c| (c, c)));
        }
        class_of(&ranges)
    }

    /// What follows `<`. Ends of equal width fix the width; others allow any leading zeros.
    fn interval(&mut self) -> Option<Regex> {
        let (first, second) = self.until('>')?.split_once('-')?;
        let a = u64::from(number(first)?);
        let b = u64::from(number(second)?);
        let low = a.min(b);
        let high = a.max(b);
        let width = |number: u64| number.checked_ilog10().unwrap_or(0) + 1;
        let of_width = |width: u32| {
            let digits = |number: u64| format!("{number:00$}", width as usize).into_bytes();
            digits_between(&digits(low), &digits(high.min(10_u64.pow(width) - 1)))
        };
        Some(if first.len() == second.len() {
            let zeros = u32::try_from(first.len()).ok()? - width(high);
            let padding = repeated(between('0', '0'), zeros, Some(zeros));
            Regex::Sequence(vec![padding, of_width(width(high))])
        } else {
            let widths = Regex::Union((width(low)..=width(high)).map(of_width).collect());
            Regex::Sequence(vec![repeated(between('0', '0'), 0, None), widths])
        })
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Regex>) -> Result<Regex> {
        self.check_height(self.depth)?;
        self.depth += 1;
        let regex = parse(self);
        self.depth -= 1;
        regex
    }

    fn check_height(&self, height: usize) -> Result<()> {
        if height < MAX_HEIGHT {
            return Ok(());
        }
        Err(PatternError::new(self.position, "the regex is nested too deeply; flatten it"))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn next(&mut self) -> Result<char> {
        let ended =
            || invalid(self.position, "it ends too soon; complete it, or escape the last sign");
        let c = self.rest().chars().next().ok_or_else(ended)?;
        self.position += c.len_utf8();
        Ok(c)
    }

    fn eat(&mut self, c: char) -> bool {
        let is_next = self.rest().starts_with(c);
        self.position += usize::from(is_next);
        is_next
    }

    fn until(&mut self, close: char) -> Option<&'a str> {
        let (inside, _) = self.rest().split_once(close)?;
        self.position += inside.len() + 1;
        Some(inside)
    }
}

fn number(digits: &str) -> Option<u32> {
    if digits.starts_with('+') { None } else { digits.parse().ok() }
}

/// The digit strings from `low` to `high`, which are equally long.
fn digits_between(low: &[u8], high: &[u8]) -> Regex {
    let ([first, low_rest @ ..], [last, high_rest @ ..]) = (low, high) else {
        return Regex::Sequence(Vec::new());
    };
    let starting =
        |from: u8, to: u8, tail| Regex::Sequence(vec![between(from.into(), to.into()), tail]);
    let width = low_rest.len();
    let zeros = vec![b'0'; width];
    let nines = vec![b'9'; width];
    let any_digits = repeated(between('0', '9'), width as u32, Some(width as u32));
    if low_rest == zeros && high_rest == nines {
        return starting(*first, *last, any_digits);
    }
    if first == last {
        return starting(*first, *last, digits_between(low_rest, high_rest));
    }
    let mut choices = vec![
        starting(*first, *first, digits_between(low_rest, &nines)),
        starting(*last, *last, digits_between(&zeros, high_rest)),
    ];
    if last - first > 1 {
        choices.push(starting(first + 1, last - 1, any_digits));
    }
    Regex::Union(choices)
}

impl Regex {
    pub fn children(&self) -> &[Regex] {
        match self {
            Regex::Class(_) => &[],
            Regex::Sequence(parts) | Regex::Union(parts) | Regex::Intersection(parts) => parts,
            Regex::Not(body) | Regex::Repeat { body, .. } => std::slice::from_ref(body),
        }
    }

    fn height(&self) -> usize {
        1 + self.children().iter().map(Regex::height).max().unwrap_or(0)
    }

    /// Texts that every match contains.
    pub fn literals(&self) -> Vec<String> {
        let mut literals = vec![String::new()];
        self.extend_literals(&mut literals);
        literals.retain(|literal| !literal.is_empty());
        literals
    }

    /// The last of `literals` is the text that is known to come just before `self`.
    fn extend_literals(&self, literals: &mut Vec<String>) {
        match self {
            Regex::Class(class) => match (class.ranges(), literals.last_mut()) {
                ([only], Some(run)) if only.start() == only.end() => run.push(only.start()),
                _ => literals.push(String::new()),
            },
            Regex::Sequence(parts) => parts.iter().for_each(|part| part.extend_literals(literals)),
            Regex::Repeat { body, min: 1.., .. } => {
                body.extend_literals(literals);
                literals.push(String::new());
            }
            Regex::Intersection(parts) => {
                literals.extend(parts.iter().flat_map(Regex::literals));
                literals.push(String::new());
            }
            _ => literals.push(String::new()),
        }
    }

    /// Bounds on the characters in a match.
    pub fn lengths(&self) -> Lengths {
        let parts = self.children().iter().map(Regex::lengths);
        match self {
            Regex::Class(_) => Lengths::exactly(1),
            Regex::Not(_) => Lengths::ANY,
            Regex::Sequence(_) => parts.fold(Lengths::exactly(0), |a, b| Lengths {
                min: a.min.saturating_add(b.min),
                max: a.max.saturating_add(b.max),
            }),
            Regex::Union(_) => parts
                .reduce(|a, b| Lengths { min: a.min.min(b.min), max: a.max.max(b.max) })
                .unwrap_or(Lengths::exactly(0)),
            Regex::Intersection(_) => parts.fold(Lengths::ANY, |a, b| Lengths {
                min: a.min.max(b.min),
                max: a.max.min(b.max),
            }),
            Regex::Repeat { body, min, max } => {
                let once = body.lengths();
                let max = max.map_or(usize::MAX, |max| once.max.saturating_mul(max as usize));
                Lengths { min: once.min.saturating_mul(*min as usize), max }
            }
        }
    }
}
