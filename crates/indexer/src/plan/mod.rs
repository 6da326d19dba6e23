//! From the options of `index` and `serve` to what an index should hold.
//!
//! The options belong to the index. A command adds its own to the stored ones before it updates
//! anything, and every later request starts from what is stored then.

mod desired;
mod exclusions;
mod inheritance;
mod options;
mod reconcile;
mod runs;
mod unused;

use std::collections::{BTreeSet, HashSet};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;
use srcdex_paths::real_path;
use srcdex_reader::analyse::ctags_version;
use srcdex_reader::{Index, RevisionPattern};
use srcdex_source::Exclusions;
use srcdex_store::{
    Error as StoreError, Options, ProjectSource, Run, RunKind, Selection, StateCache,
    StoredSettings,
};

use self::desired::{DesiredState, configuration_of, requested_names};
use self::exclusions::Root;
pub use self::options::Indexing;
use self::reconcile::{Adopted, IndexState, Reconciliation};
use self::runs::Target;
pub use self::runs::{add_secret_files, is_in_project, is_in_tree_of};
use self::unused::Applied;
use crate::forges::Forge;
use crate::location::Location;
use crate::mirrors::Mirror;
use crate::{Cause, Update, Watch, configuration, indexed_projects};

/// An index, and the way to work out what it should hold at any time.
pub struct Plan {
    /// The index's folder, as it was named.
    pub directory: PathBuf,
    /// The index that keeps the listings of forges and manifests. It is the same, except for a shard.
    lists: PathBuf,
    location: Location,
    /// The run as this command stored it.
    run: Run,
    arguments: Indexing,
    /// Notices are given once, however often a watch asks for the request.
    notified: Arc<Mutex<HashSet<String>>>,
    /// The settings of the last request, until [`Plan::warn_of_unused_settings`] has checked them.
    unchecked_settings: Mutex<Option<Applied>>,
    cache: StateCache,
}

impl Plan {
    /// Adds `arguments` to the options that the index has, and stores them if they are valid.
    pub fn new(location: &Location, arguments: Indexing) -> Result<Plan> {
        if let Some(program) = &arguments.ctags
            && let Err(reason) = ctags_version(Some(program))
        {
            bail!(reason);
        }
        let Target { path, kind, directory } = Target::of(location, &arguments)?;
        ensure!(
            real_path(&directory) != real_path(&path),
            "the index needs a folder of its own, not the one that it indexes"
        );
        let run = Run { path, kind, configuration: PathBuf::new(), options: Options::default() };
        let mut plan = Plan::of_run(directory, location.clone(), run, arguments);
        plan.mention_outer_index()?;
        let before = plan.index_state()?;
        plan.continue_run(&before)?;
        plan.store(&before)?;
        Ok(plan)
    }

    /// A plan for each stored run that has a project in the index. Nothing is stored.
    pub(crate) fn stored(directory: &Path, cache: &StateCache) -> Result<Vec<Plan>> {
        let location = Location::new(Some(directory.to_owned()))?;
        let stored = StoredSettings::read(directory).unwrap_or_default().runs;
        let mut plans = Vec::<Plan>::new();
        for project in indexed_projects(directory) {
            if plans.iter().all(|plan| !runs::owns(&plan.run, &project)) {
                let run = runs::run_of(&project, &stored);
                let arguments = Indexing::without_arguments()?;
                let plan = Plan::of_run(directory.to_owned(), location.clone(), run, arguments);
                plans.push(Plan { cache: cache.clone(), ..plan });
            }
        }
        Ok(plans)
    }

    fn of_run(directory: PathBuf, location: Location, run: Run, arguments: Indexing) -> Plan {
        let notified = Arc::default();
        Plan {
            lists: directory.clone(),
            directory,
            location,
            run,
            arguments,
            notified,
            unchecked_settings: Mutex::default(),
            cache: StateCache::default(),
        }
    }

    /// Whether `project` came from its folder or file.
    pub(crate) fn owns(&self, project: &ProjectSource) -> bool {
        runs::owns(&self.run, project)
    }

    /// Its folder, or its file of projects.
    pub(crate) fn path(&self) -> &Path {
        &self.run.path
    }

    fn mention_outer_index(&self) -> Result<()> {
        let tree = real_path(&self.run.path);
        if self.run.kind != RunKind::File
            && !srcdex_store::holds_index(&self.directory)
            && let Some((outer, _)) = self.location.tree_around(&tree)?
        {
            tracing::warn!(
                "{} is indexed already, as part of {}; it now gets an index of its own, which starts with the same exclusions and is updated apart",
                tree.display(),
                outer.display()
            );
        }
        Ok(())
    }

    fn index_state(&self) -> Result<IndexState> {
        let projects = match self.cache.manifest(&self.directory) {
            Ok(manifest) => manifest.projects.iter().map(|entry| entry.source.clone()).collect(),
            Err(_) => indexed_projects(&self.directory),
        };
        let settings = match StoredSettings::read(&self.directory) {
            Err(damage @ StoreError::Damaged { .. }) => {
                self.notify_once([format!("{damage}; the options of the last update hold")]);
                // The list of names that passed to other folders is lost, so assume that all did.
                let is_protected = srcdex_store::is_protected(&self.directory);
                let suspects = projects.iter().filter(|project| project.discovered && is_protected);
                let retired = suspects.map(|project| project.name.clone()).collect();
                let settings = StoredSettings { retired, ..StoredSettings::default() };
                StoredSettings::change(&self.directory, |stored| *stored = settings.clone())?;
                settings
            }
            other => other.map_err(srcdex_reader::Error::from)?,
        };
        Ok(IndexState { projects, settings, index: self.open_index() })
    }

    fn open_index(&self) -> Option<Index> {
        Some(Index::for_readers(self.cache.open(&self.directory).ok()?.into()))
    }

    /// Merges the stored run, the runs whose projects this one takes over, and the arguments.
    fn continue_run(&mut self, before: &IndexState) -> Result<()> {
        let arguments = &self.arguments;
        let run = &mut self.run.clone();
        match runs::find(&run.path, &before.settings.runs, &before.projects) {
            Some(stored) if arguments.reset => {
                run.options.selection.secret_files = stored.options.selection.secret_files;
                if run.kind == RunKind::FolderOfProjects {
                    run.kind = RunKind::Folder;
                }
            }
            Some(stored) => *run = Run { path: run.path.clone(), ..stored },
            None => {}
        }
        if arguments.projects {
            run.kind = RunKind::FolderOfProjects;
        }
        if run.kind != RunKind::File
            && let Some(file) = &arguments.config
        {
            run.configuration = self.location.absolute(file);
        }
        let is_remembered = arguments.config.is_none() && !run.configuration.as_os_str().is_empty();
        let mut desired = match DesiredState::of(run, self, &before.projects) {
            Err(error) if is_remembered && !run.configuration.exists() => {
                return Err(error.context("the index keeps its --config until `--reset`"));
            }
            other => other?,
        };
        let reconciliation = before.reconcile(run, &mut desired, &arguments.replace);
        if let Some(conflict) = reconciliation.conflicts.first() {
            bail!("{conflict}");
        }
        if !arguments.reset {
            for Adopted { indexed, name } in &reconciliation.adopted {
                let earlier = runs::run_of(indexed, &before.settings.runs);
                inheritance::take_over(run, earlier, indexed, name);
            }
            if before.projects.is_empty() && before.settings.runs.is_empty() {
                inheritance::from_other_indexes(run, &desired.request.projects, &self.location)?;
            }
        }
        self.run = run.clone();
        let given = self.given_options(&desired.request.projects);
        runs::merge(&mut self.run.options, given);
        Ok(check_selection(&self.run.options)?)
    }

    /// The options of the command line, for a run that has `projects`.
    fn given_options(&self, projects: &[ProjectSource]) -> Options {
        let arguments = &self.arguments;
        let tree = real_path(&self.run.path);
        let roots = match self.run.kind {
            RunKind::File => projects.iter().map(Root::of_project).collect(),
            RunKind::Folder | RunKind::FolderOfProjects => {
                vec![Root { glob: String::new(), path: &tree }]
            }
        };
        let exclusion =
            |typed: &String| exclusions::from_command_line(typed, &self.location.current, &roots);
        let secret_file =
            |file: &PathBuf| self.location.absolute(file).to_string_lossy().into_owned();
        Options {
            selection: Selection {
                no_ignore: arguments.no_ignore,
                excludes: arguments.exclude.iter().map(exclusion).collect(),
                secret_files: arguments.secret_files.iter().map(secret_file).collect(),
            },
            no_history: arguments.no_history,
            revisions: arguments.rev.clone(),
        }
    }

    /// Makes the run the index's latest.
    fn store(&self, before: &IndexState) -> Result<()> {
        let edit = |settings: &mut StoredSettings| {
            settings.runs.retain(|run| !runs::is_same(&run.path, &self.run.path));
            settings.runs.push(self.run.clone());
            settings.deleted.retain(|name| !self.arguments.replace.contains(name));
            settings.retired.retain(|name| !self.arguments.replace.contains(name));
        };
        let mut edited = before.settings.clone();
        edit(&mut edited);
        if edited != before.settings {
            self.location.prepare_cache(&self.directory)?;
            StoredSettings::change(&self.directory, edit).map_err(srcdex_reader::Error::from)?;
        }
        Ok(())
    }

    /// The file that configures its projects. If it is a link, it may be pointed elsewhere later.
    pub fn configuration(&self) -> Option<&Path> {
        configuration_of(&self.run)
    }

    /// Whether it follows changes after the first update.
    pub fn watches(&self) -> bool {
        self.arguments.watch
    }

    /// The request that the command starts with.
    pub fn first_request(&self) -> Result<Update> {
        let Indexing { fetch, rebuild, watch, .. } = self.arguments;
        // A watch lists them itself, so that a server starts at once.
        let mut request = self.request_after_listing(
            |forge| fetch || !watch && forge.is_due(&self.directory),
            |manifest| fetch || !watch && manifest.is_due(&self.directory),
        )?;
        if fetch {
            request.mirrors.iter_mut().for_each(|mirror| mirror.refresh = Duration::ZERO);
        }
        Ok(Update { rebuild, postpone_fetching: watch && !fetch && !rebuild, ..request })
    }

    /// Lists the forges and fetches the manifests that the two accept, and then finds the projects.
    fn request_after_listing(
        &self,
        lists: impl Fn(&Forge) -> bool,
        fetches: impl Fn(&Mirror) -> bool,
    ) -> Result<Update> {
        let mut request = self.build_request(true)?;
        let due = request.forges.iter().filter(|forge| lists(forge));
        if due.map(|forge| forge.list(&self.directory)).count() > 0 {
            request = self.build_request(true)?;
        }
        let due = request.mirrors.iter().filter(|mirror| mirror.is_manifest && fetches(mirror));
        let due =
            Vec::from_iter(due.map(|mirror| Mirror { refresh: Duration::ZERO, ..mirror.clone() }));
        if !due.is_empty() {
            srcdex_store::ensure_index(&self.directory)?;
            // The update reports what fails.
            crate::mirrors::fetch_all(&self.directory, &Vec::from_iter(&due))?;
            request = self.build_request(true)?;
        }
        Ok(request)
    }

    /// All projects of a cluster. Manifests are always fetched, since another indexer may have a newer one.
    pub fn cluster_request(&self, lists_all_forges: bool) -> Result<Update> {
        self.request_after_listing(
            |forge| lists_all_forges || forge.is_due(&self.directory),
            |_| true,
        )
    }

    /// The same projects, as the index in `directory` would have them. Nothing is listed.
    pub fn shard_request(&self, directory: &Path) -> Result<Update> {
        let plan = Plan::new(&Location::new(Some(directory.to_owned()))?, self.arguments.clone())?;
        Plan { lists: self.directory.clone(), notified: Arc::clone(&self.notified), ..plan }
            .build_request(true)
    }

    /// How long the projects of `request` may go without an update.
    pub fn update_interval(&self, request: &Update) -> Duration {
        let others = request
            .mirrors
            .iter()
            .map(|mirror| mirror.refresh)
            .chain(request.forges.iter().map(|forge| forge.poll));
        others.fold(self.arguments.rescan, Duration::min)
    }

    /// Reads the stored options and the configuration, and finds the projects anew.
    pub fn request(&self) -> Result<Update, String> {
        self.build_request(false).map_err(|error| format!("{error:#}"))
    }

    /// `--replace` and `--reset` hold for the first request only.
    fn build_request(&self, is_first: bool) -> Result<Update> {
        let replace: &[String] = if is_first { &self.arguments.replace } else { &[] };
        let before = self.index_state()?;
        // Another command may have added options to the stored run.
        let stored = runs::find(&self.run.path, &before.settings.runs, &[]);
        let mut run =
            Run { path: self.run.path.clone(), ..stored.unwrap_or_else(|| self.run.clone()) };
        let mut desired = DesiredState::of(&run, self, &before.projects)?;
        let may_inherit = !(is_first && self.arguments.reset);
        if may_inherit
            && inheritance::follow_renames(&mut run, &before.projects, &desired.request.projects)
        {
            let store = |settings: &mut StoredSettings| {
                for stored in &mut settings.runs {
                    if runs::is_same(&stored.path, &run.path) {
                        runs::merge(&mut stored.options, run.options.clone());
                    }
                }
            };
            StoredSettings::change(&self.directory, store)?;
            desired = DesiredState::of(&run, self, &before.projects)?;
        }
        if desired.policy.is_some() {
            srcdex_store::mark_protected(&self.directory)?;
        }
        let Reconciliation { conflicts, mut vacated, .. } =
            before.reconcile(&run, &mut desired, replace);
        vacated.retain(|name| !replace.contains(name));
        self.retire(&before, &mut desired, vacated)?;
        self.leave_pointers(&run, &desired.request)?;
        let DesiredState { request, policy, applied, notices } = desired;
        *self.unchecked_settings.lock() = Some(applied);
        let indexed = before.projects.iter().map(|project| &*project.name);
        let names: Vec<&str> = indexed.chain(requested_names(&request)).collect();
        let unused = policy.iter().flat_map(|policy| configuration::rule_warnings(policy, &names));
        self.notify_once(notices.into_iter().chain(conflicts).chain(unused));
        let arguments = &self.arguments;
        Ok(Update {
            ctags: arguments.ctags.clone(),
            cache: self.cache.clone(),
            threads: arguments.threads.map(NonZero::get),
            memory: arguments.memory.map(|megabytes| (megabytes as usize).saturating_mul(1 << 20)),
            ..request
        })
    }

    /// Retires the `vacated` names, so that their access rules do not cover new folders of those names.
    fn retire(
        &self,
        before: &IndexState,
        desired: &mut DesiredState,
        vacated: BTreeSet<String>,
    ) -> Result<()> {
        if !srcdex_store::is_protected(&self.directory) {
            return Ok(());
        }
        let may_have_rule =
            |name: &String| desired.policy.as_ref().is_none_or(|policy| policy.names(name));
        let edit = |retired: &mut BTreeSet<String>| {
            retired.extend(vacated.iter().cloned());
            retired.retain(may_have_rule);
        };
        let mut retired = before.settings.retired.clone();
        edit(&mut retired);
        if retired != before.settings.retired {
            StoredSettings::change(&self.directory, |settings| edit(&mut settings.retired))?;
        }
        let reused =
            desired.request.projects.iter().filter(|project| retired.contains(&project.name));
        desired.notices.extend(reused.map(|ProjectSource { name, .. }| {
            format!(
                "{name} is not the folder that the access rules for that name were written for, so they do not cover it; `srcdex index --replace {name}` lets them"
            )
        }));
        Ok(())
    }

    /// Records which index serves the folders of `run`, so that commands run there find it.
    fn leave_pointers(&self, run: &Run, request: &Update) -> Result<()> {
        let mut places = vec![run.path.clone(), real_path(&run.path)];
        if run.kind == RunKind::File {
            let parents: Vec<_> =
                places.iter().filter_map(|file| file.parent().map(real_path)).collect();
            let folders = request.projects.iter().filter(|project| project.remote.is_none());
            places.extend(parents.into_iter().chain(folders.map(|project| project.root.clone())));
        }
        places.iter().try_for_each(|place| self.location.point(place, &self.directory))
    }

    /// After an update, warns once of the last request's settings that matched nothing.
    pub fn warn_of_unused_settings(&self) {
        let Some(applied) = self.unchecked_settings.lock().take() else { return };
        // Whatever fails here has failed the update too, or will fail the next.
        let Some(index) = self.open_index() else { return };
        self.notify_once(unused::notices(&applied, &index).unwrap_or_default());
    }

    /// What keeps the index current, once it runs.
    pub fn watch(self: &Arc<Self>) -> Watch {
        let plan = Arc::clone(self);
        let request = move || Ok(Update { cause: Cause::Watch, ..plan.request()? });
        Watch::new(&self.directory, Arc::new(request), self.arguments.rescan, self.cache.clone())
    }

    fn notify_once(&self, messages: impl IntoIterator<Item = String>) {
        let is_new = |message: &String| self.notified.lock().insert(message.clone());
        messages.into_iter().filter(is_new).for_each(|message| tracing::warn!("{message}"));
    }
}

/// Fails if one of the globs of `options` is malformed.
fn check_selection(options: &Options) -> srcdex_reader::Result<()> {
    Exclusions::new(&options.selection)?;
    options.revisions.iter().try_for_each(|glob| RevisionPattern::new(glob).map(drop))
}
