//! The flags of `srcdex grep`. They mean what ripgrep's do; of two that conflict, the last wins.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use crate::output::ColorChoice;

#[derive(clap::Args)]
#[command(
    override_usage = "srcdex grep [OPTIONS] PATTERN [PATH]...\n       srcdex grep [OPTIONS] -e PATTERN... [PATH]..."
)]
pub struct Arguments {
    /// A regex, unless -e or -f gives one; then the files and folders to search [default: this folder]
    #[arg(value_name = "PATTERN|PATH", required_unless_present_any = ["regexp", "file", "type_list"])]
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
    /// Changes nothing: hidden files are always searched
    #[arg(long, hide = true)]
    pub hidden: bool,
    /// Only says so if the index leaves out ignored files
    #[arg(long, hide = true)]
    pub no_ignore: bool,
    /// Changes nothing: files always come in the order of their paths
    #[arg(long, hide = true, value_parser = ["path", "none"])]
    pub sort: Option<String>,

    /// Show line numbers (the default on a terminal)
    #[arg(short = 'n', long, overrides_with = "no_line_number", help_heading = "Output")]
    pub line_number: bool,
    /// Show no line numbers
    #[arg(short = 'N', long, help_heading = "Output")]
    pub no_line_number: bool,
    /// Show the column of the first match, in bytes
    #[arg(long, help_heading = "Output")]
    pub column: bool,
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
