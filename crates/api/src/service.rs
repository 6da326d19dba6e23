//! Everything that a front can ask.

use std::num::NonZero;
use std::ops::ControlFlow;

use crate::completion::{CompletionRequest, Completions};
use crate::files::{
    DefinitionSite, FileText, FindInFileRequest, FindRequest, Folder, FolderRequest, FoundPaths,
    LinkRequest, Occurrences, Outline, PathInfo, RawInfo, RawRequest, ReadRequest,
};
use crate::grep::{GrepFile, GrepRequest, GrepSummary};
use crate::history::{
    Blame, BlameRequest, DiffRequest, DiffSummary, FileDiff, FollowRequest, Followed, LogEntry,
    LogRequest, LogSummary, Ref, Version,
};
use crate::layout::Layout;
use crate::navigation::{
    BuildStep, CallPathRequest, CallRequest, CallTree, DefinitionRequest, Hierarchy, Question,
    Reference, ReferenceRequest, ReferenceSummary, Resolution, SymbolRequest, Symbols, Trace,
    TraceRequest,
};
use crate::search::{FileMatch, Lines, LinesRequest, SearchRequest, SearchSummary};
use crate::status::{ProjectPage, ProjectQuery, Projects, Status, StatusRequest};
use crate::{CancelToken, FileRef, ProjectPath, Result, Scope};

/// Receives the items of a streamed answer, in order. Breaking ends the request early, which may
/// then fail with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled). So a caller that needs
/// the summary, with its caveats, sets a limit in the request instead.
pub type Sink<'a, T> = &'a mut (dyn FnMut(T) -> ControlFlow<()> + Send);

/// What the requests of one caller may use.
#[derive(Clone, Default)]
pub struct Budget {
    /// Pauses or cancels them from another thread.
    pub cancel: Option<CancelToken>,
    /// A query that needs more bytes of memory fails.
    pub memory: Option<usize>,
    /// By default, one for each core.
    pub threads: Option<NonZero<usize>>,
    /// Whether a cluster may answer without the shards that it cannot reach. The answer then says so.
    pub allows_partial: bool,
}

/// An index, as one caller may see it. Every method blocks until it has its answer.
pub trait Service: Send + Sync {
    /// The same index and caller, within `budget`.
    fn with_budget(&self, budget: Budget) -> Box<dyn Service>;

    /// The projects in `scope`. It reads only the manifest, unless the scope has a revision.
    fn projects(&self, scope: &Scope) -> Result<Projects>;
    /// Some of the projects that match a text.
    fn find_projects(&self, query: &ProjectQuery) -> Result<ProjectPage>;
    /// The indexed branches and tags of the projects in `scope`, each project's newest first.
    fn revision_names(&self, scope: &Scope) -> Result<Vec<String>>;
    /// The names of the projects in `scope`, and where they are.
    fn layout(&self, scope: &Scope) -> Result<Layout>;
    /// What the index holds of each project, and what it skipped.
    fn status(&self, request: &StatusRequest) -> Result<Status>;

    /// The files that match a query, best first.
    fn search(&self, request: &SearchRequest, sink: Sink<'_, FileMatch>) -> Result<SearchSummary>;
    /// The "Lines Matching" listing of one file. For `defs:` it has the uses too.
    fn lines(&self, request: &LinesRequest) -> Result<Lines>;
    /// The lines that ripgrep would find, by project and path.
    fn grep(&self, request: &GrepRequest, sink: Sink<'_, GrepFile>) -> Result<GrepSummary>;
    /// Completes the word, field or value that is being typed.
    fn complete(&self, request: &CompletionRequest) -> Result<Completions>;
    /// Finds files by some letters of their paths.
    fn find_paths(&self, request: &FindRequest) -> Result<FoundPaths>;

    /// What the index has at a path. The revision must be indexed; the path need not exist.
    fn stat(&self, path: &FileRef) -> Result<PathInfo>;
    /// The entries of a folder, in any revision.
    fn folder(&self, request: &FolderRequest) -> Result<Folder>;
    /// Highlighted lines of a file, in any revision.
    fn read(&self, request: &ReadRequest) -> Result<FileText>;
    /// Where a text occurs in the lines of a file, in any revision.
    fn find_in_file(&self, request: &FindInFileRequest) -> Result<Occurrences>;
    /// The original bytes of a file, in any revision.
    fn raw(&self, request: &RawRequest, sink: Sink<'_, Vec<u8>>) -> Result<RawInfo>;
    /// The definitions of an indexed file.
    fn outline(&self, file: &FileRef) -> Result<Outline>;
    /// The same definitions, each with the text of its line.
    fn definition_sites(&self, file: &FileRef) -> Result<Vec<DefinitionSite>>;
    /// For each name in the request, the path of the file that it most likely means.
    fn link_targets(&self, request: &LinkRequest) -> Result<Vec<Option<Vec<u8>>>>;

    /// The definitions or declarations of a name.
    fn definitions(&self, request: &DefinitionRequest) -> Result<Resolution>;
    /// The occurrences of a name, the nearest file first.
    fn references(
        &self,
        request: &ReferenceRequest,
        sink: Sink<'_, Reference>,
    ) -> Result<ReferenceSummary>;
    /// The callers or callees of a function.
    fn calls(&self, request: &CallRequest) -> Result<CallTree>;
    /// The shortest chains of calls between two functions, as a tree of callees.
    fn call_paths(&self, request: &CallPathRequest) -> Result<CallTree>;

    /// The source of each frame of a stack trace.
    fn trace(&self, request: &TraceRequest) -> Result<Trace>;

    /// The lines of makefiles that build an indexed file, from the nearest upwards.
    fn build_steps(&self, file: &FileRef) -> Result<Vec<BuildStep>>;

    /// A type's bases and derived types, or what a method overrides and is overridden by.
    fn hierarchy(&self, question: &Question) -> Result<Hierarchy>;
    /// The symbols of one file, or those that start with a prefix.
    fn symbols(&self, request: &SymbolRequest) -> Result<Symbols>;

    /// Resolves a revision. The path chooses the repository, and need not exist.
    fn version(&self, path: &FileRef) -> Result<Version>;
    /// The branches and tags of the repository that holds a path, or else of the first below it.
    fn refs(&self, path: &ProjectPath) -> Result<Vec<Ref>>;
    /// Commits, newest first. A file is followed through renames, and need not exist any more.
    fn log(&self, request: &LogRequest, sink: Sink<'_, LogEntry>) -> Result<LogSummary>;
    /// A commit with its changes, `HEAD` by default. The path chooses the repository.
    fn commit(&self, path: &FileRef) -> Result<LogEntry>;
    /// The files that differ between two commits.
    fn diff(&self, request: &DiffRequest, sink: Sink<'_, FileDiff>) -> Result<DiffSummary>;
    /// Where a path and its lines are in another revision, through renames and edits.
    fn follow(&self, request: &FollowRequest) -> Result<Followed>;
    /// The commit that each line of a file comes from.
    fn blame(&self, request: &BlameRequest) -> Result<Blame>;
}

/// Runs a streamed request, and returns its items with its summary.
pub fn collect<T: Send, S>(ask: impl FnOnce(Sink<'_, T>) -> Result<S>) -> Result<(Vec<T>, S)> {
    let mut items = Vec::new();
    let summary = ask(&mut |item| {
        items.push(item);
        ControlFlow::Continue(())
    })?;
    Ok((items, summary))
}
