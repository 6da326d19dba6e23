//! `status`

use axum::Json;
use serde::Serialize;
use srcdex_engine::{Failure, Index, Phase, Project};
use utoipa::ToSchema;

use crate::indexing::Running;
use crate::{Error, Result, View};

/// The state of the server.
#[derive(Serialize, ToSchema)]
pub struct Status {
    version: &'static str,
    /// Whether there is an index to answer from.
    ready: bool,
    /// The update that is under way.
    indexing: Option<Indexing>,
    /// Why the index or some of its projects are not up to date, for as long as that lasts.
    error: Option<String>,
    projects: Vec<ProjectStatus>,
    /// The projects whose last update failed. Some may never have been indexed.
    failures: Vec<ProjectFailure>,
}

#[derive(Serialize, ToSchema)]
struct ProjectFailure {
    project: String,
    reason: String,
}

#[derive(Serialize, ToSchema)]
struct Indexing {
    /// listing, indexing, publishing, merging or history. In the last two the code is served.
    phase: &'static str,
    /// The files that were found so far.
    files: u64,
    /// The bytes of this phase that are done, or for history the commits.
    done: u64,
    /// All of them; 0 if that is unknown.
    total: u64,
}

#[derive(Serialize, ToSchema)]
struct ProjectStatus {
    name: String,
    description: Option<String>,
    groups: Vec<String>,
    files: usize,
    /// When it was last compared with its source, in RFC 3339.
    checked: String,
    /// The branches and tags that are indexed.
    revisions: Vec<Revision>,
}

#[derive(Serialize, ToSchema)]
struct Revision {
    name: String,
    commit: String,
    tag: bool,
}

/// Lists the projects, and tells what the indexer is doing. It answers before there is an index.
#[utoipa::path(
    get,
    path = "/status",
    responses((status = 200, body = Status), (status = "default", body = Error))
)]
pub async fn status(view: View) -> Result<Json<Status>> {
    let indexing = view.indexing();
    let ready = view.index().is_ok();
    let all = |index: &Index| index.projects().map(project).collect();
    let failures = view.failures();
    let of_projects = crate::indexing::describe(&failures);
    let failure = |Failure { project, reason }| ProjectFailure { project, reason };
    Ok(Json(Status {
        version: env!("CARGO_PKG_VERSION"),
        ready,
        indexing: indexing.running.map(Indexing::from),
        error: (view.failure().map(str::to_owned))
            .or(indexing.health.stalled)
            .or(indexing.health.misconfigured)
            .or(of_projects),
        failures: failures.into_iter().map(failure).collect(),
        projects: if ready { view.run(all).await? } else { Vec::new() },
    }))
}

fn project(project: Project<'_>) -> Result<ProjectStatus> {
    let revisions = project.revisions()?.iter().map(|own| Revision {
        name: own.name.clone(),
        commit: own.commit.to_string(),
        tag: own.is_tag(),
    });
    Ok(ProjectStatus {
        name: project.name().to_owned(),
        description: project.description().map(str::to_owned),
        groups: project.groups().to_vec(),
        files: project.file_count(),
        checked: project.checked_at().to_string(),
        revisions: revisions.collect(),
    })
}

impl From<Running> for Indexing {
    fn from(Running { phase, files, done, total }: Running) -> Indexing {
        let phase = match phase {
            Phase::Listing => "listing",
            Phase::Indexing => "indexing",
            Phase::Publishing => "publishing",
            Phase::Merging => "merging",
            Phase::History => "history",
        };
        Indexing { phase, files, done, total }
    }
}
