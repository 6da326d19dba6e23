//! One page of the projects that match a filter.

use srcdex_api::Service;
use srcdex_api::status::{ProjectPage, ProjectQuery, ProjectStatus, StatusRequest};

use super::place::Link;
use super::units::Count;
use super::{PageRequest, paging};
use crate::Result;
use crate::params::MAX_NUMBER;

/// A shorter list has no filter.
const MIN_FILTERED: usize = 20;

/// For `templates/project_filter.html` and `templates/paging.html`.
pub struct ProjectList {
    pub filter: String,
    pub found: ProjectPage,
    pub pages: Vec<Link>,
}

impl ProjectList {
    pub fn read(request: &PageRequest, service: &dyn Service, size: usize) -> Result<ProjectList> {
        let filter = request.params.text("filter")?.unwrap_or_default().to_owned();
        let start = request.params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
        let found =
            service.find_projects(&ProjectQuery { text: filter.clone(), start, limit: size })?;
        let pages = paging::links(request, &request.params, start, size, found.matches);
        Ok(ProjectList { filter, found, pages })
    }

    pub fn has_filter(&self) -> bool {
        self.found.total >= MIN_FILTERED || !self.filter.is_empty()
    }

    pub fn count(&self) -> String {
        Count::of(self.found.matches).with("project")
    }

    pub fn statuses(&self, service: &dyn Service, contents: bool) -> Result<Vec<ProjectStatus>> {
        let Some(scope) = self.found.scope() else { return Ok(Vec::new()) };
        Ok(service.status(&StatusRequest { scope, contents })?.projects)
    }
}
