//! Which symbol a page is about, and the links that lead on from it.

use srcdex_engine::view::Window;
use srcdex_engine::{File, Index, Project};
use srcdex_navigate::{Location, Navigator, Position, Target};

use crate::pages::PageRequest;
use crate::pages::frame::Frame;
use crate::pages::place::Place;
use crate::pages::version::Version;
use crate::{Address, Error, Params, Result};

/// `name`, and perhaps the position `at` which it stands in the address's file.
pub struct SymbolQuery<'a> {
    pub ask: &'a PageRequest,
    pub place: Place,
    pub name: String,
    pub target: Target<'a>,
    /// It looks names up in every project, or in the one revision.
    pub navigator: Navigator<'a>,
    /// Why the position was not used.
    pub notice: Option<String>,
    /// That of the address, unless it is the root.
    project: Option<Project<'a>>,
}

impl<'a> SymbolQuery<'a> {
    pub fn new(request: &'a PageRequest, index: &'a Index) -> Result<SymbolQuery<'a>> {
        let place = request.place()?;
        let name = request.params.any_of(&["name"])?;
        let at = request.params.text("at")?.map(parse_position).transpose()?;
        let is_anywhere =
            place.address.project.is_empty() && at.is_none() && place.revision.is_none();
        let project = match (!is_anywhere).then(|| Version::of(index, &place)).transpose()? {
            Some(Version::Indexed(project)) => Some(project),
            Some(Version::Past(_)) => {
                return Err(Error::not_found("that revision is not indexed, so it has no symbols"));
            }
            None => None,
        };
        let mut target = Target::Name(name.clone());
        let mut notice = None;
        if let Some((project, (line, column))) = project.zip(at) {
            let crate::Target::File(file) = place.address.within(project)? else {
                return Err(Error::not_found(format!("{} is a folder, not a file", place.address)));
            };
            if name.is_empty() || stands_at(index, file, (line, column), &name)? {
                target =
                    Target::Position(Position { project, path: file.path.into(), line, column });
            } else {
                notice = Some(format!(
                    "The file has changed: line {line} no longer has “{name}” there. \
                     This goes by the name alone."
                ));
            }
        } else if name.is_empty() {
            return Err(crate::params::missing("name"));
        }
        let projects: Vec<_> = match project.filter(|_| place.revision.is_some()) {
            Some(revision) => vec![revision],
            None => index.projects().collect(),
        };
        let navigator = Navigator::new(index).within(projects);
        Ok(SymbolQuery { ask: request, place, name, target, navigator, notice, project })
    }

    pub fn frame(&self, title: String) -> Frame {
        let Some(project) = self.project else { return Frame::new(&self.ask.view, title) };
        Frame::within(&self.ask.view, title, Version::Indexed(project), &self.place.parent())
    }

    /// Another page about the same.
    pub fn link(&self, route: &str) -> String {
        self.place.link_with(route, &self.params(route))
    }

    /// The parameters of that page. A tab lists a definition, rather than jump to it.
    pub fn params(&self, route: &str) -> Params {
        let at = self.ask.params.bytes("at").unwrap_or_default();
        let params = Params::default().and("name", &self.name).and("at", at);
        params.and("xrd", if route == "definition" { "1" } else { "" })
    }

    /// The page about the symbol at `location`.
    pub fn link_about(&self, location: &Location<'_>, route: &str) -> String {
        let position = &location.position;
        let name = location.text.get(location.mark.clone());
        let at = format!("{}:{}", position.line, position.column);
        let params = Params::default().and("name", name.unwrap_or_default()).and("at", at);
        self.place_of(location).link_with(route, &params)
    }

    pub fn place_of(&self, Location { position, .. }: &Location<'_>) -> Place {
        Place {
            address: Address::new(position.project.name(), &position.path),
            ..self.place.clone()
        }
    }

    /// The line itself. In a long file, the server has to know it too.
    pub fn href(&self, location: &Location<'_>) -> String {
        let line = location.position.line.to_string();
        format!("{}#{line}", self.place_of(location).link_and("xref", "fi", &line))
    }
}

fn parse_position(text: &str) -> Result<(usize, usize)> {
    let number =
        |text: &str| text.parse::<u32>().ok().filter(|&own| own > 0).map(|own| own as usize);
    let both = text.split_once(':').and_then(|(line, column)| number(line).zip(number(column)));
    both.ok_or_else(|| {
        Error::bad_request(format!("`at` must be a line and a column, as in 12:5, not `{text}`"))
    })
}

/// A link outlives the text that it was made for, and must not come to mean another name.
fn stands_at(
    index: &Index,
    file: File<'_>,
    (line, column): (usize, usize),
    name: &str,
) -> Result<bool> {
    let view = index.view(file.id, &Window { lines: line..line + 1, whole_up_to: (0, 0) })?;
    let Some((view, line)) = view.as_ref().and_then(|view| Some((view, view.lines.first()?)))
    else {
        return Ok(false);
    };
    let text = String::from_utf8_lossy(&view.text[line.text.clone()]);
    let Some((start, _)) = text.char_indices().nth(column - 1) else { return Ok(false) };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let goes_on = |rest: &str| name.ends_with(is_word) && rest.starts_with(is_word);
    Ok(text[start..].strip_prefix(name).is_some_and(|rest| !goes_on(rest)))
}
