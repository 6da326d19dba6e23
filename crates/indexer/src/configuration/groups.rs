//! `[[groups]]`

use std::collections::BTreeSet;

use regex_automata::meta::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::errors::{Result, bail_at, unknown, unknown_projects};
use super::projects::{ListedProject, require_listed, validate_name};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[groups]] table, which names its projects")]
pub struct GroupTable {
    name: Spanned<String>,
    parent: Option<Spanned<String>>,
    pattern: Option<Spanned<String>>,
    #[serde(default)]
    projects: Vec<Spanned<String>>,
}

struct Group {
    /// The names of the groups around it, the outermost first, and then its own.
    path: Vec<String>,
    pattern: Option<Regex>,
    projects: Vec<String>,
}

pub struct Groups(Vec<Group>);

impl Groups {
    /// Members are checked against `listed`, if the file names its projects.
    pub fn new(tables: &[GroupTable], listed: Option<&[ListedProject]>) -> Result<Groups> {
        let mut groups = Vec::new();
        for (position, table) in tables.iter().enumerate() {
            let earlier = tables[..position].iter().map(|other| other.name.get_ref().as_str());
            validate_name("group", &table.name, earlier)?;
            table.projects.iter().try_for_each(|member| require_listed(member, listed))?;
            let anchored = |pattern: &Spanned<String>| {
                super::regex(pattern)?;
                super::regex(&Spanned::new(pattern.span(), format!("^(?:{pattern})$")))
            };
            groups.push(Group {
                path: path_of(table, tables)?,
                pattern: table.pattern.as_ref().map(anchored).transpose()?,
                projects: table.projects.iter().map(|name| name.get_ref().clone()).collect(),
            });
        }
        Ok(Groups(groups))
    }

    /// A notice for each member that is none of `projects`.
    pub fn unknown_members(&self, projects: &[&str]) -> Vec<String> {
        unknown_projects("a group", self.0.iter().flat_map(|group| &group.projects), projects)
    }

    /// The paths of the groups that hold `project`, and of those around them.
    pub fn of(&self, project: &str) -> Vec<String> {
        let holding = self.0.iter().filter(|group| {
            group.projects.iter().any(|name| name == project)
                || group.pattern.as_ref().is_some_and(|pattern| pattern.is_match(project))
        });
        let paths =
            holding.flat_map(|Group { path, .. }| (1..=path.len()).map(|n| path[..n].join("/")));
        paths.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn path_of<'a>(mut table: &'a GroupTable, tables: &'a [GroupTable]) -> Result<Vec<String>> {
    let mut path = vec![table.name.get_ref().clone()];
    while let Some(parent) = &table.parent {
        if path.contains(parent.get_ref()) {
            bail_at!(parent.span(), "the group `{parent}` is inside itself");
        }
        path.insert(0, parent.get_ref().clone());
        let names = tables.iter().map(|other| other.name.get_ref().as_str());
        let parent_table = tables.iter().find(|other| other.name.get_ref() == parent.get_ref());
        table = parent_table.ok_or_else(|| unknown("group", parent, names))?;
    }
    Ok(path)
}
