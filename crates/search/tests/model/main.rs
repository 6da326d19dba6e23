//! Property tests: on random trees, under random edits, the index answers as a scan of every file.

mod grep;
mod search;
mod vocabulary;
mod world;

use srcdex_reader::Index;

use crate::world::World;

/// More rounds, or others, run with `SRCDEX_SEEDS=100..500`.
fn seeds() -> std::ops::Range<u64> {
    let chosen = std::env::var("SRCDEX_SEEDS").unwrap_or("0..6".into());
    let (first, end) = chosen.split_once("..").expect("SRCDEX_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Calls `check` after each of several updates, for each seed.
fn after_each_update(check: impl Fn(&mut World, &Index)) {
    for seed in seeds() {
        println!("seed {seed}");
        let mut world = World::new(seed);
        for edits in [12, 1, 3, 1, 2, 6] {
            (0..edits).for_each(|_| world.edit());
            let index = world.update();
            check(&mut world, &index);
        }
    }
}

#[test]
fn merges_keep_segments_few_and_readers_whole() {
    let mut world = World::new(7);
    (0..10).for_each(|_| world.edit());
    let first = world.update();
    let first_files = world.files.clone();
    for _ in 0..60 {
        world.edit();
        assert!(world.update().segments().len() <= 5);
    }
    let last = world.update();
    (0..20).for_each(|_| search::check_random_query(&mut world, &last));

    world.files = first_files;
    (0..20).for_each(|_| search::check_random_query(&mut world, &first));
}
