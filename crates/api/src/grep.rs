//! Finding the lines that ripgrep would. The options have ripgrep's names.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::search::Explanation;
use crate::{Caveats, ProjectPath, Row, Scope, WorkingFolder};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GrepRequest {
    /// A line matches if any of these does.
    pub patterns: Vec<String>,
    pub syntax: PatternOptions,
    pub options: GrepOptions,
    pub scope: Scope,
    pub filter: PathFilter,
    /// Stops after the file that takes the lines, with those of context, beyond this number.
    pub max_lines: Option<usize>,
    /// Stops after this many files.
    pub max_files: Option<usize>,
    /// Reports every file that would be searched, without lines, and searches none.
    pub lists_files: bool,
    pub also_wanted: AlsoWanted,
    /// Whether to fill in [`GrepSummary::explanation`] and [`GrepSummary::candidate_files`].
    pub explain: bool,
}

/// What ripgrep can search and the index cannot. Each gives a notice if the scope has such files.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct AlsoWanted {
    pub ignored: bool,
    /// What symbolic links lead to.
    pub linked: bool,
    pub compressed: bool,
    pub binary: bool,
}

/// How to read a pattern.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PatternOptions {
    pub fixed_strings: bool,
    pub case: Case,
    /// No word character may be adjacent to a match.
    pub word: bool,
    pub whole_line: bool,
    pub multiline: bool,
    pub dot_matches_newline: bool,
    /// `^`, `$` and `.` take a carriage return for a line's end too.
    pub crlf: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Case {
    #[default]
    Sensitive,
    Insensitive,
    /// Sensitive if the pattern has an upper-case letter.
    Smart,
}

/// Which lines to report.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct GrepOptions {
    /// Report the lines that do not match.
    pub invert: bool,
    /// Lines of context before each match.
    pub before: usize,
    pub after: usize,
    /// The most matching lines for one file.
    pub max_count: Option<usize>,
    /// Whether to find where in its line each match is.
    pub locate_matches: bool,
}

/// The flags that choose files. The paths of the scope always pass.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PathFilter {
    pub globs: Vec<String>,
    pub case_insensitive_globs: Vec<String>,
    pub types: Vec<String>,
    pub excluded_types: Vec<String>,
    /// Leaves out the names that start with a dot, unless a glob or a type selects them.
    pub skips_hidden: bool,
    /// How far below the paths of the scope a file may be. Their own files are at 1.
    pub max_depth: Option<usize>,
    pub max_file_bytes: Option<u64>,
    /// Globs match paths as they are shown from here.
    pub working_folder: WorkingFolder,
}

/// What was found in one file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GrepFile {
    pub file: ProjectPath,
    /// The size of the file's whole text.
    pub length: usize,
    /// Whether the pattern can match a line feed, so that one of `lines` may be several.
    pub is_multiline: bool,
    /// Ascending. Empty only for [`GrepRequest::lists_files`].
    #[serde(with = "packed_lines")]
    pub lines: Vec<GrepLine>,
    /// The text of all `lines`, in one allocation. See [`GrepFile::text`].
    #[serde(with = "serde_bytes")]
    pub text: Vec<u8>,
    /// Their matches, likewise. See [`GrepFile::matches`].
    pub matches: Vec<Range<usize>>,
}

/// A matching line, a line of context, or the lines of neighbouring multi-line matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrepLine {
    /// The number of its first line. Only line feeds end lines.
    pub number: usize,
    /// Its offsets in the file, with the line feed.
    pub offsets: Range<usize>,
    pub is_context: bool,
    /// Where it starts in [`GrepFile::text`].
    pub text_start: usize,
    /// Its part of [`GrepFile::matches`].
    pub matches: Range<usize>,
}

impl GrepFile {
    /// The bytes of a line, with the line feed.
    pub fn text(&self, line: &GrepLine) -> &[u8] {
        &self.text[line.text_start..][..line.offsets.len()]
    }

    /// The matches within [`GrepFile::text`], if they were asked for.
    pub fn matches(&self, line: &GrepLine) -> &[Range<usize>] {
        &self.matches[line.matches.clone()]
    }

    /// A line as valid UTF-8, without its terminator.
    pub fn row(&self, line: &GrepLine) -> Row {
        let bytes = self.text(line);
        let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        Row::new(line.number, bytes, self.matches(line).iter().cloned())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GrepSummary {
    /// The files that the index could not rule out.
    pub candidate_files: usize,
    pub explanation: Explanation,
    pub caveats: Caveats,
}

/// Lines as one string of bytes, with seven u32s each. An answer may have millions of them, and a
/// field at a time they would take longer to send than to find. No text is as large as 4 GiB.
mod packed_lines {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::GrepLine;

    type Packed = [[u8; 4]; 7];

    pub fn serialize<S: Serializer>(lines: &[GrepLine], out: S) -> Result<S::Ok, S::Error> {
        let packed: Vec<Packed> = lines.iter().map(pack).collect();
        out.serialize_bytes(packed.as_flattened().as_flattened())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<GrepLine>, D::Error> {
        let (numbers, _) = <&[u8]>::deserialize(input)?.as_chunks();
        Ok(numbers.as_chunks().0.iter().map(unpack).collect())
    }

    fn pack(GrepLine { number, offsets, is_context, text_start, matches }: &GrepLine) -> Packed {
        let context = usize::from(*is_context);
        [*number, offsets.start, offsets.end, context, *text_start, matches.start, matches.end]
            .map(|field| (field as u32).to_le_bytes())
    }

    fn unpack(packed: &Packed) -> GrepLine {
        let [number, start, end, context, text_start, first_match, matches_end] =
            packed.map(|field| u32::from_le_bytes(field) as usize);
        let matches = first_match..matches_end;
        GrepLine { number, offsets: start..end, is_context: context != 0, text_start, matches }
    }
}
