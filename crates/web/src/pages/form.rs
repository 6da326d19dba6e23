//! The search form, filled in.

use srcdex_engine::{Index, Project};
use srcdex_query::Form;
use srcdex_syntax::Language;

use super::version::indexed_revisions;
use crate::search::SearchRequest;
use crate::{Params, Result};

/// The parameters that the form has no field for, and keeps as they are.
const HIDDEN_PARAMETERS: [&str; 5] = ["lang", "folder", "sort", "n", "context"];

/// For `templates/form.html`.
pub struct SearchForm {
    pub fields: Form,
    /// By group. The label is empty if there are no groups.
    pub projects: Vec<(String, Vec<Choice>)>,
    pub project_label: String,
    pub project_rows: usize,
    pub groups: Vec<Choice>,
    pub revisions: Vec<Choice>,
    pub types: Vec<Choice>,
    pub hidden_fields: Vec<(&'static str, String)>,
}

pub struct Choice {
    pub name: String,
    pub is_chosen: bool,
}

impl SearchForm {
    pub fn new(
        index: &Index,
        search_request: &SearchRequest,
        params: &Params,
    ) -> Result<SearchForm> {
        let is_chosen = |name: &str| {
            search_request
                .projects
                .iter()
                .any(|own| own == name || own.split(',').any(|own| own == name))
        };
        let choice =
            |own: Project<'_>| Choice { name: own.name().into(), is_chosen: is_chosen(own.name()) };
        let groups = index.groups();
        let mut projects: Vec<(String, Vec<Choice>)> = groups
            .iter()
            .map(|group| (group.path.into(), group.projects.iter().copied().map(choice).collect()))
            .collect();
        let others: Vec<_> =
            index.projects().filter(|own| own.groups().is_empty()).map(choice).collect();
        let label = if groups.is_empty() { "" } else { "Other" };
        projects.extend((!others.is_empty()).then(|| (label.to_owned(), others)));

        let chosen: Vec<_> =
            index.projects().map(|own| own.name()).filter(|own| is_chosen(own)).collect();
        let mut revisions = Vec::new();
        for project in index.projects().filter(|own| chosen.is_empty() || is_chosen(own.name())) {
            revisions.extend(indexed_revisions(project)?);
        }
        revisions.extend((!revisions.is_empty()).then_some("*"));
        let mut types: Vec<_> = Language::all().flat_map(|own| own.opengrok_types(b"")).collect();
        types.sort_unstable();
        // A folder's name need not be UTF-8. What replaces its stray bytes matches them.
        let hidden_fields =
            |key| Some((key, String::from_utf8_lossy(params.bytes(key)?).into_owned()));
        Ok(SearchForm {
            fields: search_request.form.clone(),
            project_rows: projects.iter().map(|(_, own)| own.len() + 1).sum::<usize>().clamp(2, 12),
            projects,
            project_label: match chosen[..] {
                [] => "All projects".into(),
                [one] => one.into(),
                _ => format!("{} projects", chosen.len()),
            },
            groups: choices(
                groups.iter().map(|group| group.path),
                &search_request.groups.join(","),
            ),
            revisions: choices(revisions, search_request.revision.as_deref().unwrap_or_default()),
            types: choices(types, &search_request.form.r#type),
            hidden_fields: HIDDEN_PARAMETERS.into_iter().filter_map(hidden_fields).collect(),
        })
    }

    /// The name, label and value of each field of text beside the main one.
    pub fn text_fields(&self) -> [(&str, &str, &str); 4] {
        let Form { defs, refs, path, hist, .. } = &self.fields;
        [
            ("defs", "Definition", defs),
            ("refs", "Symbol", refs),
            ("path", "File Path", path),
            ("hist", "History", hist),
        ]
    }

    /// Whether a field beside the main one holds anything.
    pub fn is_advanced(&self) -> bool {
        self.fields != Form { full: self.fields.full.clone(), ..Form::default() }
    }
}

/// Each name once. The chosen one is among them, whatever it is, so that the form keeps it.
fn choices<'a>(names: impl IntoIterator<Item = &'a str>, chosen: &'a str) -> Vec<Choice> {
    let mut seen = std::collections::HashSet::new();
    let names =
        names.into_iter().chain([chosen]).filter(|own| !own.is_empty() && seen.insert(*own));
    names.map(|name| Choice { name: name.into(), is_chosen: name == chosen }).collect()
}

/// `params`, with these six fields in place of its own.
pub fn with_fields(params: &Params, form: &Form) -> Params {
    let Form { full, defs, refs, path, hist, r#type } = form;
    let all = [
        ("full", full),
        ("defs", defs),
        ("refs", refs),
        ("path", path),
        ("hist", hist),
        ("type", r#type),
    ];
    all.into_iter().fold(params.without("q"), |params, (key, value)| params.with(key, value))
}
