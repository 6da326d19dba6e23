//! How common a question's words are.

use super::counts::WordCount;
use super::words::Word;
use serde::{Deserialize, Serialize};

/// Counts over some files. They are plain sums, so those of separate sets of files can be merged,
/// wherever they were counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::searcher) struct Statistics {
    pub files: u64,
    pub chunks: u64,
    /// For each word, the files that have it.
    pub files_with_word: Vec<u64>,
}

impl Statistics {
    #[inline]
    pub(super) fn add_file(&mut self, chunks: usize, counts: &[WordCount]) {
        self.files += 1;
        self.chunks += chunks as u64;
        self.files_with_word.resize(self.files_with_word.len().max(counts.len()), 0);
        for (files, count) in self.files_with_word.iter_mut().zip(counts) {
            *files += u64::from(!count.is_zero());
        }
    }

    pub fn merge(mut self, other: Statistics) -> Statistics {
        self.files += other.files;
        self.chunks += other.chunks;
        let words = self.files_with_word.len().max(other.files_with_word.len());
        self.files_with_word.resize(words, 0);
        self.files_with_word
            .iter_mut()
            .zip(other.files_with_word)
            .for_each(|(sum, files)| *sum += files);
        self
    }

    pub fn mean_chunks(&self) -> f32 {
        (self.chunks.max(1) as f64 / self.files.max(1) as f64) as f32
    }

    /// For each word, its own weight times BM25's inverse document frequency.
    pub(super) fn weights(&self, words: &[Word]) -> Vec<f32> {
        let weight = |(number, word): (usize, &Word)| {
            let with = self.files_with_word.get(number).copied().unwrap_or(0) as f64;
            // Unlike the system's library, `libm` gives the same bits on every machine.
            let rarity = libm::log1p((self.files as f64 - with + 0.5) / (with + 0.5));
            word.weight * rarity as f32
        };
        words.iter().enumerate().map(weight).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_parts_equal_the_whole() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut whole = Statistics::default();
        let mut parts = vec![Statistics::default(); 4];
        for _ in 0..200 {
            let counts =
                [(); 3].map(|()| WordCount { same: random.u16(..2), ..Default::default() });
            let chunks = random.usize(1..9);
            whole.add_file(chunks, &counts);
            parts[random.usize(..3)].add_file(chunks, &counts);
        }
        assert_eq!(parts.into_iter().fold(Statistics::default(), Statistics::merge), whole);
    }
}
