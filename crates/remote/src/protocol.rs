//! The frames of a response, and the table of methods from which both sides are generated.

use std::io::{self, Read};
use std::ops::ControlFlow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use srcdex_api::completion::*;
use srcdex_api::files::*;
use srcdex_api::grep::*;
use srcdex_api::history::*;
use srcdex_api::layout::Layout;
use srcdex_api::navigation::*;
use srcdex_api::search::*;
use srcdex_api::status::*;
use srcdex_api::{Budget, Error, ErrorKind, FileRef, ProjectPath, Result, Scope, Service, Sink};

use crate::Client;

/// Raise it whenever a type of `srcdex-api` changes: the fields of an answer go by position.
pub const PROTOCOL: &str = "7";
/// Holds [`PROTOCOL`], in requests and in responses.
pub const PROTOCOL_HEADER: &str = "srcdex-protocol";
/// Holds the server's release, for the message about a mismatch.
pub const VERSION_HEADER: &str = "srcdex-version";
/// What comes between a server's prefix and the name of a method.
pub const ROUTE: &str = "/api/service";
/// The largest request. Only an editor's unsaved buffers come near it.
pub const MAX_REQUEST_BYTES: usize = 32 << 20;

const LENGTH_BYTES: usize = size_of::<u32>();

#[derive(Serialize, Deserialize)]
pub(crate) enum Frame<Item, Answer> {
    Item(Item),
    Done(Result<Answer>),
}

/// Whether a method may read the whole index, so that a server runs only a few at once.
pub fn is_search(method: &str) -> bool {
    let navigation =
        ["definitions", "references", "calls", "call_paths", "trace", "hierarchy", "symbols"];
    navigation.contains(&method) || ["search", "grep", "complete", "find_paths"].contains(&method)
}

/// The last frame of a response that fails.
pub fn error_frame(error: Error) -> Vec<u8> {
    frame(&Frame::<(), ()>::Done(Err(error))).unwrap_or_default()
}

pub(crate) fn encode_request(request: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(request).map_err(|error| ErrorKind::Internal.with(error))
}

/// `value` as one frame.
pub fn frame(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut frame = Vec::with_capacity(1024);
    frame.extend([0; LENGTH_BYTES]);
    rmp_serde::encode::write(&mut frame, value).map_err(|error| ErrorKind::Internal.with(error))?;
    let length = u32::try_from(payload(&frame).len());
    let length = length.map_err(|_| ErrorKind::Internal.with("an answer is over 4 GiB"))?;
    frame[..LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

/// A frame without its length.
pub fn payload(frame: &[u8]) -> &[u8] {
    frame.get(LENGTH_BYTES..).unwrap_or_default()
}

/// The payload of the first frame of `bytes`, if they have all of it, and what follows.
pub fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}

/// Whether `payload` ends its response. A variant is a map from its name to its content.
pub fn is_last(payload: &[u8]) -> bool {
    payload.starts_with(b"\x81\xa4Done")
}

/// Replaces `payload` with that of the next frame.
pub fn read_frame(input: &mut impl Read, payload: &mut Vec<u8>) -> io::Result<()> {
    let mut length = [0; LENGTH_BYTES];
    input.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length).into();
    payload.clear();
    // Memory grows with the bytes that come, and not with the length that is claimed.
    match input.take(length).read_to_end(payload)? as u64 == length {
        true => Ok(()),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// Decodes a request, runs it, and gives `send` each frame of the response.
pub fn respond<Request: Serialize + DeserializeOwned, Item: Serialize, Answer: Serialize>(
    body: &[u8],
    send: Sink<'_, Vec<u8>>,
    run: impl FnOnce(&Request, Sink<'_, Item>) -> Result<Answer>,
) -> Result<()> {
    let request = rmp_serde::from_slice(body);
    let request =
        request.map_err(|error| ErrorKind::Invalid.with(format!("bad request: {error}")))?;
    // A filter that was dropped in decoding would give a wrong answer.
    if encode_request(&request)? != body {
        let message = "the request has fields that this server does not know; upgrade the server";
        return Err(ErrorKind::Invalid.with(message));
    }
    let mut failure = None;
    let answer = run(&request, &mut |item| match frame(&Frame::<Item, ()>::Item(item)) {
        Ok(frame) => send(frame),
        Err(error) => {
            failure = Some(error);
            ControlFlow::Break(())
        }
    })?;
    failure.map_or(Ok(()), Err)?;
    // If this fails, the client has left.
    let _ = send(frame(&Frame::<(), Answer>::Done(Ok(answer)))?);
    Ok(())
}

macro_rules! methods {
    (
        plain: { $($plain:ident($request:ty) -> $answer:ty;)* }
        streamed: { $($streamed:ident($stream_request:ty) -> $item:ty, $summary:ty;)* }
    ) => {
        /// The server's half: runs the request in `body`, and gives `send` each frame of the
        /// response. After an error, the caller sends its [`error_frame`].
        pub fn answer(
            service: &dyn Service,
            method: &str,
            body: &[u8],
            send: Sink<'_, Vec<u8>>,
        ) -> Result<()> {
            match method {
                "projects" => respond(body, send, |scope, _: Sink<'_, ()>| service.projects(scope)),
                "layout" => respond(body, send, |scope, _: Sink<'_, ()>| service.layout(scope)),
                $(stringify!($plain) => {
                    respond(body, send, |request, _: Sink<'_, ()>| service.$plain(request))
                })*
                $(stringify!($streamed) => {
                    respond(body, send, |request, sink| service.$streamed(request, sink))
                })*
                _ => Err(ErrorKind::NotFound.with(format!("the service has no method `{method}`"))),
            }
        }

        impl Service for Client {
            fn with_budget(&self, budget: Budget) -> Box<dyn Service> {
                Box::new(Client { budget, ..self.clone() })
            }

            fn projects(&self, scope: &Scope) -> Result<Projects> {
                self.transport.adapt_projects(self, self.call("projects", scope)?)
            }

            fn layout(&self, scope: &Scope) -> Result<Layout> {
                self.transport.adapt_layout(self, self.call("layout", scope)?)
            }

            $(fn $plain(&self, request: &$request) -> Result<$answer> {
                self.call(stringify!($plain), request)
            })*

            $(fn $streamed(
                &self,
                request: &$stream_request,
                sink: Sink<'_, $item>,
            ) -> Result<$summary> {
                self.stream(stringify!($streamed), request, sink)
            })*
        }
    };
}

methods! {
    plain: {
        find_projects(ProjectQuery) -> ProjectPage;
        revision_names(Scope) -> Vec<String>;
        status(StatusRequest) -> Status;
        lines(LinesRequest) -> Lines;
        complete(CompletionRequest) -> Completions;
        find_paths(FindRequest) -> FoundPaths;
        stat(FileRef) -> PathInfo;
        folder(FolderRequest) -> Folder;
        read(ReadRequest) -> FileText;
        find_in_file(FindInFileRequest) -> Occurrences;
        outline(FileRef) -> Outline;
        definition_sites(FileRef) -> Vec<DefinitionSite>;
        link_targets(LinkRequest) -> Vec<Option<Vec<u8>>>;
        definitions(DefinitionRequest) -> Resolution;
        calls(CallRequest) -> CallTree;
        call_paths(CallPathRequest) -> CallTree;
        trace(TraceRequest) -> Trace;
        build_steps(FileRef) -> Vec<BuildStep>;
        hierarchy(Question) -> Hierarchy;
        symbols(SymbolRequest) -> Symbols;
        version(FileRef) -> Version;
        refs(ProjectPath) -> Vec<Ref>;
        commit(FileRef) -> LogEntry;
        follow(FollowRequest) -> Followed;
        blame(BlameRequest) -> Blame;
    }
    streamed: {
        search(SearchRequest) -> FileMatch, SearchSummary;
        grep(GrepRequest) -> GrepFile, GrepSummary;
        raw(RawRequest) -> Vec<u8>, RawInfo;
        references(ReferenceRequest) -> Reference, ReferenceSummary;
        log(LogRequest) -> LogEntry, LogSummary;
        diff(DiffRequest) -> FileDiff, DiffSummary;
    }
}
