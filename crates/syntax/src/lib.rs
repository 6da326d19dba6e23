//! Bytes to text, language detection, tokens, definitions and scopes. No I/O.
//!
//! Text is a byte slice that is UTF-8 by convention: stray bytes are kept, and belong to no token.

mod analysis;
mod kind;
mod language;
pub mod words;

pub use analysis::{Analysis, Container, Definition, Region, RegionKind, Span};
pub use kind::Kind;
pub use language::Language;
