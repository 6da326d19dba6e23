//! The service on one state of an index. Each request has a module of its own.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use srcdex_api::completion::*;
use srcdex_api::files::*;
use srcdex_api::grep::*;
use srcdex_api::history::*;
use srcdex_api::host::Grant;
use srcdex_api::layout::Layout;
use srcdex_api::navigation::*;
use srcdex_api::search::*;
use srcdex_api::status::*;
use srcdex_api::{Budget, ErrorKind, FileRef, ProjectPath, Result, Scope, Service, Sink};
use srcdex_history::History;
use srcdex_navigate::Buffers;
use srcdex_reader::{Index, Project};
use srcdex_search::FileReader;

use crate::sharded::PeerShards;
use crate::{completion, files, folders, follow, grep, history, navigation, search, status};

/// One published state of an index, as one caller may see it.
#[derive(Clone)]
pub struct Local {
    /// It holds only the projects of `grant`.
    pub(crate) index: Index,
    pub(crate) grant: Grant,
    /// A cache of resolved revisions. It saves calls of git, and keeps an answer consistent if a
    /// branch moves meanwhile.
    pub(crate) commits: Arc<Mutex<HashMap<FileRef, ResolvedRevision>>>,
    /// The analyses of the last request's unsaved buffers.
    pub(crate) buffers: Arc<Mutex<Buffers>>,
    /// The other shards that names are looked up in, if the index is one of a cluster's.
    pub(crate) peers: Option<Arc<PeerShards>>,
}

#[derive(Clone)]
pub(crate) struct ResolvedRevision {
    /// The folder of its repository.
    pub repository: Vec<u8>,
    pub commit: ObjectId,
}

impl Local {
    /// Opens the index in `directory` for its owner.
    pub fn open(directory: &Path) -> Result<Local> {
        Ok(Local::for_owner(Index::open(directory)?))
    }

    /// Answers the owner of `index`.
    pub fn for_owner(index: Index) -> Local {
        Local::new(index, Grant::Owner)
    }

    pub(crate) fn new(index: Index, grant: Grant) -> Local {
        Local { index, grant, commits: Arc::default(), buffers: Arc::default(), peers: None }
    }

    pub(crate) fn history(&self) -> History<'_> {
        History::new(&self.index)
    }

    pub(crate) fn files(&self) -> FileReader<'_> {
        FileReader::new(&self.index)
    }

    /// Runs a request. An internal error may name the server's folders, so a caller who is no
    /// administrator gets a plain message, and the log gets the cause.
    pub(crate) fn redact<T>(&self, request: impl FnOnce() -> Result<T>) -> Result<T> {
        request().map_err(|error| match error.kind {
            ErrorKind::Internal | ErrorKind::Damaged(_) if !self.grant.is_admin() => {
                tracing::warn!("{error}");
                ErrorKind::Internal.with("the server cannot read this; its log says why")
            }
            _ => error,
        })
    }

    pub(crate) fn is_owner(&self) -> bool {
        matches!(self.grant, Grant::Owner)
    }
}

impl Service for Local {
    fn with_budget(&self, budget: Budget) -> Box<dyn Service> {
        Box::new(Local { index: self.index.with_budget(budget), ..self.clone() })
    }

    fn projects(&self, scope: &Scope) -> Result<Projects> {
        self.redact(|| status::projects(self, scope))
    }

    fn revision_names(&self, scope: &Scope) -> Result<Vec<String>> {
        self.redact(|| {
            let index = self.select(scope).index;
            let mut names = Vec::new();
            for project in self.projects_in(&index, scope)? {
                names.extend(status::revision_names(project)?);
            }
            Ok(names)
        })
    }

    fn find_projects(&self, query: &ProjectQuery) -> Result<ProjectPage> {
        let projects = Vec::from_iter(self.index.projects());
        let describe = |&project: &Project<'_>| status::project_info(self, project);
        Ok(status::find_projects(&projects, Project::source, describe, query))
    }

    fn layout(&self, scope: &Scope) -> Result<Layout> {
        self.redact(|| status::layout(self, scope))
    }

    fn status(&self, request: &StatusRequest) -> Result<Status> {
        self.redact(|| status::status(self, request))
    }

    fn search(&self, request: &SearchRequest, sink: Sink<'_, FileMatch>) -> Result<SearchSummary> {
        self.redact(|| search::search(self, request, sink))
    }

    fn lines(&self, request: &LinesRequest) -> Result<Lines> {
        self.redact(|| search::lines(self, request))
    }

    fn grep(&self, request: &GrepRequest, sink: Sink<'_, GrepFile>) -> Result<GrepSummary> {
        self.redact(|| grep::grep(self, request, sink))
    }

    fn complete(&self, request: &CompletionRequest) -> Result<Completions> {
        self.redact(|| completion::complete(&self.select(&request.scope).index, request))
    }

    fn find_paths(&self, request: &FindRequest) -> Result<FoundPaths> {
        self.redact(|| folders::find_paths(self, request))
    }

    fn stat(&self, path: &FileRef) -> Result<PathInfo> {
        self.redact(|| self.path_info(self.indexed_project(path)?, &path.path))
    }

    fn folder(&self, request: &FolderRequest) -> Result<Folder> {
        self.redact(|| folders::folder(self, request))
    }

    fn read(&self, request: &ReadRequest) -> Result<FileText> {
        self.redact(|| files::read(self, request))
    }

    fn find_in_file(&self, request: &FindInFileRequest) -> Result<Occurrences> {
        self.redact(|| files::find_in_file(self, request))
    }

    fn raw(&self, request: &RawRequest, sink: Sink<'_, Vec<u8>>) -> Result<RawInfo> {
        self.redact(|| files::raw(self, request, sink))
    }

    fn outline(&self, file: &FileRef) -> Result<Outline> {
        self.redact(|| files::outline(self, file))
    }

    fn definition_sites(&self, file: &FileRef) -> Result<Vec<DefinitionSite>> {
        self.redact(|| {
            let (file, _) = self.file(self.indexed_project(file)?, &file.path)?;
            Ok(self.files().definition_sites(file.id)?)
        })
    }

    fn link_targets(&self, request: &LinkRequest) -> Result<Vec<Option<Vec<u8>>>> {
        self.redact(|| files::link_targets(self, request))
    }

    fn definitions(&self, request: &DefinitionRequest) -> Result<Resolution> {
        self.redact(|| navigation::definitions(self, request))
    }

    fn references(
        &self,
        request: &ReferenceRequest,
        sink: Sink<'_, Reference>,
    ) -> Result<ReferenceSummary> {
        self.redact(|| navigation::references(self, request, sink))
    }

    fn calls(&self, request: &CallRequest) -> Result<CallTree> {
        self.redact(|| navigation::calls(self, request))
    }

    fn call_paths(&self, request: &CallPathRequest) -> Result<CallTree> {
        self.redact(|| navigation::call_paths(self, request))
    }

    fn trace(&self, request: &TraceRequest) -> Result<Trace> {
        self.redact(|| navigation::trace(self, request))
    }

    fn build_steps(&self, file: &FileRef) -> Result<Vec<BuildStep>> {
        self.redact(|| navigation::build_steps(self, file))
    }

    fn hierarchy(&self, question: &Question) -> Result<Hierarchy> {
        self.redact(|| navigation::hierarchy(self, question))
    }

    fn symbols(&self, request: &SymbolRequest) -> Result<Symbols> {
        self.redact(|| navigation::symbols(self, request))
    }

    fn version(&self, path: &FileRef) -> Result<Version> {
        self.redact(|| history::version(self, path))
    }

    fn refs(&self, path: &ProjectPath) -> Result<Vec<Ref>> {
        self.redact(|| Ok(self.history().refs(self.project(&path.project)?, &path.path)?))
    }

    fn log(&self, request: &LogRequest, sink: Sink<'_, LogEntry>) -> Result<LogSummary> {
        self.redact(|| history::log(self, request, sink)?.into_whole())
    }

    fn commit(&self, path: &FileRef) -> Result<LogEntry> {
        self.redact(|| history::commit(self, path))
    }

    fn diff(&self, request: &DiffRequest, sink: Sink<'_, FileDiff>) -> Result<DiffSummary> {
        self.redact(|| history::diff(self, request, sink))
    }

    fn follow(&self, request: &FollowRequest) -> Result<Followed> {
        self.redact(|| follow::follow(self, request))
    }

    fn blame(&self, request: &BlameRequest) -> Result<Blame> {
        self.redact(|| history::blame(self, request))
    }
}
