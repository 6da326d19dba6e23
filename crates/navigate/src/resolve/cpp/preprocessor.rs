//! Expanding one invocation of a macro, within a bound on the work.

use std::rc::Rc;

use srcdex_syntax::{RegionKind, Span};

use crate::site::{FileNumber, Site};
use crate::source::Source;
use crate::text::leading_word;

/// The most tokens that one invocation may read or make.
const MAX_STEPS: usize = 200_000;
/// How deep arguments may be nested in arguments.
const MAX_DEPTH: usize = 32;
const OPERATORS: [&[u8]; 24] = [
    b"<<=", b">>=", b"...", b"##", b"->", b"::", b"++", b"--", b"==", b"!=", b"<=", b">=", b"&&",
    b"||", b"+=", b"-=", b"*=", b"/=", b"%=", b"&=", b"|=", b"^=", b"<<", b">>",
];

#[derive(Clone)]
pub(super) struct Token {
    pub text: Rc<[u8]>,
    /// Where it is written. For a pasted token, where its argument is.
    pub origin: Option<(FileNumber, Span)>,
    pub is_pasted: bool,
}

impl Token {
    pub fn new(text: &[u8]) -> Token {
        Token { text: text.into(), origin: None, is_pasted: false }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text.as_bytes()
    }

    pub fn is_word(&self) -> bool {
        !leading_word(&self.text).is_empty()
    }
}

/// The tokens of `span`. Every literal becomes an empty string.
pub(super) fn tokenise(source: &Source<'_>, span: Span) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = span.start;
    while at < span.end && tokens.len() < MAX_STEPS {
        if let Some(region) = source.region_at(at) {
            tokens.extend((region.kind == RegionKind::String).then(|| Token::new(b"\"\"")));
            at = region.span.end;
            continue;
        }
        let rest = source.slice(Span { start: at, ..span });
        let Some(first) = rest.first() else { break };
        let operator = || OPERATORS.into_iter().find(|operator| rest.starts_with(operator));
        let text = Some(leading_word(rest)).filter(|word| !word.is_empty());
        let text = text.or_else(operator).unwrap_or(&rest[..1]);
        let written = Span { start: at, end: at + text.len() as u32 };
        if !first.is_ascii_whitespace() && *first != b'\\' {
            tokens.push(Token { origin: Some((source.file, written)), ..Token::new(text) });
        }
        at = written.end;
    }
    tokens
}

pub(super) struct Macro {
    /// `None` if it takes no brackets.
    parameters: Option<Vec<Rc<[u8]>>>,
    /// Whether the last parameter takes the remaining arguments.
    is_variadic: bool,
    pub body: Vec<Token>,
}

impl Macro {
    pub fn read(source: &Source<'_>, site: &Site) -> Macro {
        let list = site.signature.map(|signature| tokenise(source, signature));
        let is_variadic = list.iter().flatten().any(|token| token.is("..."));
        let names = |list: Vec<Token>| {
            let is_unnamed = |pair: &[Token]| pair[1].is("...") && !pair[0].is_word();
            let rest = list.windows(2).any(is_unnamed).then(|| b"__VA_ARGS__"[..].into());
            list.into_iter().filter(Token::is_word).map(|name| name.text).chain(rest).collect()
        };
        Macro { parameters: list.map(names), is_variadic, body: tokenise(source, site.tail()) }
    }

    pub fn takes_arguments(&self) -> bool {
        self.parameters.is_some()
    }

    fn position_of(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| *name == token.text)
    }
}

/// What remains to be read.
enum Input {
    Token(Token),
    /// The end of a macro's replacement, after which it may be expanded again.
    EndOfMacro,
}

pub(super) struct Expander<'m> {
    lookup: &'m dyn Fn(&[u8]) -> Option<Rc<Macro>>,
    /// Whether the macros in the bodies of functions matter. They declare nothing outside them.
    expands_code: bool,
    /// The macros whose replacements are being read.
    active: Vec<Rc<[u8]>>,
    steps: usize,
}

impl<'m> Expander<'m> {
    pub fn new(lookup: &'m dyn Fn(&[u8]) -> Option<Rc<Macro>>, expands_code: bool) -> Self {
        Expander { lookup, expands_code, active: Vec::new(), steps: 0 }
    }

    /// `None` if that takes too much work.
    pub fn expand(mut self, tokens: Vec<Token>) -> Option<Vec<Token>> {
        self.expand_nested(tokens, 0)
    }

    fn expand_nested(&mut self, tokens: Vec<Token>, depth: usize) -> Option<Vec<Token>> {
        (depth < MAX_DEPTH).then_some(())?;
        let mut input: Vec<Input> = tokens.into_iter().rev().map(Input::Token).collect();
        let mut output: Vec<Token> = Vec::new();
        // How many braces are open, counting from that of a function's body.
        let mut code_depth = 0_usize;
        while let Some(token) = self.next(&mut input) {
            self.charge(1)?;
            let opens_body = output.last().is_some_and(|previous| previous.is(")"));
            if token.is("{") && (code_depth > 0 || opens_body) {
                code_depth += 1;
            } else if token.is("}") {
                code_depth = code_depth.saturating_sub(1);
            }
            let is_wanted = self.expands_code || code_depth == 0;
            match is_wanted.then(|| self.invoked(&token, &input)).flatten() {
                Some(definition) => {
                    let arguments = self.arguments(&definition, &mut input)?;
                    let replacement = self.substitute(&definition, &arguments, depth)?;
                    self.active.push(token.text);
                    input.push(Input::EndOfMacro);
                    input.extend(replacement.into_iter().rev().map(Input::Token));
                }
                None => output.push(token),
            }
        }
        Some(output)
    }

    fn charge(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps <= MAX_STEPS).then_some(())
    }

    fn next(&mut self, input: &mut Vec<Input>) -> Option<Token> {
        loop {
            match input.pop()? {
                Input::Token(token) => return Some(token),
                Input::EndOfMacro => _ = self.active.pop(),
            }
        }
    }

    /// The macro that `name` invokes. A word in lower case without brackets is not looked up.
    fn invoked(&self, name: &Token, input: &[Input]) -> Option<Rc<Macro>> {
        let following = input.iter().rev().find(|next| matches!(next, Input::Token(_)));
        let is_called = matches!(following, Some(Input::Token(next)) if next.is("("));
        let is_likely = is_called || !name.text.iter().any(u8::is_ascii_lowercase);
        if !name.is_word() || name.text[0].is_ascii_digit() || !is_likely {
            return None;
        }
        let definition =
            (!self.active.contains(&name.text)).then(|| (self.lookup)(&name.text))??;
        (is_called || !definition.takes_arguments()).then_some(definition)
    }

    fn arguments(&mut self, definition: &Macro, input: &mut Vec<Input>) -> Option<Vec<Vec<Token>>> {
        let Some(parameters) = &definition.parameters else { return Some(Vec::new()) };
        self.next(input)?;
        let mut arguments = vec![Vec::new()];
        let mut nesting = 0;
        loop {
            let token = self.next(input)?;
            nesting += i32::from(token.is("(")) - i32::from(token.is(")"));
            let takes_rest = definition.is_variadic && arguments.len() >= parameters.len();
            if nesting < 0 {
                arguments.resize(parameters.len(), Vec::new());
                return Some(arguments);
            } else if token.is(",") && nesting == 0 && !takes_rest {
                arguments.push(Vec::new());
            } else {
                arguments.last_mut()?.push(token);
            }
        }
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Option<Vec<Token>> {
        let body = &definition.body;
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        // Whether the left side of a `##` has no tokens.
        let mut was_empty = false;
        for (at, token) in body.iter().enumerate() {
            let previous = |text| at > 0 && body[at - 1].is(text);
            let precedes_paste = body.get(at + 1).is_some_and(|next| next.is("##"));
            let position = definition.position_of(token);
            let operand = match position {
                _ if token.is("##") || token.is("#") => continue,
                Some(_) if previous("#") => vec![Token::new(b"\"\"")],
                Some(position) if previous("##") || precedes_paste => arguments[position].clone(),
                Some(position) => match &expanded[position] {
                    Some(tokens) => tokens.clone(),
                    None => {
                        let tokens = self.expand_nested(arguments[position].clone(), depth + 1)?;
                        expanded[position].insert(tokens).clone()
                    }
                },
                None => vec![token.clone()],
            };
            self.charge(operand.len())?;
            let joins = previous("##") && !was_empty;
            was_empty = operand.is_empty() && (was_empty || !previous("##"));
            let mut operand = operand.into_iter();
            if joins
                && let Some(left) = output.last_mut().filter(|left| left.is_word())
                && let Some(right) = operand.next()
            {
                let origin = if position.is_some() { right.origin } else { left.origin };
                let text = [&left.text[..], &right.text[..]].concat().into();
                *left = Token { text, origin, is_pasted: true };
            }
            output.extend(operand);
        }
        Some(output)
    }
}
