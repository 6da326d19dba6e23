//! Shortening a long line around its matches, as OpenGrok does.

use std::ops::Range;

use super::Row;

/// In UTF-16 units, including the ellipses.
const WIDTH: isize = 100;
/// How much of the width lies before the middle of the matches.
const LEAD: isize = 76;

/// The part of a row that is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt<'a> {
    /// What is kept.
    pub text: &'a str,
    /// The matches in it.
    pub marks: Vec<Range<usize>>,
    /// Whether an ellipsis goes before it.
    pub cut_before: bool,
    /// Whether an ellipsis goes after it.
    pub cut_after: bool,
}

impl Row {
    /// At most 100 UTF-16 units of the line, with some of a match among them.
    pub fn excerpt(&self) -> Excerpt<'_> {
        let mut kept = self.bytes_of(self.window());
        let shows = |mark: &Range<usize>, kept: &Range<usize>| {
            mark.start < kept.end && kept.start < mark.end
        };
        if let Some(first) = self.marks.iter().find(|mark| !mark.is_empty())
            && !self.marks.iter().any(|mark| shows(mark, &kept))
        {
            let start = units(&self.text[..first.start]);
            let length = units(&self.text);
            let left = (start - (WIDTH - LEAD)).min(length - WIDTH + 1).max(0);
            let right = left + WIDTH - isize::from(left > 0);
            kept = self.bytes_of(left..if right < length { right - 1 } else { length });
        }
        let within = |offset: usize| offset.clamp(kept.start, kept.end) - kept.start;
        let marks = self.marks.iter().filter(|mark| shows(mark, &kept));
        Excerpt {
            text: &self.text[kept.clone()],
            marks: marks.map(|mark| within(mark.start)..within(mark.end)).collect(),
            cut_before: kept.start > 0 || self.cut_before > 0,
            cut_after: kept.end < self.text.len() || self.cut_after,
        }
    }

    /// The UTF-16 units that OpenGrok keeps.
    fn window(&self) -> Range<isize> {
        let text = &self.text;
        let length = units(text);
        let mut left = 0;
        let mut excess = length - WIDTH;
        if excess <= 0 {
            return 0..length;
        }
        let indent = length - units(text.trim_start());
        if indent > 0 {
            left = indent.min(excess + 1);
            excess = excess + 1 - left;
            if excess == 0 {
                return left..length;
            }
        }
        let (Some(first), Some(last)) = (self.marks.first(), self.marks.last()) else {
            return left..length - excess - 1;
        };
        let start = if self.continued { -1 } else { units(&text[..first.start]) };
        let end = if self.continues { length } else { units(&text[..last.end]) };
        if end < WIDTH || length - units(text.trim_end()) > excess {
            return left..length - excess - 1;
        }
        let target = ((start + end) / 2 - LEAD).clamp(0, start.max(0));
        if target > left {
            excess += isize::from(left == 0);
            let step = excess.min(target - left);
            left += step;
            excess -= step;
        }
        if excess == 0 {
            return left..length;
        }
        let right = length - excess - 1;
        (if left > 0 { right - (WIDTH - 2) } else { 0 })..right
    }

    /// The bytes of the whole characters within a range of UTF-16 units.
    fn bytes_of(&self, window: Range<isize>) -> Range<usize> {
        let mut kept = 0..0;
        let mut passed = 0;
        for (offset, c) in self.text.char_indices() {
            let end = offset + c.len_utf8();
            if passed < window.start {
                kept.start = end;
            }
            passed += c.len_utf16() as isize;
            if passed > window.end {
                break;
            }
            kept.end = end;
        }
        kept.start..kept.end.max(kept.start)
    }
}

fn units(text: &str) -> isize {
    text.encode_utf16().count() as isize
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The excerpt of `text`, in which every `hit` is marked.
    fn shown(text: String) -> String {
        let marks = text.match_indices("hit").map(|(at, _)| at..at + 3).collect();
        let row = Row { text, marks, ..Row::default() };
        let Excerpt { text, cut_before, cut_after, .. } = row.excerpt();
        [if cut_before { "…" } else { "" }, text, if cut_after { "…" } else { "" }].concat()
    }

    #[test]
    fn follows_each_step() {
        let x = |count: usize| "x".repeat(count);
        assert_eq!(shown(format!("hit{}", x(97))), format!("hit{}", x(97)));
        assert_eq!(shown(format!("hit{}", x(98))), format!("hit{}…", x(96)));
        assert_eq!(shown(format!("    hit{}", x(95))), format!("… hit{}", x(95)));
        assert_eq!(shown(format!("  hit{}", x(200))), format!("…hit{}…", x(95)));
        assert_eq!(shown(format!("{}hit", x(200))), format!("…{}hit", x(96)));
        assert_eq!(shown(format!("{}hit{}", x(200), x(200))), format!("…{}hit{}…", x(75), x(20)));
    }

    #[test]
    fn some_match_always_shows_within_the_width() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let mut piece = || ["x", " ", "😀", "é"][random.usize(..4)].repeat(random.usize(..160));
            let excerpt =
                shown([piece(), piece(), "hit".into(), piece(), "hit".into(), piece()].concat());
            assert!(excerpt.contains(['h', 'i', 't']) && units(&excerpt) <= WIDTH, "{excerpt}");
        }
    }
}
