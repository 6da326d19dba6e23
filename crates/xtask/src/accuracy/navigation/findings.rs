//! What the compiler found.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The findings of one parse, or the compiler's errors.
pub type Parsed<T> = Result<Vec<T>, Vec<String>>;

/// A character of a file: `path:line:column`. Columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// Relative to the tree, or absolute if it lies outside.
    pub path: String,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.path, self.line, self.column)
    }
}

/// Where a symbol is declared.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    Tree,
    Generated,
    System,
}

/// An identifier that stands for one symbol, and does not declare it.
#[derive(Serialize, Deserialize)]
pub struct Use {
    pub position: Position,
    pub name: String,
    /// Whether the symbol is a local variable or an argument.
    pub is_local: bool,
    /// Whether the parse saw the definition of the symbol, which is not local.
    pub is_defined: bool,
    /// The kind of the symbol's cursor.
    pub kind: String,
    pub origin: Origin,
    /// Clang's unique name for the symbol, or for the template that it instantiates. May be empty.
    pub usr: String,
    /// The declarations and definitions that the parse knows.
    pub places: Vec<Position>,
}

/// A declaration outside function bodies.
#[derive(Serialize, Deserialize)]
pub struct Declaration {
    pub place: Position,
    pub usr: String,
}

/// Whether `text` starts with the whole identifier `name`.
pub fn starts_with_name(text: &[u8], name: &str) -> bool {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let rest = text.strip_prefix(name.as_bytes());
    !name.is_empty()
        && name.as_bytes().iter().all(is_word)
        && rest.is_some_and(|rest| !rest.first().is_some_and(is_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_identifiers_are_names() {
        assert!(starts_with_name(b"brew(1)", "brew"));
        assert!(!starts_with_name(b"brewer", "brew"));
        assert!(!starts_with_name(b"operator+(a)", "operator+"));
    }
}
