//! The query language against a scan that analyses every file afresh.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, Range};

use srcdex_api::search::{Detail, Sort};
use srcdex_query::{Clause, Field, Occur, Pattern, Query, TextKind};
use srcdex_reader::Index;
use srcdex_search::Searcher;
use srcdex_syntax::words::{self, TokenKind};
use srcdex_syntax::{Analysis, Language, RegionKind};

use crate::world::World;

fn random_query(world: &mut World, depth: usize) -> Query {
    let field =
        [Field::Full, Field::Full, Field::Refs, Field::Defs][world.random.usize(..4)].clone();
    let excerpt = world.excerpt(16);
    let tokens = words::searchable_tokens(excerpt.as_bytes())
        .filter(|t| field == Field::Full || t.kind == TokenKind::Word);
    let spell = |text: &str| if field.is_folded() { words::fold(text) } else { text.to_owned() };
    let mut terms: Vec<String> =
        tokens.map(|token| spell(&excerpt[token.range()])).take(3).collect();
    let term = terms.first().cloned().unwrap_or("tea".into());
    let pattern = match world.random.u8(..if depth < 2 { 10 } else { 7 }) {
        0 | 1 if terms.len() > 1 => {
            let slop = world.pick(&[0, 0, 1, 3]);
            terms.rotate_left(slop as usize / 3);
            Pattern::Phrase { terms, slop }
        }
        2 => Pattern::Wildcard(world.pick(&["*ett*", "te?", "*ot", "a_r*", "?", "*é*"]).into()),
        3 => Pattern::Fuzzy { term, edits: 1 },
        4 => return Query::Text(excerpt.replace('\r', " ")),
        7.. => {
            let mut clauses: Vec<Clause> = (0..world.random.usize(1..4))
                .map(|_| Clause {
                    occur: world.pick(&[Occur::Must, Occur::Should, Occur::Should, Occur::MustNot]),
                    query: random_query(world, depth + 1),
                })
                .collect();
            if world.random.u8(..4) == 0 {
                clauses.push(Clause {
                    occur: Occur::Must,
                    query: Query::In(world.pick(TextKind::ALL)),
                });
            }
            return Query::List(clauses);
        }
        _ => Pattern::Term(term),
    };
    Query::Match { field, pattern }
}

struct Scan<'a> {
    text: &'a [u8],
    language: Language,
    analysis: Analysis,
}

impl Scan<'_> {
    fn region(&self, offset: usize) -> Option<RegionKind> {
        self.analysis
            .regions
            .iter()
            .find(|region| region.span.range().contains(&offset))
            .map(|region| region.kind)
    }

    fn is_in(&self, places: &[TextKind], offset: usize) -> bool {
        places.iter().all(|&place| match self.region(offset) {
            Some(RegionKind::Comment) => place == TextKind::Comment,
            Some(RegionKind::String | RegionKind::Include) => place == TextKind::String,
            Some(RegionKind::Keyword | RegionKind::Markup) | None => place == TextKind::Code,
        })
    }

    fn tokens(&self, field: &Field) -> Vec<(String, Range<usize>)> {
        let spelled = |range: Range<usize>| {
            (String::from_utf8_lossy(&self.text[range.clone()]).into_owned(), range)
        };
        let tokens = words::searchable_tokens(self.text);
        match field {
            Field::Full => tokens
                .map(|token| spelled(token.range()))
                .map(|(text, at)| (words::fold(&text), at))
                .collect(),
            Field::Refs => tokens
                .filter(|t| {
                    t.kind == TokenKind::Word
                        && self.region(t.start).is_none()
                        && self.language.is_reference(self.text, t.range())
                })
                .map(|token| spelled(token.range()))
                .collect(),
            _ => {
                let defined = self
                    .analysis
                    .definitions
                    .iter()
                    .filter(|definition| !definition.kind.is_declaration());
                defined
                    .map(|d| {
                        (String::from_utf8_lossy(d.name(self.text)).into_owned(), d.span.range())
                    })
                    .collect()
            }
        }
    }

    fn joined_names(&self) -> impl Iterator<Item = (String, Range<usize>)> {
        let words = self.tokens(&Field::Refs).into_iter();
        let joined = words.filter_map(|(_, word)| self.language.joined_name(self.text, word));
        joined.map(|name| (String::from_utf8_lossy(&self.text[name.clone()]).into_owned(), name))
    }

    /// Whether the file matches, and the text that the query touches. For a phrase with moves, that
    /// is `None`: which of several close occurrences are marked is not specified.
    fn evaluate(&self, query: &Query, places: &[TextKind]) -> (bool, Option<Vec<Range<usize>>>) {
        let marks = match query {
            Query::List(clauses) => return self.evaluate_list(clauses, places),
            Query::Text(literal) => {
                let flags = if literal.chars().any(char::is_uppercase) { "" } else { "(?i)" };
                let regex = regex_automata::meta::Regex::new(&format!(
                    "{flags}{}",
                    regex_syntax::escape(literal)
                ))
                .unwrap();
                let found = regex.find_iter(self.text).map(|found| found.range());
                found
                    .filter(|at| self.is_in(places, at.start) && self.is_in(places, at.end - 1))
                    .collect()
            }
            Query::Match { field, pattern } => {
                let mut tokens = self.tokens(field);
                if *field == Field::Refs && !matches!(pattern, Pattern::Phrase { .. }) {
                    tokens.extend(self.joined_names());
                }
                // A word inside a token has that token's position.
                let mut inner = vec![Vec::new(); tokens.len()];
                for word in
                    words::inner_words(self.text).into_iter().filter(|_| *field == Field::Full)
                {
                    let position = tokens.partition_point(|(_, at)| at.end <= word.start);
                    inner[position].push((
                        words::fold(&String::from_utf8_lossy(&self.text[word.clone()])),
                        word,
                    ));
                }
                let is = |term: &str, position: usize| {
                    let within = inner.get(position).into_iter().flatten();
                    tokens.get(position).into_iter().chain(within).any(|(token, at)| {
                        let inside =
                            field.is_folded() && words::is_unspaced(term) && token.contains(term);
                        (token == term || inside) && self.is_in(places, at.start)
                    })
                };
                let positions = 0..tokens.len();
                match pattern {
                    Pattern::Term(term) => positions
                        .filter(|&at| is(term, at))
                        .map(|at| tokens[at].1.clone())
                        .collect(),
                    Pattern::Phrase { terms, slop: 0 } if *field == Field::Full => positions
                        .filter(|&at| terms.iter().zip(at..).all(|(term, at)| is(term, at)))
                        .map(|at| tokens[at].1.start..tokens[at + terms.len() - 1].1.end)
                        .collect(),
                    Pattern::Phrase { terms, slop } => {
                        let found = (-3..tokens.len() as isize)
                            .any(|base| fits(terms, base, *slop as isize, &mut Vec::new(), &is));
                        return (found, (!found).then(Vec::new));
                    }
                    other => {
                        let matcher = other.matcher(field.is_folded()).unwrap();
                        let passing =
                            tokens.iter().chain(inner.iter().flatten()).filter(|(token, at)| {
                                matcher.matches(token) && self.is_in(places, at.start)
                            });
                        passing.map(|(_, at)| at.clone()).collect::<Vec<_>>()
                    }
                }
            }
            other => unreachable!("{other} is never generated"),
        };
        (!marks.is_empty(), Some(marks))
    }

    fn evaluate_list(
        &self,
        clauses: &[Clause],
        places: &[TextKind],
    ) -> (bool, Option<Vec<Range<usize>>>) {
        let listed = clauses.iter().filter_map(|clause| {
            if let Query::In(place) = clause.query { Some(place) } else { None }
        });
        let places: Vec<TextKind> = listed.chain(places.iter().copied()).collect();
        let mut allowed = true;
        let mut any = false;
        let mut marks = Some(Vec::new());
        for Clause { occur, query } in clauses.iter().filter(|clause| !clause.query.is_modifier()) {
            let (matches, more) = self.evaluate(query, &places);
            allowed &= if *occur == Occur::MustNot {
                !matches
            } else {
                matches || *occur == Occur::Should
            };
            if *occur != Occur::MustNot {
                any |= matches;
                marks = marks.zip(more).map(|(marks, more)| [marks, more].concat());
            }
        }
        (allowed && any, marks)
    }

    fn lines(&self, marks: &[Range<usize>]) -> BTreeSet<usize> {
        let ends_line = |at: &usize| {
            self.text[*at] == b'\n'
                || self.text[*at] == b'\r' && self.text.get(at + 1) != Some(&b'\n')
        };
        let ends: Vec<usize> = (0..self.text.len()).filter(ends_line).collect();
        let line = |offset: usize| 1 + ends.partition_point(|&end| end < offset);
        marks.iter().flat_map(|mark| line(mark.start)..=line(mark.end - 1)).collect()
    }
}

/// Tries every way to place the terms, each at most `slop` after its place from `base`.
fn fits(
    terms: &[String],
    base: isize,
    slop: isize,
    taken: &mut Vec<usize>,
    is: &dyn Fn(&str, usize) -> bool,
) -> bool {
    let [term, rest @ ..] = terms else { return true };
    (base..=base + slop).filter_map(|at| usize::try_from(at).ok()).any(|at| {
        if taken.contains(&at) || !is(term, at) {
            return false;
        }
        taken.push(at);
        let found = fits(rest, base + 1, slop, taken, is);
        taken.pop();
        found
    })
}

pub fn check_random_query(world: &mut World, index: &Index) {
    let query = random_query(world, 0);
    let search = Searcher::new(index).search(&query).unwrap();
    let mut actual = BTreeMap::new();
    let files = search.rank(Sort::Relevancy, usize::MAX).unwrap().files;
    let listed = search.list(&files, Detail::Annotated, &mut |found| {
        let lines: BTreeSet<usize> = found.rows.iter().map(|row| row.line).collect();
        actual.insert(String::from_utf8(found.file.path).unwrap(), lines);
        ControlFlow::Continue(())
    });
    listed.unwrap();

    for (path, text) in &world.files {
        let language = Language::detect(path.as_bytes(), text);
        let scan = Scan { text, language, analysis: language.analyse(text) };
        let (matches, marks) = scan.evaluate(&query, &[]);
        let listed = actual.remove(path);
        assert_eq!(listed.is_some(), matches, "{query} in {path}");
        if let (Some(listed), Some(marks)) = (listed, marks) {
            assert_eq!(listed, scan.lines(&marks), "{query} in {path}");
        }
    }
    assert_eq!(actual, BTreeMap::new(), "{query} finds files that are gone");
}

#[test]
fn search_finds_what_a_scan_finds() {
    crate::after_each_update(|world, index| (0..30).for_each(|_| check_random_query(world, index)));
}
