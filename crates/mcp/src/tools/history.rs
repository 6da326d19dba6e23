//! `log` and `blame`

use std::ops::ControlFlow;

use jiff::Timestamp;
use jiff::tz::Offset;
use srcdex_engine::history::{BlameQuery, LogEntry, LogQuery, Signature};

use super::Tool;
use super::read::{MAX_LINE_BYTES, range};
use crate::arguments::{ANY_REVISION, END_LINE, OFFSET, START_LINE, Shape, parameter};
use crate::page::{MAX_ROW_BYTES, PAGE_BYTES, Page, indented, pluralized, remark, truncated};
use crate::request::Request;
use crate::{Result, fail};

/// The most lines of one blame.
const MAX_BLAME_LINES: usize = 200;
/// How much of one commit is shown.
const MAX_MESSAGE_BYTES: usize = 4000;
const MAX_CHANGED_FILES: usize = 40;

pub const LOG: Tool = Tool {
    name: "log",
    description: "List commits, newest first: of a file (through its renames), of a folder, or of \
        everything. For one commit's whole message and files, give its id as `rev`, with \
        details=true and limit=1.",
    parameters: &[
        parameter("path", Shape::Text, "A file or folder, which need not exist any more"),
        parameter("grep", Shape::Text, "A regex that the message must match"),
        parameter("author", Shape::Text, "A regex for the author's name or address"),
        parameter(
            "changed",
            Shape::Text,
            "Text that the commit adds or removes; slow without `path`",
        ),
        parameter("rev", Shape::Text, "The branch, tag or commit to start at"),
        parameter("details", Shape::Switch, "Add whole messages and the changed files"),
        parameter("limit", Shape::Number(1, 200), "The most commits: 20"),
        OFFSET,
    ],
    is_search: false,
    run: log,
};

pub const BLAME: Tool = Tool {
    name: "blame",
    description: "Show the commit, date, author and summary that each line of a file comes from. \
        Up to 200 lines at a time.",
    parameters: &[
        parameter("path", Shape::Required, "The file"),
        START_LINE,
        END_LINE,
        ANY_REVISION,
    ],
    is_search: false,
    run: blame,
};

fn log(request: &Request<'_>) -> Result<String> {
    let arguments = request.arguments;
    let index = request.index;
    let places = match arguments.text("path") {
        Some(path) => request.past_places(path)?,
        None => index.projects().map(|project| (project, Vec::new())).collect(),
    };
    let query = LogQuery {
        revision: arguments.text("rev"),
        grep: arguments.text("grep"),
        author: arguments.text("author"),
        changed: arguments.text("changed").map(str::as_bytes),
        files: arguments.is_on("details"),
    };
    let mut page = Page::new(arguments, 20);
    let notices = index.log(&places, &query, page.needed(), |entry| {
        let item = describe(request, &entry, query.files, places.len() > 1);
        let goes_on = page.offer(&[], &item) && index.proceed().is_ok();
        if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    index.proceed()?;
    let mut answer = match page.is_empty() {
        true => "No commit matches. Check the path, or use fewer filters.\n".to_owned(),
        false => page.finish("commits", None),
    };
    answer.extend(notices.iter().map(remark));
    Ok(answer)
}

fn describe(request: &Request<'_>, entry: &LogEntry<'_>, details: bool, is_mixed: bool) -> String {
    let commit = &entry.commit;
    let mut text = heading(&commit.id.short(), &commit.author, commit.summary());
    text.extend((!entry.tags.is_empty()).then(|| format!("  [tag {}]", entry.tags.join(" "))));
    if is_mixed || !entry.repository.is_empty() {
        text += &format!("  [in {}]", request.paths.show(entry.project, entry.repository));
    }
    if details {
        let body = commit.message.trim_start().split_once('\n').unwrap_or_default().1.trim();
        if !body.is_empty() {
            text += &format!("\n{}", indented("  | ", &truncated(body, MAX_MESSAGE_BYTES)));
        }
        for change in commit.changes.iter().take(MAX_CHANGED_FILES) {
            let show = |path: &[u8]| request.paths.show(entry.project, path);
            text += &format!("\n  {} {}", char::from(change.kind as u8), show(&change.path));
            text.extend(change.from.as_ref().map(|from| format!(" (from {})", show(from))));
        }
        if let left @ 1.. = commit.changes.len().saturating_sub(MAX_CHANGED_FILES) {
            text += &format!("\n  [and {}]", pluralized(left, "more file"));
        }
    }
    text
}

/// The date is by the author's own clock.
fn heading(id: &str, author: &Signature, summary: &str) -> String {
    let offset = Offset::from_seconds(author.offset.saturating_mul(60)).unwrap_or(Offset::UTC);
    let date = offset.to_datetime(Timestamp::from_second(author.time).unwrap_or_default()).date();
    format!("{id} {date} {}: {}", author.name, truncated(summary, MAX_ROW_BYTES))
}

fn blame(request: &Request<'_>) -> Result<String> {
    let arguments = request.arguments;
    let (typed, numbers) = request.path_and_position().unwrap_or_default();
    let start = arguments.number("start_line").or(numbers.first().copied());
    let (start, end) = range(start, arguments.number("end_line"))?;
    let revision = arguments.text("rev");
    if revision.is_none() {
        request.file(typed)?;
    }
    let [(project, path)] = &request.past_places(typed)?[..] else {
        fail!("{typed} is a folder; name a file in it, which `outline` lists");
    };
    // One more line than is shown tells whether the file goes on.
    let query = BlameQuery { revision, lines: Some(start..=end.min(start + MAX_BLAME_LINES)) };
    let blame = request.index.blame(*project, path, &query)?;
    let mut answer: String = blame.notices().iter().map(remark).collect();
    let mut previous = None;
    for (place, line) in blame.lines.iter().enumerate() {
        if place == MAX_BLAME_LINES || answer.len() > PAGE_BYTES {
            let next = line.line;
            return Ok(
                answer + &remark(format!("Cut. For more, repeat the call with start_line={next}."))
            );
        }
        if previous.replace(line.commit) != Some(line.commit) {
            answer += &match line.commit.map(|commit| &blame.commits[commit]) {
                Some(origin) => heading(&origin.id.short(), &origin.author, &origin.summary) + "\n",
                None => "not committed\n".to_owned(),
            };
        }
        answer += &format!("  {}\t{}\n", line.line, truncated(&line.text, MAX_LINE_BYTES));
    }
    Ok(answer)
}
