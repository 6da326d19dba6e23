//! Drawing files and uses.
//!
//! A file is drawn in proportion to its size, and each gives as many uses. So every use has about
//! the same chance, though few files are parsed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fastrand::Rng;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Options;
use super::cache::{Cache, Part};
use super::findings::{Origin, Use};
use crate::accuracy::source;

/// Half of the files, whatever the seed.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Set {
    /// Those to look at while improving the resolver.
    Tuning,
    /// Those to publish figures of.
    Report,
}

impl Set {
    fn of(path: &str) -> Set {
        if xxh3_64(path.as_bytes()).is_multiple_of(2) { Set::Tuning } else { Set::Report }
    }
}

/// Each file has its own generator, so a larger sample contains the smaller.
fn random_for(path: &str, seed: u64) -> Rng {
    Rng::with_seed(xxh3_64_with_seed(path.as_bytes(), seed))
}

/// Paths relative to the tree.
pub fn draw_files(
    tree: &Path,
    extensions: &[&str],
    options: &Options,
    seed: u64,
) -> Result<Vec<String>> {
    let whole = [PathBuf::new()];
    let mut sized = Vec::new();
    for folder in if options.folders.is_empty() { &whole } else { &options.folders[..] } {
        for file in source::list(&tree.join(folder).canonicalize()?)? {
            let Some(path) = file.strip_prefix(tree)?.to_str() else { continue };
            let has_extension = extensions.iter().any(|extension| path.ends_with(extension));
            if has_extension && Set::of(path) == options.set {
                sized.push((path.to_owned(), file.metadata()?.len()));
            }
        }
    }
    sized.retain(|(_, size)| options.largest.is_none_or(|largest| *size <= largest * 1000));
    Ok(draw_by_size(sized, options.files, seed))
}

/// Weighted sampling: each file gets an exponential delay with its size as the rate, and the
/// earliest are taken.
fn draw_by_size(files: Vec<(String, u64)>, count: usize, seed: u64) -> Vec<String> {
    let wait =
        |(path, size): (String, u64)| (-random_for(&path, seed).f64().ln() / size as f64, path);
    let mut waits: Vec<_> = files.into_iter().map(wait).collect();
    waits.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    waits.dedup();
    waits.into_iter().take(count).map(|(_, path)| path).collect()
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Sample {
    /// Uses of what the tree declares.
    pub uses: Vec<Use>,
    /// Uses of what it does not, in their proportion to the others.
    pub outside: Vec<Use>,
    /// How many files compile.
    pub files: usize,
    /// How many do not.
    pub broken_files: usize,
    /// All the uses that the compiler was asked about.
    pub all_uses: usize,
    /// How many of those uses are of symbols in system headers, which the index lacks.
    pub system_uses: usize,
}

impl Sample {
    pub fn draw(cache: &Cache<'_>, files: &[String], count: usize, seed: u64) -> Result<Sample> {
        let mut sample = Sample::default();
        let mut turns = Vec::new();
        for file in files {
            let Ok(mut uses) = cache.read::<Use>(Part::Uses, file)? else {
                sample.broken_files += 1;
                continue;
            };
            let total = uses.len();
            sample.outside.extend(uses.extract_if(.., |used| used.origin == Origin::System));
            sample.files += 1;
            sample.all_uses += total;
            sample.system_uses += total - uses.len();
            random_for(file, !seed).shuffle(&mut uses);
            turns.extend(uses.into_iter().take(count).enumerate());
        }
        turns.sort_by_key(|(turn, _)| *turn);
        sample.uses = turns.into_iter().take(count).map(|(_, used)| used).collect();
        Rng::with_seed(seed).shuffle(&mut sample.outside);
        let inside = (sample.all_uses - sample.system_uses).max(1);
        sample.outside.truncate(sample.uses.len() * sample.system_uses / inside);
        Ok(sample)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_drawn_in_proportion_to_its_size() {
        let files = vec![("small.cpp".to_owned(), 100), ("large.cpp".to_owned(), 300)];
        let draws = (0..1000).filter(|&seed| draw_by_size(files.clone(), 1, seed) == ["large.cpp"]);
        assert!((700..800).contains(&draws.count()));
    }
}
