//! `srcdex index`

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use indicatif::{DecimalBytes, HumanCount};
use srcdex_engine::{ProjectSource, ProjectSummary, Selection, Update, UpdateSummary};

use super::{Outcome, history, progress, revisions};
use crate::configuration;
use crate::location::Location;
use crate::output::{counted, notice, remark};

/// The closing summary names at most this many paths that may hide matches.
pub(super) const GAPS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to index [default: the indexed tree that you are in, or else this folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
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
    threads: Option<NonZero<usize>>,
    /// The memory to keep within [default: 256 for each thread]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
    /// The configuration for every project [default: each project's own srcdex.toml]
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
}

pub fn run(location: &Location, arguments: Arguments) -> Result<Outcome> {
    let started = Instant::now();
    let mut selection = Selection { no_ignore: arguments.no_ignore, excludes: arguments.exclude };
    let mut patterns = arguments.rev;
    let mut no_history = arguments.no_history;
    let (mut tree, mut discover) = (location.current.clone(), arguments.projects);
    let mut configuration = arguments.config.map(|file| location.current.join(file));
    if let Some(Err(reason)) =
        arguments.ctags.as_deref().map(|program| srcdex_engine::ctags_version(Some(program)))
    {
        bail!(reason);
    }
    if let Some(folder) = &arguments.folder {
        tree =
            folder.canonicalize().with_context(|| format!("cannot index {}", folder.display()))?;
        ensure!(tree.is_dir(), "cannot index {}: it is not a folder", folder.display());
    } else if let Some(known) = project_around(location)?.filter(|_| !discover) {
        // With nothing said, do again what was done before.
        (tree, discover) = (known.tree().to_owned(), known.discovered);
        no_history |= known.no_history;
        if patterns.is_empty() {
            patterns = known.revisions;
        }
        if selection == Selection::default() {
            selection = known.selection;
        }
        configuration =
            configuration.or(Some(known.configuration).filter(|file| file.file_name().is_some()));
    }
    let directory = location.for_tree(&tree)?;
    if !srcdex_engine::holds_index(&directory)
        && let Some(outer) = location.tree_around(&tree)?
    {
        notice(format_args!(
            "{} is indexed already, as part of {}; it now gets an index of its own, which is updated apart",
            tree.display(),
            outer.display()
        ));
    }
    let real_directory = directory.canonicalize().unwrap_or_default();
    ensure!(
        real_directory != tree,
        "the index needs a folder of its own, not the one that it indexes"
    );

    let roots = if discover { folders_in(&tree, &real_directory)? } else { vec![tree.clone()] };
    let source = |root: PathBuf| {
        let name =
            root.file_name().map_or("root".into(), |name| name.to_string_lossy().into_owned());
        let own = Some(root.join(configuration::FILE_NAME)).filter(|file| file.is_file());
        let rules = configuration
            .as_ref()
            .or(own.as_ref())
            .map(|file| configuration::read(file))
            .transpose()?
            .unwrap_or_default();
        let (selection, configuration) =
            (selection.clone(), configuration.clone().unwrap_or_default());
        Ok(ProjectSource {
            name,
            root,
            discovered: discover,
            selection,
            no_history,
            revisions: patterns.clone(),
            rules,
            configuration,
        })
    };
    let projects: Vec<ProjectSource> = roots.into_iter().map(source).collect::<Result<_>>()?;
    let mut removals = Vec::new();
    for known in srcdex_engine::known_projects(&directory) {
        match projects.iter().find(|project| project.name == known.name) {
            Some(project) if project.root != known.root => {
                notice(format_args!(
                    "project {} was {}, and is now {}",
                    known.name,
                    known.root.display(),
                    project.root.display()
                ));
            }
            Some(project)
                if project.selection != known.selection
                    || project.revisions != known.revisions
                    || project.no_history != known.no_history
                    || project.configuration != known.configuration =>
            {
                notice(format_args!(
                    "project {} was last indexed with other options; `srcdex index` alone repeats the last",
                    known.name
                ));
            }
            None if known.tree() == tree => removals.push(known.name),
            _ => {}
        }
    }
    let request = Update {
        projects,
        removals,
        rebuild: arguments.rebuild,
        ctags: arguments.ctags,
        threads: arguments.threads.map(NonZero::get),
        memory: arguments.memory.map(|megabytes| (megabytes as usize).saturating_mul(1 << 20)),
    };
    let summary =
        progress::shown(|progress| srcdex_engine::update(&directory, &request, progress))?;
    request.removals.iter().for_each(|name| remark(format_args!("{name}: removed")));
    summarise(&summary, &directory, started.elapsed());
    Ok(Outcome::Found)
}

/// The indexed project whose tree holds the current folder.
fn project_around(location: &Location) -> Result<Option<ProjectSource>> {
    let known = location
        .existing(None)?
        .into_iter()
        .flat_map(|directory| srcdex_engine::known_projects(&directory));
    Ok(known
        .filter(|known| location.current.starts_with(known.tree()))
        .max_by_key(|known| known.tree().as_os_str().len()))
}

/// The folders in `tree`, linked ones too, but for hidden ones and the index.
fn folders_in(tree: &Path, index: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        tree.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", tree.display()))?;
    paths.retain(|path| {
        path != index && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
    });
    paths.sort();
    let (folders, loose): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    ensure!(
        !folders.is_empty(),
        "{} holds no folder to make a project of; index it without --projects",
        tree.display()
    );
    if let Some(first) = loose.first() {
        let count = counted(loose.len(), "file");
        notice(format_args!("skipped {count} outside every project, such as {}", first.display()));
    }
    Ok(folders)
}

fn summarise(summary: &UpdateSummary, directory: &Path, time: Duration) {
    if let Some(damage) = &summary.repaired {
        notice(format_args!("{damage}; the index was built anew"));
    }
    for ProjectSummary { name, files, added, changed, renamed, removed, skips, revisions } in
        &summary.projects
    {
        let changes =
            [(added, "added"), (changed, "changed"), (renamed, "renamed"), (removed, "removed")];
        let changes = changes
            .iter()
            .filter(|(count, _)| **count > 0)
            .map(|(count, what)| format!("{count} {what}"));
        let changes =
            changes.reduce(|a, b| format!("{a}, {b}")).unwrap_or("nothing changed".into());
        remark(format_args!("{name}: {} ({changes})", counted(*files, "file")));

        let mut reasons = BTreeMap::<_, usize>::new();
        skips.iter().for_each(|skip| *reasons.entry(skip.reason).or_default() += 1);
        let reasons = reasons.iter().map(|(reason, count)| format!("{count} {reason}"));
        if let Some(reasons) = reasons.reduce(|a, b| format!("{a}, {b}")) {
            remark(format_args!("  skipped: {reasons}; `srcdex status` lists them"));
        }
        for skip in skips.iter().filter(|skip| skip.reason.is_gap()).take(GAPS_SHOWN) {
            remark(format_args!("  {}: {skip}", skip.path.as_bstr()));
        }
        revisions.iter().for_each(|own| revisions::summarise(name, own));
        summary.history.iter().filter(|own| own.project == *name).for_each(history::summarise);
    }
    for (shortfall, count) in &summary.shortfalls {
        remark(format_args!(
            "definitions may be missing in {} {shortfall}",
            counted(*count, "file")
        ));
    }
    remark(format_args!(
        "read {} ({}) and analysed {} in {:.1} s; the index is {}, in {}",
        counted(summary.files_read, "file"),
        DecimalBytes(summary.bytes_read),
        HumanCount(summary.blobs_added),
        time.as_secs_f64(),
        DecimalBytes(summary.index_bytes),
        directory.display(),
    ));
}
