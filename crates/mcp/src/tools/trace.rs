//! `trace`

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::Service;
use srcdex_api::navigation::TraceRequest;

use super::Tool;
use crate::Result;
use crate::context::Context;
use crate::page::{Page, truncated};
use crate::target::line_text;

/// Find the source of each frame of a stack trace or a kernel oops.
#[derive(Deserialize, JsonSchema)]
pub struct Trace {
    text: String,
    rev: Option<String>,
    offset: Option<usize>,
}

impl Tool for Trace {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, self.rev.as_deref())?;
        let scope = context.viewpoint.scope(Vec::new());
        let trace = service.trace(&TraceRequest { text: self.text.clone(), scope })?;
        let mut page = Page::new(self.offset, 100);
        for frame in &trace.frames {
            let mut item =
                frame.function.clone().unwrap_or_else(|| truncated(&frame.text, 120).to_string());
            if let Some(link) = &frame.link {
                item += &format!(
                    " at {}: {}",
                    context.path_and_line(&link.location),
                    line_text(&link.location)
                );
            }
            item.extend(frame.remark().map(|remark| format!("  [{remark}]")));
            page.offer(&[], &item);
        }
        let answer = page.finish(
            "frames",
            Some(trace.frames.len()),
            "The text has no frame of a stack trace.\n",
        );
        Ok(context.with_caveats(&answer, &trace.caveats))
    }
}
