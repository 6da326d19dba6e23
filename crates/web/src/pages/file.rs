//! A file: its lines, its outline and the ways on from it.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use bstr::ByteSlice;
use srcdex_engine::history::Revision;
use srcdex_engine::view::{FileView, Window};
use srcdex_engine::{Error as EngineError, File, Index, RowLimits, Symbol};
use srcdex_query::{Field, Pattern, Query};
use srcdex_syntax::Kind;

use super::blame::Gutter;
use super::code::{BLOCK_LINES, CodeRenderer, class_of};
use super::frame::{Frame, Switcher};
use super::html::{Markup, icon};
use super::place::{Link, Place};
use super::units::{Count, Size};
use super::version::{MAX_REPOSITORY_BYTES, Version};
use super::{PageRequest, raw, redirect, render};
use crate::search::{MAX_NUMBER, MAX_ROW_BYTES};
use crate::{Error, Result};

/// A file of more lines or bytes is sent a part at a time.
const WHOLE: (usize, usize) = (20_000, 1 << 20);
/// The lines of such a part.
const PART_LINES: usize = 5 * BLOCK_LINES;
const MAX_OUTLINE_ENTRIES: usize = 2000;
/// An outline reads all of a file, so a larger one has none.
const MAX_OUTLINED_BYTES: u64 = 8 << 20;

/// Where a file's content is.
pub enum Source<'a> {
    Indexed(File<'a>),
    Past(Revision<'a>, Vec<u8>),
}

#[derive(Template)]
#[template(path = "file.html")]
struct FilePage<'a> {
    frame: Frame,
    place: Place,
    switcher: Option<Switcher>,
    is_indexed: bool,
    has_history: bool,
    is_blamed: bool,
    is_image: bool,
    facts: Vec<String>,
    notices: Vec<String>,
    /// None for a binary file.
    text: Option<Text>,
    outline: Vec<&'a Symbol>,
    pages: Vec<Link>,
}

struct Text {
    blocks: Markup,
    lines: usize,
    /// Where a script gets the other blocks, if there are any.
    source: Option<String>,
    version: String,
}

impl FilePage<'_> {
    fn class_of(&self, symbol: &Symbol) -> &'static str {
        class_of(symbol.kind)
    }

    fn is_paged(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.source.is_some())
    }
}

impl<'a> Source<'a> {
    fn version(&self) -> Version<'a> {
        match self {
            Source::Indexed(file) => Version::Indexed(file.project),
            Source::Past(revision, _) => Version::Past(*revision),
        }
    }

    fn view(&self, index: &Index, path: &[u8], window: &Window) -> Result<Option<FileView>> {
        Ok(match self {
            Source::Indexed(file) => index.view(file.id, window)?,
            Source::Past(revision, bytes) => {
                index.view_of(revision.project(), (path, bytes), window)?
            }
        })
    }

    /// Its size, and something that changes when it does.
    fn stamp(&self, index: &Index) -> Result<(u64, String)> {
        Ok(match self {
            Source::Past(revision, bytes) => (bytes.len() as u64, revision.id.short()),
            Source::Indexed(file) => {
                let facts = index.facts(*file)?;
                (facts.bytes, format!("{:x}-{:x}", facts.bytes, facts.modified))
            }
        })
    }
}

pub fn page(
    request: &PageRequest,
    index: &Index,
    place: Place,
    source: Source<'_>,
) -> Result<Response> {
    let params = &request.params;
    let version = source.version();
    let path = &place.address.path;
    if params.flag("permalink")? {
        return permalink(index, &place, &source);
    }
    if let (Some(offset), Source::Indexed(file)) = (params.number("mo", 0..=MAX_NUMBER)?, &source) {
        let line = index.line_at_unit(file.id, offset)?.to_string();
        return redirect(format!(
            "{}#{line}",
            request.link(&params.without("mo").with("fi", &line))
        ));
    }
    let is_block = params.text("part")? == Some("block");
    let window = window(request, index, &source, is_block)?;
    let view = source.view(index, path, &window)?;
    let (size, stamp) = source.stamp(index)?;

    let at = place.revision_label().map(|name| format!(" (revision {name})")).unwrap_or_default();
    let title = format!("{}{at} - cross reference for {}", place.name(), place.address);
    let frame =
        Frame::within(&request.view, title, version, &place.parent()).with_staleness(&request.view);
    let project = version.project();
    let is_blamed = params.flag("a")?;
    let mut facts = vec![Size(size).to_string()];
    let mut notices = Vec::new();
    let mut pages = Vec::new();
    let mut text = None;
    if let Some(view) = &view {
        let gutter = is_blamed.then(|| Gutter::new(index, version, &place, view)).transpose()?;
        let painter = CodeRenderer::new(version, &place, &frame.revision);
        let blocks = painter.blocks(view, gutter.as_ref(), &stamp)?;
        if is_block {
            return Ok(blocks.into_response());
        }
        facts.insert(0, Count::of(view.line_count).with("line"));
        facts.push(view.reading.language.name().to_owned());
        facts.extend(view.reading.container.map(|own| format!("unpacked from {}", own.name())));
        facts
            .extend(view.reading.shortfall.map(|own| format!("definitions may be missing: {own}")));
        notices.extend(gutter.iter().flat_map(Gutter::notices));
        let source = (!view.is_whole()).then(|| {
            facts.push("loaded in parts, so your browser's own search sees only some".to_owned());
            pages = part_links(request, &window, view.line_count);
            request.link(&params.without("fi").without("h").without("from").with("part", "block"))
        });
        text = Some(Text { blocks, lines: view.line_count, source, version: stamp });
    }
    if let Source::Indexed(file) = &source
        && let Some(skip) = file.project.skip_covering(path)?
    {
        if file.is_link()? {
            notices
                .push(format!("This is a link {}, which this project does not hold.", skip.detail));
        } else if text.is_some() || skip.reason.is_gap() {
            notices.push(format!("The index does not hold all of this file: {skip}."));
        }
    }
    let outline = match (view, &source) {
        (Some(view), Source::Indexed(file)) if !view.is_whole() && size <= MAX_OUTLINED_BYTES => {
            index.outline(file.id)?
        }
        (view, _) => view.map(|view| view.outline).unwrap_or_default(),
    };
    let outline = outline.iter().filter(|symbol| is_outlined(symbol.kind));
    let outline: Vec<_> = outline.take(MAX_OUTLINE_ENTRIES + 1).collect();
    facts.extend((outline.len() > MAX_OUTLINE_ENTRIES).then(|| "the outline is cut".to_owned()));
    render(&FilePage {
        switcher: Switcher::new(index, project, &place)?,
        is_indexed: matches!(source, Source::Indexed(_)),
        has_history: version.commit(index, path)?.is_some(),
        is_blamed,
        is_image: raw::media_type(&place.name()).starts_with("image/"),
        frame,
        place,
        facts,
        notices,
        text,
        outline,
        pages,
    })
}

fn is_outlined(kind: Kind) -> bool {
    !kind.is_local()
        && !matches!(kind, Kind::Member | Kind::Field | Kind::Enumerator | Kind::EnumConstant)
}

/// Whether a page holds only some of the file's lines.
pub fn is_paged(index: &Index, file: File<'_>) -> Result<bool> {
    let facts = index.facts(file)?;
    Ok(facts.lines.unwrap_or(0) > WHOLE.0 as u64 || facts.bytes > WHOLE.1 as u64)
}

/// The lines to show if the file is long: from `from`, or around what `fi` or `h` names.
fn window(
    request: &PageRequest,
    index: &Index,
    source: &Source<'_>,
    is_block: bool,
) -> Result<Window> {
    let wanted = match request.params.number("from", 1..=MAX_NUMBER)? {
        Some(from) => from,
        None => line_named(index, source, &request.params.any_of(&["fi", "h"])?)?.unwrap_or(1),
    };
    let start = wanted.saturating_sub(1) / BLOCK_LINES * BLOCK_LINES + 1;
    let (lines, whole_up_to) = if is_block { (BLOCK_LINES, (0, 0)) } else { (PART_LINES, WHOLE) };
    Ok(Window { lines: start..start + lines, whole_up_to })
}

/// The line that an anchor stands for, where that matters.
fn line_named(index: &Index, source: &Source<'_>, anchor: &str) -> Result<Option<usize>> {
    if let Some(Ok(line)) = anchor.split('-').next().map(str::parse::<u32>) {
        return Ok(Some(line as usize));
    }
    let (Source::Indexed(file), false) = (source, anchor.is_empty()) else { return Ok(None) };
    if !is_paged(index, *file)? {
        return Ok(None);
    }
    let query = Query::Match { field: Field::Defs, pattern: Pattern::Term(anchor.to_owned()) };
    let (rows, _) = index.lines_within(
        &query,
        *file,
        RowLimits { rows: PART_LINES, row_bytes: MAX_ROW_BYTES },
    )?;
    Ok(rows.iter().find(|row| row.tag.is_some()).map(|row| row.line))
}

/// For a reader without scripts.
fn part_links(request: &PageRequest, window: &Window, line_count: usize) -> Vec<Link> {
    let start = window.lines.start.min(line_count + 1);
    let params = request.params.without("fi").without("h");
    let link = |label: &str, from: usize| Link {
        label: label.into(),
        href: request.link(&params.with("from", from.to_string())),
        is_current: false,
    };
    let earlier =
        (start > 1).then(|| link("Earlier lines", start.saturating_sub(PART_LINES).max(1)));
    let later = (window.lines.end <= line_count).then(|| link("Later lines", window.lines.end));
    earlier.into_iter().chain(later).collect()
}

/// Leads to the file in a commit, but only if that has the very lines that were shown.
fn permalink(index: &Index, place: &Place, source: &Source<'_>) -> Result<Response> {
    let version = source.version();
    let path = &place.address.path;
    let refusal = |why| {
        Error::new(
            StatusCode::CONFLICT,
            format!("{} {why}, so no link to it is permanent", place.address),
        )
    };
    let commit =
        version.commit(index, path)?.ok_or_else(|| refusal("is not under version control"))?;
    if let Source::Indexed(file) = source {
        let revision = index.revision(file.project, path, &commit.to_string())?;
        let committed = match index.file_at(revision, path, MAX_REPOSITORY_BYTES) {
            Err(EngineError::NoSuchFile(_)) => return Err(refusal("is not committed")),
            committed => committed?,
        };
        let shown =
            index.bytes(*file)?.into_vec().map_err(|error| Error::internal(error.to_string()))?;
        // Git may add carriage returns on checkout.
        if !shown.lines().eq(committed.lines()) {
            return Err(refusal("has changes that are not committed"));
        }
    }
    redirect(place.in_commit(commit).link("xref"))
}
