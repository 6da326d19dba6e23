//! The few facts of each language that all resolvers share.

use bstr::ByteSlice;
use srcdex_syntax::{Kind, Language, c_family};

/// What joins the parts of a qualified name.
pub(crate) fn separator(language: Language) -> &'static str {
    match language.name() {
        _ if c_family::includes(language) => "::",
        "rust" | "ruby" | "tablegen" | "mlir" | "llvm" | "mir" => "::",
        "php" => "\\",
        _ => ".",
    }
}

/// The parts of a qualified name, whichever language wrote it.
pub(crate) fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split([':', '.', '\\']).filter(|part| !part.is_empty())
}

/// Whether code in one language can use what the other defines, under the same name.
pub(crate) fn same_family(a: Language, b: Language) -> bool {
    let family = |language: Language| match language.name() {
        _ if c_family::includes(language) => "c",
        "asm" | "ldscript" | "devicetree" => "c",
        "kotlin" | "scala" => "java",
        "typescript" | "tsx" | "vue" | "svelte" | "html" => "javascript",
        "jupyter" => "python",
        "mir" => "llvm",
        name => name,
    };
    family(a) == family(b)
}

/// Whether a definition of this kind is a type with a body.
pub(crate) fn is_record(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Class | Struct | Union | Enum | Interface | Trait | Object | Record)
        || matches!(kind, Protocol | Actor | Implementation)
}

/// Whether a name may follow one of this kind and a separator.
pub(crate) fn has_members(kind: Kind) -> bool {
    is_record(kind) || matches!(kind, Kind::Namespace | Kind::Module)
}

/// Whether other files of the C family may include the file at `path`.
pub(crate) fn is_header(path: &[u8]) -> bool {
    const HEADERS: [&str; 13] =
        ["h", "hh", "hpp", "hxx", "h++", "H", "inc", "def", "inl", "ipp", "tcc", "cuh", "in"];
    let name = &path[path.rfind_byte(b'/').map_or(0, |slash| slash + 1)..];
    let extension = name.rsplit_once_str(".").map(|(_, extension)| extension);
    extension.is_none_or(|extension| HEADERS.iter().any(|header| header.as_bytes() == extension))
}

/// The folders on the way to the file at `path`.
pub(crate) fn folders(path: &[u8]) -> Vec<&[u8]> {
    let mut parts: Vec<&[u8]> = path.split_str("/").collect();
    parts.pop();
    parts
}

/// `path` up to and with its last slash.
pub(crate) fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.rfind_byte(b'/').map_or(0, |slash| slash + 1)]
}
