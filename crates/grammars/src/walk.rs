//! The walk over a syntax tree, which applies a language's rules and marks the regions.

use srcdex_syntax::{Analysis, Region, RegionKind, Span};
use tree_sitter::{Node, Tree};

use crate::deadline::Deadline;
use crate::grammar::{LoadedGrammar, Rule};
use crate::outline::Outline;

const NODES_PER_DEADLINE_CHECK: usize = 512;

pub(crate) fn analyse(
    loaded: &LoadedGrammar,
    tree: &Tree,
    text: &[u8],
    deadline: Deadline,
) -> Option<Analysis> {
    let mut outline = Outline::new(loaded, text);
    let mut marker = RegionMarker { text, ..RegionMarker::default() };
    let mut cursor = tree.walk();
    'nodes: for count in 0_usize.. {
        if count % NODES_PER_DEADLINE_CHECK == 0 && deadline.has_passed() {
            return None;
        }
        let node = cursor.node();
        let rule = loaded.rule(node);
        marker.enter(node, rule, loaded);
        outline.enter(node, rule);
        if !matches!(rule, Some(Rule::Comment)) && cursor.goto_first_child() {
            continue;
        }
        loop {
            marker.leave();
            outline.leave();
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                break 'nodes;
            }
        }
    }
    Some(Analysis { regions: marker.regions, ..outline.finish() })
}

#[derive(Default)]
struct RegionMarker<'a> {
    text: &'a [u8],
    regions: Vec<Region>,
    /// Inside a literal and outside its holes: where this piece of it starts.
    literal_start: Option<usize>,
    /// For each open node, its end if it has switched between code and literal.
    open_nodes: Vec<Option<usize>>,
}

impl RegionMarker<'_> {
    fn enter(&mut self, node: Node, rule: Option<Rule>, loaded: &LoadedGrammar) {
        let is_in_literal = self.literal_start.is_some();
        let toggles = match rule {
            Some(Rule::Literal) => !is_in_literal,
            Some(Rule::Interpolation | Rule::NameOrInterpolation) => is_in_literal,
            Some(Rule::Comment) if !is_in_literal => {
                let comment =
                    self.text.get(node.start_byte()..node.end_byte().min(self.text.len()));
                let length = comment.unwrap_or_default().trim_ascii_end().len();
                self.push(RegionKind::Comment, node.start_byte(), node.start_byte() + length);
                false
            }
            _ => false,
        };
        if toggles {
            self.toggle(node.start_byte());
        } else if is_in_literal
            && let Some(code) = (loaded.grammar.interpolation_in)(node, self.text)
        {
            self.toggle(code.start);
            self.toggle(code.end);
        }
        self.open_nodes.push(toggles.then(|| node.end_byte()));
    }

    fn leave(&mut self) {
        if let Some(end) = self.open_nodes.pop().flatten() {
            self.toggle(end);
        }
    }

    fn toggle(&mut self, at: usize) {
        match self.literal_start.take() {
            Some(start) => self.push(RegionKind::String, start, at),
            None => self.literal_start = Some(at),
        }
    }

    fn push(&mut self, kind: RegionKind, start: usize, end: usize) {
        let start = start.max(self.regions.last().map_or(0, |last| last.span.end as usize));
        let end = end.min(self.text.len());
        if start < end {
            self.regions.push(Region { span: Span::new(start, end), kind });
        }
    }
}
