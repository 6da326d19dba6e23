//! The table of languages.
//!
//! A language is one [`Row`] in its family's module, and the functions that the row names.

use std::ops::Range;

use crate::tables::{Lexicon, rows};
use crate::{Analysis, MacroRules, archives, c_family, compiler, detect};

/// A language that files are read as. The codes are stored in the index: add, never renumber.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(try_from = "u8")]
pub struct Language(u8);

impl TryFrom<u8> for Language {
    type Error = &'static str;

    fn try_from(code: u8) -> Result<Language, Self::Error> {
        Language::from_code(code).ok_or("no language has this code")
    }
}

/// The definition of one language: how to detect it, and how to analyse it.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// Stored in the index.
    pub code: u8,
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// The name that `type:` takes, which is OpenGrok's. `None` if it is `name`.
    pub opengrok_type: Option<&'static str>,
    pub revision: u32,
    /// Extensions that identify the language. One in lower case also matches in any other case.
    pub extensions: &'static [&'static str],
    /// Whole file names that identify the language, with the same rule for case. `Name*` also
    /// matches `Name` followed by `.`, `-` or `_` and more, unless the extension identifies a
    /// language.
    pub file_names: &'static [&'static str],
    /// The programs that run it from a `#!` line, without their versions.
    pub interpreters: &'static [&'static str],
    /// Extensions that other languages use too.
    pub claims: &'static [Claim],
    pub analyse: fn(Language, &[u8], &MacroRules) -> Analysis,
    pub is_keyword: fn(Language, &[u8]) -> bool,
    /// The comments, literals and keywords of a language that the table-driven lexer reads.
    pub lexicon: &'static Lexicon,
    /// False where no word is a name, as in markup.
    pub has_references: bool,
    /// The symbols that join words into one name, as the dots of `llvm.sqrt.f32` do.
    pub joiners: &'static [u8],
    /// Whether names that differ only in case are the same name.
    pub ignores_case: bool,
    pub definitions: DefinitionSource,
}

/// What finds a language's definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionSource {
    /// [`Language::analyse`], if there are any.
    BuiltIn,
    /// A parser of `srcdex-summary`. [`Language::analyse`] gives the regions.
    Parser,
    /// The analyser of the code that [`Language::embedded`] finds.
    Embedded,
    /// The tree-sitter grammar of the language's name. [`Language::analyse`] is the fallback.
    Grammar,
    /// Universal Ctags' parser of this name. [`Language::analyse`] gives the regions.
    Ctags(&'static str),
}

/// A content heuristic for ambiguous extensions. The claims of the highest language code are tried
/// first, and all claims are tried before any row's `extensions`.
pub(crate) struct Claim {
    /// In lower case. The empty one stands for a name without an extension.
    pub extensions: &'static [&'static str],
    /// Returns the language of a text, or `None` to leave it to other rows.
    pub recognise: fn(&[u8]) -> Option<Language>,
}

/// The defaults of every row.
pub(crate) const TEXT: Row = Row {
    code: 1,
    name: "text",
    aliases: &[],
    opengrok_type: None,
    revision: 1,
    extensions: &[],
    file_names: &[],
    interpreters: &[],
    claims: &[],
    analyse: |_, _, _| Analysis::default(),
    is_keyword: |_, _| false,
    lexicon: &Lexicon::new(&[], ""),
    has_references: true,
    joiners: b"",
    ignores_case: false,
    definitions: DefinitionSource::BuiltIn,
};

const BASIC: &[Row] = &[
    Row { code: 0, name: "binary", opengrok_type: Some("file"), ..TEXT },
    Row { code: 1, aliases: &["plain", "txt"], opengrok_type: Some("plain"), ..TEXT },
];

/// The families of languages. Each keeps its own rows.
const FAMILIES: &[&[Row]] = &[
    BASIC,
    c_family::ROWS,
    compiler::ROWS,
    rows::mainstream::ROWS,
    rows::builds::ROWS,
    rows::scripts::ROWS,
    rows::functional::ROWS,
    rows::compiled::ROWS,
    rows::data::ROWS,
    rows::keyworded::ROWS,
    archives::ROWS,
];

static BY_CODE: [Option<&Row>; 256] = {
    let mut by_code = [None; 256];
    let mut family = 0;
    while family < FAMILIES.len() {
        let mut rows = FAMILIES[family];
        while let [row, rest @ ..] = rows {
            assert!(by_code[row.code as usize].is_none(), "two languages have one code");
            by_code[row.code as usize] = Some(row);
            rows = rest;
        }
        family += 1;
    }
    by_code
};

#[allow(missing_docs, reason = "the names say it")]
impl Language {
    /// A file that is not text. Only its path is indexed.
    pub const BINARY: Language = Language(0);
    /// Text of no known language.
    pub const PLAIN: Language = Language(1);
    pub const MARKDOWN: Language = Language(150);
    /// C, and the lex and yacc files that embed it.
    pub const C: Language = Language(2);
    pub const CPP: Language = Language(3);
    pub const CUDA: Language = Language(4);
    pub const HIP: Language = Language(5);
    pub const OPENCL: Language = Language(6);
    pub const OBJC: Language = Language(7);
    pub const OBJCPP: Language = Language(8);
}

impl Language {
    /// Raised whenever [`Language::detect`] changes its answer for some file.
    pub const DETECTION_REVISION: u32 = 5;

    /// Every language.
    pub fn all() -> impl DoubleEndedIterator<Item = Language> {
        BY_CODE.iter().flatten().map(|row| Language(row.code))
    }

    /// The language of a text file, from its path within the project and its text.
    pub fn detect(path: &[u8], text: &[u8]) -> Language {
        detect::language(path, text)
    }

    /// The language stored under `code`.
    pub fn from_code(code: u8) -> Option<Language> {
        BY_CODE[usize::from(code)].map(|_| Language(code))
    }

    /// The language that `name` or one of its usual aliases names.
    pub fn from_name(name: &str) -> Option<Language> {
        let is_name = |candidate: &&str| candidate.eq_ignore_ascii_case(name);
        let mut rows = BY_CODE.iter().flatten();
        let row = rows.find(|row| is_name(&row.name) || row.aliases.iter().any(is_name))?;
        Some(Language(row.code))
    }

    /// Whether `other` is this language or a dialect of it, as TSX is of TypeScript.
    pub fn includes(self, other: Language) -> bool {
        self == other
            || matches!(
                (self.name(), other.name()),
                ("typescript", "tsx")
                    | ("xml", "html")
                    | ("text", "markdown")
                    | ("json", "jupyter")
            )
    }

    /// Whether it is for prose or data, and not for programs.
    pub fn is_document(self) -> bool {
        !self.is_text()
            || matches!(self.name(), "text" | "markdown" | "troff" | "mandoc" | "xml" | "html")
            || matches!(self.name(), "json" | "yaml" | "toml" | "conf")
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
    pub fn opengrok_types(self, path: &[u8]) -> impl Iterator<Item = &'static str> {
        let primary = self.row().opengrok_type.unwrap_or(self.name());
        // To OpenGrok these are always C, and saved queries rely on that.
        let has_extension = |wanted: &[u8]| wanted.eq_ignore_ascii_case(detect::extension(path));
        let has_c_extension = has_extension(b"c") || has_extension(b"d") || has_extension(b"x");
        let also_c = primary != "c" && (has_extension(b"h") || primary == "cxx" && has_c_extension);
        also_c.then_some("c").into_iter().chain([primary])
    }

    /// Raised whenever the analyser changes its answer, so that files are analysed again.
    pub fn revision(self) -> u32 {
        self.row().revision
    }

    /// Finds the regions and definitions of `text`.
    pub fn analyse(self, text: &[u8]) -> Analysis {
        self.analyse_with(text, MacroRules::built_in())
    }

    /// As [`Language::analyse`], with `rules` in place of the built-in macro rules.
    pub fn analyse_with(self, text: &[u8], rules: &MacroRules) -> Analysis {
        (self.row().analyse)(self, text, rules)
    }

    /// Whether `word` is reserved.
    pub fn is_keyword(self, word: &[u8]) -> bool {
        (self.row().is_keyword)(self, word)
    }

    /// Whether a word that touches the end of a number is part of it, as `UL` in `10UL`.
    pub fn has_number_suffixes(self) -> bool {
        !self.is_prose()
    }

    /// Whether it is plain text, with or without light markup.
    pub fn is_prose(self) -> bool {
        matches!(self, Language::PLAIN | Language::MARKDOWN)
    }

    /// Whether the word at `word` in `text`, which lies outside every region, is a reference.
    pub fn is_reference(self, text: &[u8], word: Range<usize>) -> bool {
        let follows_digit = word.start > 0 && text[word.start - 1].is_ascii_digit();
        let is_raw = text[..word.start].ends_with(b"r#") && self.name() == "rust";
        (self.is_name(&text[word]) || is_raw) && !(follows_digit && self.has_number_suffixes())
    }

    /// Whether `word` can be a reference at all.
    pub fn is_name(self, word: &[u8]) -> bool {
        self.row().has_references && !self.is_keyword(word)
    }

    /// Whether this is a language of text, and not a format such as zip.
    pub fn is_text(self) -> bool {
        self != Language::BINARY && archives::ROWS.iter().all(|row| row.code != self.0)
    }

    /// Whether [`Language::joined_name`] finds anything in this language.
    pub fn joins_names(self) -> bool {
        !self.row().joiners.is_empty()
    }

    /// Whether a word that is a part of a longer name, as in `jar-fill`, names nothing itself.
    pub fn has_compound_names(self) -> bool {
        self.has_dollar_names()
            || matches!(self.name(), "lisp" | "elisp" | "scheme" | "clojure" | "cobol" | "ruby")
    }

    /// Whether `$` is a letter of names. The index still splits words at it.
    pub fn has_dollar_names(self) -> bool {
        matches!(self.name(), "javascript" | "typescript" | "tsx" | "vue" | "html" | "java")
    }

    /// The bytes that may join words into one name.
    pub fn joiners(self) -> &'static [u8] {
        self.row().joiners
    }

    /// The compound name that starts with the word at `word`, such as all of `llvm.sqrt.f32`. It is
    /// indexed as a reference in addition to its parts.
    #[inline]
    pub fn joined_name(self, text: &[u8], word: Range<usize>) -> Option<Range<usize>> {
        let joiners = self.row().joiners;
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let is_joiner = |byte: &&u8| joiners.contains(byte);
        text.get(word.end).filter(is_joiner)?;
        if text[..word.start].iter().rev().find(|byte| !is_joiner(byte)).is_some_and(in_word) {
            return None;
        }
        let tail = &text[word.end..];
        let run = tail.iter().take_while(|byte| in_word(byte) || is_joiner(byte)).count();
        Some(word.start..word.end + tail[..run].iter().rposition(in_word)? + 1)
    }

    /// Whether names that differ only in case are the same name.
    pub fn ignores_case(self) -> bool {
        self.row().ignores_case
    }

    /// Whether the names of functions ignore case, though those of variables do not.
    pub fn ignores_case_of_functions(self) -> bool {
        matches!(self.name(), "php" | "cmake")
    }

    /// Which analyser finds this language's definitions.
    pub fn definition_source(self) -> DefinitionSource {
        self.row().definitions
    }

    pub(crate) fn row(self) -> &'static Row {
        BY_CODE[usize::from(self.0)].unwrap_or(&TEXT)
    }
}
