//! The rows of the table-driven languages, whose codes are 30 to 199.

pub(crate) mod builds;
pub(crate) mod compiled;
pub(crate) mod data;
pub(crate) mod functional;
pub(crate) mod keyworded;
pub(crate) mod mainstream;
pub(crate) mod scripts;

use super::lexer;
use crate::Language;
use crate::language::{Row, TEXT};

/// The defaults of a row with a lexicon.
const LEXED: Row = Row {
    analyse: lexer::analyse,
    is_keyword: |language, word| {
        let row = language.row();
        language.lexicon_tables().is_keyword(word, row.ignores_case)
    },
    ..TEXT
};

/// The result of a claim: the language `code` if `is_match`.
fn claim_if(code: u8, is_match: bool) -> Option<Language> {
    if is_match { Language::from_code(code) } else { None }
}
