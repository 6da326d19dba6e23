//! Which symbol a page is about, and the links that lead on from it.

use srcdex_api::files::{ReadRequest, Window};
use srcdex_api::history::FollowRequest;
use srcdex_api::navigation::{Location, Position, Question, Target};
use srcdex_api::{Scope, Service};

use crate::pages::PageRequest;
use crate::pages::frame::Frame;
use crate::pages::note::Note;
use crate::pages::place::PageTarget;
use crate::params::{invalid, missing};
use crate::search::{parse_scope, parse_use_filter};
use crate::{Params, Result};

/// The most that `n` may ask for.
pub const MAX_ANSWERS: usize = 20_000;

/// A name further right may be off the screen, so its link marks it.
const MAX_VISIBLE_COLUMN: usize = 80;

/// `name`, and perhaps the position `at` which it occurs in the address's file.
pub struct SymbolQuery<'a> {
    pub request: &'a PageRequest,
    pub service: &'a dyn Service,
    pub place: PageTarget,
    pub name: String,
    /// It looks names up in the projects and groups of the address, or in the one revision.
    pub question: Question,
    /// What the page must say, such as why the position was not used.
    pub notices: Vec<String>,
    /// Whether the name was given with a position that could not be used.
    pub has_lost_position: bool,
    /// Whether the revision is not indexed, so that the latest one answers.
    is_stand_in: bool,
}

impl<'a> SymbolQuery<'a> {
    pub fn new(
        request: &'a PageRequest,
        service: &'a dyn Service,
        default_limit: usize,
    ) -> Result<Self> {
        let place = request.place()?;
        let name = request.params.any_of(&["name"])?;
        let mut target = Target::Name(name.clone());
        let mut notices = Vec::new();
        let is_stand_in = place.revision.is_some() && !service.version(&place.file())?.is_indexed;
        if is_stand_in
            && service.version(&place.in_default().file())?.commit
                != service.version(&place.file())?.commit
        {
            let revision = place.revision_label().unwrap_or_default();
            notices.push(format!(
                "Revision {revision} is not indexed, so this is from the latest one."
            ));
        }
        let mut has_lost_position = false;
        if let Some((line, column)) = request.params.text("at")?.map(parse_position).transpose()? {
            let position = Position { file: place.address.clone(), line, column };
            let position =
                if is_stand_in { in_latest(service, &place, position)? } else { Some(position) };
            let revision = place.revision.as_deref().filter(|_| !is_stand_in);
            match position.filter(|_| request.note != Some(Note::Changed)) {
                Some(position)
                    if name.is_empty() || stands_at(service, &position, revision, &name)? =>
                {
                    target = Target::Position(position);
                }
                _ => {
                    has_lost_position = true;
                    notices.push(format!(
                        "The file has changed: line {line} no longer has “{name}” there. \
                         This goes by the name alone."
                    ));
                }
            }
        } else if name.is_empty() {
            return Err(missing("name"));
        }
        let scope = match place.revision.clone() {
            Some(_) if is_stand_in => Scope::project(&place.address.project),
            None => Scope { revision: None, ..parse_scope(&request.params)? },
            revision => Scope { revision, ..Scope::project(&place.address.project) },
        };
        let limit = request.params.number("n", 1..=MAX_ANSWERS)?.unwrap_or(default_limit);
        let uses = parse_use_filter(&request.view, &request.params)?;
        let question = Question { uses, ..Question::new(target, scope, limit) };
        Ok(SymbolQuery {
            request,
            service,
            place,
            name,
            question,
            notices,
            has_lost_position,
            is_stand_in,
        })
    }

    pub fn frame(&self, title: String) -> Result<Frame> {
        let SymbolQuery { request, service, place, .. } = self;
        if place.address.project.is_empty() {
            return Ok(Frame::new(&request.view, title));
        }
        Frame::within(&request.view, *service, title, &place.parent())
    }

    /// Another page about the same symbol.
    pub fn link(&self, route: &str) -> String {
        self.place.link_with(route, &self.params(route))
    }

    /// The parameters of that page. A tab lists a definition, rather than jump to it.
    pub fn params(&self, route: &str) -> Params {
        let at =
            self.request.params.bytes("at").filter(|_| !self.has_lost_position).unwrap_or_default();
        let params = Params::default().and("name", &self.name).and("at", at);
        let params =
            params.and_those_of(&self.request.params, &["project", "group", "under", "tests"]);
        params.and("xrd", if route == "definition" { "1" } else { "" })
    }

    /// The page about the symbol at `location`.
    pub fn link_about(&self, location: &Location, route: &str) -> String {
        let position = &location.position;
        let name = location.text.get(location.mark.clone());
        let at = format!("{}:{}", position.line, position.column);
        let params = Params::default().and("name", name.unwrap_or_default()).and("at", at);
        self.place_of(location).link_with(route, &params)
    }

    pub fn place_of(&self, Location { position, .. }: &Location) -> PageTarget {
        let revision = self.question.scope.revision.clone();
        PageTarget { address: position.file.clone(), revision, ..self.place.clone() }
    }

    /// The link to the line. `fi` tells the server which part of a paged file to send.
    pub fn href(&self, location: &Location) -> String {
        let Position { line, column, .. } = location.position;
        let mut params = Params::default();
        if column > MAX_VISIBLE_COLUMN {
            params =
                params.and("mark", location.text.get(location.mark.clone()).unwrap_or_default());
        }
        params = params.and("fi", line.to_string());
        match self.is_stand_in {
            true => self.file_link(location, params),
            false => format!("{}#{line}", self.file_link(location, params)),
        }
    }

    /// The link to the file, which leads back to the revision that was asked about.
    pub fn file_link(&self, location: &Location, params: Params) -> String {
        let place = self.place_of(location);
        match self.place.revision.as_ref().filter(|_| self.is_stand_in) {
            Some(revision) => place.link_with("switch", &params.and("to", revision)),
            None => place.link_with("xref", &params),
        }
    }
}

/// The same position in the latest revision, if that still has its line.
fn in_latest(
    service: &dyn Service,
    place: &PageTarget,
    position: Position,
) -> Result<Option<Position>> {
    let lines = Some(position.line..=position.line);
    let followed = service.follow(&FollowRequest { from: place.file(), to: None, lines })?;
    let file = place.at(&followed.path).address;
    let lines = followed.lines.filter(|_| followed.are_lines_unchanged);
    Ok(lines.map(|lines| Position { file, line: *lines.start(), ..position }))
}

fn parse_position(text: &str) -> Result<(usize, usize)> {
    let number = |text: &str| text.parse::<u32>().ok().filter(|&n| n > 0).map(|n| n as usize);
    let both = text.split_once(':').and_then(|(line, column)| number(line).zip(number(column)));
    both.ok_or_else(|| invalid("at", "a line and a column, as in 12:5", text))
}

/// A link outlives the text that it was made for, and must not come to mean another name.
fn stands_at(
    service: &dyn Service,
    position: &Position,
    revision: Option<&str>,
    name: &str,
) -> Result<bool> {
    let Position { line, column, .. } = *position;
    let request =
        ReadRequest { file: position.file.at(revision), window: Window::of(line..line + 1) };
    let Some(view) = service.read(&request)?.view else { return Ok(false) };
    let text = view.lines.first().map(|line| view.line_text(line)).unwrap_or_default();
    let Some((start, _)) = text.char_indices().nth(column - 1) else { return Ok(false) };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let continues_word = |after: &str| name.ends_with(is_word) && after.starts_with(is_word);
    Ok(text[start..].strip_prefix(name).is_some_and(|after| !continues_word(after)))
}
