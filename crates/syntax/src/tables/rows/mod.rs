//! The rows of the table-driven languages, whose codes are 30 to 199.

mod mainstream;

use super::lexer;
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

const GROUPS: &[&[Row]] = &[mainstream::ROWS];

const COUNT: usize = {
    let (mut count, mut groups) = (0, GROUPS);
    while let [group, rest @ ..] = groups {
        (count, groups) = (count + group.len(), rest);
    }
    count
};

pub(crate) const ROWS: &[Row] = &{
    let mut rows = [TEXT; COUNT];
    let (mut vacant, mut groups) = (rows.as_mut_slice(), GROUPS);
    while let [group, rest @ ..] = groups {
        let (filled, left) = vacant.split_at_mut(group.len());
        filled.copy_from_slice(group);
        (vacant, groups) = (left, rest);
    }
    rows
};
