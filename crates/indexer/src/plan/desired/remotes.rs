//! The projects that are mirrors: listed ones, and those of forges and manifests.

use std::collections::HashSet;
use std::time::Duration;

use srcdex_api::Failure;
use srcdex_forge::Listing;
use srcdex_reader::mirrors::{FETCHED_FILE, was_fetched_from_other_url};
use srcdex_store::{ForgeOrigin, ProjectSource, forges_folder, mirror_root};

use super::{Builder, requested_names};
use crate::configuration::Settings;
use crate::forges::Forge;
use crate::manifests::Manifest;
use crate::mirrors::{Mirror, without_credentials};
use crate::remote_url::is_local;
use crate::submodules::SubmodulePolicy;

const DEFAULT_REFRESH: Duration = Duration::from_secs(15 * 60);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// What is particular to one [`Mirror`].
#[derive(Default)]
pub(super) struct Remote<'a> {
    url: &'a str,
    version: &'a str,
    head: Option<&'a str>,
    is_manifest: bool,
    is_from_user: bool,
}

impl Remote<'_> {
    /// That of a `[[projects]]` table.
    pub fn configured<'a>(url: &'a str, branch: Option<&'a str>) -> Remote<'a> {
        Remote { url, head: branch, is_from_user: true, ..Remote::default() }
    }
    pub fn at(url: &str) -> Remote<'_> {
        Remote { url, ..Remote::default() }
    }
}

/// The length of the start of `name` that is `taken`, in lower case. An address must lead to one
/// project, so no name may lie inside another.
fn clash(name: &str, taken: &HashSet<String>) -> Option<usize> {
    let mut ends = name.match_indices('/').map(|(end, _)| end).chain([name.len()]);
    ends.find(|&end| taken.contains(&name[..end].to_lowercase()))
}

impl<'a> Builder<'a> {
    /// Adds `project` as a mirror. `entry` is its table in the file.
    pub(super) fn add_mirror(
        &mut self,
        mut project: ProjectSource,
        remote: Remote<'_>,
        entry: Option<&'a Settings>,
    ) {
        let name = project.mirror_name();
        project.root = mirror_root(&self.directory, &name);
        project.remote = Some(without_credentials(remote.url));
        let position = self.desired.request.projects.len();
        self.add(project, entry);
        let Some(project) = self.desired.request.projects.get(position) else { return };
        let setting =
            |key: fn(&Settings) -> Option<Duration>| self.tables(entry).filter_map(key).last();
        let submodules = SubmodulePolicy {
            trusted_urls: self
                .tables(entry)
                .flat_map(|table| table.submodule_urls.clone())
                .collect(),
            trusts_folders: is_local(remote.url)
                && self.named.is_none_or(|named| named.access.is_none()),
            revisions: project.revisions.clone(),
        };
        self.desired.request.mirrors.push(Mirror {
            project: project.name.clone(),
            name,
            version: remote.version.to_owned(),
            url: remote.url.to_owned(),
            head: remote.head.map(str::to_owned),
            is_manifest: remote.is_manifest,
            is_from_user: remote.is_from_user || remote.is_manifest,
            submodules,
            refresh: setting(|table| table.refresh).unwrap_or(DEFAULT_REFRESH),
            timeout: setting(|table| table.timeout).unwrap_or(DEFAULT_TIMEOUT),
        });
    }

    /// Keeps indexed projects as they are, since their list cannot be read.
    fn keep<'p>(&mut self, projects: impl Iterator<Item = &'p ProjectSource>, reason: &str) {
        let failure = |project: &ProjectSource| Failure {
            project: project.name.clone(),
            reason: reason.to_owned(),
        };
        self.desired.request.failures.extend(projects.map(failure));
    }

    /// Adds the repositories of the forge's last good listing. Without one, those that are
    /// `indexed` stay as they are.
    pub(super) fn add_forge(&mut self, forge: &Forge, indexed: &[ProjectSource]) {
        let site = &forge.site;
        let folder = forges_folder(&self.lists);
        let error_file = forge.error_file(&self.lists);
        let request = &mut self.desired.request;
        request.forges.push(forge.clone());
        request.inputs.extend([Listing::file(&folder, site), error_file.clone()]);
        request.inputs.extend(forge.token_file.clone());
        let token = forge.token();
        let error = token.clone().err().or(std::fs::read_to_string(error_file).ok());
        let host = site.url.host_str().unwrap_or_default();
        request
            .failures
            .extend(error.map(|reason| Failure { project: format!("forge {host}"), reason }));
        let (Ok(token), Some(listing)) = (token, Listing::read(&folder, site)) else {
            let is_its = |project: &&ProjectSource| {
                project.forge.as_ref().is_some_and(|origin| origin.key.starts_with(&site.key()))
            };
            return self.keep(indexed.iter().filter(is_its), "its forge could not be listed");
        };
        let taken: HashSet<String> = requested_names(request).map(str::to_lowercase).collect();
        for repository in listing.repositories.iter().filter(|repository| forge.wants(repository)) {
            let name = format!("{}{}", forge.prefix, repository.name);
            if clash(&name, &taken).is_some() {
                let notice = format!(
                    "{name} of {host} is left out: another project has its name or its owner's; give the forge a `prefix`"
                );
                self.desired.notices.push(notice);
                continue;
            }
            let origin = ForgeOrigin {
                key: site.repository_key(repository.id),
                files_url: site.files_url(repository),
                is_fork: repository.is_fork,
                is_archived: repository.is_archived,
            };
            let description = repository.description.clone();
            let project = ProjectSource {
                name,
                description,
                listed: true,
                forge: Some(origin),
                ..Default::default()
            };
            let url = &site.clone_url(repository, token.as_deref());
            self.add_mirror(
                project,
                Remote { version: &repository.pushed, ..Remote::at(url) },
                None,
            );
        }
    }

    /// Adds the manifest's own repository, and those that its last fetched version lists.
    pub(super) fn add_manifest(&mut self, manifest: &Manifest, indexed: &[ProjectSource]) {
        let listed = |name: String| ProjectSource { name, listed: true, ..Default::default() };
        let own = listed(manifest.project());
        let root = mirror_root(&self.lists, &own.mirror_name());
        let remote = Remote {
            head: manifest.branch.as_deref(),
            is_manifest: true,
            ..Remote::at(&manifest.url)
        };
        self.add_mirror(own, remote, None);
        self.desired.request.inputs.push(root.with_file_name(FETCHED_FILE));
        let prefix = format!("{}/", manifest.name);
        let is_its = |project: &&ProjectSource| {
            project.name.starts_with(&prefix) && project.name != manifest.project()
        };
        if !root.exists() || was_fetched_from_other_url(&root, &without_credentials(&manifest.url))
        {
            return self.keep(indexed.iter().filter(is_its), "its manifest is not fetched yet");
        }
        let mut components = match manifest.components(&root) {
            Ok(components) => components,
            Err(reason) => {
                let failure = Failure { project: format!("manifest {}", manifest.name), reason };
                self.desired.request.failures.push(failure);
                return self.keep(indexed.iter().filter(is_its), "its manifest cannot be read");
            }
        };
        components.sort_by(|a, b| a.path.cmp(&b.path));
        let mut taken = HashSet::from([manifest.project().to_lowercase()]);
        for component in &components {
            let mut name = format!("{prefix}{}", component.path);
            while let Some(end) = clash(&name, &taken).filter(|&end| end < name.len()) {
                name.replace_range(end..=end, "-");
            }
            let is_odd =
                |part: &str| matches!(part, "" | "." | "..") || part.contains(char::is_control);
            if name.split('/').any(is_odd) || !taken.insert(name.to_lowercase()) {
                self.desired
                    .notices
                    .push(format!("{name:?} is left out: its path is malformed, or taken"));
                continue;
            }
            let remote =
                Remote { head: component.revision.as_deref(), ..Remote::at(&component.url) };
            self.add_mirror(listed(name), remote, None);
        }
    }
}
