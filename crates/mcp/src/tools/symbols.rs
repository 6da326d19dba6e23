//! `definition` and `references`

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::navigation::{
    DefinitionRequest, Question, Reference, ReferenceRequest, Resolution, Role,
};
use srcdex_api::{Service, collect};

use super::Tool;
use crate::Result;
use crate::context::Context;
use crate::page::{Page, indented, pluralized, remark, truncated};
use crate::target::{FilterArguments, SymbolArguments, line_text, require_name};

/// How many definitions and references are looked for. Every page asks for as many, since a
/// longer list need not start like a shorter one.
const MAX_CANDIDATES: usize = 200;
const MAX_REFERENCES: usize = 3000;

const BY_NAME_ALONE: &str = "By name alone, so they may be of several symbols. The `path` and \
    `line` of a definition narrow them.";

/// Find where a name is defined, with its signature and comment.
#[derive(Deserialize, JsonSchema)]
pub struct Definition {
    #[serde(flatten)]
    target: SymbolArguments,
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for Definition {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, self.target.rev.as_deref())?;
        let mut page = Page::new(self.offset, self.limit.unwrap_or(8));
        let resolution = find_definitions(&context, &self.target, page.offset + page.limit)?;
        let symbols = match &resolution.symbols[..] {
            [] => return Ok(undefined(&context, &resolution)),
            // Beside a certain answer, other candidates are noise.
            symbols if resolution.is_certain => &symbols[..1],
            symbols => symbols,
        };
        for (symbol, description) in symbols.iter().zip(&resolution.descriptions) {
            let mut item = context.symbol_heading(symbol);
            if symbol.last_line > symbol.first_line {
                item += &format!(", lines {}-{}", symbol.first_line, symbol.last_line);
            }
            for maker in &resolution.made_by {
                item += &format!(
                    "\n  by {}: {}",
                    context.path_and_line(&maker.location),
                    line_text(&maker.location)
                );
            }
            let bytes = if symbols.len() == 1 { 3000 } else { 600 };
            item += &format!("\n{}", indented("  ", &truncated(&description.signature, bytes)));
            if let Some(text) = &description.documentation {
                let bytes = if symbols.len() == 1 { 2000 } else { 200 };
                item += &format!("\n{}", indented("  | ", &truncated(text, bytes)));
            }
            page.offer(&[], &item);
        }
        let mut answer = match resolution.origin {
            _ if resolution.is_certain => String::new(),
            Some(_) => remark("Guesses, the likeliest first: the source does not single one out."),
            None => remark("Guesses by name alone. To resolve a use, give its `path` and `line`."),
        };
        answer += &page.finish("candidates", Some(symbols.len()), "");
        if resolution.is_cut && !resolution.is_certain {
            let text = format!("There are over {MAX_CANDIDATES}; qualify the name to narrow them.");
            answer += &remark(text);
        }
        Ok(context.with_caveats(&answer, &resolution.caveats))
    }
}

/// The first `describe` of them come with a description.
pub fn find_definitions(
    context: &Context<'_>,
    target: &SymbolArguments,
    describe: usize,
) -> Result<Resolution> {
    let resolution = context.ask(target, MAX_CANDIDATES, |question| {
        context.service.definitions(&DefinitionRequest { question, declarations: false, describe })
    })?;
    require_name(&resolution.name)?;
    Ok(resolution)
}

/// The answer for a name that has no definition.
pub fn undefined(
    context: &Context<'_>,
    Resolution { name, is_external, caveats, .. }: &Resolution,
) -> String {
    if *is_external {
        return context.with_caveats(
            &format!("`{name}` is defined outside the index, in a library.\n"),
            caveats,
        );
    }
    let answer = format!(
        "The index has no definition of `{name}`. It may be generated, or come from a library. \
         Check its spelling and case with `search` for defs:*part*, or `grep` for it.\n"
    );
    context.with_caveats(&answer, caveats)
}

/// List the uses of a name in code by role, each with its function.
#[derive(Deserialize, JsonSchema)]
pub struct References {
    #[serde(flatten)]
    target: SymbolArguments,
    #[serde(flatten)]
    uses: FilterArguments,
    #[schemars(extend("enum" = Role::ALL.map(Role::name)))]
    role: Option<String>,
    #[schemars(range(min = 1, max = 500))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for References {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, self.target.rev.as_deref())?;
        let uses = context.use_filter(&self.uses)?;
        let (mut references, summary) = context.ask(&self.target, MAX_REFERENCES, |question| {
            let question = Question { uses, ..question };
            let request = ReferenceRequest { question, roles: Role::ALL.to_vec() };
            collect(|sink| service.references(&request, sink))
        })?;
        let name = &summary.name;
        require_name(name)?;
        references.sort_by_key(|reference| reference.role);
        let groups = references.chunk_by(|a, b| a.role == b.role);
        let counts = groups.map(|group| format!("{} {}", group[0].role.name(), group.len()));
        let counts = Vec::from_iter(counts).join(", ");
        let mut answer = match &summary.symbol {
            _ if references.is_empty() => format!(
                "No code has `{name}`. Check its spelling and case; `grep` also reads comments \
                 and strings.\n"
            ),
            Some(symbol) => format!("References to {}: {counts}\n", context.symbol_heading(symbol)),
            None => format!("References to `{name}`: {counts}\n{}", remark(BY_NAME_ALONE)),
        };
        if let Some(role) = &self.role {
            references.retain(|reference| reference.role.name() == role);
            answer.extend(references.is_empty().then(|| format!("None has the role `{role}`.\n")));
        }
        let mut page = Page::new(self.offset, self.limit.unwrap_or(60));
        for Reference { location, role, kind } in &references {
            let mut heading = format!("## {}", role.heading());
            if *role == Role::Unresolved {
                heading += " (guesses: only the name is the same)";
            }
            let mut item = format!("  {}: {}", location.position.line, line_text(location));
            match (kind, &location.scope) {
                (Some(kind), _) => item += &format!("  [{}]", kind.name()),
                (None, Some(scope)) => item += &format!("  [in {scope}]"),
                (None, None) => {}
            }
            page.offer(&[&heading, &context.show(&location.position.file)], &item);
        }
        answer += &page.finish("references", Some(references.len()), "");
        if self.role.as_deref() == Some(Role::Write.name()) {
            answer.extend(summary.write_notice().map(remark));
        }
        if summary.unread_files > 0 {
            answer += &remark(format!(
                "Incomplete: the name is in {} too. `search` for refs:{name} with a `path` reaches \
                 those.",
                pluralized(summary.unread_files, "more file")
            ));
        }
        Ok(context.with_caveats(&answer, &summary.caveats))
    }
}
