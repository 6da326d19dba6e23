//! The pages about one symbol. A script shows the same pages in a panel below the code.

mod calls;
mod comment;
mod definition;
mod diagram;
mod hierarchy;
mod query;
mod references;
mod trace;

use askama::Template;
use axum::response::Response;
use srcdex_api::navigation::{Location, Position, Symbol};
use srcdex_api::{Caveats, Excerpt, Row, Scope};
use srcdex_query::{Field, Pattern, Query};

pub use self::calls::{callees, callers};
pub use self::definition::definition;
pub use self::hierarchy::hierarchy;
use self::query::{MAX_ANSWERS, SymbolQuery};
pub use self::references::references;
pub use self::trace::trace;
use super::code::class_of;
use super::failure::sentence;
use super::frame::Frame;
use super::html::{Markup, icon};
use super::place::{Link, PageTarget};
use super::render;
use super::units::Count;
use crate::search::{term, warnings};
use crate::{Params, Result};

/// Each page's route and title.
const TABS: [(&str, &str); 5] = [
    ("definition", "Definition"),
    ("references", "References"),
    ("callers", "Callers"),
    ("callees", "Callees"),
    ("hierarchy", "Hierarchy"),
];

#[derive(Template)]
#[template(path = "navigation/page.html")]
struct SymbolPage {
    frame: Frame,
    place: PageTarget,
    name: String,
    subject: Option<Entry>,
    tabs: Vec<Link>,
    notices: Vec<String>,
    cut: Option<Truncation>,
    /// A search for the name in all text.
    search: String,
    path_form: Option<PathForm>,
    answer: Answer,
}

/// Asks for the function that call paths lead to.
struct PathForm {
    action: String,
    /// The parameters that say where they start.
    hidden: Vec<(&'static str, String)>,
    to: String,
}

enum Answer {
    /// Why there is none.
    Nothing(String),
    Definitions(definition::Definitions),
    References(Vec<references::Group>),
    Calls(calls::Calls),
    Hierarchy(Vec<(&'static str, hierarchy::Relatives)>),
}

/// What a page is about, and what it found.
struct SymbolResult {
    route: &'static str,
    name: String,
    /// The one symbol that the name stands for, if that is known.
    subject: Option<Symbol>,
    cut: Option<Truncation>,
    answer: Answer,
    caveats: Caveats,
}

/// What a limit left out, and the page with a higher one, if there is any.
struct Truncation {
    reason: String,
    further: Option<String>,
}

/// A symbol, as a link to it.
#[derive(Template)]
#[template(path = "navigation/entry.html")]
struct Entry {
    /// Qualified.
    name: String,
    kind: &'static str,
    class: &'static str,
    href: String,
    /// `/project/path:line`
    address: String,
}

/// The pages for the name that a query is about, if it asks for nothing else.
pub fn links_for(query: &Query, scope: &Scope, place: &PageTarget) -> Vec<Link> {
    let Query::Match { field: Field::Defs | Field::Refs, pattern: Pattern::Term(name) } = query
    else {
        return Vec::new();
    };
    let mut params = Params::default().and("name", name);
    for (key, names) in [("project", &scope.projects), ("group", &scope.groups)] {
        params = names.iter().fold(params, |params, name| params.and(key, name));
    }
    let root = place.at(b"");
    let link = |&(route, label): &(&str, &str)| Link::new(label, root.link_with(route, &params));
    TABS[1..].iter().map(link).collect()
}

impl SymbolQuery<'_> {
    fn entry(&self, symbol: &Symbol) -> Entry {
        let Position { file, line, .. } = &symbol.location.position;
        Entry {
            name: symbol.qualified_name.clone(),
            kind: symbol.kind.name(),
            class: class_of(symbol.kind),
            href: self.href(&symbol.location),
            address: format!("{file}:{line}"),
        }
    }

    /// A line with its name marked, as a link to it.
    fn row(&self, location: &Location, aside: &str) -> Markup {
        let text = &location.text;
        let mark = &location.mark;
        let indent = (text.len() - text.trim_start().len()).min(mark.start);
        let marks = Vec::from_iter(Some(mark.start - indent..mark.end - indent));
        let row = Row { text: text[indent..].to_owned(), marks, ..Row::default() };
        let Excerpt { text, marks, cut_before, cut_after } = row.excerpt();
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let mut out = Markup::default();
        out.raw("<a class=\"use\" href=\"").text(&self.href(location)).raw("\"><span>");
        out.number(location.position.line).raw("</span> <code>").raw(ellipsis(cut_before));
        out.marked(text, &marks, "b").raw(ellipsis(cut_after)).raw("</code>");
        if !aside.is_empty() {
            out.raw(" <small>").text(aside).raw("</small>");
        }
        out.raw("</a>");
        out
    }

    /// Says that the limit left answers out. Without a `reason`, it gives their number.
    fn truncation(&self, route: &str, reason: Option<String>) -> Truncation {
        let limit = self.question.limit;
        let params = self.request.params.with("n", (4 * limit).min(MAX_ANSWERS).to_string());
        Truncation {
            reason: reason
                .unwrap_or_else(|| format!("Only the first {} are listed.", Count::of(limit))),
            further: (limit < MAX_ANSWERS).then(|| self.place.link_with(route, &params)),
        }
    }

    fn path_form(&self) -> Result<PathForm> {
        let params = &self.request.params;
        let mut hidden = Vec::new();
        for key in ["name", "at", "r", "project", "group"] {
            hidden.extend(params.all(key)?.into_iter().map(|value| (key, value)));
        }
        Ok(PathForm { action: self.place.link("callees"), hidden, to: params.any_of(&["to"])? })
    }

    fn tabs(&self, current: &str) -> Vec<Link> {
        let tab = |(route, label)| Link::new(label, self.link(route)).current_if(route == current);
        TABS.map(tab).into()
    }

    fn render(self, result: SymbolResult) -> Result<Response> {
        let SymbolResult { route, name, subject, cut, mut answer, caveats } = result;
        if name.is_empty() {
            answer = Answer::Nothing("No name stands at that position.".to_owned());
        }
        let name = if name.is_empty() { self.name.clone() } else { name };
        let tabs = self.tabs(route);
        let title = tabs.iter().find(|tab| tab.is_current).map_or("", |tab| &tab.label);
        let frame = self.frame(format!("{name} – {title}"))?;
        let search = Params::default().and("full", term(&name));
        let mut notices = self.notices.clone();
        notices.extend(warnings(&caveats).iter().map(|warning| sentence(warning)));
        render(&SymbolPage {
            search: format!("{}&{search}", frame.search()),
            subject: subject.map(|symbol| self.entry(&symbol)),
            path_form: (route == "callees").then(|| self.path_form()).transpose()?,
            place: self.place,
            frame,
            name,
            tabs,
            notices,
            cut,
            answer,
        })
    }
}
