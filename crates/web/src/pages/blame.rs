//! The column that says which commit each line comes from.

use std::collections::HashMap;

use srcdex_api::Service;
use srcdex_api::files::FileView;
use srcdex_api::history::{Blame, BlameLine, BlameRequest, Version};

use super::failure::sentence;
use super::html::Markup;
use super::place::PageTarget;
use super::units::LocalTime;
use crate::{Params, Result};

/// How many shades tell new commits from old ones.
const AGES: usize = 5;

pub struct Gutter {
    blame: Blame,
    /// By the positions of a commit and of the file's path in it.
    cells: HashMap<(usize, usize), Cell>,
}

struct Cell {
    /// The HTML that follows the value of `class`.
    content: Markup,
    /// The link to the blame before the commit, up to the number of its line.
    step_back: Option<Markup>,
}

impl Gutter {
    /// For the lines of `view`.
    pub fn new(
        service: &dyn Service,
        version: &Version,
        place: &PageTarget,
        view: &FileView,
    ) -> Result<Gutter> {
        let ends = if view.is_whole() { None } else { view.lines.first().zip(view.lines.last()) };
        let lines = ends.map(|(first, last)| first.feed_number..=last.feed_number);
        // A branch may have moved since it was indexed, so it is named by the commit that is shown.
        let commit = if place.revision.is_some() { version.commit } else { None };
        let file = commit.map_or_else(|| place.file(), |commit| place.in_commit(commit).file());
        let blame = service.blame(&BlameRequest { file, lines })?;
        let mut cells = HashMap::new();
        for line in &blame.lines {
            let Some(rank) = line.commit else { continue };
            let cell = || Cell::new(&blame, line, rank, place);
            cells.entry((rank, line.original_path)).or_insert_with(cell);
        }
        Ok(Gutter { cells, blame })
    }

    pub fn notices(&self) -> Vec<String> {
        self.blame.caveats.notices.iter().map(|notice| sentence(notice)).collect()
    }

    /// The cell of a line, as git numbers them.
    pub fn push(&self, out: &mut Markup, line: usize) {
        let lines = &self.blame.lines;
        let position = lines.first().map_or(0, |first| line.saturating_sub(first.line));
        let commit_at = |position: usize| lines.get(position).map(|line| line.commit);
        let starts_run = position == 0 || commit_at(position - 1) != commit_at(position);
        out.raw(if starts_run { "<span class=\"blame first" } else { "<span class=\"blame" });
        let line = lines.get(position);
        let cell = line.and_then(|line| self.cells.get(&(line.commit?, line.original_path)));
        let Some((line, cell)) = line.zip(cell) else {
            out.raw("\"><a class=\"r\"></a><span>Not committed</span></span>");
            return;
        };
        out.append(&cell.content);
        if let Some(link) = &cell.step_back {
            out.append(link).number(line.original_line).raw("\"></a>");
        }
        out.raw("</span>");
    }
}

impl Cell {
    fn new(blame: &Blame, line: &BlameLine, rank: usize, place: &PageTarget) -> Cell {
        let commit = &blame.commits[rank];
        let path = blame.paths[line.original_path].as_ref();
        let then = path.map_or(place.clone(), |path| place.at(path)).in_commit(commit.id);
        let id = commit.id.short();
        let author = &commit.author;
        let when = LocalTime::of(author);
        let title = format!(
            "changeset: {id}\nsummary: {}\nuser: {}\ndate: {when}",
            commit.summary,
            author.person()
        );
        let mut content = Markup::default();
        content.raw("\" data-age=\"").number(rank * AGES / blame.commits.len());
        content.raw("\"><a class=\"r\" title=\"").text(&title).raw("\" href=\"");
        content.text(&then.link("commit")).raw("\">").text(&id);
        content.raw("</a><span class=\"a\">").text(&author.name).raw("</span>").append(&when.day());
        let step_back = path.and(line.previous).map(|previous| {
            let params = Params::default().and("to", previous.to_string()).and("a", "true");
            let mut link = Markup::default();
            link.raw(
                "<a class=\"before\" rel=\"nofollow\" title=\"Blame before this commit\" href=\"",
            );
            link.text(&then.link_with("switch", &params)).raw("&amp;fi=");
            link
        });
        Cell { content, step_back }
    }
}
