//! Reading the index as a tree of files: folders, a file's bytes, and its highlighted lines.

mod bytes;
mod folder;
mod highlight;
mod include;
mod lines;
mod sides;

pub use bytes::FileBytes;
use srcdex_api::files::{FileView, Window};
