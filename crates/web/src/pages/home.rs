//! The first page: the form, and the projects.

use askama::Template;
use axum::response::Response;
use srcdex_api::status::{ProjectInfo, ProjectStatus};
use srcdex_api::{ProjectPath, Service};

use super::form::{MAX_LISTED_PROJECTS, SearchForm, Section};
use super::frame::Frame;
use super::help::FIRST_EXAMPLES;
use super::html::icon;
use super::place::PageTarget;
use super::project_list::ProjectList;
use super::units::Count;
use super::{PageRequest, render};
use crate::messages::Message;
use crate::{Result, search};

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    frame: Frame,
    form: SearchForm,
    list: ProjectList,
    projects: Vec<ProjectRow>,
}

struct ProjectRow {
    project: ProjectInfo,
    place: PageTarget,
    files: Count,
    commits: Count,
    messages: Vec<Message>,
}

impl HomePage {
    fn has_remarks(&self) -> bool {
        self.projects.iter().any(|ProjectRow { project, .. }| {
            project.description.is_some() || !project.groups.is_empty()
        })
    }
}

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let list = ProjectList::read(request, service, MAX_LISTED_PROJECTS)?;
    let statuses = list.statuses(service, false)?;
    let rows = statuses.into_iter().map(|ProjectStatus { project, history, .. }| ProjectRow {
        place: request.place_of(ProjectPath::new(&project.name, b"")),
        files: Count::of(project.files),
        commits: Count::of(
            history.repositories().iter().map(|repository| repository.commits).sum(),
        ),
        messages: request.view.site.messages.about(&project),
        project,
    });
    let search = search::parse_request(&request.params)?;
    render(&HomePage {
        frame: Frame::new(&request.view, "Search – srcdex"),
        form: SearchForm::new(service, &list.found, &search, &request.params)?,
        list,
        projects: rows.collect(),
    })
}
