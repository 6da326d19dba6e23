//! `status`

use axum::Json;
use serde::Serialize;
use srcdex_api::Failure;
use srcdex_api::host::{Phase, ShardStatus, UpdateProgress};
use srcdex_api::status::{self, StatusRequest};
use utoipa::ToSchema;

use crate::view::Workload;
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
    /// A cluster's shards, for those who may read all projects. Otherwise it is empty.
    shards: Vec<Shard>,
}

#[derive(Serialize, ToSchema)]
struct Shard {
    number: u32,
    pool: String,
    projects: usize,
    bytes: u64,
    generation: u64,
    /// When its projects were last compared with their sources, in RFC 3339.
    checked: String,
    copies: Vec<ShardCopy>,
}

#[derive(Serialize, ToSchema)]
struct ShardCopy {
    searcher: String,
    pool: String,
    generation: u64,
}

impl From<ShardStatus> for Shard {
    fn from(
        ShardStatus { number, pool, projects, bytes, generation, checked_at, copies }: ShardStatus,
    ) -> Shard {
        let copies = copies.into_iter().map(|copy| ShardCopy {
            searcher: copy.searcher,
            pool: copy.pool,
            generation: copy.generation,
        });
        Shard {
            number,
            pool,
            projects,
            bytes,
            generation,
            checked: checked_at.to_string(),
            copies: copies.collect(),
        }
    }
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
    let indexer = view.indexer_status();
    let ready = view.service().is_ok();
    let mut projects = Vec::new();
    let mut failures = indexer.failures;
    if ready {
        let status = view
            .run(Workload::Read, |service| Ok(service.status(&StatusRequest::default())?))
            .await?;
        projects.extend(status.projects.into_iter().map(ProjectStatus::from));
        failures = status.failures;
    }
    let error = indexer.open_error.or(indexer.stalled).or(indexer.misconfigured);
    let failure = |Failure { project, reason }| ProjectFailure { project, reason };
    Ok(Json(Status {
        version: env!("CARGO_PKG_VERSION"),
        ready,
        indexing: indexer.progress.map(Indexing::from),
        error: error.or(Failure::join(&failures)),
        failures: failures.into_iter().map(failure).collect(),
        shards: indexer.shards.into_iter().map(Shard::from).collect(),
        projects,
    }))
}

impl From<status::ProjectStatus> for ProjectStatus {
    fn from(status::ProjectStatus { project, revisions, .. }: status::ProjectStatus) -> Self {
        let revisions = revisions.into_iter().map(|revision| Revision {
            name: revision.name,
            commit: revision.commit.to_string(),
            tag: revision.full_name.starts_with("refs/tags/"),
        });
        ProjectStatus {
            name: project.name,
            description: project.description,
            groups: project.groups,
            files: project.files,
            checked: project.checked_at.to_string(),
            revisions: revisions.collect(),
        }
    }
}

impl From<UpdateProgress> for Indexing {
    fn from(UpdateProgress { phase, files, done, total }: UpdateProgress) -> Indexing {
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
