//! Fuzzy search of file paths.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;
use srcdex_api::files::{FoundPaths, PathMatch};
use srcdex_reader::{Index, Project, Result, Subtree, parallel};
use srcdex_store::SkipReason;

use crate::searcher::merge_marks;

/// Matching a path takes about a tenth of a microsecond.
const PATHS_PER_TASK: usize = 4096;

/// Each contiguous run of matched letters costs more than its bonuses can earn, so fewer runs win.
const RUN_PENALTY: i32 = 32;

/// Sorts the best match first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    score: Reverse<i32>,
    path_length: usize,
    project: usize,
    file: usize,
}

/// The files whose paths contain each word of `text` as a subsequence, ignoring ASCII case.
/// Contiguous matches, and matches in the file name, rank first.
pub fn find_paths(
    index: &Index,
    projects: &[Project<'_>],
    text: &str,
    limit: usize,
) -> Result<FoundPaths> {
    let text = text.to_ascii_lowercase();
    let words: Vec<&str> = text.split_whitespace().map(without_position).collect();
    // The pages print a path after its project's name.
    let score = |matcher: &mut Matcher, path: &[u8], inner_words: &[&str]| {
        let whole = matcher.score(path, &words);
        if whole.is_none() && inner_words != words {
            matcher.score(path, inner_words)
        } else {
            whole
        }
    };
    let words_in = |project: usize| {
        let prefix = projects[project].name().to_ascii_lowercase() + "/";
        let inner = words.iter().map(|word| word.trim_start_matches("./").trim_start_matches('/'));
        let inner = inner.map(|word| word.strip_prefix(&prefix).unwrap_or(word));
        Vec::from_iter(inner.filter(|word| !word.is_empty()))
    };
    let mut tasks = Vec::new();
    for (position, project) in projects.iter().enumerate() {
        let starts = (0..project.file_count()).step_by(PATHS_PER_TASK);
        tasks.extend(starts.map(|start| (position, start)));
    }
    let search = |task: usize| {
        index.check_cancelled()?;
        let (project, start) = tasks[task];
        let mut ranks = Vec::new();
        let snapshot = projects[project].snapshot;
        let inner_words = words_in(project);
        let mut matcher = Matcher::default();
        for file in start..snapshot.file_count().min(start + PATHS_PER_TASK) {
            let path = snapshot.path(file)?;
            if let Some(score) = score(&mut matcher, path, &inner_words)
                && projects[project].shows(file)?
            {
                ranks.push(Rank { score: Reverse(score), path_length: path.len(), project, file });
            }
        }
        Ok(ranks)
    };
    let threads = index.threads_for(tasks.len() * PATHS_PER_TASK / 10);
    let mut ranks = parallel::map(threads, tasks.len(), search)?.concat();
    let total = ranks.len();
    if total > limit {
        ranks.select_nth_unstable(limit);
        ranks.truncate(limit);
    }
    ranks.sort_unstable();
    let best = ranks.into_iter().map(|Rank { project, file, score: Reverse(points), .. }| {
        let file = projects[project].file(file)?;
        let mut matcher = Matcher::default();
        score(&mut matcher, file.path, &words_in(project));
        merge_marks(&mut matcher.runs);
        Ok(PathMatch { file: file.project_path(), score: points, marks: matcher.runs })
    });
    let caveats = index.caveats_in(&Subtree::roots(projects.iter().copied()), |_, skip| {
        skip.is_folder() || skip.reason == SkipReason::NotCheckedOut
    })?;
    Ok(FoundPaths { best: best.collect::<Result<_>>()?, total, caveats })
}

/// A path as compilers and links write it, without its `:12:5` or `#L12`.
fn without_position(word: &str) -> &str {
    let is_position = |text: &str| {
        let text = text.trim_start_matches('l');
        text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || ":-l".contains(c))
    };
    let mut separators = word.match_indices([':', '#']).map(|(offset, _)| offset);
    let end = separators.find(|&offset| offset > 0 && is_position(&word[offset + 1..]));
    &word[..end.unwrap_or(word.len())]
}

/// A greedy fuzzy matcher on bytes. `frizbee` aligns locally, so it leaves letters unmarked, and
/// `fuzzy-matcher` is several times slower.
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
            let is_whole_name = starts_part && (run.end == stem_end || run.end == path.len());
            let bonus = 8 * i32::from(starts_word(run.start))
                + 4 * i32::from(starts_part)
                + 12 * i32::from(is_whole_name)
                + 4 * i32::from(in_name > 0);
            in_name + bonus - RUN_PENALTY
        };
        Some(self.runs.iter().map(score).sum())
    }

    /// Matches `word` as far right as possible, so that the file name is preferred to folders.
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
}
