//! The command line of the running process, and the file names that choose its parsers.

use crate::regex_parsers::{REGEX_PARSERS, RegexParser, Role};

/// These stop ctags from loading option files, silently. They work only as the first arguments.
pub(crate) const NO_OPTION_FILES: [&str; 2] = ["--quiet", "--options=NONE"];
/// The prefix of our regex parsers' names, and of the file names (aliases) that ctags is given.
pub(crate) const NAME_PREFIX: &str = "Srcdex";
const MAX_EXTENSION_BYTES: usize = 16;

const FIXED_ARGUMENTS: [&str; 4] = [
    "--_interactive",
    "--sort=no",
    // Name, line, kind, signature, scope and its kind, last line, and parser.
    "--fields=NnKSspZel",
    "--extras=-{pseudo}-{anonymous}",
];

/// Changes to the kinds of tags that a parser reports by default.
const KINDS: &[(&str, &str)] = &[
    ("Ada", "+{entryspec}"),
    ("Eiffel", "+{local}"),
    ("Fortran", "+{local}{prototype}"),
    // Ctags misses functions that follow a type signature, and takes other words for functions.
    ("Haskell", "-{function}"),
    ("Perl", "+{subroutineDeclaration}"),
    ("R", "+{parameter}"),
    ("SQL", "+{local}{prototype}{record}"),
    ("SystemVerilog", "+{prototype}"),
    ("Tcl", "+{parameter}"),
];

/// The parsers of an installation, with our regex parsers.
#[derive(Debug)]
pub(crate) struct Parsers {
    /// The names that callers use. A parser's position here is part of its files' aliases.
    names: Vec<String>,
    pub arguments: Vec<String>,
}

impl Parsers {
    pub fn new(built_in: &[&str]) -> Parsers {
        let mut names: Vec<String> = built_in.iter().map(|&name| name.into()).collect();
        let mut ctags_names = names.clone();
        let mut arguments = Vec::from(FIXED_ARGUMENTS.map(String::from));
        for parser in REGEX_PARSERS {
            let ctags_name = format!("{NAME_PREFIX}{}", parser.name);
            match (parser.role, built_in.contains(&parser.name)) {
                (Role::Fallback, false) => {
                    arguments.push(format!("--langdef={ctags_name}"));
                    names.push(parser.name.into());
                    ctags_names.push(ctags_name.clone());
                }
                (Role::Supplement, true) => {
                    let base = parser.name;
                    arguments.push(format!("--langdef={ctags_name}{{base={base}}}{{shared}}"));
                }
                _ => continue,
            }
            push_patterns(parser, &ctags_name, &mut arguments);
        }
        // Kinds are set last, since ctags accepts no supplement for a parser after that.
        for (parser, kinds) in KINDS.iter().filter(|(parser, _)| built_in.contains(parser)) {
            arguments.push(format!("--kinds-{parser}={kinds}"));
        }
        // A request cannot name its parser, so a file name pattern selects it. Patterns win over
        // extensions.
        for (position, parser) in ctags_names.iter().enumerate() {
            arguments.push(format!("--map-{parser}=+({NAME_PREFIX}{position}.*)"));
        }
        Parsers { names, arguments }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|parser| parser.eq_ignore_ascii_case(name))
    }

    /// The file name that makes ctags use `parser`. Only a plain extension of `file_name` is kept:
    /// definitions are stored by content, so they must not depend on a name.
    pub fn alias(&self, parser: &str, file_name: &[u8]) -> Option<String> {
        let extension = memchr::memrchr(b'.', file_name)
            .and_then(|dot| str::from_utf8(&file_name[dot + 1..]).ok())
            .filter(|extension| (1..=MAX_EXTENSION_BYTES).contains(&extension.len()))
            .filter(|extension| extension.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        Some(format!("{NAME_PREFIX}{}.{}", self.position(parser)?, extension.unwrap_or("txt")))
    }
}

/// Whether `name` is one that a parser made from a file's alias, as OCaml's does for its module.
pub(crate) fn is_from_alias(name: &str) -> bool {
    name.strip_prefix(NAME_PREFIX)
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn push_patterns(parser: &RegexParser, ctags_name: &str, arguments: &mut Vec<String>) {
    let case = if parser.ignores_case { "{icase}" } else { "" };
    let mut kinds = Vec::new();
    for &(kind, pattern) in parser.patterns {
        let position = kinds.iter().position(|&defined| defined == kind).unwrap_or(kinds.len());
        let letter = char::from(b'a' + position as u8);
        if position == kinds.len() {
            kinds.push(kind);
            arguments.push(format!("--kinddef-{ctags_name}={letter},{0},{0}", kind.name()));
        }
        let (before, after) = pattern.split_once("NAME").unwrap_or((pattern, ""));
        let before = format!("{}{before}", parser.prefix);
        // POSIX has only groups that capture.
        let group = before.matches('(').count() - before.matches("\\(").count() + 1;
        let regex = format!("{before}({}){after}", parser.name_pattern);
        let flags = format!("{{exclusive}}{case}");
        arguments.push(format!("--regex-{ctags_name}=/{regex}/\\{group}/{letter}/{flags}"));
    }
}
