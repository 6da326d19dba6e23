//! Whether two programs name the same lines.

use std::collections::BTreeSet;

/// The `path:line` of each line of a program's output.
pub struct Hits<'a>(BTreeSet<&'a [u8]>);

impl<'a> Hits<'a> {
    /// Reads `path:line:text` lines, taking `root` off the front of each.
    pub fn of(output: &'a [u8], root: &[u8]) -> Hits<'a> {
        let lines = output.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        Hits(lines.filter_map(|line| hit(line.strip_prefix(root).unwrap_or(line))).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The hits that `other` lacks, in order.
    pub fn not_in(&self, other: &Hits<'a>) -> Vec<String> {
        self.0.difference(&other.0).map(|hit| String::from_utf8_lossy(hit).into_owned()).collect()
    }
}

/// The `path:line` that starts `line`. A line without a number, as `-l` prints, is taken whole, so
/// that no output goes unchecked.
fn hit(line: &[u8]) -> Option<&[u8]> {
    let number_end = (0..line.len()).filter(|&at| line[at] == b':').find_map(|colon| {
        let digits = line[colon + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let end = colon + 1 + digits;
        (digits > 0 && line.get(end) == Some(&b':')).then_some(end)
    });
    match number_end {
        Some(end) => Some(&line[..end]),
        None if String::from_utf8_lossy(line).contains("stopped searching binary file") => None,
        None => Some(line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_and_numbers_count() {
        let first = Hits::of(b"p::q.js:3:a:4:\nb.c:1:\xff\nb.c:2:x\nlisted.c\n", b"");
        let second = Hits::of(
            b"/t/b.c:1:y\n/t/p::q.js:3:\n/t/b.c:20:x\nz: WARNING: stopped searching binary file",
            b"/t/",
        );
        assert_eq!(first.not_in(&second), ["b.c:2", "listed.c"]);
        assert_eq!(second.not_in(&first), ["b.c:20"]);
    }
}
