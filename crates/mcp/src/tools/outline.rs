//! `outline`

use std::path::Path;

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::files::{FolderRequest, PathInfo};
use srcdex_api::status::{ProjectInfo, StatusRequest};
use srcdex_api::{Caveats, FileRef, Gap, Service};

use super::Tool;
use crate::Result;
use crate::context::Context;
use crate::page::{MAX_ROW_BYTES, Page, pluralized, remark, truncated};
use srcdex_api::navigation::BuildStep;

const MAX_LISTED_REVISIONS: usize = 10;

/// List a file's definitions with their lines, a folder's entries, or without `path` the projects.
#[derive(Deserialize, JsonSchema)]
pub struct Outline {
    path: Option<String>,
    #[serde(default)]
    locals: bool,
    rev: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for Outline {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, self.rev.as_deref())?;
        let page = Page::new(self.offset, self.limit.unwrap_or(200));
        let infos = self.path.as_deref().map(|typed| context.resolve(typed)).transpose()?;
        let infos = infos.unwrap_or_default();
        let [info] = &infos[..] else { return list_projects(&context, infos, page) };
        let path = info.target.at(self.rev.as_deref());
        match info.file().is_ok() {
            true => self.list_definitions(&context, &path, page),
            false => list_entries(&context, path, page),
        }
    }
}

impl Outline {
    fn list_definitions(
        &self,
        context: &Context<'_>,
        file: &FileRef,
        mut page: Page,
    ) -> Result<String> {
        let mut outline = context.service.outline(file)?;
        let info = outline.file.file()?;
        let line_count = info.stats.lines.ok_or_else(|| context.no_text(&outline.file))?;
        outline.definitions.retain(|definition| self.locals || !definition.kind.is_local());
        for symbol in &outline.definitions {
            let mut item = symbol.line.to_string();
            item.extend((symbol.end_line > symbol.line).then(|| format!("-{}", symbol.end_line)));
            let signature = truncated(symbol.signature.as_deref().unwrap_or(""), MAX_ROW_BYTES);
            item += &format!(" {} {}{signature}", symbol.kind.name(), symbol.name);
            item.extend(symbol.container.as_ref().map(|container| format!("  [in {container}]")));
            page.offer(&[], &item);
        }
        let path = context.show(&outline.file.target);
        let lines = pluralized(line_count as usize, "line");
        let mut answer = format!("{path}, {}, {lines}\n", info.format.language.name());
        let condition = BuildStep::condition_text(&context.service.build_steps(file)?);
        answer.extend((!condition.is_empty()).then(|| remark(format!("Built with {condition}."))));
        let if_empty = "It defines nothing. Use `read` for its text.\n";
        answer += &page.finish("definitions", Some(outline.definitions.len()), if_empty);
        if let Some(cause) = info.format.shortfall {
            answer += &remark(format!("Some may be missing in a file {cause}."));
        }
        Ok(context.with_caveats(&answer, &outline.caveats))
    }
}

fn list_entries(context: &Context<'_>, folder: FileRef, mut page: Page) -> Result<String> {
    let path = folder_path(context, &folder.project, &folder.path);
    let folder = context.service.folder(&FolderRequest { folder, ..FolderRequest::default() })?;
    for entry in &folder.entries {
        let slash = if entry.is_folder { "/" } else { "" };
        page.offer(&[], &format!("  {}{slash}", entry.chain.as_bstr()));
    }
    let answer = format!("{path}\n{}", page.finish("entries", Some(folder.entries.len()), ""));
    Ok(context.with_caveats(&answer, &folder.caveats))
}

/// With no `roots`, it lists every project.
fn list_projects(context: &Context<'_>, roots: Vec<PathInfo>, mut page: Page) -> Result<String> {
    let scope = context.viewpoint.scope(roots.into_iter().map(|root| root.target).collect());
    let status = context.service.status(&StatusRequest { scope, contents: false })?;
    for project in &status.projects {
        let ProjectInfo { name, checked_at, .. } = &project.project;
        let path = folder_path(context, name, b"");
        let mut item = format!("{path}  project {name}, updated {checked_at}");
        let newest = project.revisions.iter().rev().take(MAX_LISTED_REVISIONS);
        let names: Vec<_> = newest.map(|revision| &*revision.name).collect();
        if !names.is_empty() {
            item += &format!(", revisions {}", names.join(" "));
        }
        if let omitted @ 1.. = project.revisions.len() - names.len() {
            item += &format!(" and {omitted} older");
        }
        page.offer(&[], &item);
    }
    let answer =
        page.finish("projects", Some(status.projects.len()), "The index has no projects.\n");
    let gaps = status.failures.into_iter().map(Gap::from).collect();
    Ok(context.with_caveats(&answer, &Caveats { gaps, notices: Vec::new() }))
}

/// With a final slash.
fn folder_path(context: &Context<'_>, project: &str, folder: &[u8]) -> String {
    let slash = if folder.is_empty() { "" } else { "/" };
    let path = context.viewpoint.show_text(project, &[folder, slash.as_bytes()].concat());
    if path.is_empty() { "./".to_owned() } else { path }
}
