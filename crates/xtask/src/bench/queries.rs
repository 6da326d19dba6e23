//! The files of queries.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// A pattern, with flags that ripgrep and `srcdex grep` share.
pub struct GrepQuery {
    pub flags: String,
    pub pattern: String,
}

#[derive(Clone, Copy)]
pub enum Query<'a> {
    Grep(&'a GrepQuery),
    Search(&'a str),
}

pub fn read_greps(path: &Path) -> Result<Vec<GrepQuery>> {
    let query = |line: String| {
        let advice = || format!("{}: in `{line}`, put a tab before the pattern", path.display());
        let (flags, pattern) = line.split_once('\t').with_context(advice)?;
        Ok(GrepQuery { flags: flags.to_owned(), pattern: pattern.to_owned() })
    };
    read_lines(path)?.into_iter().map(query).collect()
}

/// The lines that are neither blank nor comments. There is at least one.
pub fn read_lines(path: &Path) -> Result<Vec<String>> {
    let mut lines = Vec::from_iter(fs_err::read_to_string(path)?.lines().map(str::to_owned));
    lines.retain(|line| !line.trim().is_empty() && !line.starts_with('#'));
    ensure!(!lines.is_empty(), "{} holds no queries", path.display());
    Ok(lines)
}

impl GrepQuery {
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        ["-n"].into_iter().chain(self.flags.split_whitespace()).chain(["-e", &self.pattern])
    }

    /// One RE2 regex with the meaning of the flags and the pattern, if the flags allow.
    pub fn as_re2(&self) -> Option<String> {
        let mut letters = String::new();
        for flag in self.flags.split_whitespace() {
            letters += flag.strip_prefix('-').filter(|f| f.chars().all(|c| "Fiswx".contains(c)))?;
        }
        let mut regex = self.pattern.clone();
        if letters.contains('F') {
            regex = regex_syntax::escape(&regex);
        }
        // Of two flags that contradict each other, the later one counts.
        let last_of = |flags: [char; 2]| letters.chars().rfind(|c| flags.contains(c));
        regex = match last_of(['w', 'x']) {
            Some('w') => format!(r"\b(?:{regex})\b"),
            Some(_) => format!("^(?:{regex})$"),
            None => regex,
        };
        Some(if last_of(['i', 's']) == Some('i') { format!("(?i){regex}") } else { regex })
    }
}

impl fmt::Display for GrepQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.flags, self.pattern).trim_start())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_become_part_of_the_regex() {
        for (flags, pattern, regex) in [
            ("", "a.b", Some("a.b")),
            ("-F", "f(*p)", Some(r"f\(\*p\)")),
            ("-Fwi", "a.b", Some(r"(?i)\b(?:a\.b)\b")),
            ("-i -s -x", "a|b", Some("^(?:a|b)$")),
            ("-U", "a", None),
            ("--fixed-strings", "a", None),
        ] {
            let query = GrepQuery { flags: flags.into(), pattern: pattern.into() };
            assert_eq!(query.as_re2().as_deref(), regex, "{query}");
        }
    }
}
