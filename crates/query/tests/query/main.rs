//! The query language, through the crate's public interface.

mod errors;
mod matching;
mod parsing;
mod reading;

/// Up to `most` of `pieces`, at random.
fn random_text(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}
