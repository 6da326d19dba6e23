//! Chooses a file's language from the names and claims in the table of languages.

use crate::Language;

pub(crate) fn language(path: &[u8], text: &[u8]) -> Language {
    let (name, extension) = (file_name(path), extension(path));
    let lists = |names: &[&str], wanted: &[u8]| {
        names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(wanted))
    };
    let by_name = || Language::all().find(|language| lists(language.row().file_names, name));
    // `.C` and `.H` are C++, whatever `.c` and `.h` are.
    let by_capitals = || {
        let has_capitals = extension.iter().any(u8::is_ascii_uppercase);
        has_capitals.then(|| owner_of(extension)).flatten()
    };
    let by_content = || {
        Language::all()
            .rev()
            .flat_map(|language| language.row().claims)
            .filter(|claim| lists(claim.extensions, extension))
            .find_map(|claim| (claim.recognise)(text))
    };
    by_name()
        .or_else(by_capitals)
        .or_else(by_content)
        .or_else(|| owner_of(&extension.to_ascii_lowercase()))
        .unwrap_or(Language::PLAIN)
}

/// What follows the last dot of the file's name, or nothing.
pub(crate) fn extension(path: &[u8]) -> &[u8] {
    let name = file_name(path);
    memchr::memrchr(b'.', name).map_or(&[], |dot| &name[dot + 1..])
}

fn file_name(path: &[u8]) -> &[u8] {
    memchr::memrchr(b'/', path).map_or(path, |slash| &path[slash + 1..])
}

fn owner_of(extension: &[u8]) -> Option<Language> {
    Language::all().find(|l| l.row().extensions.iter().any(|own| own.as_bytes() == extension))
}
