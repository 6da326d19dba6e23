//! `cargo xtask accuracy --printed`: whether `printed:` finds the format string behind a message.
//!
//! Format strings are drawn from the tree's C files, filled with random values, and given a
//! timestamp and a device's name. The answer is right if its first line is in that string, or in
//! an equal one.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use fastrand::Rng;
use itertools::Itertools;
use regex_automata::meta::Regex;

use super::binary::Srcdex;
use super::source;
use crate::markdown::{code, duration, fraction, print_header, row};
use crate::process::count_lines;
use crate::statistics::{largest, median};

const DEFAULT_SAMPLE: usize = 500;
const MIN_CONSTANT_WORDS: usize = 3;
const STRING_VALUES: [&str; 8] =
    ["eth0", "sda1", "disabled", "rx", "probe_device", "/dev/ttyS0", "link down", "fw-2.1.bin"];
const PREFIXES: [&str; 4] = ["", "usb 1-1.4: ", "acme 0000:03:00.0: ", "acme-i2c 2-0048: "];

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A comment, a character, or a run of string literals.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"//.*|(?s:/\*.*?\*/)|'(\\.|[^'\\\n])+'|("(\\.|[^"\\\n])*"\s*)+"#));
static LITERAL: LazyLock<Regex> = LazyLock::new(|| compiled(r#""(\\.|[^"\\\n])*""#));
static CONVERSION: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"%%|%[-+#0]*[0-9*]*(\.[0-9*]+)?[hlzjtL]*([diuxXoscfg]|p[A-Za-z0-9]*)")
});

struct FormatString {
    /// As it is written, with its escapes.
    text: String,
    lines: RangeInclusive<usize>,
}

#[derive(serde::Deserialize)]
struct Hit {
    path: String,
    line: usize,
}

pub fn run(srcdex: &Srcdex, sample: Option<usize>, show: usize, seed: u64) -> Result<()> {
    let mut rng = Rng::with_seed(seed);
    let mut formats = Vec::new();
    for path in source::list(&srcdex.tree)? {
        if path.extension().is_some_and(|extension| extension == "c") {
            formats
                .extend(strings(&path)?.into_iter().map(|it| it.text).filter(|it| is_message(it)));
        }
    }
    let population = formats.len();
    ensure!(population > 0, "the tree has no format string");
    rng.shuffle(&mut formats);
    formats.truncate(sample.unwrap_or(DEFAULT_SAMPLE));

    let scan = srcdex.time_scan(&formats[0])?;
    let mut times = Vec::new();
    let mut misses = Vec::new();
    for format in &formats {
        let message = fill(format, &mut rng);
        let quoted = message.replace('\\', r"\\").replace('"', "\\\"");
        let run = srcdex.run(&["search"], &format!("printed:\"{quoted}\""))?;
        times.push(run.wall_seconds);
        let Some(Hit { path, line }) = run.json_lines()?.into_iter().next() else {
            misses.push(format!("{}: nothing, not {}", code(&message), code(format)));
            continue;
        };
        let is_there = |found: &FormatString| found.lines.contains(&line) && found.text == *format;
        if !strings(&srcdex.tree.join(&path))?.iter().any(is_there) {
            misses.push(format!("{}: {path}:{line}, not {}", code(&message), code(format)));
        }
    }
    let right = formats.len() - misses.len();
    let in_scans = |seconds| format!("{} ({})", duration(seconds), fraction(seconds, scan));
    print_header("Format strings | Drawn | Right | Scan | Median | Slowest");
    row!(
        population,
        formats.len(),
        format!("{:.1}%", 100.0 * right as f64 / formats.len() as f64),
        duration(scan),
        in_scans(median(&times)),
        in_scans(largest(&times)),
    );
    misses.iter().take(show).for_each(|miss| println!("- {miss}"));
    Ok(())
}

/// The strings of a C file, with adjacent literals joined.
fn strings(path: &Path) -> Result<Vec<FormatString>> {
    let text = String::from_utf8_lossy(&fs_err::read(path)?).into_owned();
    let mut strings = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for token in TOKEN.find_iter(&text) {
        let run = text[token.range()].trim_end();
        if !run.starts_with('"') {
            continue;
        }
        line += count_lines(&text.as_bytes()[counted..token.start()]);
        counted = token.start();
        let mut parts = LITERAL.find_iter(run).map(|part| &run[part.start() + 1..part.end() - 1]);
        let lines = line..=line + count_lines(run.as_bytes());
        strings.push(FormatString { text: parts.join(""), lines });
    }
    Ok(strings)
}

/// Whether `format` prints one line, with a value and enough constant words.
fn is_message(format: &str) -> bool {
    let body = format.trim_end_matches(r"\n");
    let constants = CONVERSION.split(body).map(|span| body[span.range()].replace(r"\t", " "));
    let constants = constants.collect_vec();
    let words = constants
        .iter()
        .flat_map(|constant| constant.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let words = words.filter(|word| word.len() > 1 && word.starts_with(char::is_alphabetic));
    let has_other_syntax = |constant: &String| constant.replace("\\\"", "").contains(['%', '\\']);
    constants.len() > 1
        && !constants.iter().any(has_other_syntax)
        && words.count() >= MIN_CONSTANT_WORDS
}

/// A line of a log that `format` may have printed.
fn fill(format: &str, rng: &mut Rng) -> String {
    let format = format.trim_end_matches(r"\n").replace(r"\t", "\t").replace("\\\"", "\"");
    let mut message = format!("[{:5}.{:06}] ", rng.u32(..9000), rng.u32(..1_000_000));
    message += PREFIXES[rng.usize(..PREFIXES.len())];
    let mut copied = 0;
    for conversion in CONVERSION.find_iter(&format) {
        message += &format[copied..conversion.start()];
        message += &value(&format[conversion.range()], rng);
        copied = conversion.end();
    }
    message + &format[copied..]
}

fn value(conversion: &str, rng: &mut Rng) -> String {
    let prefix = if conversion.contains('#') { "0x" } else { "" };
    let text = match conversion.chars().last() {
        _ if conversion.contains('p') => format!("{:016x}", rng.u64(..)),
        Some('%') => "%".into(),
        Some('s') => STRING_VALUES[rng.usize(..STRING_VALUES.len())].into(),
        Some('c') => rng.alphabetic().to_string(),
        Some('x') => format!("{prefix}{:x}", rng.u16(..)),
        Some('X') => format!("{prefix}{:X}", rng.u16(..)),
        Some('o') => format!("{:o}", rng.u8(..)),
        Some('f' | 'g') => format!("{:.2}", 100.0 * rng.f32()),
        Some('u') => rng.u16(..).to_string(),
        _ => rng.i32(-130..1000).to_string(),
    };
    let flags = conversion.trim_start_matches(['%', '-', '+', '#']);
    let width = flags.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    let width: usize = width.parse().unwrap_or(0);
    if conversion.contains('-') {
        format!("{text:width$}")
    } else if flags.starts_with('0') && prefix.is_empty() && !text.starts_with('-') {
        format!("{text:0>width$}")
    } else {
        format!("{text:>width$}")
    }
}
