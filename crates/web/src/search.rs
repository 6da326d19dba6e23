//! One page of a search, as plain data for the pages and both APIs.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use srcdex_engine::history::MatchingCommits;
use srcdex_engine::{Facets, Gaps, Index, Listing, Project, Row, RowLimits, Search, Sort};
use srcdex_query::{Clause, Form, Occur, Query};
use srcdex_syntax::Language;

use crate::completion::spellings;
use crate::{Address, Error, Params, Result};

/// No row is longer than this many bytes. A longer line is cut around its first match.
pub const MAX_ROW_BYTES: usize = 4096;
/// No file lists more rows than this.
pub const MAX_ROWS: usize = 32_767;
/// No page has more files than this, but in OpenGrok's API.
pub const MAX_FILES: usize = 1000;
/// Offsets and counts in parameters fit 32 bits.
pub const MAX_NUMBER: usize = i32::MAX as usize;
/// When the rows of a page take this much memory, it fails.
const MAX_PAGE_BYTES: usize = 128 << 20;

/// What to search for, and which page of it.
#[derive(Clone, Debug)]
pub struct SearchRequest {
    /// The six fields. One box is `full`.
    pub form: Form,
    /// Names, or names joined by commas. With no projects and no groups, all are searched.
    pub projects: Vec<String>,
    /// Likewise.
    pub groups: Vec<String>,
    /// An indexed revision, or a glob.
    pub revision: Option<String>,
    /// Only files in this language.
    pub language: Option<Language>,
    /// Only files below this folder, which is relative to their project.
    pub folder: Option<Vec<u8>>,
    /// The order of the files.
    pub sort: Sort,
    /// How many files to pass over.
    pub start: usize,
    /// The most files to list.
    pub page_size: usize,
    /// The most rows for each of them.
    pub lines_per_file: usize,
    /// Whether text that breaks the grammar is an error, and not searched for as it stands.
    pub strict: bool,
    /// Whether to count the files by language, folder and project, and to suggest spellings.
    pub guidance: bool,
}

/// One page of results.
#[derive(Clone, Debug)]
pub struct SearchResults {
    /// The form as it was read. It prints as OpenGrok prints it.
    pub query: Query,
    /// The exact number of files that match.
    pub total: usize,
    /// The page's files, in order.
    pub files: Vec<FileHit>,
    /// What the user should know of how the query was read.
    pub notices: Vec<String>,
    /// What is missing from the index, and might have matched.
    pub gaps: Gaps,
    /// Where all the matching files are.
    pub facets: Facets,
    /// If nothing matches: words that are spelled nearly alike.
    pub suggestions: Vec<Suggestion>,
    /// How long it took.
    pub elapsed: Duration,
}

/// A file that matches.
#[derive(Clone, Debug)]
pub struct FileHit {
    /// Where it is.
    pub address: Address,
    /// What it is written in.
    pub language: Language,
    /// The revisions that were asked for and hold this content, the oldest first.
    pub revisions: Vec<String>,
    /// Its first matching lines. [`Row::excerpt`] shortens one for a page.
    pub rows: Vec<Row>,
    /// Whether more lines match.
    pub has_more: bool,
    /// Its commits that `hist:` matches.
    pub commits: MatchingCommits,
}

/// Another spelling of a word of the query.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// The word that the index has.
    pub word: String,
    /// The form, with that word in the place of the one that was typed.
    pub form: Form,
}

impl Default for SearchRequest {
    fn default() -> SearchRequest {
        SearchRequest {
            form: Form::default(),
            projects: Vec::new(),
            groups: Vec::new(),
            revision: None,
            language: None,
            folder: None,
            sort: Sort::Relevancy,
            start: 0,
            page_size: 25,
            lines_per_file: 10,
            strict: false,
            guidance: true,
        }
    }
}

/// The six fields under their names in the web form. `q` is another name for `full`.
pub fn parse_form(params: &Params) -> Result<Form> {
    Ok(Form {
        full: params.any_of(&["full", "q"])?,
        defs: params.any_of(&["defs"])?,
        refs: params.any_of(&["refs"])?,
        path: params.any_of(&["path"])?,
        hist: params.any_of(&["hist"])?,
        r#type: params.any_of(&["type"])?,
    })
}

/// The order that OpenGrok calls `name`.
pub fn parse_sort(name: &str) -> Option<Sort> {
    match name {
        "relevancy" => Some(Sort::Relevancy),
        "lastmodtime" => Some(Sort::LastModTime),
        "fullpath" => Some(Sort::FullPath),
        _ => None,
    }
}

impl SearchRequest {
    /// Reads the six fields, `project`, `group`, `searchall`, `rev`, `lang`, `folder`, `sort`,
    /// `start` and `n`.
    pub fn from_params(params: &Params) -> Result<SearchRequest> {
        let default = SearchRequest::default();
        let all = params.flag("searchall")?;
        let names = |key| -> Result<Vec<String>> {
            Ok(params.all(key)?.into_iter().filter(|_| !all).map(str::to_owned).collect())
        };
        let language = params.text("lang")?.map(|name| {
            Language::from_name(name).ok_or_else(|| {
                Error::bad_request(format!("`lang`: no language is called `{name}`"))
            })
        });
        let sort = params.text("sort")?.map(|name| {
            parse_sort(name).ok_or_else(|| {
                Error::bad_request(format!(
                    "`sort` must be relevancy, lastmodtime or fullpath, not `{name}`"
                ))
            })
        });
        Ok(SearchRequest {
            form: parse_form(params)?,
            projects: names("project")?,
            groups: names("group")?,
            revision: params.text("rev")?.map(str::to_owned),
            language: language.transpose()?,
            folder: params.bytes("folder").map(<[u8]>::to_vec),
            sort: sort.transpose()?.unwrap_or(default.sort),
            start: params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0),
            page_size: params.number("n", 1..=MAX_FILES)?.unwrap_or(default.page_size),
            ..default
        })
    }

    /// Whether no field holds anything.
    pub fn is_blank(&self) -> bool {
        let Form { full, defs, refs, path, hist, r#type } = &self.form;
        [full, defs, refs, path, hist, r#type].iter().all(|text| text.trim().is_empty())
    }

    /// Searches. Call it in [`View::run_search`](crate::View::run_search).
    pub fn run(&self, index: &Index) -> Result<SearchResults> {
        let started = Instant::now();
        let (query, fault) = match self.strict {
            true => (self.form.parse()?, None),
            false => self.form.parse_or_literal()?,
        };
        let (index, mut notices) = select(index, &self.projects, &self.groups);
        notices.extend(
            fault.map(|fault| {
                format!("searching for the literal text, since it is no query: {fault}")
            }),
        );
        let limits =
            RowLimits { rows: self.lines_per_file.min(MAX_ROWS), row_bytes: MAX_ROW_BYTES };
        let search = index.search(&self.narrowed(&query))?.within(limits);
        notices.extend(search.notices().iter().map(|notice| notice.to_string()));
        let end = self.start.saturating_add(self.page_size);
        let (ranking, facets) = if self.guidance {
            let (ranking, all) = search.rank_all(self.sort, end)?;
            (ranking, search.facets(&all)?)
        } else {
            (search.rank(self.sort, end)?, Facets::default())
        };
        let files = list(&index, &search, ranking.files.get(self.start..).unwrap_or_default())?;
        let suggestions = match ranking.total {
            0 if self.guidance => spellings(&index, &self.form, &query)?,
            _ => Vec::new(),
        };
        let total = ranking.total;
        let gaps = search.gaps()?;
        let elapsed = started.elapsed();
        Ok(SearchResults { query, total, files, notices, gaps, facets, suggestions, elapsed })
    }

    /// `query`, within the revision, the language and the folder.
    fn narrowed(&self, query: &Query) -> Query {
        let folder = self.folder.as_ref().map(|folder| folder.to_str_lossy());
        let folder = folder.as_ref().map(|own| own.trim_matches('/')).filter(|own| !own.is_empty());
        let filters = [
            self.revision.clone().map(Query::Rev),
            self.language.map(Query::Lang),
            folder.map(|folder| Query::File(format!("/{}/", literal_glob(folder)))),
        ];
        if filters.iter().all(Option::is_none) {
            return query.clone();
        }
        let all = [query.clone()].into_iter().chain(filters.into_iter().flatten());
        Query::List(all.map(|query| Clause { occur: Occur::Must, query }).collect())
    }
}

fn literal_glob(text: &str) -> String {
    let escape = |c: char| match c {
        '?' | '*' | '[' | ']' | '{' | '}' => format!("[{c}]"),
        '\\' => r"\\".to_owned(),
        // It stands for bytes that are not UTF-8.
        char::REPLACEMENT_CHARACTER => "?*".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// The index within some projects and groups, and a notice for each name that is not known.
pub fn select(index: &Index, projects: &[String], groups: &[String]) -> (Index, Vec<String>) {
    if projects.is_empty() && groups.is_empty() {
        return (index.clone(), Vec::new());
    }
    let mut notices = Vec::new();
    let mut known =
        |given: &[String], explain: &dyn Fn(&str) -> String, has: fn(Project<'_>, &str) -> bool| {
            let exists = |name: &str| index.projects().any(|project| has(project, name));
            // A name may hold a comma itself.
            let names = given.iter().flat_map(|text| match exists(text) {
                true => vec![&text[..]],
                false => text.split(',').filter(|name| !name.is_empty()).collect(),
            });
            let (known, unknown): (Vec<&str>, Vec<&str>) = names.partition(|name| exists(name));
            notices.extend(unknown.into_iter().map(explain));
            known.into_iter().map(str::to_owned).collect::<Vec<_>>()
        };
    let projects = known(projects, &|name| index.explain_absence(name), |project, name| {
        project.name() == name
    });
    let groups = known(groups, &|name| format!("no group is called `{name}`"), is_in_group);
    let is_chosen = |project: Project<'_>| {
        projects.iter().any(|name| name == project.name())
            || groups.iter().any(|group| is_in_group(project, group))
    };
    (index.restricted(is_chosen), notices)
}

/// A group inside another also goes by its own name alone.
pub fn is_in_group(project: Project<'_>, group: &str) -> bool {
    project.groups().iter().any(|path| path == group || path.rsplit('/').next() == Some(group))
}

fn list(
    index: &Index,
    search: &Search<'_>,
    files: &[srcdex_engine::Found],
) -> Result<Vec<FileHit>> {
    let gather = |batch: &mut Vec<Result<FileHit>>, listing: Listing<'_>| {
        batch.push(FileHit::of(index, listing));
    };
    let mut hits = Vec::new();
    let mut bytes = 0;
    search.list(files, true, gather, |batch| {
        let rows = batch.iter().flatten().flat_map(|hit| &hit.rows);
        bytes += rows
            .map(|row| size_of::<Row>() + row.text.len() + size_of_val(&row.marks[..]))
            .sum::<usize>();
        hits.extend(batch);
        if bytes > MAX_PAGE_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if bytes > MAX_PAGE_BYTES {
        return Err(Error::bad_request(format!(
            "the answer would take over {} MiB; ask for fewer files, or fewer lines of each",
            MAX_PAGE_BYTES >> 20
        )));
    }
    hits.into_iter().collect()
}

impl FileHit {
    fn of(index: &Index, listing: Listing<'_>) -> Result<FileHit> {
        let Listing { file, revisions, rows, has_more, commits, .. } = listing;
        let language = index.reading(file.id)?.language;
        Ok(FileHit {
            address: Address::of(file),
            language,
            revisions: revisions.into_iter().map(str::to_owned).collect(),
            rows,
            has_more,
            commits,
        })
    }
}

/// One line on what an answer may lack, if anything.
pub fn summarise(gaps: &Gaps) -> Option<String> {
    gaps.summary(|gap| Address::new(&gap.project, &gap.path).to_string())
}
