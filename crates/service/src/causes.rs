//! Why a query finds nothing. It runs parts and variants of the query, and tells which of them match.

use srcdex_api::Result;
use srcdex_query::{Clause, Field, Literal, Occur, Pattern, Query};

use crate::collection::Collection;

use crate::completion::is_word;

/// Each clause takes a search or two, so only the first are looked at.
const MAX_CLAUSES: usize = 12;

/// The causes, as sentences.
pub(crate) fn of_no_match(searched: &dyn Collection, query: &Query) -> Result<Vec<String>> {
    if let elsewhere @ 1.. = searched.count_beyond(query)? {
        return Ok(vec![format!("{} in other projects", files_match(elsewhere))]);
    }
    let clauses = query.clone().into_clauses();
    // Without these, a part would be looked for in other files.
    let revisions = clauses.iter().filter(|clause| matches!(clause.query, Query::Rev(_)));
    let revisions = Query::List(revisions.cloned().collect());
    let count_part = |part: Query| searched.count(&part.and(revisions.clone()));

    let mut causes = Vec::new();
    let required =
        clauses.iter().filter(|clause| clause.occur == Occur::Must && !clause.query.is_modifier());
    for Clause { query: part, .. } in required.clone().take(MAX_CLAUSES) {
        if clauses.len() == 1 || count_part(part.clone())? == 0 {
            let absence = absence(searched, part);
            match near_match(part, &count_part)? {
                Some(near) => causes.push(format!("{absence}; {near}")),
                // That the only word is absent goes without saying.
                None if clauses.len() == 1 && !part.is_filter() => return Ok(Vec::new()),
                None => causes.push(absence),
            }
        }
    }
    if !causes.is_empty() {
        return Ok(causes);
    }
    let narrows = |clause: &Clause| {
        clause.occur == Occur::MustNot || clause.query.is_filter() || clause.query.is_modifier()
    };
    for (place, clause) in
        clauses.iter().enumerate().filter(|(_, clause)| narrows(clause)).take(MAX_CLAUSES)
    {
        let mut others = clauses.clone();
        others.remove(place);
        if let files @ 1.. = searched.count(&Query::List(others))? {
            let clause = clause.to_string();
            causes.push(format!(
                "{} without `{}`",
                files_match(files),
                clause.trim_start_matches('+')
            ));
        }
    }
    if causes.is_empty() && required.count() > 1 {
        causes
            .push("each part of the query matches some file, but no file has them all".to_owned());
    }
    Ok(causes)
}

/// Says that nothing matches `part` alone.
fn absence(searched: &dyn Collection, part: &Query) -> String {
    match part {
        Query::Project(name) => searched.missing_project_message(name),
        Query::Group(name) => format!("no group is called `{name}`"),
        Query::Lang(language) => format!("no file is in the language {}", language.name()),
        Query::File(_)
        | Query::PathRegex(_)
        | Query::Match { field: Field::Path, .. }
        | Query::Compound { field: Field::Path, .. } => {
            format!("no path matches `{part}`")
        }
        Query::Match { field: Field::Full, pattern: Pattern::Term(word) } => {
            format!("no file has the word `{word}`")
        }
        _ => format!("nothing matches `{part}`"),
    }
}

/// Names the first variant of `part` that matches something.
fn near_match(part: &Query, count: &impl Fn(Query) -> Result<usize>) -> Result<Option<String>> {
    let mut variants = Vec::new();
    if !part.is_filter() {
        variants.push((part.clone().and(Query::Case(false)), "case:no".to_owned()));
    }
    if let Query::Match { field, pattern: Pattern::Term(word) } = part {
        let full = Query::Match { field: Field::Full, pattern: Pattern::Term(word.clone()) };
        let near = match field {
            Field::Defs | Field::Refs => vec![full, Query::Text(word.clone())],
            Field::Full => vec![Query::Text(word.clone())],
            Field::Path => vec![Query::Match {
                field: Field::Path,
                pattern: Pattern::Wildcard(format!("*{word}*")),
            }],
            _ => Vec::new(),
        };
        variants.extend(near.into_iter().map(|query| (query.clone(), query.to_string())));
    }
    if let Query::Literal(Literal { text, .. }) | Query::Compound { spelling: text, .. } = part {
        // A place such as `src/dict.c:473` has a path, and a call such as `dictAdd()` a name.
        let path = text.split(':').next().unwrap_or_default();
        let name = text.trim_end_matches(['(', ')']);
        let is_path =
            path.contains(['.', '/']) && path.chars().all(|c| is_word(c) || "./-".contains(c));
        let near = [
            is_path.then(|| Query::File(path.to_owned())),
            name.chars().all(is_word).then(|| Query::Match {
                field: Field::Full,
                pattern: Pattern::Term(name.to_owned()),
            }),
        ];
        variants.extend(near.into_iter().flatten().map(|query| (query.clone(), query.to_string())));
    }
    for (variant, spelling) in variants {
        if let files @ 1.. = count(variant)? {
            return Ok(Some(format!("{} with `{spelling}`", files_match(files))));
        }
    }
    Ok(None)
}

fn files_match(count: usize) -> String {
    if count == 1 { "1 file matches".to_owned() } else { format!("{count} files match") }
}
