//! The kinds of index file with their versions, and the features that an index may require.
//! The crate's documentation says when to change which.

use crate::manifest::Manifest;

/// A kind of file that is laid out as `container.rs` says.
#[derive(Clone, Copy)]
pub(crate) struct FileKind {
    /// The file's name or, if such files are numbered, their extension.
    pub name: &'static str,
    /// The version that is written. Every version from 1 up to it is read.
    pub version: u32,
}

// Version 2 of each kind only adds to version 1: skip reasons, blob flags and JSON fields.
pub(crate) const MANIFEST: FileKind = FileKind { name: "manifest", version: 2 };
pub(crate) const PROJECT_LIST: FileKind = FileKind { name: "manifest.projects", version: 2 };
pub(crate) const SETTINGS: FileKind = FileKind { name: "settings", version: 2 };
pub(crate) const SEGMENT: FileKind = FileKind { name: "segment", version: FIRST_LZ4_VERSION };
pub(crate) const SNAPSHOT: FileKind = FileKind { name: "snapshot", version: 2 };
pub(crate) const CATALOG: FileKind = FileKind { name: "catalog", version: 2 };
pub(crate) const COMMITS: FileKind = FileKind { name: "commits", version: 2 };
pub(crate) const NUMBERED: [FileKind; 4] = [SEGMENT, SNAPSHOT, CATALOG, COMMITS];

/// From this version on, a segment's chunks are compressed with LZ4. Before, with zstd.
pub(crate) const FIRST_LZ4_VERSION: u32 = 3;

/// The manifest's version, which users see as the format of the index.
pub const FORMAT_VERSION: u32 = MANIFEST.version;

/// The paths of mirrors are stored relative to the index.
const RELATIVE_MIRRORS: &str = "relative-mirrors";
/// Some segment has [`FIRST_LZ4_VERSION`].
const LZ4_CHUNKS: &str = "lz4-chunks";
pub(crate) const KNOWN_FEATURES: [&str; 2] = [RELATIVE_MIRRORS, LZ4_CHUNKS];

impl FileKind {
    /// The kind of the file called `name`.
    pub fn of(name: &str) -> Option<FileKind> {
        let numbered = NUMBERED.into_iter().find(|kind| kind.number_in(name).is_some());
        numbered.or([MANIFEST, PROJECT_LIST, SETTINGS].into_iter().find(|kind| kind.name == name))
    }

    /// The number of the file called `name`, if it is of this kind.
    pub fn number_in(self, name: &str) -> Option<u32> {
        name.strip_suffix(self.name)?.strip_suffix('.')?.parse().ok()
    }
}

/// The features that a reader must know to read the state that `manifest` describes.
pub(crate) fn required_features(manifest: &Manifest) -> Vec<&'static str> {
    let has_mirrors = manifest.projects.iter().any(|project| project.source.remote.is_some());
    let has_lz4 = manifest.segments.iter().any(|segment| segment.version >= FIRST_LZ4_VERSION);
    has_mirrors
        .then_some(RELATIVE_MIRRORS)
        .into_iter()
        .chain(has_lz4.then_some(LZ4_CHUNKS))
        .collect()
}
