//! What administrators and webhooks ask for. A job is an object in `jobs/pending` until its outcome is
//! in `jobs/done`, so none is lost with NATS. The indexers see those, and queue their shards.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use srcdex_api::host::{JobKind, JobState};

use crate::Cluster;
use crate::storage::{decode, encode};

pub const PENDING: &str = "jobs/pending";
pub const DONE: &str = "jobs/done";

#[derive(Clone, Serialize, Deserialize)]
pub enum Job {
    Project {
        kind: JobKind,
        name: String,
    },
    /// A forge's list of repositories may have changed.
    ListForges,
}

impl Cluster {
    /// Returns its id. Ids sort by time.
    pub(crate) fn submit(&self, job: &Job) -> Result<String> {
        let random = uuid::Uuid::new_v4().simple().to_string();
        let id = format!("{:016x}-{}", jiff::Timestamp::now().as_microsecond(), &random[..16]);
        self.bucket.put(&format!("{PENDING}/{id}"), encode(job)?)?;
        self.bus.announce_change(PENDING);
        Ok(id)
    }

    /// None unless it still waits.
    pub(crate) fn pending_job(&self, id: &str) -> Result<Option<Job>> {
        let name = format!("{PENDING}/{id}");
        self.bucket.get(&name)?.map(|object| decode(&name, &object)).transpose()
    }

    /// None if there is no such job.
    pub(crate) fn job_state(&self, id: &str) -> Result<Option<JobState>> {
        if !id.chars().all(|c| c.is_ascii_hexdigit() || c == '-') {
            return Ok(None);
        }
        // In this order, since a job is done before it stops being pending.
        if self.pending_job(id)?.is_some() {
            return Ok(Some(JobState::Pending));
        }
        let name = format!("{DONE}/{id}");
        self.bucket.get(&name)?.map(|object| decode(&name, &object)).transpose()
    }

    pub(crate) fn finish_job(&self, id: &str, state: &JobState) -> Result<()> {
        self.bucket.put(&format!("{DONE}/{id}"), encode(state)?)?;
        self.bucket.delete(&format!("{PENDING}/{id}"))?;
        self.bus.announce_change(PENDING);
        Ok(())
    }
}
