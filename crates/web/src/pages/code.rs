//! A file's lines as HTML, with every name a link.

use std::borrow::Cow;

use bstr::ByteSlice;
use srcdex_api::files::{FileView, Line, TokenClass};
use srcdex_api::history::Version;
use srcdex_syntax::Kind;

use super::blame::Gutter;
use super::html::Markup;
use super::mentions::{FileLinks, Mention, include_target, linked};
use super::place::PageTarget;
use super::units::Size;
use crate::Params;
use crate::address::encode;
use crate::search::term;

/// The styles and the scripts rely on this number too.
pub const BLOCK_LINES: usize = 200;
/// A longer line is cut.
pub const MAX_LINE_BYTES: usize = 10_000;

/// Whether a definition of `name` is an anchor. A numeric anchor would clash with a line's.
pub fn is_anchor(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
}

/// OpenGrok's class for a definition, from which clients read its kind.
pub fn class_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Macro | Kind::Define | Kind::Defm | Kind::Multiclass => "xm",
        Kind::Class | Kind::Record | Kind::Object => "xc",
        Kind::Enum => "xe",
        Kind::Interface | Kind::Trait | Kind::Protocol | Kind::Concept => "xi",
        Kind::Namespace | Kind::Module | Kind::Package => "xn",
        Kind::Struct => "xs",
        Kind::Typedef | Kind::Type | Kind::Alias | Kind::Typealias => "xt",
        Kind::Union => "xu",
        Kind::Def => "xd",
        Kind::Prototype => "xp",
        Kind::Argument | Kind::Parameter => "xa",
        kind if kind.opens_scope() => "xf",
        kind if kind.is_local() => "xl",
        _ => "xv",
    }
}

/// Writes the lines of one file.
pub struct CodeRenderer<'a> {
    place: &'a PageTarget,
    links: FileLinks,
    /// The project and the revision that names are searched in.
    scope: Params,
    /// The HTML of a link to a search, before and after its query.
    search_start: Markup,
    search_end: Markup,
    /// The start of a link that resolves a name by its position.
    resolve_start: Markup,
    is_indexed: bool,
    out: Markup,
}

impl<'a> CodeRenderer<'a> {
    pub fn new(place: &'a PageTarget, version: &Version, links: FileLinks) -> CodeRenderer<'a> {
        let mut resolve_start = Markup::default();
        resolve_start.raw(" href=\"?");
        if let Some(name) = &place.revision {
            resolve_start.raw("r=").text(&encode(name)).raw("&amp;");
        }
        let is_indexed = version.is_indexed;
        let scope = Params::default().and("project", &place.address.project);
        let scope = scope.and("rev", place.search_revision(version));
        let scope = scope
            .and("unindexed", place.revision_label().filter(|_| !is_indexed).unwrap_or_default());
        let mut search_start = Markup::default();
        search_start.raw(" href=\"").text(&place.base).raw("/s?");
        let mut search_end = Markup::default();
        search_end.raw("&amp;").text(&scope.to_string()).raw("\"");
        let out = Markup::default();
        CodeRenderer {
            place,
            links,
            scope,
            search_start,
            search_end,
            resolve_start,
            is_indexed,
            out,
        }
    }

    /// The view's lines, in blocks.
    pub fn blocks(mut self, view: &FileView, gutter: Option<&Gutter>) -> Markup {
        self.out =
            Markup::with_capacity(view.text.len() + 72 * view.tokens.len() + 64 * view.lines.len());
        let is_ascii = view.text.is_ascii();
        for lines in view.lines.chunks(BLOCK_LINES) {
            let first = lines[0].number;
            let last = lines[lines.len() - 1].number;
            let scopes =
                view.scopes.iter().filter(|scope| scope.line <= last && first <= scope.end_line);
            let scopes: Vec<_> =
                scopes.map(|scope| (scope.line, scope.end_line, &scope.name)).collect();
            let scopes = serde_json::to_string(&scopes).unwrap_or_default();
            let class = if lines.len() == BLOCK_LINES { "block full" } else { "block" };
            self.out.raw("<div class=\"").raw(class).raw("\" data-first=\"").number(first);
            self.out.raw("\" data-scopes=\"").text(&scopes).raw("\">");
            for line in lines {
                let number = line.number;
                let class = if number % 10 == 0 { "hl" } else { "l" };
                self.out.raw("<div><a class=\"").raw(class).raw("\" name=\"").number(number);
                self.out.raw("\" href=\"#").number(number).raw("\">").number(number).raw("</a>");
                if let Some(gutter) = gutter {
                    gutter.push(&mut self.out, line.feed_number);
                }
                let start = self.out.end();
                self.line(view, line);
                if !is_ascii {
                    self.out.reveal_reordering(start);
                }
                self.out.raw("</div>");
            }
            self.out.raw("</div>");
        }
        self.out
    }

    fn line(&mut self, view: &FileView, line: &Line) {
        let start = line.text.start;
        let mut end = line.text.end.min(start + MAX_LINE_BYTES);
        while end < line.text.end && end > start && view.text[end] & 0xc0 == 0x80 {
            end -= 1;
        }
        let is_ascii = view.text[start..end].is_ascii();
        // Validating the line once is quicker than validating each of its pieces.
        let valid_text = str::from_utf8(&view.text[start..end]).unwrap_or_default();
        let piece = |from: usize, to: usize| {
            let valid = valid_text.get(from - start..to - start);
            valid.map_or_else(|| view.text[from..to].to_str_lossy(), Cow::Borrowed)
        };
        // Plain text has no comments, and each word of it is a name, unless it is part of a link.
        let is_prose = view.format.language.is_prose() && end == line.text.end;
        let mentions = if is_prose { self.links.mentions(valid_text) } else { Vec::new() };
        let mut mentions = mentions.into_iter().peekable();
        let mut written = start;
        for token in
            view.tokens[line.tokens.clone()].iter().take_while(|token| token.text.start < end)
        {
            while let Some(mention) =
                mentions.next_if(|next| start + next.range.start < token.text.end)
            {
                written = start + self.mention(valid_text, written - start, &mention);
            }
            if token.text.start < written {
                continue;
            }
            self.out.text(&piece(written, token.text.start));
            written = token.text.end.min(end);
            let text = piece(token.text.start, written);
            // A name that is cut would lead to the wrong place.
            if token.text.end > end
                && !matches!(token.class, TokenClass::Comment | TokenClass::String)
            {
                self.out.text(&text);
            } else {
                let before = &view.text[start..token.text.start];
                let column = 1 + if is_ascii { before.len() } else { before.chars().count() };
                let is_compatible = token.class == TokenClass::String
                    && view.format.language.name() == "devicetree"
                    && text.contains(',');
                match text.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')) {
                    Some(name) if is_compatible => {
                        self.out.raw("<span class=\"s\">\"<a");
                        self.link_to_definition(name, line.number, column + 1, "undefined-in-file");
                        self.out.raw("\"</span>");
                    }
                    _ => self.token(&text, token.class, line.number, column),
                }
            }
        }
        for mention in mentions {
            written = start + self.mention(valid_text, written - start, &mention);
        }
        self.out.text(&piece(written, end));
        if end < line.text.end {
            let omitted = Size((line.text.end - end) as u64).to_string();
            self.out.raw("<a class=\"cut\" href=\"").text(&self.place.link("raw")).raw("\">… ");
            self.out.text(&omitted).raw(" more on this line</a>");
        }
    }

    fn token(&mut self, text: &str, class: TokenClass, line: usize, column: usize) {
        let out = &mut self.out;
        match class {
            TokenClass::Keyword => _ = out.raw("<span class=\"k\">").text(text).raw("</span>"),
            TokenClass::Number => _ = out.raw("<span class=\"n\">").text(text).raw("</span>"),
            TokenClass::Comment | TokenClass::String => {
                let class = if class == TokenClass::Comment { "c" } else { "s" };
                out.raw("<span class=\"").raw(class).raw("\">");
                linked(out, text, &self.links.mentions(text)).raw("</span>");
            }
            TokenClass::Include => self.include(text),
            TokenClass::Reference(Some(kind)) if self.is_indexed => {
                out.raw("<a class=\"").raw(class_of(kind)).raw("\"");
                self.link_to_definition(text, line, column, "defined-in-file");
            }
            TokenClass::Reference(Some(kind)) if is_anchor(text) => {
                out.raw("<a class=\"").raw(class_of(kind)).raw("\" href=\"#");
                out.text(&if is_plain(text) { Cow::Borrowed(text) } else { encode(text).into() });
                out.raw("\" data-definition-place=\"defined-in-file\">").text(text).raw("</a>");
            }
            TokenClass::Definition(kind) if !kind.is_declaration() => {
                out.raw("<a class=\"").raw(class_of(kind)).raw(" intelliWindow-symbol\"");
                if is_anchor(text) {
                    out.raw(" name=\"").text(text).raw("\"");
                }
                self.link_to_references(text);
            }
            TokenClass::Definition(kind) => {
                out.raw("<a class=\"").raw(class_of(kind)).raw("\"");
                self.link_to_definition(text, line, column, "undefined-in-file");
            }
            TokenClass::Reference(_) => {
                out.raw("<a");
                self.link_to_definition(text, line, column, "undefined-in-file");
            }
        }
    }

    /// Writes `line` from `offset` to the end of `mention`, and returns that end.
    fn mention(&mut self, line: &str, offset: usize, mention: &Mention) -> usize {
        self.out.bytes(&line.as_bytes()[offset..mention.range.start]);
        mention.push(&mut self.out, &line[mention.range.clone()]);
        mention.range.end
    }

    /// Completes a link whose tag is open.
    fn link_to_definition(
        &mut self,
        name: &str,
        line: usize,
        column: usize,
        defined: &'static str,
    ) {
        let escaped = if is_plain(name) { Cow::Borrowed(name) } else { encode(name).into() };
        let out = self.out.append(&self.resolve_start).raw("name=").text(&escaped).raw("&amp;at=");
        out.number(line).raw(":").number(column).raw("\" data-definition-place=\"");
        out.raw(defined).raw("\">").text(name).raw("</a>");
    }

    /// Completes a link whose tag is open.
    fn link_to_references(&mut self, name: &str) {
        let term = if is_plain(name) { Cow::Borrowed(name) } else { encode(term(name)).into() };
        let out =
            self.out.append(&self.search_start).raw("refs=").text(&term).append(&self.search_end);
        out.raw(" data-definition-place=\"def\">").text(name).raw("</a>");
    }

    /// Links to the file, or else to a search for its path.
    fn include(&mut self, token: &str) {
        let target = include_target(token);
        let href = self.links.includes.get(target).cloned().unwrap_or_else(|| {
            let path = target.rsplit("./").next().unwrap_or_default().replace(['"', '\\'], " ");
            format!("{}/s?{}", self.place.base, self.scope.with("path", format!("\"{path}\"")))
        });
        let (opening, closing) = token.split_once(target).unwrap_or_default();
        self.out.raw("<span class=\"s\">").text(opening);
        if !target.is_empty() {
            self.out.raw("<a href=\"").text(&href).raw("\">").text(target).raw("</a>");
        }
        self.out.text(closing).raw("</span>");
    }
}

/// Whether a name needs no escaping, in a query or in an address.
fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !matches!(name, "AND" | "OR" | "NOT")
}
