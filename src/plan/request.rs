//! Working out the projects as they are now, from the configuration and the disk.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use srcdex_engine::{Failure, Mirror, ProjectSource, Update};

use super::{Origin, Plan, options_of, real_path};
use crate::configuration::{self, Configuration, Listed, Settings};
use crate::output::{counted, notice};

const DEFAULT_REFRESH: Duration = Duration::from_secs(15 * 60);

impl Plan {
    /// Reads the configuration and finds the projects anew.
    pub fn request(&self) -> Result<Update> {
        let arguments = &self.arguments;
        let mut request = Update {
            rebuild: arguments.rebuild,
            ctags: arguments.ctags.clone(),
            threads: arguments.threads.map(NonZero::get),
            memory: arguments.memory.map(|megabytes| (megabytes as usize).saturating_mul(1 << 20)),
            inputs: Vec::from_iter(self.configuration.clone()),
            ..Update::default()
        };
        let named = self.configuration.as_deref().map(configuration::read).transpose()?;
        let file = self.configuration.as_deref().unwrap_or(Path::new(""));
        match (&self.origin, named.as_ref().and_then(|own| Some((own, own.projects.as_ref()?)))) {
            (Origin::File(_), Some((named, projects))) => {
                self.location.point(file.parent().unwrap_or(file), &self.directory)?;
                for project in projects {
                    self.add_listed(project, named, file, &mut request)?;
                }
            }
            (Origin::File(_), None) => bail!("{} has no [[projects]]", file.display()),
            (_, Some(_)) => bail!("{} names its own projects; give it without DIR", file.display()),
            (Origin::Folder(root), None) => self.add_folder(root, named.as_ref(), &mut request),
            (Origin::FolderOfProjects(tree), None) => {
                request.inputs.push(tree.clone());
                for root in self.folders_in(tree)? {
                    self.add_folder(&root, named.as_ref(), &mut request);
                }
            }
        }
        self.compare_with_index(&mut request);
        Ok(request)
    }

    fn add_folder(&self, root: &Path, named: Option<&Configuration>, request: &mut Update) {
        let discovered = matches!(self.origin, Origin::FolderOfProjects(_));
        let (name, root) = (name_of(root, discovered), root.to_owned());
        let project = ProjectSource { name, root, discovered, ..ProjectSource::default() };
        self.add(project, named, None, request);
    }

    fn add_listed(
        &self,
        Listed { name, origin, settings }: &Listed,
        named: &Configuration,
        file: &Path,
        request: &mut Update,
    ) -> Result<()> {
        let mut project = ProjectSource { name: name.clone(), listed: true, ..Default::default() };
        match origin {
            configuration::Origin::Remote(url) => {
                let refresh =
                    settings.refresh.or(named.defaults.refresh).unwrap_or(DEFAULT_REFRESH);
                let refresh = if self.arguments.fetch { Duration::ZERO } else { refresh };
                let mirror = Mirror { project: name.clone(), url: url.clone(), refresh };
                project.root = mirror.root(&real_path(&self.directory));
                project.remote = Some(srcdex_engine::without_credentials(url));
                request.mirrors.push(mirror);
            }
            configuration::Origin::Folder(path, line) => {
                match path.read_dir().and_then(|_| path.canonicalize()) {
                    Ok(root) => project.root = root,
                    Err(cause) => {
                        let (file, folder) = (file.display(), path.display());
                        let reason = format!("{file}:{line}: cannot read {folder}: {cause}");
                        request.failures.push(Failure { project: name.clone(), reason });
                        request.inputs.push(path.clone());
                        return Ok(());
                    }
                }
                self.location.point(&project.root, &self.directory)?;
            }
        }
        self.add(project, Some(named), Some(settings), request);
        Ok(())
    }

    /// Configures `project`: by its own file, then the named file's top, then its `entry` there,
    /// and last the command line. A named file that lists no projects replaces their own.
    fn add(
        &self,
        mut project: ProjectSource,
        named: Option<&Configuration>,
        entry: Option<&Settings>,
        request: &mut Update,
    ) {
        if project.remote.is_none() && (project.listed || named.is_none()) {
            request.inputs.push(project.root.join(configuration::FILE_NAME));
            match configuration::read_own(&project.root) {
                Ok(own) => own.apply(&mut project),
                Err(error) => {
                    let reason = format!("{error:#}");
                    return request.failures.push(Failure { project: project.name, reason });
                }
            }
        }
        for settings in named.map(|named| &named.defaults).into_iter().chain(entry) {
            settings.apply(&mut project);
        }
        project.groups = named.map(|named| named.groups.of(&project.name)).unwrap_or_default();
        project.configuration = self.configuration.clone().unwrap_or_default();
        let options = &self.options;
        project.selection.no_ignore |= options.selection.no_ignore;
        project.selection.excludes.extend_from_slice(&options.selection.excludes);
        project.no_history |= options.no_history;
        project.revisions.extend_from_slice(&options.revisions);
        project.options = (options_of(&project) != *options).then(|| options.clone().into());
        request.projects.push(project);
    }

    /// Finds the projects that are gone, and mentions those that are now asked for otherwise.
    fn compare_with_index(&self, request: &mut Update) {
        for known in srcdex_engine::known_projects(&self.directory) {
            let name = &known.name;
            let is_ours = match &self.origin {
                Origin::File(file) => known.listed && known.configuration == *file,
                Origin::Folder(tree) | Origin::FolderOfProjects(tree) => {
                    !known.listed && known.tree() == tree
                }
            };
            match request.projects.iter().find(|project| project.name == *name) {
                Some(project) if project.root != known.root => {
                    let (old, new) = (known.root.display(), project.root.display());
                    self.say_once(format!("project {name} was {old}, and is now {new}"));
                }
                Some(project)
                    if self.options != options_of(&known)
                        || project.configuration != known.configuration =>
                {
                    self.say_once(format!(
                        "project {name} was last indexed with other options; `srcdex index` alone repeats the last"
                    ));
                }
                None if is_ours && known.discovered && is_dangling(&known.root) => {
                    let reason = format!("the link {} leads nowhere", known.root.display());
                    request.inputs.push(known.root);
                    request.failures.push(Failure { project: known.name, reason });
                }
                None if is_ours && request.failures.iter().all(|own| own.project != *name) => {
                    request.removals.push(known.name)
                }
                _ => {}
            }
        }
    }

    /// The folders in `tree`, linked ones too, but for hidden ones and the index.
    fn folders_in(&self, tree: &Path) -> Result<Vec<PathBuf>> {
        let entries =
            tree.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> =
            entries.with_context(|| format!("cannot read {}", tree.display()))?;
        let index = real_path(&self.directory);
        paths.retain(|path| {
            let is_hidden =
                path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".");
            *path != index && Some(path) != self.configuration.as_ref() && !is_hidden
        });
        paths.sort();
        let (folders, loose): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
        ensure!(
            !folders.is_empty(),
            "{} holds no folder to make a project of; index it without --projects",
            tree.display()
        );
        if let Some(first) = loose.first() {
            let (count, first) = (counted(loose.len(), "file"), first.display());
            self.say_once(format!("skipped {count} outside every project, such as {first}"));
        }
        Ok(folders)
    }

    fn say_once(&self, message: String) {
        if self.said.lock().unwrap_or_else(PoisonError::into_inner).insert(message.clone()) {
            notice(message);
        }
    }
}

/// Whether `path` is a link to a folder that is gone, as those of an unmounted disk are.
fn is_dangling(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}

/// A folder's name, without the `.git` of a bare repository, unless a sibling project has that name.
fn name_of(root: &Path, has_siblings: bool) -> String {
    let is_bare = root.extension().is_some_and(|end| end == "git") && root.join("HEAD").is_file();
    let is_taken = || has_siblings && root.with_extension("").is_dir();
    let name = if is_bare && !is_taken() { root.file_stem() } else { root.file_name() };
    name.map_or("root".into(), |name| name.to_string_lossy().into_owned())
}
