//! The rows for archives and compiled code, which are not text but have names or text inside.
//!
//! They are recognised by their magic bytes during unpacking. No row has extensions, so a text file
//! is never detected as one of them.

use crate::language::{Row, TEXT};

pub(crate) const ROWS: &[Row] = &[
    Row { code: 200, name: "gzip", aliases: &["gz"], opengrok_type: "gzip", ..TEXT },
    Row { code: 201, name: "bzip2", aliases: &["bz2"], opengrok_type: "bzip2", ..TEXT },
    Row { code: 202, name: "xz", opengrok_type: "xz", ..TEXT },
    Row { code: 203, name: "zip", opengrok_type: "zip", ..TEXT },
    Row { code: 204, name: "tar", opengrok_type: "tar", ..TEXT },
    Row { code: 205, name: "jar", opengrok_type: "jar", ..TEXT },
    Row { code: 206, name: "javaclass", opengrok_type: "javaclass", ..TEXT },
    Row { code: 207, name: "elf", opengrok_type: "elf", ..TEXT },
];
