//! From a parsed query to a tree of predicates, with `case:`, `in:` and `kind:` handed down to leaves.

use srcdex_api::grep::{Case, PatternOptions};
use srcdex_history::HistoryPredicate;
use srcdex_query::{
    Clause, Field, Literal, LiteralKind, Occur, Pattern as TermPattern, Query, TextKind,
    unicode_forms,
};
use srcdex_reader::{Error, Index, PatternError, Result, RevisionPattern, file_traits};
use srcdex_store::segment::Roles;
use srcdex_syntax::{Kind, words};

use super::about::Question;
use super::file_predicate::FilePredicate;
use super::leaf::{Leaf, Stream, Tokens};
use crate::Pattern;
use crate::token_predicate::{CaseRule, TokenPredicate};

pub(super) enum Node {
    /// The clauses that are cheapest to evaluate come first.
    List(Vec<(Occur, Node)>),
    /// Interpretations of one term. Any of them may match; the first that has lines supplies them.
    FirstOf(Vec<Node>),
    Boost(Box<Node>, f32),
    Leaf(usize),
    File(FilePredicate),
    Everything,
    /// Stands for [`Tree::question`] or [`Tree::message`], which choose among the files that the
    /// rest selects.
    Ranker,
}

/// The nodes of the clauses that have this `occur`.
pub(super) fn clauses_with(clauses: &[(Occur, Node)], occur: Occur) -> impl Iterator<Item = &Node> {
    clauses.iter().filter(move |(other, _)| *other == occur).map(|(_, node)| node)
}

impl Node {
    /// Collects what `position` returns for each file predicate that is not prohibited.
    pub fn wanted(&self, position: fn(&FilePredicate) -> Option<usize>) -> Vec<usize> {
        match self {
            Node::List(nodes) => {
                let wanted = nodes.iter().filter(|(occur, _)| *occur != Occur::MustNot);
                wanted.flat_map(|(_, node)| node.wanted(position)).collect()
            }
            Node::FirstOf(nodes) => nodes.iter().flat_map(|node| node.wanted(position)).collect(),
            Node::Boost(node, _) => node.wanted(position),
            Node::File(predicate) => Vec::from_iter(position(predicate)),
            Node::Leaf(_) | Node::Everything | Node::Ranker => Vec::new(),
        }
    }
}

/// What a query is compiled for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Search,
    /// One file's listing, where `defs:` shows the uses too.
    FileListing,
}

pub(super) struct Tree {
    pub root: Node,
    pub leaves: Vec<Leaf>,
    /// A leaf outside `root`, whose matches rank first.
    pub preferred: Option<usize>,
    pub question: Option<Question>,
    /// That of `printed:`.
    pub message: Option<String>,
    pub history: Vec<HistoryPredicate>,
    pub revisions: Vec<RevisionPattern>,
    pub notices: Vec<&'static str>,
    pub ignores_case_unasked: bool,
    purpose: Purpose,
    /// Compiling counts against the request's budget of time and memory.
    index: Index,
}

#[derive(Clone)]
struct Modifiers {
    case: Case,
    places: Roles,
    kinds: Option<Vec<Kind>>,
    /// Whether every file of the result must match here.
    is_required: bool,
}

impl Modifiers {
    const NONE: Modifiers =
        Modifiers { case: Case::Smart, places: Roles::TOKEN, kinds: None, is_required: true };

    fn case_rule(&self, field: &Field) -> CaseRule {
        match (field, self.case) {
            (Field::Full, Case::Sensitive) => CaseRule::Exact,
            (Field::Defs | Field::Refs, Case::Sensitive | Case::Smart) => CaseRule::OfLanguage,
            _ => CaseRule::Ignored,
        }
    }
    /// Narrows these by a modifier clause. Within a group, values are alternatives.
    fn apply(&mut self, occur: Occur, query: &Query) {
        let wanted = occur != Occur::MustNot;
        let mut places = None;
        let mut kinds = None;
        let mut pending = vec![query];
        while let Some(query) = pending.pop() {
            match query {
                Query::Case(exact) if *exact == wanted => self.case = Case::Sensitive,
                Query::Case(_) => self.case = Case::Insensitive,
                Query::In(place) => places = Some(places.unwrap_or(Roles::NONE) | role_of(*place)),
                Query::Kind(kind) => kinds.get_or_insert_with(Vec::new).push(*kind),
                Query::Boost(query, _) => pending.push(query),
                Query::List(clauses) => {
                    for Clause { occur, query } in clauses {
                        match occur {
                            Occur::MustNot => {
                                self.apply(if wanted { Occur::MustNot } else { Occur::Must }, query)
                            }
                            _ => pending.push(query),
                        }
                    }
                }
                _ => {}
            }
        }
        if let Some(places) = places {
            self.places =
                self.places.without(if wanted { Roles::TOKEN.without(places) } else { places });
        }
        if let Some(kinds) = kinds {
            let allowed = self.kinds.get_or_insert_with(|| Kind::ALL.to_vec());
            allowed.retain(|kind| kinds.contains(kind) == wanted);
        }
    }
}

fn role_of(place: TextKind) -> Roles {
    match place {
        TextKind::Code => Roles::CODE,
        TextKind::Comment => Roles::COMMENT,
        TextKind::String => Roles::STRING,
    }
}

impl Tree {
    pub fn compile(index: &Index, query: &Query, purpose: Purpose) -> Result<Tree> {
        let mut tree = Tree {
            root: Node::Everything,
            leaves: Vec::new(),
            preferred: None,
            question: None,
            message: None,
            history: Vec::new(),
            revisions: Vec::new(),
            notices: Vec::new(),
            ignores_case_unasked: false,
            purpose,
            index: index.clone(),
        };
        tree.root = tree.node(query, &Modifiers::NONE)?;
        if tree.question.is_some() && tree.message.is_some() {
            return Err(Error::Query(
                "`about:` and `printed:` both rank the results; use one".into(),
            ));
        }
        tree.notices.dedup();
        Ok(tree)
    }

    /// Ranks the files that have `literal`, in any case, first.
    pub fn prefer(&mut self, literal: &Literal) -> Result<()> {
        let modifiers = Modifiers { case: Case::Insensitive, ..Modifiers::NONE };
        self.text(&literal.regex, "", &modifiers)?;
        self.preferred = Some(self.leaves.len() - 1);
        Ok(())
    }

    /// Several questions make one.
    fn about(&mut self, text: &str, modifiers: &Modifiers) -> Result<Node> {
        if !modifiers.is_required {
            let message = "`about:` ranks all the results, so it cannot be optional or prohibited";
            return Err(Error::Query(message.to_owned()));
        }
        let earlier = self.question.take().map(|question| question.text + " ").unwrap_or_default();
        let kinds = modifiers.kinds.clone();
        self.question = Some(Question { text: earlier + text, places: modifiers.places, kinds });
        Ok(Node::Ranker)
    }

    fn printed(&mut self, text: &str, modifiers: &Modifiers) -> Result<Node> {
        if !modifiers.is_required || self.message.replace(text.to_owned()).is_some() {
            let message =
                "`printed:` ranks all the results, so a query has just one, and requires it";
            return Err(Error::Query(message.to_owned()));
        }
        Ok(Node::Ranker)
    }

    fn node(&mut self, query: &Query, modifiers: &Modifiers) -> Result<Node> {
        self.index.check_cancelled()?;
        Ok(match query {
            Query::List(clauses) => self.list(clauses, modifiers)?,
            Query::Case(_) | Query::In(_) | Query::Kind(_) => {
                self.list(&[Clause { occur: Occur::Must, query: query.clone() }], modifiers)?
            }
            Query::Boost(query, factor) => {
                Node::Boost(Box::new(self.node(query, modifiers)?), *factor)
            }
            Query::Everything => Node::Everything,
            Query::Rev(pattern) => {
                self.revisions.push(RevisionPattern::new(pattern)?);
                Node::File(FilePredicate::Revision(self.revisions.len() - 1))
            }
            // One name may hold spaces.
            Query::Match {
                field: Field::Defs,
                pattern: pattern @ TermPattern::Phrase { terms, .. },
            } => Node::FirstOf(vec![
                self.tokens(&Field::Defs, &TermPattern::Term(terms.join(" ")), None, modifiers)?,
                self.tokens(&Field::Defs, pattern, None, modifiers)?,
            ]),
            Query::Match { field, pattern } => self.term(field, pattern, modifiers)?,
            Query::Compound { field, spelling, parts, .. } => {
                self.compound(field, spelling, parts, modifiers)?
            }
            Query::Text(text) => self.text(&Literal::text(text).regex, text, modifiers)?,
            Query::Regex(regex) => self.text(regex, regex, modifiers)?,
            Query::Literal(Literal { kind: LiteralKind::Number, regex, .. }) => {
                let case =
                    if modifiers.case == Case::Smart { Case::Insensitive } else { modifiers.case };
                self.text(regex, "", &Modifiers { case, ..modifiers.clone() })?
            }
            Query::Literal(literal) => {
                self.text(&literal.regex, only_word(&literal.text), modifiers)?
            }
            Query::Printed(text) => self.printed(text, modifiers)?,
            Query::About(text) => self.about(text, modifiers)?,
            Query::Lang(language) => Node::File(FilePredicate::Language(*language)),
            Query::File(glob) => Node::File(FilePredicate::glob(&self.index, glob)?),
            Query::PathRegex(regex) => {
                let options = PatternOptions { case: Case::Insensitive, ..Default::default() };
                let pattern = Pattern::new(&[regex], options)?;
                self.index.reserve_memory(pattern.memory_usage())?;
                Node::File(FilePredicate::PathRegex(Box::new(pattern)))
            }
            Query::Group(glob) => Node::File(FilePredicate::group(glob)?),
            Query::Project(glob) => Node::File(FilePredicate::project(glob)?),
        })
    }

    fn list(&mut self, clauses: &[Clause], outer: &Modifiers) -> Result<Node> {
        let (settings, others): (Vec<&Clause>, Vec<&Clause>) =
            clauses.iter().partition(|c| c.query.is_modifier());
        let mut modifiers = outer.clone();
        // `in:comment OR in:string` is one choice, however the list spreads it.
        let (optional, required): (Vec<&Clause>, Vec<&Clause>) =
            settings.iter().partition(|c| c.occur == Occur::Should);
        modifiers.apply(Occur::Must, &Query::List(optional.into_iter().cloned().collect()));
        required.iter().for_each(|clause| modifiers.apply(clause.occur, &clause.query));

        let first_leaf = self.leaves.len();
        let nodes = others.iter().map(|&&Clause { occur, ref query }| {
            let is_required = outer.is_required && occur == Occur::Must;
            Ok((occur, self.node(query, &Modifiers { is_required, ..modifiers.clone() })?))
        });
        let mut nodes: Vec<(Occur, Node)> = nodes.collect::<Result<_>>()?;
        if modifiers.kinds != outer.kinds && self.question.is_none() {
            if self.leaves.len() == first_leaf {
                // With no name, it asks for every definition of those kinds.
                let wildcard = TermPattern::Wildcard("*".into());
                let any = self.tokens(&Field::Defs, &wildcard, None, &modifiers)?;
                let selects = nodes.iter().any(|(occur, _)| *occur != Occur::MustNot);
                nodes = if selects { vec![(Occur::Must, Node::List(nodes))] } else { nodes };
                nodes.push((Occur::Must, any));
            } else if !self.leaves[first_leaf..].iter().any(Leaf::is_about_definitions) {
                self.notices.push("`kind:` only narrows `defs:`, and this query has none");
            }
        }
        if nodes.iter().all(|(occur, _)| *occur == Occur::MustNot) {
            self.notices
                .push("a list needs a term that is not prohibited; `*:*` stands for every file");
        }
        nodes.sort_by_key(|(occur, node)| (*occur == Occur::Should, self.cost(node)));
        Ok(Node::List(nodes))
    }

    fn cost(&self, node: &Node) -> u8 {
        match node {
            Node::List(nodes) => nodes.iter().map(|(_, node)| self.cost(node)).max().unwrap_or(0),
            Node::FirstOf(nodes) => nodes.iter().map(|node| self.cost(node)).max().unwrap_or(0),
            Node::Boost(node, _) => self.cost(node),
            Node::Leaf(leaf) if !self.leaves[*leaf].is_exact() => 2,
            Node::File(_) => 1,
            Node::Leaf(_) | Node::Everything | Node::Ranker => 0,
        }
    }

    fn leaf(&mut self, leaf: Leaf) -> Node {
        self.leaves.push(leaf);
        Node::Leaf(self.leaves.len() - 1)
    }

    /// Like [`Tree::tokens`], and also where a file has the accents of the terms decomposed. Those cut
    /// a word into several tokens.
    fn term(
        &mut self,
        field: &Field,
        pattern: &TermPattern,
        modifiers: &Modifiers,
    ) -> Result<Node> {
        let node = self.tokens(field, pattern, None, modifiers)?;
        let terms = match pattern {
            TermPattern::Term(term) => std::slice::from_ref(term),
            TermPattern::Phrase { terms, slop: 0 } => terms,
            _ => return Ok(node),
        };
        let Some(decomposed) = unicode_forms(&terms.join(" ")).into_iter().nth(1) else {
            return Ok(node);
        };
        let other = match field {
            Field::Defs => self.tokens(field, &TermPattern::Term(decomposed), None, modifiers)?,
            Field::Full | Field::Refs => {
                let is_inside =
                    |c: char| words::is_hangul(c) || words::classify(c) != words::CharClass::Letter;
                let start = if terms[0].starts_with(is_inside) { "" } else { r"\b" };
                let end = if terms[terms.len() - 1].ends_with(is_inside) { "" } else { r"\b" };
                let regex = regex_syntax::escape(&decomposed).replace(' ', r"\s*");
                let is_folded = modifiers.case_rule(field) == CaseRule::Ignored;
                let case = if is_folded { Case::Insensitive } else { Case::Sensitive };
                let places = match field {
                    Field::Refs => modifiers.places.without(Roles::COMMENT | Roles::STRING),
                    _ => modifiers.places,
                };
                self.text(
                    &[start, &regex, end].concat(),
                    "",
                    &Modifiers { case, places, ..Modifiers::NONE },
                )?
            }
            _ => return Ok(node),
        };
        Ok(Node::List(vec![(Occur::Should, node), (Occur::Should, other)]))
    }

    fn tokens(
        &mut self,
        field: &Field,
        pattern: &TermPattern,
        container: Option<String>,
        modifiers: &Modifiers,
    ) -> Result<Node> {
        let (predicates, slop) =
            TokenPredicate::all_of(pattern, field, modifiers.case_rule(field))?;
        let (stream, kinds) = match field {
            Field::Full => (Stream::Full, None),
            Field::Refs => (Stream::References, None),
            Field::Defs => (Stream::Definitions, modifiers.kinds.clone()),
            Field::Path => return Ok(Node::File(FilePredicate::Path { predicates, slop })),
            Field::Type => return Ok(Node::File(FilePredicate::Type(predicates))),
            Field::Date => return Ok(Node::File(FilePredicate::Date(predicates))),
            // A listing has only lines, so no history is read for it.
            Field::Hist if self.purpose == Purpose::FileListing => return Ok(Node::Everything),
            Field::Hist => {
                self.history.push(HistoryPredicate::new(pattern)?);
                return Ok(Node::File(FilePredicate::History(self.history.len() - 1)));
            }
            Field::Unknown(_) => {
                self.notices.push("a field's name is not known, so it matches nothing; `text:` searches for a colon");
                return Ok(Node::List(Vec::new()));
            }
        };
        let term = match &predicates[..] {
            [predicate] => predicate.only_term(),
            _ => None,
        };
        let node = self.leaf(Leaf::Tokens(Tokens {
            stem_hash: term.map(|term| file_traits::stem_hash(term.as_bytes())),
            stream,
            predicates,
            slop,
            places: modifiers.places,
            kinds,
            container,
        }));
        if stream == Stream::Definitions
            && self.purpose == Purpose::FileListing
            && !is_match_all(pattern)
        {
            let uses = self.tokens(&Field::Refs, pattern, None, modifiers)?;
            return Ok(Node::List(vec![(Occur::Should, node), (Occur::Should, uses)]));
        }
        Ok(node)
    }

    /// OpenGrok asks for each part anywhere in the file. A name is first tried as it was typed.
    fn compound(
        &mut self,
        field: &Field,
        spelling: &str,
        parts: &[String],
        modifiers: &Modifiers,
    ) -> Result<Node> {
        let term = |text: &str| TermPattern::Term(text.to_owned());
        let mut readings = Vec::new();
        match field {
            Field::Defs => {
                let qualified =
                    ["::", "."].iter().find_map(|separator| spelling.rsplit_once(separator));
                let qualified = qualified.filter(|(container, _)| !container.is_empty());
                let qualified = qualified.map(|(container, name)| (Some(container), name));
                for (container, name) in [(None, spelling)].into_iter().chain(qualified) {
                    for name in stored_forms(name) {
                        let container = container.map(str::to_owned);
                        readings.push(self.tokens(field, &term(&name), container, modifiers)?);
                    }
                }
            }
            Field::Refs => {
                let is_word = |c: Option<char>| {
                    c.is_some_and(|c| words::classify(c) != words::CharClass::Other)
                };
                let edge = |c| if is_word(c) { r"\b" } else { "" };
                let start = edge(spelling.chars().next());
                let end = edge(spelling.chars().last());
                let regex = [start, &regex_syntax::escape(spelling), end];
                let places = modifiers.places.without(Roles::COMMENT | Roles::STRING);
                let case =
                    if modifiers.case == Case::Smart { Case::Sensitive } else { modifiers.case };
                readings.push(self.text(
                    &regex.concat(),
                    "",
                    &Modifiers { case, places, ..Modifiers::NONE },
                )?);
            }
            _ => {}
        }
        let require = |part| Ok((Occur::Must, self.term(field, &term(part), modifiers)?));
        let clauses = parts.iter().map(String::as_str).map(require);
        readings.push(Node::List(clauses.collect::<Result<_>>()?));
        Ok(Node::FirstOf(readings))
    }

    /// A leaf for the regex `source`. If `name` is one word, the files that define it rank first.
    fn text(&mut self, source: &str, name: &str, modifiers: &Modifiers) -> Result<Node> {
        let multiline = source.contains("(?s");
        let options =
            PatternOptions { case: modifiers.case, crlf: true, multiline, ..Default::default() };
        let others: Vec<&Pattern> = self.leaves.iter().filter_map(Leaf::pattern).collect();
        let pattern = match Pattern::within_budget(&others, &[source], options) {
            Err(PatternError::LineBreak) => Pattern::within_budget(
                &others,
                &[source],
                PatternOptions { multiline: true, ..options },
            ),
            other => other,
        }?;
        self.index.reserve_memory(pattern.memory_usage())?;
        self.ignores_case_unasked |= modifiers.case == Case::Smart && pattern.ignores_case();
        let first_token = words::tokens(name.as_bytes()).next();
        let is_name = first_token.is_some_and(|token| token.range() == (0..name.len()));
        let name = is_name.then(|| TokenPredicate::term(name, CaseRule::OfLanguage));
        Ok(self.leaf(Leaf::Text { pattern, places: modifiers.places, name }))
    }
}

/// The word of a piece of code such as `probe(`, or nothing if it has several.
fn only_word(code: &str) -> &str {
    let mut words =
        words::tokens(code.as_bytes()).filter(|token| token.kind == words::TokenKind::Word);
    words.next().filter(|_| words.next().is_none()).map_or("", |word| &code[word.range()])
}

/// The ways in which a defined name may be stored, given as it was typed.
fn stored_forms(typed: &str) -> Vec<String> {
    // `@.str.1` is stored as `str.1`, and `operator==` as `operator ==`.
    let bare = typed.trim_matches(['@', '%', '!', '#', '^', '$', '.']);
    let symbols = typed.strip_prefix("operator");
    let symbols = symbols.filter(|suffix| suffix.bytes().next().is_some_and(words::is_symbol));
    let mut forms = vec![typed.to_owned(), bare.to_owned()];
    forms.extend(symbols.map(|symbols| format!("operator {symbols}")));
    forms.dedup();
    forms
}

fn is_match_all(pattern: &TermPattern) -> bool {
    matches!(pattern, TermPattern::Wildcard(text) if text == "*")
}
