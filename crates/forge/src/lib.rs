//! GitHub, GitLab and Gitea: which repositories a site has, and which of them someone may read.
//!
//! Every request is blocking. A token goes only to the site that it was configured for.

mod api;
pub mod http;
mod listing;
mod permissions;
mod repository;
pub mod webhook;

use serde::Deserialize;
pub use url::Url;

pub use self::listing::Listing;
pub use self::permissions::User;
pub use self::repository::Repository;

/// The result of a request to a forge.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a request failed. No message holds a secret.
#[derive(Debug)]
pub enum Error {
    /// The forge does not accept the token.
    Unauthorized(String),
    /// Anything else, which may pass.
    Other(String),
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Error::Unauthorized(message) | Error::Other(message)) = self;
        out.write_str(message)
    }
}

/// The software that a site runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Kind {
    GitHub,
    GitLab,
    #[serde(alias = "forgejo")]
    Gitea,
}

/// One forge.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Site {
    pub kind: Kind,
    /// Where browsers reach it.
    pub url: Url,
}

impl Site {
    /// The absolute address of one of its paths, which is empty or starts with a slash.
    pub fn address(&self, path: &str) -> String {
        format!("{}{path}", self.url.as_str().trim_end_matches('/'))
    }

    fn api_root(&self) -> String {
        match (self.kind, self.url.host_str().unwrap_or_default()) {
            (Kind::GitHub, host) if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            (Kind::GitHub, _) => self.address("/api/v3"),
            (Kind::GitLab, _) => self.address("/api/v4"),
            (Kind::Gitea, _) => self.address("/api/v1"),
        }
    }

    /// Tells it from other sites, in the names of files.
    pub fn key(&self) -> String {
        blake3::hash(self.address("").as_bytes()).to_hex()[..12].to_owned()
    }

    /// Tells one of its repositories from all others, whatever that is called.
    pub fn repository_key(&self, id: u64) -> String {
        format!("{}-{id}", self.key())
    }

    /// Where git fetches a repository. It is never taken from an answer, since it has the token.
    pub fn clone_url(&self, repository: &Repository, token: Option<&str>) -> String {
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(format!("{}.git", repository.name).split('/'));
        }
        if token.is_some() {
            let user = if self.kind == Kind::GitHub { "x-access-token" } else { "oauth2" };
            // Both fail only for an address without a host.
            let _ = url.set_username(user).and(url.set_password(token));
        }
        url.into()
    }

    /// What comes before a commit and a path, in the address of a file's page.
    pub fn files_url(&self, repository: &Repository) -> String {
        let route = match self.kind {
            Kind::GitHub => "blob",
            Kind::GitLab => "-/blob",
            Kind::Gitea => "src/commit",
        };
        self.address(&format!("/{}/{route}", repository.name))
    }
}
