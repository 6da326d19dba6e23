//! The ignore rules in force in a folder, with git's precedence.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

struct Layer {
    rules: Gitignore,
    /// Git's rules stop at nested repositories, and do not apply to tracked files.
    from_git: bool,
}

/// Rules from git's ignore files and from `.ignore`. Later layers win.
#[derive(Clone, Default)]
pub(crate) struct Ignores {
    layers: Vec<Arc<Layer>>,
    in_work_tree: bool,
    /// Whether git's rules match a name in any case.
    ignores_case: bool,
}

/// An ignore rule that matches a path.
pub(crate) struct Rule {
    /// The glob and the name of its file, for display.
    pub description: String,
    pub from_git: bool,
}

impl Ignores {
    /// Starts on the work tree at `top`, whose repository has these `files` of rules.
    pub fn enter_work_tree(&mut self, top: &Path, files: &[PathBuf], ignores_case: bool) {
        self.in_work_tree = true;
        self.ignores_case = ignores_case;
        self.layers.retain(|layer| !layer.from_git);
        files.iter().for_each(|file| self.read(top, file, true));
    }

    /// Adds the rules of `folder`. `has` says whether it has an entry of some name.
    pub fn enter_folder(&mut self, folder: &Path, has: impl Fn(&str) -> bool) {
        if self.in_work_tree && has(".gitignore") {
            self.read(folder, &folder.join(".gitignore"), true);
        }
        if has(".ignore") {
            self.read(folder, &folder.join(".ignore"), false);
        }
    }

    /// The rule that leaves `path` out.
    pub fn matching_rule(&self, path: impl FnOnce() -> PathBuf, is_folder: bool) -> Option<Rule> {
        if self.layers.is_empty() {
            return None;
        }
        let path = path();
        let mut layers = self.layers.iter().rev();
        let (layer, glob) = layers
            .find_map(|layer| Some((layer, *layer.rules.matched(&path, is_folder).inner()?)))?;
        let file = glob.from().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        (!glob.is_whitelist()).then(|| Rule {
            description: format!("`{}` in {file}", glob.original()),
            from_git: layer.from_git,
        })
    }

    fn read(&mut self, folder: &Path, file: &Path, from_git: bool) {
        // Opening a pipe of that name would block.
        let Some(bytes) = file.is_file().then(|| std::fs::read(file).ok()).flatten() else {
            return;
        };
        let mut builder = GitignoreBuilder::new(folder);
        // This setter never fails.
        let _ = builder.case_insensitive(from_git && self.ignores_case);
        for line in bytes.to_str_lossy().trim_start_matches('\u{feff}').lines() {
            let line = if from_git { with_plain_braces(line) } else { line.to_owned() };
            // Like git, go on past a line that is not a valid glob.
            let _ = builder.add_line(Some(file.to_owned()), &line);
        }
        let rules = builder.build().unwrap_or_else(|_| Gitignore::empty());
        self.layers.extend((!rules.is_empty()).then(|| Arc::new(Layer { rules, from_git })));
    }
}

/// Escapes braces: git takes `{a,b}` literally, while `ignore` reads it as alternatives.
fn with_plain_braces(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    let mut follows_backslash = false;
    for c in line.chars() {
        if matches!(c, '{' | '}') && !follows_backslash {
            escaped.push('\\');
        }
        follows_backslash = c == '\\' && !follows_backslash;
        escaped.push(c);
    }
    escaped
}
