//! The ordinary spellings of an exclusion, as globs from a project's root.

use std::path::{Component, Path};

use globset::Glob;
use srcdex_engine::ProjectSource;

use crate::location::real_path;

/// Splits off the `!` that takes something back in.
fn split_sign(glob: &str) -> (&str, &str) {
    glob.split_at(usize::from(glob.starts_with('!')))
}

fn is_relative_path(glob: &str) -> bool {
    glob.starts_with("./") || glob.starts_with("../")
}

/// `/a/b`, if `typed` is a path from `base` that leads to `a/b` in `root`.
fn below(typed: &str, base: &Path, root: &Path) -> Option<String> {
    let path = crate::configuration::path_from(base, typed);
    // The last part may be a link, which is then what is meant.
    let path = real_path(path.parent()?).join(path.file_name()?);
    let parts = path.strip_prefix(root).ok()?.components().map(Component::as_os_str);
    let glob: String = parts.map(|part| format!("/{}", part.to_string_lossy())).collect();
    (!glob.is_empty()).then(|| glob + if typed.ends_with('/') { "/" } else { "" })
}

/// What to store for an exclusion that was typed in the folder `current`, so that it holds wherever
/// the next command runs and wherever the tree moves. Each of `roots` has its glob before it.
pub fn from_command_line(typed: &str, current: &Path, roots: &[(String, &Path)]) -> String {
    let (sign, glob) = split_sign(typed);
    let has_folder = glob.trim_end_matches('/').contains('/');
    let as_path = roots.iter().find_map(|(start, root)| {
        let is_path = is_relative_path(glob) || glob.starts_with(['/', '~']);
        let is_from_outside = has_folder && !current.starts_with(root);
        let relative = below(glob, current, root).filter(|_| is_path || is_from_outside)?;
        Some(format!("{sign}{start}{relative}"))
    });
    as_path.unwrap_or_else(|| typed.to_owned())
}

/// The globs that `typed` stands for in `project`. A path starts at `base`, if it comes from a file.
pub fn expand(typed: &str, project: &ProjectSource, base: Option<&Path>) -> Vec<String> {
    let (sign, glob) = split_sign(typed);
    let root = real_path(&project.root);
    let is_path = glob.trim_end_matches('/').contains('/');
    let on_disk = base.filter(|_| is_path).and_then(|base| below(glob, base, &root));
    let plain = glob.strip_prefix('.').filter(|path| path.starts_with('/')).unwrap_or(glob);
    let mut globs = vec![plain.to_owned()];
    globs.extend(on_disk.into_iter().chain(without_name(plain, project)));
    globs.sort();
    globs.dedup();
    globs.into_iter().map(|glob| format!("{sign}{glob}")).collect()
}

/// `/dir/` for `project/dir/`, as addresses spell it. A lone project may have a folder of its own
/// name, which is then what is meant.
fn without_name(glob: &str, project: &ProjectSource) -> Option<String> {
    let (first, remainder) = glob.trim_start_matches('/').split_once('/')?;
    let fixed_start = glob.trim_start_matches('/').split(['*', '?', '[', '{']).next()?;
    let is_literal =
        !project.discovered && !project.listed && project.root.join(fixed_start).exists();
    (is_called(project, first) && !remainder.is_empty() && !is_literal)
        .then(|| format!("/{remainder}"))
}

/// Whether `typed` names one of the folders of a folder of projects as a whole.
pub fn names_project(typed: &str, project: &ProjectSource) -> bool {
    project.discovered && is_called(project, typed.trim_start_matches("./").trim_matches('/'))
}

fn is_called(project: &ProjectSource, name: &str) -> bool {
    project.name == name || project.root.file_name().is_some_and(|folder| folder == name)
}

/// One of the globs of the project `name`, for a run that has other projects too.
pub fn for_one_project(name: &str, glob: &str) -> String {
    let (sign, glob) = split_sign(glob);
    let depth = if glob.trim_end_matches('/').contains('/') { "" } else { "**/" };
    format!("{sign}/{name}/{depth}{}", glob.trim_start_matches('/'))
}

/// What a project's `glob` says of the paths in its `folder`, as globs from that folder.
pub fn inside(folder: &Path, glob: &str) -> Vec<String> {
    let (sign, pattern) = split_sign(glob);
    if !pattern.trim_end_matches('/').contains('/') {
        return vec![glob.to_owned()];
    }
    let mut remainders = vec![pattern.trim_start_matches('/')];
    for name in folder {
        remainders = remainders
            .into_iter()
            .flat_map(|remainder| after(remainder, Path::new(name)))
            .collect();
        remainders.sort_unstable();
        remainders.dedup();
    }
    remainders.into_iter().map(|remainder| format!("{sign}/{remainder}")).collect()
}

/// What remains of `pattern` once its start has matched the folder `name`.
fn after<'a>(pattern: &'a str, name: &Path) -> Vec<&'a str> {
    let matches = |glob| Glob::new(glob).is_ok_and(|glob| glob.compile_matcher().is_match(name));
    match pattern.split_once('/') {
        Some(("**", remainder)) => [vec![pattern], after(remainder, name)].concat(),
        Some((first, remainder)) if !remainder.is_empty() && matches(first) => vec![remainder],
        _ => Vec::new(),
    }
}
