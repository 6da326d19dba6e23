//! Ruby's grammar, with a guard on the state that its scanner saves.
//!
//! The scanner miscounts the room that an open heredoc needs. Where strings and heredocs nest to
//! just that size, it writes a byte past tree-sitter's buffer, which then aborts the process.

#![allow(unsafe_code)]

use std::ffi::{c_uint, c_void};
use std::sync::OnceLock;

use tree_sitter::Language;

/// The size of tree-sitter's buffer.
const STATE_BYTES: usize = 1024;
/// The version that [`Table`] is the layout of.
const ABI_VERSION: usize = 14;

type Serialize = unsafe extern "C" fn(scanner: *mut c_void, buffer: *mut u8) -> c_uint;

/// `TSLanguage`, with names only for what is of use here.
#[derive(Clone, Copy)]
#[repr(C)]
struct Table {
    counts: [u32; 9],
    longest_aliases: u16,
    tables_and_lexers: [*const c_void; 15],
    keyword_token: u16,
    scanner: [*const c_void; 5],
    serialize: Serialize,
    rest: [*const c_void; 2],
}

// SAFETY: its pointers are to functions and constant tables.
unsafe impl Sync for Table {}
// SAFETY: likewise.
unsafe impl Send for Table {}

unsafe extern "C" {
    fn tree_sitter_ruby_external_scanner_serialize(scanner: *mut c_void, out: *mut u8) -> c_uint;
}

/// Saves no state if it does not fit, which is what the scanner intends.
unsafe extern "C" fn serialize(scanner: *mut c_void, buffer: *mut u8) -> c_uint {
    let mut scratch = std::mem::MaybeUninit::<[u8; 2 * STATE_BYTES]>::uninit();
    let state = scratch.as_mut_ptr().cast();
    // SAFETY: tree-sitter passes the scanner and its buffer. The scanner writes `length` bytes,
    // at most a few more than that buffer takes, and only what fits is copied.
    unsafe {
        let length = tree_sitter_ruby_external_scanner_serialize(scanner, state);
        let length = if length as usize <= STATE_BYTES { length } else { 0 };
        buffer.copy_from_nonoverlapping(state, length as usize);
        length
    }
}

pub(super) fn guarded_language() -> Language {
    static GUARDED: OnceLock<Table> = OnceLock::new();
    let language = Language::from(tree_sitter_ruby::LANGUAGE);
    if language.abi_version() != ABI_VERSION {
        return language;
    }
    // SAFETY: a language of that version is a static `Table`, and so is the copy.
    unsafe {
        let table = GUARDED.get_or_init(|| Table { serialize, ..*language.into_raw().cast() });
        Language::from_raw(std::ptr::from_ref(table).cast())
    }
}
