//! Working out a run's projects as they are now, from the configuration and the disk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use srcdex_access::Policy;
use srcdex_api::Failure;
use srcdex_os::Canonical;

use srcdex_paths::real_path;
use srcdex_reader::Index;
use srcdex_source::to_slash_path;
use srcdex_store::{ProjectSource, Run, RunKind, Selection};

mod remotes;

use super::unused::{Applied, ProjectGlob};
use super::{Plan, exclusions, runs};
use crate::Update;
use crate::configuration::{self, Configuration, ListedProject, Settings};

use crate::update::folder_id;

/// What a run asks for, whatever its index holds.
#[derive(Default)]
pub struct DesiredState {
    pub request: Update,
    pub policy: Option<Policy>,
    pub applied: Applied,
    pub notices: Vec<String>,
}

struct Builder<'a> {
    run: &'a Run,
    /// The index's folder, canonical.
    directory: PathBuf,
    /// The index whose listings of forges and copies of manifests name the projects.
    lists: PathBuf,
    /// The run's folder or file, canonical.
    real: PathBuf,
    /// The file that configures the run, or else the empty path.
    file: &'a Path,
    /// The content of that file.
    named: Option<&'a Configuration>,
    /// Canonical paths.
    secret_files: Vec<PathBuf>,
    desired: DesiredState,
}

/// The file that configures the projects of `run`.
pub fn configuration_of(run: &Run) -> Option<&Path> {
    let file = if run.kind == RunKind::File { &run.path } else { &run.configuration };
    Some(file.as_path()).filter(|file| !file.as_os_str().is_empty())
}

/// The projects that `request` asks for, including those that are known to fail.
pub fn requested_names(request: &Update) -> impl Iterator<Item = &str> {
    let failed = request.failures.iter().map(|failure| &*failure.project);
    request.projects.iter().map(|project| &*project.name).chain(failed)
}

impl DesiredState {
    /// For the index in `directory`, which has the `indexed` projects.
    pub fn of(
        run: &Run,
        Plan { directory, lists, .. }: &Plan,
        indexed: &[ProjectSource],
    ) -> Result<DesiredState> {
        let named = configuration_of(run).map(configuration::read).transpose()?;
        let file = configuration_of(run).unwrap_or(Path::new(""));
        let mut secret_files: Vec<_> =
            run.options.selection.secret_files.iter().map(PathBuf::from).collect();
        secret_files.extend(named.iter().flat_map(|named| named.secret_files(file)));
        let mut builder = Builder {
            run,
            directory: real_path(directory),
            lists: real_path(lists),
            real: real_path(&run.path),
            file,
            named: named.as_ref(),
            secret_files: secret_files.iter().map(|file| real_path(file)).collect(),
            desired: DesiredState::default(),
        };
        builder.add_all(indexed)?;
        builder.collect_unapplied(indexed);
        builder.check_groups();
        let desired = builder.desired;
        Ok(DesiredState { policy: named.and_then(|named| named.access), ..desired })
    }
}

impl<'a> Builder<'a> {
    fn add_all(&mut self, indexed: &[ProjectSource]) -> Result<()> {
        let run = self.run;
        let file = self.file.display();
        let inputs = &mut self.desired.request.inputs;
        inputs.extend(configuration_of(run).map(Path::to_owned));
        if run.kind == RunKind::FolderOfProjects
            || run.kind == RunKind::Folder && run.path != self.real
        {
            inputs.push(run.path.clone());
        }
        match (run.kind, self.named.and_then(|named| named.projects.as_ref())) {
            (RunKind::File, Some(projects)) => {
                projects.iter().for_each(|project| self.add_listed(project));
                for manifest in self.named.into_iter().flat_map(|named| &named.manifests) {
                    self.add_manifest(manifest, indexed);
                }
                for forge in self.named.into_iter().flat_map(|named| &named.forges) {
                    self.add_forge(forge, indexed);
                }
            }
            (RunKind::File, None) => {
                bail!("{file} has no [[projects]], [[forges]] or [[manifests]]")
            }
            (_, Some(_)) => bail!("{file} names its own projects; give it without DIR"),
            (RunKind::Folder, None) => {
                // An indexed project keeps its name. A new one is named for the link, not its
                // target, which may change.
                let kept =
                    indexed.iter().find(|project| !project.discovered && runs::owns(run, project));
                let name =
                    kept.map_or_else(|| name_of(&run.path, false), |project| project.name.clone());
                self.add_folder(name, self.real.clone());
            }
            (RunKind::FolderOfProjects, None) => {
                for root in self.folders()? {
                    self.add_folder(name_of(&root, true), root);
                }
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, name: String, root: PathBuf) {
        let Run { path, kind, .. } = self.run;
        let project = ProjectSource {
            name,
            root,
            discovered: *kind == RunKind::FolderOfProjects,
            link: if *path == self.real { PathBuf::new() } else { path.clone() },
            ..ProjectSource::default()
        };
        self.add(project, None);
    }

    fn add_listed(&mut self, ListedProject { name, origin, branch, settings }: &'a ListedProject) {
        let mut project = ProjectSource { name: name.clone(), listed: true, ..Default::default() };
        let request = &mut self.desired.request;
        match origin {
            configuration::Origin::Remote(url) => {
                let remote = remotes::Remote::configured(url, branch.as_deref());
                return self.add_mirror(project, remote, Some(settings));
            }
            configuration::Origin::Folder { path, line } => {
                match path.read_dir().and_then(|_| path.canonical()) {
                    Ok(root) => project.root = root,
                    Err(cause) => {
                        let file = self.file.display();
                        let folder = path.display();
                        let reason = format!("{file}:{line}: cannot read {folder}: {cause}");
                        request.inputs.push(path.clone());
                        return request.failures.push(Failure { project: name.clone(), reason });
                    }
                }
                // It may lead through a link that is later pointed elsewhere.
                request.inputs.extend((*path != project.root).then(|| path.clone()));
            }
        }
        self.add(project, Some(settings));
    }

    /// Configures `project`: by its own file, then the named file's top, then its `entry` there,
    /// and last the command line. A named file that lists no projects replaces their own.
    fn add(&mut self, mut project: ProjectSource, entry: Option<&'a Settings>) {
        let options = &self.run.options;
        let excludes = self.excludes(entry);
        if let Some((typed, _)) =
            excludes.iter().find(|(typed, _)| exclusions::names_project(typed, &project))
        {
            self.desired.applied.project_exclusions.insert((*typed).clone());
            return;
        }
        if project.remote.is_none() && (project.listed || self.named.is_none()) {
            self.desired.request.inputs.push(project.root.join(configuration::FILE_NAME));
            match configuration::read_in_tree(&project.root) {
                Ok(in_tree) => in_tree.apply(&mut project),
                Err(error) => {
                    let failure = Failure { project: project.name, reason: format!("{error:#}") };
                    return self.desired.request.failures.push(failure);
                }
            }
        }
        self.tables(entry).for_each(|table| table.apply(&mut project));
        for (typed, base) in excludes {
            let globs = exclusions::expand(typed, &project, base);
            let applied = self.desired.applied.exclusions.entry(typed.clone()).or_default();
            for glob in &globs {
                applied.push(ProjectGlob { project: project.name.clone(), glob: glob.clone() });
            }
            project.selection.excludes.extend(globs);
        }
        project.selection.secret_files = self.secrets_in(&project.root);
        project.selection.no_ignore |= options.selection.no_ignore;
        project.no_history |= options.no_history;
        project.revisions.extend_from_slice(&options.revisions);
        project.groups = self.named.map(|named| named.groups.of(&project.name)).unwrap_or_default();
        project.configuration = self.file.to_owned();
        project.folder_id = if project.remote.is_none() { folder_id(&project.root) } else { None };
        project.options = (runs::options_of(&project) != *options).then(|| options.clone().into());
        self.desired.applied.projects.push(project.name.clone());
        self.desired.request.projects.push(project);
    }

    /// The named file's top, and then a project's `entry` there.
    fn tables(&self, entry: Option<&'a Settings>) -> impl Iterator<Item = &'a Settings> + use<'a> {
        self.named.map(|named| &named.defaults).into_iter().chain(entry)
    }

    /// A project's exclusions as typed. Those from the file come with the folder that holds it.
    fn excludes(&self, entry: Option<&'a Settings>) -> Vec<(&'a String, Option<&'a Path>)> {
        let of_file = self.tables(entry).flat_map(|table| &table.excludes);
        let of_command_line = self.run.options.selection.excludes.iter();
        let of_file = of_file.map(|typed| (typed, self.file.parent()));
        of_file.chain(of_command_line.map(|typed| (typed, None))).collect()
    }

    /// Records the current exclusions of the `indexed` projects that cannot be updated.
    fn collect_unapplied(&mut self, indexed: &[ProjectSource]) {
        let updated: HashSet<_> =
            self.desired.request.projects.iter().map(|project| &project.name).collect();
        let is_stale = |project: &&ProjectSource| {
            !updated.contains(&project.name) && runs::owns(self.run, project)
        };
        let selection = |project: &ProjectSource| {
            let mut listed =
                self.named.into_iter().flat_map(|named| named.projects.iter().flatten());
            let entry =
                listed.find(|listed| listed.name == project.name).map(|listed| &listed.settings);
            let typed = self.excludes(entry).into_iter();
            let excludes = typed.flat_map(|(typed, base)| exclusions::expand(typed, project, base));
            let secret_files = self.secrets_in(&project.root);
            Selection { excludes: excludes.collect(), secret_files, ..Selection::default() }
        };
        let stale = indexed.iter().filter(is_stale);
        self.desired.request.unapplied =
            stale.map(|project| (project.name.clone(), selection(project))).collect();
    }

    /// A file that lists its projects has checked its groups already.
    fn check_groups(&mut self) {
        let Some(named) = self.named.filter(|named| named.projects.is_none()) else { return };
        let names: Vec<&str> = requested_names(&self.desired.request).collect();
        self.desired.notices.extend(named.groups.unknown_members(&names));
    }

    fn secrets_in(&self, root: &Path) -> Vec<String> {
        if self.secret_files.is_empty() {
            return Vec::new();
        }
        let root = real_path(root);
        let inside = self.secret_files.iter().filter_map(|file| file.strip_prefix(&root).ok());
        inside.map(|path| String::from_utf8_lossy(&to_slash_path(path)).into_owned()).collect()
    }

    /// The folders in a folder of projects, linked ones too, except those that hold no source.
    fn folders(&mut self) -> Result<Vec<PathBuf>> {
        let tree = self.real.display();
        let entries = self.real.read_dir();
        let entries = entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.with_context(|| format!("cannot read {tree}"))?;
        paths.retain(|path| {
            *path != self.directory && *path != real_path(self.file) && !is_internal(path)
        });
        paths.sort();
        let (folders, mut loose): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| path.is_dir());
        ensure!(
            !folders.is_empty(),
            "{tree} holds no folder to make a project of; index it with --reset, and without --projects"
        );
        loose.retain(|path| {
            !name_bytes(path).starts_with(b".") && !self.secret_files.contains(path)
        });
        if let Some(first) = loose.first() {
            let count = indicatif::HumanCount(loose.len() as u64);
            let files = if loose.len() == 1 { "file" } else { "files" };
            let notice = format!(
                "skipped {count} {files} outside every project, such as {}",
                first.display()
            );
            self.desired.notices.push(notice);
        }
        Ok(folders)
    }
}

fn name_bytes(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

/// Whether a hidden folder belongs to version control, holds credentials, or is an index.
fn is_internal(path: &Path) -> bool {
    let name = name_bytes(path);
    let stores_work_trees = || !name.ends_with(b".git") && is_git_folder(path);
    srcdex_source::is_version_control(name)
        || srcdex_source::is_credential_folder(name)
        || srcdex_store::holds_index(path) && Index::open(path).is_ok()
        || name.starts_with(b".") && stores_work_trees()
}

fn is_git_folder(path: &Path) -> bool {
    srcdex_vcs::is_git_folder(path, |name| path.join(name).exists())
}

/// A folder's name, without the `.git` of a bare repository, unless a sibling project has that name.
fn name_of(root: &Path, has_siblings: bool) -> String {
    let is_bare = root.extension().is_some_and(|end| end == "git") && root.join("HEAD").is_file();
    let is_taken = || has_siblings && root.with_extension("").is_dir();
    let name = if is_bare && !is_taken() { root.file_stem() } else { root.file_name() };
    name.map_or("root".into(), |name| name.to_string_lossy().into_owned())
}
