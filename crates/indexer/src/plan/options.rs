//! The options that `index` and `serve` share.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::configuration;
use crate::location::is_toml;

// What to index, and how. A doc comment here would replace the summary of each command that has it.
#[derive(Clone, clap::Args)]
#[allow(missing_docs)]
pub struct Indexing {
    /// The folder to index, or a TOML file that names projects [default: the indexed tree that you
    /// are in, or else what a named index had last, or else this folder]
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Make each folder in DIR a project, instead of DIR itself (kept until --reset)
    #[arg(long)]
    pub(super) projects: bool,
    /// Index the files that .gitignore and .ignore name too (kept until --reset)
    #[arg(long)]
    pub(super) no_ignore: bool,
    /// Leave out the files and folders that match, as a line of .gitignore would, in history too
    /// (repeatable, kept until --reset)
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// Index the branches and tags that match too, straight from the repository (repeatable, kept
    /// until --reset)
    #[arg(long, value_name = "PATTERN")]
    pub(super) rev: Vec<String>,
    /// Index no version history, and drop any that is stored (kept until --reset)
    #[arg(long)]
    pub(super) no_history: bool,
    /// A file that names the projects, or configures those of DIR (kept until --reset) [default:
    /// each project's own srcdex.toml]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// Forget the options that the index keeps for DIR, and keep those given here
    #[arg(long)]
    pub(super) reset: bool,
    /// Give this name to the folder that has it now, though it was another's or was deleted (repeatable)
    #[arg(long, value_name = "NAME")]
    pub(super) replace: Vec<String>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,
    /// The memory to keep within [default: 256 for each thread]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) memory: Option<u32>,
    /// Universal Ctags, for the languages that need it [default: found on PATH]
    #[arg(long, env = "SRCDEX_CTAGS", value_name = "PROGRAM")]
    pub(super) ctags: Option<PathBuf>,
    /// Read every file again, and replace the whole index
    #[arg(long)]
    pub(super) rebuild: bool,
    /// Fetch every mirror now, whether or not it is due
    #[arg(long)]
    pub(super) fetch: bool,
    /// Keep running, and index changes as they happen; `serve` does so by default
    #[arg(long)]
    pub watch: bool,
    /// While watching, how often to compare everything, for changes that the system did not report
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = configuration::duration)]
    pub(super) rescan: Duration,
    /// The command's own files that hold secrets. No project shows them.
    #[arg(skip)]
    pub secret_files: Vec<PathBuf>,
}

impl Indexing {
    /// The configuration file that was named, in either way.
    pub fn named_file(&self) -> Option<&Path> {
        self.config
            .as_deref()
            .or(self.folder.as_deref().filter(|path| path.is_file() && is_toml(path)))
    }

    /// The options of a bare `srcdex index`, which repeats the last run.
    pub fn without_arguments() -> Result<Indexing> {
        let command = <Self as clap::Args>::augment_args(clap::Command::new("index"));
        Ok(clap::FromArgMatches::from_arg_matches(&command.try_get_matches_from(["index"])?)?)
    }
}
