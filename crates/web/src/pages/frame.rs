//! What surrounds every page, and the toolbar of those about a file or folder.

use std::sync::Arc;

use bstr::ByteSlice;
use srcdex_api::history::Version;
use srcdex_api::status::ProjectInfo;
use srcdex_api::{Caveats, Gap, GapKind, Scope, Service};

use super::assets;
use super::place::{Link, PageTarget};
use crate::access::Visitor;
use crate::messages::{MAIN_TAG, Message, extend_unique};
use crate::{Base, Params, Result, View};

/// The release of OpenGrok whose pages clients may take these for.
const OPENGROK_VERSION: &str = "1.14.15";
/// How many revisions the switcher lists before a script has fetched them all.
const INITIAL_REVISIONS: usize = 20;

/// For `templates/frame.html`.
#[derive(Default)]
pub struct Frame {
    pub base: Base,
    pub visitor: Arc<Visitor>,
    pub title: String,
    pub announcements: Vec<Message>,
    /// Says that what the page shows is not up to date.
    pub stale_notice: Option<String>,
    /// What the search box and the file finder are limited to. Empty stands for all.
    pub project: String,
    pub revision: String,
    /// The page's revision, if that cannot be searched.
    pub unindexed_revision: String,
    /// The search box offers to limit the search to it.
    pub folder: String,
    /// Whether the project is a fork or archived.
    pub marks: Vec<&'static str>,
    pub forge_files_url: Option<String>,
    /// The text in the search box.
    pub query: String,
    /// The other parameters of a search that has failed.
    pub filters: Vec<(&'static str, String)>,
}

impl Frame {
    pub fn new(view: &View, title: impl Into<String>) -> Frame {
        let mut announcements = view.site.messages.tagged(MAIN_TAG);
        announcements.retain(|_| view.visitor.grant.is_some());
        Frame {
            base: view.base.clone(),
            visitor: Arc::clone(&view.visitor),
            title: title.into(),
            announcements,
            ..Frame::default()
        }
    }

    /// For a page about something in `folder`.
    pub fn within(
        view: &View,
        service: &dyn Service,
        title: String,
        folder: &PageTarget,
    ) -> Result<Frame> {
        let mut frame = Frame::new(view, title);
        let projects = service.projects(&Scope::project(&folder.address.project))?.projects;
        frame.announce(view, &projects);
        if let Some(project) = projects.into_iter().next() {
            frame.marks = project.marks();
            frame.forge_files_url = project.forge.map(|forge| forge.files_url);
        }
        frame.project = folder.address.project.clone();
        frame.folder = folder.address.path.to_str_lossy().into_owned();
        if let Some(name) = &folder.revision {
            // A folder above a file's repository may not know the revision.
            let indexed =
                service.version(&folder.file()).ok().and_then(|version| version.indexed_name);
            match indexed {
                Some(indexed) => frame.revision = indexed,
                None => frame.unindexed_revision.clone_from(name),
            }
        }
        Ok(frame)
    }

    /// For a page about one project that has no other notice of gaps.
    pub fn warn_if_stale(&mut self, caveats: &Caveats) {
        let gap = caveats.gaps.iter().find(|gap| gap.kind == GapKind::Stale);
        self.stale_notice = gap.map(|Gap { project, reason, .. }| {
            format!("Project {project} is not up to date: {reason}")
        });
    }

    /// Adds the messages about some projects and their groups.
    pub fn announce(&mut self, view: &View, projects: &[ProjectInfo]) {
        for project in projects {
            extend_unique(&mut self.announcements, view.site.messages.about(project));
        }
    }

    /// The page of `place` on its project's forge.
    pub fn forge_link(&self, place: &PageTarget, version: &Version) -> Option<String> {
        let path = crate::address::encode(&place.address.path);
        Some(format!("{}/{}/{path}", self.forge_files_url.as_ref()?, version.commit?))
    }

    pub fn asset(&self, name: &str) -> String {
        format!("{}/assets/{}/{name}", self.base, *assets::VERSION)
    }

    /// The URL of a search of its project and revision, without a query.
    pub fn search(&self) -> String {
        let params = Params::default().and("project", &self.project).and("rev", &self.revision);
        let params = params.and("unindexed", &self.unindexed_revision);
        format!("{}/search?{}", self.base, params.and("xrd", "1"))
    }

    /// The URL of a search of all projects for `query`.
    pub fn search_for(&self, query: &str) -> String {
        format!("{}/search?{}", self.base, Params::default().and("full", query).and("read", "auto"))
    }

    pub fn generator(&self) -> String {
        format!("{{OpenGrok {OPENGROK_VERSION} (srcdex {})", env!("CARGO_PKG_VERSION"))
    }
}

/// For `templates/switcher.html`: the menu that leads to another revision of a file or folder.
pub struct Switcher {
    pub label: String,
    /// Where a typed name goes.
    pub action: String,
    /// The other parameters of that request.
    pub hidden: Vec<(&'static str, String)>,
    /// Where the whole list comes from.
    pub source: String,
    pub links: Vec<Link>,
}

impl Switcher {
    /// None without history. Its links have the parameters `kept`.
    pub fn new(
        service: &dyn Service,
        place: &PageTarget,
        version: &Version,
        kept: &Params,
    ) -> Result<Option<Switcher>> {
        let names = service.revision_names(&Scope::project(&place.address.project))?;
        if names.is_empty() && !version.has_history {
            return Ok(None);
        }
        let names = [None]
            .into_iter()
            .chain(names.iter().take(INITIAL_REVISIONS).map(|name| Some(&name[..])));
        let mut hidden = Vec::from_iter(place.revision.clone().map(|name| ("r", name)));
        for key in ["a", "v"] {
            hidden.extend(kept.string(key)?.map(|value| (key, value)));
        }
        Ok(Some(Switcher {
            label: place.revision_label().unwrap_or(Switcher::DEFAULT).to_owned(),
            action: place.in_default().link("switch"),
            hidden,
            source: place.link_and("history", "part", "revisions"),
            links: names.map(|name| Switcher::link(place, name, kept)).collect(),
        }))
    }

    const DEFAULT: &str = "Latest";

    pub fn link(place: &PageTarget, name: Option<&str>, kept: &Params) -> Link {
        let href = place.link_with("switch", &kept.with("to", name.unwrap_or_default()));
        Link::new(name.unwrap_or(Switcher::DEFAULT), href)
            .current_if(name == place.revision.as_deref())
    }
}
