//! The table of languages.
//!
//! A language is one row of [`ROWS`], appended, and a module with the functions that it names.

use crate::c_family::{self, sniff};
use crate::{Analysis, MacroRules, detect};

/// A language that files are read as. The codes are stored in the index: add, never renumber.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(u8);

/// All that is known of one language.
pub(crate) struct Row {
    name: &'static str,
    aliases: &'static [&'static str],
    opengrok_type: &'static str,
    revision: u32,
    /// Extensions that settle the language. One in lower case also matches in any other case.
    pub extensions: &'static [&'static str],
    /// Whole file names that settle the language, in any case.
    pub file_names: &'static [&'static str],
    /// Extensions that other languages use too.
    pub claims: &'static [Claim],
    analyse: fn(Language, &[u8], &MacroRules) -> Analysis,
    is_keyword: fn(Language, &[u8]) -> bool,
}

/// Extensions under which the content decides. The last row's claims are heard first, and all
/// claims before any row's `extensions`.
pub(crate) struct Claim {
    /// In lower case. The empty one stands for a name without an extension.
    pub extensions: &'static [&'static str],
    /// The language of a text, or `None` to leave it to other rows.
    pub recognise: fn(&[u8]) -> Option<Language>,
}

const TEXT: Row = Row {
    name: "text",
    aliases: &[],
    opengrok_type: "plain",
    revision: 1,
    extensions: &[],
    file_names: &[],
    claims: &[],
    analyse: |_, _, _| Analysis::default(),
    is_keyword: |_, _| false,
};

const C_FAMILY: Row = Row {
    revision: c_family::REVISION,
    analyse: c_family::analyse,
    is_keyword: c_family::is_keyword,
    ..TEXT
};

/// A row's position is its language's code.
const ROWS: &[Row] = &[
    Row { name: "binary", opengrok_type: "file", ..TEXT },
    Row { aliases: &["plain", "txt"], ..TEXT },
    Row {
        name: "c",
        opengrok_type: "c",
        extensions: &["c", "h", "i", "l", "y", "lex", "yacc", "xs"],
        claims: &[
            Claim { extensions: &["h"], recognise: sniff::header },
            Claim { extensions: &["inc", "def", "inl", "d", "x"], recognise: sniff::fragment },
        ],
        ..C_FAMILY
    },
    Row {
        name: "cpp",
        aliases: &["c++", "cxx", "cc", "cplusplus"],
        opengrok_type: "cxx",
        extensions: &[
            "C", "H", "cpp", "hpp", "cc", "hh", "c++", "h++", "cxx", "hxx", "txx", "tcc", "ii",
        ],
        claims: &[
            Claim { extensions: &["ipp", "tpp", "cppm", "ixx"], recognise: sniff::cpp_fragment },
            Claim { extensions: &[""], recognise: sniff::bare_header },
        ],
        ..C_FAMILY
    },
    Row {
        name: "cuda",
        aliases: &["cu"],
        opengrok_type: "cxx",
        extensions: &["cu", "cuh"],
        ..C_FAMILY
    },
    Row { name: "hip", opengrok_type: "cxx", extensions: &["hip"], ..C_FAMILY },
    Row {
        name: "opencl",
        aliases: &["cl", "ocl"],
        opengrok_type: "c",
        extensions: &["clcpp"],
        claims: &[Claim { extensions: &["cl"], recognise: sniff::opencl }],
        ..C_FAMILY
    },
    Row {
        name: "objc",
        aliases: &["objective-c", "objectivec", "obj-c"],
        opengrok_type: "c",
        claims: &[Claim { extensions: &["m"], recognise: sniff::objc }],
        ..C_FAMILY
    },
    Row {
        name: "objcpp",
        aliases: &["objective-c++", "objective-cpp", "objc++", "objcxx", "obj-c++"],
        opengrok_type: "cxx",
        claims: &[Claim { extensions: &["mm"], recognise: sniff::objcpp }],
        ..C_FAMILY
    },
];

impl Language {
    /// A file that is not text. Only its path is indexed.
    pub const BINARY: Language = Language(0);
    /// Text of no known language.
    pub const PLAIN: Language = Language(1);
    /// C, and the lex and yacc files that embed it.
    pub const C: Language = Language(2);
    /// C++.
    pub const CPP: Language = Language(3);
    /// CUDA.
    pub const CUDA: Language = Language(4);
    /// HIP.
    pub const HIP: Language = Language(5);
    /// OpenCL.
    pub const OPENCL: Language = Language(6);
    /// Objective-C.
    pub const OBJC: Language = Language(7);
    /// Objective-C++.
    pub const OBJCPP: Language = Language(8);
    /// Raised whenever [`Language::detect`] changes its answer for some file.
    pub const DETECTION_REVISION: u32 = 2;

    /// Every language.
    pub fn all() -> impl Iterator<Item = Language> {
        (0..ROWS.len() as u8).map(Language)
    }

    /// The language of a text file, from its path within the project and its text.
    pub fn detect(path: &[u8], text: &[u8]) -> Language {
        detect::language(path, text)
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
    pub fn opengrok_types(self, path: &[u8]) -> impl Iterator<Item = &'static str> {
        let own = self.row().opengrok_type;
        // To OpenGrok every header is C, and saved queries rely on that.
        let also_c = own != "c" && detect::extension(path).eq_ignore_ascii_case(b"h");
        also_c.then_some("c").into_iter().chain([own])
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
        self != Language::PLAIN
    }

    /// Whether the word at `word` in `text`, which lies outside every region, is a reference.
    pub fn is_reference(self, text: &[u8], word: std::ops::Range<usize>) -> bool {
        let follows_digit = word.start > 0 && text[word.start - 1].is_ascii_digit();
        !(follows_digit && self.has_number_suffixes() || self.is_keyword(&text[word]))
    }

    pub(crate) fn row(self) -> &'static Row {
        &ROWS[usize::from(self.0)]
    }
}
