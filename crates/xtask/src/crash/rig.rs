//! A tree, the indexes that an update of it can start from, and the answers that are right before
//! and after that update. The tests of the command line use it too.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::generated::{self, Tree, Versions};

/// What an update has to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// There is no index.
    FirstBuild,
    /// A commit has changed, added and removed files.
    Update,
    /// Two thirds of the files are gone, so the rest is merged once that is published.
    Merge,
}

pub struct Rig {
    srcdex: PathBuf,
    scratch: TempDir,
    tree: Tree,
    /// The first commit, which has the tag `v1`.
    tagged: Versions,
    /// The second commit, which the tree is at.
    current: Versions,
    /// The same, with the files that go before a merge.
    padded: Versions,
}

/// What a command printed.
struct Output {
    failed: bool,
    out: String,
    errors: String,
}

impl Rig {
    pub fn new(srcdex: &Path, files: usize) -> Result<Rig> {
        let scratch = tempfile::tempdir()?;
        fs::create_dir(scratch.path().join("temporary"))?;
        let tree = Tree::new(scratch.path())?;
        let tagged: Versions = (0..files).map(|file| (3 * file, 1)).collect();
        let edited = |file: usize| (3 * file, if file % 5 == 1 || file == files { 2 } else { 1 });
        let current: Versions = (1..=files).map(edited).collect();
        let mut padded = current.clone();
        padded.extend((0..3 * files).filter(|file| file % 3 != 0).map(|file| (file, 1)));
        let rig = Rig { srcdex: srcdex.to_owned(), scratch, tree, tagged, current, padded };

        rig.change(&Versions::new(), &rig.tagged)?;
        rig.tree.commit("first")?;
        rig.tree.git(&["tag", "v1"])?;
        rig.save(Stage::Update)?;
        rig.change(&rig.tagged, &rig.current)?;
        rig.tree.commit("second")?;
        rig.change(&rig.current, &rig.padded)?;
        rig.save(Stage::Merge)?;
        rig.change(&rig.padded, &rig.current)?;
        Ok(rig)
    }

    fn change(&self, from: &Versions, to: &Versions) -> Result<()> {
        let mut gone = from.keys().filter(|file| !to.contains_key(file));
        gone.try_for_each(|&file| self.tree.remove(file))?;
        let mut new = to.iter().filter(|&(file, version)| from.get(file) != Some(version));
        new.try_for_each(|(&file, &version)| self.tree.write(file, version))
    }

    fn save(&self, stage: Stage) -> Result<()> {
        let output = run(&mut self.indexer(&[]))?;
        ensure!(!output.failed, "cannot index: {}", output.errors);
        Ok(fs::rename(self.index(), self.saved(stage))?)
    }

    fn saved(&self, stage: Stage) -> PathBuf {
        self.scratch.path().join(format!("{stage:?}"))
    }

    pub fn index(&self) -> PathBuf {
        self.tree.root.with_file_name("index")
    }

    /// Puts the index in place that `stage` starts from.
    pub fn reset(&self, stage: Stage) -> Result<()> {
        if self.index().exists() {
            fs::remove_dir_all(self.index())?;
        }
        if stage != Stage::FirstBuild {
            fs::create_dir(self.index())?;
            // In this order the manifest is the latest file, as it was.
            for name in names_in(&self.saved(stage))? {
                fs::copy(self.saved(stage).join(&name), self.index().join(&name))?;
            }
        }
        Ok(())
    }

    pub fn indexer(&self, options: &[&str]) -> Command {
        self.command(&[&["index", ".", "--rev", "v1"], options].concat())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.tree.command(&self.srcdex, &self.index());
        command.env("TMPDIR", self.scratch.path().join("temporary"));
        command.args(arguments).stdin(Stdio::null());
        command
    }

    fn ask(&self, arguments: &[&str]) -> Result<Output> {
        let output = run(&mut self.command(arguments))?;
        ensure!(!output.failed, "{arguments:?} failed: {}", output.errors);
        Ok(output)
    }

    /// Fails unless the index is wholly as before `stage` or as after it. Returns true if after.
    pub fn check(&self, stage: Stage) -> Result<bool> {
        let everything = run(&mut self.command(&["grep", "--no-line-number", "^"]))?;
        if stage == Stage::FirstBuild && everything.errors.contains("there is no index") {
            ensure!(everything.failed && everything.out.is_empty(), "half an index answers");
            return Ok(false);
        }
        ensure!(!everything.failed, "grep failed: {}", everything.errors);
        let is_after = everything.out == lines_of(&self.current);
        let shown = match stage {
            Stage::Update if !is_after => &self.tagged,
            Stage::Merge if !is_after => &self.padded,
            _ => &self.current,
        };
        ensure!(is_after || everything.out == lines_of(shown), "grep finds neither state's text");
        self.check_definitions("defs:version", shown)?;
        self.check_definitions("defs:version rev:v1", &self.tagged)?;
        let history = self.ask(&["search", "-l", "hist:second"])?;
        let is_excused = history.out.is_empty()
            && (*shown == self.tagged || history.errors.contains("not fully indexed yet"));
        ensure!(is_excused || self.is_second_commit(&history), "hist: finds {}", history.out);
        self.ask(&["verify"])?;
        Ok(is_after)
    }

    fn check_definitions(&self, query: &str, versions: &Versions) -> Result<()> {
        let row = |line: &str| {
            let hit: Value = serde_json::from_str(line).ok()?;
            Some((hit["path"].as_str()?.to_owned(), hit["text"].as_str()?.to_owned()))
        };
        let actual = self.ask(&["search", "--json", query])?.out.lines().map(row).collect();
        let row = |(&file, &version)| Some((generated::path(file), generated::heading(version)));
        let expected = versions.iter().map(row).collect();
        ensure!(sorted(actual) == sorted(expected), "`{query}` finds other lines than it should");
        Ok(())
    }

    fn is_second_commit(&self, output: &Output) -> bool {
        let edited = self.current.iter().filter(|(_, version)| **version == 2);
        let expected = edited.map(|(&file, _)| generated::path(file)).collect();
        sorted(output.out.lines().map(str::to_owned).collect()) == sorted(expected)
    }

    /// Runs the indexer to its end. Fails unless all is then up to date, and nothing else is left
    /// on the disk. Returns whether it resumed the work of an earlier run.
    pub fn finish(&self, options: &[&str]) -> Result<bool> {
        let output = run(&mut self.indexer(options))?;
        ensure!(!output.failed, "the next run failed: {}", output.errors);
        ensure!(!output.errors.contains("damaged"), "the next run found damage: {}", output.errors);
        ensure!(self.check(Stage::Update)?, "the next run left the old state");
        let history = self.ask(&["search", "-l", "hist:second"])?;
        ensure!(history.errors.is_empty() && self.is_second_commit(&history), "history is missing");

        let verified = self.ask(&["verify"])?.out;
        let named = verified.split(' ').find_map(|word| word.parse::<usize>().ok());
        let names = names_in(&self.index())?;
        ensure!(
            named == Some(names.len() - 1),
            "there is more than a lock beside {verified}{names:?}"
        );
        let temporary = names_in(&self.scratch.path().join("temporary"))?;
        ensure!(temporary.is_empty(), "temporary files are left: {temporary:?}");
        let size = size_of(&self.index())?;
        let padded = size_of(&self.saved(Stage::Merge))?;
        ensure!(size < padded * 4 / 5, "the space of removed files was not given back");
        Ok(output.errors.contains("resumed"))
    }
}

fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let [out, errors] = [output.stdout, output.stderr].map(String::from_utf8);
    Ok(Output { failed: !matches!(output.status.code(), Some(0 | 1)), out: out?, errors: errors? })
}

/// Every line of every file, as `grep` prints them.
fn lines_of(versions: &Versions) -> String {
    let files = versions.iter().map(|(&file, &version)| (generated::path(file), file, version));
    let mut lines = String::new();
    for (path, file, version) in sorted(files.collect()) {
        let text = generated::text(file, version);
        lines.extend(text.lines().flat_map(|line| [&*path, ":", line, "\n"]));
    }
    lines
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// The names in `folder`, sorted.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let names =
        folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    names.collect::<Result<_>>().map(sorted)
}

fn size_of(folder: &Path) -> Result<u64> {
    folder.read_dir()?.map(|entry| Ok(entry?.metadata()?.len())).sum()
}
