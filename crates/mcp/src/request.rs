//! What a tool is given, and the ways from its `path` and `rev` to the index.

use bstr::ByteSlice;
use srcdex_engine::view::{FileView, Window};
use srcdex_engine::{File, Gap, Gaps, Index, Project};

use crate::arguments::Arguments;
use crate::page::remark;
use crate::{Failure, Paths, Place, Result, fail};

/// How many paths or revisions an error offers instead.
const MAX_SUGGESTIONS: usize = 5;

pub struct Request<'a> {
    pub index: &'a Index,
    pub paths: &'a dyn Paths,
    pub arguments: &'a Arguments,
}

impl<'a> Request<'a> {
    /// The projects that have the revision `rev`, as they are there; without it, all.
    pub fn projects(&self) -> Result<Vec<Project<'a>>> {
        let all = self.index.projects().map(|project| (project, Vec::new()));
        Ok(self.at_revision(all.collect())?.into_iter().map(|(project, _)| project).collect())
    }

    fn at_revision(&self, places: Vec<Place<'a>>) -> Result<Vec<Place<'a>>> {
        let Some(name) = self.arguments.text("rev") else { return Ok(places) };
        let mut found = Vec::new();
        let mut known = Vec::new();
        for (project, path) in places {
            found.extend(project.at(name)?.map(|project| (project, path)));
            known.extend(project.revisions()?.iter().rev().map(|own| &own.name[..]));
        }
        if found.is_empty() {
            let others = match &known[..known.len().min(MAX_SUGGESTIONS)] {
                [] => "none is".to_owned(),
                some => format!("some that are: {}", some.join(", ")),
            };
            fail!(
                "the revision `{name}` is not indexed ({others}); leave `rev` out, or use `read` \
                 with a path, `log` or `blame`, which take any commit"
            );
        }
        Ok(found)
    }

    /// What a path would be, in the working tree. It need not exist.
    pub fn past_places(&self, typed: &str) -> Result<Vec<Place<'a>>> {
        let places = self.paths.locate(typed);
        if places.is_empty() { Err(self.missing(typed)?) } else { Ok(places) }
    }

    /// The indexed files and folders that `typed` stands for; without it, every project.
    pub fn places(&self, typed: Option<&str>) -> Result<Vec<Place<'a>>> {
        let Some(typed) = typed else {
            return Ok(self.projects()?.into_iter().map(|own| (own, Vec::new())).collect());
        };
        let places = self.at_revision(self.past_places(typed)?)?;
        for (project, path) in &places {
            if let Some(target) = project.follow_links(path)? {
                return Ok(vec![(*project, target)]);
            }
            if project.find(path)?.is_some() || project.has_folder(path)? {
                return Ok(places);
            }
            if let Some(skip) = project.skip_covering(path)? {
                fail!("{typed} is not indexed ({skip}); no tool here can read it");
            }
        }
        Err(self.missing(typed)?)
    }

    pub fn file(&self, typed: &str) -> Result<File<'a>> {
        for (project, path) in self.places(Some(typed))? {
            if let Some(file) = project.find(&path)? {
                return Ok(file);
            }
        }
        fail!("{typed} is a folder; name a file in it, which `outline` lists")
    }

    /// The lines of a file from `first` to `last`.
    pub fn lines(&self, file: File<'_>, first: usize, last: usize) -> Result<FileView> {
        let window = Window { lines: first..last + 1, whole_up_to: (0, 0) };
        if let Some(view) = self.index.view(file.id, &window)? {
            return Ok(view);
        }
        let reason = file.project.skip_covering(file.path)?.map(|skip| format!(" ({skip})"));
        let path = self.show(file);
        let reason = reason.unwrap_or_default();
        fail!("the index has no text of {path}{reason}; no tool here can read it")
    }

    pub fn show(&self, file: File<'_>) -> String {
        self.paths.show(file.project, file.path)
    }

    /// Offers the files whose names are like that of `typed`.
    fn missing(&self, typed: &str) -> Result<Failure> {
        let name = typed.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let projects = self.projects().unwrap_or_else(|_| self.index.projects().collect());
        let found = self.index.find_paths(&projects, name, MAX_SUGGESTIONS)?;
        let similar: Vec<_> = found.best.iter().map(|own| self.show(own.file)).collect();
        let absence = match &similar[..] {
            [] => format!("the index has no {typed}; `outline` without a path lists what it has"),
            _ => format!("the index has no {typed}; similar paths: {}", similar.join(", ")),
        };
        let places = self.paths.locate(typed);
        let may_have_it = |name: &str| {
            places.is_empty() || places.iter().any(|(project, _)| project.name() == name)
        };
        let gaps = self.gaps(&self.index.stale_gaps(may_have_it));
        Ok(Failure(format!("{absence}\n{gaps}").trim_end().to_owned()))
    }

    /// A remark on what an answer may lack, if anything.
    pub fn gaps(&self, gaps: &Gaps) -> String {
        let show = |gap: &Gap| {
            let project = self.index.projects().find(|project| project.name() == gap.project);
            project.map_or(gap.project.clone(), |project| self.paths.show(project, &gap.path))
        };
        gaps.summary(show).map(remark).unwrap_or_default()
    }

    /// The argument `path`, and the line and column that follow it as in `a.c:12:5`, if any do.
    pub fn path_and_position(&self) -> Option<(&'a str, Vec<usize>)> {
        let mut path = self.arguments.text("path")?;
        let mut numbers = Vec::new();
        while numbers.len() < 2
            && let Some((start, Ok(number @ 1..))) =
                path.rsplit_once(':').map(|(start, end)| (start, end.parse::<u32>()))
            && self.places(Some(path)).is_err()
        {
            path = start;
            numbers.insert(0, number as usize);
        }
        Some((path, numbers))
    }
}

/// The text of each line of a view, after its number.
pub fn numbered(view: &FileView) -> impl Iterator<Item = (usize, std::borrow::Cow<'_, str>)> {
    view.lines.iter().map(|line| (line.number, view.text[line.text.clone()].to_str_lossy()))
}
