//! Projects, their repositories and their groups.

use axum::Json;
use serde_json::{Value, json};
use srcdex_engine::history::{HistoryState, HistoryStatus, RepositoryStatus};
use srcdex_engine::{Index, Project};

use super::PathParams;
use crate::search::is_in_group;
use crate::{Address, Error, Params, Result, View};

type List = Result<Json<Vec<String>>>;

fn project<'a>(index: &'a Index, name: &str) -> Result<Project<'a>> {
    Address::new(name, b"").project(index)
}

pub async fn indexed(view: View) -> List {
    Ok(Json(view.index()?.projects().map(|project| project.name().to_owned()).collect()))
}

pub async fn files(view: View, PathParams(name): PathParams<String>) -> List {
    view.run(move |index| {
        let files = project(index, &name)?.files_below(b"")?;
        Ok(Json(files.map(|file| Ok(Address::of(file?).to_string())).collect::<Result<_>>()?))
    })
    .await
}

fn repositories_of(index: &Index, name: &str) -> Result<Vec<RepositoryStatus>> {
    Ok(match index.history_status(project(index, name)?)? {
        HistoryStatus::Repositories(repositories) => repositories,
        HistoryStatus::Off | HistoryStatus::Unknown => Vec::new(),
    })
}

pub async fn repositories(view: View, PathParams(name): PathParams<String>) -> List {
    view.run(move |index| {
        let all = repositories_of(index, &name)?.into_iter();
        Ok(Json(all.map(|own| Address::new(&name, &own.folder).to_string()).collect()))
    })
    .await
}

pub async fn repository_types(view: View, PathParams(name): PathParams<String>) -> List {
    view.run(move |index| {
        Ok(Json(Vec::from_iter(repositories_of(index, &name)?.first().map(|_| "git".to_owned()))))
    })
    .await
}

/// The value of `name` among `known`.
pub(super) fn lookup<const N: usize>(name: &str, known: [(&str, Value); N]) -> Result<Json<Value>> {
    let names = known.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let found = known.into_iter().find(|(own, _)| *own == name).map(|(_, value)| Json(value));
    found.ok_or_else(|| {
        Error::not_found(format!("there is no property `{name}`; there are {names}"))
    })
}

pub async fn property(
    view: View,
    PathParams((owner, name)): PathParams<(String, String)>,
) -> Result<Json<Value>> {
    view.run(move |index| {
        let has_history =
            !matches!(index.history_status(project(index, &owner)?)?, HistoryStatus::Off);
        let known = [
            ("name", json!(owner)),
            ("path", json!(format!("/{owner}"))),
            ("indexed", json!(true)),
            ("historyEnabled", json!(has_history)),
            ("handleRenamedFiles", json!(true)),
            ("mergeCommitsEnabled", json!(true)),
            ("tabSize", json!(0)),
        ];
        lookup(&name, known)
    })
    .await
}

pub async fn repository_property(
    view: View,
    PathParams(name): PathParams<String>,
    params: Params,
) -> Result<Json<Value>> {
    let address = Address::parse(params.required("repository")?.as_bytes())?;
    view.run(move |index| {
        let mut all = repositories_of(index, &address.project)?.into_iter();
        let own = all.find(|own| own.folder == address.path);
        let own = own.ok_or_else(|| Error::not_found(format!("{address} is no repository")))?;
        let known = [
            ("type", json!("git")),
            ("directoryNameRelative", json!(address.to_string())),
            ("working", json!(!matches!(own.state, HistoryState::Failed(_)))),
            ("currentVersion", json!(own.head.map(|head| head.short()))),
            ("historyEnabled", json!(true)),
            ("handleRenamedFiles", json!(true)),
        ];
        lookup(&name, known)
    })
    .await
}

/// OpenGrok's groups go by their own names, however they nest.
pub async fn groups(view: View) -> List {
    let groups = view.index()?.groups().into_iter();
    let mut names: Vec<String> =
        groups.filter_map(|group| group.path.rsplit('/').next()).map(str::to_owned).collect();
    names.sort();
    names.dedup();
    Ok(Json(names))
}

pub async fn members(view: View, PathParams(group): PathParams<String>) -> List {
    let members = view.index()?.projects().filter(|&project| is_in_group(project, &group));
    let names: Vec<String> = members.map(|project| project.name().to_owned()).collect();
    if names.is_empty() {
        return Err(Error::not_found(format!("no group is called `{group}`")));
    }
    Ok(Json(names))
}

/// The index holds only the members, so this is a regex for just those.
pub async fn pattern(view: View, group: PathParams<String>) -> Result<String> {
    let names = members(view, group).await?.0;
    Ok(names.iter().map(|name| regex_syntax::escape(name)).collect::<Vec<_>>().join("|"))
}
