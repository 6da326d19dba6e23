//! Base and derived types, and overridden and overriding methods.

use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::navigation::{Hierarchy, Relative};

use super::{Answer, SymbolQuery, SymbolResult};
use crate::Result;
use crate::pages::PageRequest;
use crate::pages::html::Markup;

const ROUTE: &str = "hierarchy";
const DEFAULT_LIMIT: usize = 500;

pub fn hierarchy(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let query = SymbolQuery::new(request, service, DEFAULT_LIMIT)?;
    let Hierarchy { root, above, below, is_cut, caveats } = service.hierarchy(&query.question)?;
    let answer = match &root {
        None => Answer::Nothing("This name stands for no single type or method.".into()),
        Some(_) if above.is_empty() && below.is_empty() => {
            Answer::Nothing("The index has nothing above or below it.".into())
        }
        Some(root) => {
            let headings = match root.kind.opens_scope() || root.kind.is_declaration() {
                true => ["Overrides", "Overridden by"],
                false => ["Bases", "Derived types"],
            };
            let sides = headings.into_iter().zip([&above, &below]);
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

/// Lists within lists, by distance.
fn nested(query: &SymbolQuery<'_>, relatives: &[Relative]) -> Markup {
    let mut out = Markup::default();
    let mut depth = 0;
    for Relative { symbol, distance } in relatives {
        let distance = (*distance).clamp(1, depth + 1);
        for _ in distance..depth {
            out.raw("</li></ul>");
        }
        out.raw(if distance > depth { "<ul><li>" } else { "</li><li>" });
        out.raw("<div class=\"entry\">").append(&query.entry(symbol).markup()).raw("</div>");
        depth = distance;
    }
    for _ in 0..depth {
        out.raw("</li></ul>");
    }
    out
}
