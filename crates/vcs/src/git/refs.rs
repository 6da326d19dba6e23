//! Names for commits.

use bstr::ByteSlice;

use super::{Git, number, text};
use crate::{Error, ObjectId, Ref, RefKind, Result};

const KINDS: [(&str, RefKind); 3] = [
    ("refs/heads/", RefKind::Branch),
    ("refs/remotes/", RefKind::RemoteBranch),
    ("refs/tags/", RefKind::Tag),
];

/// A field with `*` describes the object that an annotated tag points to. No field holds a space.
const FORMAT: &str = "--format=%(refname) %(symref) %(creatordate:unix) \
    %(objecttype) %(objectname) %(*objecttype) %(*objectname) %(*committerdate:unix)";

pub(super) fn head(git: &Git) -> Result<Option<ObjectId>> {
    let mut process =
        git.command("rev-parse")?.args(&["--verify", "--quiet", "HEAD"]).start(b"")?;
    let id = process.read_field(b'\n')?.and_then(ObjectId::parse);
    match process.status()? {
        Some(0) => Ok(id),
        // Git prints no error for a branch without commits, but does for a broken one.
        Some(1) if process.error_summary().is_empty() => Ok(None),
        _ => Err(process.abort()),
    }
}

pub(super) fn resolve(git: &Git, name: &str) -> Result<ObjectId> {
    let unknown = || Error::UnknownRevision(name.to_owned());
    if name.is_empty() || name.contains(['\n', '\r', '\0']) {
        return Err(unknown());
    }
    // On standard input a name cannot be an option.
    let mut sandbox = git.command("cat-file")?.args(&["--batch-check=%(objectname)"]);
    sandbox.set("core.disambiguate", "committish");
    let mut process = sandbox.start_interactive()?;
    let answer = process.request(name)?;
    if answer.ends_with(b" ambiguous") {
        return Err(Error::AmbiguousRevision(name.to_owned()));
    }
    // In two steps, since after `:/text` a suffix would be part of the text.
    let object = ObjectId::parse(answer).ok_or_else(unknown)?;
    ObjectId::parse(process.request(format_args!("{object}^{{commit}}"))?).ok_or_else(unknown)
}

pub(super) fn list(git: &Git) -> Result<Vec<Ref>> {
    let prefixes = KINDS.map(|(prefix, _)| prefix);
    let mut process = git.command("for-each-ref")?.args(&[FORMAT]).args(&prefixes).start(b"")?;
    let mut refs = Vec::new();
    while let Some(line) = process.read_field(b'\n')? {
        let fields: Vec<_> = line.split_str(" ").collect();
        let [full_name, alias_of, time, object_type, object, inner_type, inner, inner_time] =
            fields[..]
        else {
            return Err(process.abort());
        };
        let kind_and_name = KINDS.iter().find_map(|&(prefix, kind)| {
            Some((kind, text(full_name.strip_prefix(prefix.as_bytes())?)))
        });
        // `origin/HEAD` is only another name for a remote branch.
        let kind_and_name =
            kind_and_name.filter(|(kind, _)| *kind != RefKind::RemoteBranch || alias_of.is_empty());
        let dated = |id, time| Some((ObjectId::parse(id)?, number(time).unwrap_or(0)));
        let target = match (object_type, inner_type) {
            (b"commit", _) => dated(object, time),
            (_, b"commit") => dated(inner, inner_time),
            (_, b"tag") => peel_tags(git, inner)?,
            _ => None,
        };
        if let (Some((kind, name)), Some((commit, commit_time))) = (kind_and_name, target) {
            let time = number(time).unwrap_or(commit_time);
            refs.push(Ref { kind, name, commit, time, commit_time });
        }
    }
    process.finish().map(|()| refs)
}

/// The commit behind a tag of a tag, with its time. Before 2.45, git's `*` peels only one.
fn peel_tags(git: &Git, tag: &[u8]) -> Result<Option<(ObjectId, i64)>> {
    let commit = match resolve(git, &text(tag)) {
        Err(Error::UnknownRevision(_)) => return Ok(None),
        other => other?,
    };
    let sandbox = git.command("log")?.args(&["-1", "--format=%ct", &commit.to_string(), "--"]);
    let time = sandbox.start(b"")?.expect_field(b'\n')?;
    Ok(Some((commit, number(&time).unwrap_or(0))))
}
