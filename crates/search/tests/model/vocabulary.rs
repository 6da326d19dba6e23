//! Wildcards and fuzzy terms in a vocabulary of many blocks, against a test of every word.

use srcdex_api::search::Sort;
use srcdex_query::{Field, Pattern, Query};
use srcdex_search::Searcher;
use srcdex_syntax::words::fold;

use crate::world::World;

/// Few letters make many words alike. The last two have an ASCII lower case.
const LETTERS: &str = "aaabbbcccddkkiiABCK__é\u{212a}\u{130}";

/// Some stems are longer than a block's summary, or than the terms that are expanded at once.
fn random_word(world: &mut World) -> String {
    let letters: Vec<char> = LETTERS.chars().collect();
    let known = if world.random.u8(..60) == 0 { letters.len() } else { letters.len() - 3 };
    let stem = "dab_".repeat(world.pick(&[0, 0, 0, 0, 1, 3, 4, 15, 16, 40]));
    let length = world.random.usize(1..9);
    stem + &(0..length).map(|_| world.pick(&letters[..known])).collect::<String>()
}

#[test]
fn every_matching_word_is_found() {
    for seed in crate::seeds().filter(|seed| seed % 3 == 1) {
        let world = &mut World::new(seed);
        let files: Vec<Vec<String>> =
            (0..600).map(|_| (0..10).map(|_| random_word(world)).collect()).collect();
        for (number, words) in files.iter().enumerate() {
            world.write(format!("{number}.txt"), words.join(" ").into_bytes());
        }
        let index = world.update();
        let mut total = 0;
        for _ in 0..60 {
            let term = fold(&random_word(world));
            let pattern = match world.random.u8(..6) {
                0 => Pattern::Wildcard(format!("{term}*")),
                1 => Pattern::Wildcard(format!("*{term}")),
                2 => Pattern::Wildcard(format!("*{term}*")),
                kind => Pattern::Fuzzy { term, edits: 1 + kind % 2 },
            };
            let matcher = pattern.matcher(true).unwrap();
            let has_match =
                |words: &&Vec<String>| words.iter().any(|word| matcher.matches(&fold(word)));
            let expected = files.iter().filter(has_match).count();
            let query = Query::Match { field: Field::Full, pattern };
            let search = Searcher::new(&index).search(&query).unwrap();
            assert_eq!(search.rank(Sort::FullPath, 1).unwrap().total, expected, "{query}");
            total += expected;
        }
        assert!(total > 600, "the patterns test nothing");
    }
}
