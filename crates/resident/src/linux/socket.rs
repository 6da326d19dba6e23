//! The watcher's socket.
//!
//! Its name is in Linux's abstract namespace: only one process can hold it, it vanishes with that
//! process, and it leaves nothing in the index or the tree. Such a name has no permissions, so each
//! end checks who the other is before it reads or sends anything.

use std::io::{self, BufReader, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::geteuid;

use super::Request;

/// How long one read or write waits, before the caller checks that the watcher is alive.
pub(super) const PATIENCE: Duration = Duration::from_millis(500);
const READ_BUFFER_BYTES: usize = 64 << 10;

/// The name for the index in `directory`. A process that sees other mounts may see other files
/// under the same paths, so it gets a watcher of its own.
fn name(directory: &Path) -> io::Result<String> {
    let folder = directory.metadata()?;
    let mounts = Path::new("/proc/self/ns/mnt").read_link()?;
    let user = geteuid().as_raw();
    Ok(format!("srcdex/{user}/{}/{}/{}", mounts.display(), folder.dev(), folder.ino()))
}

pub(super) fn listen(directory: &Path) -> io::Result<UnixListener> {
    UnixListener::bind_addr(&SocketAddr::from_abstract_name(name(directory)?)?)
}

/// The process id of the other end, which must be the same user's. It is 0 if that process is in
/// another namespace.
pub(super) fn peer(stream: &UnixStream) -> io::Result<u32> {
    let mut peer = libc::ucred { pid: 0, uid: u32::MAX, gid: 0 };
    let mut length = size_of_val(&peer) as libc::socklen_t;
    let socket = std::os::fd::AsRawFd::as_raw_fd(stream);
    #[allow(unsafe_code)]
    // SAFETY: the kernel writes at most `length` bytes to `peer`. The wrapper in `rustix` cannot
    // hold a process id of 0.
    let outcome = unsafe {
        let value = (&raw mut peer).cast();
        libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, value, &raw mut length)
    };
    match outcome == 0 && peer.uid == geteuid().as_raw() {
        true => Ok(peer.pid as u32),
        false => Err(io::ErrorKind::PermissionDenied.into()),
    }
}

/// A connection to a watcher. Its reads and writes give up after [`PATIENCE`].
pub(super) struct Connection {
    pub input: BufReader<UnixStream>,
    pub pid: u32,
}

impl Connection {
    pub fn open(directory: &Path) -> io::Result<Connection> {
        let flags = SocketFlags::CLOEXEC;
        let socket =
            rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
        let stream = UnixStream::from(socket);
        stream.set_read_timeout(Some(PATIENCE))?;
        // This also bounds the wait to connect, when the watcher's queue is full.
        stream.set_write_timeout(Some(PATIENCE))?;
        let address = SocketAddrUnix::new_abstract_name(name(directory)?.as_bytes())?;
        rustix::net::connect(&stream, &address)?;
        let pid = peer(&stream)?;
        Ok(Connection { input: BufReader::with_capacity(READ_BUFFER_BYTES, stream), pid })
    }

    pub fn send(&mut self, request: &Request<'_>) -> io::Result<()> {
        let frame = srcdex_remote::frame(request).map_err(io::Error::other)?;
        self.input.get_mut().write_all(&frame)
    }
}

/// Whether a read ended only because nothing came, or because the process was paused meanwhile.
pub(super) fn is_silence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}
