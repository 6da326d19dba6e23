//! `completions` and `manual`: the command line, described for shells and for `man`.

use std::io::{self, Write};

use anyhow::Result;
use bstr::ByteSlice;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::Outcome;
use crate::output::print;

pub fn completions(mut command: Command, shell: Shell) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "srcdex", &mut script);
    print(script).map(|()| Outcome::Found)
}

/// One page, with a section for each command.
pub fn manual(command: Command) -> Result<Outcome> {
    let mut command = command.disable_help_subcommand(true);
    let mut page = Vec::new();
    command.build();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for subcommand in command.get_subcommands().filter(|command| !command.is_hide_set()) {
        writeln!(page, ".SH \"SRCDEX {}\"", subcommand.get_name().to_uppercase())?;
        page.extend(section(subcommand)?);
    }
    print(page).map(|()| Outcome::Found)
}

/// A command's own page, with its sections one level down.
fn section(command: &Command) -> io::Result<Vec<u8>> {
    let man = Man::new(command.clone());
    let mut text = Vec::new();
    man.render_synopsis_section(&mut text)?;
    man.render_description_section(&mut text)?;
    man.render_options_section(&mut text)?;
    for inner in command.get_subcommands() {
        text.extend(section(inner)?);
    }
    Ok(text.replace("\n.SH ", "\n.SS "))
}
