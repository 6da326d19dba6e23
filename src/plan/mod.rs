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
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use srcdex_engine::{
    Index, Options, ProjectSource, Run, RunKind, Selection, StoreError, StoredSettings, Update,
    WatchEvent,
};

use self::desired::{DesiredState, configuration_of};
pub use self::options::Indexing;
use self::reconcile::{IndexState, Reconciliation};
use self::runs::Target;
pub use self::runs::{add_secret_files, is_in_project};
use crate::configuration;
use crate::location::{Location, real_path};
use crate::output::notice;

/// An index, and the way to work out what it should hold at any time.
pub struct Plan {
    /// The index's folder, as it was named.
    pub directory: PathBuf,
    location: Location,
    /// As this command stored it.
    run: Run,
    arguments: Indexing,
    /// Notices are given once, however often a watch asks for the request.
    notified: Mutex<HashSet<String>>,
}

impl Plan {
    /// Adds `arguments` to the options that the index has, and stores them unless they are faulty.
    pub fn new(location: &Location, arguments: Indexing) -> Result<Plan> {
        if let Some(program) = &arguments.ctags
            && let Err(reason) = srcdex_engine::ctags_version(Some(program))
        {
            bail!(reason);
        }
        let Target { path, kind, directory } = Target::of(location, &arguments)?;
        ensure!(
            real_path(&directory) != real_path(&path),
            "the index needs a folder of its own, not the one that it indexes"
        );
        let run = Run { path, kind, configuration: PathBuf::new(), options: Options::default() };
        let mut plan = Plan {
            directory,
            location: location.clone(),
            run,
            arguments,
            notified: Mutex::default(),
        };
        plan.mention_outer_index()?;
        let before = plan.index_state()?;
        plan.continue_run(&before)?;
        plan.store(&before)?;
        Ok(plan)
    }

    fn mention_outer_index(&self) -> Result<()> {
        let tree = real_path(&self.run.path);
        if self.run.kind != RunKind::File
            && !srcdex_engine::holds_index(&self.directory)
            && let Some((outer, _)) = self.location.tree_around(&tree)?
        {
            notice(format_args!(
                "{} is indexed already, as part of {}; it now gets an index of its own, which starts with the same exclusions and is updated apart",
                tree.display(),
                outer.display()
            ));
        }
        Ok(())
    }

    fn index_state(&self) -> Result<IndexState> {
        let projects = srcdex_engine::known_projects(&self.directory);
        let settings = match StoredSettings::read(&self.directory) {
            Err(damage @ StoreError::Damaged { .. }) => {
                self.notify_once(format!("{damage}; the options of the last update hold"));
                // It is not known which names had passed to other folders, so it may be any.
                let is_protected = srcdex_engine::is_protected(&self.directory);
                let suspects = projects.iter().filter(|project| project.discovered && is_protected);
                let retired = suspects.map(|project| project.name.clone()).collect();
                let settings = StoredSettings { retired, ..StoredSettings::default() };
                StoredSettings::change(&self.directory, |stored| *stored = settings.clone())?;
                settings
            }
            other => other.map_err(srcdex_engine::Error::from)?,
        };
        Ok(IndexState { projects, settings, index: Index::open(&self.directory).ok() })
    }

    /// Makes the run of the stored one, of those whose projects it takes over, and of the arguments.
    fn continue_run(&mut self, before: &IndexState) -> Result<()> {
        let arguments = &self.arguments;
        let run = &mut self.run;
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
        if let Some(file) = arguments.config.as_ref().filter(|_| run.kind != RunKind::File) {
            run.configuration = self.location.absolute(file);
        }
        let mut desired =
            DesiredState::of(run, &self.directory, &before.projects).map_err(|error| {
                let is_remembered =
                    arguments.config.is_none() && !run.configuration.as_os_str().is_empty();
                match is_remembered && !run.configuration.exists() {
                    true => error.context("the index keeps its --config until `--reset`"),
                    false => error,
                }
            })?;
        let reconciliation = before.reconcile(run, &mut desired, &arguments.replace);
        if let Some(conflict) = reconciliation.conflicts.first() {
            bail!("{conflict}");
        }
        if !arguments.reset {
            for (indexed, name) in &reconciliation.adopted {
                inheritance::take_over(
                    run,
                    runs::run_of(indexed, &before.settings.runs),
                    indexed,
                    name,
                );
            }
            if before.projects.is_empty() && before.settings.runs.is_empty() {
                inheritance::from_other_indexes(run, &desired.request.projects, &self.location)?;
            }
        }
        let given = self.given_options(&desired.request.projects);
        runs::merge(&mut self.run.options, given);
        Ok(srcdex_engine::check_selection(&self.run.options)?)
    }

    /// The options of the command line, for a run that has `projects`.
    fn given_options(&self, projects: &[ProjectSource]) -> Options {
        let arguments = &self.arguments;
        let tree = real_path(&self.run.path);
        let roots: Vec<(String, &Path)> = match self.run.kind {
            RunKind::File => projects
                .iter()
                .map(|project| (format!("/{}", project.name), &*project.root))
                .collect(),
            RunKind::Folder | RunKind::FolderOfProjects => vec![(String::new(), &tree)],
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
            StoredSettings::change(&self.directory, edit).map_err(srcdex_engine::Error::from)?;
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
        let mut request = self.build_request(true)?;
        if fetch {
            request.mirrors.iter_mut().for_each(|mirror| mirror.refresh = Duration::ZERO);
        }
        Ok(Update { rebuild, postpone_fetching: watch && !fetch && !rebuild, ..request })
    }

    /// Reads the stored options and the configuration, and finds the projects anew.
    pub fn request(&self) -> Result<Update> {
        self.build_request(false)
    }

    /// `--replace` and `--reset` hold for the first request only.
    fn build_request(&self, is_first: bool) -> Result<Update> {
        let replace: &[String] = if is_first { &self.arguments.replace } else { &[] };
        let before = self.index_state()?;
        let (mut run, mut desired) = self.desired_state(&before)?;
        let may_inherit = !(is_first && self.arguments.reset);
        if may_inherit
            && inheritance::follow_renames(&mut run, &before.projects, &desired.request.projects)
        {
            let store = |settings: &mut StoredSettings| {
                let stored = settings
                    .runs
                    .iter_mut()
                    .filter(|stored| runs::is_same(&stored.path, &run.path));
                stored.for_each(|stored| runs::merge(&mut stored.options, run.options.clone()));
            };
            StoredSettings::change(&self.directory, store)?;
            desired = DesiredState::of(&run, &self.directory, &before.projects)?;
        }
        if desired.policy.is_some() {
            srcdex_engine::mark_protected(&self.directory)?;
        }
        let Reconciliation { conflicts, mut vacated, .. } =
            before.reconcile(&run, &mut desired, replace);
        vacated.retain(|name| !replace.contains(name));
        self.retire(&before, &mut desired, vacated)?;
        self.leave_pointers(&run, &desired.request)?;
        let DesiredState { request, policy, notices, .. } = desired;
        let all_names =
            before.projects.iter().chain(&request.projects).map(|project| &*project.name);
        let names: Vec<&str> =
            all_names.chain(request.failures.iter().map(|failure| &*failure.project)).collect();
        let unused = policy.iter().flat_map(|policy| configuration::idle_rules(policy, &names));
        notices
            .into_iter()
            .chain(conflicts)
            .chain(unused)
            .for_each(|message| self.notify_once(message));
        let arguments = &self.arguments;
        Ok(Update {
            ctags: arguments.ctags.clone(),
            threads: arguments.threads.map(NonZero::get),
            memory: arguments.memory.map(|megabytes| (megabytes as usize).saturating_mul(1 << 20)),
            ..request
        })
    }

    /// The run as it is stored now, since another command may have added to it, and what it asks for.
    fn desired_state(&self, before: &IndexState) -> Result<(Run, DesiredState)> {
        let stored = runs::find(&self.run.path, &before.settings.runs, &[]);
        let run = Run { path: self.run.path.clone(), ..stored.unwrap_or_else(|| self.run.clone()) };
        let desired = DesiredState::of(&run, &self.directory, &before.projects)?;
        Ok((run, desired))
    }

    /// Keeps the access rules for the `vacated` names from covering their next folders.
    fn retire(
        &self,
        before: &IndexState,
        desired: &mut DesiredState,
        vacated: BTreeSet<String>,
    ) -> Result<()> {
        if !srcdex_engine::is_protected(&self.directory) {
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

    /// Has commands find the index from the folders that `run` leads to.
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

    /// Mentions the settings that did nothing in the last update.
    pub fn review(&self) {
        let notices = || {
            let before = self.index_state()?;
            let Some(index) = &before.index else { return Ok(Vec::new()) };
            unused::notices(&self.desired_state(&before)?.1, index)
        };
        // Whatever fails here has failed the update too, or will fail the next.
        notices().into_iter().flatten().for_each(|message| self.notify_once(message));
    }

    /// Keeps the index current until `stop` is set.
    pub fn watch(&self, stop: &AtomicBool, mut report: impl FnMut(WatchEvent)) {
        let is_replanned = std::cell::Cell::new(false);
        let request = || {
            is_replanned.set(true);
            self.request().map_err(|error| format!("{error:#}"))
        };
        srcdex_engine::watch(
            &self.directory,
            &request,
            self.arguments.rescan,
            stop,
            &mut |event| {
                if matches!(event, WatchEvent::Updated(_)) && is_replanned.take() {
                    self.review();
                }
                report(event);
            },
        );
    }

    fn notify_once(&self, message: String) {
        if self.notified.lock().unwrap_or_else(PoisonError::into_inner).insert(message.clone()) {
            notice(message);
        }
    }
}
