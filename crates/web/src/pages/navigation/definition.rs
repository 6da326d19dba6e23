//! Where a click on a name leads, and the card that says so beforehand.

use askama::Template;
use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::navigation::{DefinitionRequest, Resolution, Symbol};

use super::comment::to_markdown;
use super::{Answer, Entry, SymbolQuery, SymbolResult};
use crate::Result;
use crate::pages::html::Markup;
use crate::pages::place::Link;
use crate::pages::units::Count;
use crate::pages::{PageRequest, markdown, redirect, render};

const ROUTE: &str = "definition";
const DEFAULT_LIMIT: usize = 50;

pub struct Definitions {
    pub is_certain: bool,
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
}

pub struct Candidate {
    pub entry: Entry,
    pub signature: String,
    pub documentation: Option<Markup>,
    /// The log of its lines.
    pub history: Option<String>,
    /// What makes a record, within the `defm` of `entry`.
    pub makers: Vec<Entry>,
    /// The page with the references of just this one.
    pub references: String,
}

#[derive(Template)]
#[template(path = "navigation/card.html")]
struct Card {
    name: String,
    first: Option<Candidate>,
    /// Says that the first is only a guess, and among how many.
    guess_notice: Option<String>,
    notices: Vec<String>,
    tabs: Vec<Link>,
}

pub fn definition(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let query = SymbolQuery::new(request, service, DEFAULT_LIMIT)?;
    let resolve = |describe| {
        let question = query.question.clone();
        service.definitions(&DefinitionRequest { question, declarations: false, describe })
    };
    let is_card = request.params.text("part")? == Some("card");
    // Most clicks end in a redirect, which needs no descriptions.
    if !is_card && request.params.bytes("xrd").is_none() && !query.has_lost_position {
        let Resolution { origin, symbols, is_certain, .. } = resolve(0)?;
        if is_certain
            && let Some(first) = symbols.first()
            && origin.is_none_or(|origin| origin.position != first.location.position)
        {
            return redirect(query.href(&first.location));
        }
    }

    let Resolution {
        name,
        mut symbols,
        descriptions,
        made_by,
        is_certain,
        is_external,
        is_cut,
        caveats,
        ..
    } = resolve(if is_card { 1 } else { usize::MAX })?;
    let is_certain = is_certain && !query.has_lost_position;
    let guess_notice = (!is_certain).then(|| match symbols.len() {
        1 => "A guess: nothing shows that this one is meant.".to_owned(),
        count if is_cut => format!("A guess: the likeliest of over {}.", Count::of(count)),
        count => format!("A guess: the likeliest of {}.", Count::of(count)),
    });
    if is_certain || is_card {
        symbols.truncate(1);
    }
    let candidates = symbols.iter().zip(descriptions).map(|(symbol, description)| {
        let comment = description.documentation.map(|text| to_markdown(&text, symbol.language));
        let references = query.link_about(&symbol.location, "references");
        let makers = made_by.iter().map(|maker| query.entry(maker)).collect();
        Candidate {
            entry: query.entry(symbol),
            signature: description.signature,
            documentation: comment.as_deref().map(markdown::comment),
            history: history_link(&query, symbol),
            makers,
            references,
        }
    });
    let mut candidates: Vec<_> = candidates.collect();
    if is_card {
        let name = query.name.clone();
        let tabs = query.tabs("");
        return render(&Card {
            name,
            first: candidates.pop(),
            guess_notice,
            notices: query.notices,
            tabs,
        });
    }
    let answer = match candidates.is_empty() {
        true if is_external => {
            Answer::Nothing("It is defined outside the index, in a library.".into())
        }
        true => Answer::Nothing(
            "The index has no definition of it. It may be generated, or come from a library."
                .into(),
        ),
        false => Answer::Definitions(Definitions { is_certain, candidates }),
    };
    let cut = (is_cut && !is_certain).then(|| query.truncation(ROUTE, None));
    query.render(SymbolResult { route: ROUTE, name, subject: None, cut, answer, caveats })
}

fn history_link(query: &SymbolQuery<'_>, symbol: &Symbol) -> Option<String> {
    let place = query.place_of(&symbol.location);
    query.service.version(&place.file()).ok()?.commit?;
    Some(place.link_and("history", "lines", &format!("{}-{}", symbol.first_line, symbol.last_line)))
}
