//! Base and derived types, and overridden and overriding methods.

use axum::response::Response;
use srcdex_engine::Index;
use srcdex_navigate::Relative;

use super::{Answer, SymbolQuery, SymbolResult};
use crate::Result;
use crate::pages::PageRequest;
use crate::pages::html::Markup;
use crate::pages::units::Count;

const ROUTE: &str = "hierarchy";
const DEFAULT_LIMIT: usize = 500;

pub fn hierarchy(request: &PageRequest, index: &Index) -> Result<Response> {
    let question = SymbolQuery::new(request, index)?;
    let limit = question.limit(DEFAULT_LIMIT)?;
    let hierarchy = question.navigator.hierarchy(&question.target, limit)?;
    let answer = match &hierarchy.root {
        None => Answer::Nothing("This name stands for no single type or method.".into()),
        Some(_) if hierarchy.above.is_empty() && hierarchy.below.is_empty() => {
            Answer::Nothing("The index has nothing above or below it.".into())
        }
        Some(root) => {
            let headings = match root.kind.opens_scope() || root.kind.is_declaration() {
                true => ["Overrides", "Overridden by"],
                false => ["Bases", "Derived types"],
            };
            let sides = headings.into_iter().zip([&hierarchy.above, &hierarchy.below]);
            let sides = sides.filter(|(_, relatives)| !relatives.is_empty());
            Answer::Hierarchy(
                sides.map(|(heading, relatives)| (heading, nested(&question, relatives))).collect(),
            )
        }
    };
    let cut = hierarchy.is_cut.then(|| {
        question.cut(ROUTE, limit, format!("Only the first {} are listed.", Count::of(limit)))
    });
    let name = hierarchy.root.as_ref().map_or(&question.name, |root| &root.name).clone();
    question.render(SymbolResult { route: ROUTE, name, subject: hierarchy.root, cut, answer })
}

/// Lists within lists, by distance.
fn nested(question: &SymbolQuery<'_>, relatives: &[Relative<'_>]) -> Markup {
    let mut out = Markup::default();
    let mut depth = 0;
    for Relative { symbol, distance } in relatives {
        let distance = (*distance).clamp(1, depth + 1);
        for _ in distance..depth {
            out.raw("</li></ul>");
        }
        out.raw(if distance > depth { "<ul><li>" } else { "</li><li>" });
        out.raw("<div class=\"entry\">").append(&question.entry(symbol).markup()).raw("</div>");
        depth = distance;
    }
    for _ in 0..depth {
        out.raw("</li></ul>");
    }
    out
}
