//! The rows of the table-driven languages, whose codes are 30 to 199.

mod builds;
mod compiled;
mod data;
mod functional;
mod mainstream;
mod scripts;

use super::lexer;
use crate::Language;
use crate::language::{Row, TEXT};

/// The defaults of a row with a lexicon.
const LEXED: Row = Row {
    analyse: lexer::analyse,
    is_keyword: |language, word| {
        let row = language.row();
        row.lexicon.is_keyword(word, row.ignores_case)
    },
    ..TEXT
};

/// The answer to a row's claim on an extension.
fn claim_if(code: u8, is_match: bool) -> Option<Language> {
    Language::from_code(code).filter(|_| is_match)
}

const GROUPS: &[&[Row]] =
    &[mainstream::ROWS, builds::ROWS, scripts::ROWS, functional::ROWS, compiled::ROWS, data::ROWS];

const COUNT: usize = {
    let mut count = 0;
    let mut groups = GROUPS;
    while let [group, rest @ ..] = groups {
        (count, groups) = (count + group.len(), rest);
    }
    count
};

pub(crate) const ROWS: &[Row] = &{
    let mut rows = [TEXT; COUNT];
    let mut vacant = rows.as_mut_slice();
    let mut groups = GROUPS;
    while let [group, rest @ ..] = groups {
        let (filled, left) = vacant.split_at_mut(group.len());
        filled.copy_from_slice(group);
        (vacant, groups) = (left, rest);
    }
    rows
};
