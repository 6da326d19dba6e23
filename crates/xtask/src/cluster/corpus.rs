//! The projects of the cluster under test, and who may read them.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;

use super::rig::{ADMIN_TOKEN, isolated};
use crate::generated::{self, Tree};
use crate::process::measure;

pub const CONFIGURATION: &str = "site.toml";
pub const TAG: &str = "v1";
/// How many files the generated project has.
pub const GENERATED_FILES: usize = 40;

pub struct Corpus {
    /// The one project that changes. Only the administrator reads it.
    pub generated: Tree,
    pub index: PathBuf,
    /// The administrator's, one for all other projects, and one for a third of those.
    pub tokens: [String; 3],
}

fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_dir() && !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Copies each crate of this workspace, since they refer to each other. Most get a history, and some a tag.
fn copy_crates(target: &Path) -> Result<Vec<PathBuf>> {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace")?;
    for (number, source) in subfolders(crates)?.iter().enumerate() {
        let tree = Tree { root: target.join(name_of(source)) };
        fs::create_dir_all(&tree.root)?;
        let has_history = number % 5 != 0;
        if has_history {
            tree.git(&["init", "--quiet", "--initial-branch=main"])?;
        }
        let entries = walkdir::WalkDir::new(source).sort_by_file_name().into_iter().flatten();
        let files = Vec::from_iter(entries.filter(|entry| entry.file_type().is_file()));
        for (part, batch) in files.chunks(files.len().div_ceil(3).max(1)).enumerate() {
            for file in batch {
                let copy = tree.root.join(file.path().strip_prefix(source)?);
                fs::create_dir_all(copy.parent().unwrap_or(&tree.root))?;
                fs::copy(file.path(), copy)?;
            }
            if has_history {
                tree.commit(&format!("Add {} and more", name_of(batch[0].path())))?;
            }
            if has_history && part == 1 && number % 2 == 0 {
                tree.git(&["tag", TAG])?;
            }
        }
    }
    subfolders(target)
}

impl Corpus {
    /// Indexes the folders of `projects`, or else copies of the workspace's crates.
    pub fn make(srcdex: &Path, folder: &Path, projects: Option<&Path>) -> Result<Corpus> {
        let roots = match projects {
            Some(projects) => subfolders(&fs::canonicalize(projects)?)?,
            None => copy_crates(&folder.join("projects"))?,
        };
        let generated = Tree::new(folder)?;
        let index = folder.join("index");
        let mut corpus = Corpus { generated, index, tokens: [ADMIN_TOKEN; 3].map(String::from) };
        corpus.write_version(0)?;

        let mut text = format!("revisions = ['{TAG}']\n[access]\ntokens = 'tokens'\n");
        for (user, step) in [("most", 1), ("some", 3)] {
            let names = Vec::from_iter(roots.iter().step_by(step).map(|root| name_of(root)));
            writeln!(text, "[[access.rules]]\nusers = ['{user}']\nprojects = {names:?}")?;
        }
        for root in roots.iter().chain([&corpus.generated.root]) {
            writeln!(text, "[[projects]]\npath = {root:?}")?;
        }
        fs::write(folder.join(CONFIGURATION), text)?;

        let run = |arguments: &[&str]| {
            measure(
                isolated(srcdex, folder).env("SRCDEX_INDEX", &corpus.index).args(arguments),
                &[0],
            )
        };
        for (token, user) in corpus.tokens[1..].iter_mut().zip(["most", "some"]) {
            let created =
                run(&["token", "create", user, "--user", user, "--config", CONFIGURATION])?;
            created.text().trim().clone_into(token);
        }
        run(&["index", CONFIGURATION])?;
        Ok(corpus)
    }

    /// Commits `version` of every generated file.
    pub fn write_version(&self, version: u32) -> Result<()> {
        (0..GENERATED_FILES).try_for_each(|file| self.generated.write(file, version))?;
        self.generated.commit(&generated::heading(version))
    }
}
