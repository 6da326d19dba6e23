//! A repository, whichever forge describes it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Kind;

/// One repository of a site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Repository {
    /// It survives a rename, and is never reused.
    pub id: u64,
    /// `owner/repo`. On GitLab, the owner may have several parts.
    pub name: String,
    pub description: Option<String>,
    pub is_fork: bool,
    pub is_archived: bool,
    /// Whether everyone who can sign in may read its code.
    pub is_public: bool,
    /// Whether it has no code to fetch.
    pub is_empty: bool,
    /// It changes with most pushes.
    pub pushed: String,
}

impl Repository {
    /// None if `row` lacks an id, or a name that is safe in an address.
    pub(crate) fn parse(kind: Kind, row: &Value) -> Option<Repository> {
        let text = |key: &str| row[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let name = text(if kind == Kind::GitLab { "path_with_namespace" } else { "full_name" })?;
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c))
        };
        let (is_public, is_empty, pushed) = match kind {
            Kind::GitHub => (row["private"] == false, row["disabled"] == true, "pushed_at"),
            Kind::GitLab => (
                row["visibility"] == "public" && is_open_to_non_members(row),
                row["empty_repo"] == true || row["repository_access_level"] == "disabled",
                "last_activity_at",
            ),
            // Gitea has restricted users, who may not read even what is public.
            Kind::Gitea => (false, row["empty"] == true, "updated_at"),
        };
        Some(Repository {
            id: row["id"].as_u64()?,
            name: name.split('/').all(is_plain).then_some(name.clone())?,
            description: text("description"),
            is_fork: row["fork"] == true || row["forked_from_project"].is_object(),
            is_archived: row["archived"] == true,
            is_public,
            is_empty,
            pushed: text(pushed).unwrap_or_default(),
        })
    }

    /// Whether one of `owners` has it, or there are none. A group's subgroups count.
    pub(crate) fn belongs_to(&self, owners: &[String]) -> bool {
        let name = self.name.to_lowercase();
        owners.is_empty()
            || owners.iter().any(|owner| name.starts_with(&(owner.to_lowercase() + "/")))
    }
}

/// A project of GitLab that all can see may still keep its code to its members.
pub(crate) fn is_open_to_non_members(row: &Value) -> bool {
    row["repository_access_level"] == "enabled"
}
