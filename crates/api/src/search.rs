//! Searching with the query language.

use std::ops::Range;

use serde::{Deserialize, Serialize};
pub use srcdex_query::{Form, Reading, Switches};
use srcdex_syntax::Language;

use crate::files::{FileStats, PathInfo};
use crate::history::Commit;
use crate::{Caveats, FileRef, ProjectPath, Row, RowLimits, Scope};

/// A query as it was typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum QueryText {
    /// One text, read as it was meant.
    Text(String),
    /// The same in the field `full`, beside the form's other fields.
    SearchBox(Form, Switches),
    /// The six fields of OpenGrok's form, in Lucene's grammar.
    Form(Form),
}

impl QueryText {
    /// One text is the field `full`.
    pub fn to_form(&self) -> Form {
        match self {
            QueryText::Text(text) => Form { full: text.clone(), ..Form::default() },
            QueryText::SearchBox(form, _) | QueryText::Form(form) => form.clone(),
        }
    }

    pub fn switches(&self) -> Switches {
        match self {
            QueryText::SearchBox(_, switches) => *switches,
            QueryText::Text(_) | QueryText::Form(_) => Switches::default(),
        }
    }

    /// One text with these switches.
    pub fn with_switches(text: String, switches: Switches) -> QueryText {
        QueryText::SearchBox(Form { full: text, ..Form::default() }, switches)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchRequest {
    pub query: QueryText,
    /// Whether a field that breaks Lucene's grammar is an error. Otherwise it is searched for literally.
    pub strict: bool,
    pub scope: Scope,
    /// Only files of a project that is in one of these too. Those of the scope add projects instead.
    pub groups: Vec<String>,
    pub language: Option<Language>,
    /// Only files below this folder of any project.
    pub folder: Option<Vec<u8>>,
    /// Whether to leave out the subfolders of that folder, or else those of each project's root.
    pub own_files_only: bool,
    pub sort: Sort,
    /// How many files to skip.
    pub start: usize,
    /// The most files to list.
    pub limit: usize,
    pub detail: Detail,
    pub row_limits: RowLimits,
    /// The most commits that a file lists for `hist:`.
    pub commit_limit: usize,
    /// Whether a file lists its best rows, the best first, rather than its first.
    pub best_rows: bool,
    /// Whether to fill in [`SearchSummary::facets`].
    pub facets: bool,
    /// Whether to fill in [`SearchSummary::suggestions`].
    pub suggest: bool,
    /// Whether to fill in [`SearchSummary::causes`].
    pub diagnose: bool,
    /// Whether to fill in [`SearchSummary::explanation`].
    pub explain: bool,
}

impl SearchRequest {
    /// Asks for every file of every project, with all its rows annotated.
    pub fn new(query: QueryText) -> SearchRequest {
        SearchRequest {
            query,
            strict: false,
            scope: Scope::default(),
            groups: Vec::new(),
            language: None,
            folder: None,
            own_files_only: false,
            sort: Sort::Relevancy,
            start: 0,
            limit: usize::MAX,
            detail: Detail::Annotated,
            row_limits: RowLimits::default(),
            commit_limit: 10,
            best_rows: false,
            facets: false,
            suggest: false,
            diagnose: false,
            explain: false,
        }
    }
}

/// The order of a search's files. The names are OpenGrok's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    /// Definitions first, then source before tests, generated and vendored files.
    #[default]
    Relevancy,
    /// The newest first.
    LastModTime,
    /// Ascending by the bytes of project and path.
    FullPath,
}

/// How much is read of each file that is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    /// Nothing, so there are no rows or commits.
    Paths,
    /// Rows without scopes and tags.
    Rows,
    Annotated,
    /// Those, and the file's [`FileFacts`].
    WithFacts,
}

/// What a page needs to link to a file. It comes with the match, which saves a cluster two calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileFacts {
    pub stats: FileStats,
    pub has_history: bool,
}

/// A file that matches. One that matches by its path alone has no rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileMatch {
    pub file: ProjectPath,
    pub language: Language,
    /// The revisions that the query selects and that have this content, the oldest first.
    pub revisions: Vec<String>,
    /// Whether the same path may come again, so that only `revisions` tells the two apart.
    pub spans_revisions: bool,
    /// Ascending by line. The best come first instead for `about:`, and if the request asks for them.
    pub rows: Vec<Row>,
    /// Whether the limits left rows out.
    pub has_more: bool,
    pub commits: MatchingCommits,
    pub facts: Option<FileFacts>,
}

/// The commits of a file that a query's `hist:` terms match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchingCommits {
    /// The newest ten.
    pub rows: Vec<CommitRow>,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitRow {
    /// Without the mailmap, its parents and its changes.
    pub commit: Commit,
    /// The first line of its message that has a match, or else the first.
    pub text: String,
    /// The matches in `text`, ascending and apart. None if only its id, date or author matches.
    pub marks: Vec<Range<usize>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SearchSummary {
    /// The query as it was read, printed as OpenGrok prints it.
    pub query: String,
    pub reading: Reading,
    /// The other readings that the text could have.
    pub other_readings: Vec<Reading>,
    /// Whether the text was read as a query only because no file has it as code.
    pub is_second_guess: bool,
    /// Whether `about:` ranked the files, so that they are the best few and not all that match.
    pub is_about: bool,
    /// Whether code, text or a regex ignores case because it has no capital letter.
    pub ignores_case: bool,
    /// Why the query, as it was most likely meant, matches nothing. The files, if there are any,
    /// then answer it as a question.
    pub causes: Vec<String>,
    /// The exact number of files that match.
    pub total: usize,
    pub facets: Facets,
    /// If nothing matches: other spellings of the words that no file has.
    pub suggestions: Vec<Suggestion>,
    pub explanation: Explanation,
    pub caveats: Caveats,
}

impl SearchSummary {
    /// How the text was read, unless that goes without saying.
    pub fn reading_remark(&self) -> Option<String> {
        if self.is_second_guess {
            return Some(format!(
                "no file has this very text, so it is read as the query `{}`",
                self.query
            ));
        }
        let case = if self.ignores_case { ", ignoring case" } else { "" };
        let is_plain = self.reading == Reading::Query && !self.ignores_case;
        (!is_plain).then(|| format!("read as {}{case}", self.reading.noun()))
    }
}

/// Exact counts of the matching files. Each list has its largest count first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facets {
    /// Files without indexed content count as binary.
    pub languages: Vec<(Language, usize)>,
    pub projects: Vec<(String, usize)>,
    /// For each project, the folders in the deepest one that holds all its matches.
    pub folders: Vec<(ProjectPath, usize)>,
    /// For each project, that deepest folder, if it has matches outside its folders.
    pub own_files: Vec<(ProjectPath, usize)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suggestion {
    /// The word that the index has.
    pub word: String,
    /// The query, with that word in the place of the one that was typed.
    pub form: Form,
}

/// How a query was answered. It is empty for a caller with a limited grant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Explanation {
    /// What was looked up in the index, a line for each part of the query.
    pub plan: Vec<String>,
    pub stats: ReadStats,
}

impl Explanation {
    /// Adds that of another shard.
    pub fn merge(&mut self, other: Explanation) {
        self.plan.extend(other.plan);
        self.stats = [self.stats, other.stats].into_iter().sum();
    }
}

/// How much of the index a query read. These counts do not depend on the machine's speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadStats {
    /// Blocks of the vocabulary that were scanned.
    pub term_blocks: u64,
    /// Bytes of postings that were decoded.
    pub posting_bytes: u64,
    /// Chunks of text that were decompressed.
    pub chunks: u64,
    /// The size of those chunks.
    pub text_bytes: u64,
}

impl std::iter::Sum for ReadStats {
    fn sum<I: Iterator<Item = ReadStats>>(parts: I) -> ReadStats {
        parts.fold(ReadStats::default(), |a, b| ReadStats {
            term_blocks: a.term_blocks + b.term_blocks,
            posting_bytes: a.posting_bytes + b.posting_bytes,
            chunks: a.chunks + b.chunks,
            text_bytes: a.text_bytes + b.text_bytes,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinesRequest {
    pub query: QueryText,
    /// Without a revision: the newest that has the file, of those that the query's `rev:` selects.
    pub file: FileRef,
    pub row_limits: RowLimits,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lines {
    /// The query as it was read.
    pub query: String,
    pub file: PathInfo,
    pub rows: Vec<Row>,
    /// Whether the limits left rows out.
    pub has_more: bool,
    pub caveats: Caveats,
}
