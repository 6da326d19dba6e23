//! The manifest: the one file whose replacement publishes a state.
//!
//! | Section | Holds |
//! |---|---|
//! | 0 | a [`Manifest`], as JSON |
//! | 1 | optional: the names of the features that a reader must know, as a JSON array |

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::container::{Container, ContainerWriter};
use crate::error::{Error, Result};
use crate::format::{KNOWN_FEATURES, MANIFEST, PROJECT_LIST, SEGMENT, required_features};
use crate::mirrors;

const FEATURES: usize = 1;

/// Everything that an index consists of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The lowest file number that was never used.
    pub next_number: u32,
    /// The segments, ascending by number.
    pub segments: Vec<SegmentEntry>,
    /// The projects, ascending by name. States share those that have not changed.
    pub projects: Vec<Arc<ProjectEntry>>,
    /// The file number of the catalog of version history.
    pub history: Option<u32>,
    /// Why the last attempt to update a project failed, by its name. Some may never have been indexed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failures: BTreeMap<String, String>,
    /// The failed projects whose content predates an exclusion. Readers leave them out.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub withheld: BTreeSet<String>,
}

/// What the manifest records of `NUMBER.segment`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct SegmentEntry {
    pub number: u32,
    /// The first 32 hex digits of the BLAKE3 hash of its compression dictionary.
    pub dictionary: String,
    /// The size of all its blobs' text.
    pub text_bytes: u64,
    /// Whether it filled the writer's memory, so that merging it with others gains nothing.
    pub full: bool,
    /// The version of its file, or 0 in a manifest of format 1.
    #[serde(default)]
    pub version: u32,
}

impl SegmentEntry {
    /// Whether a merge would rewrite it in a layout that is faster to search.
    pub fn is_outdated(&self) -> bool {
        self.version < SEGMENT.version
    }
}

/// An indexed project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ProjectEntry {
    pub source: ProjectSource,
    /// The first is of its folder, or of a bare repository's head. A second, if any, is of all its
    /// indexed revisions.
    pub snapshots: Vec<SnapshotEntry>,
}

/// A folder to index under a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ProjectSource {
    /// The first part of its files' addresses.
    pub name: String,
    /// Its absolute path. A mirror's is stored relative to the index.
    #[serde(with = "any_path")]
    pub root: PathBuf,
    /// Whether it was found inside a folder of projects.
    pub discovered: bool,
    pub selection: Selection,
    pub no_history: bool,
    /// Globs for the branches and tags that are indexed too.
    pub revisions: Vec<String>,
    pub rules: Rules,
    /// The configuration file that was named for it, or else the empty path.
    #[serde(with = "any_path")]
    pub configuration: PathBuf,
    /// Whether that file lists it as a project.
    pub listed: bool,
    /// What the command line asked for, if a configuration added to that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Box<Options>>,
    /// The groups that it is in, ascending. `a/b` is the group `b` inside `a`, which is here too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// What becomes a link in its commit messages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<LinkPattern>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The URL that its root is a mirror of, without credentials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<String>,
    /// The path of its [`Run`](crate::Run), if that leads through a link; else the empty path.
    #[serde(default, with = "any_path")]
    pub link: PathBuf,
    /// Identifies a discovered project's folder, to notice when another replaces it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder_id: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forge: Option<ForgeOrigin>,
    /// Projects with the same one share a shard of a cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affinity: Option<String>,
}

/// The repository of a forge that a project mirrors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ForgeOrigin {
    /// Tells it from every other repository, whatever it is called.
    pub key: String,
    /// What comes before a commit and a path, in the address of a file's page there.
    pub files_url: String,
    pub is_fork: bool,
    pub is_archived: bool,
}

impl ForgeOrigin {
    /// The name of the mirror's folder for the repository with `key`.
    pub fn mirror_name(key: &str) -> String {
        format!(".forge-{key}")
    }
}

/// The options of a command line that a later one repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Options {
    pub selection: Selection,
    pub no_history: bool,
    /// Globs for branches and tags.
    pub revisions: Vec<String>,
}

/// Makes links of bug numbers and the like.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkPattern {
    /// A regex.
    pub pattern: String,
    /// An http or https URL, in which `$1` or `${name}` is a group of the match, and `$0` all of it.
    pub url: String,
}

impl ProjectSource {
    /// The name of its mirror's folder. A forge's repository shares none with the next of its name.
    pub fn mirror_name(&self) -> String {
        match &self.forge {
            Some(forge) => ForgeOrigin::mirror_name(&forge.key),
            None if self.name.contains('/') => {
                format!(".path-{}", &blake3::hash(self.name.as_bytes()).to_hex()[..32])
            }
            None => self.name.clone(),
        }
    }

    /// Whether it is a fork or an archive, which rank lower.
    pub fn is_secondary(&self) -> bool {
        self.forge.as_ref().is_some_and(|forge| forge.is_fork || forge.is_archived)
    }

    /// The folder that was named to index it: its own, or the folder of projects.
    pub fn source_folder(&self) -> &Path {
        if self.discovered { self.root.parent().unwrap_or(&self.root) } else { &self.root }
    }
}

/// Which files of a tree are indexed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// Whether files that ignore rules name are indexed too.
    pub no_ignore: bool,
    /// Globs for files and folders to leave out.
    pub excludes: Vec<String>,
    /// The files that hold srcdex's own secrets: relative to a project, or absolute in [`Options`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_files: Vec<String>,
}

impl Selection {
    /// Whether it has all the exclusions and secret files of `other`.
    pub fn hides_as_much_as(&self, other: &Selection) -> bool {
        other.excludes.iter().all(|glob| self.excludes.contains(glob))
            && other.secret_files.iter().all(|file| self.secret_files.contains(file))
    }
}

/// How a project's files are decoded and analysed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Globs, each with the name of the language of the files that match. The last match wins.
    pub languages: Vec<(String, String)>,
    /// The name of the encoding of files that are not UTF-8, if it is not to be guessed.
    pub encoding: Option<String>,
    /// Macros that define names.
    pub macros: Vec<MacroSetting>,
    /// How long a parser may take for one file, if not the default.
    pub parse_milliseconds: Option<u64>,
}

/// Says that using a macro defines a name. Arguments count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MacroSetting {
    /// The macro's name, where `?` is any character and a final `*` any ending.
    pub pattern: String,
    /// The name of the kind that is defined.
    pub kind: String,
    /// The argument that gives the name.
    pub argument: usize,
    /// The defined name, in which `{}` stands for that argument.
    pub template: String,
    /// The argument that names the container.
    pub container: Option<usize>,
}

/// What the manifest records of `NUMBER.snapshot`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct SnapshotEntry {
    pub number: u32,
    /// For a snapshot of revisions: changes whenever the set of revisions may have.
    pub refs_stamp: Option<u64>,
    /// When the tree was last compared with it, in seconds since 1970.
    pub checked_at: i64,
    /// A fingerprint of the analysers. When it changes, every file is looked at again.
    pub rules: u32,
    /// How many of its skips may hide matches.
    pub gaps: usize,
    /// Whether it is a snapshot of revisions that leaves out the project's nested repositories.
    pub omits_nested: bool,
}

/// A hash that is safe to store: the CRC-32 of `value` as JSON. Unlike `Hash` and `Debug`, JSON is
/// the same on every platform and with every compiler.
pub fn fingerprint(value: &impl Serialize) -> u32 {
    crc32fast::hash(&serde_json::to_vec(value).expect("its maps have string keys"))
}

impl Manifest {
    /// Fails unless there is a manifest that this release may read. It does not parse it.
    pub(crate) fn check(directory: &Path) -> Result<()> {
        Manifest::open_file(directory).map(drop)
    }

    /// The published manifest, and its file.
    pub(crate) fn open(directory: &Path) -> Result<(Container, Manifest)> {
        let file = Manifest::open_file(directory)?;
        let mut manifest: Manifest = file.json("its JSON is not a manifest")?;
        mirrors::set_roots(directory, manifest.mirrors_mut());
        Ok((file, manifest))
    }

    fn open_file(directory: &Path) -> Result<Container> {
        let path = directory.join(MANIFEST.name);
        let file = match Container::open_if_exists(&path, MANIFEST)? {
            Some(file) => file,
            None if !directory.join(PROJECT_LIST.name).exists() => {
                return Err(Error::Missing(directory.to_owned()));
            }
            // The list is written after the first manifest, so that is lost or was just published.
            None => Container::open_required(&path, MANIFEST)?,
        };

        // Features come first: with an unknown one, the rest may not parse, and look like damage.
        let features: Option<Vec<String>> =
            file.optional_json(FEATURES, "its features are malformed")?;
        let is_unknown = |feature: &String| !KNOWN_FEATURES.contains(&feature.as_str());
        match features.into_iter().flatten().find(is_unknown) {
            Some(feature) => Err(Error::Feature { path: file.path.clone(), feature }),
            None => Ok(file),
        }
    }

    /// Writes it, and waits until it is on disk.
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let mut file = ContainerWriter::create(path, MANIFEST)?;
        file.json_section(self)?;
        file.json_section(&required_features(self))?;
        file.finish_and_sync()
    }

    /// Puts the segments and projects in the order that readers rely on.
    pub fn sort(&mut self) {
        self.segments.sort_by_key(|segment| segment.number);
        self.projects.sort_by(|a, b| a.source.name.cmp(&b.source.name));
    }

    pub(crate) fn mirrors_mut(&mut self) -> impl Iterator<Item = &mut ProjectSource> {
        let mirrors = self.projects.iter_mut().filter(|project| project.source.remote.is_some());
        mirrors.map(|project| &mut Arc::make_mut(project).source)
    }

    /// The position of the project called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.projects.binary_search_by(|project| project.source.name[..].cmp(name)).ok()
    }

    /// The project called `name`.
    pub fn project(&self, name: &str) -> Option<&ProjectEntry> {
        Some(&self.projects[self.position(name)?])
    }

    /// Every project's snapshots.
    pub fn snapshots(&self) -> impl Iterator<Item = &SnapshotEntry> {
        self.projects.iter().flat_map(|project| &project.snapshots)
    }
}

/// Stores a path as a string, or as an array of bytes if it is not UTF-8.
pub(crate) mod any_path {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum StoredPath {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => text.serialize(out),
            None => path.as_os_str().as_encoded_bytes().serialize(out),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<PathBuf, D::Error> {
        Ok(match StoredPath::deserialize(input)? {
            StoredPath::Text(text) => text.into(),
            StoredPath::Bytes(bytes) => bstr::ByteVec::into_path_buf_lossy(bytes),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fingerprint_hashes_json() {
        let rules = Rules { languages: vec![("*.x".into(), "c".into())], ..Rules::default() };
        let json = br#"[7,{"languages":[["*.x","c"]],"encoding":null,"macros":[],"parse_milliseconds":null}]"#;
        assert_eq!(fingerprint(&(7, rules)), crc32fast::hash(json));
    }
}
