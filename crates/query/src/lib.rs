//! Query text to tree, and its printed form. No I/O.

mod tree;

pub use tree::{Clause, Field, Occur, Pattern, Place, Query};
