//! Fetching a mirror's submodules.
//!
//! Whoever may push chooses their URLs. With our credentials, or from our place in the network,
//! such a URL could copy a private repository into a project that they may read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use srcdex_reader::{Error, HEAD, Result, RevisionPattern};
use srcdex_vcs::{MAX_SUBMODULE_DEPTH, MirrorRequest, ObjectId, Submodule, submodule_mirror};

use crate::mirrors::without_credentials;
use crate::remote_url::{is_local, is_plain, resolve, site_of};
use crate::update::matching_revisions;

/// For one project.
const MAX_FETCHES: usize = 1000;
/// Marks a copy that was fetched with credentials.
const TRUSTED_MARK: &str = "srcdex-trusted";

/// Which submodules of a mirror are fetched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SubmodulePolicy {
    /// Those below one of these URLs are fetched with credentials. Others only from the mirror's own
    /// site, and as a stranger.
    pub trusted_urls: Vec<String>,
    /// Whether a mirror of a folder may have other folders as submodules.
    pub trusts_folders: bool,
    /// The globs of the indexed revisions, whose submodules count beside those of the head.
    pub revisions: Vec<String>,
}

pub struct SubmoduleFetch<'a> {
    policy: &'a SubmodulePolicy,
    /// That of the project, with its credentials.
    url: &'a str,
    timeout: Duration,
    fetches: usize,
    problems: Vec<String>,
}

impl<'a> SubmoduleFetch<'a> {
    /// Fetches into the mirror of `url` at `root`, and says why each other submodule is missing.
    pub fn run(
        policy: &'a SubmodulePolicy,
        url: &'a str,
        timeout: Duration,
        root: &Path,
    ) -> Vec<String> {
        let mut fetch = SubmoduleFetch { policy, url, timeout, fetches: 0, problems: Vec::new() };
        let outcome = fetch.commits(root).and_then(|commits| fetch.below(root, url, &commits, 1));
        fetch.problems.extend(outcome.err().map(|error| error.to_string()));
        fetch.problems
    }

    /// The indexed commits, the newest first.
    fn commits(&self, root: &Path) -> Result<Vec<ObjectId>> {
        let Some(repository) = srcdex_vcs::open(root)? else { return Ok(Vec::new()) };
        let mut commits = Vec::from_iter(repository.head()?);
        let globs = self.policy.revisions.iter().filter(|glob| *glob != HEAD);
        let patterns = globs.map(|glob| RevisionPattern::new(glob)).collect::<Result<Vec<_>>>()?;
        if !patterns.is_empty() {
            let revisions = matching_revisions(&*repository, &patterns)?;
            commits.extend(revisions.iter().rev().map(|revision| revision.commit));
        }
        commits.dedup();
        Ok(commits)
    }

    fn below(&mut self, root: &Path, url: &str, commits: &[ObjectId], depth: usize) -> Result<()> {
        let Some(repository) = srcdex_vcs::open(root)? else { return Ok(()) };
        // By name, with the newest commit that declares each.
        let mut declared = BTreeMap::<String, (Submodule, ObjectId)>::new();
        for &commit in commits {
            for submodule in repository.submodules(commit)? {
                declared.entry(submodule.name.clone()).or_insert((submodule, commit));
            }
        }
        let mut kept = BTreeSet::new();
        for (submodule, commit) in declared.into_values() {
            let path = String::from_utf8_lossy(&submodule.path).into_owned();
            let Ok(Some(link)) = repository.entry(commit, &submodule.path) else { continue };
            let (inner_url, is_anonymous) = match self.access(url, &submodule.url) {
                Ok(access) => access,
                Err(reason) => {
                    self.problems.push(format!("submodule {path:?} is not fetched: {reason}"));
                    continue;
                }
            };
            let folder = submodule_mirror(root, &submodule);
            let mark = folder.join(TRUSTED_MARK);
            if is_anonymous && mark.exists() {
                fs::remove_dir_all(&folder).map_err(|error| Error::History(error.to_string()))?;
            }
            let request = MirrorRequest {
                url: &inner_url,
                timeout: self.timeout,
                head: None,
                trust: if is_anonymous {
                    srcdex_vcs::Trust::Anonymous
                } else {
                    srcdex_vcs::Trust::Listed
                },
            };
            if let Err(error) = srcdex_vcs::mirror(request, &folder) {
                let advice = if is_anonymous {
                    "; if it needs credentials, add it to `submodule_urls`"
                } else {
                    ""
                };
                self.problems.push(format!("submodule {path:?}: {error}{advice}"));
            }
            if !is_anonymous && folder.exists() {
                fs::write(mark, "").map_err(|error| Error::History(error.to_string()))?;
            }
            if depth < MAX_SUBMODULE_DEPTH && folder.exists() {
                self.below(&folder, &inner_url, &[link.id], depth + 1)?;
            }
            kept.insert(folder);
        }
        // What is no longer trusted must leave the index too.
        let copies = repository.submodule_storages().into_iter().map(|name| root.join(name));
        for copy in copies.filter(|copy| !kept.iter().any(|folder| copy.starts_with(folder))) {
            let _ = fs::remove_dir_all(copy);
        }
        Ok(())
    }

    /// The URL to fetch, and whether as a stranger.
    fn access(
        &mut self,
        parent: &str,
        declared: &str,
    ) -> std::result::Result<(String, bool), String> {
        self.fetches += 1;
        if self.fetches > MAX_FETCHES {
            return Err(format!("there are over {MAX_FETCHES}"));
        }
        let url = resolve(&without_credentials(parent), declared).filter(|url| is_plain(url));
        let url = without_credentials(&url.ok_or("its URL is malformed")?);
        let is_below = |trusted: &String| {
            let rest = url.strip_prefix(trusted.trim_end_matches('/'));
            rest.is_some_and(|rest| {
                rest.is_empty() || rest.starts_with('/') || trusted.ends_with(':')
            })
        };
        let is_same_site = site_of(&url) == site_of(self.url);
        if self.policy.trusted_urls.iter().any(is_below) {
            return Ok((crate::remote_url::with_user_of(&url, [declared, self.url]), false));
        }
        match (is_same_site, is_local(&url)) {
            (true, true) if self.policy.trusts_folders => Ok((url, false)),
            (true, false) => Ok((url, true)),
            _ => Err(format!("{url} is not below any of `submodule_urls`")),
        }
    }
}
