//! What surrounds every page, and the toolbar of those about a file or folder.

use std::sync::Arc;

use bstr::ByteSlice;
use srcdex_engine::{Failure, Index, Project};

use super::assets;
use super::place::{Link, Place};
use super::version::{Version, has_history, indexed_revisions};
use crate::access::Visitor;
use crate::messages::{MAIN_TAG, Message};
use crate::{Base, Params, Result, View};

/// The release of OpenGrok whose pages clients may take these for.
const OPENGROK_VERSION: &str = "1.14.15";
/// How many revisions the switcher lists before a script has fetched them all.
const INITIAL_REVISIONS: usize = 20;

/// For `templates/frame.html`.
pub struct Frame {
    pub base: Base,
    pub visitor: Arc<Visitor>,
    pub title: String,
    pub announcements: Vec<Message>,
    /// Says that the page's project is not up to date, if it is not.
    pub staleness: Option<String>,
    /// What the search box and the file finder are limited to. Empty stands for all.
    pub project: String,
    pub revision: String,
    /// What the box can be limited to as well.
    pub folder: String,
}

impl Frame {
    pub fn new(view: &View, title: impl Into<String>) -> Frame {
        Frame {
            base: view.base.clone(),
            visitor: Arc::clone(&view.visitor),
            title: title.into(),
            announcements: view.messages(MAIN_TAG),
            staleness: None,
            project: String::new(),
            revision: String::new(),
            folder: String::new(),
        }
    }

    /// For a page about something in `folder`.
    pub fn within(view: &View, title: String, version: Version<'_>, folder: &Place) -> Frame {
        let mut frame = Frame::new(view, title);
        frame.announce(view, version.project());
        frame.project = folder.address.project.clone();
        frame.folder = folder.address.path.to_str_lossy().into_owned();
        if let (Version::Indexed(project), Some(_)) = (version, &folder.revision)
            && let Ok(Some(revision)) = project.revision()
        {
            frame.revision = revision.name.clone();
        }
        frame
    }

    /// For a page that shows what the index holds, and has no other notice of gaps.
    pub fn with_staleness(self, view: &View) -> Frame {
        let failure = view.failures().into_iter().find(|failure| failure.project == self.project);
        let staleness = failure.map(|Failure { project, reason }| {
            format!("Project {project} is not up to date: {reason}")
        });
        Frame { staleness, ..self }
    }

    /// Adds the messages for a project and its groups.
    pub fn announce(&mut self, view: &View, project: Project<'_>) {
        // A group inside another also goes by its own name alone.
        let groups = project.groups().iter();
        let groups = groups.flat_map(|path| [Some(&path[..]), path.rsplit('/').next()]).flatten();
        let tags = [project.name()].into_iter().chain(groups);
        for message in tags.flat_map(|tag| view.messages(tag)) {
            if self.announcements.iter().all(|own| own.text != message.text) {
                self.announcements.push(message);
            }
        }
    }

    pub fn asset(&self, name: &str) -> String {
        format!("{}/assets/{}/{name}", self.base, *assets::VERSION)
    }

    /// A search of its project and revision, as yet for nothing.
    pub fn search(&self) -> String {
        let params = Params::default().and("project", &self.project).and("rev", &self.revision);
        format!("{}/search?{}", self.base, params.and("xrd", "1"))
    }

    pub fn generator(&self) -> String {
        format!("{{OpenGrok {OPENGROK_VERSION} (srcdex {})", env!("CARGO_PKG_VERSION"))
    }
}

/// For `templates/switcher.html`: the ways to another revision of a file or folder.
pub struct Switcher {
    pub label: String,
    /// Where a typed name goes.
    pub action: String,
    /// Where the whole list comes from.
    pub source: String,
    pub links: Vec<Link>,
}

impl Switcher {
    /// None without history.
    pub fn new(index: &Index, project: Project<'_>, place: &Place) -> Result<Option<Switcher>> {
        let names = indexed_revisions(project)?;
        if names.is_empty() && !has_history(index, project, &place.address.path)? {
            return Ok(None);
        }
        let names = [None].into_iter().chain(names.into_iter().take(INITIAL_REVISIONS).map(Some));
        Ok(Some(Switcher {
            label: place.revision_label().unwrap_or(Switcher::DEFAULT).to_owned(),
            action: place.in_default().link("xref"),
            source: place.link_and("history", "part", "revisions"),
            links: names.map(|name| Switcher::link(place, name)).collect(),
        }))
    }

    const DEFAULT: &str = "Latest";

    pub fn link(place: &Place, name: Option<&str>) -> Link {
        let there = Place { revision: name.map(str::to_owned), ..place.clone() };
        Link {
            label: name.unwrap_or(Switcher::DEFAULT).to_owned(),
            href: there.link("xref"),
            is_current: there.revision == place.revision,
        }
    }
}
