//! Applies directives such as `.type` and `.size` to labels, which they may precede or follow.

use crate::compiler::builder::AnalysisBuilder;
use crate::{Definition, Kind};

/// A symbol's name, and a value that a directive gives it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry<'a, T> {
    name: &'a [u8],
    value: T,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    /// The kinds of the names that are exported, or typed as functions or data.
    kinds: Vec<Entry<'a, Kind>>,
    /// Where each statement that closes a name ends.
    ends: Vec<Entry<'a, u32>>,
}

impl<'a> Symbols<'a> {
    pub fn declare(&mut self, name: &'a [u8], kind: Kind) {
        self.kinds.push(Entry { name, value: kind });
    }

    pub fn close(&mut self, name: &'a [u8], end: usize) {
        self.ends.push(Entry { name, value: end as u32 });
    }

    /// Gives labels their kinds, and functions and data their extents.
    pub fn apply(mut self, text: &[u8], builder: &mut AnalysisBuilder<'_>) {
        // `Symbol` sorts after `Function` and `Variable`, so a type wins over an export.
        self.kinds.sort_unstable();
        self.ends.sort_unstable();
        // A function that nothing closes runs up to the next name that is not a plain label.
        let mut unclosed = None;
        for index in 0..builder.analysis.definitions.len() {
            let Definition { span, kind, extent, .. } = &mut builder.analysis.definitions[index];
            let name = &text[span.range()];
            if *kind == Kind::Label {
                let first = self.kinds.get(self.kinds.partition_point(|entry| entry.name < name));
                *kind = first.filter(|entry| entry.name == name).map_or(*kind, |entry| entry.value);
            }
            let kind = *kind;
            let start = extent.start as usize;
            let wanted = Entry { name, value: span.end };
            if !matches!(kind, Kind::Function | Kind::Variable | Kind::Symbol) {
                continue;
            }
            if let Some(function) = unclosed.take() {
                builder.extend_before(function, start);
            }
            match self.ends.get(self.ends.partition_point(|entry| *entry < wanted)) {
                Some(end) if end.name == name => builder.extend(index, end.value as usize),
                _ if kind == Kind::Function => unclosed = Some(index),
                _ => {}
            }
        }
        if let Some(function) = unclosed {
            builder.extend_before(function, text.len());
        }
    }
}
