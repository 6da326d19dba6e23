//! Blame: each line of a file, with the commit that it comes from.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use srcdex_api::history::{Blame, BlameLine};
use srcdex_reader::rules::encoding_of;
use srcdex_reader::{Error, Project, Result, Visibility};
use srcdex_store::SkipReason;
use srcdex_syntax::Decoding;
use srcdex_vcs::{BlameRequest, ObjectId};

use super::Revision;
use super::checkout::{ProjectRepo, display_path, strip_folder};
use crate::History;

/// Git holds several versions of a file in memory to blame it.
const MAX_BLAMED_BYTES: u64 = 64 << 20;

/// The author shown for a shallow clone's boundary commit, whose lines may be far older.
const UNKNOWN_AUTHOR: &str = "(history is cut)";

/// The version of a file that is blamed.
struct BlameTarget {
    bytes: Vec<u8>,
    /// None if no commit has the file.
    commit: Option<ObjectId>,
    is_edited: bool,
}

impl History<'_> {
    /// Blames the file at `path`, ignoring the commits in `.git-blame-ignore-revs`. Without a
    /// revision, it is the working copy as it was indexed. `lines` may end beyond the file.
    pub fn blame(
        &self,
        project: Project<'_>,
        path: &[u8],
        revision: Option<&str>,
        lines: Option<RangeInclusive<usize>>,
    ) -> Result<Blame> {
        let repo = self.repos(project, path)?[0];
        let name = display_path(project, path);
        if strip_folder(&repo.checkout.folder, path).is_none_or(<[u8]>::is_empty) {
            return Err(Error::NoSuchFile(format!("{name} is a folder")));
        }
        let repository = repo.open()?;
        let shown = project.revision()?.map(|revision| revision.commit.to_string());
        let target = match revision.or(shown.as_deref()) {
            Some(revision) => {
                let id = self.resolve(repo, revision)?;
                let bytes = Revision { repo, id }.read_file(path, MAX_BLAMED_BYTES)?;
                BlameTarget { bytes, commit: Some(id), is_edited: false }
            }
            None => self.working_copy(repo, path)?,
        };
        let encoding = encoding_of(project.source());
        let decoded = srcdex_syntax::decode_with(&target.bytes, encoding)
            .filter(|decoded| decoded.decoding != Decoding::Utf16 && !decoded.truncated)
            .ok_or_else(|| Error::History(format!("{name} is binary to git, and has no lines")))?;

        let count = decoded.text.lines().count();
        let has_range = lines.is_some();
        let wanted = lines.unwrap_or(1..=count);
        let wanted = (*wanted.start()).max(1)..=count.min(*wanted.end());
        if wanted.is_empty() && has_range {
            return Err(Error::History(format!("{name} has no such lines; its last is {count}")));
        }
        let numbered = (1..).zip(decoded.text.lines()).filter(|(line, _)| wanted.contains(line));
        let lines = numbered.map(|(line, text)| {
            let text = text.to_str_lossy().into_owned();
            BlameLine {
                line,
                text,
                commit: None,
                original_path: 0,
                original_line: line,
                previous: None,
            }
        });
        let lines = lines.collect();
        let paths = vec![Some(path.to_vec())];
        let mut blame = Blame { lines, paths, ..Blame::default() };
        if !wanted.is_empty()
            && let Some(commit) = target.commit
        {
            let contents = target.is_edited.then_some(&target.bytes[..]);
            let path = &repo.repo_path(path);
            let lines = has_range.then_some(wanted);
            let blamed = repository.blame(&BlameRequest { commit, path, contents, lines })?;
            assign(&mut blame, blamed, repo, &Visibility::of(project)?);
            mark_cut(&mut blame, &repository.shallow_commits());
        }
        Ok(blame)
    }

    /// The indexed file, on top of the commit that was checked out then.
    fn working_copy(&self, repo: ProjectRepo<'_>, path: &[u8]) -> Result<BlameTarget> {
        let mut bytes = self.indexed_bytes(repo.project, path)?;
        let repository = repo.open()?;
        // That commit may have been rewritten and garbage-collected since.
        let indexed = repo.checkout.head.and_then(|id| repository.resolve(&id.to_string()).ok());
        let head = if indexed.is_some() { indexed } else { repository.head()? };
        let committed = match head.map(|id| Revision { repo, id }.read_file(path, MAX_BLAMED_BYTES))
        {
            None | Some(Err(Error::NoSuchFile(_))) => {
                return Ok(BlameTarget { bytes, commit: None, is_edited: true });
            }
            Some(committed) => committed?,
        };
        // With `working-tree-encoding`, git stores a file as UTF-8 and converts it on checkout.
        if committed.is_utf8()
            && let Some(decoded) =
                srcdex_syntax::decode_with(&bytes, encoding_of(repo.project.source()))
            && matches!(decoded.decoding, Decoding::Utf16 | Decoding::Legacy)
            && !committed.contains(&0)
        {
            bytes = decoded.text.into_owned();
        }
        // Git may add carriage returns on checkout, and takes them off again before it compares.
        if !committed.contains_str("\r\n") && bytes.contains_str("\r\n") {
            bytes = bytes.replace("\r\n", "\n");
        }
        Ok(BlameTarget { is_edited: bytes != committed, bytes, commit: head })
    }

    /// The bytes that a file had on disk.
    fn indexed_bytes(&self, project: Project<'_>, path: &[u8]) -> Result<Vec<u8>> {
        let name = display_path(project, path);
        let file = project.find(path)?.ok_or_else(|| {
            Error::NoSuchFile(format!("{name} is not an indexed file; name a revision to blame"))
        })?;
        let skip = project.skip_covering(path)?.filter(|skip| skip.reason != SkipReason::Unstable);
        self.index.stored_bytes(file)?.ok_or_else(|| {
            Error::History(match skip {
                Some(skip) => format!("the content of {name} is not indexed: {skip}"),
                None => format!("{name} is binary"),
            })
        })
    }
}

/// Takes the author off the commits at which a shallow clone ends.
fn mark_cut(blame: &mut Blame, shallow_commits: &[ObjectId]) {
    for origin in blame.commits.iter_mut().filter(|origin| shallow_commits.contains(&origin.id)) {
        origin.author.name = UNKNOWN_AUTHOR.to_owned();
        origin.author.email.clear();
        origin.summary.clear();
        blame.cut_at.push(origin.id);
    }
    if let Some(commit) = blame.cut_at.first().map(ObjectId::short) {
        let notice = format!(
            "history is cut at {commit} in this shallow clone, so lines from that commit or before have no author"
        );
        blame.caveats.notices.insert(0, notice);
    }
}

/// Gives the lines of `blame` the commits that git found.
fn assign(
    blame: &mut Blame,
    found: srcdex_vcs::Blame,
    repo: ProjectRepo<'_>,
    visibility: &Visibility<'_>,
) {
    let first = blame.lines.first().map_or(1, |line| line.line);
    for span in found.spans {
        let path = repo.project_path(&span.original_path, visibility);
        let position = blame.paths.iter().position(|other| *other == path);
        let original_path = position.unwrap_or_else(|| {
            blame.paths.push(path);
            blame.paths.len() - 1
        });
        let lines = blame.lines.iter_mut().skip(span.line.saturating_sub(first)).take(span.lines);
        for (line, original_line) in lines.zip(span.original_line..) {
            line.commit = span.origin;
            line.original_path = original_path;
            line.original_line = original_line;
            line.previous = span.previous;
        }
    }
    blame.commits = found.origins;
    if let Some(first) = found.bad_ignore_lines.first() {
        let count = found.bad_ignore_lines.len();
        let lines = if count == 1 { "line" } else { "lines" };
        blame.caveats.notices.push(format!(
            "passed over {count} {lines} of .git-blame-ignore-revs without a whole commit id, from line {first}"
        ));
    }
}
