//! The search form, filled in.

use std::collections::{BTreeMap, HashSet};

use srcdex_api::search::{Form, Reading, SearchRequest, Switches};
use srcdex_api::status::{ProjectInfo, ProjectPage};
use srcdex_api::{Scope, Service};
use srcdex_syntax::Language;

use crate::{Params, Result, search};

/// The parameters that the form has no field for, and keeps as they are.
const HIDDEN_PARAMETERS: [&str; 6] = ["lang", "folder", "shallow", "sort", "n", "context"];

/// The form lists so many projects, beside the chosen ones. A script fetches others by name.
pub const MAX_LISTED_PROJECTS: usize = 200;

/// For `templates/form.html`.
pub struct SearchForm {
    pub fields: Form,
    pub switches: Switches,
    pub sections: Vec<Section>,
    pub project_label: String,
    pub project_rows: usize,
    pub has_more_projects: bool,
    pub groups: Vec<Choice>,
    pub revisions: Vec<Choice>,
    pub types: Vec<Choice>,
    pub hidden_fields: Vec<(&'static str, String)>,
}

/// The projects of one group. The label is empty if there are no groups.
pub struct Section {
    pub label: String,
    pub projects: Vec<Choice>,
}

pub struct Toggle {
    pub name: &'static str,
    pub label: &'static str,
    pub sign: &'static str,
    pub is_on: bool,
}

pub struct Choice {
    pub name: String,
    pub is_chosen: bool,
}

impl SearchForm {
    pub fn new(
        service: &dyn Service,
        listed: &ProjectPage,
        search: &SearchRequest,
        params: &Params,
    ) -> Result<SearchForm> {
        let scope = &search.scope;
        let mut projects = listed.projects.clone();
        if projects.len() < listed.total && !scope.projects.is_empty() {
            projects.extend(
                service
                    .projects(&Scope { projects: scope.projects.clone(), ..Scope::default() })?
                    .projects,
            );
            projects.sort_by(|a, b| a.name.cmp(&b.name));
            projects.dedup_by(|a, b| a.name == b.name);
        }
        let is_chosen = |name: &str| {
            scope
                .projects
                .iter()
                .any(|list| list == name || list.split(',').any(|part| part == name))
        };
        let choice = |project: &ProjectInfo| Choice {
            name: project.name.clone(),
            is_chosen: is_chosen(&project.name),
        };
        // Sorting by the parts of its path puts a group before those inside it.
        let mut groups = BTreeMap::<Vec<&str>, Section>::new();
        for project in &projects {
            for path in &project.groups {
                let empty = || Section { label: path.clone(), projects: Vec::new() };
                groups
                    .entry(path.split('/').collect())
                    .or_insert_with(empty)
                    .projects
                    .push(choice(project));
            }
        }
        let mut sections: Vec<_> = groups.into_values().collect();
        let mut all_groups = Vec::from_iter(listed.groups.iter().map(String::as_str));
        all_groups.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        let groups = choices(all_groups, &[&scope.groups[..], &search.groups].concat().join(","));
        let ungrouped: Vec<_> =
            projects.iter().filter(|project| project.groups.is_empty()).map(choice).collect();
        if !ungrouped.is_empty() {
            let label = if sections.is_empty() { "" } else { "Other" };
            sections.push(Section { label: label.to_owned(), projects: ungrouped });
        }

        let names = projects.iter().map(|project| &project.name);
        let chosen: Vec<String> = names.filter(|name| is_chosen(name)).cloned().collect();
        let project_label = match &chosen[..] {
            [] => "All projects".into(),
            [name] => name.clone(),
            _ => format!("{} projects", chosen.len()),
        };
        let chosen = (!chosen.is_empty()).then(|| Scope { projects: chosen, ..Scope::default() });
        let revisions = chosen.or(listed.scope()).map(|scope| service.revision_names(&scope));
        let mut revisions = revisions.transpose()?.unwrap_or_default();
        revisions.extend((!revisions.is_empty()).then(|| "*".to_owned()));
        let mut types: Vec<_> =
            Language::all().flat_map(|language| language.opengrok_types(b"")).collect();
        types.sort_unstable();
        // A folder's name need not be UTF-8. The replacement character matches its stray bytes.
        let hidden = |key| Some((key, String::from_utf8_lossy(params.bytes(key)?).into_owned()));
        let fields = search.query.to_form();
        let rows: usize = sections.iter().map(|section| section.projects.len() + 1).sum();
        Ok(SearchForm {
            switches: search.query.switches(),
            project_rows: rows.clamp(2, 12),
            has_more_projects: projects.len() < listed.total,
            sections,
            project_label,
            groups,
            revisions: choices(
                revisions.iter().map(String::as_str),
                scope.revision.as_deref().unwrap_or_default(),
            ),
            types: choices(types, &fields.r#type),
            hidden_fields: HIDDEN_PARAMETERS.into_iter().filter_map(hidden).collect(),
            fields,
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

    /// The value of `read`. A regex has its switch.
    pub fn reading(&self) -> &'static str {
        self.switches
            .reading
            .filter(|&reading| reading != Reading::Regex)
            .map_or("auto", Reading::name)
    }

    /// The switches in the main field.
    pub fn toggles(&self) -> [Toggle; 3] {
        let Switches { reading, match_case, whole_word } = self.switches;
        [
            Toggle { name: "case", label: "Match case", sign: "Aa", is_on: match_case },
            Toggle { name: "word", label: "Whole word", sign: "ab", is_on: whole_word },
            Toggle {
                name: "regex",
                label: "Regular expression",
                sign: ".*",
                is_on: reading == Some(Reading::Regex),
            },
        ]
    }

    /// Whether a field beside the main one holds anything.
    pub fn is_advanced(&self) -> bool {
        self.fields != Form { full: self.fields.full.clone(), ..Form::default() }
    }
}

/// Each name once. The chosen one is among them, whatever it is, so that the form keeps it.
fn choices<'a>(names: impl IntoIterator<Item = &'a str>, chosen: &'a str) -> Vec<Choice> {
    let mut seen = HashSet::new();
    let names =
        names.into_iter().chain([chosen]).filter(|name| !name.is_empty() && seen.insert(*name));
    names.map(|name| Choice { name: name.into(), is_chosen: name == chosen }).collect()
}

/// `params`, with these six fields in place of its own.
pub fn with_fields(params: &Params, form: &Form) -> Params {
    search::fields(form)
        .into_iter()
        .fold(params.without("q"), |params, (key, value)| params.with(key, value))
}
