//! Frames of zstd, without the magic number and the size of their content. They hold the pages of
//! annotations, and the chunks of segments from before LZ4.

use std::io;

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, DParameter, FrameFormat};

/// Level 3 saves a twentieth of the space, and takes two thirds longer.
const LEVEL: i32 = 1;

fn io_error(code: usize) -> io::Error {
    io::Error::other(zstd_safe::get_error_name(code))
}

pub(super) struct PageCompressor {
    context: CCtx<'static>,
    frame: Vec<u8>,
}

impl PageCompressor {
    pub fn new() -> io::Result<PageCompressor> {
        let mut context = CCtx::create();
        for parameter in [
            CParameter::CompressionLevel(LEVEL),
            CParameter::Format(FrameFormat::Magicless),
            CParameter::ContentSizeFlag(false),
        ] {
            context.set_parameter(parameter).map_err(io_error)?;
        }
        Ok(PageCompressor { context, frame: Vec::new() })
    }

    pub fn compress(&mut self, bytes: &[u8]) -> io::Result<&[u8]> {
        self.frame.clear();
        self.frame.reserve(zstd_safe::compress_bound(bytes.len()));
        self.context.compress2(&mut self.frame, bytes).map_err(io_error)?;
        Ok(&self.frame)
    }
}

pub(super) fn new_context() -> DCtx<'static> {
    let mut context = DCtx::create();
    // If this fails, decompression fails too, and reports it.
    let _ = context.set_parameter(DParameter::Format(FrameFormat::Magicless));
    context
}
