//! The files that the editor has open, whose texts take the place of the indexed ones.

use std::collections::HashMap;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use srcdex_engine::{Index, Result};
use srcdex_navigate::Buffers;

use crate::{paths, text};

/// A project's name, and a path in it.
type Key = (String, Vec<u8>);

struct Document {
    text: String,
    /// What the buffers hold it as.
    key: Option<Key>,
    is_analysed: bool,
}

#[derive(Default)]
pub struct Documents {
    open: HashMap<Uri, Document>,
    /// The document that each buffer was made from. Two may be one file, through a link.
    owners: HashMap<Key, Uri>,
    buffers: Buffers,
}

impl Documents {
    pub fn open(&mut self, uri: Uri, text: String) {
        self.release(&uri);
        self.open.insert(uri, Document { text, key: None, is_analysed: false });
    }

    pub fn change(&mut self, uri: &Uri, changes: Vec<Change>) {
        let Some(document) = self.open.get_mut(uri) else { return };
        document.is_analysed = false;
        for change in changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    text::replace(&mut document.text, part.range, &part.text)
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => document.text = whole.text,
            }
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.release(uri);
        self.open.remove(uri);
    }

    /// Drops the buffer that was made from `uri`.
    fn release(&mut self, uri: &Uri) {
        let key = self.open.get_mut(uri).and_then(|document| document.key.take());
        if let Some(key) = key.filter(|key| self.owners.get(key) == Some(uri)) {
            self.buffers.remove(&key.0, &key.1);
            self.owners.remove(&key);
        }
    }

    /// Analyses what has changed. This waits for a request, since most keystrokes bring none.
    pub fn analyse(&mut self, index: &Index) -> Result<()> {
        let is_current = |Document { key, is_analysed, .. }: &Document| {
            let is_held = |key: &Key| {
                self.owners.contains_key(key) && index.projects().any(|own| own.name() == key.0)
            };
            *is_analysed && key.as_ref().is_some_and(is_held)
        };
        let stale = self.open.iter().filter(|(_, document)| !is_current(document));
        for uri in stale.map(|(uri, _)| uri.clone()).collect::<Vec<_>>() {
            self.release(&uri);
            let (Some((project, path)), Some(document)) =
                (paths::place_of(index, &uri), self.open.get_mut(&uri))
            else {
                continue;
            };
            self.buffers.set(project, &path, document.text.as_bytes())?;
            let key = (project.name().to_owned(), path);
            (document.key, document.is_analysed) = (Some(key.clone()), true);
            self.owners.insert(key, uri);
        }
        Ok(())
    }

    pub fn buffers(&self) -> &Buffers {
        &self.buffers
    }

    /// The URI and the text that a file is open with.
    pub fn find(&self, project: &str, path: &[u8]) -> Option<(&Uri, &str)> {
        let uri = self.owners.get(&(project.to_owned(), path.to_owned()))?;
        Some((uri, &self.open.get(uri)?.text))
    }
}
