//! The files that the editor has open, whose texts take the place of the indexed ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use srcdex_api::ProjectPath;
use srcdex_api::status::ProjectInfo;

use crate::{text, uris};

pub struct Document {
    pub uri: Uri,
    pub text: Arc<String>,
}

/// The one that was opened or changed last comes last.
#[derive(Default)]
pub struct Documents(Vec<Document>);

impl Documents {
    pub fn open(&mut self, uri: Uri, text: String) {
        self.close(&uri);
        self.0.push(Document { uri, text: Arc::new(text) });
    }

    pub fn change(&mut self, uri: &Uri, changes: Vec<Change>) {
        let Some(Document { uri, text }) = self.close(uri) else { return };
        let mut text = Arc::unwrap_or_clone(text);
        for change in changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    text::replace(&mut text, part.range, &part.text)
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => text = whole.text,
            }
        }
        self.open(uri, text);
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Document> {
        let position = self.0.iter().position(|document| document.uri == *uri)?;
        Some(self.0.remove(position))
    }

    /// Those that are in a project. Where links make two of them one file, the later one counts.
    pub fn by_file(&self, projects: &[ProjectInfo]) -> BTreeMap<ProjectPath, &Document> {
        let mut by_file = BTreeMap::new();
        for document in &self.0 {
            by_file
                .extend(uris::to_local_file(projects, &document.uri).map(|file| (file, document)));
        }
        by_file
    }
}
