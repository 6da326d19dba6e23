//! The rules, and what they grant to someone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use srcdex_engine::{Index, Project};

use crate::Proxy;
use crate::oidc::Oidc;

/// Among a rule's projects, it stands for all that there are or will be.
pub const EVERY_PROJECT: &str = "*";

/// Someone who has signed in, or bears a token.
#[derive(Clone, Debug, Default)]
pub struct Identity {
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
    /// Sign-in at a provider.
    pub oidc: Option<Arc<Oidc>>,
    /// Sign-in at a proxy.
    pub proxy: Option<Proxy>,
    /// The file of tokens.
    pub tokens: Option<PathBuf>,
    /// What the projects' names stand for, if the rules' file says.
    pub sources: BTreeMap<String, Source>,
}

/// Where a project comes from.
pub enum Source {
    /// A path that may contain symbolic links.
    Folder(PathBuf),
    /// A URL without credentials, and a cached flag: whether the mirror has been fetched from it.
    Remote(String, AtomicBool),
}

/// What one reader may read: the listed projects, or all if there is no list.
#[derive(Clone)]
pub struct Grant(Option<AllowList>);

#[derive(Clone)]
struct AllowList {
    policy: Arc<Policy>,
    names: BTreeSet<String>,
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
    pub fn grant(self: &Arc<Self>, identity: Option<&Identity>) -> Grant {
        let rules = self.rules.iter().filter(|rule| rule.admits(identity));
        let names: BTreeSet<String> = rules.flat_map(|rule| &rule.projects).cloned().collect();
        Grant(
            (!names.contains(EVERY_PROJECT)).then(|| AllowList { policy: Arc::clone(self), names }),
        )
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

impl Source {
    /// Rules apply at once, but the index is updated later. Until then a name that was given to
    /// another source still holds the old one's content.
    fn is_indexed_as(&self, project: Project<'_>) -> bool {
        match self {
            Source::Folder(path) => {
                let real = || path.canonicalize().unwrap_or_else(|_| without_dots(path));
                path == project.root() || real() == project.root()
            }
            Source::Remote(url, _) if project.remote() != Some(url) => false,
            Source::Remote(_, is_fetched) => {
                let is_current = is_fetched.load(Relaxed) || !project.mirrors_another();
                is_fetched.store(is_current, Relaxed);
                is_current
            }
        }
    }
}

/// Resolves `..` lexically, for a folder that is missing, as on a disk that is not mounted.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

impl Grant {
    /// Every project.
    pub const ALL: Grant = Grant(None);

    /// Whether it covers all projects, whatever they are. Only then may its holder learn of the
    /// index as a whole.
    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    /// `index`, as if it held only what is granted.
    pub fn narrow(&self, index: &Index) -> Index {
        let Some(AllowList { policy, names }) = &self.0 else { return index.clone() };
        index.permitted(|project| {
            names.contains(project.name())
                && !index.has_reused_name(project)
                && policy
                    .sources
                    .get(project.name())
                    .is_none_or(|source| source.is_indexed_as(project))
        })
    }
}
