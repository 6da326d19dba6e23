//! `srcdex refs`

use anyhow::Result;
use srcdex_navigate::{Reference, References, Role, Target};
use srcdex_syntax::Kind;

use super::printer::Details;
use super::{Question, require_name};
use crate::commands::Outcome;
use crate::location::Location;
use crate::output::counted;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,
    /// Show only these groups. May be repeated
    #[arg(
        long = "role",
        value_name = "ROLE",
        value_delimiter = ',',
        value_parser = Role::ALL.map(Role::name)
    )]
    roles: Vec<String>,
}

pub fn run(location: &Location, Arguments { question, roles }: &Arguments) -> Result<Outcome> {
    question.ask(location, |navigator, target, printer| {
        let References { name, symbol, mut references, unread_files } =
            navigator.references(target, question.limit_or(usize::MAX))?;
        require_name(&name)?;
        let unresolved = references.iter().filter(|own| own.role == Role::Unresolved).count();
        references
            .retain(|own| roles.is_empty() || roles.iter().any(|role| role == own.role.name()));
        for group in references.chunk_by(|a, b| a.role == b.role) {
            printer.heading(&format!("{} ({})", group[0].role.heading(), group.len()));
            for Reference { location, role, kind } in group {
                let details = Details {
                    kind: kind.map(Kind::name),
                    role: Some(role.name()),
                    ..Details::default()
                };
                let scope =
                    location.scope.as_ref().filter(|_| !kind.is_some_and(Kind::opens_scope));
                printer.line(
                    location,
                    &details,
                    &scope.map(|own| format!("in {own}()")).unwrap_or_default(),
                );
            }
        }
        let are_listed = references.last().is_some_and(|own| own.role == Role::Unresolved);
        if unresolved > 0 && !(are_listed && printer.is_grouped()) {
            let place = if are_listed { "listed last" } else { "not listed" };
            printer.notice(format!(
                "{} of `{name}`, {place}, may mean this symbol or another",
                counted(unresolved, "unresolved use")
            ));
        }
        if symbol.is_none() && matches!(target, Target::Position(_)) && !references.is_empty() {
            printer.notice(format!(
                "the source does not show which `{name}` is meant, so these may be uses of several"
            ));
        }
        if unread_files > 0 {
            printer.notice(format!(
                "stopped at the limit, with {} unread",
                counted(unread_files, "file")
            ));
        }
        Ok(!references.is_empty())
    })
}
