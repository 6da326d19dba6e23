//! Where a command's output goes: to this process's streams or, in a watcher, back to the process
//! that forwarded the command.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use srcdex_resident::{Relay, Stream};
use xxhash_rust::xxh3::Xxh3;

const CHANGED: &str =
    "the answer is incomplete: the watcher ended, and files have changed since; ask again";

thread_local! {
    /// Set while this thread runs a forwarded command.
    static FORWARDED: RefCell<Option<Console>> = const { RefCell::new(None) };
}

/// Set if a watcher printed the start of this process's answer, and then failed.
static REPEAT: Mutex<Option<Box<Repeat>>> = Mutex::new(None);

#[derive(Clone)]
pub struct Console {
    pub is_terminal: bool,
    /// Whether the environment lets a terminal have colours.
    pub allows_color: bool,
    /// None for this process's own streams.
    pub relay: Option<Arc<dyn Relay>>,
}

impl Console {
    /// That of the command which this thread runs.
    pub fn current() -> Console {
        FORWARDED.with_borrow(Option::clone).unwrap_or_else(|| Console {
            is_terminal: io::stdout().is_terminal(),
            allows_color: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && std::env::var_os("TERM").is_none_or(|term| term != "dumb"),
            relay: None,
        })
    }

    /// Makes this the current console while `command` runs.
    pub fn run<T>(self, command: impl FnOnce() -> T) -> T {
        FORWARDED.set(Some(self));
        let outcome = command();
        FORWARDED.set(None);
        outcome
    }

    pub fn write(&self, stream: Stream, mut bytes: &[u8]) -> io::Result<()> {
        if let Some(relay) = &self.relay {
            return relay.write(stream, bytes, self.is_terminal);
        }
        if stream == Stream::Stderr {
            return io::stderr().write_all(bytes);
        }
        if let Some(repeat) = &mut *REPEAT.lock() {
            bytes = repeat.skip(bytes)?;
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    }
}

/// The size and the hash of some output.
#[derive(Default)]
pub struct Digest {
    bytes: usize,
    hasher: Xxh3,
}

impl Digest {
    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        self.hasher.update(bytes);
    }
}

struct Repeat {
    printed: Digest,
    skipped: Digest,
}

impl Repeat {
    /// The part of `bytes` that is new. It fails if the old part is not what was printed.
    fn skip<'a>(&mut self, bytes: &'a [u8]) -> io::Result<&'a [u8]> {
        let (old, new) = bytes.split_at(bytes.len().min(self.printed.bytes - self.skipped.bytes));
        self.skipped.add(old);
        if new.is_empty() { Ok(new) } else { self.check().map(|()| new) }
    }

    fn check(&self) -> io::Result<()> {
        let is_same = self.skipped.hasher.digest() == self.printed.hasher.digest();
        if is_same { Ok(()) } else { Err(io::Error::other(CHANGED)) }
    }
}

/// Leaves out the start of what this process prints, since a watcher has `printed` that.
pub fn continue_after(printed: Digest) {
    if printed.bytes > 0 {
        *REPEAT.lock() = Some(Box::new(Repeat { printed, skipped: Digest::default() }));
    }
}

/// Fails unless the answer began with all that a watcher had printed of it.
pub fn check_continued() -> io::Result<()> {
    REPEAT.lock().as_ref().map_or(Ok(()), |repeat| repeat.check())
}
