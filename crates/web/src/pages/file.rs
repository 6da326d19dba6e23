//! A file's page: its lines and its outline.

use askama::Template;
use axum::Json;
use axum::response::{IntoResponse, Response};
use bstr::ByteSlice;
use srcdex_api::Service;
use srcdex_api::files::{
    Definition, FileInfo, FileStats, FileText, FileView, FindInFileRequest, ReadRequest, Window,
};
use srcdex_api::history::{Version, parse_lines};
use srcdex_api::navigation::BuildStep;
use srcdex_api::search::{Form, LinesRequest, QueryText};
use srcdex_syntax::Kind;

use super::blame::Gutter;
use super::code::{BLOCK_LINES, CodeRenderer, class_of};
use super::failure::sentence;
use super::frame::{Frame, Switcher};
use super::html::{Markup, icon, is_reordering};
use super::mentions::FileLinks;
use super::note::Note;
use super::place::{Link, PageTarget};
use super::units::{Count, Size};
use super::{PageRequest, content, markdown, raw, redirect, render, switch};
use crate::params::MAX_NUMBER;
use crate::search::{row_limits, term};
use crate::{Params, Result};

/// A file of more lines or bytes is paged: it is sent a part at a time.
const MAX_WHOLE_LINES: usize = 20_000;
const MAX_WHOLE_BYTES: usize = 1 << 20;
pub const PART_LINES: usize = 5 * BLOCK_LINES;
/// The most occurrences that a search within a file steps through.
const MAX_HITS: usize = 250_000;
const MAX_OUTLINE_ENTRIES: usize = 2000;
/// An outline reads all of a file, so a larger one has none.
const MAX_OUTLINED_BYTES: u64 = 8 << 20;

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage {
    frame: Frame,
    place: PageTarget,
    forge_link: Option<String>,
    switcher: Option<Switcher>,
    is_indexed: bool,
    has_history: bool,
    can_blame: bool,
    is_blamed: bool,
    /// Names the content that it shows.
    tag: String,
    /// A Markdown file, rendered.
    document: Option<Markup>,
    /// Whether the address asks for the lines, and not for the document.
    shows_source: bool,
    is_image: bool,
    /// A link to nothing has no bytes to download.
    has_content: bool,
    facts: Vec<String>,
    /// The options that build it, as a link to the makefile.
    build: Option<Link>,
    notices: Vec<String>,
    /// None for a binary file.
    text: Option<Text>,
    outline: Vec<Definition>,
    pages: Vec<Link>,
}

struct Text {
    blocks: Markup,
    lines: usize,
    /// Where a script gets the other blocks, if there are any.
    source: Option<String>,
}

impl FilePage {
    fn class_of(&self, symbol: &Definition) -> &'static str {
        class_of(symbol.kind)
    }

    /// Another page about the content that it shows, perhaps with a flag.
    fn link(&self, route: &str, flag: &str) -> String {
        let value = match flag {
            "" => "",
            "a" => "true",
            _ => "1",
        };
        self.place.link_with(route, &Params::default().and(flag, value).and("v", &self.tag))
    }

    fn is_paged(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.source.is_some())
    }
}

pub fn page(request: &PageRequest, service: &dyn Service, version: &Version) -> Result<Response> {
    let params = &request.params;
    let place = request.place()?;
    if params.text("part")? == Some("hits") {
        let text = params.required("mark")?.to_owned();
        let find = FindInFileRequest { file: place.file(), text, limit: MAX_HITS };
        return Ok(Json(service.find_in_file(&find)?).into_response());
    }
    let is_block = params.text("part")? == Some("block");
    let window = window(request, service, version, is_block)?;
    let FileText { file, view, caveats } =
        service.read(&ReadRequest { file: place.file(), window: window.clone() })?;
    if params.flag("permalink")? {
        return switch::permalink(request, service, version);
    }
    if let Some(offset) = params.number("mo", 0..=MAX_NUMBER)?
        && version.is_indexed
    {
        let line = line_at_offset(service, &place, offset)?.to_string();
        let page = request.link(&params.without("mo").with("fi", &line));
        return redirect(format!("{page}#{line}"));
    }

    let FileInfo { format, stats } = file.file()?;
    let can_blame = version.commit.is_some() && format.is_text_to_git();
    let mut is_blamed = false;
    let mut document = None;
    // Decoding changes a text's length, so one of the same length is the file's own bytes.
    let own_bytes = view.as_ref().map(|view| &view.text[..]).filter(|text| {
        text.len() as u64 == stats.bytes && format.is_text_to_git() && !is_paged(stats)
    });
    let tag = content::tag(service, &place, version, own_bytes)?;
    let mut facts = vec![Size(stats.bytes).to_string()];
    let mut notices = Vec::from_iter(request.note.map(Note::text));
    let mut pages = Vec::new();
    let mut text = None;
    let mut outline = Vec::new();
    if let Some(view) = view {
        let gutter = params.flag("a")?.then(|| Gutter::new(service, version, &place, &view));
        // The lines can be read without their blame.
        let gutter = gutter.transpose().unwrap_or_else(|error| {
            notices.push(format!("There is no blame. {}", sentence(&error.message)));
            None
        });
        is_blamed = gutter.is_some();
        let links = FileLinks::resolve(service, &place, &view)?;
        let blocks = CodeRenderer::new(&place, version, links).blocks(&view, gutter.as_ref());
        if is_block {
            return Ok(blocks.into_response());
        }
        facts.insert(0, Count::of(view.line_count).with("line"));
        facts.push(format.language.name().to_owned());
        facts.extend(format.container.map(|archive| format!("unpacked from {}", archive.name())));
        facts.extend(format.shortfall.map(|cause| format!("definitions may be missing: {cause}")));
        notices.extend(gutter.iter().flat_map(Gutter::notices));
        notices.extend(reordering_notice(&view));
        if markdown::is_markdown(&place.address.path)
            && stats.bytes <= markdown::MAX_BYTES
            && view.is_whole()
        {
            document = Some(markdown::document(&view.text.to_str_lossy(), place.parent()));
        }
        let source = (!view.is_whole()).then(|| {
            facts.push("loaded in parts".to_owned());
            pages = part_links(request, &window, view.line_count);
            let block = Params::default().and("a", if is_blamed { "true" } else { "" });
            place.link_with("xref", &block.and("part", "block").and("v", &tag))
        });
        outline = match source.is_some() && version.is_indexed && stats.bytes <= MAX_OUTLINED_BYTES
        {
            true => service.outline(&place.file())?.definitions,
            false => view.outline,
        };
        text = Some(Text { blocks, lines: view.line_count, source });
    }
    let has_content = !(file.is_link && file.skip.is_some());
    match file.skip {
        Some(skip) if file.is_link => {
            notices
                .push(format!("This is a link {}, which this project does not hold.", skip.detail));
        }
        Some(skip) if text.is_some() || skip.is_gap => {
            notices.push(format!("The index does not hold all of this file: {skip}."));
        }
        _ => {}
    }
    outline.retain(|symbol| is_outlined(symbol.kind));
    outline.truncate(MAX_OUTLINE_ENTRIES + 1);
    facts.extend((outline.len() > MAX_OUTLINE_ENTRIES).then(|| "the outline is cut".to_owned()));

    let title =
        format!("{}{} - cross reference for {}", place.name(), place.title_suffix(), place.address);
    let mut frame = Frame::within(&request.view, service, title, &place.parent())?;

    frame.warn_if_stale(&caveats);
    let kept = Params::default().and_those_of(params, &["a"]).and("v", &tag);
    render(&FilePage {
        forge_link: frame.forge_link(&place, version),
        switcher: Switcher::new(service, &place, version, &kept)?,
        shows_source: ["plain", "a", "fi", "h"].iter().any(|key| params.bytes(key).is_some()),
        can_blame,
        tag,
        document,
        build: if version.is_indexed && text.is_some() {
            build_link(service, &place)?
        } else {
            None
        },
        is_indexed: version.is_indexed,
        has_history: version.commit.is_some(),
        is_blamed,
        has_content,
        is_image: has_content && raw::media_type(&place.name()).starts_with("image/"),
        frame,
        place,
        facts,
        notices,
        text,
        outline,
        pages,
    })
}

fn reordering_notice(view: &FileView) -> Option<String> {
    let lines = if view.text.is_ascii() { &[][..] } else { &view.lines };
    let first = lines.iter().find(|line| view.line_text(line).contains(is_reordering))?.number;
    Some(format!(
        "This file has invisible characters that reorder text, first on line {first}. \
         They can disguise code, so they are shown by their numbers."
    ))
}

fn build_link(service: &dyn Service, place: &PageTarget) -> Result<Option<Link>> {
    let steps = service.build_steps(&place.file())?;
    let condition = BuildStep::condition_text(&steps);
    let first = steps.iter().find(|step| !step.options.is_empty() && !condition.is_empty());
    Ok(first.map(|step| {
        let position = &step.location.position;
        let makefile = place.at(&position.file.path).link("xref");
        Link::new(format!("built with {condition}"), format!("{makefile}#{}", position.line))
    }))
}

fn is_outlined(kind: Kind) -> bool {
    !kind.is_local()
        && !matches!(kind, Kind::Member | Kind::Field | Kind::Enumerator | Kind::EnumConstant)
}

/// Whether a page holds only some of the file's lines.
pub fn is_paged(stats: FileStats) -> bool {
    stats.lines.unwrap_or(0) > MAX_WHOLE_LINES as u64 || stats.bytes > MAX_WHOLE_BYTES as u64
}

/// The lines to show if the file is paged: from `from`, or around what `fi` or `h` names.
fn window(
    request: &PageRequest,
    service: &dyn Service,
    version: &Version,
    is_block: bool,
) -> Result<Window> {
    let anchor = request.params.any_of(&["fi", "h"])?;
    let number = parse_lines(&anchor).map(|lines| *lines.start());
    let line = match (request.params.number("from", 1..=MAX_NUMBER)?, number) {
        (Some(from), _) => from,
        (None, Some(number)) => number,
        _ if anchor.is_empty() || !version.is_indexed => 1,
        _ => line_of_definition(service, &request.place()?, &anchor)?.unwrap_or(1),
    };
    let start = line.saturating_sub(1) / BLOCK_LINES * BLOCK_LINES + 1;
    if is_block {
        return Ok(Window::of(start..start + BLOCK_LINES));
    }
    let lines = start..start + PART_LINES;
    Ok(Window { lines, whole_lines: MAX_WHOLE_LINES, whole_bytes: MAX_WHOLE_BYTES })
}

/// Where a paged file defines `name`. In any other file, the browser finds the anchor.
fn line_of_definition(
    service: &dyn Service,
    place: &PageTarget,
    name: &str,
) -> Result<Option<usize>> {
    if !is_paged(service.stat(&place.file())?.file()?.stats) {
        return Ok(None);
    }
    let query = QueryText::Form(Form { defs: term(name), ..Form::default() });
    let request = LinesRequest { query, file: place.file(), row_limits: row_limits(PART_LINES) };
    Ok(service.lines(&request)?.rows.iter().find(|row| row.tag.is_some()).map(|row| row.line))
}

/// The line of an offset in UTF-16 units, which OpenGrok's links have as `mo`.
fn line_at_offset(service: &dyn Service, place: &PageTarget, mut offset: usize) -> Result<usize> {
    let mut start = 1;
    loop {
        // A line ends where the next one starts, so the windows overlap by one line.
        let window = Window::of(start..start + MAX_WHOLE_LINES + 1);
        let text = service.read(&ReadRequest { file: place.file(), window })?;
        let Some(view) = text.view else { return Ok(1) };
        for [line, next] in view.lines.array_windows() {
            let units =
                view.text[line.text.start..next.text.start].chars().map(char::len_utf16).sum();
            let Some(remaining) = offset.checked_sub(units) else { return Ok(line.number) };
            offset = remaining;
        }
        start += MAX_WHOLE_LINES;
        if start >= view.line_count {
            return Ok(view.line_count.max(1));
        }
    }
}

/// The links to the neighbouring parts, for a browser without scripts.
fn part_links(request: &PageRequest, window: &Window, line_count: usize) -> Vec<Link> {
    let start = window.lines.start.min(line_count + 1);
    let params = request.params.without("fi").without("h");
    let link =
        |label, from: usize| Link::new(label, request.link(&params.with("from", from.to_string())));
    let earlier =
        (start > 1).then(|| link("Earlier lines", start.saturating_sub(PART_LINES).max(1)));
    let later = (window.lines.end <= line_count).then(|| link("Later lines", window.lines.end));
    earlier.into_iter().chain(later).collect()
}
