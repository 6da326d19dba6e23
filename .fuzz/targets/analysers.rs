//! Our own lexers and recognisers give a valid analysis of any text.
#![no_main]

use srcdex_fuzz::{check_invariants, split_language};
use srcdex_syntax::{Language, decode, filecheck, words};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((language, bytes)) = split_language(input) else { return };
    let Some(decoded) = decode(bytes) else { return };
    let text = &decoded.text[..];
    for path in ["a", "a.h", "a.m", "a.inc"] {
        Language::detect(path.as_bytes(), text);
    }
    assert!(words::tokens(text).all(|token| token.range().end <= text.len()));
    let mut analysis = language.analyse(text);
    filecheck::overlay(text, &mut analysis);
    check_invariants(&analysis, text);
});
