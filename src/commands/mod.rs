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
pub mod token;
pub mod verify;

use anyhow::{Result, anyhow};
use srcdex_engine::{GapKind, Gaps, Work};
use srcdex_query::Query;

use crate::output::{notice, remark};
use crate::viewpoint::Viewpoint;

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

fn parse_query(text: &str) -> Result<Query> {
    let parsed = srcdex_query::parse_or_literal(text);
    let (query, fault) = parsed.map_err(|error| anyhow!("{error}\n{}", error.pointer(text)))?;
    if let Some(fault) = fault {
        notice(format_args!("searching for the literal text, since it is no query: {fault}"));
    }
    Ok(query)
}

/// Says what an answer may lack, if anything.
fn report_gaps(viewpoint: &Viewpoint<'_>, gaps: &Gaps) {
    if let Some(summary) = gaps.summary(|gap| viewpoint.show_gap(gap)) {
        let has_unnamed = gaps.all().iter().skip(1).any(|gap| gap.kind != GapKind::BinaryMatch);
        notice(summary + if has_unnamed { "; `srcdex status` lists them" } else { "" });
    }
}

fn explain_work(work: Work) {
    let Work { term_blocks, posting_bytes, chunks, text_bytes } = work;
    remark(format_args!(
        "read: {term_blocks} term blocks, {posting_bytes} bytes of postings, {chunks} chunks, {text_bytes} bytes of text"
    ));
}
