//! What the handlers share: from the editor's positions to the service's questions, and back.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use gen_lsp_types::{self as lsp, MessageType, TextDocumentPositionParams, Uri};
use srcdex_api::files::{ReadRequest, Window};
use srcdex_api::navigation::{
    Buffer, DefinitionRequest, Location, Position, Question, Resolution, Target,
};
use srcdex_api::status::ProjectInfo;
use srcdex_api::{Caveats, Error, ErrorKind, ProjectPath, Scope, Service};

use crate::client::{Client, Failure, Result};
use crate::documents::{Document, Documents};
use crate::text::{self, name_range};
use crate::uris::{self, Aliases};

/// The most symbols that a name is said to stand for.
const MAX_CANDIDATES: usize = 50;
/// The most references, call sites or relatives in one answer.
const MAX_LOCATIONS: usize = 5000;

/// What one request sees.
pub struct Context<'a> {
    pub service: Box<dyn Service>,
    pub client: &'a Client,
    /// Ascending by name.
    projects: Vec<ProjectInfo>,
    documents: BTreeMap<ProjectPath, &'a Document>,
    aliases: &'a Aliases,
}

/// What is wanted of a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookup {
    Definitions,
    Declarations,
    /// Its definitions, with a description of the first.
    Description,
}

impl<'a> Context<'a> {
    pub fn new(
        service: Box<dyn Service>,
        client: &'a Client,
        documents: &'a Documents,
        aliases: &'a Aliases,
    ) -> Result<Context<'a>> {
        let projects = service.projects(&Scope::default())?.projects;
        let documents = documents.by_file(&projects);
        Ok(Context { service, client, projects, documents, aliases })
    }

    pub fn buffers(&self) -> Vec<Buffer> {
        let documents = self.documents.iter();
        documents
            .map(|(file, open)| Buffer { file: file.clone(), text: open.text.clone() })
            .collect()
    }

    /// Warns if the file is in no project.
    pub fn file(&self, uri: &Uri) -> Option<ProjectPath> {
        let file = uris::to_local_file(&self.projects, uri).or_else(|| uris::to_remote_file(uri));
        if file.is_none() {
            let path = uris::to_path(uri.as_ref()).unwrap_or_else(|| uri.to_string().into());
            self.client.warn_once(format!("{} is outside every indexed project", path.display()));
        }
        file
    }

    pub fn question(&self, target: Target) -> Question {
        Question {
            uses: Default::default(),
            target,
            scope: Scope::default(),
            buffers: self.buffers(),
            limit: MAX_LOCATIONS,
        }
    }

    /// A question about the name at a position. `None` where no name can be.
    pub fn question_at(&self, uri: &Uri, at: lsp::Position) -> Result<Option<Question>> {
        let Some(file) = self.file(uri) else { return Ok(None) };
        let line = self.line(&file, at.line)?;
        let column = text::before(&line, at.character).chars().count() + 1;
        let position = Position { file, line: at.line as usize + 1, column };
        Ok((!line.is_empty()).then(|| self.question(Target::Position(position))))
    }

    /// The text of a line, counted from 0.
    fn line(&self, file: &ProjectPath, line: u32) -> Result<Cow<'a, str>> {
        if let Some(Document { text, .. }) = self.documents.get(file) {
            return Ok(text[text::line_at(text, line)].into());
        }
        let window = Window::of(line as usize + 1..line as usize + 2);
        let view = match self.service.read(&ReadRequest { file: file.at(None), window }) {
            Err(Error { kind: ErrorKind::NotFound, .. }) => None,
            text => text?.view,
        };
        let path = file.path.as_bstr();
        let view =
            view.ok_or_else(|| Failure::new(format!("{path} is neither open nor indexed")))?;
        Ok(view
            .lines
            .first()
            .map(|line| view.line_text(line).into_owned())
            .unwrap_or_default()
            .into())
    }

    /// What the name at a position stands for: one symbol if that is certain, or else the guesses.
    pub fn resolve(&self, at: &TextDocumentPositionParams, lookup: Lookup) -> Result<Resolution> {
        let Some(question) = self.question_at(&at.text_document.uri, at.position)? else {
            return Ok(Resolution::default());
        };
        let mut resolution = self.service.definitions(&DefinitionRequest {
            question: Question { limit: MAX_CANDIDATES, ..question },
            declarations: lookup == Lookup::Declarations,
            describe: usize::from(lookup == Lookup::Description),
        })?;
        if resolution.is_certain {
            resolution.symbols.truncate(1);
        }
        self.report_caveats(&resolution.caveats);
        Ok(resolution)
    }

    /// Warns if the file's project is not on this machine, as most of a server's are not.
    pub fn uri(&self, file: &ProjectPath) -> Uri {
        if let Some(document) = self.documents.get(file) {
            return document.uri.clone();
        }
        let name = &file.project;
        let position = self.projects.binary_search_by_key(&name, |project| &project.name);
        match position.ok().and_then(|position| self.projects[position].root.as_ref()) {
            Some(root) if root.is_dir() => {
                uris::from_path(&self.aliases.apply(root.join(file.path.to_path_lossy())))
            }
            _ => {
                let reason = "is not on this machine, so its files are listed but cannot be opened";
                self.client.warn_once(format!("project {name} {reason}"));
                uris::from_remote_file(file)
            }
        }
    }

    pub fn location(&self, location: &Location) -> lsp::Location {
        lsp::Location { uri: self.uri(&location.position.file), range: name_range(location) }
    }

    /// Says why a list of `nouns` may lack some. The protocol has no field for that.
    pub fn report_limits(&self, nouns: &str, is_cut: bool, caveats: &Caveats) {
        if is_cut {
            let advice = "the command line can list them all";
            let message = format!("there are more {nouns} than these; {advice}");
            self.client.show(MessageType::Warning, message);
        }
        self.report_caveats(caveats);
    }

    pub fn report_caveats(&self, caveats: &Caveats) {
        let gaps = caveats.gap_summary(|gap| gap.path.as_bstr().to_string());
        caveats.notices.iter().cloned().chain(gaps).for_each(|text| self.client.warn_once(text));
    }
}
