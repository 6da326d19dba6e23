//! What several answers have in common.

use std::ops::Range;

use bstr::ByteSlice;
use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;
use srcdex_api::history::Signature;
use srcdex_api::{Caveats, FileRef, GapKind, ProjectPath};
use utoipa::ToSchema;

use crate::params::missing;
use crate::{Params, Result, View, address};

const MAX_GAPS: usize = 1000;

/// A file or folder.
#[derive(Serialize, ToSchema)]
#[schema(as = Place)]
pub struct JsonPath {
    project: String,
    /// Relative to the project. Bytes that are not UTF-8 are replaced.
    path: String,
    /// `/project/path`, exact and escaped: put it after `path=` or `/xref` as it stands.
    address: String,
}

impl From<&ProjectPath> for JsonPath {
    fn from(file: &ProjectPath) -> JsonPath {
        JsonPath {
            project: file.project.clone(),
            path: lossy(&file.path),
            address: address::to_url(file),
        }
    }
}

impl JsonPath {
    pub fn new(project: &str, path: &[u8]) -> JsonPath {
        JsonPath::from(&ProjectPath::new(project, path))
    }
}

/// Something that is missing from the index or out of date, and might have matched.
#[derive(Serialize, ToSchema)]
pub struct Gap {
    #[serde(flatten)]
    place: JsonPath,
    /// unreachable or stale (a whole project), skipped, unanalysed (it may lack definitions) or binary (grep
    /// leaves its matches out).
    kind: &'static str,
    reason: String,
}

impl Gap {
    /// The most serious gaps of an answer.
    pub fn list(caveats: &Caveats) -> Vec<Gap> {
        let gap = |gap: &srcdex_api::Gap| Gap {
            place: JsonPath::new(&gap.project, &gap.path),
            kind: match gap.kind {
                GapKind::Unreachable => "unreachable",
                GapKind::Stale => "stale",
                GapKind::BinaryMatch => "binary",
                GapKind::Skipped => "skipped",
                GapKind::Unanalysed => "unanalysed",
            },
            reason: gap.reason.clone(),
        };
        caveats.gaps.iter().take(MAX_GAPS).map(gap).collect()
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

/// Converts ascending ranges of bytes to ranges of characters.
pub fn ranges(text: &[u8], marks: &[Range<usize>]) -> Vec<[usize; 2]> {
    let mut counted_bytes = 0;
    let mut characters = 0;
    let mut convert = |offset: usize| {
        let offset = offset.clamp(counted_bytes, text.len());
        characters += text[counted_bytes..offset].chars().count();
        counted_bytes = offset;
        characters
    };
    marks.iter().map(|mark| [convert(mark.start), convert(mark.end)]).collect()
}

/// The required parameter `path`.
pub fn parse_path(view: &View, params: &Params) -> Result<ProjectPath> {
    view.address(params.bytes("path").ok_or_else(|| missing("path"))?)
}

/// The same, in the revision `rev`.
pub fn parse_file(view: &View, params: &Params) -> Result<FileRef> {
    Ok(parse_path(view, params)?.at(params.text("rev")?))
}
