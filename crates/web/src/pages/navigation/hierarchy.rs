//! Base and derived types, and overridden and overriding methods.

use axum::response::Response;
use srcdex_engine::Index;
use srcdex_navigate::Relative;

use super::{Answer, Findings, Question};
use crate::Result;
use crate::pages::Ask;
use crate::pages::html::Markup;
use crate::pages::units::Count;

const ROUTE: &str = "hierarchy";
const LISTED: usize = 500;

pub fn hierarchy(ask: &Ask, index: &Index) -> Result<Response> {
    let question = Question::new(ask, index)?;
    let limit = question.limit(LISTED)?;
    let found = question.navigator.hierarchy(&question.target, limit)?;
    let answer = match &found.root {
        None => Answer::Nothing("This name stands for no single type or method.".into()),
        Some(_) if found.above.is_empty() && found.below.is_empty() => {
            Answer::Nothing("The index has nothing above or below it.".into())
        }
        Some(root) => {
            let headings = match root.kind.opens_scope() || root.kind.is_declaration() {
                true => ["Overrides", "Overridden by"],
                false => ["Bases", "Derived types"],
            };
            let sides = headings.into_iter().zip([&found.above, &found.below]);
            let sides = sides.filter(|(_, relatives)| !relatives.is_empty());
            Answer::Hierarchy(
                sides.map(|(heading, all)| (heading, nested(&question, all))).collect(),
            )
        }
    };
    let cut = found.is_cut.then(|| {
        question.cut(ROUTE, limit, format!("Only the first {} are listed.", Count::of(limit)))
    });
    let name = found.root.as_ref().map_or(&question.name, |root| &root.name).clone();
    question.render(Findings { route: ROUTE, name, subject: found.root, cut, answer })
}

/// Lists within lists, by distance.
fn nested(question: &Question<'_>, relatives: &[Relative<'_>]) -> Markup {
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
