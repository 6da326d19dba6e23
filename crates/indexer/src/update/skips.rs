//! Why some of a file's content is not indexed, and whether that may hide a match.

use bstr::ByteSlice;
use srcdex_reader::analyse::Document;
use srcdex_reader::rules::ProjectRules;
use srcdex_store::{Skip, SkipReason};

const LFS_START: &[u8] = b"version https://git-lfs.github.com/spec/";
/// The Git LFS specification keeps a pointer file below this size.
const LFS_POINTER_BYTES: usize = 1024;
/// No search would find text in these, so their pointers hide nothing.
const BINARY_EXTENSIONS: &str = "a ai avi avif bin blend bmp dll dylib exe fbx flac gif glb h5 ico \
    jpeg jpg lib mkv mov mp3 mp4 npy npz o ogg onnx otf pb pdf png psd pt pth safetensors so tga tif \
    tiff ttf wav webm webp woff woff2";

/// The reason for a file that is not text.
pub(super) fn of_binary(path: &[u8], rules: &ProjectRules<'_>) -> SkipReason {
    if rules.is_named_as_source(path) { SkipReason::BinarySource } else { SkipReason::Binary }
}

/// The skip for a file whose `document` holds only a part of its content.
pub(super) fn of_document(
    path: &[u8],
    document: &Document<'_>,
    rules: &ProjectRules<'_>,
) -> Option<Skip> {
    let skip = |reason, detail| Skip { path: path.to_vec(), reason, detail };
    let text = &document.decoded.text;
    if document.decoded.truncated {
        let is_source = rules.is_named_as_source(path);
        let reason = if is_source { SkipReason::BinarySource } else { SkipReason::BinaryTail };
        return Some(skip(reason, format!("after {} bytes", text.len())));
    }
    if text.len() < LFS_POINTER_BYTES && text.starts_with(LFS_START) && !is_named_as_binary(path) {
        return Some(skip(SkipReason::LfsPointer, String::new()));
    }
    // Compiled code gives only names, which its source has too.
    (document.unpacking.is_some() && !document.is_compiled)
        .then(|| skip(SkipReason::UnpackedInPart, String::new()))
}

fn is_named_as_binary(path: &[u8]) -> bool {
    let extension = path.rsplit_str(".").next().unwrap_or_default();
    BINARY_EXTENSIONS.split(' ').any(|binary| binary.as_bytes().eq_ignore_ascii_case(extension))
}
