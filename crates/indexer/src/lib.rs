//! Writing an index: from options and configuration to a [`Plan`], and from that to updates.
//!
//! [`update`] runs one [`Update`]: it fetches mirrors, indexes code, merges segments and stores
//! history. A [`Watch`] does so whenever something changes, and [`on_demand`] for a query.
//! Nothing here prints: it returns
//! what happened, or logs it through `tracing`.

pub mod configuration;
pub mod forges;
mod history;
mod location;
mod manifests;
mod mirrors;
pub mod on_demand;
mod plan;
mod remote_url;
pub mod shards;
mod submodules;
mod update;
mod verify;
mod watch;

pub use history::HistorySummary;
pub use location::Location;
pub use plan::{Indexing, Plan, add_secret_files, is_in_project};
pub use update::{
    Cause, Progress, ProjectSummary, RevisionSummary, Update, UpdateSummary, indexed_projects,
    update,
};
pub use verify::{Verification, verify};
pub use watch::{Health, Watch, WatchEvent};
