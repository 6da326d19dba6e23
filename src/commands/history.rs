//! What the commands that touch history share: how commits print, and which revision is meant.

use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use serde_json::{Value, json};
use srcdex_api::history::{Change, LogEntry, MessageLink};
use srcdex_api::{FileRef, ProjectPath};
use srcdex_paths::Viewpoint;

use crate::output::{Output, style};

/// The revision called `name`: in the repository of `typed`, or else around the current folder.
pub fn find_revision(
    viewpoint: &Viewpoint<'_>,
    name: &str,
    typed: Option<&Path>,
) -> Result<FileRef> {
    let paths = match typed {
        Some(typed) => viewpoint.resolve_in_history(typed)?,
        None => here(viewpoint),
    };
    let resolve = |file: FileRef| viewpoint.service.version(&file).map(|_| file);
    let mut revisions = Vec::new();
    let mut failure = None;
    for path in paths {
        let mut revision = resolve(path.at(Some(name)));
        if typed.is_none() && !path.path.is_empty() && revision.is_err() {
            revision = resolve(ProjectPath::new(&path.project, b"").at(Some(name))).or(revision);
        }
        match revision {
            Ok(revision) => revisions.push(revision),
            Err(error) => failure = Some(error),
        }
    }
    if let [FileRef { project: first, .. }, FileRef { project: second, .. }, ..] = &revisions[..] {
        bail!(
            "both {first} and {second} have a commit called `{name}`; name a path in one of them"
        );
    }
    match (revisions.pop(), failure) {
        (Some(revision), _) => Ok(revision),
        (None, Some(failure)) => Err(failure.into()),
        (None, None) => bail!("the index has no projects"),
    }
}

/// The current folder, or outside the tree, every project.
pub fn here(viewpoint: &Viewpoint<'_>) -> Vec<ProjectPath> {
    viewpoint.resolve_in_history(Path::new(".")).unwrap_or_else(|_| viewpoint.all_projects())
}

/// A commit as a line of `--json`. It has `files` only if they were asked for.
pub fn commit_json(entry: &LogEntry, viewpoint: &Viewpoint<'_>, with_files: bool) -> Value {
    let LogEntry { project, commit, .. } = entry;
    let show = |path: &Vec<u8>| viewpoint.show_text(project, path);
    let file = |Change { kind, path, from }: &Change| {
        let old_path = from.as_ref().map(show);
        json!({"change": kind.name(), "path": show(path), "old_path": old_path})
    };
    let link = |link: &MessageLink| json!({"text": commit.message.get(link.range.clone()), "url": link.url});
    json!({
        "project": project,
        "repository": entry.repository.to_str_lossy(),
        "path": entry.path.as_ref().map(show),
        "commit": commit.id,
        "parents": commit.parents,
        "author": commit.author.name,
        "email": commit.author.email,
        "date": commit.author.date(),
        "committer": commit.committer.name,
        "committer_email": commit.committer.email,
        "committer_date": commit.committer.date(),
        "message": commit.message,
        "message_cut": commit.message_is_cut,
        "links": entry.links.iter().map(link).collect::<Vec<_>>(),
        "tags": entry.tags,
        "files": with_files.then(|| commit.changes.iter().map(file).collect::<Vec<_>>()),
    })
}

/// Appends ` (v1, v2)`, if there are tags.
pub fn push_tags(output: &mut Output, tags: &[String]) {
    if !tags.is_empty() {
        output.styled(style::COMMIT, format!(" ({})", tags.join(", ")));
    }
}
