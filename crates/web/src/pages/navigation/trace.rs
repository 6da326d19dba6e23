//! A pasted stack trace, with each frame linked to its source.

use askama::Template;
use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::navigation::{self, TraceRequest};

use crate::Result;
use crate::pages::failure::sentence;
use crate::pages::frame::Frame;
use crate::pages::html::icon;
use crate::pages::place::{Link, PageTarget};
use crate::pages::{PageRequest, render};
use crate::search::{parse_scope, warnings};

#[derive(Template)]
#[template(path = "navigation/trace.html")]
struct TracePage {
    frame: Frame,
    text: String,
    /// The parameters that say where to look.
    hidden: Vec<(&'static str, String)>,
    notices: Vec<String>,
    rows: Vec<Row>,
}

struct Row {
    written: String,
    /// The address of its source, and the line there.
    source: Option<(Link, String)>,
    remark: Option<&'static str>,
}

pub fn trace(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let params = &request.params;
    let text = params.any_of(&["text"])?;
    let scope = parse_scope(params)?;
    let root = PageTarget { revision: scope.revision.clone(), ..request.place()? };
    let trace = service.trace(&TraceRequest { text: text.clone(), scope })?;
    let row = |frame: &navigation::Frame| {
        let source = frame.link.as_ref().map(|link| {
            let position = &link.location.position;
            let line = position.line.to_string();
            let page = PageTarget { address: position.file.clone(), ..root.clone() }
                .link_and("xref", "fi", &line);
            (
                Link::new(format!("{}:{line}", position.file), format!("{page}#{line}")),
                link.location.text.trim().to_owned(),
            )
        });
        Row { written: frame.text.clone(), source, remark: frame.remark() }
    };
    let mut hidden = Vec::new();
    for key in ["project", "group", "rev"] {
        hidden.extend(params.all(key)?.into_iter().map(|value| (key, value)));
    }
    render(&TracePage {
        frame: Frame::new(&request.view, "Stack trace".to_owned()),
        notices: warnings(&trace.caveats).iter().map(|warning| sentence(warning)).collect(),
        rows: trace.frames.iter().map(row).collect(),
        text,
        hidden,
    })
}
