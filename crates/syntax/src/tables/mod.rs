//! The languages that a table of comments, strings and keywords describes.

use crate::language::Row;

pub(crate) const ROWS: &[Row] = &[];
