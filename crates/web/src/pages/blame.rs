//! The column that says which commit each line comes from.

use srcdex_engine::Index;
use srcdex_engine::history::{BlameQuery, FileBlame};
use srcdex_engine::view::FileView;

use super::failure::sentence;
use super::html::Markup;
use super::place::Place;
use super::units::LocalTime;
use super::version::Version;
use crate::Result;

/// How many shades tell new commits from old ones.
const AGES: usize = 5;

pub struct Gutter {
    blame: FileBlame,
    /// For each commit: the cell, from the end of its class.
    cells: Vec<Markup>,
}

impl Gutter {
    /// For the lines of `view`.
    pub fn new(
        index: &Index,
        version: Version<'_>,
        place: &Place,
        view: &FileView,
    ) -> Result<Gutter> {
        let project = version.project();
        let ends = view.lines.first().zip(view.lines.last()).filter(|_| !view.is_whole());
        let lines = ends.map(|(first, last)| first.feed_number..=last.feed_number);
        // A view of an indexed revision knows its commit, wherever its branch is now.
        let is_indexed = project.revision()?.is_some() && matches!(version, Version::Indexed(_));
        let query =
            BlameQuery { revision: place.revision.as_deref().filter(|_| !is_indexed), lines };
        let blame = index.blame(project, &place.address.path, &query)?;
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

    /// What the reader should know of it.
    pub fn notices(&self) -> Vec<String> {
        self.blame.notices().iter().map(|notice| sentence(notice)).collect()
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
