//! Reading the frames of stack traces: of Linux, gdb, the sanitisers, Python, Java, Go and Rust.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

/// A longer line is no frame.
const MAX_LINE_BYTES: usize = 8 << 10;
/// What compilers add to the names of the copies that they make of a function.
const SUFFIXES: [&str; 9] = [
    ".constprop",
    ".isra",
    ".part.",
    ".cold",
    ".llvm.",
    ".lto_priv",
    ".localalias",
    ".__uniq",
    ".cfi",
];

/// The ways to write a function, each with the one group that holds it. The first that matches counts.
const FUNCTIONS: [&str; 8] = [
    // Linux.
    r"([A-Za-z_][[:word:].]*)\+0x[[:xdigit:]]+/0x[[:xdigit:]]+",
    // Python.
    r#"", line [0-9]+, in ([^ ]+)"#,
    // gdb, the sanitisers and LLVM.
    r"(?:^|[\]:] )[ \t]*#[0-9]+ +(?:0x[[:xdigit:]]+ +)?(?:in +)?([A-Za-z_~(<].*?)(?: +at [^ ]+| +from [^ ]+| +[^ ]+:[0-9]+(?::[0-9]+)?(?: \(.*\))?| +\([^ ]+\+0x.*)?$",
    // macOS, and LLVM without a symboliser.
    r"^ *[0-9]+ +[^ ]+ +0x[[:xdigit:]]+ +(.+) \+ [0-9]+",
    // Java, JavaScript and C#.
    r"^[ \t]*at (?:async |new )?(?:[[:word:].@-]+/+)*([[:word:]$.<>`]+) ?\(",
    // Rust.
    r"^ *[0-9]+: +(?:0x[[:xdigit:]]+ - )?([^ ].*)$",
    // Go.
    r"^(?:created by )?([[:word:]./%-]+\.(?:\(\*?[[:word:]\[\].]+\)\.)?[[:word:].\[\]]+)(?:\(.*\)| in goroutine [0-9]+)?$",
    // An inlined frame of Linux.
    r"([A-Za-z_][[:word:]]*) \(?[^ ]+:[0-9]+\)?(?: \[inline\])?$",
];
/// The ways to write a place, each with a path and a line.
const PLACES: [&str; 2] = [
    r#"File "([^"]+)", line ([0-9]+)"#,
    r#"((?:[A-Za-z]:)?[^ \t:()"']*[[:word:]]\.[A-Za-z][A-Za-z+]*):(?:line )?([0-9]+)"#,
];

fn compile(patterns: &[&str]) -> Vec<Regex> {
    patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
}

static FUNCTION_PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| compile(&FUNCTIONS));
static PLACE_PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| compile(&PLACES));

/// The groups of the first of `patterns` that matches `line`.
fn groups<'l>(patterns: &[Regex], line: &'l str) -> Option<Vec<&'l str>> {
    patterns.iter().find_map(|pattern| {
        let mut captures = pattern.create_captures();
        pattern.captures(line, &mut captures);
        let groups = captures.iter().skip(1).flatten().map(|span| &line[span.range()]);
        captures.is_match().then(|| groups.collect())
    })
}

/// A frame as a trace has it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct WrittenFrame {
    /// The number of its first line in the trace, from 1.
    pub number: usize,
    pub text: String,
    /// The parts of the function's qualified name.
    pub function: Vec<String>,
    pub place: Option<(String, usize)>,
}

pub(crate) fn parse(trace: &str) -> Vec<WrittenFrame> {
    let mut frames: Vec<WrittenFrame> = Vec::new();
    for (index, line) in trace.lines().enumerate().filter(|(_, line)| line.len() <= MAX_LINE_BYTES)
    {
        let line = line.trim_end();
        let function = groups(&FUNCTION_PATTERNS, line).map(|groups| function_name(groups[0]));
        let function = function.filter(|parts| parts != &["at"]).unwrap_or_default();
        let place = groups(&PLACE_PATTERNS, line)
            .and_then(|groups| Some((groups[0].replace('\\', "/"), groups[1].parse().ok()?)));
        // Without debug information, the line is given as 0.
        let place = place.filter(|(_, line)| *line > 0);
        match frames.last_mut() {
            _ if function.is_empty() && place.is_none() => {}
            // Go, Rust and gdb put the place on the next line.
            Some(previous)
                if function.is_empty()
                    && previous.place.is_none()
                    && previous.number == index
                    && line.starts_with([' ', '\t']) =>
            {
                previous.place = place;
            }
            _ => frames.push(WrittenFrame {
                number: index + 1,
                text: line.trim_start().to_owned(),
                function,
                place,
            }),
        }
    }
    frames
}

fn demangled(symbol: &str) -> Option<String> {
    let rust = rustc_demangle::try_demangle(symbol).ok().map(|name| format!("{name:#}"));
    // The older scheme of Rust is that of C++ too, and only C++ has parameters after the name.
    let cpp = || {
        let mangled =
            symbol.strip_prefix('_').filter(|inner| inner.starts_with("_Z")).unwrap_or(symbol);
        mangled
            .starts_with("_Z")
            .then(|| cpp_demangle::Symbol::new(mangled).ok()?.demangle().ok())?
    };
    rust.or_else(cpp)
}

/// Whether `text` is mangled, or has arguments, an offset or a compiler's suffix.
pub(crate) fn is_decorated(text: &str) -> bool {
    let is_mangled = text.starts_with('_') && text.trim_start_matches('_').starts_with(['Z', 'R']);
    let mut marks = ["(", "+0x"].iter().chain(&SUFFIXES);
    is_mangled || marks.any(|mark| text.contains(mark)) && !text.contains("operator")
}

/// The parts of the name in `text`, without mangling, offsets, suffixes, arguments and closures.
pub(crate) fn function_name(text: &str) -> Vec<String> {
    let text = text.trim().split("+0x").next().unwrap_or_default();
    let end = SUFFIXES
        .iter()
        .filter_map(|suffix| text.find(suffix).filter(|&at| is_suffix(&text[at..], suffix)))
        .min();
    let text = &text[..end.unwrap_or(text.len())];
    let first_word = text.split([' ', '(']).next().unwrap_or_default();
    let text = demangled(first_word).unwrap_or_else(|| text.to_owned());
    let text = text
        .replace("(anonymous namespace)::", "")
        .replace(".(*", ".")
        .replace(".(", ".")
        .replace(").", ".");
    // Rust's `<Type as Trait>::method` is a member of the type.
    let text = match text
        .strip_prefix('<')
        .and_then(|inner| Some((inner.split_once(" as ")?.0, inner.rsplit_once(">::")?.1)))
    {
        Some((owner, method)) => format!("{owner}::{method}"),
        None => text.replace("<init>", "init$").replace("<impl ", "<"),
    };
    let plain = without_brackets(text.strip_prefix('<').unwrap_or(&text));
    // What comes before a space is the result type, and before a slash the path of a package.
    let name = plain.trim().rsplit([' ', '/', '*', '&']).next().unwrap_or_default();
    let mut parts: Vec<String> =
        name.split([':', '.', '$']).filter(|part| !part.is_empty()).map(str::to_owned).collect();
    let is_number =
        |part: &str| part.trim_start_matches("func").bytes().all(|byte| byte.is_ascii_digit());
    let is_hash = |part: &str| {
        part.len() == 17
            && part.starts_with('h')
            && part[1..].bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    parts.retain(|part| !is_number(part) && !is_hash(part) && part != "lambda");
    // A constructor of Java has the name of its class.
    if let [.., class, last] = &mut parts[..]
        && name.ends_with("init$")
    {
        last.clone_from(class);
    }
    parts
}

/// Whether `rest`, which starts with `suffix`, is no part of a qualified name.
fn is_suffix(rest: &str, suffix: &str) -> bool {
    rest[suffix.len()..].split('.').all(|part| {
        part.bytes().all(|byte| byte.is_ascii_digit())
            || SUFFIXES.iter().any(|other| other.trim_matches('.') == part)
    })
}

/// `text` up to its arguments, without what is in other brackets.
fn without_brackets(text: &str) -> String {
    let mut depth = 0_usize;
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            '(' if depth == 0 => break,
            '<' | '[' | '{' => depth += 1,
            '>' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => plain.extend((depth == 0).then_some(character)),
        }
    }
    plain
}
