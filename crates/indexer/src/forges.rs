//! Keeping the list of each forge's repositories, which plans are made from.
//!
//! Listings and webhooks only write files into the index's folder. A watch, in this process or
//! another, notices those.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use globset::GlobSet;
use srcdex_forge::{Listing, Repository, Site, webhook};
use srcdex_store::{ForgeOrigin, forges_folder};

use crate::{configuration, mirrors};

/// A forge, and which of its repositories are mirrored.
#[derive(Clone, Debug)]
pub struct Forge {
    pub(crate) site: Site,
    pub(crate) token_file: Option<PathBuf>,
    pub(crate) webhook_secret_file: Option<PathBuf>,
    pub(crate) owners: Vec<String>,
    /// Globs for names. With none, all are wanted.
    pub(crate) wanted: GlobSet,
    pub(crate) skipped: GlobSet,
    pub(crate) has_forks: bool,
    pub(crate) has_archives: bool,
    /// What its projects' names start with: nothing, or a name and a slash.
    pub(crate) prefix: String,
    /// How long a listing stays fresh.
    pub(crate) poll: Duration,
}

fn read_secret(file: &Path) -> Result<String, String> {
    let text = fs::read_to_string(file)
        .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    match text.trim_start_matches('\u{feff}').trim() {
        secret if secret.is_empty() || secret.contains(char::is_control) => {
            Err(format!("{} must hold one secret, on one line", file.display()))
        }
        secret => Ok(secret.to_owned()),
    }
}

impl Forge {
    pub(crate) fn token(&self) -> Result<Option<String>, String> {
        self.token_file.as_deref().map(read_secret).transpose()
    }

    pub(crate) fn wants(&self, repository: &Repository) -> bool {
        (self.wanted.is_empty() || self.wanted.is_match(&repository.name))
            && !self.skipped.is_match(&repository.name)
            && (self.has_forks || !repository.is_fork)
            && (self.has_archives || !repository.is_archived)
            && !repository.is_empty
    }

    /// The file that says why the last listing failed.
    pub(crate) fn error_file(&self, directory: &Path) -> PathBuf {
        forges_folder(directory).join(self.site.key() + ".fault")
    }

    /// The file that a webhook leaves to ask for a listing.
    pub(crate) fn request_file(&self, directory: &Path) -> PathBuf {
        forges_folder(directory).join(self.site.key() + ".due")
    }

    /// The file that holds the `owners` of the last listing.
    fn owners_file(&self, directory: &Path) -> PathBuf {
        forges_folder(directory).join(self.site.key() + ".owners")
    }

    pub(crate) fn is_due(&self, directory: &Path) -> bool {
        Listing::age(&forges_folder(directory), &self.site).is_none_or(|age| age >= self.poll)
            || self.request_file(directory).exists()
            || self.error_file(directory).exists()
            || fs::read_to_string(self.owners_file(directory)).ok() != Some(self.owners.join("\n"))
    }

    /// Lists the repositories. After a failure the last listing stays, with the reason beside it.
    pub(crate) fn list(&self, directory: &Path) {
        let error_file = self.error_file(directory);
        match self.try_to_list(directory) {
            Ok(()) => drop(fs::remove_file(error_file)),
            Err(reason) if fs::read_to_string(&error_file).is_ok_and(|old| old == reason) => {}
            Err(reason) => {
                if fs::write(error_file, &reason).is_err() {
                    tracing::warn!("{reason}");
                }
            }
        }
    }

    fn try_to_list(&self, directory: &Path) -> Result<(), String> {
        let folder = forges_folder(directory);
        let unwritable =
            |error: std::io::Error| format!("cannot write {}: {error}", folder.display());
        srcdex_store::ensure_index(directory).map_err(|error| error.to_string())?;
        fs::create_dir_all(&folder).map_err(unwritable)?;
        // Otherwise an older listing of another process could replace a newer one.
        let lock = fs::File::create(folder.join(self.site.key() + ".lock")).map_err(unwritable)?;
        lock.lock().map_err(unwritable)?;
        let _ = fs::remove_file(self.request_file(directory));
        let started = SystemTime::now();
        let previous = Listing::read(&folder, &self.site).unwrap_or_default();
        let listing = Listing::fetch(&self.site, self.token()?.as_deref(), &self.owners, &previous);
        listing
            .map_err(|error| error.to_string())?
            .save(&folder, &self.site, started)
            .map_err(unwritable)?;
        fs::write(self.owners_file(directory), self.owners.join("\n")).map_err(unwritable)
    }
}

/// Takes a webhook's delivery for the forges of the configuration `file`, and returns whether one
/// of them sent it. `header` gives the value of one of its headers.
pub fn receive_webhook(
    file: &Path,
    directory: &Path,
    header: &dyn Fn(&str) -> Option<String>,
    body: &[u8],
) -> Result<bool, String> {
    let deliveries = read_webhook(file, header, body)?;
    for Delivery { forge, pushed } in &deliveries {
        let mirror = pushed.as_deref().map(ForgeOrigin::mirror_name);
        // Any other event, and a push to what has no mirror yet, may change the list.
        if !mirror.is_some_and(|name| mirrors::mark_pushed(directory, &name)) {
            let requested = fs::create_dir_all(forges_folder(directory))
                .and_then(|()| fs::write(forge.request_file(directory), ""));
            requested.map_err(|error| error.to_string())?;
        }
    }
    Ok(!deliveries.is_empty())
}

/// A webhook that a forge has signed.
pub struct Delivery {
    forge: Forge,
    /// The key of the repository, if the event is a push.
    pub pushed: Option<String>,
}

/// Checks a webhook, and does nothing about it. It is empty unless a forge of `file` sent it.
pub fn read_webhook(
    file: &Path,
    header: &dyn Fn(&str) -> Option<String>,
    body: &[u8],
) -> Result<Vec<Delivery>, String> {
    let mut deliveries = Vec::new();
    for forge in configuration::read(file).map_err(|error| format!("{error:#}"))?.forges {
        let kind = forge.site.kind;
        let Some((file, proof)) =
            forge.webhook_secret_file.as_ref().zip(header(webhook::proof_header(kind)))
        else {
            continue;
        };
        if webhook::is_authentic(kind, &read_secret(file)?, &proof, body) {
            let pushed = webhook::pushed_repository(body).map(|id| forge.site.repository_key(id));
            deliveries.push(Delivery { forge, pushed });
        }
    }
    Ok(deliveries)
}
