//! The requests, and the conversions of positions that they share.

mod calls;
mod goto;
mod hover;
mod symbols;
mod types;

use std::borrow::Cow;

use bstr::ByteSlice;
use gen_lsp_types::{self as lsp, MessageType, Range, Request, TextDocumentPositionParams, Uri};
use lsp_server::ErrorCode;
use serde_json::Value;
use srcdex_engine::view::Window;
use srcdex_engine::{Index, Project};
use srcdex_navigate::{Location, Navigator, Position, Resolution, Symbol, Target};

use crate::client::{Client, Failure};
use crate::documents::Documents;
use crate::paths::{self, Paths};
use crate::text;

/// The most symbols that a name is said to stand for.
const MAX_CANDIDATES: usize = 50;
/// The most references, call sites or relatives in one answer.
const MAX_LOCATIONS: usize = 5000;
/// Follows the name of an item that the source does not single out. Some editors show nothing else.
const GUESS: &str = " (a guess)";

type Result<T> = std::result::Result<T, Failure>;
type Handler = fn(&Context<'_>, Value) -> Result<Value>;

/// What answers the requests of this method.
pub fn handler(method: &str) -> Option<Handler> {
    macro_rules! handlers {
        ($($request:ident => $answer:path,)*) => {
            [$((lsp::$request::METHOD.as_str(), (|context, params| typed::<lsp::$request>(context, params, $answer)) as Handler),)*]
        };
    }
    let handlers = handlers! {
        DefinitionRequest => goto::definition,
        DeclarationRequest => goto::declaration,
        ReferencesRequest => goto::references,
        HoverRequest => hover::hover,
        DocumentSymbolRequest => symbols::of_document,
        WorkspaceSymbolRequest => symbols::of_workspace,
        CallHierarchyPrepareRequest => calls::prepare,
        CallHierarchyIncomingCallsRequest => calls::incoming,
        CallHierarchyOutgoingCallsRequest => calls::outgoing,
        ImplementationRequest => types::implementations,
        TypeHierarchyPrepareRequest => types::prepare,
        TypeHierarchySupertypesRequest => types::supertypes,
        TypeHierarchySubtypesRequest => types::subtypes,
    };
    handlers.into_iter().find(|(name, _)| *name == method).map(|(_, handler)| handler)
}

fn typed<R: Request>(
    context: &Context<'_>,
    params: Value,
    answer: fn(&Context<'_>, R::Params) -> Result<R::Result>,
) -> Result<Value> {
    let params = serde_json::from_value(params)
        .map_err(|error| Failure::of(ErrorCode::InvalidParams, error))?;
    serde_json::to_value(answer(context, params)?).map_err(Failure::new)
}

/// What one request sees.
pub struct Context<'a> {
    index: &'a Index,
    navigator: Navigator<'a>,
    documents: &'a Documents,
    paths: &'a Paths,
    client: &'a Client,
}

impl<'a> Context<'a> {
    pub fn new(
        index: &'a Index,
        documents: &'a Documents,
        paths: &'a Paths,
        client: &'a Client,
    ) -> Context<'a> {
        let navigator = Navigator::new(index).with_buffers(documents.buffers());
        Context { index, navigator, documents, paths, client }
    }

    /// Says so if the file is in no project.
    fn place(&self, uri: &Uri) -> Option<(Project<'a>, Vec<u8>)> {
        let place = paths::place_of(self.index, uri);
        if place.is_none() {
            let shown = paths::path_of(uri.as_ref())
                .map_or(uri.to_string(), |path| path.display().to_string());
            self.client.warn_once(format!("{shown} is outside every indexed project"));
        }
        place
    }

    fn target(&self, at: &TextDocumentPositionParams) -> Result<Option<Target<'a>>> {
        self.target_at(&at.text_document.uri, at.position)
    }

    /// `None` where no name can be.
    fn target_at(&self, uri: &Uri, at: lsp::Position) -> Result<Option<Target<'a>>> {
        let Some((project, path)) = self.place(uri) else { return Ok(None) };
        let line = self.line(project, &path, at.line)?;
        let column = text::before(&line, at.character).chars().count() + 1;
        let position = Position { project, path, line: at.line as usize + 1, column };
        Ok((!line.is_empty()).then_some(Target::Position(position)))
    }

    /// The text of a line, counted from 0.
    fn line(&self, project: Project<'a>, path: &[u8], line: u32) -> Result<Cow<'a, str>> {
        if let Some((_, text)) = self.documents.find(project.name(), path) {
            return Ok(text[text::line_at(text, line)].into());
        }
        let absent =
            || Failure::new(format_args!("{} is neither open nor indexed", path.as_bstr()));
        let file = project.find(path)?.ok_or_else(absent)?;
        let window = Window { lines: line as usize + 1..line as usize + 2, whole_up_to: (0, 0) };
        let view = self.index.view(file.id, &window)?.ok_or_else(absent)?;
        let bytes = view.lines.first().map_or(&[][..], |line| &view.text[line.text.clone()]);
        Ok(bytes.to_str_lossy().into_owned().into())
    }

    /// What the name at a position is defined as.
    fn resolve(&self, at: &TextDocumentPositionParams) -> Result<Resolution<'a>> {
        let Some(target) = self.target(at)? else { return Ok(Resolution::default()) };
        Ok(self.navigator.definitions(&target, MAX_CANDIDATES)?)
    }

    /// An item for each symbol that the name at a position may be, to start a hierarchy from.
    fn items<T>(
        &self,
        at: &TextDocumentPositionParams,
        item: fn(&Context<'a>, &Symbol<'a>, bool) -> T,
    ) -> Result<Option<Vec<T>>> {
        let resolution = self.resolve(at)?;
        let items: Vec<_> = candidates(&resolution)
            .map(|symbol| item(self, symbol, resolution.is_certain))
            .collect();
        Ok((!items.is_empty()).then_some(items))
    }

    fn uri(&self, Position { project, path, .. }: &Position<'a>) -> Uri {
        let open = self.documents.find(project.name(), path);
        open.map_or_else(|| self.paths.uri_of(*project, path), |(uri, _)| uri.clone())
    }

    fn location(&self, location: &Location<'a>) -> lsp::Location {
        lsp::Location { uri: self.uri(&location.position), range: name_range(location) }
    }

    /// Says why a list of the whole index may lack something. The protocol has no field for that.
    fn report_limits(&self, target: &Target<'a>, what: &str, is_cut: bool) -> Result<()> {
        if is_cut {
            let message = format_args!(
                "there are more {what} than these; the command line can list them all"
            );
            self.client.show(MessageType::Warning, message);
        }
        self.report_gaps(target)
    }

    /// Says what is missing from the index that may bear on `target`, if anything.
    fn report_gaps(&self, target: &Target<'a>) -> Result<()> {
        let gaps = self.navigator.gaps(target)?;
        if let Some(summary) = gaps.summary(|gap| gap.path.as_bstr().to_string()) {
            self.client.warn_once(summary);
        }
        Ok(())
    }
}

/// The one symbol if that is certain, and else all that it may be.
fn candidates<'r, 'a>(resolution: &'r Resolution<'a>) -> impl Iterator<Item = &'r Symbol<'a>> {
    resolution.symbols.iter().take(if resolution.is_certain { 1 } else { usize::MAX })
}

fn labelled(name: &str, is_certain: bool) -> String {
    [name, if is_certain { "" } else { GUESS }].concat()
}

fn name_range(Location { position, utf16, .. }: &Location<'_>) -> Range {
    let at = |unit: usize| lsp::Position {
        line: position.line.saturating_sub(1) as u32,
        character: unit as u32,
    };
    Range { start: at(utf16.start), end: at(utf16.end) }
}

/// The whole lines of a construct, which always hold its name.
fn whole_range(symbol: &Symbol<'_>) -> Range {
    let line = symbol.location.position.line;
    let start_of =
        |line: usize| lsp::Position { line: line.saturating_sub(1) as u32, character: 0 };
    Range {
        start: start_of(symbol.first_line.min(line)),
        end: start_of(symbol.last_line.max(line) + 1),
    }
}
