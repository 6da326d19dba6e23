//! What directives say of labels, before or after them: which are functions, and where they end.

use crate::compiler::builder::AnalysisBuilder;
use crate::{Definition, Kind};

#[derive(Default)]
pub(super) struct Symbols<'a> {
    /// Names that are exported, or typed as functions or data.
    kinds: Vec<(&'a [u8], Kind)>,
    /// Names, and the ends of the statements that close them.
    ends: Vec<(&'a [u8], u32)>,
}

impl<'a> Symbols<'a> {
    pub fn declare(&mut self, name: &'a [u8], kind: Kind) {
        self.kinds.push((name, kind));
    }

    pub fn close(&mut self, name: &'a [u8], end: usize) {
        self.ends.push((name, end as u32));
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
                let declared = self.kinds.get(self.kinds.partition_point(|entry| entry.0 < name));
                *kind = declared.filter(|entry| entry.0 == name).map_or(*kind, |entry| entry.1);
            }
            let kind = *kind;
            let start = extent.start as usize;
            let wanted = (name, span.end);
            if !matches!(kind, Kind::Function | Kind::Variable | Kind::Symbol) {
                continue;
            }
            if let Some(function) = unclosed.take() {
                builder.extend_before(function, start);
            }
            match self.ends.get(self.ends.partition_point(|entry| *entry < wanted)) {
                Some(&(closed, end)) if closed == name => builder.extend(index, end as usize),
                _ if kind == Kind::Function => unclosed = Some(index),
                _ => {}
            }
        }
        if let Some(function) = unclosed {
            builder.extend_before(function, text.len());
        }
    }
}
