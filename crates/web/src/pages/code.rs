//! A file's lines as HTML, with every name a link.

use std::borrow::Cow;

use bstr::ByteSlice;
use srcdex_engine::Project;
use srcdex_engine::view::{Class, FileView, Line};
use srcdex_syntax::{Kind, Language};

use super::blame::Gutter;
use super::html::Markup;
use super::mentions::{Mention, Mentions, linked};
use super::place::{Place, term};
use super::units::Size;
use super::version::Version;
use crate::address::encode;
use crate::{Params, Result};

/// The styles and the scripts count on this too.
pub const BLOCK_LINES: usize = 200;
/// A longer line is cut.
const MAX_LINE_BYTES: usize = 10_000;

/// Whether a definition of `name` is an anchor. Numbers are those of lines.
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
    project: Project<'a>,
    place: &'a Place,
    /// The start of a search for a name, and what follows the name.
    search: Markup,
    scope: Markup,
    scope_params: Params,
    mentions: Mentions<'a>,
    /// The start of a link that resolves a name by its position, if the file is indexed.
    resolving: Option<Markup>,
    out: Markup,
}

impl<'a> CodeRenderer<'a> {
    /// Names are looked for in `revision`, which is empty or indexed.
    pub fn new(version: Version<'a>, place: &'a Place, revision: &str) -> CodeRenderer<'a> {
        let project = version.project();
        let resolving = matches!(version, Version::Indexed(_)).then(|| {
            let mut start = Markup::default();
            start.raw(" href=\"?");
            if let Some(name) = &place.revision {
                start.raw("r=").text(&encode(name)).raw("&amp;");
            }
            start
        });
        let mut search = Markup::default();
        let mut scope = Markup::default();
        let scope_params = Params::default().and("project", project.name()).and("rev", revision);
        search.raw(" href=\"").text(&place.base).raw("/s?");
        scope.raw("&amp;").text(&scope_params.to_string()).raw("\"");
        CodeRenderer {
            project,
            place,
            search,
            scope,
            scope_params,
            mentions: Mentions::new(project, place),
            resolving,
            out: Markup::default(),
        }
    }

    /// The view's lines, in blocks. `version` tells a script whether blocks belong together.
    pub fn blocks(
        mut self,
        view: &FileView,
        gutter: Option<&Gutter>,
        version: &str,
    ) -> Result<Markup> {
        self.out =
            Markup::with_capacity(view.text.len() + 72 * view.tokens.len() + 64 * view.lines.len());
        for lines in view.lines.chunks(BLOCK_LINES) {
            let first = lines[0].number;
            let last = lines[lines.len() - 1].number;
            let scopes = view.scopes.iter().filter(|own| own.line <= last && first <= own.end_line);
            let scopes: Vec<_> = scopes.map(|own| (own.line, own.end_line, &own.name)).collect();
            let out = self.out.raw("<div class=\"block").raw(if lines.len() == BLOCK_LINES {
                " full"
            } else {
                ""
            });
            out.raw("\" data-first=\"").number(first).raw("\" data-version=\"").text(version);
            out.raw("\" data-scopes=\"")
                .text(&serde_json::to_string(&scopes).unwrap_or_default())
                .raw("\">");
            for line in lines {
                let number = line.number;
                self.out.raw(if number % 10 == 0 {
                    "<div><a class=\"hl\" name=\""
                } else {
                    "<div><a class=\"l\" name=\""
                });
                self.out
                    .number(number)
                    .raw("\" href=\"#")
                    .number(number)
                    .raw("\">")
                    .number(number)
                    .raw("</a>");
                if let Some(gutter) = gutter {
                    gutter.push(&mut self.out, line.feed_number);
                }
                self.line(view, line)?;
                self.out.raw("</div>");
            }
            self.out.raw("</div>");
        }
        Ok(self.out)
    }

    fn line(&mut self, view: &FileView, line: &Line) -> Result<()> {
        let mut end = line.text.end.min(line.text.start + MAX_LINE_BYTES);
        while end < line.text.end && end > line.text.start && view.text[end] & 0xc0 == 0x80 {
            end -= 1;
        }
        let mut done = line.text.start;
        let is_ascii = view.text[done..end].is_ascii();
        // Checking the line once is quicker than checking each of its pieces.
        let checked = str::from_utf8(&view.text[done..end]).unwrap_or_default();
        let piece = |from: usize, to: usize| {
            let within = checked.get(from - line.text.start..to - line.text.start);
            within.map_or_else(|| view.text[from..to].to_str_lossy(), Cow::Borrowed)
        };
        // Plain text has no comments, and each word of it is a name, unless it is part of a link.
        let is_plain = view.reading.language == Language::PLAIN && end == line.text.end;
        let mut links =
            self.mentions.find(if is_plain { checked } else { "" })?.into_iter().peekable();
        for token in view.tokens[line.tokens.clone()].iter().take_while(|own| own.text.start < end)
        {
            while let Some(link) =
                links.next_if(|own| line.text.start + own.range.start < token.text.end)
            {
                done = self.mention(view, (line.text.start, done), &link);
            }
            if token.text.start < done {
                continue;
            }
            self.out.text(&piece(done, token.text.start));
            done = token.text.end.min(end);
            // A name that is cut would lead to the wrong place.
            match (token.text.end <= end, piece(token.text.start, done)) {
                (false, text) if !matches!(token.class, Class::Comment | Class::String) => {
                    self.out.text(&text);
                }
                (_, text) => {
                    let before = &view.text[line.text.start..token.text.start];
                    let column = 1 + if is_ascii { before.len() } else { before.chars().count() };
                    self.token(&text, token.class, (line.number, column))?;
                }
            }
        }
        for link in links {
            done = self.mention(view, (line.text.start, done), &link);
        }
        self.out.text(&piece(done, end));
        if end < line.text.end {
            self.out.raw("<a class=\"cut\" href=\"").text(&self.place.link("raw")).raw("\">… ");
            self.out
                .text(&Size((line.text.end - end) as u64).to_string())
                .raw(" more on this line</a>");
        }
        Ok(())
    }

    fn token(&mut self, text: &str, class: Class, at: (usize, usize)) -> Result<()> {
        let out = &mut self.out;
        match class {
            Class::Keyword => drop(out.raw("<span class=\"k\">").text(text).raw("</span>")),
            Class::Number => drop(out.raw("<span class=\"n\">").text(text).raw("</span>")),
            Class::Comment | Class::String => {
                out.raw(if class == Class::Comment {
                    "<span class=\"c\">"
                } else {
                    "<span class=\"s\">"
                });
                linked(out, text, &self.mentions.find(text)?).raw("</span>");
            }
            Class::Include => self.include(text)?,
            Class::Reference(Some(kind)) if self.resolving.is_some() => {
                out.raw("<a class=\"").raw(class_of(kind)).raw("\"");
                self.resolve(text, at, "defined-in-file");
            }
            Class::Reference(Some(kind)) if is_anchor(text) => {
                out.raw("<a class=\"").raw(class_of(kind)).raw("\" href=\"#");
                out.text(&if is_plain(text) { Cow::Borrowed(text) } else { encode(text).into() });
                out.raw("\" data-definition-place=\"defined-in-file\">").text(text).raw("</a>");
            }
            Class::Definition(kind) if !kind.is_declaration() => {
                out.raw("<a class=\"").raw(class_of(kind)).raw(" intelliWindow-symbol\"");
                if is_anchor(text) {
                    out.raw(" name=\"").text(text).raw("\"");
                }
                self.search_for(text, "refs=", "def");
            }
            Class::Definition(kind) => {
                out.raw("<a class=\"").raw(class_of(kind)).raw("\"");
                self.resolve(text, at, "undefined-in-file");
            }
            Class::Reference(_) => {
                out.raw("<a");
                self.resolve(text, at, "undefined-in-file");
            }
        }
        Ok(())
    }

    /// Writes from `done` to the end of a link in the line at `start`, and returns that end.
    fn mention(&mut self, view: &FileView, (start, done): (usize, usize), link: &Mention) -> usize {
        let from = start + link.range.start;
        let to = start + link.range.end;
        link.push(self.out.bytes(&view.text[done..from]), &view.text[from..to].to_str_lossy());
        to
    }

    /// Completes a link whose tag is open, to the definition of the name at a line and column.
    fn resolve(&mut self, name: &str, at: (usize, usize), definition_place: &'static str) {
        let Some(start) = &self.resolving else {
            return self.search_for(name, "defs=", definition_place);
        };
        let escaped = if is_plain(name) { Cow::Borrowed(name) } else { encode(name).into() };
        let out = self.out.append(start).raw("name=").text(&escaped).raw("&amp;at=");
        out.number(at.0).raw(":").number(at.1).raw("\" data-definition-place=\"");
        out.raw(definition_place).raw("\">").text(name).raw("</a>");
    }

    /// Completes a link whose tag is open.
    fn search_for(&mut self, name: &str, field: &'static str, definition_place: &'static str) {
        let term = if is_plain(name) { Cow::Borrowed(name) } else { encode(term(name)).into() };
        self.out.append(&self.search).raw(field).text(&term).append(&self.scope);
        self.out
            .raw(" data-definition-place=\"")
            .raw(definition_place)
            .raw("\">")
            .text(name)
            .raw("</a>");
    }

    /// Leads to the file, or else to a search for its path.
    fn include(&mut self, text: &str) -> Result<()> {
        let rest = text.trim_start_matches(['<', '"', '\'']);
        let target = rest.trim_end_matches(['>', '"', '\'']);
        let href = match self.project.included(&self.place.address.path, target.as_bytes())? {
            Some(file) => self.place.at(file.path).link("xref"),
            None => {
                let path = target.rsplit("./").next().unwrap_or_default().replace(['"', '\\'], " ");
                format!(
                    "{}/s?{}",
                    self.place.base,
                    self.scope_params.with("path", format!("\"{path}\""))
                )
            }
        };
        self.out.raw("<span class=\"s\">").text(&text[..text.len() - rest.len()]);
        if !target.is_empty() {
            self.out.raw("<a href=\"").text(&href).raw("\">").text(target).raw("</a>");
        }
        self.out.text(&rest[target.len()..]).raw("</span>");
        Ok(())
    }
}

/// Whether a name needs no escaping, in a query or in an address.
fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !matches!(name, "AND" | "OR" | "NOT")
}
