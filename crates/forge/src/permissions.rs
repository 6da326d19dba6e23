//! Who someone is at a site, and what they may read there. Both are asked with their own token.

use std::collections::HashSet;

use serde_json::Value;

use crate::api::{Api, malformed};
use crate::repository::is_open_to_non_members;
use crate::{Kind, Result, Site};

/// Someone who has an account at a site.
pub struct User {
    /// Unlike the name, it is never reused.
    pub id: u64,
    /// The name that they sign in with.
    pub login: String,
}

impl Site {
    /// The OAuth endpoints for authorization and for tokens.
    pub fn oauth_endpoints(&self) -> [String; 2] {
        let paths = match self.kind {
            Kind::GitHub | Kind::Gitea => ["/login/oauth/authorize", "/login/oauth/access_token"],
            Kind::GitLab => ["/oauth/authorize", "/oauth/token"],
        };
        paths.map(|path| self.address(path))
    }

    /// The least that lets a user's repositories be listed.
    pub fn oauth_scope(&self) -> &'static str {
        match self.kind {
            Kind::GitHub => "repo",
            Kind::GitLab => "read_api",
            Kind::Gitea => "read:user read:repository",
        }
    }

    /// The owner of `token`.
    pub fn user(&self, token: &str) -> Result<User> {
        let row = Api::new(self, Some(token)).get("/user")?.unwrap_or_default();
        let login = row["login"].as_str().or(row["username"].as_str());
        let user =
            row["id"].as_u64().zip(login).map(|(id, login)| User { id, login: login.to_owned() });
        user.ok_or_else(|| malformed(&self.api_root()))
    }

    /// The ids of the repositories whose code the owner of `token` may read. Those that are
    /// [public](crate::Repository::is_public) may be missing.
    pub fn readable(&self, token: &str) -> Result<HashSet<u64>> {
        let api = Api::new(self, Some(token));
        let kept = |path: &str, keep: fn(&Value) -> bool| -> Result<Vec<u64>> {
            let rows = api.required_list(path)?;
            Ok(rows.iter().filter(|row| keep(row)).filter_map(|row| row["id"].as_u64()).collect())
        };
        let may_pull = |row: &Value| row["permissions"]["pull"] == true;
        let ids = match self.kind {
            Kind::GitHub => kept("/user/repos?sort=created", may_pull)?,
            Kind::Gitea => kept("/repos/search?sort=id", may_pull)?,
            // Level 20 is a reporter. A guest sees a private project, and not its code.
            Kind::GitLab => [
                kept("/projects?min_access_level=20&order_by=id", |row| {
                    row["repository_access_level"] != "disabled"
                })?,
                kept("/projects?visibility=internal&order_by=id", is_open_to_non_members)?,
            ]
            .concat(),
        };
        Ok(ids.into_iter().collect())
    }
}
