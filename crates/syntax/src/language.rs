//! The table of languages.

use crate::Analysis;

/// A language that files are read as. The codes are stored in the index: add, never renumber.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(u8);

struct Row {
    name: &'static str,
    aliases: &'static [&'static str],
    opengrok_type: &'static str,
    revision: u32,
    analyse: fn(Language, &[u8]) -> Analysis,
}

fn no_structure(_: Language, _: &[u8]) -> Analysis {
    Analysis::default()
}

const ROWS: &[Row] = &[
    Row { name: "binary", aliases: &[], opengrok_type: "file", revision: 1, analyse: no_structure },
    Row {
        name: "text",
        aliases: &["plain", "txt"],
        opengrok_type: "plain",
        revision: 1,
        analyse: no_structure,
    },
];

impl Language {
    /// A file that is not text. Only its path is indexed.
    pub const BINARY: Language = Language(0);
    /// Text of no known language.
    pub const PLAIN: Language = Language(1);
    /// Raised whenever [`Language::detect`] changes its answer for some file.
    pub const DETECTION_REVISION: u32 = 1;

    /// Every language.
    pub fn all() -> impl Iterator<Item = Language> {
        (0..ROWS.len() as u8).map(Language)
    }

    /// The language of a text file, from its path within the project and its text.
    pub fn detect(_path: &[u8], _text: &[u8]) -> Language {
        Language::PLAIN
    }

    /// The language stored under `code`.
    pub fn from_code(code: u8) -> Option<Language> {
        (usize::from(code) < ROWS.len()).then_some(Language(code))
    }

    /// The language that `name` or one of its usual aliases names.
    pub fn from_name(name: &str) -> Option<Language> {
        let named = |known: &&str| known.eq_ignore_ascii_case(name);
        Language::all().find(|l| named(&l.row().name) || l.row().aliases.iter().any(named))
    }

    /// The code under which the index stores this language.
    pub fn code(self) -> u8 {
        self.0
    }

    /// The name that `status` prints and `lang:` takes.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The names under which `type:` finds a file of this language at `path`.
    pub fn opengrok_types(self, _path: &[u8]) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.row().opengrok_type)
    }

    /// Raised whenever the analyser changes its answer, so that files are analysed again.
    pub fn revision(self) -> u32 {
        self.row().revision
    }

    /// Finds the regions and definitions of `text`.
    pub fn analyse(self, text: &[u8]) -> Analysis {
        (self.row().analyse)(self, text)
    }

    /// Whether `word` is reserved.
    pub fn is_keyword(self, _word: &[u8]) -> bool {
        false
    }

    /// Whether a word that touches the end of a number is part of it, as `UL` in `10UL`.
    pub fn has_number_suffixes(self) -> bool {
        self != Language::PLAIN
    }

    /// Whether the word at `word` in `text`, which lies outside every region, is a reference.
    pub fn is_reference(self, text: &[u8], word: std::ops::Range<usize>) -> bool {
        let follows_digit = word.start > 0 && text[word.start - 1].is_ascii_digit();
        !(follows_digit && self.has_number_suffixes() || self.is_keyword(&text[word]))
    }

    fn row(self) -> &'static Row {
        &ROWS[usize::from(self.0)]
    }
}
