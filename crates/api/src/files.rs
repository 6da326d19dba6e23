//! Reading the index as a tree of files.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use srcdex_syntax::{Kind, Language, Shortfall};

use crate::history::Commit;
use crate::{Caveats, ErrorKind, FileRef, ProjectPath, Result, Scope, Tag};

/// What is at a path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PathInfo {
    /// The path that was asked for, or where its links lead.
    pub target: ProjectPath,
    /// Whether the path that was asked for is itself a symbolic link.
    pub is_link: bool,
    pub kind: PathKind,
    /// Why the content of the target is not indexed, or only in part.
    pub skip: Option<Skip>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PathKind {
    File(FileInfo),
    /// A project, or a folder that holds an indexed file.
    Folder,
    /// With a message that says so.
    Missing(String),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FileInfo {
    pub format: FileFormat,
    pub stats: FileStats,
}

impl PathInfo {
    pub fn folder(target: ProjectPath) -> PathInfo {
        PathInfo { target, is_link: false, kind: PathKind::Folder, skip: None }
    }

    /// Fails unless the target is a file.
    pub fn file(&self) -> Result<FileInfo> {
        let target = &self.target;
        match &self.kind {
            PathKind::File(file) => Ok(*file),
            PathKind::Folder => {
                Err(ErrorKind::IsFolder.with(format!("{target} is a folder, not a file")))
            }
            PathKind::Missing(message) => Err(ErrorKind::NotFound.with(message)),
        }
    }

    /// Fails unless the target is a file or a folder.
    pub fn existing(self) -> Result<PathInfo> {
        match self.kind {
            PathKind::Missing(message) => Err(ErrorKind::NotFound.with(message)),
            _ => Ok(self),
        }
    }
}

/// How a file was read.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FileFormat {
    /// Binary, if only its path is indexed.
    pub language: Language,
    /// The format that its text was unpacked from.
    pub container: Option<Language>,
    /// Why some of its definitions may be missing.
    pub shortfall: Option<Shortfall>,
    pub is_utf16: bool,
}

impl FileFormat {
    pub const BINARY: FileFormat = FileFormat {
        language: Language::BINARY,
        container: None,
        shortfall: None,
        is_utf16: false,
    };

    /// Whether git sees the same lines in it, so that they can be blamed.
    pub fn is_text_to_git(&self) -> bool {
        self.language != Language::BINARY && self.container.is_none() && !self.is_utf16
    }
}

/// The size and age of a file, or of all the files below a folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStats {
    /// In the source tree.
    pub bytes: u64,
    /// None if no text is stored.
    pub lines: Option<u64>,
    /// In nanoseconds since 1970. It is 0 in a revision that is not indexed.
    pub modified: i64,
}

/// A file or folder whose content is not indexed, or only in part. It prints as its reason.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skip {
    /// A folder's path ends in a slash.
    pub path: Vec<u8>,
    pub reason: String,
    /// It may be empty. That of a link is `to TARGET`.
    pub detail: String,
    /// Whether it may hide matches, unlike a binary or an ignored file.
    pub is_gap: bool,
}

impl fmt::Display for Skip {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = if self.detail.is_empty() { "" } else { ", " };
        write!(out, "{}{comma}{}", self.reason, self.detail)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FolderRequest {
    /// With an empty project, the entries are the projects.
    pub folder: FileRef,
    /// Lists the files at any depth instead, by path and without stats.
    pub recursive: bool,
    /// Whether to fill in [`FolderEntry::stats`], which looks at every file below.
    pub stats: bool,
    /// Whether to fill in [`FolderEntry::last_commit`].
    pub last_commits: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Folder {
    /// Folders and then files, each by name without regard to case.
    pub entries: Vec<FolderEntry>,
    pub caveats: Caveats,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FolderEntry {
    pub name: Vec<u8>,
    /// `name`, and the folders below it while each is all that its parent holds: `org/example`.
    pub chain: Vec<u8>,
    pub is_folder: bool,
    /// In a revision that is not indexed, only files have any, and only their size.
    pub stats: Option<FileStats>,
    /// The newest commit, merges aside, that changed it. Only indexed revisions have it.
    pub last_commit: Option<Commit>,
}

impl FolderEntry {
    pub fn new(name: &[u8], is_folder: bool) -> FolderEntry {
        FolderEntry { name: name.to_vec(), chain: name.to_vec(), is_folder, ..Default::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadRequest {
    pub file: FileRef,
    pub window: Window,
}

/// Which lines to read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Window {
    /// They need not exist.
    pub lines: Range<usize>,
    /// A file within both of these limits is read whole instead.
    pub whole_lines: usize,
    pub whole_bytes: usize,
}

impl Window {
    pub fn of(lines: Range<usize>) -> Window {
        Window { lines, ..Window::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileText {
    pub file: PathInfo,
    /// None if the file is binary, or its content is not indexed.
    pub view: Option<FileView>,
    pub caveats: Caveats,
}

/// Some lines of a file, highlighted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileView {
    pub format: FileFormat,
    /// The number of lines in the whole file.
    pub line_count: usize,
    /// What `lines` and `tokens` point into.
    pub text: Vec<u8>,
    /// Ascending, and without gaps.
    pub lines: Vec<Line>,
    /// Ascending and disjoint. None spans lines.
    pub tokens: Vec<Token>,
    /// The functions that touch these lines, ascending.
    pub scopes: Vec<FunctionLines>,
    /// The file's definitions but the local ones, if it is read whole.
    pub outline: Vec<Definition>,
}

impl FileView {
    pub fn is_whole(&self) -> bool {
        self.lines.len() == self.line_count
    }

    pub fn line_text(&self, line: &Line) -> Cow<'_, str> {
        self.text[line.text.clone()].to_str_lossy()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub number: usize,
    /// Its number where only line feeds end lines, as in a blame.
    pub feed_number: usize,
    /// In [`FileView::text`], without the terminator.
    pub text: Range<usize>,
    /// In [`FileView::tokens`]. Those far into a very long line are left out.
    pub tokens: Range<usize>,
}

/// A part of a line. What lies between tokens is white space and punctuation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    /// In [`FileView::text`].
    pub text: Range<usize>,
    pub class: TokenClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenClass {
    Comment,
    String,
    /// The file that an include names, with its delimiters.
    Include,
    /// A reserved word, or a directive.
    Keyword,
    /// A number, with its prefix and suffix.
    Number,
    /// A name. It has a kind if the file is read whole, and defines the name exactly once.
    Reference(Option<Kind>),
    /// A name where it is defined or declared.
    Definition(Kind),
}

/// A function, from the line of its name to its last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionLines {
    pub name: String,
    pub line: usize,
    pub end_line: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindInFileRequest {
    pub file: FileRef,
    /// It is literal, and ignores case unless it has an upper-case letter.
    pub text: String,
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Occurrences {
    /// The line of each, ascending.
    pub lines: Vec<usize>,
    /// Whether the limit left some out.
    pub is_cut: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub file: PathInfo,
    /// With locals and declarations, in the order of their names in the text.
    pub definitions: Vec<Definition>,
    pub caveats: Caveats,
}

/// A definition or declaration in an outline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// Unqualified.
    pub name: String,
    pub kind: Kind,
    /// The line of its name.
    pub line: usize,
    /// The last line of the whole construct.
    pub end_line: usize,
    /// The qualified name of what encloses it.
    pub container: Option<String>,
    /// Its parameter list, with white space collapsed.
    pub signature: Option<String>,
}

impl Definition {
    /// Whether a short outline has it. Labels count: in assembly they are most of the structure.
    pub fn is_structural(&self) -> bool {
        self.kind == Kind::Label || !(self.kind.is_local() || self.kind.is_declaration())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefinitionSite {
    pub definition: Definition,
    pub tag: Tag,
    /// The characters of its line that the name takes, from 0.
    pub columns: Range<usize>,
    /// The start of that line, without its terminator.
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RawRequest {
    pub file: FileRef,
    /// Reads the repository even if the revision is indexed. A link then gives its target's name.
    pub from_repository: bool,
    /// The limit for a file from a repository, which then comes as one item. So does a file that
    /// the index holds. Any other comes from the disk, in items of 1 MiB.
    pub max_repository_bytes: Option<u64>,
    /// How many bytes of a file on the disk to skip, to resume after a break. It may exceed the size.
    pub offset: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RawInfo {
    /// The size of the whole file.
    pub bytes: u64,
    /// Whether it came from the disk.
    pub is_on_disk: bool,
    /// In nanoseconds since 1970. None if it came from a repository.
    pub modified: Option<i64>,
}

/// Names in a file that may be those of other files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkRequest {
    /// The file that has the names. If its revision is not indexed, the default one is searched.
    pub from: FileRef,
    pub names: Vec<LinkName>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LinkName {
    /// The target of an include.
    Include(String),
    /// A word of a comment or of prose.
    Word(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindRequest {
    pub scope: Scope,
    /// Words, whose letters a path must have in order.
    pub text: String,
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FoundPaths {
    /// The best first.
    pub best: Vec<PathMatch>,
    pub total: usize,
    pub caveats: Caveats,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PathMatch {
    pub file: ProjectPath,
    /// Higher is better.
    pub score: i32,
    /// The bytes of its path that match, ascending and apart.
    pub marks: Vec<Range<usize>>,
}
