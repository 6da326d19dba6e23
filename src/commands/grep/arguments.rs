//! The flags of `srcdex grep`. They mean what ripgrep's do; of two that conflict, the last wins.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use super::colors::ColorSpec;
use crate::output::ColorChoice;

#[derive(clap::Args)]
#[command(
    version,
    override_usage = "srcdex grep [OPTIONS] PATTERN [PATH]...\n       srcdex grep [OPTIONS] -e PATTERN... [PATH]..."
)]
pub struct Arguments {
    /// A regex, unless -e or -f gives one; then the files and folders to search [default: this folder]
    #[arg(value_name = "PATTERN|PATH", required_unless_present_any = ["regexp", "file", "type_list", "files"])]
    pub operands: Vec<OsString>,

    /// A pattern (repeatable)
    #[arg(
        short = 'e',
        long,
        value_name = "PATTERN",
        allow_hyphen_values = true,
        help_heading = "Pattern"
    )]
    pub regexp: Vec<String>,
    /// A file of patterns, one on each line (repeatable)
    #[arg(short, long, help_heading = "Pattern")]
    pub file: Vec<PathBuf>,
    /// Take patterns as plain text
    #[arg(short = 'F', long, help_heading = "Pattern")]
    pub fixed_strings: bool,
    /// Ignore case
    #[arg(short, long, overrides_with_all = ["smart_case", "case_sensitive"], help_heading = "Pattern")]
    pub ignore_case: bool,
    /// Ignore case, unless the pattern has an upper-case letter
    #[arg(short = 'S', long, overrides_with = "case_sensitive", help_heading = "Pattern")]
    pub smart_case: bool,
    /// Tell upper from lower case (the default)
    #[arg(short = 's', long, help_heading = "Pattern")]
    pub case_sensitive: bool,
    /// Match whole words only
    #[arg(short, long, overrides_with = "line_regexp", help_heading = "Pattern")]
    pub word_regexp: bool,
    /// Match whole lines only
    #[arg(short = 'x', long, help_heading = "Pattern")]
    pub line_regexp: bool,
    /// Show the lines that do not match
    #[arg(short = 'v', long, help_heading = "Pattern")]
    pub invert_match: bool,
    /// Let matches span lines
    #[arg(short = 'U', long, help_heading = "Pattern")]
    pub multiline: bool,
    /// With -U, let `.` match a line feed
    #[arg(long, help_heading = "Pattern")]
    pub multiline_dotall: bool,
    /// Let `$` match before a carriage return
    #[arg(long, help_heading = "Pattern")]
    pub crlf: bool,

    /// Search only the paths that match, or with `!` those that do not (repeatable)
    #[arg(short, long, help_heading = "Files")]
    pub glob: Vec<String>,
    /// Like --glob, ignoring case
    #[arg(long, value_name = "GLOB", help_heading = "Files")]
    pub iglob: Vec<String>,
    /// Search only files of this type (repeatable)
    #[arg(short = 't', long = "type", value_name = "TYPE", help_heading = "Files")]
    pub types: Vec<String>,
    /// Leave out files of this type (repeatable)
    #[arg(short = 'T', long, value_name = "TYPE", help_heading = "Files")]
    pub type_not: Vec<String>,
    /// List the types
    #[arg(long, help_heading = "Files")]
    pub type_list: bool,
    /// Print the files that would be searched; every operand is a path
    #[arg(long, help_heading = "Files")]
    pub files: bool,
    /// Search hidden files (the default, except as srcdex-grep)
    #[arg(short = '.', long, overrides_with = "no_hidden", help_heading = "Files")]
    pub hidden: bool,
    /// Leave out hidden files
    #[arg(long, help_heading = "Files")]
    pub no_hidden: bool,
    /// Descend at most this many folders
    #[arg(short = 'd', long, alias = "maxdepth", value_name = "N", help_heading = "Files")]
    pub max_depth: Option<usize>,
    /// Leave out files above this size, such as 50K or 2M
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Files")]
    pub max_filesize: Option<u64>,
    #[command(flatten)]
    pub moot: MootFlags,

    /// Show line numbers (the default on a terminal)
    #[arg(short = 'n', long, overrides_with = "no_line_number", help_heading = "Output")]
    pub line_number: bool,
    /// Show no line numbers
    #[arg(short = 'N', long, help_heading = "Output")]
    pub no_line_number: bool,
    /// Show the column of the first match, in bytes
    #[arg(long, help_heading = "Output")]
    pub column: bool,
    /// Show no column
    #[arg(long, overrides_with = "column", help_heading = "Output")]
    pub no_column: bool,
    /// Replace each line of more bytes than this by a remark
    #[arg(short = 'M', long, value_name = "N", help_heading = "Output")]
    pub max_columns: Option<usize>,
    /// With -M, show the start of such a line
    #[arg(long, help_heading = "Output")]
    pub max_columns_preview: bool,
    /// Leave out the white space at the start of each line
    #[arg(long, help_heading = "Output")]
    pub trim: bool,
    /// Write this in place of each slash in a path
    #[arg(long, value_name = "CHARACTER", value_parser = separator, help_heading = "Output")]
    pub path_separator: Option<u8>,
    /// Write each file's lines at once, even to a pipe
    #[arg(long, help_heading = "Output")]
    pub line_buffered: bool,
    /// Do not report paths that cannot be searched; the exit status still does
    #[arg(long, help_heading = "Output")]
    pub no_messages: bool,
    /// Show paths, even for one file
    #[arg(short = 'H', long, overrides_with = "no_filename", help_heading = "Output")]
    pub with_filename: bool,
    /// Show no paths
    #[arg(short = 'I', long, help_heading = "Output")]
    pub no_filename: bool,
    /// Show each path above its lines (the default on a terminal)
    #[arg(long, overrides_with = "no_heading", help_heading = "Output")]
    pub heading: bool,
    /// Show the path on every line
    #[arg(long, help_heading = "Output")]
    pub no_heading: bool,
    /// End each path with a NUL byte
    #[arg(short = '0', long, help_heading = "Output")]
    pub null: bool,
    /// Print only the paths of the files that match
    #[arg(short = 'l', long, overrides_with_all = ["count", "count_matches", "json"], help_heading = "Output")]
    pub files_with_matches: bool,
    /// Print the number of matching lines for each file
    #[arg(short, long, overrides_with_all = ["count_matches", "json"], help_heading = "Output")]
    pub count: bool,
    /// Print the number of matches for each file
    #[arg(long, overrides_with = "json", help_heading = "Output")]
    pub count_matches: bool,
    /// Print only the matching parts, one on each line
    #[arg(short, long, help_heading = "Output")]
    pub only_matching: bool,
    /// Print nothing, and stop at the first match
    #[arg(short, long, help_heading = "Output")]
    pub quiet: bool,
    /// Stop after this many matching lines in each file
    #[arg(short, long, value_name = "N", help_heading = "Output")]
    pub max_count: Option<usize>,
    /// Show this many lines after each match
    #[arg(short = 'A', long, value_name = "N", help_heading = "Output")]
    pub after_context: Option<usize>,
    /// Show this many lines before each match
    #[arg(short = 'B', long, value_name = "N", help_heading = "Output")]
    pub before_context: Option<usize>,
    /// Show this many lines around each match
    #[arg(short = 'C', long, value_name = "N", help_heading = "Output")]
    pub context: Option<usize>,
    /// Print `path:line:column:text` for every match
    #[arg(long, help_heading = "Output")]
    pub vimgrep: bool,
    /// Print ripgrep's JSON messages
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN", help_heading = "Output")]
    pub color: ColorChoice,
    /// Change a colour, as in match:fg:blue or path:none (repeatable)
    #[arg(long, value_name = "SPEC", help_heading = "Output")]
    pub colors: Vec<ColorSpec>,

    /// The most threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,
    /// Search this indexed branch or tag instead of the working tree
    #[arg(long, value_name = "NAME")]
    pub rev: Option<String>,
    /// Tell, on standard error, what the index was asked and what that took
    #[arg(long)]
    pub explain: bool,
}

// ripgrep's flags that the index makes moot. Those that ask for more files give a notice if there are any.
#[derive(clap::Args)]
pub struct MootFlags {
    #[arg(short, long, hide = true, action = clap::ArgAction::Count)]
    pub unrestricted: u8,
    #[arg(long, hide = true, aliases = ["no-ignore-dot", "no-ignore-exclude", "no-ignore-global", "no-ignore-parent", "no-ignore-vcs"])]
    pub no_ignore: bool,
    #[arg(short = 'L', long, hide = true)]
    pub follow: bool,
    #[arg(short = 'z', long, hide = true)]
    pub search_zip: bool,
    #[arg(short = 'a', long, hide = true, alias = "binary")]
    pub text: bool,
    #[arg(short = 'P', long, hide = true)]
    pub pcre2: bool,
    #[arg(long, hide = true, value_parser = ["default", "auto", "pcre2"])]
    pub engine: Option<String>,
    #[arg(long, hide = true, value_parser = ["path", "none"])]
    sort: Option<String>,
    #[arg(long, hide = true, aliases = [
        "auto-hybrid-regex", "block-buffered", "ignore", "mmap", "no-follow", "no-ignore-files",
        "no-ignore-messages", "no-mmap", "no-require-git", "no-search-zip", "sort-files",
    ])]
    no_config: bool,
}

fn size(text: &str) -> Result<u64, &'static str> {
    let units = [("K", 1 << 10), ("M", 1 << 20), ("G", 1 << 30), ("", 1)];
    let in_unit = |(suffix, unit): (&str, u64)| {
        text.strip_suffix(suffix)?.parse::<u64>().ok()?.checked_mul(unit)
    };
    units.into_iter().find_map(in_unit).ok_or("write a number of bytes, with K, M or G if you like")
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        [] => Ok(b'/'),
        [byte] => Ok(*byte),
        _ => Err("it must be one byte"),
    }
}
