//! Finding files by some letters of their paths.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;

use crate::{File, Index, Project, Result, parallel};

/// As many paths make one task, which takes about as many tenths of a microsecond.
const PATHS_PER_TASK: usize = 4096;

/// A file whose path has the letters.
pub struct PathMatch<'a> {
    /// The file.
    pub file: File<'a>,
    /// The bytes of its path that match, ascending and apart.
    pub marks: Vec<Range<usize>>,
}

/// The outcome of [`Index::find_paths`].
pub struct PathMatches<'a> {
    /// The best first.
    pub best: Vec<PathMatch<'a>>,
    /// The number of all that match.
    pub total: usize,
}

impl Index {
    /// The files whose paths have the letters of each word of `text` in order, whatever their ASCII
    /// case. Letters that stand together, and in the file's own name, come first.
    pub fn find_paths<'a>(
        &self,
        projects: &[Project<'a>],
        text: &str,
        limit: usize,
    ) -> Result<PathMatches<'a>> {
        let text = text.to_ascii_lowercase();
        let words: Vec<&str> = text.split_whitespace().collect();
        let starts =
            |project: &Project<'_>| (0..project.snapshot.file_count()).step_by(PATHS_PER_TASK);
        let tasks = projects.iter().enumerate();
        let tasks: Vec<_> =
            tasks.flat_map(|(place, own)| starts(own).map(move |start| (place, start))).collect();
        let search = |task: usize| {
            self.proceed()?;
            let (place, start) = tasks[task];
            let mut found = Vec::new();
            let snapshot = projects[place].snapshot;
            let mut matcher = Matcher::default();
            for file in start..snapshot.file_count().min(start + PATHS_PER_TASK) {
                let path = snapshot.path(file)?;
                if let Some(score) = matcher.score(path, &words)
                    && projects[place].shows(file)?
                {
                    found.push((Reverse(score), path.len(), place, file));
                }
            }
            Ok(found)
        };
        let threads = self.threads_for(tasks.len() * PATHS_PER_TASK / 10);
        let mut found = parallel::map(threads, tasks.len(), search)?.concat();
        let total = found.len();
        if total > limit {
            found.select_nth_unstable(limit);
            found.truncate(limit);
        }
        found.sort_unstable();
        let best = found.into_iter().map(|(.., place, file)| {
            let file = projects[place].file(file)?;
            let mut matcher = Matcher::default();
            matcher.score(file.path, &words);
            Ok(PathMatch { file, marks: matcher.into_marks() })
        });
        Ok(PathMatches { best: best.collect::<Result<_>>()?, total })
    }
}

#[derive(Default)]
struct Matcher {
    lowered: Vec<u8>,
    /// Where the last path matched, in no order.
    runs: Vec<Range<usize>>,
}

impl Matcher {
    fn score(&mut self, path: &[u8], words: &[&str]) -> Option<i32> {
        self.lowered.clear();
        self.lowered.extend(path.iter().map(u8::to_ascii_lowercase));
        self.runs.clear();
        for word in words {
            self.place(word)?;
        }
        let name = path.rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let stem_end = path[name..].find_byte(b'.').map_or(path.len(), |dot| name + dot);
        let starts_word = |at: usize| {
            at == 0
                || !path[at - 1].is_ascii_alphanumeric()
                || path[at - 1].is_ascii_lowercase() && path[at].is_ascii_uppercase()
        };
        let score = |run: &Range<usize>| {
            let starts_part = run.start == 0 || path[run.start - 1] == b'/';
            let in_name = run.end.saturating_sub(run.start.max(name)) as i32;
            let bonuses = [
                (starts_word(run.start), 8),
                (starts_part, 4),
                (starts_part && (run.end == stem_end || run.end == path.len()), 12),
                (in_name > 0, 4),
            ];
            let bonus: i32 = bonuses.iter().map(|&(has, worth)| i32::from(has) * worth).sum();
            // A run costs more than its bonuses can earn, so the fewest win.
            in_name + bonus - 32
        };
        Some(self.runs.iter().map(score).sum())
    }

    /// Places `word` as late as it goes, which is in the file's own name if it can be.
    fn place(&mut self, word: &str) -> Option<()> {
        let path = &self.lowered[..];
        let first = self.runs.len();
        let mut end = path.len();
        for (at, letter) in word.char_indices().rev() {
            let letter = &word.as_bytes()[at..at + letter.len_utf8()];
            let start = match *letter {
                [byte] => memchr::memrchr(byte, &path[..end])?,
                _ => path[..end].rfind(letter)?,
            };
            match self.runs[first..].last_mut().filter(|run| run.start == start + letter.len()) {
                Some(run) => run.start = start,
                None => self.runs.push(start..start + letter.len()),
            }
            end = start;
        }
        let name = path.rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let is_at = |&start: &usize| path[start..].starts_with(word.as_bytes());
        if let Some(start) = [name].into_iter().chain((0..=end).rev()).find(is_at) {
            self.runs.truncate(first);
            self.runs.push(start..start + word.len());
        }
        Some(())
    }

    fn into_marks(mut self) -> Vec<Range<usize>> {
        self.runs.sort_by_key(|run| run.start);
        self.runs.dedup_by(|next, last| {
            let joins = next.start <= last.end;
            if joins {
                last.end = last.end.max(next.end);
            }
            joins
        });
        self.runs
    }
}
