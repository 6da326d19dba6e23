//! The service on several indexes, which gives the answers of one. It knows of no network.
//!
//! [`Sharded`] runs on a front. It knows the projects from a [`ShardMap`], sends a request about one
//! file to that file's shard, and merges the shards' answers to any other. [`Shard`] runs on a
//! searcher. A [`Network`] carries the calls between them.

mod calls;
mod fanout;
mod listings;
mod map;
mod navigation;
mod search;
mod shard;
mod streams;

use std::sync::Arc;

use srcdex_api::completion::*;
use srcdex_api::files::*;
use srcdex_api::grep::*;
use srcdex_api::history::*;
use srcdex_api::host::Grant;
use srcdex_api::layout::Layout;
use srcdex_api::navigation::*;
use srcdex_api::search::*;
use srcdex_api::status::*;
use srcdex_api::{Budget, FileRef, ProjectPath, Result, Scope, Service, Sink};
use srcdex_reader::Index;

pub use self::calls::{Caller, Network};
use self::map::Readable;
pub use self::map::{Directory, ProjectRecord, ShardMap};
pub(crate) use self::shard::PeerShards;
pub use self::shard::Shard;
use crate::Local;

/// The number of a shard.
pub type ShardId = u32;

/// All shards, as one caller may see them.
#[derive(Clone)]
pub struct Sharded {
    readable: Arc<Readable>,
    network: Arc<dyn Network>,
    budget: Budget,
}

impl Sharded {
    /// It sends nothing yet.
    pub fn new(map: Arc<ShardMap>, grant: &Grant, network: Arc<dyn Network>) -> Sharded {
        Sharded {
            readable: Arc::new(Readable::new(map, grant)),
            network,
            budget: Budget::default(),
        }
    }

    /// An index without projects. It checks a request that no shard has to answer.
    fn empty(&self) -> Local {
        Local::new(Index::new(Arc::default(), 1), self.readable.grant.clone())
    }

    /// Has the shard of `project` answer.
    fn at_home<T>(&self, project: &str, ask: impl Fn(&dyn Service) -> Result<T>) -> Result<T> {
        let shard = self.readable.home(project)?;
        self.run(|fanout| ask(&fanout.client(shard)))
    }

    /// The same, for an answer with items.
    fn stream_from_home<T, S>(
        &self,
        project: &str,
        sink: Sink<'_, T>,
        ask: impl Fn(&dyn Service, Sink<'_, T>) -> Result<S>,
    ) -> Result<S> {
        let shard = self.readable.home(project)?;
        self.run(|fanout| ask(&fanout.client(shard), &mut fanout.emitting(sink)))
    }
}

impl Service for Sharded {
    fn with_budget(&self, budget: Budget) -> Box<dyn Service> {
        Box::new(Sharded { budget, ..self.clone() })
    }

    fn projects(&self, scope: &Scope) -> Result<Projects> {
        listings::projects(self, scope)
    }

    fn find_projects(&self, query: &ProjectQuery) -> Result<ProjectPage> {
        Ok(listings::find_projects(&self.readable, query))
    }

    fn revision_names(&self, scope: &Scope) -> Result<Vec<String>> {
        let entries = listings::entries_in(self, scope)?.into_iter();
        Ok(entries.flat_map(|entry| entry.record.revisions.clone()).collect())
    }

    fn layout(&self, scope: &Scope) -> Result<Layout> {
        listings::layout(self, scope)
    }

    fn status(&self, request: &StatusRequest) -> Result<Status> {
        listings::status(self, request)
    }

    fn search(&self, request: &SearchRequest, sink: Sink<'_, FileMatch>) -> Result<SearchSummary> {
        self.run(|fanout| search::search(fanout, request, &mut fanout.emitting(sink)))
    }

    fn lines(&self, request: &LinesRequest) -> Result<Lines> {
        self.at_home(&request.file.project, |shard| shard.lines(request))
    }

    fn grep(&self, request: &GrepRequest, sink: Sink<'_, GrepFile>) -> Result<GrepSummary> {
        self.run(|fanout| streams::grep(fanout, request, &mut fanout.emitting(sink)))
    }

    fn complete(&self, request: &CompletionRequest) -> Result<Completions> {
        self.run(|fanout| listings::complete(fanout, request))
    }

    fn find_paths(&self, request: &FindRequest) -> Result<FoundPaths> {
        self.run(|fanout| listings::find_paths(fanout, request))
    }

    fn stat(&self, path: &FileRef) -> Result<PathInfo> {
        self.at_home(&path.project, |shard| shard.stat(path))
    }

    fn folder(&self, request: &FolderRequest) -> Result<Folder> {
        match &request.folder.project[..] {
            "" => self.run(|fanout| listings::top_folder(fanout, request)),
            project => self.at_home(project, |shard| shard.folder(request)),
        }
    }

    fn read(&self, request: &ReadRequest) -> Result<FileText> {
        self.at_home(&request.file.project, |shard| shard.read(request))
    }

    fn find_in_file(&self, request: &FindInFileRequest) -> Result<Occurrences> {
        self.at_home(&request.file.project, |shard| shard.find_in_file(request))
    }

    fn raw(&self, request: &RawRequest, sink: Sink<'_, Vec<u8>>) -> Result<RawInfo> {
        self.stream_from_home(&request.file.project, sink, |shard, sink| shard.raw(request, sink))
    }

    fn outline(&self, file: &FileRef) -> Result<Outline> {
        self.at_home(&file.project, |shard| shard.outline(file))
    }

    fn definition_sites(&self, file: &FileRef) -> Result<Vec<DefinitionSite>> {
        self.at_home(&file.project, |shard| shard.definition_sites(file))
    }

    fn link_targets(&self, request: &LinkRequest) -> Result<Vec<Option<Vec<u8>>>> {
        self.at_home(&request.from.project, |shard| shard.link_targets(request))
    }

    fn definitions(&self, request: &DefinitionRequest) -> Result<Resolution> {
        self.ask(&request.question, |home, question| {
            home.definitions(&DefinitionRequest { question, ..request.clone() })
        })
    }

    fn references(
        &self,
        request: &ReferenceRequest,
        sink: Sink<'_, Reference>,
    ) -> Result<ReferenceSummary> {
        self.check_uses(&request.question)?;
        self.run(|fanout| {
            navigation::ask(fanout, &request.question, |home, question| {
                home.references(
                    &ReferenceRequest { question, roles: request.roles.clone() },
                    &mut fanout.emitting(sink),
                )
            })
        })
    }

    fn calls(&self, request: &CallRequest) -> Result<CallTree> {
        self.check_uses(&request.question)?;
        self.ask(&request.question, |home, question| {
            home.calls(&CallRequest { question, ..request.clone() })
        })
    }

    fn call_paths(&self, request: &CallPathRequest) -> Result<CallTree> {
        let to = self.goal_of(request)?;
        self.ask(&request.question, |home, question| {
            home.call_paths(&CallPathRequest { question, to: to.clone() })
        })
    }

    fn trace(&self, request: &TraceRequest) -> Result<Trace> {
        self.run(|fanout| {
            navigation::resolve(fanout, None, &request.scope, |home, scope| {
                home.trace(&TraceRequest { scope, text: request.text.clone() })
            })
        })
    }

    fn build_steps(&self, file: &FileRef) -> Result<Vec<BuildStep>> {
        self.at_home(&file.project, |shard| shard.build_steps(file))
    }

    fn hierarchy(&self, question: &Question) -> Result<Hierarchy> {
        self.ask(question, |home, question| home.hierarchy(&question))
    }

    fn symbols(&self, request: &SymbolRequest) -> Result<Symbols> {
        let file = match &request.selection {
            SymbolSelection::File(file) => Some(file),
            SymbolSelection::Matching { .. } => None,
        };
        self.run(|fanout| {
            navigation::resolve(fanout, file, &request.scope, |home, scope| {
                home.symbols(&SymbolRequest { scope, ..request.clone() })
            })
        })
    }

    fn version(&self, path: &FileRef) -> Result<Version> {
        self.at_home(&path.project, |shard| shard.version(path))
    }

    fn refs(&self, path: &ProjectPath) -> Result<Vec<Ref>> {
        self.at_home(&path.project, |shard| shard.refs(path))
    }

    fn log(&self, request: &LogRequest, sink: Sink<'_, LogEntry>) -> Result<LogSummary> {
        self.run(|fanout| streams::log(fanout, request, &mut fanout.emitting(sink)))
    }

    fn commit(&self, path: &FileRef) -> Result<LogEntry> {
        self.at_home(&path.project, |shard| shard.commit(path))
    }

    fn diff(&self, request: &DiffRequest, sink: Sink<'_, FileDiff>) -> Result<DiffSummary> {
        self.stream_from_home(&request.to.project, sink, |shard, sink| shard.diff(request, sink))
    }

    fn follow(&self, request: &FollowRequest) -> Result<Followed> {
        self.at_home(&request.from.project, |shard| shard.follow(request))
    }

    fn blame(&self, request: &BlameRequest) -> Result<Blame> {
        self.at_home(&request.file.project, |shard| shard.blame(request))
    }
}
