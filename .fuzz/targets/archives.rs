//! Archives and compiled code give no more text than is allowed.
#![no_main]

use srcdex_unpack::{Content, unpack};

const LIMIT: usize = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(Content::Listing { text, analysis }) =
        unpack(b"a", bytes, LIMIT).map(|own| own.content)
    {
        assert!(text.len() <= LIMIT && str::from_utf8(&text).is_ok());
        srcdex_fuzz::check_invariants(&analysis, &text);
    }
});
