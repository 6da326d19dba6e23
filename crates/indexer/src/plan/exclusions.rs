//! Turning an exclusion, in any of the usual ways to write it, into globs from a project's root.

use std::path::{Component, Path};

use globset::Glob;
use srcdex_paths::real_path;
use srcdex_store::ProjectSource;

/// A folder that typed paths may lead into.
pub struct Root<'a> {
    /// The prefix of the globs for paths in it.
    pub glob: String,
    pub path: &'a Path,
}

impl Root<'_> {
    pub fn of_project(project: &ProjectSource) -> Root<'_> {
        Root { glob: format!("/{}", project.name), path: &project.root }
    }
}

/// Splits off the `!` that negates a glob.
fn split_sign(glob: &str) -> (&str, &str) {
    glob.split_at(usize::from(glob.starts_with('!')))
}

/// `/a/b`, if `typed` is a path from `base` that leads to `a/b` in `root`.
fn below(typed: &str, base: &Path, root: &Path) -> Option<String> {
    let path = crate::configuration::path_from(base, typed);
    // If the last component is a link, the link itself is meant.
    let path = real_path(path.parent()?).join(path.file_name()?);
    let parts = path.strip_prefix(root).ok()?.components().map(Component::as_os_str);
    let glob: String = parts.map(|part| format!("/{}", part.to_string_lossy())).collect();
    (!glob.is_empty()).then(|| glob + if typed.ends_with('/') { "/" } else { "" })
}

/// What to store for an exclusion that was typed in the folder `current`, so that it holds wherever
/// the next command runs and wherever the tree moves.
pub fn from_command_line(typed: &str, current: &Path, roots: &[Root<'_>]) -> String {
    let (sign, glob) = split_sign(typed);
    let has_folder = glob.trim_end_matches('/').contains('/');
    let is_path = ["./", "../", "/", "~"].iter().any(|start| glob.starts_with(start));
    let as_path = roots.iter().find_map(|root| {
        let is_from_outside = has_folder && !current.starts_with(root.path);
        let relative = below(glob, current, root.path)?;
        (is_path || is_from_outside).then(|| format!("{sign}{}{relative}", root.glob))
    });
    as_path.unwrap_or_else(|| typed.to_owned())
}

/// The globs that `typed` stands for in `project`. A path starts at `base`, if it comes from a file.
pub fn expand(typed: &str, project: &ProjectSource, base: Option<&Path>) -> Vec<String> {
    let (sign, glob) = split_sign(typed);
    let root = real_path(&project.root);
    let is_path = glob.trim_end_matches('/').contains('/');
    let on_disk = if is_path { base.and_then(|base| below(glob, base, &root)) } else { None };
    let plain = glob.strip_prefix('.').filter(|path| path.starts_with('/')).unwrap_or(glob);
    let mut globs = vec![plain.to_owned()];
    globs.extend(on_disk.into_iter().chain(without_name(plain, project)));
    globs.sort();
    globs.dedup();
    globs.into_iter().map(|glob| format!("{sign}{glob}")).collect()
}

/// Strips the project's name: `/dir/` for `project/dir/`. If a lone project has a subfolder with
/// the project's name, that subfolder is meant instead.
fn without_name(glob: &str, project: &ProjectSource) -> Option<String> {
    let (first, tail) = glob.trim_start_matches('/').split_once('/')?;
    let fixed_start = glob.trim_start_matches('/').split(['*', '?', '[', '{']).next()?;
    let is_literal =
        !project.discovered && !project.listed && project.root.join(fixed_start).exists();
    (is_called(project, first) && !tail.is_empty() && !is_literal).then(|| format!("/{tail}"))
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

/// Rewrites a project's `glob` as globs relative to its subfolder `folder`.
pub fn inside(folder: &Path, glob: &str) -> Vec<String> {
    let (sign, pattern) = split_sign(glob);
    if !pattern.trim_end_matches('/').contains('/') {
        return vec![glob.to_owned()];
    }
    let mut tails = vec![pattern.trim_start_matches('/')];
    for name in folder {
        tails = tails.into_iter().flat_map(|tail| after(tail, Path::new(name))).collect();
        tails.sort_unstable();
        tails.dedup();
    }
    tails.into_iter().map(|tail| format!("{sign}/{tail}")).collect()
}

/// What remains of `pattern` once its start has matched the folder `name`.
fn after<'a>(pattern: &'a str, name: &Path) -> Vec<&'a str> {
    let matches = |glob| Glob::new(glob).is_ok_and(|glob| glob.compile_matcher().is_match(name));
    match pattern.split_once('/') {
        Some(("**", tail)) => [vec![pattern], after(tail, name)].concat(),
        Some((first, tail)) if !tail.is_empty() && matches(first) => vec![tail],
        _ => Vec::new(),
    }
}
