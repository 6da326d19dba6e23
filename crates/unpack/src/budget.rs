//! Caps on the bytes that are read from a stream.

use std::cell::Cell;
use std::io::{self, Read};

/// The bytes that any file may inflate to, in addition to the text that is kept.
const BASE_BYTES: u64 = 32 << 20;
/// Source code shrinks to a fifth or a tenth. Only padding and bombs shrink this much.
const MAX_RATIO: u64 = 200;
const MAX_INFLATED_BYTES: u64 = 4 << 30;

/// A number of bytes that several readers draw on together.
#[derive(Default)]
pub(crate) struct ByteBudget {
    remaining: Cell<u64>,
}

impl ByteBudget {
    /// What a file of `size` bytes may inflate to, over all its layers and members.
    pub fn for_inflating(size: usize, text_limit: usize) -> ByteBudget {
        let proportional = (size as u64).saturating_mul(MAX_RATIO);
        let bytes = proportional.saturating_add(BASE_BYTES + text_limit as u64);
        ByteBudget { remaining: Cell::new(bytes.min(MAX_INFLATED_BYTES)) }
    }

    pub fn set(&self, bytes: u64) {
        self.remaining.set(bytes);
    }

    pub fn is_exhausted(&self) -> bool {
        self.remaining.get() == 0
    }

    /// `reader`, failing once the allowance is exhausted.
    pub fn meter<R: Read>(&self, reader: R) -> BudgetedReader<'_, R> {
        BudgetedReader { reader, budget: self, reached_eof: false }
    }
}

/// See [`ByteBudget::meter`].
pub(crate) struct BudgetedReader<'a, R> {
    reader: R,
    budget: &'a ByteBudget,
    /// Whether a read reached the end of the stream.
    pub reached_eof: bool,
}

impl<R: Read> Read for BudgetedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.budget.is_exhausted() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let remaining = &self.budget.remaining;
        let wanted = remaining.get().min(buffer.len() as u64) as usize;
        let count = self.reader.read(&mut buffer[..wanted])?;
        // The layers below draw on the same budget, and may have just done so.
        remaining.set(remaining.get().saturating_sub(count as u64));
        self.reached_eof |= count == 0 && wanted > 0;
        Ok(count)
    }
}

/// The most bytes that are buffered of a file that cannot be read as a stream.
pub(crate) fn max_buffered_bytes(text_limit: usize) -> usize {
    text_limit.max(BASE_BYTES as usize)
}

/// Reads on until `buffer` holds `size` bytes or the stream ends. An error keeps what was read.
pub(crate) fn fill(buffer: &mut Vec<u8>, size: usize, reader: impl Read) -> io::Result<usize> {
    reader.take(size.saturating_sub(buffer.len()) as u64).read_to_end(buffer)
}
