//! Any text is a query that can be printed and answered, or gets an error that points into it.
#![no_main]

use std::sync::LazyLock;

use srcdex_engine::{Index, Sort};
use srcdex_query::{Form, parse_or_literal};

static INDEX: LazyLock<Index> = LazyLock::new(|| Index::open(&srcdex_fuzz::small_index()).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let form = Form { defs: text.into(), path: text.into(), hist: text.into(), ..Form::default() };
    let _ = form.parse_or_literal().map(|(query, _)| query.to_string());
    match parse_or_literal(text) {
        Err(error) => assert!(text.is_char_boundary(error.position), "{}", error.pointer(text)),
        Ok((query, _)) => {
            let _ = query.to_string();
            let Ok(search) = INDEX.search(&query) else { return };
            for found in search.rank(Sort::Relevancy, 1).unwrap().files {
                INDEX.lines(&query, search.file(found.file).unwrap()).unwrap();
            }
        }
    }
});
