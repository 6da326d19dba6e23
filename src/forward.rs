//! The shortcut for `grep` and `search`: a running watcher parses the command line, answers and
//! formats, and this process only copies the output. In a new process, those steps take longer than
//! most searches. Whatever is unusual goes the ordinary way.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::{ByteSlice, ByteVec};
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches};
use srcdex_api::Service;
use srcdex_indexer::Location;
use srcdex_resident::{Relay, Stream};

use crate::backend::Backend;
use crate::commands::{grep, search};
use crate::console::{self, Console, Digest};
use crate::{Arguments, Command, output};

const COMMANDS: [&str; 2] = ["grep", "search"];
/// With one of these, a command does not ask the watcher.
const BYPASSING_VARIABLES: [&str; 3] = ["SRCDEX_SERVER", "SRCDEX_NO_UPDATE", "SRCDEX_NO_WATCHER"];
const BYPASSING_FLAGS: [&str; 3] = ["--server", "--no-update", "--no-watcher"];

/// All that a command depends on, beside the index.
struct Invocation {
    is_terminal: bool,
    allows_color: bool,
    current: PathBuf,
    arguments: Vec<OsString>,
}

impl Invocation {
    /// The fields, with a NUL between each two. None can hold a NUL.
    fn encode(&self) -> Vec<u8> {
        let flags =
            [self.is_terminal, self.allows_color].map(|flag| if flag { b'y' } else { b'n' });
        let arguments = self.arguments.iter().map(|argument| argument.as_encoded_bytes());
        let fields = [&flags[..], self.current.as_os_str().as_encoded_bytes()];
        fields.into_iter().chain(arguments).collect::<Vec<_>>().join(&0)
    }

    fn decode(bytes: &[u8]) -> Option<Invocation> {
        let mut fields = bytes.split_str("\0");
        let [is_terminal, allows_color] = fields.next()?.first_chunk()?.map(|flag| flag == b'y');
        let mut texts = fields.map(|field| field.to_vec().into_path_buf_lossy());
        let current = texts.next()?;
        Some(Invocation {
            is_terminal,
            allows_color,
            current,
            arguments: texts.map(Into::into).collect(),
        })
    }
}

/// What `--index` seems to be, without parsing. The watcher checks it.
fn apparent_index(arguments: &[OsString]) -> Option<OsString> {
    let joined = |argument: &OsString| Some(argument.to_str()?.strip_prefix("--index=")?.into());
    let apart = arguments.iter().skip_while(|argument| *argument != "--index").nth(1);
    apart.cloned().or_else(|| arguments.iter().find_map(joined))
}

/// Has a watcher run this process's command line, and returns the exit status if it did.
pub fn try_watcher(arguments: &[OsString]) -> Option<u8> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
    let is_bypassing = |argument: &OsString| {
        BYPASSING_FLAGS.iter().any(|flag| argument.as_encoded_bytes().starts_with(flag.as_bytes()))
    };
    if !arguments.get(1).is_some_and(|name| COMMANDS.iter().any(|command| name == command))
        || arguments.iter().any(is_bypassing)
        || BYPASSING_VARIABLES.iter().any(|name| variable(name).is_some())
    {
        return None;
    }
    let named = apparent_index(arguments).or_else(|| variable("SRCDEX_INDEX"));
    let location = Location::new(named.map(PathBuf::from)).ok()?;
    let directory = location.existing(None).ok()??;
    let console = Console::current();
    let Console { is_terminal, allows_color, .. } = console;
    let arguments = arguments.to_vec();
    let invocation = Invocation { is_terminal, allows_color, current: location.current, arguments };

    let mut printed = Digest::default();
    let mut print = |stream, bytes: &[u8]| match stream {
        Stream::Stdout => {
            printed.add(bytes);
            console.write(stream, bytes)
        }
        Stream::Stderr => console.write(stream, bytes).or(Ok(())),
    };
    match srcdex_resident::forward(&directory, &invocation.encode(), &mut print) {
        Ok(status) => status.or_else(|| {
            console::continue_after(printed);
            None
        }),
        Err(error) => Some(crate::exit_status(Err(output::write_error(error)))),
    }
}

/// The watcher's half. See [`srcdex_resident::Runner`].
pub fn run(
    invocation: &[u8],
    open: &dyn Fn() -> srcdex_api::Result<Box<dyn Service>>,
    relay: Arc<dyn Relay>,
) -> Option<u8> {
    let Invocation { is_terminal, allows_color, current, arguments } =
        Invocation::decode(invocation)?;
    let matches = Arguments::command().try_get_matches_from(&arguments).ok()?;
    // The variables here are the watcher's, and not the command's.
    let is_flag = |name| matches.value_source(name) == Some(ValueSource::CommandLine);
    let index = is_flag("index").then(|| matches.get_one::<OsString>("index")).flatten();
    let command = Arguments::from_arg_matches(&matches).ok()?.command;
    let is_usual = match &command {
        Command::Grep(arguments) => arguments.stays_inside(&current),
        other => matches!(other, Command::Search(_)),
    };
    if !is_usual || index != apparent_index(&arguments).as_ref() || is_flag("token_file") {
        return None;
    }
    let backend = Backend::of_service(open().ok()?, current).ok()?;
    Some(Console { is_terminal, allows_color, relay: Some(relay) }.run(|| {
        crate::exit_status(match &command {
            Command::Grep(arguments) => grep::run(&backend, arguments),
            Command::Search(arguments) => search::run(&backend, arguments),
            _ => unreachable!("only these two are usual"),
        })
    }))
}
