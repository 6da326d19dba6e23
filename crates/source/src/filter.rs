//! Decides which paths of a folder belong to its project. Listing and watching share this.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use srcdex_store::{Selection, Skip, SkipReason};
use srcdex_vcs::Repository;

use crate::credentials::{is_credential_file, is_credential_folder};
use crate::exclusions::skip;
use crate::ignores::{Ignores, Rule};
use crate::tracked::WorkTree;
use crate::{Error, Exclusions, path_of};

/// Version control keeps its own files under these names.
const VERSION_CONTROL: [&str; 7] = [".git", ".hg", ".svn", ".bzr", ".jj", ".repo", ".bk"];
/// How far below an ignored folder other repositories are looked for.
const MAX_PROBE_DEPTH: usize = 3;

/// Whether version control keeps its own files under this name.
pub fn is_version_control(name: &[u8]) -> bool {
    VERSION_CONTROL.iter().any(|reserved| reserved.as_bytes() == name)
}

/// The settings that apply to a whole project.
pub(crate) struct Filter {
    pub root: PathBuf,
    pub exclusions: Exclusions,
    no_ignore: bool,
}

/// The rules that apply inside one folder.
#[derive(Clone, Default)]
pub(crate) struct FolderRules {
    ignores: Ignores,
    pub work_tree: Option<Arc<WorkTree>>,
    /// Set if the folder was entered only for what is tracked in it.
    untracked: Option<Arc<Untracked>>,
}

/// Why the untracked paths of a folder are left out.
struct Untracked {
    reason: SkipReason,
    detail: String,
}

/// What to do with an entry of a folder.
pub(crate) enum Decision {
    /// For a folder, these are the rules that it inherits.
    Include(Option<FolderRules>),
    Skip(Skip),
}

/// The classification of a folder, which needs the names of its entries.
pub(crate) enum FolderKind {
    Source(FolderRules),
    /// Listed as the files of its head commit.
    BareRepository(Box<dyn Repository>),
    Skipped(Skip),
}

impl Filter {
    pub fn new(root: &Path, selection: &Selection) -> Result<Filter, Error> {
        let exclusions = Exclusions::new(selection)?;
        Ok(Filter { root: root.to_owned(), exclusions, no_ignore: selection.no_ignore })
    }

    /// The rules that the root inherits from the work tree around it.
    pub fn rules_above(&self) -> FolderRules {
        let mut rules = FolderRules::default();
        if let Some(depth) = self.root.ancestors().position(|folder| folder.join(".git").exists()) {
            let parents: Vec<&Path> = self.root.ancestors().take(depth + 1).skip(1).collect();
            for parent in parents.into_iter().rev() {
                rules = self.rules_inside(&rules, parent, |name| parent.join(name).exists());
            }
        }
        rules
    }

    /// Classifies the folder at `path`. `has` says whether it has an entry of some name.
    pub fn enter(
        &self,
        path: &[u8],
        outer: &FolderRules,
        has: impl Fn(&str) -> bool,
    ) -> FolderKind {
        let location = path_of(&self.root, path);
        if path.is_empty() {
            return FolderKind::Source(self.rules_inside(outer, &location, has));
        }
        let internal = |what| FolderKind::Skipped(skip(path, true, SkipReason::Internal, what));
        let outer_tree = outer.work_tree.as_deref();
        let outer_storage = outer_tree.map(|tree| &tree.repository.location().storage);
        let shares_storage =
            |inner: &dyn Repository| Some(&inner.location().storage) == outer_storage;
        // An index or git folder that is tracked is test data.
        let is_tracked = || outer_tree.is_some_and(|tree| tree.tracks_below(&location));
        if srcdex_store::is_index_folder(&location, &has) && !is_tracked() {
            return internal("an index of srcdex");
        }
        if srcdex_vcs::is_git_folder(&location, &has) && !is_tracked() {
            return match srcdex_vcs::open(&location) {
                Ok(Some(inner)) if inner.is_declared_bare() && !shares_storage(&*inner) => {
                    FolderKind::BareRepository(inner)
                }
                Ok(_) => internal("a git folder"),
                Err(error) => FolderKind::Skipped(skip(path, true, SkipReason::Unreadable, error)),
            };
        }
        if has(".git")
            && srcdex_vcs::holds_only_git(&location)
            && let Ok(Some(inner)) = srcdex_vcs::open(&location)
            && inner.is_declared_bare()
        {
            return FolderKind::BareRepository(inner);
        }
        let rules = self.rules_inside(outer, &location, &has);
        let is_second_work_tree = has(".git")
            && outer_tree.is_some_and(|tree| !tree.repository.is_declared_bare())
            && rules.work_tree.as_ref().is_some_and(|inner| shares_storage(&*inner.repository));
        if is_second_work_tree {
            return internal("another work tree of the same repository");
        }
        FolderKind::Source(rules)
    }

    fn rules_inside(
        &self,
        outer: &FolderRules,
        folder: &Path,
        has: impl Fn(&str) -> bool,
    ) -> FolderRules {
        let mut rules = outer.clone();
        if has(".git") {
            rules.work_tree = WorkTree::at(folder).map(Arc::new);
            if rules.work_tree.is_some() {
                rules.untracked.take_if(|untracked| untracked.reason == SkipReason::Ignored);
            }
            if !self.no_ignore {
                let repository = rules.work_tree.as_ref().map(|work_tree| &work_tree.repository);
                let files = match repository {
                    Some(repository) => repository.ignore_files(),
                    None => vec![folder.join(".git/info/exclude")],
                };
                let ignores_case = repository.is_some_and(|repository| repository.ignores_case());
                rules.ignores.enter_work_tree(folder, &files, ignores_case);
            }
        }
        if !self.no_ignore {
            rules.ignores.enter_folder(folder, has);
        }
        rules
    }

    /// Decides on the entry at `path`, of a folder that has these `rules`.
    pub fn decide(&self, path: &[u8], is_folder: bool, rules: &FolderRules) -> Decision {
        if let Some(excluded) = self.exclusions.skip_of(path, is_folder) {
            return Decision::Skip(excluded);
        }
        let location = || path_of(&self.root, path);
        let ignored = |detail| Arc::new(Untracked { reason: SkipReason::Ignored, detail });
        let rule = match rules.ignores.matching_rule(location, is_folder) {
            Some(Rule { description, from_git: false }) => {
                return Decision::Skip(skip(path, is_folder, SkipReason::Ignored, description));
            }
            other => other,
        };
        let untracked = self
            .credentials_reason(path, is_folder)
            .or_else(|| rules.untracked.clone())
            .or_else(|| rule.map(|rule| ignored(rule.description)));
        let Some(untracked) = untracked else {
            return Decision::Include(is_folder.then(|| rules.clone()));
        };
        let location = location();
        let is_tracked = rules.work_tree.as_ref().is_some_and(|work_tree| {
            work_tree.tracks_file(&location) || is_folder && work_tree.tracks_below(&location)
        });
        let may_hold_source = is_folder && untracked.reason == SkipReason::Ignored;
        if is_tracked || may_hold_source && contains_repository(&location, MAX_PROBE_DEPTH) {
            let inherited = || FolderRules { untracked: Some(untracked), ..rules.clone() };
            return Decision::Include(is_folder.then(inherited));
        }
        Decision::Skip(skip(path, is_folder, untracked.reason, &untracked.detail))
    }

    fn credentials_reason(&self, path: &[u8], is_folder: bool) -> Option<Arc<Untracked>> {
        let holds_credentials = match is_folder {
            true => is_credential_folder(path.rsplit_str("/").next().unwrap_or_default()),
            false => is_credential_file(path, &self.root),
        };
        (holds_credentials && !self.exclusions.is_whitelisted(path, is_folder)).then(|| {
            let detail = "untracked credentials".to_owned();
            Arc::new(Untracked { reason: SkipReason::Secret, detail })
        })
    }
}

/// Whether `folder`, or one at most `depth` levels below it, is the top of a work tree. Tools that
/// check out several repositories have the outer one ignore the others.
fn contains_repository(folder: &Path, depth: usize) -> bool {
    let holds = |entry: std::fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir())
            && contains_repository(&entry.path(), depth - 1)
    };
    // `node_modules` has thousands of folders, and npm puts no repository there.
    !folder.ends_with("node_modules")
        && (folder.join(".git").exists()
            || depth > 0 && folder.read_dir().into_iter().flatten().flatten().any(holds))
}
