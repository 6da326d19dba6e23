//! The rows for archives and compiled code, which are not text but have names or text inside.
//!
//! They are recognised by their magic bytes during unpacking. No row has extensions, so a text file
//! is never detected as one of them.

use crate::language::{Row, TEXT};

pub(crate) const ROWS: &[Row] = &[
    Row { code: 200, name: "gzip", aliases: &["gz"], ..TEXT },
    Row { code: 201, name: "bzip2", aliases: &["bz2"], ..TEXT },
    Row { code: 202, name: "xz", ..TEXT },
    Row { code: 203, name: "zip", ..TEXT },
    Row { code: 204, name: "tar", ..TEXT },
    Row { code: 205, name: "jar", ..TEXT },
    Row { code: 206, name: "javaclass", ..TEXT },
    Row { code: 207, name: "elf", ..TEXT },
    Row { code: 208, name: "zstd", aliases: &["zst"], ..TEXT },
];
