//! The rules, and what they grant to someone.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use srcdex_api::host::{Grant, Source};

use crate::Proxy;
use crate::oidc::Oidc;

/// Among a rule's projects, it stands for all that there are or will be.
pub const EVERY_PROJECT: &str = "*";

/// Someone who has signed in, or bears a token.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Identity {
    /// The key of their account at the forge, if its permissions are theirs.
    pub forge_user: Option<String>,
    /// None for a token that acts as no user.
    pub user: Option<String>,
    /// Groups of people, not of projects.
    pub groups: Vec<String>,
}

/// Some projects, and who may read them. Names are compared exactly.
#[allow(missing_docs, reason = "the names say it")]
pub struct Rule {
    /// Names, or [`EVERY_PROJECT`].
    pub projects: Vec<String>,
    pub users: Vec<String>,
    pub groups: Vec<String>,
    /// Anyone with an [`Identity`].
    pub signed_in: bool,
    /// Anyone at all.
    pub anonymous: bool,
}

/// How people prove who they are, and what each may read.
pub struct Policy {
    /// A project is readable if any rule allows it.
    pub rules: Vec<Rule>,
    /// Sign-in at a provider or a forge.
    pub oidc: Option<Arc<Oidc>>,
    /// Sign-in at a proxy.
    pub proxy: Option<Proxy>,
    /// The file of tokens.
    pub tokens: Option<PathBuf>,
    /// What the projects' names stand for, if the rules' file says.
    pub sources: BTreeMap<String, Source>,
}

impl Rule {
    fn admits(&self, identity: Option<&Identity>) -> bool {
        self.anonymous
            || identity.is_some_and(|identity| {
                self.signed_in
                    || identity.user.as_ref().is_some_and(|user| self.users.contains(user))
                    || identity.groups.iter().any(|group| self.groups.contains(group))
            })
    }
}

impl Policy {
    /// What `identity` may read. None is someone who has not signed in.
    pub fn grant(&self, identity: Option<&Identity>) -> Grant {
        let rules = self.rules.iter().filter(|rule| rule.admits(identity));
        let names = rules.flat_map(|rule| &rule.projects);
        if names.clone().any(|name| name == EVERY_PROJECT) {
            return Grant::AllProjects;
        }
        let projects = names.map(|name| (name.clone(), self.sources.get(name).cloned()));
        Grant::Projects(Arc::new(projects.collect()))
    }

    /// The files that hold its secrets, which must never be indexed.
    pub fn secret_files(&self) -> Vec<PathBuf> {
        let temporary = self.tokens.as_deref().map(crate::tokens::temporary_path);
        let client_secret = self.oidc.as_ref().and_then(|oidc| oidc.client_secret_file.clone());
        [self.tokens.clone(), temporary, client_secret].into_iter().flatten().collect()
    }

    /// Whether a rule names `project`.
    pub fn names(&self, project: &str) -> bool {
        self.rules.iter().flat_map(|rule| &rule.projects).any(|name| name == project)
    }

    /// Whether anything can be read without signing in.
    pub fn admits_anonymous(&self) -> bool {
        self.rules.iter().any(|rule| rule.anonymous)
    }
}
