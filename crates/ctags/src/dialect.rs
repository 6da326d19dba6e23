//! The traits of each language that are needed to interpret its parser's tags.

/// How much of a file is read to choose among parsers.
const SNIFFED_LINES: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    parser: &'static str,
    /// What joins a qualifier to a name, where the parser reports the two as one.
    pub separators: &'static [&'static str],
    /// Whether brackets after a routine's name hold all its parameters.
    pub has_parameter_lists: bool,
    /// Whether a routine is written as several clauses, each reported. Only the first is kept.
    pub has_clauses: bool,
    /// Whether a routine runs to an `end` statement, however it is indented.
    pub has_end_statements: bool,
    /// Whether the parser reports the elements of arrays, with their positions as names.
    pub names_elements: bool,
    /// Words that continue a routine at the indentation of its first line.
    pub continuations: &'static [&'static str],
    /// Words that the parser, or our patterns, mistake for names.
    pub keywords: &'static [&'static str],
}

const DEFAULT: Dialect = Dialect {
    parser: "",
    separators: &[],
    has_parameter_lists: true,
    has_clauses: false,
    has_end_statements: false,
    names_elements: false,
    continuations: &[],
    keywords: &[],
};

const DIALECTS: &[Dialect] = &[
    Dialect {
        parser: "Ada",
        separators: &["."],
        continuations: &["is", "begin", "exception"],
        ..DEFAULT
    },
    Dialect { parser: "Clojure", has_parameter_lists: false, ..DEFAULT },
    Dialect { parser: "Fortran", has_end_statements: true, ..DEFAULT },
    Dialect {
        parser: "Haskell",
        separators: &["."],
        has_parameter_lists: false,
        has_clauses: true,
        keywords: &[
            "class", "data", "default", "deriving", "family", "foreign", "import", "infix",
            "infixl", "infixr", "instance", "module", "newtype", "pattern", "type", "where",
        ],
        ..DEFAULT
    },
    Dialect { parser: "JSON", names_elements: true, ..DEFAULT },
    Dialect { parser: "Lua", separators: &[".", ":"], ..DEFAULT },
    Dialect { parser: "OCaml", has_parameter_lists: false, ..DEFAULT },
    Dialect {
        parser: "Pascal",
        separators: &["."],
        continuations: &["var", "const", "label", "begin"],
        ..DEFAULT
    },
    // The parser mistakes `format => 1` for an unnamed format, which it calls STDOUT.
    Dialect { parser: "Perl", separators: &["::"], keywords: &["STDOUT"], ..DEFAULT },
    Dialect { parser: "Scheme", has_parameter_lists: false, ..DEFAULT },
    Dialect {
        parser: "SQL",
        continuations: &["returns", "return", "is", "as", "declare", "begin", "exception"],
        ..DEFAULT
    },
];

impl Dialect {
    pub fn of(parser: &str) -> Dialect {
        let has_parser = |dialect: &&Dialect| dialect.parser.eq_ignore_ascii_case(parser);
        *DIALECTS.iter().find(has_parser).unwrap_or(&DEFAULT)
    }
}

/// The parser that reads `text` better than `parser` does, if there is one.
pub(crate) fn variant(parser: &str, text: &[u8]) -> Option<&'static str> {
    // In fixed form, the first seven columns are for a number and a mark.
    let is_free_form = |line: &[u8]| {
        let code = line.trim_ascii_start();
        let starts = |word: &&str| {
            code.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
        };
        line.len() - code.len() < 7 && ["IDENTIFICATION ", "PROGRAM-ID", "01 "].iter().any(starts)
    };
    let mut lines = text.split(|byte| b"\r\n".contains(byte)).take(SNIFFED_LINES);
    (parser.eq_ignore_ascii_case("Cobol") && lines.any(is_free_form)).then_some("CobolFree")
}
