//! From the options of `index` and `serve` to what an index should hold.

mod request;

use std::collections::HashSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use srcdex_engine::{Options, ProjectSource, Selection, Update, WatchEvent};

use crate::configuration;
use crate::location::{Location, is_toml};
use crate::output::notice;

// What to index, and how. A doc comment here would replace the summary of each command that has it.
#[derive(clap::Args)]
pub struct Indexing {
    /// The folder to index, or a TOML file that names projects [default: the indexed tree that you
    /// are in, or else this folder]
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Make each folder in DIR a project, instead of DIR itself
    #[arg(long)]
    projects: bool,
    /// Index the files that .gitignore and .ignore name too
    #[arg(long)]
    no_ignore: bool,
    /// Leave out the files and folders that match, as a line of .gitignore would (repeatable)
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Index the branches and tags that match too, straight from the repository (repeatable)
    #[arg(long, value_name = "PATTERN")]
    rev: Vec<String>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,
    /// The memory to keep within [default: 256 for each thread]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
    /// A file that names the projects, or configures those of DIR [default: each project's own
    /// srcdex.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Universal Ctags, for the languages that need it [default: found on PATH]
    #[arg(long, env = "SRCDEX_CTAGS", value_name = "PROGRAM")]
    ctags: Option<PathBuf>,
    /// Read every file again, and replace the whole index
    #[arg(long)]
    rebuild: bool,
    /// Index no version history, and drop any that is stored
    #[arg(long)]
    no_history: bool,
    /// Fetch every mirror now, whether or not it is due
    #[arg(long, conflicts_with = "watch")]
    fetch: bool,
    /// Keep running, and index changes as they happen
    #[arg(long)]
    watch: bool,
    /// With --watch, how often to compare everything, for changes that the system did not report
    #[arg(long, value_name = "DURATION", requires = "watch", default_value = "10m", value_parser = configuration::duration)]
    rescan: Duration,
}

impl Indexing {
    /// The configuration file that was named, in either way. If it is a link, it may be pointed
    /// elsewhere later.
    pub fn named_file(&self) -> Option<&Path> {
        self.config
            .as_deref()
            .or(self.folder.as_deref().filter(|path| path.is_file() && is_toml(path)))
    }

    /// As `srcdex index` has it when nothing is given, which repeats the last run.
    pub fn as_before() -> Result<Indexing> {
        let command = <Self as clap::Args>::augment_args(clap::Command::new("index"));
        Ok(clap::FromArgMatches::from_arg_matches(&command.try_get_matches_from(["index"])?)?)
    }
}

/// What says which projects there are.
enum Origin {
    Folder(PathBuf),
    FolderOfProjects(PathBuf),
    File(PathBuf),
}

/// An index, and the way to work out what it should hold at any time.
pub struct Plan {
    /// The index's folder, as it was named.
    pub directory: PathBuf,
    location: Location,
    origin: Origin,
    /// The file that configures its projects.
    pub configuration: Option<PathBuf>,
    options: Options,
    arguments: Indexing,
    /// Notices are given once, however often a watch asks for the request.
    said: Mutex<HashSet<String>>,
}

impl Plan {
    pub fn new(location: &Location, arguments: Indexing) -> Result<Plan> {
        if let Some(program) = &arguments.ctags
            && let Err(reason) = srcdex_engine::ctags_version(Some(program))
        {
            bail!(reason);
        }
        let mut options = Options {
            selection: Selection {
                no_ignore: arguments.no_ignore,
                excludes: arguments.exclude.clone(),
            },
            no_history: arguments.no_history,
            revisions: arguments.rev.clone(),
        };
        let mut configuration = arguments.config.as_ref().map(|file| location.current.join(file));
        let origin = match named_origin(&arguments, configuration.as_deref())? {
            Some(origin) => origin,
            None if arguments.projects => Origin::FolderOfProjects(location.current.clone()),
            None => match project_around(location)? {
                Some(known) => repeat(known, &mut options, &mut configuration)?,
                None => Origin::Folder(location.current.clone()),
            },
        };
        let (Origin::Folder(tree) | Origin::FolderOfProjects(tree) | Origin::File(tree)) = &origin;
        let directory = location.for_tree(tree)?;
        if let Origin::File(file) = &origin {
            configuration = Some(file.clone());
        } else if !srcdex_engine::holds_index(&directory)
            && let Some((outer, _)) = location.tree_around(tree)?
        {
            notice(format_args!(
                "{} is indexed already, as part of {}; it now gets an index of its own, which is updated apart",
                tree.display(),
                outer.display()
            ));
        }
        ensure!(
            real_path(&directory) != *tree,
            "the index needs a folder of its own, not the one that it indexes"
        );
        let (location, said) = (location.clone(), Mutex::default());
        Ok(Plan { directory, location, origin, configuration, options, arguments, said })
    }

    /// Whether `--watch` was given.
    pub fn watches(&self) -> bool {
        self.arguments.watch
    }

    /// Keeps the index current until `stop` is set. Each request goes through `adjust`.
    pub fn watch(
        &self,
        stop: &AtomicBool,
        adjust: &dyn Fn(Update) -> Update,
        mut report: impl FnMut(WatchEvent),
    ) {
        let request = || self.request().map(adjust).map_err(|error| format!("{error:#}"));
        srcdex_engine::watch(&self.directory, &request, self.arguments.rescan, stop, &mut report);
    }
}

/// The origin that DIR or `--config` gives.
fn named_origin(arguments: &Indexing, configuration: Option<&Path>) -> Result<Option<Origin>> {
    let names_projects = |file| configuration::read(file).map(|read| read.projects.is_some());
    let named = match (arguments.folder.as_deref(), configuration) {
        (Some(folder), _) => folder,
        (None, Some(file)) if names_projects(file)? => file,
        (None, _) => return Ok(None),
    };
    let shown = named.display();
    let real = named.canonicalize().with_context(|| format!("cannot index {shown}"))?;
    if real.is_dir() {
        let origin = if arguments.projects { Origin::FolderOfProjects } else { Origin::Folder };
        return Ok(Some(origin(real)));
    }
    ensure!(
        arguments.folder.is_none() || is_toml(named),
        "cannot index {shown}: it is not a folder, nor a .toml file of projects"
    );
    ensure!(
        !arguments.projects && (arguments.folder.is_none() || configuration.is_none()),
        "{shown} names its projects and configures them; leave out --projects and other files"
    );
    Ok(Some(Origin::File(real)))
}

/// With nothing said, do again what was done before.
fn repeat(
    known: ProjectSource,
    options: &mut Options,
    configuration: &mut Option<PathBuf>,
) -> Result<Origin> {
    let last = options_of(&known);
    options.no_history |= last.no_history;
    if options.selection == Selection::default() {
        options.selection = last.selection;
    }
    if options.revisions.is_empty() {
        options.revisions = last.revisions;
    }
    if known.listed {
        let file = known.configuration.display();
        ensure!(configuration.is_none(), "this project is configured by {file}; name a DIR");
        return Ok(Origin::File(known.configuration));
    }
    let tree = known.tree().to_owned();
    if configuration.is_none() {
        *configuration = Some(known.configuration).filter(|file| file.file_name().is_some());
    }
    Ok(if known.discovered { Origin::FolderOfProjects(tree) } else { Origin::Folder(tree) })
}

/// What the command line asked of `project`.
fn options_of(project: &ProjectSource) -> Options {
    project.options.as_deref().cloned().unwrap_or_else(|| Options {
        selection: project.selection.clone(),
        no_history: project.no_history,
        revisions: project.revisions.clone(),
    })
}

/// The indexed project whose tree holds the current folder, or whose file of projects is in it.
pub fn project_around(location: &Location) -> Result<Option<ProjectSource>> {
    let known = location.existing(None)?.into_iter();
    let known = known.flat_map(|directory| srcdex_engine::known_projects(&directory));
    let current = &*location.current;
    let nearness = |known: &ProjectSource| match current.starts_with(known.tree()) {
        true => Some(known.tree().as_os_str().len()),
        false => (known.listed && known.configuration.parent() == Some(current)).then_some(0),
    };
    Ok(known.filter(|known| nearness(known).is_some()).max_by_key(nearness))
}

/// `path`, absolute and without links, whether or not its last parts exist yet.
fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    real.unwrap_or(path)
}
