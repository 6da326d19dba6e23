//! The column that says which commit each line comes from.

use srcdex_api::Service;
use srcdex_api::files::FileView;
use srcdex_api::history::{Blame, BlameRequest, Version};

use super::failure::sentence;
use super::html::Markup;
use super::place::PageTarget;
use super::units::LocalTime;
use crate::Result;

/// How many shades tell new commits from old ones.
const AGES: usize = 5;

pub struct Gutter {
    blame: Blame,
    /// For each commit, the HTML of its cell that follows the value of `class`.
    cells: Vec<Markup>,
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
        let cells = blame.commits.iter().enumerate().map(|(rank, commit)| {
            let id = commit.id.short();
            let author = &commit.author;
            let when = LocalTime::of(&commit.author);
            let title = format!(
                "changeset: {id}\nsummary: {}\nuser: {} <{}>\ndate: {when}",
                commit.summary, author.name, author.email
            );
            let mut cell = Markup::default();
            cell.raw("\" data-age=\"").number(rank * AGES / blame.commits.len());
            cell.raw("\"><a class=\"r\" title=\"").text(&title).raw("\" href=\"");
            cell.text(&place.in_commit(commit.id).link("commit")).raw("\">").text(&id);
            cell.raw("</a><span class=\"a\">")
                .text(&author.name)
                .raw("</span>")
                .append(&when.day());
            cell
        });
        Ok(Gutter { cells: cells.collect(), blame })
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
        match commit_at(position).flatten().and_then(|commit| self.cells.get(commit)) {
            Some(cell) => out.append(cell),
            None => out.raw("\"><a class=\"r\"></a><span>Not committed</span>"),
        };
        out.raw("</span>");
    }
}
