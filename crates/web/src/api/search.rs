//! `search`

use axum::Json;
use serde::Serialize;
use srcdex_api::Row;
use srcdex_api::search::{CommitRow, FileMatch, SearchRequest};
use utoipa::ToSchema;

use super::wire::{Gap, JsonPath, Person, ranges};
use crate::search::{self, DEFAULT_ROWS, MAX_ROWS};
use crate::view::Workload;
use crate::{Error, Params, Result, View};

/// One page of a search.
#[derive(Serialize, ToSchema)]
pub struct Results {
    /// The query as it was read.
    query: String,
    /// The exact number of files that match.
    total: usize,
    files: Vec<FileResult>,
    /// Null unless it was asked for.
    facets: Option<Facets>,
    /// With `facets`, if nothing matches: words that are spelled nearly like one of the query.
    suggestions: Vec<String>,
    /// What the user should know of how the query was read.
    notices: Vec<String>,
    gaps: Vec<Gap>,
}

/// A file that matches.
#[derive(Serialize, ToSchema)]
struct FileResult {
    #[serde(flatten)]
    place: JsonPath,
    language: &'static str,
    /// The revisions that were asked for and hold this content, the oldest first.
    revisions: Vec<String>,
    lines: Vec<LineResult>,
    /// Whether more of its lines match.
    more_lines: bool,
    /// The ten newest of its commits that `hist:` matches.
    commits: Vec<CommitResult>,
    /// The number of all of those.
    total_commits: usize,
}

/// A line, or at most 4,096 bytes of it around its first match.
#[derive(Serialize, ToSchema)]
pub struct LineResult {
    line: usize,
    text: String,
    /// Ranges of `text`. A line of context has none.
    matches: Vec<[usize; 2]>,
    /// How many characters of the line come before `text`.
    offset: usize,
    /// Whether `text` is only a part of the line.
    cut: bool,
    /// The function that it is in.
    scope: Option<String>,
    /// What a matching name is defined as here.
    kind: Option<&'static str>,
}

/// A commit, with the line of its message that matches.
#[derive(Serialize, ToSchema)]
struct CommitResult {
    commit: String,
    author: Person,
    text: String,
    matches: Vec<[usize; 2]>,
}

/// Exact counts of all the files that match, the largest first.
#[derive(Serialize, ToSchema)]
struct Facets {
    languages: Vec<NameCount>,
    projects: Vec<NameCount>,
    /// For each project, the folders in the deepest one that holds all its matches.
    folders: Vec<FolderCount>,
}

#[derive(Serialize, ToSchema)]
struct NameCount {
    name: String,
    files: usize,
}

#[derive(Serialize, ToSchema)]
struct FolderCount {
    #[serde(flatten)]
    place: JsonPath,
    files: usize,
}

/// Finds files and their lines with the query language.
#[utoipa::path(
    get,
    path = "/search",
    params(
        ("q" = String, Query, description = "The query"),
        ("read" = Option<String>, Query, description = "Read `q` as the search box does: auto, query, code, regex or question"),
        ("project" = Option<Vec<String>>, Query, description = "Only these projects"),
        ("group" = Option<Vec<String>>, Query, description = "Only these groups of projects"),
        ("rev" = Option<String>, Query, description = "An indexed revision, or a glob"),
        ("lang" = Option<String>, Query, description = "Only files in this language"),
        ("folder" = Option<String>, Query, description = "Only below this folder of a project"),
        ("sort" = Option<String>, Query, description = "relevancy, lastmodtime or fullpath"),
        ("start" = Option<usize>, Query, description = "How many files to pass over"),
        ("n" = Option<usize>, Query, description = "The most files: 25, up to 1,000"),
        ("lines" = Option<usize>, Query, description = "The most lines of each: 10, up to 32,767"),
        ("facets" = Option<bool>, Query, description = "Count the files, and suggest spellings"),
    ),
    responses((status = 200, body = Results), (status = "default", body = Error))
)]
pub async fn search(view: View, params: Params) -> Result<Json<Results>> {
    let request = search::parse_request(&params)?;
    if request.query.to_form().is_blank() {
        return Err(crate::params::missing("q"));
    }
    let rows = params.number("lines", 0..=MAX_ROWS)?.unwrap_or(DEFAULT_ROWS);
    let facets = params.flag("facets")?;
    let row_limits = search::row_limits(rows);
    let request = SearchRequest { strict: true, row_limits, facets, suggest: facets, ..request };
    view.run(Workload::Search, move |service| {
        let (files, summary) = search::run(service, &request)?;
        Ok(Json(Results {
            query: summary.query,
            total: summary.total,
            files: files.into_iter().map(FileResult::from).collect(),
            facets: facets.then(|| summary.facets.into()),
            suggestions: summary.suggestions.into_iter().map(|spelling| spelling.word).collect(),
            gaps: Gap::list(&summary.caveats),
            notices: summary.caveats.notices,
        }))
    })
    .await
}

impl From<srcdex_api::search::Facets> for Facets {
    fn from(facets: srcdex_api::search::Facets) -> Facets {
        let count = |name: &str, files| NameCount { name: name.to_owned(), files };
        let languages = facets.languages.into_iter();
        let folder = |(path, files)| FolderCount { place: JsonPath::from(&path), files };
        Facets {
            languages: languages.map(|(language, files)| count(language.name(), files)).collect(),
            projects: facets.projects.iter().map(|(name, files)| count(name, *files)).collect(),
            folders: facets.folders.into_iter().map(folder).collect(),
        }
    }
}

impl From<FileMatch> for FileResult {
    fn from(mut hit: FileMatch) -> FileResult {
        hit.rows.sort_by_key(|row| row.line);
        let commit = |CommitRow { commit, text, marks }| CommitResult {
            commit: commit.id.to_string(),
            author: Person::from(&commit.author),
            matches: ranges(text.as_bytes(), &marks),
            text,
        };
        FileResult {
            place: JsonPath::from(&hit.file),
            language: hit.language.name(),
            revisions: hit.revisions,
            lines: hit.rows.into_iter().map(LineResult::from).collect(),
            more_lines: hit.has_more,
            commits: hit.commits.rows.into_iter().map(commit).collect(),
            total_commits: hit.commits.total,
        }
    }
}

impl From<Row> for LineResult {
    fn from(row: Row) -> LineResult {
        LineResult {
            line: row.line,
            matches: ranges(row.text.as_bytes(), &row.marks),
            text: row.text,
            offset: row.cut_before,
            cut: row.cut_before > 0 || row.cut_after,
            scope: row.scope,
            kind: row.tag.map(|tag| tag.kind.name()),
        }
    }
}
