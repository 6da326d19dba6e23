//! Which gaps and projects affect a query. Its filters rule most of them out, so most answers need
//! no notice.

use bstr::ByteSlice;
use srcdex_api::{Caveats, Gap};
use srcdex_query::Occur;
use srcdex_reader::{Project, Result};
use srcdex_store::{Skip, SkipReason};
use srcdex_syntax::Language;

use super::Search;
use super::file_predicate::{FilePredicate, path_has};
use super::leaf::Leaf;
use super::tree::{Node, clauses_with};
use crate::names::may_hide_code;

/// A file or folder of which little but the name is known.
#[derive(Clone, Copy)]
struct UnreadPath<'a> {
    project_name: &'a str,
    /// None if it was never indexed.
    project: Option<Project<'a>>,
    /// A folder's ends in a slash, or is empty.
    path: &'a [u8],
    /// None for a folder.
    language: Option<Language>,
    /// Whether the question is about what the index holds of it, and not about what is missing.
    is_indexed: bool,
}

impl Search<'_> {
    /// How the query was read, and what is missing from the index that might have matched.
    pub fn caveats(&self) -> Result<Caveats> {
        let mut gaps = self.index.stale_caveats(|project_name| {
            let end = self.projects.partition_point(|tree| tree.name() <= project_name);
            let project =
                self.projects[..end].last().copied().filter(|tree| tree.name() == project_name);
            let whole =
                UnreadPath { project_name, project, path: b"", language: None, is_indexed: false };
            self.may_match(whole, &|_| None)
        });
        let mut skipped = Vec::new();
        for &project in &self.projects {
            let skips =
                project.gaps()?.into_iter().filter(|skip| self.is_affected_by(project, skip));
            skipped.extend(skips.map(|skip| srcdex_reader::gaps::skipped(project, skip)));
        }
        gaps.add_gaps(skipped.into_iter().chain(self.unanalysed()?));
        Ok(gaps.with_notices(self.tree.notices.iter().map(|notice| notice.to_string())))
    }

    /// False if the project of this name, in whichever index, cannot affect the answer.
    pub fn may_need_project(&self, project_name: &str) -> bool {
        let whole = UnreadPath {
            project_name,
            project: None,
            path: b"",
            language: None,
            is_indexed: false,
        };
        self.needs_all_projects || self.may_match(whole, &|_| None)
    }

    /// False if the filters rule out every file of `project`.
    pub(super) fn may_have_matches(&self, project: Project<'_>) -> bool {
        let project_name = project.name();
        let whole = UnreadPath {
            project_name,
            project: Some(project),
            path: b"",
            language: None,
            is_indexed: true,
        };
        self.may_match(whole, &|_| None)
    }

    fn is_affected_by(&self, project: Project<'_>, skip: &Skip) -> bool {
        let language = Language::detect(&skip.path, b"");
        let may_be_folder =
            skip.is_folder() || skip.reason == SkipReason::OutsideLink && language.is_prose();
        let leaves = &self.tree.leaves;
        // A skipped file's name is still indexed, unless the work tree lacks the file.
        let hides_names = may_be_folder || skip.reason == SkipReason::NotCheckedOut;
        let wants_text = self.about.is_some() || leaves.iter().any(|leaf| !leaf.is_about_code());
        if !(hides_names || wants_text || !leaves.is_empty() && may_hide_code(skip)) {
            return false;
        }
        let folder = [skip.path.trim_end_with(|c| c == '/'), b"/"].concat();
        let unread = UnreadPath {
            project_name: project.name(),
            project: Some(project),
            path: if may_be_folder { &folder } else { &skip.path },
            language: (!may_be_folder).then_some(language),
            is_indexed: false,
        };
        self.may_match(unread, &|_| None)
    }

    /// The files that have a name which `defs:` asks for, and whose analysis may have missed it.
    fn unanalysed(&self) -> Result<Vec<Gap>> {
        let mut gaps = Vec::new();
        if !self.tree.leaves.iter().any(Leaf::is_about_definitions) {
            return Ok(gaps);
        }
        let may_lack = |position: usize, leaf: usize, blob: u32| {
            let hits = &self.hits[position][leaf];
            let is_defined = self.tree.leaves[leaf].is_one_name() && hits.count(blob) > 0;
            self.tree.leaves[leaf].is_about_definitions() && hits.mentions(blob) && !is_defined
        };
        let mut blobs = Vec::new();
        for (position, segment) in self.index.segments().iter().enumerate() {
            let mut partial = segment.partly_analysed_blobs()?;
            let leaves = 0..self.hits[position].len();
            partial.retain(|&blob| leaves.clone().any(|leaf| may_lack(position, leaf, blob)));
            blobs.push(partial);
        }
        let projects = if blobs.iter().all(Vec::is_empty) { &[] } else { &self.projects[..] };
        for &project in projects {
            for number in self.index.files_of(project, |position| &blobs[position])?.ones() {
                let file = project.file(number)?;
                let Some(content) = self.index.content(file.id)? else { continue };
                let leaf_verdict = |leaf: usize| {
                    let has_hits = self.hits[content.position][leaf].count(content.number) > 0;
                    (!has_hits && !may_lack(content.position, leaf, content.number))
                        .then_some(false)
                };
                let unread = UnreadPath {
                    project_name: project.name(),
                    project: Some(project),
                    path: file.path,
                    language: Some(content.blob()?.language),
                    is_indexed: false,
                };
                if self.selected.covers(&project, number)? && self.may_match(unread, &leaf_verdict)
                {
                    gaps.extend(self.index.unanalysed(file)?);
                }
            }
        }
        Ok(gaps)
    }

    fn may_match(&self, unread: UnreadPath<'_>, leaf: &dyn Fn(usize) -> Option<bool>) -> bool {
        self.verdict(&self.tree.root, unread, leaf) != Some(false)
    }

    /// Whether `node` matches, in three-valued logic: `None` is unknown.
    fn verdict(
        &self,
        node: &Node,
        unread: UnreadPath<'_>,
        leaf: &dyn Fn(usize) -> Option<bool>,
    ) -> Option<bool> {
        match node {
            Node::List(nodes) => {
                let verdicts = |wanted: Occur| {
                    clauses_with(nodes, wanted).map(move |node| self.verdict(node, unread, leaf))
                };
                let is_selected = match nodes.iter().any(|(occur, _)| *occur == Occur::Must) {
                    true => not(any(verdicts(Occur::Must).map(not))),
                    false => any(verdicts(Occur::Should)),
                };
                not(any(verdicts(Occur::MustNot).chain([not(is_selected)])))
            }
            Node::FirstOf(nodes) => any(nodes.iter().map(|node| self.verdict(node, unread, leaf))),
            Node::Boost(node, _) => self.verdict(node, unread, leaf),
            Node::Leaf(number) => leaf(*number),
            Node::File(predicate) => self.file_verdict(predicate, unread),
            Node::Everything | Node::Ranker => Some(true),
        }
    }

    fn file_verdict(&self, predicate: &FilePredicate, unread: UnreadPath<'_>) -> Option<bool> {
        let UnreadPath { project_name, project, path, language, is_indexed } = unread;
        let is_file = language.is_some();
        match predicate {
            FilePredicate::History(predicate) if is_indexed => {
                self.history.rules_out(*predicate, project?).then_some(false)
            }
            // Asking these about each of thousands of projects would cost more than it saves.
            FilePredicate::Path { .. } | FilePredicate::Glob(_) | FilePredicate::Revision(_)
                if is_indexed =>
            {
                None
            }
            FilePredicate::Path { predicates, slop } => {
                let has = path_has(predicates, *slop, project_name, path, &mut Vec::new());
                (has || is_file).then_some(has)
            }
            FilePredicate::Glob(glob) if is_file => {
                Some(glob.matches(project_name, path, &mut Vec::new()))
            }
            FilePredicate::Glob(glob) => glob.matches_below(project_name, path),
            FilePredicate::PathRegex(pattern) => is_file.then(|| pattern.is_match(path)),
            FilePredicate::Language(wanted) => Some(wanted.includes(language?)),
            FilePredicate::Project(glob) => Some(glob.is_match(project_name)),
            FilePredicate::Group(glob) => {
                Some(project?.source().groups.iter().any(|group| glob.is_match(group)))
            }
            FilePredicate::Revision(pattern) => {
                self.selected.rules_out(*pattern, project?).then_some(false)
            }
            FilePredicate::Type(_) | FilePredicate::Date(_) | FilePredicate::History(_) => None,
        }
    }
}

fn not(verdict: Option<bool>) -> Option<bool> {
    verdict.map(|holds| !holds)
}

/// True if one is, false if all are, and else unknown.
fn any(verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(false);
    for verdict in verdicts {
        match verdict {
            Some(true) => return verdict,
            Some(false) => {}
            None => outcome = None,
        }
    }
    outcome
}
