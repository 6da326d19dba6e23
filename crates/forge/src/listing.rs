//! The list of a site's repositories, and its copy on the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded::byte_serialize;

use crate::api::{Api, malformed};
use crate::{Error, Kind, Repository, Result, Site};

/// All that a site has of some owners.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Listing {
    /// With none, it has all that the token may see.
    pub owners: Vec<String>,
    /// Ascending by id.
    pub repositories: Vec<Repository>,
}

impl Listing {
    /// Asks the site. A repository of `previous` is left out only once the site confirms that, since
    /// pages shift while they are read.
    pub fn fetch(
        site: &Site,
        token: Option<&str>,
        owners: &[String],
        previous: &Listing,
    ) -> Result<Listing> {
        let api = Api::new(site, token);
        let mut rows = Vec::new();
        if owners.is_empty() || site.kind == Kind::Gitea {
            rows = api.required_list(match site.kind {
                Kind::GitHub => "/user/repos?sort=created",
                Kind::GitLab => "/projects?pagination=keyset&order_by=id&sort=asc",
                Kind::Gitea => "/repos/search?sort=id",
            })?;
        } else {
            for owner in owners {
                rows.extend(rows_of(&api, owner, token.is_some())?);
            }
        }
        let parse = |row: &Value| Repository::parse(site.kind, row);
        let mut by_id: BTreeMap<u64, Repository> =
            rows.iter().filter_map(parse).map(|repository| (repository.id, repository)).collect();
        if by_id.is_empty() && !rows.is_empty() {
            return Err(malformed(&site.api_root()));
        }
        let route = if site.kind == Kind::GitLab { "projects" } else { "repositories" };
        for &Repository { id, .. } in
            previous.repositories.iter().filter(|old| old.belongs_to(owners))
        {
            if !by_id.contains_key(&id) {
                let row = api.get(&format!("/{route}/{id}"))?;
                by_id.extend(row.as_ref().and_then(parse).map(|repository| (id, repository)));
            }
        }
        let wanted = by_id.into_values().filter(|repository| repository.belongs_to(owners));
        Ok(Listing { owners: owners.to_vec(), repositories: wanted.collect() })
    }

    /// The file in `folder` that holds the listing of `site`. It is written only when that changes.
    pub fn file(folder: &Path, site: &Site) -> PathBuf {
        folder.join(site.key() + ".json")
    }

    /// The file whose time is that at which the last good listing began.
    fn clock(folder: &Path, site: &Site) -> PathBuf {
        folder.join(site.key() + ".listed")
    }

    /// None if it was never saved, or is damaged.
    pub fn read(folder: &Path, site: &Site) -> Option<Listing> {
        serde_json::from_slice(&fs::read(Listing::file(folder, site)).ok()?).ok()
    }

    /// For how long the saved listing has not been confirmed.
    pub fn age(folder: &Path, site: &Site) -> Option<Duration> {
        Listing::clock(folder, site).metadata().ok()?.modified().ok()?.elapsed().ok()
    }

    /// Saves it as the state of the site at `started`.
    pub fn save(&self, folder: &Path, site: &Site, started: SystemTime) -> io::Result<()> {
        let bytes = serde_json::to_vec(self)?;
        let file = Listing::file(folder, site);
        if fs::read(&file).ok().as_ref() != Some(&bytes) {
            let staged = tempfile::NamedTempFile::new_in(folder)?;
            fs::write(&staged, bytes)?;
            staged.as_file().sync_all()?;
            staged.persist(file)?;
        }
        fs::File::create(Listing::clock(folder, site))?.set_modified(started)
    }
}

/// The repositories of an organisation, a group or a user.
fn rows_of(api: &Api<'_>, owner: &str, has_token: bool) -> Result<Vec<Value>> {
    let name: String = byte_serialize(owner.as_bytes()).collect();
    let is_github = api.site.kind == Kind::GitHub;
    let [of_group, of_user] = match is_github {
        true => [format!("/orgs/{name}/repos?type=all"), format!("/users/{name}/repos?type=owner")],
        false => [
            format!("/groups/{name}/projects?include_subgroups=true&with_shared=false&order_by=id"),
            format!("/users/{name}/projects?order_by=id"),
        ],
    };
    if let Some(rows) = api.list(&of_group)? {
        return Ok(rows);
    }
    let unknown = || Error::Other(format!("{} has no owner `{owner}`", api.site.address("")));
    let mut rows = api.list(&of_user)?.ok_or_else(unknown)?;
    // GitHub lists only the public repositories of a user.
    if is_github && has_token {
        rows.extend(api.required_list("/user/repos?sort=created")?);
    }
    Ok(rows)
}
