//! The help, whose examples are links, and the browser's settings.

use askama::Template;
use axum::response::Response;

use super::frame::Frame;
use super::html::icon;
use super::{PageRequest, render};
use crate::Result;

/// Queries, each with what it finds.
type Table = &'static [(&'static str, &'static str)];

pub const FIRST_EXAMPLES: Table = &[
    ("defs:main kind:function", "Where a function is defined"),
    ("refs:size -path:test", "Uses of a name, outside the tests"),
    ("\"out of memory\" in:string", "A phrase in string literals"),
    ("/TODO|FIXME/ in:comment", "A regular expression in comments"),
    ("if (size > 0)", "Code, as it was pasted"),
    ("where are errors reported", "A question in plain words"),
];

const SECTIONS: [(&str, Table); 4] = [
    (
        "What to look for",
        &[
            ("buffer size", "Files that hold both words, in any case"),
            ("\"out of memory\"", "Words that stand together"),
            ("defs:main", "Where a name is defined"),
            ("refs:size", "A name in code, not in comments or strings"),
            ("text:\"!= 0\"", "Exact text, also inside a word"),
            ("if (size > 0)", "Code as it was pasted, with any white space"),
            ("/TODO|FIXME/", "A regular expression, in ripgrep's dialect"),
            (
                "about:\"where are errors reported\"",
                "The functions and types that best answer a question",
            ),
            (
                "printed:\"eth0: link is down, error -5\"",
                "The format string that printed a message",
            ),
            ("path:readme", "A word of the path"),
            ("hist:fix", "Files with such a commit"),
        ],
    ),
    (
        "Where to look",
        &[
            ("error lang:c", "In one language"),
            ("include file:*.h", "In files whose paths fit a glob"),
            ("error in:comment", "In comments; also in:code and in:string"),
            ("defs:init* kind:function", "Among definitions of one kind"),
            ("Error case:yes", "In exactly this case, as when code or a regex has a capital"),
            (
                "error project:*",
                "In the projects whose names fit; rev: does that for indexed revisions",
            ),
        ],
    ),
    (
        "Inexact terms",
        &[
            ("alloc*", "Any run of characters; a question mark stands for one"),
            ("refs:/(get|set)_[a-z]+/", "A regular expression over one whole token"),
            ("lenght~", "Within two edits; ~1 allows one"),
            ("\"file open\"~3", "A phrase, give or take three moves"),
        ],
    ),
    (
        "Operators",
        &[
            ("open OR close", "Either word"),
            ("open -close", "The first, in files without the second"),
            (
                "(open OR close) error",
                "A group. Operators have no precedence, so write the brackets",
            ),
            ("open^3 OR close", "The first counts more in the ranking"),
        ],
    ),
];

#[derive(Template)]
#[template(path = "help.html")]
struct HelpPage {
    frame: Frame,
}

#[derive(Template)]
#[template(path = "settings.html")]
struct SettingsPage {
    frame: Frame,
}

pub fn help(request: &PageRequest) -> Result<Response> {
    render(&HelpPage { frame: Frame::new(&request.view, "Help") })
}

pub fn settings(request: &PageRequest) -> Result<Response> {
    render(&SettingsPage { frame: Frame::new(&request.view, "Settings") })
}
