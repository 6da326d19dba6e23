//! The engine: indexing, planning, matching, ranking and listings.
//!
//! Fronts call [`update`] to write an index and [`Index`] to read one, and get plain data back.
//! Nothing here knows of terminals or HTTP.

mod error;
mod file_traits;
mod finder;
mod gaps;
mod grep;
mod groups;
pub mod history;
mod index;
mod links;
mod lookup;
mod mirrors;
mod names;
mod outline;
mod parallel;
mod passage;
mod pattern;
mod published;
mod revisions;
mod scope;
mod search;
mod status;
mod symlinks;
mod text;
mod update;
pub mod view;
mod visibility;
mod watch;
mod work;

pub use error::{Error, Result};
pub use finder::{PathMatch, PathMatches};
pub use gaps::{Gap, GapKind, Gaps};
pub use grep::{FileLines, GrepLine, GrepOptions, GrepReport, GrepScope};
pub use groups::Group;
pub use index::{File, FileId, Index, Project, Reading};
pub use links::{Linker, Piece};
pub use mirrors::{Mirror, MirrorState, without_credentials};
pub use names::{Holder, Mention};
pub use outline::{DefinitionSite, Symbol};
pub use passage::{Passage, PassageReader};
pub use pattern::{Case, Pattern, PatternError, PatternOptions};
pub use published::Published;
pub use search::{
    Excerpt, Facets, FolderCount, Found, Listing, Ranking, Row, RowLimits, Search, Sort, Tag,
    WordQuery, Words,
};
pub use srcdex_source::{is_credential_folder, is_version_control, slashed};
pub use srcdex_store::{
    Error as StoreError, IndexedRevision, LinkPattern, MacroSetting, Options, ProjectSource, Rules,
    Run, RunKind, Selection, Skip, SkipReason, StoredSettings, create_private, holds_index,
    is_protected, mark_damaged, mark_protected, publication_mark, settings_path,
};
pub use srcdex_vcs::{Interrupt, is_git_folder};
pub use status::{LanguageTotal, ProjectStatus, Status, Verification, ctags_version, verify};
pub use update::{
    Failure, Likeness, Phase, Progress, ProjectSummary, RevisionSummary, Update, UpdateSummary,
    known_projects, language_glob_matches, update,
};
pub use visibility::{check_selection, exclusion_matches};
pub use watch::{Health, WatchEvent, watch};
pub use work::Work;
