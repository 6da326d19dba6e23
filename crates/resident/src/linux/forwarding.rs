//! Both ends of a command line that the watcher runs.
//!
//! Each frame of the answer is a byte for its kind, and then output or an exit status.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use srcdex_remote::read_frame;

use super::client::Supervised;
use super::lifetime::FileId;
use super::socket::Connection;
use super::{Request, control};
use crate::{Relay, Stream};

const STDOUT: u8 = 1;
const STDERR: u8 = 2;
/// The last frame. Without a status, the command was not run.
const END: u8 = 3;
/// Each write wakes the command, which then takes a core from the search.
const BATCH_BYTES: usize = 96 << 10;

/// Has a running watcher of the index in `directory` run `invocation`, and gives `print` its output.
/// Returns its exit status, or `None` if it was not run to its end. Only `print` makes it fail.
pub fn forward(
    directory: &Path,
    invocation: &[u8],
    print: &mut dyn FnMut(Stream, &[u8]) -> io::Result<()>,
) -> io::Result<Option<u8>> {
    let (Ok(mut connection), Ok(program)) = (Connection::open(directory), FileId::of_program())
    else {
        return Ok(None);
    };
    let pid = connection.pid;
    let is_sent = connection.send(&Request::Run { program, invocation }).is_ok();
    let mut input = Supervised { connection: &mut connection, directory };
    let mut payload = Vec::new();
    while is_sent && read_frame(&mut input, &mut payload).is_ok() {
        match &payload[..] {
            [STDOUT, output @ ..] => print(Stream::Stdout, output)?,
            [STDERR, output @ ..] => print(Stream::Stderr, output)?,
            [END, status @ ..] => return Ok(status.first().copied()),
            _ => break,
        }
    }
    control::kill(directory, pid);
    Ok(None)
}

/// The watcher's end.
pub(super) struct SocketRelay {
    socket: Arc<UnixStream>,
    batch: Mutex<Vec<u8>>,
}

impl SocketRelay {
    pub fn new(socket: Arc<UnixStream>) -> SocketRelay {
        SocketRelay { socket, batch: Mutex::default() }
    }

    pub fn end(&self, status: Option<u8>) -> io::Result<()> {
        self.send(END, status.as_slice(), true)
    }

    fn send(&self, kind: u8, bytes: &[u8], urgent: bool) -> io::Result<()> {
        let length = u32::try_from(1 + bytes.len()).map_err(io::Error::other)?;
        let mut batch = self.batch.lock();
        batch.extend(length.to_le_bytes());
        batch.push(kind);
        batch.extend_from_slice(bytes);
        if urgent || batch.len() >= BATCH_BYTES {
            (&*self.socket).write_all(&batch)?;
            batch.clear();
        }
        Ok(())
    }
}

impl Relay for SocketRelay {
    fn write(&self, stream: Stream, bytes: &[u8], urgent: bool) -> io::Result<()> {
        self.send(if stream == Stream::Stdout { STDOUT } else { STDERR }, bytes, urgent)
    }
}
