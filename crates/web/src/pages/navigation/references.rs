//! A symbol's references, by role and then by file.

use axum::response::Response;
use srcdex_api::navigation::{Location, Reference, ReferenceRequest, ReferenceSummary, Role};
use srcdex_api::{Service, collect};

use super::{Answer, SymbolQuery, SymbolResult};
use crate::pages::PageRequest;
use crate::pages::failure::sentence;
use crate::pages::html::Markup;
use crate::pages::place::Link;
use crate::pages::units::Count;
use crate::{Params, Result};

const ROUTE: &str = "references";
const DEFAULT_LIMIT: usize = 1000;

/// The references that have one role.
pub struct Group {
    pub heading: &'static str,
    pub count: Count,
    pub is_unresolved: bool,
    pub files: Vec<(Link, Vec<Markup>)>,
}

pub fn references(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let mut query = SymbolQuery::new(request, service, DEFAULT_LIMIT)?;
    let request = ReferenceRequest { question: query.question.clone(), roles: Role::ALL.into() };
    let (mut references, summary) = collect(|sink| service.references(&request, sink))?;
    query.notices.extend(summary.write_notice().map(|notice| sentence(&notice)));
    let ReferenceSummary { name, symbol, unread_files, caveats, .. } = summary;
    references.sort_by_key(|reference| reference.role);
    let groups = references.chunk_by(|a, b| a.role == b.role).map(|run| group(&query, run));
    let answer = match references.is_empty() {
        true => Answer::Nothing("No code has this name.".into()),
        false => Answer::References(groups.collect()),
    };
    let cut = (unread_files > 0).then(|| {
        let files = Count::of(unread_files).with("file");
        query.truncation(ROUTE, Some(format!("This is not all: there is more in {files}.")))
    });
    query.render(SymbolResult { route: ROUTE, name, subject: symbol, cut, answer, caveats })
}

fn group(query: &SymbolQuery<'_>, references: &[Reference]) -> Group {
    let row = |Reference { location, kind, .. }: &Reference| {
        let scope = location.scope.as_ref().map(|scope| format!("in {scope}()"));
        let aside = kind.map(|kind| kind.name().to_owned()).or(scope);
        query.row(location, &aside.unwrap_or_default())
    };
    let files = references.chunk_by(|a, b| a.location.position.file == b.location.position.file);
    let link = |location: &Location| {
        Link::new(location.position.file.to_string(), query.file_link(location, Params::default()))
    };
    let files = files.map(|run| (link(&run[0].location), run.iter().map(row).collect()));
    Group {
        heading: references[0].role.heading(),
        count: Count::of(references.len()),
        is_unresolved: references[0].role == Role::Unresolved,
        files: files.collect(),
    }
}
