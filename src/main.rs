//! The `srcdex` command: arguments in, terminal output out. The work is the engine's.

mod allocator;
mod commands;
mod configuration;
mod location;
mod output;
mod plan;
mod viewpoint;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use srcdex_engine::StoreError;

use crate::commands::navigation::calls::{self, Direction};
use crate::commands::navigation::{Question, definitions, hierarchy, references};
use crate::commands::{
    Outcome, blame, diff, grep, index, lines, log, lsp, manual, outline, search, serve, show,
    status, verify,
};
use crate::location::Location;
use crate::output::notice;

/// Search and cross-reference source code.
///
/// Exit status: 0 if something was found, 1 if nothing was, 2 on an error.
#[derive(Parser)]
#[command(version, args_override_self = true)]
struct Arguments {
    /// The index's folder [default: in your cache folder, found from anywhere in the tree]
    #[arg(long, global = true, env = "SRCDEX_INDEX", value_name = "DIR", display_order = 900)]
    index: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Index a folder, and serve it to browsers and programs
    Serve(Box<serve::Arguments>),
    /// Build or update the index of a folder
    Index(index::Arguments),
    /// Find files and lines with the query language, best first
    Search(search::Arguments),
    /// Find the lines that ripgrep would, from the index
    Grep(Box<grep::Arguments>),
    /// List the lines of one file that match a query
    Lines(lines::Arguments),
    /// List the definitions of one file
    Outline(outline::Arguments),
    /// Find what a name, or the name at a position, stands for
    Def(definitions::Arguments),
    /// List the uses of a name or of one symbol, by what they do
    Refs(references::Arguments),
    /// List the calls of a function
    Callers(calls::Arguments),
    /// List the functions that a function calls
    Callees(calls::Arguments),
    /// List a type's bases and derived types, or a method's overrides
    Hierarchy(Question),
    /// Answer an editor, as a language server on standard input and output
    Lsp(lsp::Arguments),
    /// List the commits of a file, a folder or a project
    Log(log::Arguments),
    /// Show the commit that each line of a file comes from
    Blame(blame::Arguments),
    /// Show a commit with its changes, or a file at a revision
    Show(show::Arguments),
    /// Show the differences between two revisions
    Diff(diff::Arguments),
    /// Serve tools to a coding agent, on standard input and output
    Mcp(commands::mcp::Arguments),
    /// Make, list and revoke the tokens of a server's APIs
    Token(commands::token::Arguments),
    /// Show what the index holds, and what it skipped
    Status(status::Arguments),
    /// Check every checksum of the index
    Verify,
    /// Print a shell's script for completing commands and flags
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
    /// Print the manual page, as `man` reads it
    Manual,
}

fn run(Arguments { index, command }: Arguments) -> anyhow::Result<Outcome> {
    let location = Location::new(index)?;
    match command {
        Command::Serve(arguments) => serve::run(&location, *arguments),
        Command::Index(arguments) => index::run(&location, arguments),
        Command::Search(arguments) => search::run(&location, &arguments),
        Command::Grep(arguments) => grep::run(&location, &arguments),
        Command::Lines(arguments) => lines::run(&location, &arguments),
        Command::Outline(arguments) => outline::run(&location, &arguments),
        Command::Def(arguments) => definitions::run(&location, &arguments),
        Command::Refs(arguments) => references::run(&location, &arguments),
        Command::Callers(arguments) => calls::run(&location, &arguments, Direction::Callers),
        Command::Callees(arguments) => calls::run(&location, &arguments, Direction::Callees),
        Command::Hierarchy(question) => hierarchy::run(&location, &question),
        Command::Lsp(arguments) => lsp::run(&location, &arguments),
        Command::Log(arguments) => log::run(&location, &arguments),
        Command::Blame(arguments) => blame::run(&location, &arguments),
        Command::Show(arguments) => show::run(&location, &arguments),
        Command::Diff(arguments) => diff::run(&location, &arguments),
        Command::Mcp(arguments) => commands::mcp::run(&location, arguments),
        Command::Token(arguments) => commands::token::run(arguments),
        Command::Status(arguments) => status::run(&location, &arguments),
        Command::Verify => verify::run(&location),
        Command::Completions { shell } => manual::completions(Arguments::command(), shell),
        Command::Manual => manual::manual(Arguments::command()),
    }
}

/// Has a write past `ulimit -f` fail with an error, rather than end the process without a word.
fn ignore_file_size_signal() {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: ignoring a signal installs no handler, and no other thread runs yet.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

fn main() -> ExitCode {
    ignore_file_size_signal();
    let arguments = Arguments::parse();
    allocator::release_blocks_from(match arguments.command {
        Command::Serve(_) => allocator::SERVING_BYTES,
        _ => allocator::LEAN_BYTES,
    });
    match run(arguments) {
        Ok(Outcome::Found) => ExitCode::SUCCESS,
        Ok(Outcome::Nothing) => ExitCode::from(1),
        Ok(Outcome::Failed) => ExitCode::from(2),
        Err(error) if error.is::<output::PipeClosed>() => ExitCode::SUCCESS,
        Err(error) => {
            notice(format_args!("{error:#}"));
            if let Some(srcdex_engine::Error::Store(StoreError::Damaged { path, .. })) =
                error.downcast_ref()
            {
                verify::ask_for_repair(path);
            }
            ExitCode::from(2)
        }
    }
}
