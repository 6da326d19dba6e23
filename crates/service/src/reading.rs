//! From a typed query to the readings that are tried.

use srcdex_api::search::{Form, QueryText};
use srcdex_api::{Error, ErrorKind, Result};
use srcdex_query::{Interpretations, ParseError, Query, Reading, Switches};

/// The readings of `typed`, and a notice if a field of the form is searched for literally. With
/// `strict`, that is an error instead.
pub(crate) fn interpret(
    typed: &QueryText,
    strict: bool,
) -> Result<(Interpretations, Option<String>)> {
    let parse_fields = |form: &Form| match form.parse_or_literal() {
        Ok((query, None)) => Ok((query, None)),
        Ok((query, Some(error))) if !strict => Ok((
            query,
            Some(format!("searching for the literal text, since it is no query: {error}")),
        )),
        Ok((_, Some(error))) | Err(error) => Err(query_error(&error, typed)),
    };
    let mut form = typed.to_form();
    let switches = match typed {
        QueryText::Text(_) => Some(Switches::default()),
        QueryText::SearchBox(form, switches) => {
            Some(*switches).filter(|_| !form.full.trim().is_empty())
        }
        QueryText::Form(_) => None,
    };
    let Some(switches) = switches else {
        let (query, notice) = parse_fields(&form)?;
        return Ok((Interpretations::only(Reading::Query, query), notice));
    };
    let text = std::mem::take(&mut form.full);
    let mut interpretations =
        srcdex_query::interpret(&text, switches).map_err(|error| query_error(&error, typed))?;
    if form.is_blank() {
        return Ok((interpretations, None));
    }
    let (others, notice) = parse_fields(&form)?;
    for attempt in &mut interpretations.attempts {
        attempt.query =
            std::mem::replace(&mut attempt.query, Query::Everything).and(others.clone());
    }
    Ok((interpretations, notice))
}

pub(crate) fn query_error(error: &ParseError, typed: &QueryText) -> Error {
    let is_form = !matches!(typed, QueryText::Text(_));
    let name = error.form_field.as_ref().map_or("full", |field| field.name());
    let mut form = typed.to_form();
    let pointer = form.field_mut(name).map(|text| error.pointer(text)).unwrap_or_default();
    let field = is_form.then(|| name.to_owned());
    ErrorKind::Query { field, position: error.position, pointer }.with(error)
}
