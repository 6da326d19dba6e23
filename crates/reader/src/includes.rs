//! The file that an include, or a path in a comment, names.

use bstr::ByteSlice;

use crate::{File, Project, Result};

impl<'a> Project<'a> {
    /// The file that `target` most likely means in the file at `from`: the nearest one beside it or
    /// in a folder above it, or in an `include` folder of those.
    pub fn included(&self, from: &[u8], target: &[u8]) -> Result<Option<File<'a>>> {
        if target.starts_with(b"/") {
            return Ok(None);
        }
        let mut folders: Vec<&[u8]> = from.split_str("/").collect();
        while folders.pop().is_some() {
            for inner in [&b"."[..], b"include"] {
                let parts = folders.iter().copied().chain([inner]).chain(target.split_str("/"));
                if let Some(path) = normalised(parts).filter(|path| path != from)
                    && let Some(file) = self.find(&path)?
                {
                    return Ok(Some(file));
                }
            }
        }
        Ok(None)
    }

    /// Like [`Project::included`], for a word of running text. Without a slash it is too often no
    /// path at all, so it is looked for only beside `from`.
    pub fn mentioned(&self, from: &[u8], word: &[u8]) -> Result<Option<File<'a>>> {
        if word.contains(&b'/') {
            return self.included(from, word);
        }
        let beside = [&from[..from.rfind_byte(b'/').map_or(0, |slash| slash + 1)], word].concat();
        if beside == from { Ok(None) } else { self.find(&beside) }
    }
}

/// The path of these parts, without `.` and `..`. None if it leaves the project.
fn normalised<'p>(parts: impl Iterator<Item = &'p [u8]>) -> Option<Vec<u8>> {
    let mut kept = Vec::new();
    for part in parts {
        match part {
            b"" | b"." => {}
            b".." => drop(kept.pop()?),
            part => kept.push(part),
        }
    }
    Some(kept.join(&b'/'))
}
