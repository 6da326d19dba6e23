//! Ruling out the projects whose commits lack the words of `hist:`, without opening their files.

use srcdex_reader::Result;
use srcdex_store::history::{History, ProjectFilters, ProjectHistory, TermHash};

use crate::HistoryPredicate;

/// Opening the commits of fewer projects costs less than loading every filter.
const MIN_PROJECTS: usize = 32;

#[derive(Default)]
pub(super) struct Prefilter<'a> {
    /// For each predicate, the terms that it needs.
    required: Vec<Vec<TermHash>>,
    /// The catalog's projects from the one that was last asked about, and their filters.
    projects: &'a [ProjectHistory],
    filters: &'a [Option<ProjectFilters>],
    pub has_skipped_commits: bool,
}

impl<'a> Prefilter<'a> {
    /// For a search of `project_count` projects.
    pub fn new(
        history: &'a History,
        predicates: &[HistoryPredicate],
        project_count: usize,
    ) -> Result<Self> {
        let required = Vec::from_iter(predicates.iter().map(HistoryPredicate::required_terms));
        if project_count < MIN_PROJECTS || required.iter().any(Vec::is_empty) {
            return Ok(Prefilter::default());
        }
        let projects = &history.catalog()?.projects;
        Ok(Prefilter {
            required,
            projects,
            filters: history.term_filters()?,
            has_skipped_commits: false,
        })
    }

    /// Whether no predicate matches a commit of the project. Ask in the order of the names.
    pub fn rules_out(&mut self, name: &str) -> bool {
        let passed = self.projects.iter().take_while(|project| &*project.name < name).count();
        self.projects = &self.projects[passed..];
        self.filters = &self.filters[passed..];
        let (Some(project), Some(Some(filters))) = (self.projects.first(), self.filters.first())
        else {
            return false;
        };
        let may_match = filters.iter().flat_map(|files| files.iter()).any(|filter| {
            self.required.iter().any(|terms| terms.iter().all(|&term| filter.may_have(term)))
        });
        let is_ruled_out = !may_match && project.name == name;
        self.has_skipped_commits |= is_ruled_out && !filters.is_empty();
        is_ruled_out
    }
}
