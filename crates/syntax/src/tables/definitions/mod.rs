//! Recognisers of definitions, for languages that are simple enough to need no parser.
//!
//! Each walks the [`code::Code`] that the lexer leaves, once, and fills an [`outline::Outline`].

pub(super) mod cmake;
mod code;
pub(super) mod devicetree;
pub(super) mod kconfig;
pub(super) mod keyworded;
pub(super) mod linker;
pub(super) mod make;
mod outline;
pub(super) mod protobuf;
pub(super) mod shell;
pub(super) mod soong;
pub(super) mod starlark;

use super::lexer;
use crate::{Analysis, Language, MacroRules};
use code::Code;
use outline::Outline;

/// Lexes `text`, and runs `recognise` on its tokens. Names may also hold `name_punctuation`.
pub(super) fn analyse_with(
    language: Language,
    text: &[u8],
    name_punctuation: &[u8],
    recognise: impl FnOnce(&Code, &mut Outline),
) -> Analysis {
    let regions = lexer::analyse(language, text, MacroRules::built_in()).regions;
    let mut outline = Outline::new(text);
    let code = Code::new(text, &regions, name_punctuation, &mut outline);
    recognise(&code, &mut outline);
    outline.finish(regions)
}
