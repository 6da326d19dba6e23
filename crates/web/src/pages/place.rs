//! The links that lead to a file or folder.

use bstr::ByteSlice;
use srcdex_api::history::{FollowRequest, ObjectId, Version};
use srcdex_api::{FileRef, ProjectPath, Service};

use super::PageRequest;
use crate::{Base, Params, Result, address};

/// A file or folder, perhaps in some revision.
#[derive(Clone)]
pub struct PageTarget {
    pub base: Base,
    pub address: ProjectPath,
    pub revision: Option<String>,
}

/// A link in a menu, in tabs or in a list of pages.
pub struct Link {
    pub label: String,
    pub href: String,
    pub is_current: bool,
}

impl Link {
    pub fn new(label: impl Into<String>, href: String) -> Link {
        Link { label: label.into(), href, is_current: false }
    }

    pub fn current_if(self, is_current: bool) -> Link {
        Link { is_current, ..self }
    }
}

/// `path`, with a `?` if there are parameters.
pub fn with_query(path: String, params: &Params) -> String {
    match params.to_string() {
        query if query.is_empty() => path,
        query => format!("{path}?{query}"),
    }
}

impl PageRequest {
    /// The address that was asked for, in the revision `r`.
    pub fn place(&self) -> Result<PageTarget> {
        let revision = self.params.string("r")?;
        Ok(PageTarget { revision, ..self.place_of(self.address.clone()) })
    }

    pub fn place_of(&self, address: ProjectPath) -> PageTarget {
        PageTarget { base: self.view.base.clone(), address, revision: None }
    }

    /// The page that was asked for, with other parameters.
    pub fn link(&self, params: &Params) -> String {
        with_query(format!("{}{}", self.view.base, self.uri.path()), params)
    }
}

impl PageTarget {
    /// How a request to the service names it.
    pub fn file(&self) -> FileRef {
        self.address.at(self.revision.as_deref())
    }

    /// Whether its revision has it.
    pub fn exists(&self, service: &dyn Service) -> Result<bool> {
        let request = FollowRequest { from: self.file(), to: self.revision.clone(), lines: None };
        let followed = service.follow(&request)?;
        Ok(!followed.is_missing && followed.path == self.address.path)
    }

    /// The revision that searches from its page are limited to. Empty unless it has an indexed one.
    pub fn search_revision(&self, version: &Version) -> String {
        self.revision.as_ref().and(version.indexed_name.clone()).unwrap_or_default()
    }

    /// What a title says about its revision.
    pub fn title_suffix(&self) -> String {
        self.revision_label().map(|name| format!(" (revision {name})")).unwrap_or_default()
    }

    /// Another path of the same project and revision.
    pub fn at(&self, path: &[u8]) -> PageTarget {
        PageTarget { address: ProjectPath::new(&self.address.project, path), ..self.clone() }
    }

    /// Something in this folder.
    pub fn child(&self, name: &[u8]) -> PageTarget {
        PageTarget { address: address::child(&self.address, name), ..self.clone() }
    }

    /// The parent folder. That of a project is the project itself.
    pub fn parent(&self) -> PageTarget {
        self.at(&self.address.path[..self.address.path.rfind_byte(b'/').unwrap_or(0)])
    }

    pub fn in_commit(&self, commit: ObjectId) -> PageTarget {
        PageTarget { revision: Some(commit.to_string()), ..self.clone() }
    }

    pub fn in_default(&self) -> PageTarget {
        PageTarget { revision: None, ..self.clone() }
    }

    /// The last part of its path, or else its project.
    pub fn name(&self) -> String {
        if self.address.path.is_empty() {
            return self.address.project.clone();
        }
        let bytes = address::to_bytes(&self.address);
        bytes.rsplit_str("/").next().unwrap_or_default().to_str_lossy().into_owned()
    }

    /// Its revision, with the id of a commit shortened.
    pub fn revision_label(&self) -> Option<&str> {
        let is_id = |name: &str| name.len() >= 40 && ObjectId::parse(name).is_some();
        self.revision.as_deref().map(|name| if is_id(name) { &name[..8] } else { name })
    }

    /// Its page under a route such as `raw`.
    pub fn link(&self, route: &str) -> String {
        self.link_with(route, &Params::default())
    }

    pub fn link_with(&self, route: &str, params: &Params) -> String {
        self.url(route, "", params)
    }

    /// Its page under a route, with one more parameter.
    pub fn link_and(&self, route: &str, key: &str, value: &str) -> String {
        self.link_with(route, &Params::default().and(key, value))
    }

    /// Its listing, if it is a folder.
    pub fn listing(&self) -> String {
        self.listing_with(&Params::default())
    }

    pub fn listing_with(&self, params: &Params) -> String {
        self.url("xref", "/", params)
    }

    fn url(&self, route: &str, end: &str, params: &Params) -> String {
        let params = params.with("r", self.revision.as_deref().unwrap_or_default());
        with_query(format!("{}/{route}{}{end}", self.base, address::to_url(&self.address)), &params)
    }

    /// The breadcrumbs: a link to each ancestor folder, and then to itself.
    pub fn crumbs(&self) -> Vec<Link> {
        let path = &self.address.path;
        let ends = (!path.is_empty()).then_some(0).into_iter().chain(path.find_iter("/"));
        let folders = ends.map(|end| self.at(&path[..end]));
        let ancestors = folders.map(|folder| Link::new(folder.name(), folder.listing()));
        let label = if self.address.project.is_empty() { "Projects".into() } else { self.name() };
        ancestors.chain([Link { label, href: self.link("xref"), is_current: true }]).collect()
    }
}
