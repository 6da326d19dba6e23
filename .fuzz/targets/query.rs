//! Any text is a query that can be printed and answered, or gets an error that points into it.
#![no_main]

use std::sync::LazyLock;

use srcdex_api::search::{LinesRequest, QueryText, SearchRequest};
use srcdex_api::{ErrorKind, RowLimits, Service, collect};
use srcdex_query::{Form, Switches, interpret};
use srcdex_service::Local;

static INDEX: LazyLock<Local> = LazyLock::new(|| Local::open(&srcdex_fuzz::small_index()).unwrap());

fn is_refusal(kind: &ErrorKind) -> bool {
    matches!(kind, ErrorKind::Invalid | ErrorKind::Query { .. } | ErrorKind::PatternSyntax | ErrorKind::PatternLineBreak)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let form = Form { defs: text.into(), path: text.into(), hist: text.into(), ..Form::default() };
    let _ = form.parse_or_literal().map(|(query, _)| query.to_string());
    match interpret(text, Switches::default()) {
        Err(error) => assert!(text.is_char_boundary(error.position), "{}", error.pointer(text)),
        Ok(readings) => {
            readings.attempts.iter().for_each(|attempt| drop(attempt.query.to_string()));
            let query = QueryText::Text(text.into());
            let request = SearchRequest { limit: 1, ..SearchRequest::new(query.clone()) };
            let files = match collect(|sink| INDEX.search(&request, sink)) {
                Ok((files, _)) => files,
                Err(error) => return assert!(is_refusal(&error.kind), "{error}"),
            };
            for found in files {
                let file = found.file.at(None);
                let row_limits = RowLimits::default();
                let lines = INDEX.lines(&LinesRequest { query: query.clone(), file, row_limits });
                // A `rev:` in the query need not name a revision.
                lines.err().inspect(|error| assert_eq!(error.kind, ErrorKind::RevisionNotIndexed));
            }
        }
    }
});
