//! The subcommands, each with its arguments, and what several of them say.

mod access;
pub mod blame;
pub mod diff;
pub mod grep;
mod history;
pub mod index;
pub mod lines;
pub mod log;
pub mod lsp;
pub mod manual;
pub mod mcp;
pub mod navigation;
pub mod outline;
mod progress;
mod revisions;
pub mod search;
pub mod serve;
pub mod show;
pub mod status;
mod supervised;
pub mod token;
pub mod verify;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use srcdex_api::files::PathInfo;
use srcdex_api::search::{Explanation, ReadStats};
use srcdex_api::{Caveats, GapKind};
use srcdex_paths::Viewpoint;
use srcdex_syntax::Language;

use crate::output::{eprint_line, warn};

/// How a command ended, when it has said all that there is to say.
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

/// Says what an answer may lack, if anything.
fn report(viewpoint: &Viewpoint<'_>, caveats: &Caveats) {
    caveats.notices.iter().for_each(warn);
    if let Some(summary) = viewpoint.gap_summary(caveats) {
        let has_unnamed = caveats.gaps.iter().skip(1).any(|gap| gap.kind != GapKind::BinaryMatch);
        warn(summary + if has_unnamed { "; `srcdex status` lists them" } else { "" });
    }
}

/// Fails, with the reason, for a file that is indexed by its path alone. Says so if only its start is.
fn require_text(viewpoint: &Viewpoint<'_>, info: &PathInfo) -> Result<()> {
    let shown = viewpoint.show(&info.target);
    match &info.skip {
        Some(skip) if info.file()?.format.language == Language::BINARY => {
            bail!("{}: its content is not indexed: {skip}", shown.as_bstr())
        }
        // The caveats of the answer have the gaps.
        Some(skip) if !skip.is_gap && skip.path == info.target.path => {
            warn(format_args!("{}: only its start is indexed: {skip}", shown.as_bstr()))
        }
        _ => {}
    }
    Ok(())
}

/// Like [`require_text`], and says so if the file was analysed only in part.
fn require_analysis(viewpoint: &Viewpoint<'_>, info: &PathInfo) -> Result<()> {
    if let Some(shortfall) = info.file()?.format.shortfall {
        warn(format_args!("definitions may be missing in a file {shortfall}"));
    }
    require_text(viewpoint, info)
}

/// `--explain`. `count` says how many files were left.
fn explain(Explanation { plan, stats }: &Explanation, count: std::fmt::Arguments<'_>) {
    let ReadStats { term_blocks, posting_bytes, chunks, text_bytes } = stats;
    plan.iter().for_each(|step| eprint_line(format_args!("plan: {step}")));
    eprint_line(count);
    eprint_line(format_args!(
        "read: {term_blocks} term blocks, {posting_bytes} bytes of postings, {chunks} chunks, {text_bytes} bytes of text"
    ));
}
