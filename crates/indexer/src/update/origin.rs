//! Where a job's bytes come from: a folder, or a repository's objects.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteVec;
use srcdex_reader::Result;
use srcdex_source::{FileKind, FoundFile, ReadOutcome, path_of};
use srcdex_syntax::BINARY_PROBE_BYTES;
use srcdex_vcs::{Object, ObjectId, ObjectReader, Repository};

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// The root that the file's path starts from.
    Folder(&'a Path),
    Object(&'a dyn Repository, &'a ObjectId),
}

impl Origin<'_> {
    /// Opens a file that will be read soon, and asks the system to prefetch it.
    pub fn open_and_prefetch(self, file: &FoundFile) -> Option<File> {
        let Origin::Folder(root) = self else { return None };
        srcdex_source::open_and_prefetch(&path_of(root, &file.path))
    }
}

/// One worker's reader. It keeps the object reader of the last repository open, beside its path.
#[derive(Default)]
pub(super) struct ContentReader(Option<(PathBuf, Box<dyn ObjectReader>)>);

impl ContentReader {
    pub fn object(
        &mut self,
        repository: &dyn Repository,
        id: ObjectId,
        limit: u64,
    ) -> Result<Object> {
        let storage = &repository.location().storage;
        let (storage, mut reader) =
            match self.0.take().filter(|(open_storage, _)| open_storage == storage) {
                Some(open) => open,
                None => (storage.clone(), repository.objects()?),
            };
        let object = reader.read(id, limit)?;
        self.0 = Some((storage, reader));
        Ok(object)
    }

    /// Reads a file into `bytes`: whole, or only its start if it is larger than `limit`. A link's
    /// bytes are its target. The inner error concerns only this file.
    pub fn read(
        &mut self,
        origin: Origin<'_>,
        file: &FoundFile,
        opened: Option<File>,
        limit: u64,
        bytes: &mut Vec<u8>,
    ) -> Result<io::Result<ReadOutcome>> {
        let stamp = file.stamp;
        let reading = |partial| Ok(ReadOutcome { stamp, partial, unstable: false });
        Ok(match origin {
            Origin::Folder(root) if file.kind == FileKind::Link => {
                path_of(root, &file.path).read_link().and_then(|target| {
                    *bytes = Vec::from_path_lossy(&target).into_owned();
                    reading(false)
                })
            }
            Origin::Folder(root) => {
                let path = path_of(root, &file.path);
                let head = BINARY_PROBE_BYTES as u64;
                srcdex_source::read_file(&path, opened, stamp, limit, head, bytes)
            }
            Origin::Object(..) if stamp.size > limit => reading(true),
            Origin::Object(repository, &id) => match self.object(repository, id, limit)? {
                Object::Content(content) => {
                    *bytes = content;
                    reading(false)
                }
                Object::TooLarge(_) => reading(true),
                Object::Missing => Err(io::Error::other("the repository lacks its content")),
            },
        })
    }
}
