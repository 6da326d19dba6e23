//! Bytes to text, language detection, tokens, definitions and scopes. No I/O.
//!
//! Text is a byte slice that is UTF-8 by convention: stray bytes are kept, and belong to no token.

mod analysis;
mod archives;
pub mod c_family;
mod compiler;
mod containers;
mod decode;
mod definition_macros;
mod detect;
mod embedded;
pub mod filecheck;
mod kind;
mod language;
mod scan;
mod tables;
pub mod words;

pub use analysis::{Analysis, Container, Definition, Region, RegionKind, Shortfall, Span};
pub use containers::ContainerInterner;
pub use decode::{
    BINARY_PROBE_BYTES, Decoded, Decoding, Encoding, decode, decode_file, decode_with,
};
pub use definition_macros::{MacroParameters, MacroRule, MacroRules};
pub use embedded::Embedded;
pub use kind::Kind;
pub use language::{DefinitionSource, Language};
pub use scan::word_end;
