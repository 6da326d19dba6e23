//! The subcommands, each with its arguments, and the messages that they share.

mod access;
pub mod blame;
pub mod cluster;
pub mod diff;
pub mod grep;
mod history;
pub mod import;
pub mod index;
pub mod lines;
pub mod log;
pub mod lsp;
pub mod manual;
pub mod mcp;
pub mod navigation;
pub mod outline;
mod progress;
mod roles;
pub mod search;
pub mod serve;
pub mod show;
pub mod status;
mod summary;
mod supervised;
pub mod token;
pub mod verify;
pub mod watcher;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use srcdex_api::files::PathInfo;
use srcdex_api::search::{Explanation, ReadStats};
use srcdex_api::{Caveats, GapKind};
use srcdex_paths::Viewpoint;
use srcdex_syntax::Language;

use crate::output::{eprint_line, warn};

/// The exit status of a command that has printed its own errors, if any.
#[derive(Clone, Copy)]
pub enum Outcome {
    Found,
    Nothing,
    Failed,
}

impl Outcome {
    fn found_if(found: bool) -> Outcome {
        if found { Outcome::Found } else { Outcome::Nothing }
    }
}

/// Prints an answer's caveats on standard error.
fn report(viewpoint: &Viewpoint<'_>, caveats: &Caveats) {
    caveats.notices.iter().for_each(warn);
    if let Some(summary) = viewpoint.gap_summary(caveats) {
        let has_unnamed = caveats.gaps.iter().skip(1).any(|gap| gap.kind != GapKind::BinaryMatch);
        warn(summary + if has_unnamed { "; `srcdex status` lists them" } else { "" });
    }
}

/// Fails if only a file's path is indexed, and warns if only the start of its text is.
fn require_text(viewpoint: &Viewpoint<'_>, info: &PathInfo) -> Result<()> {
    let shown = viewpoint.show(&info.target);
    match &info.skip {
        Some(skip) if info.file()?.format.language == Language::BINARY => {
            bail!("{}: its content is not indexed: {skip}", shown.as_bstr())
        }
        // A gap is reported later, with the answer's caveats.
        Some(skip) if !skip.is_gap && skip.path == info.target.path => {
            warn(format!("{}: only its start is indexed: {skip}", shown.as_bstr()))
        }
        _ => {}
    }
    Ok(())
}

/// Like [`require_text`], and warns if the file was analysed only in part.
fn require_analysis(viewpoint: &Viewpoint<'_>, info: &PathInfo) -> Result<()> {
    if let Some(shortfall) = info.file()?.format.shortfall {
        warn(format!("definitions may be missing in a file {shortfall}"));
    }
    require_text(viewpoint, info)
}

/// Prints what `--explain` asks for. `count` is the line with the number of files.
fn explain(Explanation { plan, stats }: &Explanation, count: &str) {
    let ReadStats { term_blocks, posting_bytes, chunks, text_bytes } = stats;
    plan.iter().for_each(|step| eprint_line(format!("plan: {step}")));
    eprint_line(count);
    eprint_line(format!(
        "read: {term_blocks} term blocks, {posting_bytes} bytes of postings, {chunks} chunks, {text_bytes} bytes of text"
    ));
}
