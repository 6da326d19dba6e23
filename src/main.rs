//! The `srcdex` command: arguments in, terminal output out. The work is the service's.

mod allocator;
mod backend;
mod commands;
mod console;
mod forward;
mod log;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod math;
mod output;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use srcdex_api::ErrorKind;

use crate::backend::Backend;
use crate::commands::navigation::{
    TargetArguments, builds, calls, definitions, hierarchy, paths, references, trace,
};
use crate::commands::{
    Outcome, blame, cluster, diff, grep, import, index, lines, lsp, manual, mcp, outline, search,
    serve, show, status, token, verify, watcher,
};
use crate::output::warn;

/// Search and cross-reference source code.
///
/// Exit status: 0 if something was found, 1 if nothing was, 2 on an error.
#[derive(Parser)]
#[command(version, args_override_self = true)]
struct Arguments {
    #[command(flatten)]
    backend: backend::Arguments,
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
    Callers(calls::CallerArguments),
    /// List the functions that a function calls
    Callees(calls::Arguments),
    /// List the shortest chains of calls from one function to another
    Paths(paths::Arguments),
    /// List bases and derived types, overrides, or the functions that a pointer holds
    Hierarchy(TargetArguments),
    /// Find the source of each frame of a stack trace
    Trace(trace::Arguments),
    /// List the lines of makefiles that build a file, with their Kconfig options
    Builds(builds::Arguments),
    /// Answer an editor, as a language server on standard input and output
    Lsp(lsp::Arguments),
    /// List the commits of a file, a folder or a project
    Log(commands::log::Arguments),
    /// Show the commit that each line of a file comes from
    Blame(blame::Arguments),
    /// Show a commit with its changes, or a file at a revision
    Show(show::Arguments),
    /// Show the differences between two revisions
    Diff(diff::Arguments),
    /// Serve tools to a coding agent, on standard input and output
    Mcp(mcp::Arguments),
    /// Make, list and revoke the tokens of a server's APIs
    Token(Box<token::Arguments>),
    /// Set up a cluster of machines, move an index into it, and look at its shards
    Cluster(Box<cluster::Arguments>),
    /// Show what the index holds, and what it skipped
    Status(status::Arguments),
    /// End the watcher that keeps the index current; the next query starts another
    Stop,
    #[command(name = srcdex_resident::COMMAND, hide = true)]
    Watcher,
    /// Check every checksum of the index
    Verify,
    /// Turn OpenGrok's configuration.xml into a file of projects
    ImportOpengrok(import::Arguments),
    /// Print a shell's script for completing commands and flags
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
    /// Print the manual page, as `man` reads it
    Manual,
}

fn run(Arguments { backend, command }: Arguments, matches: &ArgMatches) -> anyhow::Result<Outcome> {
    use Command::*;
    if matches!(command, Serve(_) | Index(_) | Lsp(_) | Mcp(_) | Cluster(_)) {
        log::start().context("cannot read SRCDEX_LOG")?;
    }
    let is_local = matches!(
        command,
        Serve(_)
            | Index(_)
            | Token(_)
            | Cluster(_)
            | Stop
            | Watcher
            | Verify
            | ImportOpengrok(_)
            | Completions { .. }
            | Manual
    );
    // It is leaked, since exiting unmaps an index faster than dropping it.
    let backend = &*Box::leak(Box::new(Backend::new(backend, matches, is_local)?));
    match command {
        Serve(arguments) => serve::run(&backend.location, *arguments),
        Index(arguments) => index::run(&backend.location, arguments),
        Search(arguments) => search::run(backend, &arguments),
        Grep(arguments) => grep::run(backend, &arguments),
        Lines(arguments) => lines::run(backend, &arguments),
        Outline(arguments) => outline::run(backend, &arguments),
        Def(arguments) => definitions::run(backend, &arguments),
        Refs(arguments) => references::run(backend, &arguments),
        Callers(arguments) => calls::callers(backend, &arguments),
        Callees(arguments) => calls::callees(backend, &arguments),
        Hierarchy(question) => hierarchy::run(backend, &question),
        Paths(arguments) => paths::run(backend, &arguments),
        Trace(arguments) => trace::run(backend, &arguments),
        Builds(arguments) => builds::run(backend, &arguments),
        Lsp(arguments) => lsp::run(backend, &arguments),
        Log(arguments) => commands::log::run(backend, &arguments),
        Blame(arguments) => blame::run(backend, &arguments),
        Show(arguments) => show::run(backend, &arguments),
        Diff(arguments) => diff::run(backend, &arguments),
        Mcp(arguments) => mcp::run(backend, arguments),
        Token(arguments) => token::run(*arguments),
        Cluster(arguments) => cluster::run(&backend.location, *arguments),
        Status(arguments) => status::run(backend, &arguments),
        Stop => watcher::stop(&backend.location),
        Watcher => watcher::run(&backend.location),
        Verify => verify::run(&backend.location),
        Completions { shell } => manual::completions(Arguments::command(), shell),
        ImportOpengrok(arguments) => import::run(&arguments),
        Manual => manual::manual(Arguments::command()),
    }
}

/// Prints an error, with what to do about it on the command line.
fn report(error: anyhow::Error) {
    let message = format!("{error:#}");
    let error = error.downcast::<srcdex_reader::Error>().map(srcdex_api::Error::from);
    match error.or_else(anyhow::Error::downcast).map(|error| error.kind) {
        Ok(ErrorKind::Query { pointer, .. }) => warn(format!("{message}\n{pointer}")),
        Ok(ErrorKind::PatternSyntax) => {
            warn(format!("{message}\nto search for it as plain text, add -F"))
        }
        Ok(ErrorKind::PatternLineBreak) => {
            warn(format!("{message}; add -U (--multiline) to let matches span lines"))
        }
        Ok(ErrorKind::Damaged(path)) => {
            warn(message);
            verify::request_repair(&path);
        }
        _ => warn(message),
    }
}

/// Makes a write past `ulimit -f` return an error. By default, the signal kills the process.
fn ignore_file_size_signal() {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: ignoring a signal installs no handler, and no other thread runs yet.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// The arguments. Called `srcdex-grep` or `rg…`, as through a link, the program is `srcdex grep`
/// with ripgrep's default for hidden files.
fn command_line() -> Vec<OsString> {
    let mut arguments = Vec::from_iter(std::env::args_os());
    let name = arguments.first().and_then(|program| Path::new(program).file_stem()?.to_str());
    if name.is_some_and(|name| name == "srcdex-grep" || name.starts_with("rg")) {
        arguments.splice(..1, ["srcdex", "grep", "--no-hidden"].map(OsString::from));
    }
    arguments
}

fn main() -> ExitCode {
    ignore_file_size_signal();
    let command_line = command_line();
    if let Some(status) = forward::try_watcher(&command_line) {
        return ExitCode::from(status);
    }
    if cfg!(target_os = "macos") {
        // Its default of 256 is too few for the segments of a large index.
        srcdex_os::raise_file_limit(u64::MAX);
    }
    let matches = Arguments::command().get_matches_from(command_line);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    allocator::set_mmap_threshold(match arguments.command {
        Command::Serve(_) | Command::Watcher => allocator::SERVER_THRESHOLD,
        _ => allocator::COMMAND_THRESHOLD,
    });
    let outcome = run(arguments, &matches);
    ExitCode::from(exit_status(outcome.and_then(|outcome| {
        console::check_continued()?;
        Ok(outcome)
    })))
}

/// Reports an error, if there is one.
fn exit_status(outcome: anyhow::Result<Outcome>) -> u8 {
    match outcome {
        Ok(Outcome::Found) => 0,
        Ok(Outcome::Nothing) => 1,
        Ok(Outcome::Failed) => 2,
        Err(error) if error.is::<output::PipeClosed>() => 0,
        Err(error) => {
            report(error);
            2
        }
    }
}
