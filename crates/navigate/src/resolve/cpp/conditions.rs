//! Which of several definitions is compiled on the usual system: 64-bit Linux, with GCC or Clang.

use bstr::ByteSlice;
use srcdex_reader::file_traits::stem;
use srcdex_search::Mention;
use srcdex_syntax::{RegionKind, Span};

use super::preprocessor::{Token, tokenise};
use crate::cache::FileCache;
use crate::languages::folders;
use crate::site::{FileNumber, Site};
use crate::source::Source;

const DEFINED: &str = "__linux__ __linux __unix__ __GNUC__ __GLIBC__ __x86_64__ __LP64__ __ELF__";
const UNDEFINED: &str = "_WIN32 _WIN64 WIN32 _MSC_VER __MINGW32__ __CYGWIN__ __MSYS__ __APPLE__ \
    __MACH__ __FreeBSD__ __NetBSD__ __OpenBSD__ __DragonFly__ __sun _AIX __MVS__ __PASE__ __hpux \
    __HAIKU__ __QNX__ __GNU__ __ANDROID__ __ANDROID_API__ __EMSCRIPTEN__ __Fuchsia__ __VMS \
    __OS400__ __AMIGA__ MSDOS __wasi__ __i386__ __ASSEMBLY__ __ASSEMBLER__ __CHECKER__";
/// The folders and files of other systems.
const OTHER_SYSTEMS: &str = "win win32 win64 windows darwin macos osx bsd freebsd netbsd openbsd \
    aix os390 os400 sunos solaris haiku qnx cygwin vms";
/// The compiler or a configuration step defines the names that start so.
const CONFIGURED_PREFIXES: [&str; 3] = ["_", "CONFIG_", "HAVE_"];
const MAX_NESTING: usize = 32;

fn is_among(word: &[u8], words: &str) -> bool {
    words.split(' ').any(|listed| listed.as_bytes().eq_ignore_ascii_case(word))
}

fn is_for_other_system(path: &[u8]) -> bool {
    let words = stem(path).split(|byte| b"-_".contains(byte));
    folders(path).into_iter().chain(words).any(|word| is_among(word, OTHER_SYSTEMS))
}

/// Whether `site` is for another system than the file `from`, which counts as for the usual one
/// unless its path names another.
pub(crate) fn is_unusual(cache: &FileCache<'_>, site: &Site, from: FileNumber) -> bool {
    if !site.is_c_family() {
        return false;
    }
    let is_foreign = |file| is_for_other_system(cache.path(file));
    if is_foreign(from) {
        return !is_foreign(site.file) && site.file != from;
    }
    let is_skipped = |source: std::rc::Rc<Source<'_>>| {
        let skipped = source.skipped_arms.get_or_init(|| skipped_arms(cache, &source));
        let next = skipped.partition_point(|arm| arm.end <= site.span.start);
        skipped.get(next).is_some_and(|arm| arm.start <= site.span.start)
    };
    is_foreign(site.file) || cache.source(site.file).is_some_and(is_skipped)
}

/// Whether `name` is an option that nothing in the index turns on.
fn is_off(cache: &FileCache<'_>, source: &Source<'_>, name: &[u8]) -> bool {
    name.first().is_some_and(u8::is_ascii_alphabetic)
        && !CONFIGURED_PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
        && !source.defines(name)
        && cache.files_mentioning(&[name], Mention::Defined).is_empty()
}

fn directive_at<'s>(source: &'s Source<'_>, span: Span) -> &'s [u8] {
    source.slice(span).trim_start_with(|c| c == '#' || c.is_whitespace())
}

/// Whether all of `span` is in the arm of an `#if` that its start is in.
pub(crate) fn is_in_one_arm(source: &Source<'_>, span: Span) -> bool {
    let regions = source.regions();
    let rest = &regions[regions.partition_point(|region| region.span.start < span.start)..];
    let within = rest.iter().take_while(|region| region.span.start < span.end);
    let mut nesting = 0;
    for region in within.filter(|region| region.kind == RegionKind::Keyword) {
        match directive_at(source, region.span) {
            b"endif" | [b'e', b'l', ..] if nesting == 0 => return false,
            b"endif" => nesting -= 1,
            [b'i', b'f', ..] => nesting += 1,
            _ => {}
        }
    }
    true
}

/// An `#if` that is open.
struct Chain {
    /// Whether an arm so far is known to be taken.
    is_settled: bool,
    is_skipped: bool,
}

/// The parts of `source` that are known not to be compiled, ascending.
fn skipped_arms(cache: &FileCache<'_>, source: &Source<'_>) -> Vec<Span> {
    let is_off = |name: &[u8]| is_off(cache, source, name);
    let mut skipped = Vec::new();
    let mut open: Vec<Chain> = Vec::new();
    let mut skipping_since = None;
    for region in source.regions().iter().filter(|region| region.kind == RegionKind::Keyword) {
        let directive = directive_at(source, region.span);
        let condition = || {
            let operands = tokenise(source, operands_after(source, region.span.end));
            let value = Condition { tokens: &operands, depth: 0, is_off: &is_off }.any();
            if directive.ends_with(b"ndef") { value.map(|value| !value) } else { value }
        };
        if directive.starts_with(b"if") {
            open.push(Chain { is_settled: false, is_skipped: false });
        }
        match (directive, open.last_mut()) {
            (b"endif", _) => _ = open.pop(),
            ([b'i', b'f', ..] | [b'e', b'l', ..], Some(chain)) => {
                let value = if directive == b"else" { None } else { condition() };
                chain.is_skipped = chain.is_settled || value == Some(false);
                chain.is_settled |= value == Some(true);
            }
            _ => continue,
        }
        let at = region.span.start;
        match open.iter().rev().take(MAX_NESTING).any(|chain| chain.is_skipped) {
            true => _ = skipping_since.get_or_insert(at),
            false => skipped.extend(skipping_since.take().map(|start| Span { start, end: at })),
        }
    }
    skipped
}

/// The rest of a directive, with its continued lines.
fn operands_after(source: &Source<'_>, start: u32) -> Span {
    let mut lines = (source.line_of(start)..).map_while(|number| source.line(number));
    let last = lines.find(|&line| !source.slice(line).ends_with(b"\\"));
    Span { start, end: last.map_or(start, |line| line.end) }
}

/// Evaluates a condition, to `None` where that depends on what is not known.
struct Condition<'t> {
    tokens: &'t [Token],
    depth: usize,
    is_off: &'t dyn Fn(&[u8]) -> bool,
}

impl Condition<'_> {
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.tokens.first().is_some_and(|next| next.is(text));
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn any(&mut self) -> Option<bool> {
        self.chain("||", true, |inner| inner.chain("&&", false, Self::operand))
    }

    /// Operands with `operator` between them. One with the value `decisive` decides.
    fn chain(
        &mut self,
        operator: &str,
        decisive: bool,
        operand: fn(&mut Self) -> Option<bool>,
    ) -> Option<bool> {
        let mut values = vec![operand(self)];
        while self.eat(operator) {
            values.push(operand(self));
        }
        match values.contains(&Some(decisive)) {
            true => Some(decisive),
            false => values.iter().all(Option::is_some).then_some(!decisive),
        }
    }

    fn operand(&mut self) -> Option<bool> {
        let is_negated = self.eat("!");
        self.eat("defined");
        let mut value = None;
        if self.depth < MAX_NESTING && self.eat("(") {
            self.depth += 1;
            value = self.any();
            self.depth -= 1;
            self.eat(")");
        } else if let [word, rest @ ..] = self.tokens {
            self.tokens = rest;
            let is_true = word.is("1") || is_among(&word.text, DEFINED);
            let is_false =
                || word.is("0") || is_among(&word.text, UNDEFINED) || (self.is_off)(&word.text);
            value = (is_true || is_false()).then_some(is_true);
        }
        // Comparisons and calls are not evaluated.
        let mut nesting = 0;
        while let [next, rest @ ..] = self.tokens
            && (nesting > 0 || !(next.is(")") || next.is("&&") || next.is("||")))
        {
            nesting += i32::from(next.is("(")) - i32::from(next.is(")"));
            self.tokens = rest;
            value = None;
        }
        value.map(|value| value != is_negated)
    }
}
