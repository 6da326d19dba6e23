//! What a configuration says about projects: their groups and descriptions.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{Index, Project};

/// A named group of projects.
#[derive(Clone)]
pub struct Group<'a> {
    /// Its name, after those of the groups around it, with `/` between them.
    pub path: &'a str,
    /// Ascending by name, with those of the groups inside it.
    pub projects: Vec<Project<'a>>,
}

impl Index {
    /// The groups that have projects, each before those inside it.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let mut groups = BTreeMap::new();
        for project in self.projects() {
            for path in project.groups() {
                let parts: Vec<&str> = path.split('/').collect();
                let group = groups.entry(parts).or_insert(Group { path, projects: Vec::new() });
                group.projects.push(project);
            }
        }
        groups.into_values().collect()
    }
}

impl<'a> Project<'a> {
    /// The [`Group::path`] of each group that it is in.
    pub fn groups(&self) -> &'a [String] {
        &self.entry.source.groups
    }

    /// The file that was named to configure it.
    pub fn configuration(&self) -> Option<&'a Path> {
        Some(&*self.entry.source.configuration).filter(|file| file.file_name().is_some())
    }

    /// The description from the configuration.
    pub fn description(&self) -> Option<&'a str> {
        self.entry.source.description.as_deref()
    }
}
