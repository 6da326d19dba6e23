//! Uploading git repositories, so that a searcher can give logs, diffs and blame. Each commit adds one
//! pack with what is new.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use srcdex_history::History;
use srcdex_os::Canonical;
use srcdex_reader::{Index, Project};
use srcdex_store::history::Checkout;
use srcdex_vcs::{ObjectId, PortableRefs, Repository, System};

use super::{Commit, StoredCheckout, StoredFile, StoredRepository};

/// With more, all but the oldest are packed again as one. Each is two files.
const MAX_PACKS: usize = 16;
const PACKED_REFS: &str = "packed-refs";

impl Commit<'_> {
    pub(super) fn upload_repositories(
        &self,
        shard: &Index,
        sources: &Path,
        read: &BTreeSet<String>,
    ) -> Result<Vec<StoredRepository>> {
        let index = Index::open(sources)?;
        let sources = sources.canonical()?;
        let mut repositories = self.previous.repositories.clone();
        for project in index.projects().filter(|project| read.contains(project.name())) {
            let checkouts =
                index.history().catalog()?.checkouts(project.name()).unwrap_or_default();
            for checkout in checkouts.iter().filter(|checkout| checkout.system == System::Git) {
                let opened = History::new(&index).open_checkout(project, checkout);
                match opened.and_then(|repository| Ok((repository.portable()?, repository))) {
                    Ok((portable, repository)) => {
                        let key = key_of(project, checkout, &sources, &portable.0);
                        let stored = StoredCheckout {
                            project: project.name().to_owned(),
                            folder: checkout.folder.clone(),
                            prefix: checkout.prefix.clone(),
                            content: portable.1,
                        };
                        let position = place(&mut repositories, key, stored);
                        self.upload_repository(
                            &mut repositories[position],
                            &*repository,
                            checkout,
                            &portable.0,
                        )?;
                    }
                    // What was uploaded before stays.
                    Err(error) => {
                        tracing::warn!("the history of {} is not uploaded: {error}", project.name())
                    }
                }
            }
        }

        let catalog = shard.history().catalog()?;
        let exists = |stored: &StoredCheckout| {
            catalog
                .checkouts(&stored.project)
                .unwrap_or_default()
                .iter()
                .any(|checkout| checkout.folder == stored.folder)
        };
        repositories.iter_mut().for_each(|repository| repository.checkouts.retain(exists));
        repositories.retain(|repository| !repository.checkouts.is_empty());
        Ok(repositories)
    }

    fn upload_repository(
        &self,
        stored: &mut StoredRepository,
        repository: &dyn Repository,
        checkout: &Checkout,
        refs: &PortableRefs,
    ) -> Result<()> {
        let scratch = tempfile::tempdir_in(self.scratch)?;
        let store = |name: &str, content: &[u8]| {
            let path = scratch.path().join(name);
            fs::write(&path, content)?;
            self.store(name.to_owned(), &path)
        };
        let packed_refs = store(PACKED_REFS, &refs.packed_refs)?;
        let heads = |repository: &StoredRepository| {
            Vec::from_iter(repository.checkouts.iter().filter_map(|checkout| checkout.content.head))
        };
        let before = self.previous.repositories.iter().find(|before| before.key == stored.key);
        let old_heads = before.map(heads).unwrap_or_default();
        // Another checkout of the same repository may have been packed just now.
        let old_refs = stored.refs.first().cloned();
        let own_head =
            heads(stored).into_iter().chain(checkout.head).filter(|head| !old_heads.contains(head));
        if old_refs.as_ref().is_some_and(|old| old.hash == packed_refs.hash)
            && own_head.count() == 0
        {
            return Ok(());
        }

        let wanted = Vec::from_iter(
            PortableRefs::ids(&refs.packed_refs)
                .chain(heads(stored))
                .chain(checkout.head)
                .chain(checkout.tips.clone()),
        );
        let known = match stored.packs.len() > 2 * MAX_PACKS {
            true => {
                stored.packs.truncate(2);
                self.ids_in(stored.base_refs.as_ref())?
            }
            false => [self.ids_in(old_refs.as_ref())?, old_heads].concat(),
        };
        if stored.packs.is_empty() {
            stored.base_refs = Some(packed_refs.clone());
        }
        for path in repository.pack(&wanted, &known, scratch.path())? {
            let name = format!("objects/pack/{}", path.file_name().unwrap_or_default().display());
            if stored.packs.iter().all(|pack| pack.name != name) {
                stored.packs.push(self.store(name, &path)?);
            }
        }
        stored.refs = vec![packed_refs];
        if !refs.shallow.is_empty() {
            stored.refs.push(store("shallow", &refs.shallow)?);
        }
        Ok(())
    }

    fn ids_in(&self, packed_refs: Option<&StoredFile>) -> Result<Vec<ObjectId>> {
        let Some(location) = packed_refs.map(|file| file.location(self.shard)) else {
            return Ok(Vec::new());
        };
        let object = self
            .bucket
            .get(&location)?
            .with_context(|| format!("`{location}` is missing from the store"))?;
        Ok(PortableRefs::ids(&object.bytes).collect())
    }
}

/// A new URL must not keep the old one's commits readable, and a deeper clone has older ones.
fn key_of(
    project: Project<'_>,
    checkout: &Checkout,
    index_folder: &Path,
    refs: &PortableRefs,
) -> String {
    let storage = checkout.storage.strip_prefix(index_folder).unwrap_or(&checkout.storage);
    let parts = [
        storage.as_os_str().as_encoded_bytes(),
        project.remote().unwrap_or_default().as_bytes(),
        &refs.shallow,
    ];
    blake3::hash(&parts.join(&0)).to_string()
}

/// Makes `checkout` one of the repository with `key` alone, and returns that repository's position.
fn place(repositories: &mut Vec<StoredRepository>, key: String, checkout: StoredCheckout) -> usize {
    let is_same = |other: &StoredCheckout| {
        other.project == checkout.project && other.folder == checkout.folder
    };
    repositories
        .iter_mut()
        .for_each(|repository| repository.checkouts.retain(|other| !is_same(other)));
    let position =
        repositories.iter().position(|repository| repository.key == key).unwrap_or_else(|| {
            repositories.push(StoredRepository { key, ..StoredRepository::default() });
            repositories.len() - 1
        });
    let checkouts = &mut repositories[position].checkouts;
    checkouts.push(checkout);
    checkouts.sort_by(|a, b| (&a.project, &a.folder).cmp(&(&b.project, &b.folder)));
    position
}
