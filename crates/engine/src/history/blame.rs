//! Blame: each line of a file, with the commit that it comes from.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use srcdex_store::SkipReason;
use srcdex_syntax::Decoding;
use srcdex_vcs::{Blame, BlameOrigin, BlameRequest, ObjectId};

use super::Revision;
use super::checkout::{ProjectRepo, display_path, encoding_of, strip_folder};
use crate::visibility::Visibility;
use crate::{Error, Index, Project, Result};

/// Git holds several versions of a file in memory to blame it.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// The author shown for a shallow clone's boundary commit, whose lines may be far older.
const UNKNOWN_AUTHOR: &str = "(history is cut)";

/// Which lines of which version of a file.
#[derive(Clone, Debug, Default)]
pub struct BlameQuery<'q> {
    /// By default, the working copy as it was indexed.
    pub revision: Option<&'q str>,
    /// From 1. The end may lie beyond the file's.
    pub lines: Option<RangeInclusive<usize>>,
}

/// Where the lines of a file come from.
#[derive(Clone, Debug, Default)]
pub struct FileBlame {
    /// The commits that `lines` name, newest first, with the mailmap applied.
    pub commits: Vec<BlameOrigin>,
    /// The paths that `lines` name. None for one that is outside the project.
    pub paths: Vec<Option<Vec<u8>>>,
    /// Ascending.
    pub lines: Vec<BlameLine>,
    /// The lines of `.git-blame-ignore-revs` that were passed over, being no commit ids.
    pub bad_ignore_lines: Vec<usize>,
    /// Those of `commits` at which a shallow clone ends. They have no author or summary.
    pub cut_at: Vec<ObjectId>,
}

/// A line, as git counts them: only a line feed ends one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlameLine {
    /// From 1.
    pub line: usize,
    /// Decoded, and without its terminator.
    pub text: String,
    /// A position in [`FileBlame::commits`]. None if the line is not committed.
    pub commit: Option<usize>,
    /// A position in [`FileBlame::paths`]: what the file was called in that commit.
    pub original_path: usize,
    /// The line's number there.
    pub original_line: usize,
}

/// The version of a file that is blamed.
struct BlameTarget {
    bytes: Vec<u8>,
    /// None if no commit has the file.
    commit: Option<ObjectId>,
    is_edited: bool,
}

impl Index {
    /// Blames the file at `path`, ignoring the commits in `.git-blame-ignore-revs`.
    pub fn blame(
        &self,
        project: Project<'_>,
        path: &[u8],
        query: &BlameQuery<'_>,
    ) -> Result<FileBlame> {
        let repo = self.repos(project, path)?[0];
        let name = display_path(project, path);
        if strip_folder(&repo.checkout.folder, path).is_none_or(<[u8]>::is_empty) {
            return Err(Error::NoSuchFile(format!("{name} is a folder")));
        }
        let repository = repo.open()?;
        let shown = project.revision()?.map(|revision| revision.commit.to_string());
        let target = match query.revision.or(shown.as_deref()) {
            Some(revision) => {
                let id = repository.resolve(revision)?;
                let bytes = self.file_at(Revision { repo, id }, path, MAX_FILE_BYTES)?;
                BlameTarget { bytes, commit: Some(id), is_edited: false }
            }
            None => self.working_copy(repo, path)?,
        };
        let encoding = encoding_of(&project.entry.source);
        let decoded = srcdex_syntax::decode_with(&target.bytes, encoding)
            .filter(|decoded| decoded.decoding != Decoding::Utf16 && !decoded.truncated)
            .ok_or_else(|| Error::History(format!("{name} is binary to git, and has no lines")))?;

        let count = decoded.text.lines().count();
        let wanted = query.lines.clone().unwrap_or(1..=count);
        let wanted = (*wanted.start()).max(1)..=count.min(*wanted.end());
        if wanted.is_empty() && query.lines.is_some() {
            return Err(Error::History(format!("{name} has no such lines; its last is {count}")));
        }
        let numbered = (1..).zip(decoded.text.lines()).filter(|(line, _)| wanted.contains(line));
        let lines = numbered.map(|(line, text)| {
            let text = text.to_str_lossy().into_owned();
            BlameLine { line, text, commit: None, original_path: 0, original_line: line }
        });
        let lines = lines.collect();
        let paths = vec![Some(path.to_vec())];
        let mut blame = FileBlame { lines, paths, ..FileBlame::default() };
        if let Some(commit) = target.commit.filter(|_| !wanted.is_empty()) {
            let contents = target.is_edited.then_some(&target.bytes[..]);
            let path = &repo.repo_path(path);
            let lines = query.lines.as_ref().map(|_| wanted);
            let blamed = repository.blame(&BlameRequest { commit, path, contents, lines })?;
            blame.assign(blamed, repo, &Visibility::of(project)?);
            blame.mark_cut(&repository.cut_commits());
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
        let committed =
            match head.map(|id| self.file_at(Revision { repo, id }, path, MAX_FILE_BYTES)) {
                None | Some(Err(Error::NoSuchFile(_))) => {
                    return Ok(BlameTarget { bytes, commit: None, is_edited: true });
                }
                Some(committed) => committed?,
            };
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
        self.stored_bytes(file)?.ok_or_else(|| {
            Error::History(match skip {
                Some(skip) => format!("the content of {name} is not indexed: {skip}"),
                None => format!("{name} is binary"),
            })
        })
    }
}

impl FileBlame {
    /// Caveats about this blame. A front must show them.
    pub fn notices(&self) -> Vec<String> {
        let cut = self.cut_at.first().map(|commit| {
            format!(
                "history is cut at {} in this shallow clone, so lines from that commit or before have no author",
                commit.short()
            )
        });
        let ignored = self.bad_ignore_lines.first().map(|first| {
            let count = self.bad_ignore_lines.len();
            let lines = if count == 1 { "line" } else { "lines" };
            format!(
                "passed over {count} {lines} of .git-blame-ignore-revs without a whole commit id, from line {first}"
            )
        });
        cut.into_iter().chain(ignored).collect()
    }

    fn mark_cut(&mut self, cut_commits: &[ObjectId]) {
        for origin in self.commits.iter_mut().filter(|origin| cut_commits.contains(&origin.id)) {
            origin.author.name = UNKNOWN_AUTHOR.to_owned();
            origin.author.email.clear();
            origin.summary.clear();
            self.cut_at.push(origin.id);
        }
    }

    fn assign(&mut self, blame: Blame, repo: ProjectRepo<'_>, visibility: &Visibility<'_>) {
        let Blame { origins, spans, bad_ignore_lines } = blame;
        let first = self.lines.first().map_or(1, |line| line.line);
        for span in spans {
            let path = repo.project_path(&span.original_path, visibility);
            let position = self.paths.iter().position(|other| *other == path);
            let original_path = position.unwrap_or_else(|| {
                self.paths.push(path);
                self.paths.len() - 1
            });
            let lines =
                self.lines.iter_mut().skip(span.line.saturating_sub(first)).take(span.lines);
            for (line, original_line) in lines.zip(span.original_line..) {
                line.commit = span.origin;
                line.original_path = original_path;
                line.original_line = original_line;
            }
        }
        self.commits = origins;
        self.bad_ignore_lines = bad_ignore_lines;
    }
}
