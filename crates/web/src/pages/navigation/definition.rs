//! Where a click on a name leads, and the card that says so beforehand.

use askama::Template;
use axum::response::Response;
use srcdex_engine::Index;
use srcdex_navigate::{Description, Location, Resolution};

use super::comment::reflowed;
use super::{Answer, Entry, SymbolQuery, SymbolResult};
use crate::Result;
use crate::pages::place::Link;
use crate::pages::units::Count;
use crate::pages::{PageRequest, redirect, render};

const ROUTE: &str = "definition";
const DEFAULT_LIMIT: usize = 50;

pub struct Definitions {
    pub is_certain: bool,
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
}

pub struct Candidate {
    pub entry: Entry,
    pub description: Description,
    /// The page with the references of just this one.
    pub references: String,
}

#[derive(Template)]
#[template(path = "navigation/card.html")]
struct Card {
    name: String,
    first: Option<Candidate>,
    /// If the first is only a guess: among how many.
    guess_notice: Option<String>,
    tabs: Vec<Link>,
}

pub fn definition(request: &PageRequest, index: &Index) -> Result<Response> {
    let question = SymbolQuery::new(request, index)?;
    let limit = question.limit(DEFAULT_LIMIT)?;
    let Resolution { name, origin, mut symbols, is_certain, is_cut } =
        question.navigator.definitions(&question.target, limit)?;
    let is_certain = is_certain && question.notice.is_none();
    let is_card = request.params.text("part")? == Some("card");
    let is_listed = is_card || request.params.bytes("xrd").is_some();
    if let Some(first) = symbols.first().filter(|_| is_certain && !is_listed)
        && !origin.is_some_and(|origin| is_same(&origin, &first.location))
    {
        return redirect(question.href(&first.location));
    }
    let guess_notice = (!is_certain).then(|| match symbols.len() {
        1 => "A guess: nothing shows that this one is meant.".to_owned(),
        count if is_cut => format!("A guess: the likeliest of over {}.", Count::of(count)),
        count => format!("A guess: the likeliest of {}.", Count::of(count)),
    });
    if is_certain || is_card {
        symbols.truncate(1);
    }
    let candidates = symbols.iter().map(|symbol| {
        let mut description = question.navigator.describe(symbol)?;
        description.documentation = description.documentation.as_deref().map(reflowed);
        Ok(Candidate {
            entry: question.entry(symbol),
            description,
            references: question.link_about(&symbol.location, "references"),
        })
    });
    let mut candidates = candidates.collect::<Result<Vec<_>>>()?;
    if is_card {
        let name = question.name.clone();
        let tabs = question.tabs("");
        return render(&Card { name, first: candidates.pop(), guess_notice, tabs });
    }
    let answer = match candidates.is_empty() {
        true => Answer::Nothing(
            "The index has no definition of it. It may be generated, or come from a library."
                .into(),
        ),
        false => Answer::Definitions(Definitions { is_certain, candidates }),
    };
    let cut = (is_cut && !is_certain).then(|| {
        question.cut(ROUTE, limit, format!("Only the first {} are listed.", Count::of(limit)))
    });
    question.render(SymbolResult { route: ROUTE, name, subject: None, cut, answer })
}

fn is_same(Location { position: a, .. }: &Location<'_>, b: &Location<'_>) -> bool {
    let b = &b.position;
    (a.line, a.column, &a.path, a.project.name()) == (b.line, b.column, &b.path, b.project.name())
}
