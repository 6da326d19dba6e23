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
use super::{Ask, render};
use crate::messages::Message;
use crate::search::SearchRequest;
use crate::{Address, Result};

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage<'a> {
    frame: Frame,
    form: SearchForm,
    projects: Vec<Listed<'a>>,
    examples: Vec<Example>,
}

struct Listed<'a> {
    project: Project<'a>,
    place: Place,
    files: Count,
    commits: Count,
    messages: Vec<Message>,
}

impl HomePage<'_> {
    fn has_remarks(&self) -> bool {
        self.projects.iter().any(|Listed { project, .. }| {
            project.description().is_some() || !project.groups().is_empty()
        })
    }
}

pub fn page(ask: &Ask, index: &Index) -> Result<Response> {
    let mut projects = Vec::new();
    for project in index.projects() {
        let commits = match index.history_status(project)? {
            HistoryStatus::Repositories(all) => all.iter().map(|own| own.commits).sum(),
            _ => 0,
        };
        let mut own = Frame { announcements: Vec::new(), ..Frame::new(&ask.view, "") };
        own.announce(&ask.view, project);
        projects.push(Listed {
            project,
            place: ask.place_of(Address::new(project.name(), b"")),
            files: Count::of(project.file_count()),
            commits: Count::of(commits),
            messages: own.announcements,
        });
    }
    render(&HomePage {
        frame: Frame::new(&ask.view, "Search – srcdex"),
        form: SearchForm::new(index, &SearchRequest::from_params(&ask.params)?, &ask.params)?,
        projects,
        examples: examples(&ask.view.base, FIRST_EXAMPLES),
    })
}
