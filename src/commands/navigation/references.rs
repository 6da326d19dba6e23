//! `srcdex refs`

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use std::ops::ControlFlow;

use anyhow::{Context, Result};
use srcdex_api::navigation::{Reference, ReferenceRequest, ReferenceSummary, Role, Target};
use srcdex_syntax::Kind;
use tempfile::SpooledTempFile;

use super::printer::{Details, Printer};
use super::{FilterArguments, TargetArguments, require_name};
use crate::backend::Backend;
use crate::commands::Outcome;
use crate::output::counted;

/// A group's lines go to a temporary file once they take this much memory.
const MAX_GROUP_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    question: TargetArguments,
    #[command(flatten)]
    uses: FilterArguments,
    /// Show only these groups. May be repeated
    #[arg(
        long = "role",
        value_name = "ROLE",
        value_delimiter = ',',
        value_parser = Role::ALL.map(Role::name)
    )]
    roles: Vec<String>,
}

/// The lines of one role. They are buffered, since the heading above them has their count.
struct Group {
    count: usize,
    lines: BufWriter<SpooledTempFile>,
}

impl Group {
    fn new() -> Group {
        Group { count: 0, lines: BufWriter::new(SpooledTempFile::new(MAX_GROUP_BYTES)) }
    }

    fn add(&mut self, printer: &mut Printer<'_>, reference: &Reference) -> io::Result<()> {
        let Reference { location, role, kind } = reference;
        let details =
            Details { kind: kind.map(Kind::name), role: Some(role.name()), ..Details::default() };
        let scope =
            if kind.is_some_and(Kind::opens_scope) { None } else { location.scope.as_ref() };
        let aside = scope.map(|scope| format!("in {scope}()")).unwrap_or_default();
        printer.render(location, &details, &aside);
        self.count += 1;
        self.lines.write_all(printer.output.buffer.drain(..).as_slice())
    }

    fn print(self, role: Role, printer: &mut Printer<'_>) -> io::Result<()> {
        let mut lines = self.lines.into_inner()?;
        lines.rewind()?;
        printer.heading(&format!("{} ({})", role.heading(), self.count));
        let mut lines = BufReader::new(lines);
        while lines.read_until(b'\n', &mut printer.output.buffer)? > 0 {
            printer.end_line();
        }
        Ok(())
    }
}

pub fn run(backend: &Backend, Arguments { question, uses, roles }: &Arguments) -> Result<Outcome> {
    let is_wanted = |role: &Role| roles.is_empty() || roles.iter().any(|name| name == role.name());
    let roles = Role::ALL.into_iter().filter(is_wanted).collect();
    let (mut question, mut printer) = question.prepare(backend, usize::MAX)?;
    question.uses = uses.filter(&printer.viewpoint)?;
    let request = ReferenceRequest { question, roles };
    let mut groups = BTreeMap::new();
    let mut unresolved = 0_usize;
    let mut spooling = Ok(());
    let summary = printer.viewpoint.service.references(&request, &mut |reference| {
        unresolved += usize::from(reference.role == Role::Unresolved);
        if spooling.is_ok() && request.roles.contains(&reference.role) {
            let group = groups.entry(reference.role).or_insert_with(Group::new);
            spooling = group.add(&mut printer, &reference);
        }
        ControlFlow::Continue(())
    })?;
    if request.roles.contains(&Role::Write) && !request.roles.contains(&Role::Use) {
        summary.write_notice().into_iter().for_each(|notice| printer.warn(notice));
    }
    let ReferenceSummary { name, symbol, unread_files, caveats, .. } = summary;
    require_name(&name)?;
    let has_references = !groups.is_empty();
    let are_listed = groups.contains_key(&Role::Unresolved);
    spooling
        .and_then(|()| {
            groups.into_iter().try_for_each(|(role, group)| group.print(role, &mut printer))
        })
        .context("cannot keep the references in a temporary file; `--limit` asks for fewer")?;
    if unresolved > 0 && !(are_listed && printer.is_grouped) {
        let place = if are_listed { "listed last" } else { "not listed" };
        printer.warn(format!(
            "{} of `{name}`, {place}, may mean this symbol or another",
            counted(unresolved, "unresolved use")
        ));
    }
    if symbol.is_none() && !matches!(request.question.target, Target::Name(_)) && has_references {
        printer.warn(format!(
            "the source does not show which `{name}` is meant, so these may be uses of several"
        ));
    }
    if unread_files > 0 {
        printer
            .warn(format!("stopped at the limit, with {} unread", counted(unread_files, "file")));
    }
    printer.finish(has_references, &caveats)
}
