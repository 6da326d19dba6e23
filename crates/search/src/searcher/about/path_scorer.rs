//! What the path and the kind of a file add to its score for a question.

use bstr::ByteSlice;
use srcdex_reader::file_traits;
use srcdex_syntax::Language;

use super::About;
use super::words::{Likeness, MAX_WORDS, WordFinder, lower_into};

/// For a word in the file's name. Even a common word says much there, so this is added to its weight.
const NAME_WEIGHT_BONUS: f32 = 2.2;
const PARENT_FOLDER: f32 = 1.3;
const OTHER_FOLDER: f32 = 0.7;
/// Files that go by the name of their folder, which then counts twice.
const NAMELESS: [&str; 5] = ["mod", "index", "__init__", "lib", "main"];

/// The factor for each way of not being the project's own program: a test, a document, an example.
const ASIDE: f32 = 0.4;
const ASIDE_FOLDERS: [&str; 13] = [
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "demos",
    "doc",
    "docs",
    "documentation",
    "example",
    "examples",
    "playground",
    "samples",
];

/// What a path gives.
pub(super) struct PathScore {
    pub addend: f32,
    /// For the file's whole score.
    pub factor: f32,
}

/// Scores paths in their order. Each thread has its own.
#[derive(Default)]
pub(super) struct PathScorer {
    finder: WordFinder,
    lowered: Vec<u8>,
    /// That of the last path, which the next one mostly shares.
    folder: Option<Folder>,
}

struct Folder {
    /// With its final slash.
    path: Vec<u8>,
    /// For each word, how well the last name of the path has it, and how well the others do.
    in_parent: [f32; MAX_WORDS],
    in_others: [f32; MAX_WORDS],
    is_aside: bool,
}

impl PathScorer {
    pub fn score(
        &mut self,
        about: &About<'_>,
        path: &[u8],
        traits: u16,
        language: Language,
        chunks: usize,
    ) -> PathScore {
        let name_start = path.rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let folder = self.folder.take().filter(|folder| folder.path == path[..name_start]);
        let folder = folder.unwrap_or_else(|| self.read_folder(about, &path[..name_start]));
        let name = file_traits::stem(path);
        let parent_factor =
            if NAMELESS.iter().any(|usual| usual.as_bytes() == name) { 2.0 } else { 1.0 };
        lower_into(name, &mut self.lowered);
        let [mut of_name, mut of_folders] = [0.0; 2];
        // A bit for each byte of the name that some word matches.
        let mut covered = 0_u128;
        for (number, (word, weight)) in about.words.iter().zip(&about.weights).enumerate() {
            let mut in_name: f32 = 0.0;
            self.finder.find(word, name, &self.lowered, |found, likeness| {
                in_name = in_name.max(likeness.share());
                covered |= found.fold(0, |bits, at| bits | 1_u128.unbounded_shl(at as u32));
            });
            of_name += (weight + NAME_WEIGHT_BONUS * word.weight) * in_name;
            if in_name == 0.0 {
                let in_parent = PARENT_FOLDER * parent_factor * folder.in_parent[number];
                of_folders += weight * in_parent.max(OTHER_FOLDER * folder.in_others[number]);
            }
        }
        // `retry.c` says more than `net_retry_stats.c`.
        if covered > 0 {
            let letters = name.iter().filter(|byte| !byte.is_ascii_punctuation()).count();
            of_name *= (covered.count_ones() as f32 / letters as f32).min(1.0);
        }
        let asides = [!file_traits::is_source(traits), language.is_document(), folder.is_aside];
        let of_kind: f32 =
            asides.into_iter().map(|is_aside| if is_aside { ASIDE } else { 1.0 }).product();
        self.folder = Some(folder);
        // A larger file answers more questions, so its score grows with the 16th root of its size.
        let of_size = (chunks as f32 + 1.0).sqrt().sqrt().sqrt().sqrt();
        PathScore { addend: of_name + of_folders, factor: of_kind * of_size }
    }

    fn read_folder(&mut self, about: &About<'_>, path: &[u8]) -> Folder {
        lower_into(path, &mut self.lowered);
        let parent_start =
            path[..path.len().saturating_sub(1)].rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let is_aside = |name: &[u8]| ASIDE_FOLDERS.iter().any(|aside| aside.as_bytes() == name);
        let mut folder = Folder {
            path: path.to_vec(),
            in_parent: [0.0; MAX_WORDS],
            in_others: [0.0; MAX_WORDS],
            is_aside: self.lowered.split_str("/").any(is_aside),
        };
        for (number, word) in about.words.iter().enumerate() {
            self.finder.find(word, path, &self.lowered, |found, likeness: Likeness| {
                let shares = if found.start >= parent_start {
                    &mut folder.in_parent
                } else {
                    &mut folder.in_others
                };
                shares[number] = shares[number].max(likeness.share());
            });
        }
        folder
    }
}
