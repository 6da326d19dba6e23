//! The first page: the form, and the projects.

use askama::Template;
use axum::response::Response;
use srcdex_engine::history::HistoryStatus;
use srcdex_engine::{Index, Project};

use super::form::SearchForm;
use super::frame::Frame;
use super::help::{Example, FIRST_EXAMPLES, examples};
use super::html::icon;
use super::place::Place;
use super::units::Count;
use super::{PageRequest, render};
use crate::messages::Message;
use crate::search::SearchRequest;
use crate::{Address, Result};

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    frame: Frame,
    form: SearchForm,
    projects: Vec<ProjectRow<'a>>,
    examples: Vec<Example>,
}

struct ProjectRow<'a> {
    project: Project<'a>,
    place: Place,
    files: Count,
    commits: Count,
    messages: Vec<Message>,
}

impl HomePage<'_> {
    fn has_remarks(&self) -> bool {
        self.projects.iter().any(|ProjectRow { project, .. }| {
            project.description().is_some() || !project.groups().is_empty()
        })
    }
}

pub fn page(request: &PageRequest, index: &Index) -> Result<Response> {
    let mut projects = Vec::new();
    for project in index.projects() {
        let commits = match index.history_status(project)? {
            HistoryStatus::Repositories(all) => all.iter().map(|own| own.commits).sum(),
            _ => 0,
        };
        let mut own = Frame { announcements: Vec::new(), ..Frame::new(&request.view, "") };
        own.announce(&request.view, project);
        projects.push(ProjectRow {
            project,
            place: request.place_of(Address::new(project.name(), b"")),
            files: Count::of(project.file_count()),
            commits: Count::of(commits),
            messages: own.announcements,
        });
    }
    render(&HomePage {
        frame: Frame::new(&request.view, "Search – srcdex"),
        form: SearchForm::new(
            index,
            &SearchRequest::from_params(&request.params)?,
            &request.params,
        )?,
        projects,
        examples: examples(&request.view.base, FIRST_EXAMPLES),
    })
}
