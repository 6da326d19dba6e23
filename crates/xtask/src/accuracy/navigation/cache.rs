//! The compiler's findings, kept from one run to the next, and the parses that add to them.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Error, Result, ensure};

use super::Options;
use crate::process::measure;
use crate::{markdown, workspace};

/// What is kept of a file. Each part has a folder, and each finding a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Its uses, if it compiles.
    Uses,
    /// The USRs of the used symbols whose definition the parse saw.
    Defined,
    /// Why it does not compile.
    Errors,
    /// What it declares outside function bodies.
    Declarations,
}

/// The files of findings, which the parsing processes write.
pub struct Store {
    pub folder: PathBuf,
}

impl Store {
    fn file(&self, part: Part, source: &str) -> PathBuf {
        let folder = match part {
            Part::Uses => "",
            Part::Defined => "defined",
            Part::Errors => "errors",
            Part::Declarations => "declarations",
        };
        self.folder.join(folder).join(source.replace('/', "%") + ".tsv")
    }

    pub fn has(&self, part: Part, source: &str) -> bool {
        self.file(part, source).exists()
    }

    /// Writes atomically, so that a run may be interrupted at any time.
    pub fn write(
        &self,
        part: Part,
        source: &str,
        lines: impl IntoIterator<Item: Display>,
    ) -> Result<()> {
        let file = self.file(part, source);
        let partial = file.with_added_extension("partial");
        let text: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
        fs::create_dir_all(file.parent().unwrap_or(&self.folder))
            .and_then(|()| fs::write(&partial, text))
            .and_then(|()| fs::rename(&partial, &file))
            .with_context(|| format!("cannot write {}", file.display()))
    }

    pub fn read<T: FromStr<Err: Into<Error>>>(&self, part: Part, source: &str) -> Result<Vec<T>> {
        let file = self.file(part, source);
        let read = || -> Result<Vec<T>> {
            let text = fs::read_to_string(&file)?;
            text.lines().map(|line| T::from_str(line).map_err(Into::into)).collect()
        };
        read().with_context(|| format!("cannot read {}", file.display()))
    }
}

pub struct Cache<'a> {
    tree: &'a Path,
    options: &'a Options,
    pub store: Store,
    generated: Vec<PathBuf>,
}

impl<'a> Cache<'a> {
    pub fn open(tree: &'a Path, options: &'a Options) -> Result<Cache<'a>> {
        let folder = match &options.scratch {
            Some(folder) => std::path::absolute(folder)?,
            None => workspace::target_folder()?
                .join("navigation")
                .join(tree.file_name().unwrap_or_default()),
        };
        let real = |folder: &PathBuf| {
            folder.canonicalize().with_context(|| format!("cannot find {}", folder.display()))
        };
        let generated: Vec<_> = options.generated.iter().map(real).collect::<Result<_>>()?;
        let file = folder.join("settings");
        let settings = format!("{tree:?} {generated:?} {:?}\n", options.flags);
        ensure!(
            fs::read_to_string(&file).ok().is_none_or(|stored| stored == settings),
            "{} has findings for another tree or other flags; remove it, or pass another --scratch",
            folder.display()
        );
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&file, settings))
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(Cache { tree, options, store: Store { folder }, generated })
    }

    /// Afterwards each of `files` has uses or errors.
    pub fn collect_uses(&self, files: &[String]) -> Result<()> {
        let is_known =
            |file: &str| self.store.has(Part::Uses, file) || self.store.has(Part::Errors, file);
        self.parse_all(Part::Uses, files.iter().filter(|file| !is_known(file)).collect())
    }

    pub fn collect_declarations(&self, files: &[String]) -> Result<()> {
        let missing = files.iter().filter(|file| !self.store.has(Part::Declarations, file));
        self.parse_all(Part::Declarations, missing.collect())
    }

    fn parse_all(&self, part: Part, files: Vec<&String>) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || loop {
            let number = next.fetch_add(1, Relaxed);
            let Some(file) = files.get(number) else { return Ok(()) };
            let time = markdown::duration(self.parse(part, file)?);
            let remark = if self.store.has(Part::Errors, file) { ", with errors" } else { "" };
            eprintln!("parsed {} of {} in {time}{remark}: {file}", number + 1, files.len());
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.options.jobs.get()).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })
    }

    /// Parses `file` in a child process, and returns the seconds that it took.
    fn parse(&self, part: Part, file: &str) -> Result<f64> {
        let mut command = Command::new(std::env::current_exe()?);
        command.current_dir(self.tree).args(["parse", file, "--scratch"]).arg(&self.store.folder);
        command.args((part == Part::Declarations).then_some("--declarations"));
        for folder in &self.generated {
            command.arg("--generated").arg(folder);
        }
        Ok(measure(command.arg("--").args(&self.options.flags), &[0])?.wall_seconds)
    }
}
