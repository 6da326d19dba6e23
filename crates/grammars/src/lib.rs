//! Regions and definitions of the mainstream languages, through tree-sitter.
//!
//! A language is one file in `languages`: a table that says what each kind of node means. One walk
//! over the syntax tree applies it. Nothing is set up until a text of that language arrives.

mod deadline;
mod grammar;
mod languages;
mod outline;
mod recovery;
mod summaries;
mod walk;

use std::time::Duration;

use srcdex_summary::Summary;
use srcdex_syntax::Analysis;
use tree_sitter::{ParseOptions, ParseState, Tree};

use deadline::Deadline;
use grammar::LoadedGrammar;
use languages::GRAMMARS;

/// Raised whenever [`Parser::analyse`] changes its answer, so that files are analysed again.
pub const REVISION: u32 = 3;

const BYTES_PER_READ: usize = 16 * 1024;
/// How far into a file its `@flow` may be.
const MAX_HEADER_BYTES: usize = 2048;

/// The names of the languages that have a grammar.
pub fn language_names() -> impl Iterator<Item = &'static str> {
    GRAMMARS.iter().map(|grammar| grammar.name)
}

/// Analyses one text after another. Keep one for each thread; making it costs nothing.
#[derive(Default)]
pub struct Parser {
    parser: Option<tree_sitter::Parser>,
    loaded: [Option<LoadedGrammar>; GRAMMARS.len()],
    /// What tree-sitter reads in place of the text. Every offset means the same in both.
    input: Vec<u8>,
    had_syntax_error: bool,
}

impl Parser {
    /// The regions and definitions of `text`. One with syntax errors gives what can be found.
    ///
    /// `None` if the language has no grammar, if the work takes longer than `limit`, or if the
    /// text is beyond what the grammar can hold.
    pub fn analyse(
        &mut self,
        language_name: &str,
        text: &[u8],
        limit: Duration,
    ) -> Option<Analysis> {
        let deadline = Deadline::after(limit);
        let (index, tree) = self.parse_dialect(language_name, text, deadline)?;
        walk::analyse(self.loaded[index].as_ref()?, &tree, text, deadline)
    }

    /// What navigation needs to know of `text`, for the languages that have rules there.
    pub fn summarise(
        &mut self,
        language_name: &str,
        text: &[u8],
        limit: Duration,
    ) -> Option<Summary> {
        let (_, tree) = self.parse_dialect(language_name, text, Deadline::after(limit))?;
        summaries::summarise(language_name, &tree, text)
    }

    /// The tree, and the position of the grammar that gave it. JavaScript may have Flow's types.
    fn parse_dialect(
        &mut self,
        language_name: &str,
        text: &[u8],
        deadline: Deadline,
    ) -> Option<(usize, Tree)> {
        self.had_syntax_error = false;
        let mut parsed = match language_name == "javascript" && has_flow_pragma(text) {
            true => self.parse_as("tsx", text, languages::disguise_flow, deadline)?,
            false => self.parse_as(language_name, text, |_| {}, deadline)?,
        };
        if parsed.1.root_node().has_error() {
            let retried = match language_name {
                "javascript" => self
                    .parse_as("tsx", text, languages::disguise_flow, deadline)
                    .filter(|(_, tree)| !tree.root_node().has_error()),
                "typescript" | "tsx" => self.parse_as(
                    language_name,
                    text,
                    languages::newer_typescript::disguise,
                    deadline,
                ),
                _ => None,
            };
            parsed = retried.unwrap_or(parsed);
        }
        self.had_syntax_error = parsed.1.root_node().has_error();
        Some(parsed)
    }

    fn parse_as(
        &mut self,
        grammar_name: &str,
        text: &[u8],
        disguise: fn(&mut [u8]),
        deadline: Deadline,
    ) -> Option<(usize, Tree)> {
        let index = GRAMMARS.iter().position(|grammar| grammar.name == grammar_name)?;
        u32::try_from(text.len() + 1).ok()?;
        let loaded = self.loaded[index].get_or_insert_with(|| LoadedGrammar::new(GRAMMARS[index]));
        copy_with_line_feeds(text, &mut self.input);
        (loaded.grammar.preprocess)(&mut self.input)?;
        disguise(&mut self.input);
        let parser = self.parser.get_or_insert_with(tree_sitter::Parser::new);
        // This also drops what a parse that ran out of time has left.
        parser.set_language(&loaded.language).ok()?;
        Some((index, parse(parser, &self.input, deadline)?))
    }

    /// Whether the grammar rejected some of the latest text, so that definitions may be missing.
    pub fn had_syntax_error(&self) -> bool {
        self.had_syntax_error
    }
}

fn has_flow_pragma(text: &[u8]) -> bool {
    memchr::memmem::find(&text[..text.len().min(MAX_HEADER_BYTES)], b"@flow").is_some()
}

/// Grammars do not end a line at a lone CR, and Kotlin's can loop without a final line feed.
fn copy_with_line_feeds(text: &[u8], input: &mut Vec<u8>) {
    input.clear();
    input.extend_from_slice(text);
    input.push(b'\n');
    for at in memchr::memchr_iter(b'\r', text) {
        if input[at + 1] != b'\n' {
            input[at] = b'\n';
        }
    }
}

fn parse(parser: &mut tree_sitter::Parser, input: &[u8], deadline: Deadline) -> Option<Tree> {
    let mut should_stop = |_: &ParseState| deadline.has_passed();
    let options = ParseOptions::new().progress_callback(&mut should_stop);
    // A scanner may read far between two calls of `should_stop`, so a timeout ends the input too.
    let mut last_line_feed = Some(&b"\n"[..]);
    let mut read = |at: usize, _| match deadline.has_passed() {
        true => last_line_feed.take().unwrap_or_default(),
        false => input.get(at..input.len().min(at + BYTES_PER_READ)).unwrap_or_default(),
    };
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    if deadline.has_passed() { None } else { tree }
}
