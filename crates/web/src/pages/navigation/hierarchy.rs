//! Base and derived types, and overridden and overriding methods.

use askama::Template;
use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::navigation::{Hierarchy, Relative};

use super::{Answer, Entry, SymbolQuery, SymbolResult};
use crate::Result;
use crate::pages::PageRequest;

const ROUTE: &str = "hierarchy";
const DEFAULT_LIMIT: usize = 500;

#[derive(Template)]
#[template(path = "navigation/relatives.html")]
pub struct Relatives {
    items: Vec<(Entry, Option<String>, Relatives)>,
}

pub fn hierarchy(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let query = SymbolQuery::new(request, service, DEFAULT_LIMIT)?;
    let Hierarchy { root, above, below, relation, is_cut, caveats } =
        service.hierarchy(&query.question)?;
    let answer = match &root {
        None => Answer::Nothing("This name stands for no single type or method.".into()),
        Some(_) if above.is_empty() && below.is_empty() => {
            Answer::Nothing("The index has nothing above or below it.".into())
        }
        Some(_) => {
            let sides = relation.headings().into_iter().zip([&above, &below]);
            let sides = sides.filter(|(_, relatives)| !relatives.is_empty());
            Answer::Hierarchy(
                sides.map(|(heading, relatives)| (heading, nested(&query, relatives))).collect(),
            )
        }
    };
    let cut = is_cut.then(|| query.truncation(ROUTE, None));
    let name = root.as_ref().map_or(&query.name, |root| &root.name).clone();
    query.render(SymbolResult { route: ROUTE, name, subject: root, cut, answer, caveats })
}

/// Each relative comes before those that are reached through it, which are more distant.
fn nested(query: &SymbolQuery<'_>, mut relatives: &[Relative]) -> Relatives {
    let mut items = Vec::new();
    while let [first, others @ ..] = relatives {
        let count = others.iter().take_while(|other| other.distance > first.distance).count();
        items.push((
            query.entry(&first.symbol),
            first.note.clone(),
            nested(query, &others[..count]),
        ));
        relatives = &others[count..];
    }
    Relatives { items }
}
