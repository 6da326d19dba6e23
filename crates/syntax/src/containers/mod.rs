//! The kinds of file that are not text, but have names or text inside.

use crate::language::Row;

pub(crate) const ROWS: &[Row] = &[];
