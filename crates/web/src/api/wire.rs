//! What several answers have in common.

use std::ops::Range;

use bstr::ByteSlice;
use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;
use srcdex_engine::history::Signature;
use srcdex_engine::{GapKind, Gaps, Index, Project};
use utoipa::ToSchema;

use crate::search::select;
use crate::{Address, Params, Result};

const MAX_GAPS: usize = 1000;

/// A file or folder.
#[derive(Serialize, ToSchema)]
pub struct Place {
    project: String,
    /// Relative to the project. Bytes that are not UTF-8 are replaced.
    path: String,
    /// `/project/path`, exact and escaped: put it after `path=` or `/xref` as it stands.
    address: String,
}

impl From<&Address> for Place {
    fn from(address: &Address) -> Place {
        let project = address.project.clone();
        let path = lossy(&address.path);
        Place { project, path, address: address.encoded() }
    }
}

impl Place {
    pub fn new(project: &str, path: &[u8]) -> Place {
        Place::from(&Address::new(project, path))
    }
}

/// Something that is missing from the index or out of date, and might have matched.
#[derive(Serialize, ToSchema)]
pub struct Gap {
    #[serde(flatten)]
    place: Place,
    /// stale (a whole project), skipped, unanalysed (it may lack definitions) or binary (grep
    /// leaves its matches out).
    kind: &'static str,
    reason: String,
}

impl Gap {
    /// The gravest of `gaps`.
    pub fn list(gaps: &Gaps) -> Vec<Gap> {
        let gap = |gap: &srcdex_engine::Gap| Gap {
            place: Place::new(&gap.project, &gap.path),
            kind: match gap.kind {
                GapKind::Stale => "stale",
                GapKind::BinaryMatch => "binary",
                GapKind::Skipped => "skipped",
                GapKind::Unanalysed => "unanalysed",
            },
            reason: gap.reason.clone(),
        };
        gaps.all().iter().take(MAX_GAPS).map(gap).collect()
    }
}

/// Who did something, and when.
#[derive(Serialize, ToSchema)]
pub struct Person {
    name: String,
    email: String,
    /// In RFC 3339, by their own clock.
    date: String,
}

impl From<&Signature> for Person {
    fn from(Signature { name, email, time, offset }: &Signature) -> Person {
        let offset = Offset::from_seconds(offset.saturating_mul(60)).unwrap_or(Offset::UTC);
        let date = Timestamp::from_second(*time).unwrap_or_default().display_with_offset(offset);
        Person { name: name.clone(), email: email.clone(), date: date.to_string() }
    }
}

pub fn lossy(bytes: &[u8]) -> String {
    bytes.to_str_lossy().into_owned()
}

/// Ascending ranges of bytes, in characters.
pub fn ranges(text: &[u8], marks: &[Range<usize>]) -> Vec<[usize; 2]> {
    let mut passed = 0;
    let mut count = 0;
    let mut place = |offset: usize| {
        let offset = offset.clamp(passed, text.len());
        count += text[std::mem::replace(&mut passed, offset)..offset].chars().count();
        count
    };
    marks.iter().map(|mark| [place(mark.start), place(mark.end)]).collect()
}

/// The address in `path`, which must be given.
pub fn address(params: &Params) -> Result<Address> {
    Address::parse(params.bytes("path").ok_or_else(|| crate::params::missing("path"))?)
}

/// The index within `project` and `group`, and a notice for each name that is not known.
pub fn selected(index: &Index, params: &Params) -> Result<(Index, Vec<String>)> {
    let names =
        |key| Result::Ok(params.all(key)?.into_iter().map(str::to_owned).collect::<Vec<_>>());
    Ok(select(index, &names("project")?, &names("group")?))
}

/// `project` at the indexed revision in `rev`.
pub fn at_revision<'a>(project: Project<'a>, params: &Params) -> Result<Project<'a>> {
    let Some(name) = params.text("rev")? else { return Ok(project) };
    project.at(name)?.ok_or_else(|| {
        crate::Error::not_found(format!("`{name}` is no indexed revision of {}", project.name()))
    })
}
