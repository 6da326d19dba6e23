//! The types that a language's table is written in.

use std::ops::Range;

use srcdex_syntax::Kind;
use tree_sitter::{Language, Node};

use crate::outline::Outline;

/// All that is known of one language's syntax trees.
pub(crate) struct Grammar {
    /// As [`srcdex_syntax::Language::name`] gives it.
    pub name: &'static str,
    pub language: fn() -> Language,
    /// The rule for each node kind. A row lists its kinds with spaces between them. Later rows win.
    pub rules: &'static [&'static [(&'static str, Rule)]],
    /// Where a function or a closure has its parameters.
    pub parameters: &'static [Selector],
    /// Where a list of parameters has each one.
    pub parameter: Selector,
    /// Where a function has its body. The parameters of one without define nothing.
    pub body: Selector,
    /// Keywords that precede a defined name, for recovering definitions from syntax errors.
    pub keywords: &'static [(&'static str, Kind)],
    /// What joins a container's name to that of the one around it.
    pub separator: &'static str,
    /// What may precede a name without being part of it.
    pub sigils: &'static [u8],
    /// Whether a name in a pattern is a new variable.
    pub is_variable: fn(&[u8]) -> bool,
    /// Whether locals are never declared, so that the first assignment defines each.
    pub defines_by_assignment: bool,
    /// Finds an interpolation that starts at a node in a literal, if the grammar does not mark it.
    pub interpolation_in: fn(Node, &[u8]) -> Option<Range<usize>>,
    /// Rewrites in place what the grammar cannot parse, keeping offsets. `None` if it cannot.
    pub preprocess: fn(&mut [u8]) -> Option<()>,
}

impl Grammar {
    /// A grammar without rules, and with defaults for everything else.
    pub const fn new(name: &'static str, language: fn() -> Language) -> Grammar {
        Grammar {
            name,
            language,
            rules: &[],
            parameters: &[Selector::Field("parameters")],
            parameter: Selector::All,
            body: Selector::Field("body"),
            keywords: &[],
            separator: ".",
            sigils: b"",
            is_variable: |name| name != b"_",
            defines_by_assignment: false,
            interpolation_in: |_, _| None,
            preprocess: |_| Some(()),
        }
    }
}

/// What a kind of node means.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Comment,
    /// A string, except for its interpolations.
    Literal,
    /// Code, even inside a literal.
    Interpolation,
    /// Defines the selected name. A function, type or namespace contains the rest of the node.
    Define(Kind, Selector),
    /// Defines the selected name. If the node has no body, it contains the rest of the file.
    Package(Kind, Selector),
    /// Defines the names in the selected patterns.
    Bind(Kind, Selector),
    /// A function without a name, or other code whose variables are local.
    Closure,
    /// The body of a type without a name.
    Members,
    /// Belongs to the extent of the definition inside it, as `export` does.
    Wrapper,
    /// In a pattern or a parameter list: the selected children are patterns too.
    Pattern(Selector),
    /// In a pattern or a parameter list: a name to define.
    Name,
    /// Both a name and an interpolation, as PHP's `$name` is.
    NameOrInterpolation,
    /// A function, for what the other rules cannot express.
    Custom(for<'a> fn(&mut Outline<'a>, Node<'a>)),
}

/// Selects some of a node's named children.
#[derive(Clone, Copy)]
pub(crate) enum Selector {
    /// Those in this field.
    Field(&'static str),
    /// The children of this kind.
    Child(&'static str),
    /// The children not of this kind.
    Except(&'static str),
    First,
    All,
}

/// Where most grammars put a defined name.
pub(crate) const NAME: Selector = Selector::Field("name");

impl Selector {
    pub fn find_all<'a>(self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let mut cursor = node.walk();
        let mut has_more = cursor.goto_first_child();
        let selected = std::iter::from_fn(move || {
            while has_more {
                let child = cursor.node();
                let is_selected = child.is_named()
                    && !child.is_extra()
                    && match self {
                        Selector::Field(field) => cursor.field_name() == Some(field),
                        Selector::Child(kind) => child.kind() == kind,
                        Selector::Except(kind) => child.kind() != kind,
                        Selector::First | Selector::All => true,
                    };
                has_more = cursor.goto_next_sibling();
                if is_selected {
                    return Some(child);
                }
            }
            None
        });
        selected.take(if matches!(self, Selector::First) { 1 } else { usize::MAX })
    }

    pub fn find(self, node: Node<'_>) -> Option<Node<'_>> {
        match self {
            Selector::Field(field) => node.child_by_field_name(field),
            _ => self.find_all(node).next(),
        }
    }
}

/// The keyword or punctuation `token` among the children of `node`.
pub(crate) fn token<'a>(node: Node<'a>, token: &str) -> Option<Node<'a>> {
    node.children(&mut node.walk()).find(|child| !child.is_named() && child.kind() == token)
}

/// A grammar in use, with its rules indexed by node kind id.
pub(crate) struct LoadedGrammar {
    pub grammar: &'static Grammar,
    pub language: Language,
    rules: Vec<Option<Rule>>,
}

impl LoadedGrammar {
    pub fn new(grammar: &'static Grammar) -> LoadedGrammar {
        let language = (grammar.language)();
        let mut rules = vec![None; language.node_kind_count()];
        for (kinds, rule) in grammar.rules.iter().copied().flatten() {
            for kind in kinds.split_whitespace() {
                let id = language.id_for_node_kind(kind, true);
                debug_assert!(id != 0, "{} has no `{kind}`", grammar.name);
                rules[usize::from(id)] = Some(*rule);
            }
        }
        LoadedGrammar { grammar, language, rules }
    }

    pub fn rule(&self, node: Node) -> Option<Rule> {
        self.rules.get(usize::from(node.kind_id())).copied().flatten()
    }
}
