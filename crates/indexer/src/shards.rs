//! An index that is one shard of a cluster, which several machines update in turn.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use srcdex_reader::mirrors::{ERROR_FILE, FETCHED_FILE};
use srcdex_store::history::Catalog;
use srcdex_store::{MIRRORS, ProjectSource, Store, StoredSettings};

use crate::mirrors::{Mirror, VERSION_FILE, fetch_all};
use crate::{Progress, Update, UpdateSummary, indexed_projects, update};

/// The files in a mirror's folder that say how its last fetch went. They travel with the shard.
pub const MIRROR_STATE: [&str; 3] = [FETCHED_FILE, ERROR_FILE, VERSION_FILE];
/// Says that another machine has fetched a mirror since this one did.
const BEHIND_FILE: &str = "behind";

/// Records that the copy in the mirror's folder `name` may be older than what is indexed.
pub fn mark_behind(directory: &Path, name: &str) -> std::io::Result<()> {
    fs::write(directory.join(MIRRORS).join(name).join(BEHIND_FILE), "")
}

/// What [`update_shard`] did.
pub struct ShardUpdate {
    /// That of the update.
    pub summary: UpdateSummary,
    /// The projects whose sources it read, so that their repositories here are current.
    pub read: BTreeSet<String>,
}

/// Updates the `forced` projects, and with `is_whole` all others of `request` that need it. Most
/// mirrors are neither fetched nor read, so this machine needs no copy of those.
pub fn update_shard(
    directory: &Path,
    mut request: Update,
    is_whole: bool,
    forced: &BTreeSet<String>,
) -> Result<ShardUpdate> {
    if !srcdex_store::holds_index(directory) {
        // Failures are recorded only in an index that exists.
        update(directory, &Update::default(), &Progress::default())?;
    }
    let manifest = Store::read_manifest(directory)?;
    let outdated = request.mirrors.iter().filter(|mirror| mirror.is_outdated(directory));
    let outdated = HashSet::<&String>::from_iter(outdated.map(|mirror| &mirror.project));
    let is_current = |project: &&ProjectSource| {
        project.remote.is_some()
            && !outdated.contains(&project.name)
            && !manifest.failures.contains_key(&project.name)
            && manifest.project(&project.name).is_some_and(|stored| stored.source == **project)
    };
    let current = HashSet::<String>::from_iter(
        request.projects.iter().filter(is_current).map(|project| project.name.clone()),
    );
    request.retain(|name| forced.contains(name) || is_whole && !current.contains(name));

    let mirrors = Vec::from_iter(
        request.mirrors.iter().map(|mirror| Mirror { refresh: Duration::ZERO, ..mirror.clone() }),
    );
    let aside = |mirror: &Mirror| mirror.root(directory).with_extension(BEHIND_FILE);
    // An earlier run may have been killed before it put them back.
    mirrors.iter().for_each(|mirror| drop(fs::rename(aside(mirror), mirror.root(directory))));
    let unfetched = fetch_all(directory, &Vec::from_iter(&mirrors))?;
    let mut hidden = Vec::new();
    for mirror in &mirrors {
        let mark = mirror.folder(directory).join(BEHIND_FILE);
        if unfetched.iter().all(|failure| failure.project != mirror.project) {
            let _ = fs::remove_file(mark);
        } else if mark.exists() && mirror.root(directory).exists() {
            // Indexing this copy would undo a commit. Without one, the project keeps its content.
            fs::rename(mirror.root(directory), aside(mirror))?;
            hidden.push(mirror);
        }
    }

    let readable = request.projects.iter().filter(|project| project.root.exists());
    let read = readable.map(|project| project.name.clone()).collect();
    let summary =
        update(directory, &Update { postpone_fetching: true, ..request }, &Progress::default());
    hidden.into_iter().try_for_each(|mirror| fs::rename(aside(mirror), mirror.root(directory)))?;
    Ok(ShardUpdate { summary: summary?, read })
}

/// Makes `target` an index of the `kept` projects of the one in `source`, which must not change
/// meanwhile. No source tree is read. It may hold links to the other's files.
pub fn extract(source: &Path, kept: &BTreeSet<String>, target: &Path) -> Result<()> {
    let manifest = Store::read_manifest(source)?;
    srcdex_store::create_private(target)?;
    let in_target = |path: &PathBuf| target.join(path.file_name().unwrap_or_default());
    for path in srcdex_store::file_paths(source, &manifest, &Default::default()) {
        srcdex_os::link(&path, &in_target(&path))?;
    }
    for path in srcdex_store::root_paths(source) {
        fs::copy(&path, in_target(&path))?;
    }
    let names = indexed_projects(source)
        .into_iter()
        .map(|project| project.name)
        .chain(manifest.failures.into_keys());
    let removals = BTreeSet::from_iter(names.filter(|name| !kept.contains(name)));
    let request =
        Update { removals: removals.into_iter().collect(), compacts: true, ..Update::default() };
    update(target, &request, &Progress::default())?;
    Ok(())
}

/// Records that an administrator has deleted a project, or taken that back.
pub fn set_deleted(directory: &Path, name: &str, is_deleted: bool) -> Result<()> {
    if StoredSettings::read(directory)?.deleted.contains(name) == is_deleted {
        return Ok(());
    }
    Ok(StoredSettings::change(directory, |settings| {
        settings.deleted.remove(name);
        settings.deleted.extend(is_deleted.then(|| name.to_owned()));
    })?)
}

/// The names of `projects`, in groups that must share a shard. A repository's history is shown only to
/// those who may read all its projects, and one shard has to know those. `catalog` adds what is
/// known of their repositories.
pub fn tied_groups(projects: &[ProjectSource], catalog: &Catalog) -> Vec<Vec<String>> {
    let roots = HashSet::<&Path>::from_iter(projects.iter().map(|project| project.root.as_path()));
    let ties_of = |project: &ProjectSource| {
        let mut ties =
            Vec::from_iter(project.affinity.iter().map(|key| Tie::Affinity(key.clone())));
        if project.remote.is_none() {
            let around = project.root.ancestors().filter(|folder| roots.contains(folder));
            let repository = srcdex_vcs::discover(&project.root).ok().flatten();
            let stored = catalog
                .checkouts(&project.name)
                .unwrap_or_default()
                .iter()
                .map(|checkout| checkout.storage.clone());
            let storages =
                stored.chain(repository.map(|repository| repository.location().storage.clone()));
            ties.extend(
                around
                    .map(Path::to_owned)
                    .chain(storages)
                    .filter(|path| path.is_absolute())
                    .map(Tie::Folder),
            );
        }
        ties
    };

    // Union-find, by position.
    let mut parents = Vec::from_iter(0..projects.len());
    let root_of = |parents: &[usize], mut position: usize| {
        while parents[position] != position {
            position = parents[position];
        }
        position
    };
    let mut first_with = HashMap::new();
    for (position, project) in projects.iter().enumerate() {
        for tie in ties_of(project) {
            let other = root_of(&parents, *first_with.entry(tie).or_insert(position));
            let own = root_of(&parents, position);
            parents[own.max(other)] = own.min(other);
        }
    }
    let mut groups = BTreeMap::<usize, Vec<String>>::new();
    for (position, project) in projects.iter().enumerate() {
        groups.entry(root_of(&parents, position)).or_default().push(project.name.clone());
    }
    groups.into_values().collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Tie {
    Affinity(String),
    Folder(PathBuf),
}
