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
    let query = |(number, line): (usize, String)| {
        let (flags, pattern) = line.split_once('\t').with_context(|| {
            format!("{}:{number}: write the flags, a tab, then the pattern", path.display())
        })?;
        Ok(GrepQuery { flags: flags.to_owned(), pattern: pattern.to_owned() })
    };
    numbered_lines(path)?.into_iter().map(query).collect()
}

pub fn read_searches(path: &Path) -> Result<Vec<String>> {
    Ok(numbered_lines(path)?.into_iter().map(|(_, line)| line).collect())
}

/// The lines that are neither blank nor comments. There is at least one.
fn numbered_lines(path: &Path) -> Result<Vec<(usize, String)>> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let lines: Vec<_> = (1..)
        .zip(text.lines().map(str::to_owned))
        .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
        .collect();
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
        let mut regex = String::new();
        for c in self.pattern.chars() {
            if letters.contains('F') && r"\.+*?()|[]{}^$".contains(c) {
                regex.push('\\');
            }
            regex.push(c);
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
