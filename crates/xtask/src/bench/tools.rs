//! The command line of every program that is measured.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::Options;
use super::queries::{GrepQuery, Query};
use crate::process::{measure, require, time};
use crate::server::Server;
use crate::statistics::median;
use crate::workspace::{Common, srcdex_binary, target_folder};

#[derive(Clone)]
pub struct Tools {
    pub tree: PathBuf,
    pub srcdex_index: PathBuf,
    /// `None` when codesearch is left out.
    pub codesearch_index: Option<PathBuf>,
    /// For indexes and copies of the tree.
    pub scratch: PathBuf,
    pub srcdex: PathBuf,
    pub index_args: Vec<String>,
    /// How often srcdex runs each query.
    pub runs: usize,
    /// How often ripgrep and csearch do.
    pub peer_runs: usize,
}

impl Tools {
    pub fn new(options: &Options, common: &Common) -> Result<Tools> {
        require("rg", "install the package ripgrep")?;
        require("find", "install the package findutils")?;
        if !options.skip_codesearch {
            for program in ["cindex", "csearch"] {
                require(program, "install the package codesearch, or pass --skip-codesearch")?;
            }
        }
        let tree = fs_err::canonicalize(&options.tree)?;
        ensure!(tree.is_dir(), "{} is not a folder", tree.display());
        let scratch = scratch_folder(options.scratch.as_deref(), &tree)?;
        Ok(Tools {
            tree,
            srcdex_index: scratch.join("srcdex-index"),
            codesearch_index: (!options.skip_codesearch).then(|| scratch.join("codesearch-index")),
            srcdex: srcdex_binary(common)?,
            runs: options.runs.get(),
            peer_runs: options.peer_runs.unwrap_or(options.runs).get(),
            index_args: options.index_args.clone(),
            scratch,
        })
    }

    /// The same programs on another tree, with the index called `name`.
    pub fn on(&self, tree: &Path, name: &str) -> Tools {
        let mut index_args = self.index_args.clone();
        // The scratch folder may lie in a repository, where a copy's own ignore files would apply.
        if tree != self.tree {
            index_args.push("--no-ignore".to_owned());
        }
        let srcdex_index = self.scratch.join(name);
        Tools { tree: tree.to_owned(), srcdex_index, index_args, ..self.clone() }
    }

    pub fn srcdex_index(&self) -> Command {
        self.srcdex("index", self.index_args.iter().map(Path::new).chain([&*self.tree]))
    }

    pub fn srcdex_query(&self, query: Query<'_>) -> Command {
        match query {
            Query::Grep(query) => self.srcdex("grep", query.arguments()),
            Query::Search(query) => self.srcdex("search", ["--limit", "25", "--", query]),
        }
    }

    pub fn stop_watcher(&self) -> Result<()> {
        measure(&mut self.srcdex("stop", [""; 0]), &[0]).map(drop)
    }

    pub fn start_server(&self) -> Result<Server> {
        Server::start(&mut self.srcdex("serve", ["--no-index", "--listen", "127.0.0.1:0"]))
    }

    /// The median seconds that ripgrep takes to read the whole tree, and print nothing.
    pub fn time_scan(&self, runs: usize) -> Result<f64> {
        let absent = GrepQuery { flags: "-F".into(), pattern: "Zq7_absent_from_every_tree".into() };
        let seconds = (0..runs).map(|_| time(&mut self.ripgrep(&absent)));
        Ok(median(&seconds.collect::<Result<Vec<_>>>()?))
    }

    pub fn ripgrep(&self, query: &GrepQuery) -> Command {
        let mut command = self.in_tree("rg");
        command.env_remove("RIPGREP_CONFIG_PATH");
        command.args(["--no-ignore", "--hidden"]).args(query.arguments());
        command
    }

    pub fn ripgrep_version(&self) -> Result<String> {
        let run = measure(Command::new("rg").arg("--version"), &[0])?;
        Ok(run.text().lines().next().unwrap_or_default().to_owned())
    }

    pub fn cindex(&self) -> Option<Command> {
        self.codesearch("cindex", &[&self.tree])
    }

    /// `None` also when csearch has nothing for one of the query's flags.
    pub fn csearch(&self, query: &GrepQuery) -> Option<Command> {
        self.codesearch("csearch", &["-n", "--", &query.as_re2()?])
    }

    /// Stats every file, and prints none that is younger than a century.
    pub fn find(&self) -> Command {
        let mut command = self.in_tree("find");
        command.args([".", "-type", "f", "-mtime", "+36500"]);
        command
    }

    pub fn srcdex(&self, subcommand: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = self.in_tree(&self.srcdex);
        command.env_remove("SRCDEX_NO_UPDATE").env_remove("SRCDEX_NO_WATCHER");
        command.args([subcommand, "--index"]).arg(&self.srcdex_index).args(args);
        command
    }

    fn codesearch(&self, program: &str, args: &[impl AsRef<OsStr>]) -> Option<Command> {
        let mut command = self.in_tree(program);
        command.env("CSEARCHINDEX", self.codesearch_index.as_ref()?).args(args);
        Some(command)
    }

    fn in_tree(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        // `cargo run` sets it, and the loader would search each of its folders for each library.
        command.current_dir(&self.tree).env_remove("LD_LIBRARY_PATH");
        command
    }
}

/// Where the indexes of `tree` are kept, from one run to the next.
fn scratch_folder(given: Option<&Path>, tree: &Path) -> Result<PathBuf> {
    let hash = xxh3_64(tree.as_os_str().as_encoded_bytes()) as u32;
    let name = tree.file_name().unwrap_or_default().display();
    let folder = match given {
        Some(folder) => std::path::absolute(folder)?,
        None => target_folder()?.join(format!("bench/{name}-{hash:08x}")),
    };
    let existing = folder.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    ensure!(
        !existing.is_some_and(|existing| existing.starts_with(tree)),
        "the indexes would lie inside the tree; pass --scratch with a folder outside it"
    );
    fs_err::create_dir_all(&folder)?;
    Ok(folder)
}
