//! The entries of a folder or of the root, as both APIs list them.

use bstr::ByteSlice;
use jiff::Timestamp;
use srcdex_engine::view::FileFacts;
use srcdex_engine::{Index, Project};

use crate::{Address, Error, Result};

/// A file, or a folder with the totals of all that is below it.
pub struct Entry {
    pub address: Address,
    pub is_folder: bool,
    pub bytes: u64,
    pub lines: Option<u64>,
    pub modified: Option<Timestamp>,
}

impl Entry {
    fn new(address: Address, is_folder: bool, facts: &[FileFacts]) -> Entry {
        let modified = facts.iter().map(|own| own.modified).max();
        Entry {
            address,
            is_folder,
            bytes: facts.iter().map(|own| own.bytes).sum(),
            lines: facts.iter().filter_map(|own| own.lines).reduce(|a, b| a + b),
            modified: modified.and_then(|time| Timestamp::from_nanosecond(time.into()).ok()),
        }
    }

    pub fn name(&self) -> String {
        self.address.bytes().rsplit_str("/").next().unwrap_or_default().to_str_lossy().into_owned()
    }
}

/// What the folder at `address` holds in a view of its project; or with none, the projects.
pub fn entries(
    index: &Index,
    address: &Address,
    project: Option<Project<'_>>,
) -> Result<Vec<Entry>> {
    let Some(project) = project else {
        let whole = |project: Project<'_>| {
            let entries = index.folder(project, b"")?.unwrap_or_default();
            let facts: Vec<_> = entries.into_iter().map(|(_, facts)| facts).collect();
            Ok(Entry::new(Address::new(project.name(), b""), true, &facts))
        };
        return index.projects().map(whole).collect();
    };
    address.within(project)?;
    let entries = index.folder(project, &address.path)?;
    let entries =
        entries.ok_or_else(|| Error::bad_request(format!("{address} is a file, not a folder")))?;
    let entries = entries.into_iter().map(|(entry, facts)| {
        let separator: &[u8] = if address.path.is_empty() { b"" } else { b"/" };
        let path = [&address.path, separator, entry.name].concat();
        Entry::new(Address::new(project.name(), &path), entry.file.is_none(), &[facts])
    });
    Ok(entries.collect())
}
