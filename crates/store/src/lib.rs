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

mod container;
mod directory;
mod error;
pub mod history;
mod leftovers;
mod lock;
mod manifest;
mod recovery;
mod revisions;
pub mod segment;
mod settings;
mod skip;
mod snapshot;
mod snapshot_patch;
mod snapshot_writer;
mod varint;

pub use container::FORMAT_VERSION;
pub use directory::{
    MIRRORS, Store, StoreWriter, claim, create_private, ensure_ours, file_paths, holds_index,
    is_index_folder, mirror_root, publication_mark, root_paths, verify_file,
};
pub use error::{Error, Result};
pub use leftovers::Leftover;
pub use manifest::{
    LinkPattern, MacroSetting, Manifest, Options, ProjectEntry, ProjectSource, Rules, SegmentEntry,
    Selection, SnapshotEntry, fingerprint,
};
pub use recovery::{is_suspect, mark_damaged, read_project_list};
pub use revisions::{IndexedRevision, RevisionTable};
pub use settings::{Run, RunKind, StoredSettings, is_protected, mark_protected, settings_path};
pub use skip::{EXCLUSION_PREFIX, Skip, SkipReason};
pub use snapshot::{BlobAddress, FileEntry, Links, Snapshot, Stamp};
pub use snapshot_patch::Patch;
pub use snapshot_writer::SnapshotWriter;
