//! What the compiler found, and its form as lines of tab-separated values.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};

/// A character of a file: `path:line:column`. Columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
pub struct Position {
    /// Relative to the tree, or absolute if it lies outside.
    pub path: String,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.replace('%', "%25").replace(' ', "%20");
        write!(out, "{path}:{}:{}", self.line, self.column)
    }
}

impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Position> {
        let [column, line, path] = text.rsplitn(3, ':').collect::<Vec<_>>()[..] else {
            bail!("`{text}` is no place")
        };
        let path = percent_encoding::percent_decode_str(path).decode_utf8()?.into_owned();
        Ok(Position { path, line: line.parse()?, column: column.parse()? })
    }
}

/// Where a symbol is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Tree,
    Generated,
    System,
}

impl Origin {
    fn name(self) -> &'static str {
        match self {
            Origin::Tree => "tree",
            Origin::Generated => "generated",
            Origin::System => "system",
        }
    }
}

/// An identifier that stands for one symbol, and does not declare it.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub line: usize,
    pub column: usize,
    pub name: String,
    /// Whether the symbol is a local variable or an argument.
    pub is_local: bool,
    /// The kind of the symbol's cursor.
    pub kind: String,
    pub origin: Origin,
    /// Clang's unique name for the symbol, or for the template that it instantiates. May be empty.
    pub usr: String,
    /// The declarations and definitions that the parse knows.
    pub places: Vec<Position>,
}

impl fmt::Display for Use {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Use { line, column, name, kind, usr, .. } = self;
        let class = if self.is_local { "local" } else { "other" };
        let origin = self.origin.name();
        let places = self.places.iter().map(Position::to_string).collect::<Vec<_>>().join(" ");
        write!(out, "{line}\t{column}\t{name}\t{class}\t{kind}\t{origin}\t{usr}\t{places}")
    }
}

impl FromStr for Use {
    type Err = Error;

    fn from_str(text: &str) -> Result<Use> {
        let fields: Vec<_> = text.split('\t').collect();
        let [line, column, name, class, kind, origin, usr, places] = fields[..] else {
            bail!("`{text}` is no use")
        };
        let mut origins = [Origin::Tree, Origin::Generated, Origin::System].into_iter();
        Ok(Use {
            line: line.parse()?,
            column: column.parse()?,
            name: name.to_owned(),
            is_local: class == "local",
            kind: kind.to_owned(),
            origin: origins
                .find(|candidate| candidate.name() == origin)
                .context("unknown origin")?,
            usr: usr.to_owned(),
            places: places.split_terminator(' ').map(str::parse).collect::<Result<_>>()?,
        })
    }
}

/// A declaration outside function bodies.
pub struct Declaration {
    pub place: Position,
    pub usr: String,
}

impl fmt::Display for Declaration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\t{}", self.place, self.usr)
    }
}

impl FromStr for Declaration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Declaration> {
        let (place, usr) = text.split_once('\t').context("a declaration lacks its USR")?;
        Ok(Declaration { place: place.parse()?, usr: usr.to_owned() })
    }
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
    fn a_use_survives_its_line() {
        let line =
            "3\t9\tbrew\tother\tMethod\ttree\tc:@S@Pot@F@brew#\ta%20b/50%25.h:1:2 c:d.cpp:3:4";
        let used: Use = line.parse().unwrap();
        assert_eq!([&used.places[0].path, &used.places[1].path], ["a b/50%.h", "c:d.cpp"]);
        assert_eq!(used.to_string(), line);
    }

    #[test]
    fn only_whole_identifiers_are_names() {
        assert!(starts_with_name(b"brew(1)", "brew"));
        assert!(!starts_with_name(b"brewer", "brew"));
        assert!(!starts_with_name(b"operator+(a)", "operator+"));
    }
}
