//! Which root files may define a record. Nothing here knows a target or a build.

use bstr::ByteSlice;
use srcdex_reader::file_traits::stem;
use srcdex_search::Mention;
use srcdex_syntax::Span;

use super::{Hints, TableGen};
use crate::cache::Candidate;
use crate::languages::{folder_of, folders};
use crate::nearness::Reach;
use crate::site::FileNumber;
use crate::text::{find_words, trailing_word};

/// A shorter part of a name says too little.
const MIN_PART_BYTES: usize = 3;
const MAX_NAME_BYTES: usize = 128;
/// How many includes are followed upwards.
const MAX_INCLUDERS: usize = 8;

impl<'a> TableGen<'a> {
    fn files_with(
        &self,
        word: &[u8],
        mention: Mention,
        test: impl Fn(&[u8]) -> bool,
    ) -> Vec<Candidate<'a>> {
        let mut files = self.cache.files_mentioning(&[word], mention);
        files.retain(|file| {
            self.cache.path(file.file).ends_with(b".td") && self.cache.any_mention(file, &test)
        });
        files
    }

    fn nearest_first(
        &self,
        mut files: Vec<Candidate<'a>>,
        from: Option<FileNumber>,
    ) -> Vec<FileNumber> {
        let viewpoint = from.map(|from| self.nearness.viewpoint(from));
        files.sort_by_cached_key(|file| {
            let distance = viewpoint.as_ref().map(|from| from.distance(file.file, file.is_source));
            (
                distance
                    .map(|far| (far.reach == Reach::OtherProject, far.is_secondary, far.shared)),
                !file.is_source,
            )
        });
        files.into_iter().map(|file| file.file).collect()
    }

    /// The files that put records into the C++ namespace `name`.
    pub(super) fn files_of_namespace(
        &self,
        name: &[u8],
        from: Option<FileNumber>,
    ) -> Vec<FileNumber> {
        let files = self.namespaces.get_or_insert_with(name.to_vec(), || {
            self.files_with(name, Mention::InString, |text| {
                let quoted =
                    find_words(text, name).filter(|at| text.get(at + name.len()) == Some(&b'"'));
                quoted
                    .map(|at| text[..at].trim_end_with(|c| "\" =".contains(c)))
                    .any(|field| field.ends_with(b"Namespace"))
            })
        });
        self.nearest_first(files, from)
    }

    /// The files in which a `def` or `defm` starts with a part of `name`: its start, or for a name
    /// that may get a prefix, its end too. Those of longer parts come first.
    pub(super) fn files_of_parts(&self, name: &[u8], hints: Hints<'_>) -> Vec<FileNumber> {
        if name.len() > MAX_NAME_BYTES || hints.is_plain && !name.iter().any(u8::is_ascii_uppercase)
        {
            return Vec::new();
        }
        let files = self.parts.get_or_insert_with((name.to_vec(), hints.is_plain), || {
            let lengths = (MIN_PART_BYTES..=name.len()).rev();
            let parts = lengths.flat_map(|length| {
                [&name[..length], &name[name.len() - length..]]
                    .into_iter()
                    .take(1 + usize::from(!hints.is_plain))
            });
            let defining = |part: &[u8]| {
                self.files_with(part, Mention::Used, |text| {
                    find_words(text, part).any(|at| {
                        matches!(trailing_word(text[..at].trim_ascii_end()), b"def" | b"defm")
                    })
                })
            };
            parts.flat_map(defining).collect()
        });
        self.nearest_first(files, hints.from)
    }

    /// Whether a folder of `file`, or a file beside it, is named after `namespace`.
    pub(super) fn is_named_after(&self, file: FileNumber, namespace: &[u8]) -> bool {
        let in_path = folders(self.cache.path(file))
            .iter()
            .any(|folder| folder.eq_ignore_ascii_case(namespace));
        in_path || self.beside(file, namespace).is_some()
    }

    fn beside(&self, file: FileNumber, name: &[u8]) -> Option<FileNumber> {
        let entry = self.cache.entry(file);
        self.cache.find(entry.project, &[folder_of(entry.path), name, b".td"].concat())
    }

    /// The roots that may include `file`, the likeliest first: those named after the namespace or
    /// the folder, and then the file that its includers lead up to.
    pub(super) fn roots_of(
        &self,
        file: FileNumber,
        namespace: Option<&[u8]>,
    ) -> impl Iterator<Item = FileNumber> {
        let folder = folders(self.cache.path(file)).pop();
        let named: Vec<_> = namespace
            .into_iter()
            .chain(folder)
            .filter_map(|name| self.beside(file, name))
            .collect();
        let topmost = move || {
            std::iter::successors(Some(file), |&inner| self.includer_of(inner))
                .take(MAX_INCLUDERS)
                .last()
        };
        named.into_iter().chain(std::iter::once_with(topmost).flatten())
    }

    /// A file in the folder of `file`, or above it, that includes it.
    fn includer_of(&self, file: FileNumber) -> Option<FileNumber> {
        let path = self.cache.path(file);
        let word = trailing_word(stem(path));
        let is_above = |other: &FileNumber| {
            *other != file && path.starts_with(folder_of(self.cache.path(*other)))
        };
        let others =
            self.files_with(word, Mention::InString, |_| true).into_iter().map(|other| other.file);
        others.filter(is_above).find(|&other| {
            self.cache.source(other).is_some_and(|source| {
                let targets: Vec<&[u8]> =
                    source.includes(Span::new(0, source.text().len())).collect();
                self.cache.included(other, &targets).contains(&file)
            })
        })
    }
}
