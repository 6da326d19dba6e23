//! The languages of compilers: LLVM's own, and assembly.

use crate::language::Row;

pub(crate) const ROWS: &[Row] = &[];
