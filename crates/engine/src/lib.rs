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

use srcdex_api::files::FileFormat;
use srcdex_api::grep::{Case, PatternOptions};
use srcdex_api::host::Phase;
use srcdex_api::search::ReadStats;
use srcdex_api::{Caveats, Failure, Gap};

pub use error::{Error, Result};
pub use grep::{GrepReport, GrepScope};
pub use index::{File, FileId, Index, Project};
pub use links::Linker;
pub use mirrors::{Mirror, without_credentials};
pub use names::{Holder, Mention};
pub use passage::{Passage, PassageReader};
pub use pattern::{Pattern, PatternError};
pub use search::{Found, Ranking, Search, WordQuery, Words};
pub use srcdex_source::{is_credential_folder, is_version_control, slashed};
pub use srcdex_store::{
    Error as StoreError, IndexedRevision, LinkPattern, MacroSetting, Options, ProjectSource, Rules,
    Run, RunKind, Selection, Skip, SkipReason, StoredSettings, create_private, holds_index,
    is_protected, mark_damaged, mark_protected, publication_mark, settings_path,
};
pub use srcdex_vcs::is_git_folder;
pub use status::{Verification, ctags_version, verify};
pub use update::{
    Likeness, Progress, ProjectSummary, RevisionSummary, Update, UpdateSummary, known_projects,
    language_glob_matches, update,
};
pub use visibility::{check_selection, exclusion_matches};
pub use watch::{Health, WatchEvent, watch};
