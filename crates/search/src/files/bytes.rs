//! The bytes that a file had when it was indexed.

use bstr::ByteSlice;
use srcdex_history::{History, MAX_FILE_BYTES};
use srcdex_reader::{Error, File, Result};

use crate::FileReader;

/// A file's bytes, or where to read them.
#[derive(Debug)]
pub enum FileBytes {
    /// From the index or a repository.
    Stored(Vec<u8>),
    /// The file itself, unchanged since it was listed, and its size. It may be very large.
    OnDisk(std::fs::File, u64),
}

impl FileReader<'_> {
    /// A file's original bytes. Those that the index does not hold, as of a binary file, come from
    /// the repository or the work tree; [`Error::NoSuchFile`] says that the file there has changed.
    pub fn bytes(&self, file: File<'_>) -> Result<FileBytes> {
        if let Some(bytes) = self.index.stored_bytes(file)? {
            return Ok(FileBytes::Stored(bytes));
        }
        let File { project, path, id } = file;
        let name = || format!("{}/{}", project.name(), path.to_str_lossy());
        // Reading the disk would reveal whether the target exists, and the target may be excluded.
        if file.is_link()? {
            return Err(Error::NoSuchFile(format!("{} is a link to no indexed file", name())));
        }
        if let Some(&newest) = file.revisions()?.last()
            && let Some(indexed) = project.revisions()?.iter().find(|other| other.name == newest)
        {
            let revision =
                History::new(self.index).revision(project, path, &indexed.commit.to_string())?;
            return Ok(FileBytes::Stored(revision.read_file(path, MAX_FILE_BYTES)?));
        }
        let stamp = project.snapshot.stamp(id.file as usize)?;
        let reason = match srcdex_source::open_unchanged(project.root(), path, stamp) {
            Ok(Some(opened)) => return Ok(FileBytes::OnDisk(opened, stamp.size)),
            Ok(None) => "it has changed since it was indexed".to_owned(),
            Err(error) => format!("it cannot be read: {error}"),
        };
        Err(Error::NoSuchFile(format!("the index does not hold {}, and {reason}", name())))
    }
}
