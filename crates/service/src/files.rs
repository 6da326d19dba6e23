//! Requests for one file: its lines, its bytes, its outline and the files that it names.

use std::io::{self, Read, Seek, SeekFrom, Write};

use srcdex_api::files::*;
use srcdex_api::{Caveats, Error, ErrorKind, FileRef, ProjectPath, Result, Sink};
use srcdex_history::MAX_FILE_BYTES;
use srcdex_search::{FileBytes, occurrences_in_bytes, view_bytes};

use crate::Local;
use crate::scope::Tree;

const DISK_CHUNK_BYTES: u64 = 1 << 20;

pub(crate) fn read(local: &Local, ReadRequest { file, window }: &ReadRequest) -> Result<FileText> {
    match local.tree(file)? {
        Tree::Indexed(project) => {
            let (file, info) = local.file(project, &file.path)?;
            let view = local.files().view(file.id, window)?;
            Ok(FileText { file: info, view, caveats: local.index.file_caveats(file)? })
        }
        Tree::Committed(revision) => {
            let bytes = revision.read_file(&file.path, MAX_FILE_BYTES)?;
            let view = view_bytes(revision.project(), &file.path, &bytes, window)?;
            let lines = view.as_ref().map(|view| view.line_count as u64);
            let stats = FileStats { bytes: bytes.len() as u64, lines, modified: 0 };
            let format = view.as_ref().map_or(FileFormat::BINARY, |view| view.format);
            let target = ProjectPath::new(&file.project, &file.path);
            let kind = PathKind::File(FileInfo { format, stats });
            let file = PathInfo { target, is_link: false, kind, skip: None };
            Ok(FileText { file, view, caveats: Caveats::default() })
        }
    }
}

pub(crate) fn find_in_file(local: &Local, request: &FindInFileRequest) -> Result<Occurrences> {
    let path = &request.file.path;
    Ok(match local.tree(&request.file)? {
        Tree::Indexed(project) => {
            local.files().occurrences(local.file(project, path)?.0.id, request)?
        }
        Tree::Committed(revision) => {
            let bytes = revision.read_file(path, MAX_FILE_BYTES)?;
            occurrences_in_bytes(revision.project(), &bytes, request)?
        }
    })
}

pub(crate) fn raw(local: &Local, request: &RawRequest, sink: Sink<'_, Vec<u8>>) -> Result<RawInfo> {
    let path = &request.file.path;
    let tree = match request.from_repository {
        true => Tree::Committed(local.revision(&request.file)?),
        false => local.tree(&request.file)?,
    };
    let (content, modified) = match (tree, request.max_repository_bytes) {
        (Tree::Indexed(project), _) => {
            let (file, info) = local.file(project, path)?;
            (local.files().bytes(file)?, Some(info.file()?.stats.modified))
        }
        (Tree::Committed(revision), Some(limit)) => {
            let bytes = revision.read_file(path, limit.min(MAX_FILE_BYTES))?;
            (FileBytes::Stored(bytes), None)
        }
        (Tree::Committed(revision), None) => {
            let mut writer = SinkWriter { sink, bytes: 0 };
            revision.copy_file(path, &mut writer)?;
            return Ok(RawInfo { bytes: writer.bytes, is_on_disk: false, modified: None });
        }
    };
    match content {
        FileBytes::Stored(bytes) => {
            let info = RawInfo { bytes: bytes.len() as u64, is_on_disk: false, modified };
            let _ = sink(bytes);
            Ok(info)
        }
        FileBytes::OnDisk(file, bytes) => {
            send_from_disk(local, file, request.offset.min(bytes)..bytes, sink)?;
            Ok(RawInfo { bytes, is_on_disk: true, modified })
        }
    }
}

fn send_from_disk(
    local: &Local,
    mut file: std::fs::File,
    part: std::ops::Range<u64>,
    sink: Sink<'_, Vec<u8>>,
) -> Result<()> {
    let failed = |error| -> Error { ErrorKind::Internal.with(format!("cannot read it: {error}")) };
    file.seek(SeekFrom::Start(part.start)).map_err(failed)?;
    for start in part.clone().step_by(DISK_CHUNK_BYTES as usize) {
        local.index.check_cancelled()?;
        let mut chunk = vec![0; DISK_CHUNK_BYTES.min(part.end - start) as usize];
        file.read_exact(&mut chunk).map_err(failed)?;
        if sink(chunk).is_break() {
            break;
        }
    }
    Ok(())
}

struct SinkWriter<'a> {
    sink: Sink<'a, Vec<u8>>,
    bytes: u64,
}

impl Write for SinkWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes += bytes.len() as u64;
        let is_open = (self.sink)(bytes.to_vec()).is_continue();
        if is_open { Ok(bytes.len()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn outline(local: &Local, file: &FileRef) -> Result<Outline> {
    let (file, info) = local.file(local.indexed_project(file)?, &file.path)?;
    let definitions = local.files().outline(file.id)?;
    Ok(Outline { file: info, definitions, caveats: local.index.file_caveats(file)? })
}

pub(crate) fn link_targets(local: &Local, request: &LinkRequest) -> Result<Vec<Option<Vec<u8>>>> {
    let from = &request.from;
    let project = local.indexed_project(from).or_else(|_| local.project(&from.project))?;
    let target = |name: &LinkName| {
        local.index.check_cancelled()?;
        let file = match name {
            LinkName::Include(name) => project.included(&from.path, name.as_bytes())?,
            LinkName::Word(word) => project.mentioned(&from.path, word.as_bytes())?,
        };
        Ok(file.map(|file| file.path.to_vec()))
    };
    request.names.iter().map(target).collect()
}
