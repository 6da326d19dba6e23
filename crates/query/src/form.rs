//! OpenGrok's search form: a text for each field, merged into one query.

use crate::parse::{literal, parse_field};
use crate::{ErrorKind, Field, ParseError, Query};

/// The fields of the search form, or of a REST search. Blank ones are ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Form {
    /// "Full Search": the only field in which `field:` prefixes work.
    pub full: String,
    /// "Definition".
    pub defs: String,
    /// "Symbol".
    pub refs: String,
    /// "File Path": a regex if it starts and ends with `/`.
    pub path: String,
    /// "History".
    pub hist: String,
    /// "Type".
    pub r#type: String,
}

impl Form {
    /// The text of the field called `name`, if it is one of the six.
    pub fn field_mut(&mut self, name: &str) -> Option<&mut String> {
        Some(match name {
            "full" => &mut self.full,
            "defs" => &mut self.defs,
            "refs" => &mut self.refs,
            "path" => &mut self.path,
            "hist" => &mut self.hist,
            "type" => &mut self.r#type,
            _ => return None,
        })
    }

    /// Whether no field has more than white space.
    pub fn is_blank(&self) -> bool {
        let Form { full, defs, refs, path, hist, r#type } = self;
        [full, defs, refs, path, hist, r#type].iter().all(|text| text.trim().is_empty())
    }

    /// The query that the fields make together.
    pub fn parse(&self) -> Result<Query, ParseError> {
        self.parse_with(|_, _, error| Err(error))
    }

    /// Like [`Form::parse`], but a field that breaks the grammar is taken literally: `full` as
    /// exact text, another as one term. The first such error is returned, to show as a notice.
    pub fn parse_or_literal(&self) -> Result<(Query, Option<ParseError>), ParseError> {
        let mut notice = None;
        let query = self.parse_with(|field, text, error| {
            if error.kind != ErrorKind::Grammar {
                return Err(error);
            }
            let query = literal(field, text).ok_or_else(|| error.clone())?;
            notice.get_or_insert(error);
            Ok(query)
        })?;
        Ok((query, notice))
    }

    fn parse_with(
        &self,
        mut recover: impl FnMut(&Field, &str, ParseError) -> Result<Query, ParseError>,
    ) -> Result<Query, ParseError> {
        let alphabetical = [
            (Field::Defs, &self.defs),
            (Field::Full, &self.full),
            (Field::Hist, &self.hist),
            (Field::Path, &self.path),
            (Field::Refs, &self.refs),
            (Field::Type, &self.r#type),
        ];
        let filled: Vec<_> =
            alphabetical.iter().filter(|(_, text)| !text.trim().is_empty()).collect();
        let mut queries = Vec::new();
        for (index, (field, text)) in filled.iter().enumerate() {
            let text = text.replace(['\t', '\n', '\r'], " ");
            let error = match parse_field(field, &text) {
                Ok(Some(query)) => {
                    queries.push(query);
                    continue;
                }
                // A field without tokens is dropped like a clause, unless that leaves nothing.
                Ok(None) if !queries.is_empty() || index + 1 < filled.len() => continue,
                Ok(None) => ParseError::no_tokens(),
                Err(error) => error,
            };
            let error = ParseError { form_field: Some(field.clone()), ..error };
            queries.push(recover(field, &text, error)?);
        }
        match filled.len() {
            0 | 1 => queries.pop().ok_or_else(ParseError::empty),
            _ => Ok(Query::List(queries.into_iter().flat_map(Query::into_clauses).collect())),
        }
    }
}
