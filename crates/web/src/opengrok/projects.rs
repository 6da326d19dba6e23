//! Projects, their repositories and their groups.

use std::collections::BTreeSet;

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use srcdex_api::files::FolderRequest;
use srcdex_api::history::System;
use srcdex_api::status::{HistoryState, HistoryStatus, ProjectInfo, StatusRequest, group_names};
use srcdex_api::{ProjectPath, Scope};

use super::PathParams;
use crate::view::Workload;
use crate::{Error, Params, Result, View};

type List = Result<Json<Vec<String>>>;

pub(super) fn visible_projects(view: &View) -> Result<Vec<ProjectInfo>> {
    Ok(view.service()?.projects(&Scope::default())?.projects)
}

pub async fn indexed(view: View) -> List {
    Ok(Json(visible_projects(&view)?.into_iter().map(|project| project.name).collect()))
}

pub async fn files(view: View, PathParams(name): PathParams<String>) -> List {
    let folder = ProjectPath::new(&name, b"").at(None);
    let request = FolderRequest { folder, recursive: true, ..FolderRequest::default() };
    view.run(Workload::Read, move |service| {
        let files = service.folder(&request)?.entries.into_iter();
        Ok(Json(files.map(|file| ProjectPath::new(&name, &file.name).to_string()).collect()))
    })
    .await
}

async fn history_status(view: &View, project: &str) -> Result<HistoryStatus> {
    let request = StatusRequest { scope: Scope::project(project), contents: false };
    let mut status = view.run(Workload::Read, move |service| Ok(service.status(&request)?)).await?;
    Ok(status.projects.pop().map_or(HistoryStatus::Unknown, |project| project.history))
}

pub async fn repositories(view: View, PathParams(name): PathParams<String>) -> List {
    let history = history_status(&view, &name).await?;
    let folders = history.repositories().iter().map(|repository| &repository.folder);
    Ok(Json(folders.map(|folder| ProjectPath::new(&name, folder).to_string()).collect()))
}

pub async fn repository_types(view: View, PathParams(name): PathParams<String>) -> List {
    let history = history_status(&view, &name).await?;
    let types =
        history.repositories().iter().map(|repository| type_name(repository.system).to_owned());
    Ok(Json(Vec::from_iter(std::collections::BTreeSet::from_iter(types))))
}

fn type_name(system: System) -> &'static str {
    match system {
        System::Git => "git",
        System::Mercurial => "Mercurial",
        System::Subversion => "Subversion",
    }
}

/// The value of the property called `name`. As in OpenGrok, a string has no quotes.
pub(super) fn lookup(name: &str, properties: &[(&str, Value)]) -> Result<Response> {
    let render = |(_, value): &(&str, Value)| match value {
        Value::String(text) => text.clone().into_response(),
        other => Json(other).into_response(),
    };
    let property = properties.iter().find(|(key, _)| *key == name);
    property.map(render).ok_or_else(|| {
        let keys: Vec<_> = properties.iter().map(|(key, _)| *key).collect();
        Error::not_found(format!("there is no property `{name}`; there are {}", keys.join(", ")))
    })
}

pub async fn property(
    view: View,
    PathParams((project, name)): PathParams<(String, String)>,
) -> Result<Response> {
    let has_history = !matches!(history_status(&view, &project).await?, HistoryStatus::Off);
    let properties = [
        ("name", json!(project)),
        ("path", json!(format!("/{project}"))),
        ("indexed", json!(true)),
        ("historyEnabled", json!(has_history)),
        ("handleRenamedFiles", json!(true)),
        ("mergeCommitsEnabled", json!(true)),
        ("tabSize", json!(0)),
    ];
    lookup(&name, &properties)
}

pub async fn repository_property(
    view: View,
    PathParams(name): PathParams<String>,
    params: Params,
) -> Result<Response> {
    let folder = view.address(params.required("repository")?.as_bytes())?;
    let history = history_status(&view, &folder.project).await?;
    let repository =
        history.repositories().iter().find(|repository| repository.folder == folder.path);
    let repository =
        repository.ok_or_else(|| Error::not_found(format!("{folder} is no repository")))?;
    let properties = [
        ("type", json!(type_name(repository.system))),
        ("directoryNameRelative", json!(folder.to_string())),
        ("working", json!(!matches!(repository.state, HistoryState::Failed(_)))),
        ("currentVersion", json!(repository.head.map(|head| head.short()))),
        ("historyEnabled", json!(true)),
        ("handleRenamedFiles", json!(true)),
    ];
    lookup(&name, &properties)
}

/// OpenGrok names a nested group without its parents.
pub async fn groups(view: View) -> List {
    let projects = visible_projects(&view)?;
    let paths = projects.iter().flat_map(|project| &project.groups);
    let names: BTreeSet<&str> = paths.filter_map(|path| path.rsplit('/').next()).collect();
    Ok(Json(names.into_iter().map(str::to_owned).collect()))
}

pub async fn members(view: View, PathParams(group): PathParams<String>) -> List {
    let mut projects = visible_projects(&view)?;
    projects.retain(|project| group_names(&project.groups).any(|name| name == group));
    if projects.is_empty() {
        return Err(Error::not_found(format!("no group is called `{group}`")));
    }
    Ok(Json(projects.into_iter().map(|project| project.name).collect()))
}

/// The index holds only the members, so this is a regex for just those.
pub async fn pattern(view: View, group: PathParams<String>) -> Result<String> {
    let Json(names) = members(view, group).await?;
    Ok(names.iter().map(|name| regex_syntax::escape(name)).collect::<Vec<_>>().join("|"))
}
