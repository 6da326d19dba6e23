//! The compiler's findings, kept from one run to the next, and the parses that add to them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use itertools::Itertools;
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde::de::{DeserializeOwned, IgnoredAny};
use srcdex_syntax::Language;

use super::Options;
use super::findings::Parsed;
use crate::process::measure;
use crate::{markdown, workspace};

/// What a parse looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Uses,
    /// What a file declares outside function bodies.
    Declarations,
}

pub struct Cache<'a> {
    tree: &'a Path,
    language: Language,
    options: &'a Options,
    /// Has a JSON file for each part of each source file.
    folder: PathBuf,
    generated: Vec<PathBuf>,
}

impl<'a> Cache<'a> {
    pub fn open(tree: &'a Path, language: Language, options: &'a Options) -> Result<Cache<'a>> {
        let name = tree.file_name().unwrap_or_default();
        let folder = match &options.scratch {
            Some(folder) => folder.join(name),
            None => workspace::target_folder()?.join("navigation").join(name),
        };
        let generated: Vec<_> = options.generated.iter().map(fs::canonicalize).try_collect()?;
        let file = folder.join("settings");
        let settings = format!("{tree:?} {generated:?} {:?}\n", options.flags);
        ensure!(
            fs::read_to_string(&file).ok().is_none_or(|stored| stored == settings),
            "{} has findings for another tree or other flags; remove it, or pass another --scratch",
            folder.display()
        );
        fs::create_dir_all(&folder)?;
        fs::write(&file, settings)?;
        Ok(Cache { tree, language, options, folder, generated })
    }

    fn file(&self, part: Part, source: &str) -> PathBuf {
        self.folder.join(format!("{}.{part:?}.json", source.replace('/', "%")))
    }

    pub fn read<T: DeserializeOwned>(&self, part: Part, source: &str) -> Result<Parsed<T>> {
        let file = self.file(part, source);
        serde_json::from_slice(&fs::read(&file)?).context(format!("cannot read {}", file.display()))
    }

    /// Parses those of `sources` whose `part` is not cached yet.
    pub fn collect(&self, part: Part, sources: &[String]) -> Result<()> {
        let missing = sources.iter().filter(|file| !self.file(part, file).exists()).collect_vec();
        let parse = |(at, source): (usize, &&String)| {
            let time = markdown::duration(self.parse(part, source)?);
            let has_errors = self.read::<IgnoredAny>(part, source)?.is_err();
            let remark = if has_errors { ", with errors" } else { "" };
            eprintln!("parsed {} of {} in {time}{remark}: {source}", at + 1, missing.len());
            anyhow::Ok(())
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.options.jobs.get()).build()?;
        pool.install(|| missing.iter().enumerate().par_bridge().try_for_each(parse))
    }

    /// Parses `source` in a child process, and returns the seconds that it took.
    fn parse(&self, part: Part, source: &str) -> Result<f64> {
        let mut command = Command::new(std::env::current_exe()?);
        command.current_dir(self.tree).args(["parse", source]);
        command.args((part == Part::Declarations).then_some("--declarations"));
        for folder in &self.generated {
            command.arg("--generated").arg(folder);
        }
        let language = if self.language == Language::C { "-xc" } else { "-xc++" };
        let run = measure(command.args(["--", language]).args(&self.options.flags), &[0])?;
        // Written through a rename, so that a run may be interrupted at any time.
        let partial = self.file(part, source).with_extension("partial");
        fs::write(&partial, run.stdout)?;
        fs::rename(partial, self.file(part, source))?;
        Ok(run.wall_seconds)
    }
}
