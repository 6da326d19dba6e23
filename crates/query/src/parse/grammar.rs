//! Lists, operators, groups and boosts: Lucene's classic grammar with AND as the default.
//!
//! A function that gives `Ok(None)` has read a clause without tokens, which is dropped.

use std::ops::Bound;

use super::added::{AddedField, check_regex};
use super::lexer::{
    Lexer, Token, TokenKind, ends_clause, is_known_field, our_field_name, unescape,
};
use super::meant::{self, Signs, Style};
use super::terms;
use crate::{Clause, ErrorKind, Field, Literal, Occur, ParseError, Pattern, Query};

/// Parsing, printing and planning all recurse over groups, so their depth is capped.
const MAX_DEPTH: usize = 64;
/// Each term is looked up in every segment, and keeps what it finds.
const MAX_TERMS: usize = 1024;
/// The steps that all regexes of a query may take to compile: twice what one may.
const MAX_REGEX_COST: usize = 8_000_000;

type Parsed = Result<Option<Query>, ParseError>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// That of OpenGrok's form and REST API.
    Lucene,
    /// The same, with the departures of [`meant`].
    SearchBox,
    /// As in a search box, but with Lucene's regex terms and paths.
    SearchBoxWithLuceneSlashes,
}

/// The field that a value belongs to.
enum Scope {
    Tokens(Field),
    Added(AddedField),
    /// After `*:`.
    Any,
}

impl Scope {
    fn named(name: &str) -> Scope {
        let name = our_field_name(name);
        match AddedField::from_name(name) {
            Some(field) => Scope::Added(field),
            None if name == "*" => Scope::Any,
            None => Scope::Tokens(Field::from_name(name)),
        }
    }

    /// Whether it looks at what files hold, and not at what or where they are.
    fn searches_content(&self) -> bool {
        use AddedField::{About, Printed, Regex, Text};
        matches!(self, Scope::Added(About | Printed | Regex | Text))
            || matches!(self, Scope::Tokens(Field::Full | Field::Defs | Field::Refs | Field::Hist))
    }

    fn is_path(&self) -> bool {
        matches!(self, Scope::Tokens(Field::Path))
    }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    dialect: Dialect,
    signs: Signs,
    /// Whether a field was named for the value that is being read.
    is_in_field: bool,
    depth: usize,
    terms: usize,
    regex_cost: usize,
    /// Reported only if the rest parses: in `x = a / (b / c)` no regex was meant.
    invalid_regex: Option<ParseError>,
}

pub(super) fn parse(
    text: &str,
    field: &Field,
    dialect: Dialect,
) -> Result<(Option<Query>, Style), ParseError> {
    let mut parser = Parser {
        lexer: Lexer::new(field, text),
        dialect,
        signs: Signs::default(),
        is_in_field: false,
        depth: 0,
        terms: 0,
        regex_cost: 0,
        invalid_regex: None,
    };
    let query = parser.list(&Scope::Tokens(field.clone()))?;
    match parser.lexer.next(false) {
        token if token.kind != TokenKind::End => Err(unexpected(token)),
        _ => parser.invalid_regex.map_or(Ok((query, parser.signs.style())), Err),
    }
}

impl<'a> Parser<'a> {
    /// Clauses up to a closing parenthesis or the end. Operators have no precedence: each only
    /// changes whether its two neighbours are required.
    fn list(&mut self, scope: &Scope) -> Parsed {
        let mut clauses: Vec<Clause> = Vec::new();
        let mut first_is_unsigned = false;
        for index in 0.. {
            let next = self.lexer.peek(scope.is_path()).kind;
            if index > 0 && matches!(next, TokenKind::Close | TokenKind::End) {
                break;
            }
            let is_unsigned = match self.word_run(scope)? {
                Some(run) => {
                    clauses.extend(run);
                    true
                }
                None => self.clause(scope, index == 0, &mut clauses)?,
            };
            first_is_unsigned |= index == 0 && is_unsigned && !clauses.is_empty();
        }
        if self.dialect != Dialect::Lucene {
            meant::apply_filters_to_all(&mut clauses);
        }
        if first_is_unsigned && clauses.len() == 1 {
            return Ok(clauses.pop().map(|clause| with_inline(clause.query, false)));
        }
        Ok((!clauses.is_empty()).then_some(Query::List(clauses)))
    }

    /// Two or more bare words in a row, whose tokens join the surrounding list.
    fn word_run(&mut self, scope: &Scope) -> Result<Option<Vec<Clause>>, ParseError> {
        let Scope::Tokens(field) = scope else { return Ok(None) };
        let mut ahead = self.lexer;
        let mut are_apart = true;
        let next_word = || {
            let word = bare_word(&mut ahead, scope.is_path())?;
            are_apart &= ends_clause(ahead.rest());
            Some(word)
        };
        let words: Vec<_> = std::iter::from_fn(next_word).collect();
        if words.len() < 2 {
            return Ok(None);
        }
        self.lexer = ahead;
        self.signs.has_oddity |= !are_apart;
        let mut run = Vec::new();
        for word in words {
            self.count_term(word.start)?;
            self.note_term(word);
            let term = terms::term(field, &unescape(word.text, word.start)?);
            if let Some(query) = self.number(field, word.text).or(term) {
                run.push(Clause { occur: Occur::Must, query: with_inline(query, true) });
            }
        }
        Ok(Some(run))
    }

    /// Adds one clause with its operator and sign, and returns whether it had no sign.
    fn clause(
        &mut self,
        scope: &Scope,
        is_first: bool,
        clauses: &mut Vec<Clause>,
    ) -> Result<bool, ParseError> {
        let operators: &[_] = if is_first { &[] } else { &[TokenKind::And, TokenKind::Or] };
        let operator = self.accept(scope, operators);
        let is_keyword = operator.is_some_and(|token| matches!(token.text, "AND" | "OR"));
        let operator = operator.map(|token| token.kind);
        let sign = self.accept(scope, &[TokenKind::Plus, TokenKind::Not]);
        let is_like_sql = sign.is_some_and(|token| token.text == "NOT");
        let sign = sign.map(|token| token.kind);
        let mut occur = if operator == Some(TokenKind::Or) { Occur::Should } else { Occur::Must };
        if let Some(previous) = clauses.last_mut()
            && operator.is_some()
            && previous.occur != Occur::MustNot
        {
            previous.occur = occur;
        }
        if sign == Some(TokenKind::Not) {
            occur = Occur::MustNot;
        }
        let terms_before = self.signs.terms;
        let operand = self.operand(scope)?;
        if self.signs.terms > terms_before {
            self.signs.has_keyword |= is_keyword && !is_like_sql;
            self.signs.has_symbol |= sign.is_some() || operator.is_some();
            self.signs.has_oddity |= operand.is_none();
        }
        self.signs.has_oddity |= !ends_clause(self.lexer.rest());
        clauses.extend(operand.map(|query| Clause { occur, query }));
        Ok(sign.is_none())
    }

    fn operand(&mut self, scope: &Scope) -> Parsed {
        let mut ahead = self.lexer;
        // In `text:(a OR http://b)` the colon is part of the value.
        let is_added = matches!(scope, Scope::Added(_));
        let prefix = ahead.field_prefix();
        if let Some(name) = prefix.filter(|name| !is_added || is_known_field(name.text)) {
            let is_colon_apart = ahead.position() > name.start + name.text.len() + 1
                || ahead.rest().starts_with(char::is_whitespace);
            let scope = Scope::named(&unescape(name.text, name.start)?);
            self.lexer = ahead;
            self.signs.has_doubt |= is_colon_apart;
            self.signs.has_oddity |= matches!(scope, Scope::Tokens(Field::Unknown(_)));
            self.signs.has_content_field |= scope.searches_content();
            let was_in_field = std::mem::replace(&mut self.is_in_field, true);
            let value = self.value(&scope);
            self.is_in_field = was_in_field;
            return value;
        }
        let next = self.lexer.peek(scope.is_path());
        match next.kind {
            TokenKind::And | TokenKind::Or => Err(unexpected(next)),
            _ => self.value(scope),
        }
    }

    fn value(&mut self, scope: &Scope) -> Parsed {
        self.lexer.skip_space();
        let opens_group = match scope {
            Scope::Added(field) => field.opens_group(self.lexer.rest()),
            _ => self.lexer.rest().starts_with('('),
        };
        if !opens_group {
            self.count_term(self.lexer.peek(scope.is_path()).start)?;
        }
        if !opens_group
            && scope.is_path()
            && let Some(query) = self.path()?
        {
            return Ok(Some(query));
        }
        let query = match scope {
            _ if opens_group => self.group(scope)?,
            Scope::Added(field) => Some(field.read(&mut self.lexer, self.depth > 0)?),
            Scope::Any if self.lexer.peek(false).text == "*" => {
                self.lexer.next(false);
                Some(Query::Everything)
            }
            Scope::Any => return self.pattern(scope, &Field::from_name("*")),
            Scope::Tokens(field) => return self.pattern(scope, field),
        };
        // After a bare value, `^2` may be the next value.
        let is_boosted = !matches!(scope, Scope::Added(_)) || self.lexer.rest().starts_with('^');
        Ok(boosted(query, if is_boosted { self.boost(scope)? } else { None }))
    }

    /// In a search box, reads a bare value of `path:` that is written as a path, a glob or a regex over
    /// the whole path.
    fn path(&mut self) -> Parsed {
        let rest = self.lexer.rest();
        let value = &rest[..AddedField::File.bare_length(rest, self.depth > 0)];
        let first = self.lexer.peek(true);
        let is_range =
            first.kind == TokenKind::RangeStart && rest[value.len()..].starts_with(" TO ");
        if self.dialect != Dialect::SearchBox || is_range || value.starts_with('"') {
            return Ok(None);
        }
        let query = match first.kind == TokenKind::Regex && first.text == value {
            true if meant::is_about_whole_path(first.inside()) => {
                check_regex(first.inside(), first.start + 1)?;
                Some(Query::PathRegex(AddedField::Regex.unescape(first.inside(), '/')))
            }
            true => None,
            false => meant::path(value),
        };
        self.lexer.take(TokenKind::Word, if query.is_some() { value.len() } else { 0 });
        Ok(query)
    }

    /// In a search box, the query for a term that is a number or a version.
    fn number(&self, field: &Field, term: &str) -> Option<Query> {
        let applies = self.dialect != Dialect::Lucene && *field == Field::Full;
        Literal::number(term).filter(|_| applies).map(Query::Literal)
    }

    fn note_term(&mut self, token: Token<'_>) {
        if !self.is_in_field {
            self.signs.add_term(token);
        }
    }

    fn count_term(&mut self, position: usize) -> Result<(), ParseError> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            let message = format!("the query has more than {MAX_TERMS} terms; split it up");
            return Err(ParseError::new(ErrorKind::TooLong, position, message));
        }
        Ok(())
    }

    fn group(&mut self, scope: &Scope) -> Parsed {
        let open = self.lexer.next(false);
        if self.depth == MAX_DEPTH {
            let message = format!("groups are nested more than {MAX_DEPTH} deep; flatten them");
            return Err(ParseError::new(ErrorKind::TooDeep, open.start, message));
        }
        self.depth += 1;
        let terms_before = self.signs.terms;
        let query = self.list(scope)?;
        self.signs.has_symbol |= self.signs.terms > terms_before;
        self.depth -= 1;
        self.accept(scope, &[TokenKind::Close]).ok_or_else(|| unclosed(open))?;
        Ok(query)
    }

    /// A term, phrase, wildcard, regex or range, with its `~` and `^` in either order.
    fn pattern(&mut self, scope: &Scope, field: &Field) -> Parsed {
        use TokenKind::{LoneSign, Quoted, RangeStart, Regex, Tilde, Wildcard, Word};

        let token = self.lexer.next(scope.is_path());
        self.note_term(token);
        let matching = |pattern| Some(Query::Match { field: field.clone(), pattern });
        match token.kind {
            Word | LoneSign | Wildcard | Quoted | Regex => {}
            RangeStart => {
                let range = self.range(field, token)?;
                return Ok(boosted(matching(range), self.boost(scope)?));
            }
            _ => return Err(unexpected(token)),
        }
        let tilde = self.accept(scope, &[Tilde]);
        let boost = self.boost(scope)?;
        let tilde = tilde.or_else(|| self.accept(scope, &[Tilde]));
        self.signs.has_symbol |= !self.is_in_field && (tilde.is_some() || boost.is_some());
        let spelling = if token.kind == Quoted { token.inside() } else { token.text };
        let number = self.number(field, spelling);
        let query = match (token.kind, tilde) {
            (Word | Wildcard | Quoted, None) if number.is_some() => number,
            // As on GitHub, it is a regex over the text, and not over one token.
            (Regex, _) if self.dialect == Dialect::SearchBox && !self.is_in_field => {
                let checked = check_regex(token.inside(), token.start + 1);
                self.invalid_regex = self.invalid_regex.take().or(checked.err());
                Some(Query::Regex(AddedField::Regex.unescape(token.inside(), '/')))
            }
            (Quoted, _) => {
                let slop = tilde.map_or(Ok(0), terms::slop)?;
                terms::phrase(field, &unescape(token.inside(), token.start + 1)?, slop)
            }
            (Wildcard, _) => matching(terms::wildcard(field, token)?),
            (Regex, _) => matching(self.regex(field, token)),
            (_, Some(tilde)) => matching(terms::fuzzy(field, token, tilde)?),
            (_, None) => terms::term(field, &unescape(token.text, token.start)?),
        };
        // Each word of a phrase or of a compound name costs as much as a term.
        let words = match &query {
            Some(Query::Match { pattern: Pattern::Phrase { terms, .. }, .. }) => terms.len(),
            Some(Query::Compound { parts, .. }) => parts.len(),
            _ => 1,
        };
        (1..words).try_for_each(|_| self.count_term(token.start))?;
        Ok(boosted(query, boost))
    }

    fn regex(&mut self, field: &Field, token: Token<'_>) -> Pattern {
        let pattern = Pattern::Regex(token.inside().to_owned());
        if self.invalid_regex.is_some() {
            return pattern;
        }
        match pattern.matcher(field.is_folded()) {
            Ok(matcher) => self.regex_cost += matcher.cost(),
            Err(error) => {
                let position = token.start + 1 + error.position;
                self.invalid_regex = Some(ParseError::value(position, error.message));
            }
        }
        if self.regex_cost > MAX_REGEX_COST {
            let message = "together the regexes are too complex; use fewer, or re:/.../";
            self.invalid_regex = Some(ParseError::value(token.start, message));
        }
        pattern
    }

    fn range(&mut self, field: &Field, open: Token<'_>) -> Result<Pattern, ParseError> {
        let [low, to, high] = [(); 3].map(|()| self.lexer.range_word());
        self.lexer.skip_space();
        if to.text != "TO" || high.text.is_empty() || !self.lexer.rest().starts_with([']', '}']) {
            let message = format!(
                "`{0}` starts a range such as [a TO b]; write \\{0} for the character",
                open.text
            );
            return Err(ParseError::grammar(open.start, message));
        }
        let close = self.lexer.take(TokenKind::Close, 1);
        let bound = |end: Token<'_>, is_included: bool| {
            let term = match end.kind {
                TokenKind::Quoted => unescape(end.inside(), end.start + 1)?,
                _ if end.text == "*" => return Ok(Bound::Unbounded),
                _ => unescape(end.text, end.start)?,
            };
            let term = terms::fold_for(field, term);
            Ok(if is_included { Bound::Included(term) } else { Bound::Excluded(term) })
        };
        Ok(Pattern::Range {
            low: bound(low, open.text == "[")?,
            high: bound(high, close.text == "]")?,
        })
    }

    fn boost(&mut self, scope: &Scope) -> Result<Option<f32>, ParseError> {
        let Some(caret) = self.accept(scope, &[TokenKind::Caret]) else { return Ok(None) };
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let rest = self.lexer.rest();
        let whole = digits(rest);
        let length = match rest[whole..].strip_prefix('.').map(digits) {
            Some(fraction @ 1..) if whole > 0 => whole + 1 + fraction,
            _ => whole,
        };
        match self.lexer.take(TokenKind::Word, length).text.parse::<f32>() {
            Ok(factor) if factor.is_finite() => Ok(Some(factor)),
            _ => {
                let message = r"`^` needs a number, as in a^2; write \^ for the character";
                Err(ParseError::grammar(caret.start, message))
            }
        }
    }

    /// Consumes the next token if it is of one of these kinds.
    fn accept(&mut self, scope: &Scope, kinds: &[TokenKind]) -> Option<Token<'a>> {
        let is_next = kinds.contains(&self.lexer.peek(scope.is_path()).kind);
        is_next.then(|| self.lexer.next(scope.is_path()))
    }
}

/// Consumes a word that names no field and that no operator or suffix follows.
fn bare_word<'a>(lexer: &mut Lexer<'a>, in_path: bool) -> Option<Token<'a>> {
    use TokenKind::{And, Caret, Or, Tilde, Word};

    let mut ahead = *lexer;
    if ahead.field_prefix().is_some() {
        return None;
    }
    let word = ahead.next(in_path);
    let after = ahead.peek(in_path);
    if word.kind != Word || matches!(after.kind, And | Or | Tilde | Caret) || after.text == "*" {
        return None;
    }
    *lexer = ahead;
    Some(word)
}

fn with_inline(mut query: Query, value: bool) -> Query {
    if let Query::Compound { inline, .. } = &mut query {
        *inline = value;
    }
    query
}

fn boosted(query: Option<Query>, factor: Option<f32>) -> Option<Query> {
    let Some(factor) = factor else { return query };
    Some(Query::Boost(Box::new(query?), factor))
}

fn unclosed(open: Token<'_>) -> ParseError {
    let text = open.text;
    let message =
        format!("this `{text}` is never closed; close it, or write \\{text} for the character");
    ParseError::grammar(open.start, message)
}

fn unexpected(token: Token<'_>) -> ParseError {
    let message = match token.text {
        "" => "the query ends where a term is expected; add one, or use text:\"...\"".to_owned(),
        "\"" | "/" => return unclosed(token),
        "AND" | "&&" | "OR" | "||" | "NOT" => {
            format!("`{}` is missing a term; add one, or put it in quotes", token.text)
        }
        // Every other token that can be out of place starts with an ASCII character.
        text => format!("unexpected `{0}`; write \\{0} for the character", &text[..1]),
    };
    ParseError::grammar(token.start, message)
}
