//! The two sides of changed files, highlighted. Each is analysed whole, since a hunk may start inside
//! a comment.

use bstr::ByteSlice;
use srcdex_api::files::{FileView, Window};
use srcdex_history::Revision;
use srcdex_reader::Result;
use srcdex_reader::analyse::{Analyser, Document, Tools};
use srcdex_reader::rules::ProjectRules;
use srcdex_syntax::DefinitionSource;
use srcdex_vcs::{FileDiff, Hunk, ObjectId};

use crate::FileReader;

/// Limits on the text that is analysed: for one side of a file, and for the whole diff.
const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_TOTAL_BYTES: usize = 16 << 20;

impl FileReader<'_> {
    /// For each of `files`, in which `revision` differs from `from`: the old and the new lines that
    /// its hunks span. None for a side that is absent, too large or no plain text.
    pub fn view_sides(
        &self,
        revision: Revision<'_>,
        from: Option<ObjectId>,
        files: &[FileDiff],
    ) -> Result<Vec<[Option<FileView>; 2]>> {
        let rules = ProjectRules::new(&revision.project().source().rules)?;
        let tools = Tools::new(None);
        let contents = revision.sides(from, files, MAX_FILE_BYTES, MAX_TOTAL_BYTES)?;
        let mut analyser = Analyser::new(&tools);
        let mut view =
            |file: &FileDiff, side: usize, bytes: Option<Vec<u8>>| -> Result<Option<FileView>> {
                self.index.check_cancelled()?;
                let Some((bytes, window)) = bytes.zip(window(&file.hunks, side)) else {
                    return Ok(None);
                };
                let path = match &file.change.from {
                    Some(old_path) if side == 0 => old_path,
                    _ => &file.change.path,
                };
                // With a NUL it is UTF-16, whose lines are not git's, or else it is packed.
                let document =
                    bytes.find_byte(0).is_none().then(|| Document::read(path, &bytes, &rules, 0));
                let Some(mut document) =
                    document.flatten().filter(|document| document.container.is_none())
                else {
                    return Ok(None);
                };
                let analysis = match document.language.definition_source() {
                    // Ctags would add only definitions, which is not worth starting a process.
                    DefinitionSource::Ctags(_) => {
                        document.language.analyse_with(&document.decoded.text, &rules.macros)
                    }
                    _ => analyser.analyse(&mut document, &rules),
                };
                Ok(Some(super::lines::view_of_document(&document, &analysis, &window)))
            };
        files
            .iter()
            .zip(contents)
            .map(|(file, [old, new])| Ok([view(file, 0, old)?, view(file, 1, new)?]))
            .collect()
    }
}

fn window(hunks: &[Hunk], side: usize) -> Option<Window> {
    let lines = |hunk: &Hunk| match side {
        0 => hunk.old_start..hunk.old_start + hunk.old_lines,
        _ => hunk.new_start..hunk.new_start + hunk.new_lines,
    };
    let lines = lines(hunks.first()?).start..lines(hunks.last()?).end;
    Some(Window::of(lines))
}
