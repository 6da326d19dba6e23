//! A limit on how long a response may be silent. `ureq` limits only its total time, which would
//! also count the time that the user's pager takes.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

const CHUNK_BYTES: usize = 1 << 16;
const CHUNKS_AHEAD: usize = 16;

/// Reads on a thread of its own, which ends at its next chunk once this is dropped.
pub(crate) struct IdleTimeout {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    timeout: Duration,
}

impl IdleTimeout {
    pub fn new(mut source: impl Read + Send + 'static, timeout: Duration) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            loop {
                let chunk = source.read(&mut buffer).map(|length| buffer[..length].to_vec());
                let is_last = !chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
                if sender.send(chunk).is_err() || is_last {
                    break;
                }
            }
        })?;
        Ok(IdleTimeout { chunks, chunk: Cursor::default(), timeout })
    }
}

impl Read for IdleTimeout {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = Cursor::new(match self.chunks.recv_timeout(self.timeout) {
                Ok(chunk) => chunk?,
                Err(RecvTimeoutError::Disconnected) => Vec::new(),
                Err(RecvTimeoutError::Timeout) => {
                    return Err(io::Error::other(format!("it was silent for {:?}", self.timeout)));
                }
            });
        }
        self.chunk.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_source_that_falls_silent_is_an_error() {
        let (source, mut writer) = io::pipe().unwrap();
        writer.write_all(b"start").unwrap();
        let mut reader = IdleTimeout::new(source, Duration::from_secs(60)).unwrap();
        reader.read_exact(&mut [0; 5]).unwrap();
        reader.timeout = Duration::from_millis(1);
        assert!(reader.read(&mut [0]).unwrap_err().to_string().contains("silent"));
    }
}
