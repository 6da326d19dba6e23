//! The ignore rules in force in a folder, with git's precedence.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

struct Layer {
    rules: Gitignore,
    /// Whether the rules end at the edge of their repository.
    from_git: bool,
}

/// Rules from `.gitignore` (inside a work tree only) and `.ignore`. Later layers win.
#[derive(Clone, Default)]
pub(crate) struct Ignores {
    layers: Vec<Arc<Layer>>,
    in_work_tree: bool,
}

impl Ignores {
    /// The rules that `folder` inherits from the work tree around it.
    pub fn above(folder: &Path) -> Ignores {
        let mut ignores = Ignores::default();
        if let Some(depth) = folder.ancestors().position(|folder| folder.join(".git").exists()) {
            let parents: Vec<&Path> = folder.ancestors().take(depth + 1).skip(1).collect();
            for parent in parents.into_iter().rev() {
                ignores = ignores.entering(parent, |name| parent.join(name).exists());
            }
        }
        ignores
    }

    /// The rules inside `folder`, where `has` tells which names it holds.
    pub fn entering(&self, folder: &Path, has: impl Fn(&str) -> bool) -> Ignores {
        let mut ignores = self.clone();
        if has(".git") {
            ignores.in_work_tree = true;
            ignores.layers.retain(|layer| !layer.from_git);
            ignores.push(GitignoreBuilder::new(folder).build_global().0, true);
            ignores.read(folder, &git_folder(folder).join("info/exclude"), true);
        }
        if ignores.in_work_tree && has(".gitignore") {
            ignores.read(folder, &folder.join(".gitignore"), true);
        }
        if has(".ignore") {
            ignores.read(folder, &folder.join(".ignore"), false);
        }
        ignores
    }

    /// The rule that leaves `path` out, in words.
    pub fn rule_against(&self, path: impl FnOnce() -> PathBuf, is_folder: bool) -> Option<String> {
        if self.layers.is_empty() {
            return None;
        }
        let path = path();
        let verdicts = self.layers.iter().rev().map(|layer| layer.rules.matched(&path, is_folder));
        let rule = *verdicts.into_iter().find(|verdict| !verdict.is_none())?.inner()?;
        let file = rule.from().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        (!rule.is_whitelist()).then(|| format!("`{}` in {file}", rule.original()))
    }

    fn read(&mut self, folder: &Path, file: &Path, from_git: bool) {
        // Opening a pipe of that name would block.
        if file.is_file() {
            let mut builder = GitignoreBuilder::new(folder);
            // Like git, go on past a line that is no glob: that can only index more.
            builder.add(file);
            self.push(builder.build().unwrap_or_else(|_| Gitignore::empty()), from_git);
        }
    }

    fn push(&mut self, rules: Gitignore, from_git: bool) {
        self.layers.extend((!rules.is_empty()).then(|| Arc::new(Layer { rules, from_git })));
    }
}

/// The folder of git's own files for a work tree, which may be a submodule or a linked tree.
fn git_folder(work_tree: &Path) -> PathBuf {
    let follow = |base: &Path, file: &str, prefix: &str| {
        let pointer = Some(base.join(file)).filter(|pointer| pointer.is_file())?;
        Some(base.join(std::fs::read_to_string(pointer).ok()?.strip_prefix(prefix)?.trim()))
    };
    let own = follow(work_tree, ".git", "gitdir:").unwrap_or_else(|| work_tree.join(".git"));
    follow(&own, "commondir", "").unwrap_or(own)
}
