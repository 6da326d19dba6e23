//! Reading and writing addresses: `/project/path`. They are never looked up on a disk.

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use srcdex_api::ProjectPath;

use crate::{Error, Result};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Escapes any bytes for a URL's path or for a parameter's value. Slashes stay.
pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    percent_encode(bytes.as_ref(), ESCAPED).to_string()
}

/// Reads decoded bytes. Slashes at either end are optional. The root has an empty project.
pub fn parse(bytes: &[u8]) -> Result<ProjectPath> {
    let parts: Vec<&[u8]> = bytes.split_str("/").filter(|part| !part.is_empty()).collect();
    if bytes.contains(&0) || parts.iter().any(|part| matches!(*part, b"." | b"..")) {
        let shown = bytes.to_str_lossy().replace('\0', "\\0");
        return Err(Error::bad_request(format!(
            "`{shown}` is no address: it may hold no `.` or `..` part, and no zero byte"
        )));
    }
    let Some((project, path)) = parts.split_first() else { return Ok(ProjectPath::default()) };
    Ok(ProjectPath { project: project.to_str_lossy().into(), path: path.join(&b'/') })
}

/// `/project/path`, exactly. The root's is empty.
pub fn to_bytes(address: &ProjectPath) -> Vec<u8> {
    let parts = [address.project.as_bytes(), &address.path].into_iter();
    parts.filter(|part| !part.is_empty()).flat_map(|part| [b"/", part].concat()).collect()
}

/// The same, escaped for a URL.
pub fn to_url(address: &ProjectPath) -> String {
    encode(to_bytes(address))
}

/// An entry of a folder. Those of the root are projects.
pub fn child(folder: &ProjectPath, name: &[u8]) -> ProjectPath {
    match folder {
        ProjectPath { project, .. } if project.is_empty() => {
            ProjectPath::new(&name.to_str_lossy(), b"")
        }
        ProjectPath { project, path } if path.is_empty() => ProjectPath::new(project, name),
        ProjectPath { project, path } => {
            ProjectPath::new(project, &[path, &b"/"[..], name].concat())
        }
    }
}
