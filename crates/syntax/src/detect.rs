//! Chooses a file's language from the names and claims in the table of languages.
//!
//! The first of these that gives an answer wins: the `#!` line of a file without an extension, the
//! whole name, the extension, the inner name of a template, and the start of the text.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::Language;
use crate::language::Claim;
use crate::scan::lower_case;
use crate::tables::sniff;

/// No name or extension in the table is longer.
const MAX_KEY_BYTES: usize = 32;

/// The table of languages, inverted for look-up.
#[derive(Default)]
struct Keys {
    names: HashMap<&'static [u8], Language>,
    stems: HashMap<&'static [u8], Language>,
    extensions: HashMap<&'static [u8], Language>,
    claims: HashMap<&'static [u8], Vec<&'static Claim>>,
    interpreters: HashMap<&'static [u8], Language>,
}

static KEYS: LazyLock<Keys> = LazyLock::new(|| {
    let mut keys = Keys::default();
    // In reverse: the highest code's claims are tried first, and the lowest code wins a key.
    for language in Language::all().rev() {
        let row = language.row();
        for name in row.file_names {
            match name.strip_suffix('*') {
                Some(stem) => keys.stems.insert(stem.as_bytes(), language),
                None => keys.names.insert(name.as_bytes(), language),
            };
        }
        keys.extensions.extend(row.extensions.iter().map(|key| (key.as_bytes(), language)));
        keys.interpreters.extend(row.interpreters.iter().map(|key| (key.as_bytes(), language)));
        for claim in row.claims {
            for extension in claim.extensions {
                keys.claims.entry(extension.as_bytes()).or_default().push(claim);
            }
        }
    }
    keys
});

pub(crate) fn language(path: &[u8], text: &[u8]) -> Language {
    let keys = &*KEYS;
    let name = file_name(path);
    let inner_name = || {
        let is_header_template = |inner: &&[u8]| inner.ends_with(b".h");
        name.strip_suffix(b".in")
            .or_else(|| name.strip_suffix(b".cmake").filter(is_header_template))
    };
    let is_bare = memchr::memchr(b'.', name).is_none();
    (is_bare.then(|| keys.by_interpreter(text)).flatten())
        .or_else(|| get_any_case(&keys.names, name))
        .or_else(|| inner_name().and_then(|inner| get_any_case(&keys.names, inner)))
        .or_else(|| keys.by_extension(inner_name().unwrap_or(name), text))
        .or_else(|| keys.by_interpreter(text))
        .or_else(|| sniff::opening(text))
        .or_else(|| by_mode_line(name, text))
        .unwrap_or(Language::PLAIN)
}

impl Keys {
    fn by_extension(&self, name: &[u8], text: &[u8]) -> Option<Language> {
        let extension = extension(name);
        let before = &name[..name.len().saturating_sub(extension.len() + 1)];
        // As in `vmlinux.lds.S`.
        let by_two_parts = || {
            let dot = memchr::memrchr(b'.', before)?;
            if extension.is_empty() {
                return None;
            }
            get_any_case(&self.extensions, &name[dot + 1..])
        };
        // `.C` and `.H` are C++, whatever `.c` and `.h` are.
        let by_capitals = || {
            let has_capitals = extension.iter().any(u8::is_ascii_uppercase);
            has_capitals.then(|| self.extensions.get(extension).copied())?
        };
        let mut buffer = [0; MAX_KEY_BYTES];
        let lowered = lower_case(extension, &mut buffer);
        let owner = lowered.and_then(|key| self.extensions.get(key).copied());
        let by_stem = || {
            let stem = name.split(|byte| b".-_".contains(byte)).next()?;
            // `Makefile.PL` is Perl.
            let is_decided = owner.is_some() || is_prose(name) || lowered == Some(b"pl");
            (!is_decided).then(|| self.stems.get(stem).copied())?
        };
        let by_claim =
            || self.claims.get(lowered?)?.iter().find_map(|claim| (claim.recognise)(text));
        by_two_parts().or_else(by_capitals).or_else(by_stem).or_else(by_claim).or(owner)
    }

    fn by_interpreter(&self, text: &[u8]) -> Option<Language> {
        let program = sniff::interpreter(text)?;
        self.interpreters.get(program).copied().or_else(|| Language::from_name("script"))
    }
}

fn by_mode_line(name: &[u8], text: &[u8]) -> Option<Language> {
    // A mode line may name a text language, but not `binary` or an archive format.
    (!is_prose(name)).then(|| sniff::mode_line(text))?.filter(|language| language.is_text())
}

fn is_prose(name: &[u8]) -> bool {
    matches!(lower_case(extension(name), &mut [0; 3]), Some(b"txt" | b"md" | b"rst"))
}

/// Looks up `key`. A lower-case entry matches in any case, and any other entry only exactly.
fn get_any_case(map: &HashMap<&'static [u8], Language>, key: &[u8]) -> Option<Language> {
    let mut buffer = [0; MAX_KEY_BYTES];
    let lowered = lower_case(key, &mut buffer)?;
    map.get(key).or_else(|| (lowered != key).then(|| map.get(lowered))?).copied()
}

/// What follows the last dot of the file's name, or nothing.
pub(crate) fn extension(path: &[u8]) -> &[u8] {
    let name = file_name(path);
    memchr::memrchr(b'.', name).map_or(&[], |dot| &name[dot + 1..])
}

pub(crate) fn file_name(path: &[u8]) -> &[u8] {
    memchr::memrchr(b'/', path).map_or(path, |slash| &path[slash + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_short_and_has_one_owner() {
        for language in Language::all() {
            let row = language.row();
            let names = row.file_names.iter().map(|name| match name.strip_suffix('*') {
                Some(stem) => (&KEYS.stems, stem),
                None => (&KEYS.names, *name),
            });
            let extensions = row.extensions.iter().map(|key| (&KEYS.extensions, *key));
            let interpreters = row.interpreters.iter().map(|key| (&KEYS.interpreters, *key));
            for (map, key) in names.chain(extensions).chain(interpreters) {
                assert_eq!(get_any_case(map, key.as_bytes()), Some(language), "{key}");
            }
            for name in row.aliases.iter().chain([&row.name]) {
                assert_eq!(Language::from_name(name), Some(language), "{name}");
            }
        }
    }
}
