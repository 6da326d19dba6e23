//! A symbol's references, by role and then by file.

use axum::response::Response;
use srcdex_engine::Index;
use srcdex_navigate::{Reference, Role};

use super::{Answer, SymbolQuery, SymbolResult};
use crate::Result;
use crate::pages::PageRequest;
use crate::pages::html::Markup;
use crate::pages::place::Place;
use crate::pages::units::Count;

const ROUTE: &str = "references";
const DEFAULT_LIMIT: usize = 1000;

/// The references that have one role.
pub struct Group {
    pub heading: &'static str,
    pub count: Count,
    pub is_unresolved: bool,
    pub files: Vec<(Place, Vec<Markup>)>,
}

pub fn references(request: &PageRequest, index: &Index) -> Result<Response> {
    let question = SymbolQuery::new(request, index)?;
    let limit = question.limit(DEFAULT_LIMIT)?;
    let found = question.navigator.references(&question.target, limit)?;
    let groups = found.references.chunk_by(|a, b| a.role == b.role);
    let answer = match groups.map(|all| group(&question, all)).collect::<Vec<_>>() {
        groups if groups.is_empty() => Answer::Nothing("No code has this name.".into()),
        groups => Answer::References(groups),
    };
    let cut = (found.unread_files > 0).then(|| {
        let files = Count::of(found.unread_files).with("file");
        question.cut(ROUTE, limit, format!("This is not all: there is more in {files}."))
    });
    question.render(SymbolResult {
        route: ROUTE,
        name: found.name,
        subject: found.symbol,
        cut,
        answer,
    })
}

fn group(question: &SymbolQuery<'_>, references: &[Reference<'_>]) -> Group {
    let row = |Reference { location, kind, .. }: &Reference<'_>| {
        let scope = location.scope.as_ref().map(|scope| format!("in {scope}()"));
        let aside = kind.map(|kind| kind.name().to_owned()).or(scope);
        question.row(location, &aside.unwrap_or_default())
    };
    let files = references.chunk_by(|a, b| {
        let a = &a.location.position;
        let b = &b.location.position;
        a.path == b.path && a.project.name() == b.project.name()
    });
    let files =
        files.map(|all| (question.place_of(&all[0].location), all.iter().map(row).collect()));
    Group {
        heading: references[0].role.heading(),
        count: Count::of(references.len()),
        is_unresolved: references[0].role == Role::Unresolved,
        files: files.collect(),
    }
}
