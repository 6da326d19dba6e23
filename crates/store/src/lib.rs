//! The on-disk format.
//!
//! An index is a folder of immutable files and one [`Manifest`] that names them:
//!
//! | File | Holds | Specified in |
//! |---|---|---|
//! | `manifest` | the projects, their snapshots and the segments | `manifest.rs` |
//! | `N.segment` | blobs: their content, structure and terms | `segment/mod.rs` |
//! | `N.snapshot` | one tree of paths, each pointing at a blob | `snapshot.rs` |
//! | `N.catalog` | each project's repositories, and their files of commits | `history/catalog.rs` |
//! | `N.commits` | commits: their texts, parents, changed paths and terms | `history/file.rs` |
//! | `manifest.projects` | the projects once more, in case the manifest is lost | `recovery.rs` |
//! | `settings` | the options of each run, and what administrators have decided | `settings.rs` |
//! | `protected` | nothing; it says that the index has had access rules | `settings.rs` |
//! | `lock` | the process id of the writer | `lock.rs` |
//! | `damaged` | nothing; it asks for a repair | `recovery.rs` |
//!
//! All but the last three are laid out as `container.rs` says. Integers are little-endian.
//!
//! # Changing the format
//!
//! Whatever a release has stored must open in every later one, and an older release must refuse
//! what it would misread. Use the first of these that is safe:
//!
//! 1. **An optional section**, if a reader is right without it. Give it the file's next section
//!    number, and read it with `Container::optional`. An older reader ignores it, and drops it
//!    when it rewrites the file, so any file may lack it. Write an empty section to leave one out
//!    before another. A JSON field with a default follows the same rules.
//! 2. **A required feature**, if an older reader would give wrong answers or lose something. Add
//!    its name to `KNOWN_FEATURES` in `format.rs`, and return it from `required_features` while the
//!    index uses it. Older releases then refuse those indexes alone, and name the feature.
//! 3. **A new version** of one kind of file, if its layout or the meaning of a stored code changes.
//!    Raise it in `format.rs`, and go on reading the released versions. For any file but the
//!    manifest, add a feature too: only the manifest is always read before an index is written to.
//!
//! Never reuse a section's number, a code or a feature's name. Never store a hash of `Debug` or
//! `Hash` output: use [`fingerprint`]. When a release writes something new, commit a small index
//! of it to `tests/cli/durability`.

mod cache;
mod container;
mod directory;
mod error;
mod format;
pub mod history;
mod leftovers;
mod lock;
mod manifest;
mod mirrors;
mod reader;
mod recovery;
mod revisions;
pub mod segment;
mod settings;
mod skip;
mod snapshot;
mod snapshot_patch;
mod snapshot_writer;
mod varint;
mod writer;

pub use cache::StateCache;
pub use directory::{
    ACCOUNTS, create_private, ensure_index, file_paths, holds_index, is_index_folder,
    publication_mark, root_paths, verify_file,
};
pub use error::{Error, Result};
pub use format::FORMAT_VERSION;
pub use leftovers::Leftover;
pub use manifest::{
    ForgeOrigin, LinkPattern, MacroSetting, Manifest, Options, ProjectEntry, ProjectSource, Rules,
    SegmentEntry, Selection, SnapshotEntry, fingerprint,
};
pub use mirrors::{MIRRORS, forges_folder, mirror_root};
pub use reader::Store;
pub use recovery::{mark_damaged, project_list_path, read_project_list};
pub use revisions::{IndexedRevision, RevisionTable};
pub use settings::{Run, RunKind, StoredSettings, is_protected, mark_protected, settings_path};
pub use skip::{EXCLUSION_PREFIX, Skip, SkipReason};
pub use snapshot::{BlobAddress, FileEntry, Links, Snapshot, Stamp};
pub use snapshot_patch::Patch;
pub use snapshot_writer::SnapshotWriter;
pub use writer::StoreWriter;
