//! Reading patterns as ripgrep does.

use std::convert::Infallible;

use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look,
    Repetition,
};
use srcdex_api::grep::{Case, PatternOptions};
use srcdex_reader::PatternError;

pub(super) struct Parsed {
    /// Without captures.
    pub tree: Hir,
    /// Whether it must see whole files.
    pub spans_lines: bool,
    /// Whether it has small letters, and the options let them match in any case.
    pub ignores_case: bool,
}
pub(super) fn parse(
    alternatives: &[impl AsRef<str>],
    options: PatternOptions,
) -> Result<Parsed, PatternError> {
    let syntax = |error: regex_syntax::Error| PatternError::Syntax(error.to_string());
    let mut parsed = Vec::new();
    let mut letters = Letters::default();
    for source in alternatives.iter().map(AsRef::as_ref) {
        let source =
            if options.fixed_strings { regex_syntax::escape(source) } else { source.to_owned() };
        let tree =
            ast::parse::Parser::new().parse(&source).map_err(|error| syntax(error.into()))?;
        let Ok(seen) = ast::visit(&tree, letters);
        letters = seen;
        parsed.push((source, tree));
    }
    let is_insensitive = match options.case {
        Case::Sensitive => false,
        Case::Insensitive => true,
        Case::Smart => letters.any && !letters.upper_case,
    };
    let mut translator = TranslatorBuilder::new();
    translator
        .utf8(false)
        .multi_line(true)
        .crlf(options.crlf)
        .dot_matches_new_line(options.dot_matches_newline)
        .case_insensitive(is_insensitive);
    let trees = parsed.iter().map(|(source, tree)| translator.build().translate(source, tree));
    let tree =
        Hir::alternation(trees.collect::<Result<_, _>>().map_err(|error| syntax(error.into()))?);

    let is_anchored = options.whole_line || tree.properties().look_set().contains_anchor();
    let spans_lines = options.multiline && (is_anchored || matches_line_feed(&tree));
    let (line_start, line_end) =
        if options.crlf { (Look::StartCRLF, Look::EndCRLF) } else { (Look::StartLF, Look::EndLF) };
    let tree = Rewrite { one_line: !spans_lines, crlf: options.crlf, line_start, line_end }
        .apply(&tree)?;
    let around = |before, tree, after| Hir::concat(vec![Hir::look(before), tree, Hir::look(after)]);
    let tree = match (options.whole_line, options.word) {
        (true, _) => around(line_start, tree, line_end),
        (_, true) => around(Look::WordStartHalfUnicode, tree, Look::WordEndHalfUnicode),
        _ => tree,
    };
    Ok(Parsed { tree, spans_lines, ignores_case: is_insensitive && letters.lower_case })
}

/// What smart case depends on: the literal characters of a pattern.
#[derive(Clone, Copy, Default)]
struct Letters {
    any: bool,
    upper_case: bool,
    lower_case: bool,
}

impl Letters {
    fn record(&mut self, literal: &ast::Literal) {
        self.any = true;
        self.upper_case |= literal.c.is_uppercase();
        self.lower_case |= literal.c.is_lowercase();
    }
}

impl ast::Visitor for Letters {
    type Output = Letters;
    type Err = Infallible;

    fn finish(self) -> Result<Letters, Infallible> {
        Ok(self)
    }

    fn visit_pre(&mut self, tree: &Ast) -> Result<(), Infallible> {
        if let Ast::Literal(literal) = tree {
            self.record(literal);
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Literal(literal) => self.record(literal),
            ClassSetItem::Range(range) => {
                [&range.start, &range.end].into_iter().for_each(|end| self.record(end))
            }
            _ => {}
        }
        Ok(())
    }
}

fn matches_line_feed(tree: &Hir) -> bool {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|r| (r.start()..=r.end()).contains(&'\n'))
        }
        HirKind::Class(Class::Bytes(class)) => {
            class.iter().any(|r| (r.start()..=r.end()).contains(&b'\n'))
        }
        other => other.subs().iter().any(matches_line_feed),
    }
}

/// Drops captures and, if asked, keeps every match within one line. Many lines can then be
/// searched at once, with the results of searching each alone.
struct Rewrite {
    one_line: bool,
    crlf: bool,
    line_start: Look,
    line_end: Look,
}

impl Rewrite {
    fn apply(&self, tree: &Hir) -> Result<Hir, PatternError> {
        let apply_all = |trees: &[Hir]| {
            trees.iter().map(|tree| self.apply(tree)).collect::<Result<Vec<_>, _>>()
        };
        let terminators = if self.crlf { &b"\n\r"[..] } else { b"\n" }.iter();
        Ok(match tree.kind() {
            HirKind::Capture(capture) => self.apply(&capture.sub)?,
            HirKind::Concat(trees) => Hir::concat(apply_all(trees)?),
            HirKind::Alternation(trees) => Hir::alternation(apply_all(trees)?),
            HirKind::Repetition(repetition) => Hir::repetition(Repetition {
                sub: Box::new(self.apply(&repetition.sub)?),
                ..*repetition
            }),
            _ if !self.one_line => tree.clone(),
            HirKind::Literal(literal) if literal.0.contains(&b'\n') => {
                return Err(PatternError::LineBreak);
            }
            HirKind::Class(Class::Unicode(class)) => {
                let mut class = class.clone();
                class.difference(&ClassUnicode::new(
                    terminators.map(|&b| ClassUnicodeRange::new(b.into(), b.into())),
                ));
                Hir::class(Class::Unicode(class))
            }
            HirKind::Class(Class::Bytes(class)) => {
                let mut class = class.clone();
                class
                    .difference(&ClassBytes::new(terminators.map(|&b| ClassBytesRange::new(b, b))));
                Hir::class(Class::Bytes(class))
            }
            HirKind::Look(Look::Start) => Hir::look(self.line_start),
            HirKind::Look(Look::End) => Hir::look(self.line_end),
            HirKind::Empty | HirKind::Literal(_) | HirKind::Look(_) => tree.clone(),
        })
    }
}
