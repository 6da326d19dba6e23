//! Finding a text in one file.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use srcdex_api::files::{FindInFileRequest, Occurrences};
use srcdex_reader::analyse::Document;
use srcdex_reader::rules::ProjectRules;
use srcdex_reader::text::line_ends;
use srcdex_reader::{Error, FileId, Project, Result};

use super::lines::MAX_UNPACKED_BYTES;
use crate::FileReader;

const MAX_TEXT_BYTES: usize = 4096;

impl FileReader<'_> {
    /// The occurrences in an indexed file.
    pub fn occurrences(
        &mut self,
        file: FileId,
        request: &FindInFileRequest,
    ) -> Result<Occurrences> {
        let Some(content) = self.index.content(file)? else { return find(b"", request) };
        let mut text = content.text(&mut self.reader)?;
        let loaded = text.load(text.all_chunks())?;
        find(&text.bytes()[loaded], request)
    }
}

/// The occurrences in `bytes`, which the file has in some revision.
pub fn occurrences_in_bytes(
    project: Project<'_>,
    bytes: &[u8],
    request: &FindInFileRequest,
) -> Result<Occurrences> {
    let rules = ProjectRules::new(&project.source().rules)?;
    let document = Document::read(&request.file.path, bytes, &rules, MAX_UNPACKED_BYTES);
    find(document.as_ref().map_or(b"", |document| &document.decoded.text), request)
}

fn find(text: &[u8], request: &FindInFileRequest) -> Result<Occurrences> {
    let wanted = &request.text;
    if wanted.is_empty() || wanted.len() > MAX_TEXT_BYTES {
        return Err(Error::Query(format!("the text to find needs 1 to {MAX_TEXT_BYTES} bytes")));
    }
    let syntax = syntax::Config::new().case_insensitive(!wanted.contains(char::is_uppercase));
    let regex = Regex::builder().syntax(syntax).build(&regex_syntax::escape(wanted));
    let regex = regex.map_err(|error| Error::Query(error.to_string()))?;
    let mut ends = line_ends(text).peekable();
    let mut line = 1;
    let mut found = regex.find_iter(text).map(|occurrence| {
        while ends.next_if(|&end| end <= occurrence.start()).is_some() {
            line += 1;
        }
        line
    });
    let lines = found.by_ref().take(request.limit).collect();
    Ok(Occurrences { lines, is_cut: found.next().is_some() })
}
