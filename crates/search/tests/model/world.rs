//! A random tree, kept both on disk and in memory.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use srcdex_indexer::{Progress, Update};
use srcdex_reader::Index;
use srcdex_store::ProjectSource;
use tempfile::TempDir;

/// Few enough to meet each other often, and picked to sit on the edges of every rule of the index.
pub const PIECES: &[&str] = &[
    "tea",
    "Tea",
    "pot",
    "kettle",
    "_",
    "s",
    "k",
    "x",
    "int",
    "if",
    "0",
    "12",
    "1.5",
    "0x1F",
    ".",
    "->",
    ">",
    "=",
    "(",
    ")",
    "{",
    "}",
    ";",
    "::",
    "\"",
    "\\",
    "/*",
    "*/",
    "//",
    " ",
    " ",
    " ",
    "\t",
    "\n",
    "\n",
    "a_rather_long_name",
];
const RARE_PIECES: &[&str] = &[
    "é", "É", "\u{212a}", "ſ", "ς", "Σ", "缓", "存", "٣", "²", "\u{a0}", "\u{301}", "→", "\r\n",
    "\r", "\x0b", "\x01", "quokka",
];

pub struct World {
    pub random: Rng,
    pub files: BTreeMap<String, Vec<u8>>,
    has_tiny_memory: bool,
    scratch: TempDir,
}

impl World {
    pub fn new(seed: u64) -> World {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir_all(scratch.path().join("tree/sub")).unwrap();
        World {
            random: Rng::with_seed(seed),
            files: BTreeMap::new(),
            has_tiny_memory: seed.is_multiple_of(3),
            scratch,
        }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub fn piece(&mut self) -> &'static str {
        let rare = self.random.u8(..12) == 0;
        self.pick(if rare { RARE_PIECES } else { PIECES })
    }

    /// A few characters that occur in some file.
    pub fn excerpt(&mut self, max_chars: usize) -> String {
        let text = self.random.choice(self.files.values()).map_or(&[][..], |text| text);
        let start = self.random.usize(..=text.len());
        let window = String::from_utf8_lossy(&text[start..text.len().min(start + 4 * max_chars)])
            .replace('\u{fffd}', "");
        let excerpt: String = window.chars().take(self.random.usize(1..=max_chars)).collect();
        if excerpt.is_empty() { self.piece().into() } else { excerpt }
    }

    pub fn text(&mut self) -> Vec<u8> {
        let mut text = Vec::new();
        for _ in 0..self.pick(&[0, 1, 1, 3, 8, 20]) {
            match self.random.u8(..12) {
                // Long runs of little, so that most chunks lack most things.
                0..4 => text.extend(
                    self.pick(&["\n", "filler\n", "  \n"])
                        .repeat(self.random.usize(..2500))
                        .bytes(),
                ),
                4 => text.extend(b" \xc3\xa9\xff\xc3\xa9 "),
                5 => text.extend(
                    format!(
                        "\nint {}(int pot) {{ int Tea = pot; }}\n",
                        self.pick(&["tea", "kettle"])
                    )
                    .bytes(),
                ),
                _ => (0..self.random.usize(..60)).for_each(|_| text.extend(self.piece().bytes())),
            }
        }
        text
    }

    /// Adds, changes, copies, renames or deletes a file.
    pub fn edit(&mut self) {
        let root = self.scratch.path().join("tree");
        let name = format!(
            "{}{}{}",
            self.pick(&["", "sub/"]),
            self.random.u8(..8),
            self.pick(&[".c", ".txt", ".ll"])
        );
        let old = self.random.choice(self.files.keys()).cloned();
        let text = match (self.random.u8(..8), old) {
            (0, Some(old)) => {
                self.files.remove(&old);
                return fs::remove_file(root.join(old)).unwrap();
            }
            (1, Some(old)) => {
                fs::rename(root.join(&old), root.join(&name)).unwrap();
                let text = self.files.remove(&old).unwrap();
                self.files.insert(name, text);
                return;
            }
            (2, Some(old)) => self.files[&old].clone(),
            _ => self.text(),
        };
        self.write(name, text);
    }

    pub fn write(&mut self, name: String, text: Vec<u8>) {
        fs::write(self.scratch.path().join("tree").join(&name), &text).unwrap();
        self.files.insert(name, text);
    }

    pub fn update(&mut self) -> Index {
        let root = self.scratch.path().join("tree");
        let directory = self.scratch.path().join("index");
        let project = ProjectSource { name: "p".into(), root, ..ProjectSource::default() };
        // So little memory makes a segment of nearly every blob.
        let memory = self.has_tiny_memory.then_some(1);
        let request = Update { projects: vec![project], memory, ..Update::default() };
        srcdex_indexer::update(&directory, &request, &Progress::default()).unwrap();
        Index::open(&directory).unwrap()
    }
}
