//! What a page says about the redirect that led to it. The address has only a key, so that no link
//! can put words of its own on a page.

use crate::Params;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Note {
    Changed,
    Deleted,
    Edited,
    Missing,
    Uncommitted,
    UnknownRevision,
}

const NOTES: [(Note, &str, &str); 6] = [
    (
        Note::Changed,
        "changed",
        "The file has changed since the page that you came from was loaded.",
    ),
    (
        Note::Deleted,
        "deleted",
        "That commit deleted or moved this. Here is its last state, in the commit before.",
    ),
    (
        Note::Edited,
        "edited",
        "This is the committed file. The working copy has changes that are not committed.",
    ),
    (
        Note::Missing,
        "missing",
        "This revision does not have what you were reading. Here is the nearest folder.",
    ),
    (
        Note::Uncommitted,
        "uncommitted",
        "These lines are not committed, so no link to them is permanent.",
    ),
    (
        Note::UnknownRevision,
        "unknown",
        "The repository of this path has no such revision, so the revision was not changed.",
    ),
];

impl Note {
    pub fn parse(params: &Params) -> Option<Note> {
        let key = params.bytes("note")?;
        NOTES.iter().find(|(_, known, _)| known.as_bytes() == key).map(|&(note, ..)| note)
    }

    /// `params`, for a redirect that the note explains.
    pub fn added_to(self, params: &Params) -> Params {
        params.with("note", NOTES[self as usize].1)
    }

    pub fn text(self) -> String {
        NOTES[self as usize].2.to_owned()
    }
}
