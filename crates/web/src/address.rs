//! `/project/path` addresses. They are looked up in the index, and never on a disk.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use srcdex_engine::{File, Index, Project};

use crate::{Error, Result};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Escapes any bytes for a URL's path or for a parameter's value. Slashes stay.
pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    percent_encode(bytes.as_ref(), ESCAPED).to_string()
}

/// A place in the served tree. As an extractor it is what follows the route's first segment:
/// `/p/a.c` of `/xref/p/a.c`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// Empty for the root, which holds the projects.
    pub project: String,
    /// Relative to the project, with no empty, `.` or `..` part.
    pub path: Vec<u8>,
}

/// What an address names.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// The list of projects.
    Root,
    /// A project, or a folder in it that holds an indexed file.
    Folder(Project<'a>),
    /// An indexed file.
    File(File<'a>),
}

impl Address {
    /// The address of `path` in `project`.
    pub fn new(project: &str, path: &[u8]) -> Address {
        Address { project: project.to_owned(), path: path.to_vec() }
    }

    /// The address of a file.
    pub fn of(file: File<'_>) -> Address {
        Address::new(file.project.name(), file.path)
    }

    /// Reads decoded bytes. Slashes at either end are optional.
    pub fn parse(bytes: &[u8]) -> Result<Address> {
        let parts: Vec<&[u8]> = bytes.split_str("/").filter(|part| !part.is_empty()).collect();
        if bytes.contains(&0) || parts.iter().any(|part| matches!(*part, b"." | b"..")) {
            let shown = bytes.to_str_lossy().replace('\0', "\\0");
            return Err(Error::bad_request(format!(
                "`{shown}` is no address: it may hold no `.` or `..` part, and no zero byte"
            )));
        }
        let Some((project, path)) = parts.split_first() else { return Ok(Address::default()) };
        Ok(Address { project: project.to_str_lossy().into(), path: path.join(&b'/') })
    }

    /// `/project/path`, escaped for a URL. The root's is empty.
    pub fn encoded(&self) -> String {
        encode(self.bytes())
    }

    /// `/project/path`. The root's is empty.
    pub fn bytes(&self) -> Vec<u8> {
        let parts = [self.project.as_bytes(), &self.path].into_iter();
        parts.filter(|part| !part.is_empty()).flat_map(|part| [b"/", part].concat()).collect()
    }

    /// Its project. The path need not exist, as one in an old revision need not.
    pub fn project<'a>(&self, index: &'a Index) -> Result<Project<'a>> {
        if self.project.is_empty() {
            return Err(Error::bad_request("the path must start with a project's name"));
        }
        let project = index.projects().find(|project| project.name() == self.project);
        project.ok_or_else(|| Error::not_found(index.explain_absence(&self.project)))
    }

    /// What it names in the default revision.
    pub fn resolve<'a>(&self, index: &'a Index) -> Result<Target<'a>> {
        if self.project.is_empty() { Ok(Target::Root) } else { self.within(self.project(index)?) }
    }

    /// What its path names in one view of a project. A link to a file stands for that file.
    pub fn within<'a>(&self, project: Project<'a>) -> Result<Target<'a>> {
        let linked = project.follow_links(&self.path)?;
        if let Some(file) = project.find(linked.as_ref().unwrap_or(&self.path))? {
            return Ok(Target::File(file));
        }
        if project.has_folder(&self.path)? {
            return Ok(Target::Folder(project));
        }
        Err(Error::not_found(match project.skip_covering(&self.path)? {
            Some(skip) => format!("{self} is not indexed ({})", skip.reason),
            None if project.is_stale => {
                format!("the index has no {self}, and its project is not up to date")
            }
            None => format!("there is no {self}"),
        }))
    }

    /// The file that it names in the default revision.
    pub fn file<'a>(&self, index: &'a Index) -> Result<File<'a>> {
        match self.resolve(index)? {
            Target::File(file) => Ok(file),
            _ => Err(Error::not_found(format!("{self} is a folder, not a file"))),
        }
    }
}

/// `/project/path`, with stray bytes replaced.
impl std::fmt::Display for Address {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.project.is_empty() { out.write_str("/") } else { self.bytes().as_bstr().fmt(out) }
    }
}

impl<S: Sync> FromRequestParts<S> for Address {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Address> {
        let rest = parts.uri.path().splitn(3, '/').nth(2).unwrap_or_default();
        Address::parse(&percent_decode_str(rest).collect::<Vec<u8>>())
    }
}
