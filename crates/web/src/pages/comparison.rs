//! `/diff`: choosing two revisions of a file, a folder or a project.

use askama::Template;
use axum::response::{IntoResponse, Response};
use bstr::ByteSlice;
use percent_encoding::percent_decode;
use srcdex_api::history::{DiffRequest, LogRequest};
use srcdex_api::{Scope, Service, collect};

use super::diff::{self, Subject};
use super::failure::sentence;
use super::frame::Frame;
use super::history::{kind_of, sorted_refs};
use super::html::icon;
use super::place::PageTarget;
use super::{PageRequest, render};
use crate::params::missing;
use crate::{Error, Result, address};

/// The most branches and tags, and commits, that the picker offers. Any other can be typed.
const MAX_REFS: usize = 2000;
const MAX_COMMITS: usize = 20;

#[derive(Template)]
#[template(path = "comparison.html")]
struct PickerPage {
    frame: Frame,
    place: PageTarget,
    picker: Picker,
    /// Why the two that were chosen cannot be compared.
    failure: Option<String>,
}

/// For `templates/picker.html`.
pub struct Picker {
    pub action: String,
    pub old: String,
    pub new: String,
    /// Each revision, with what it is.
    pub choices: Vec<(String, String)>,
}

impl Picker {
    /// Offers the branches and tags.
    pub fn new(service: &dyn Service, place: &PageTarget, [old, new]: [&str; 2]) -> Result<Picker> {
        let refs = sorted_refs(service, place)?;
        let choices =
            refs.iter().map(|git_ref| (git_ref.name.clone(), kind_of(git_ref).to_owned()));
        Ok(Picker {
            action: place.in_default().link("diff"),
            old: old.to_owned(),
            new: new.to_owned(),
            choices: choices.take(MAX_REFS).collect(),
        })
    }
}

/// A place in a revision, as `r1` and `r2` name it.
pub fn side(place: &PageTarget) -> String {
    // A form cannot send bytes that are not UTF-8.
    let address = String::from_utf8(address::to_bytes(&place.address));
    let address = address.unwrap_or_else(|_| address::to_url(&place.address));
    format!("{address}@{}", place.revision.as_deref().unwrap_or_default())
}

/// Reads `/project/path@REVISION`, or a revision alone.
pub fn parse_side(request: &PageRequest, key: &str) -> Result<PageTarget> {
    let text = request.params.bytes(key).ok_or_else(|| missing(key))?;
    let requested = &request.address;
    let after_path = text.strip_prefix(&address::to_bytes(requested)[..]);
    let (address, revision) = match (after_path, text.rsplit_once_str("@")) {
        (Some([b'@', revision @ ..]), _) => (requested.clone(), revision),
        (_, Some((path, revision))) if text.starts_with(b"/") => {
            let decoded: Vec<u8> = percent_decode(path).collect();
            (request.view.address(if decoded.is_utf8() { path } else { &decoded })?, revision)
        }
        _ => (requested.clone(), text),
    };
    if address.project != requested.project {
        let project = &requested.project;
        return Err(Error::bad_request(format!("`{key}` must be in the project {project}")));
    }
    let revision = Some(revision.trim_ascii().to_str_lossy().into_owned());
    Ok(PageTarget { revision, ..request.place_of(address) })
}

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let params = &request.params;
    if params.bytes("r1").is_none() || params.bytes("r2").is_none() {
        return picker_page(request, service, None);
    }
    let old = parse_side(request, "r1")?;
    let new = parse_side(request, "r2")?;
    let sides = DiffRequest {
        to: new.file(),
        from: old.revision.clone(),
        only_path: true,
        old_path: Some(old.address.path.clone()),
        context: 8,
        ..DiffRequest::default()
    };
    match diff::show(request, service, sides, Subject::Comparison([old, new])) {
        Err(error) if error.status.is_client_error() && params.bytes("part").is_none() => {
            // Without history there is nothing to pick, and the first failure says why.
            let page = picker_page(request, service, Some(sentence(&error.message)));
            page.map(|page| (error.status, page).into_response()).map_err(|_| error)
        }
        page => page,
    }
}

fn picker_page(
    request: &PageRequest,
    service: &dyn Service,
    failure: Option<String>,
) -> Result<Response> {
    let place = request.place()?;
    let name = |key| parse_side(request, key).ok().and_then(|side| side.revision);
    let new = name("r2").or(place.revision.clone()).unwrap_or_else(|| "HEAD".to_owned());
    let mut picker = Picker::new(service, &place, [&name("r1").unwrap_or_default(), &new])?;
    let scope = Scope {
        paths: vec![place.address.clone()],
        revision: place.revision.clone(),
        ..Scope::default()
    };
    let log = LogRequest { scope, limit: MAX_COMMITS, ..LogRequest::default() };
    let (mut entries, _) = collect(|sink| service.log(&log, sink))?;
    entries.retain(|entry| entry.repository.len() <= place.address.path.len());
    let commits =
        entries.iter().map(|entry| (entry.commit.id.short(), entry.commit.summary().to_owned()));
    picker.choices.extend(commits);
    let title = format!("Compare {}", place.address);
    let frame = Frame::within(&request.view, service, title, &place.at(b""))?;
    render(&PickerPage { frame, place, picker, failure })
}
