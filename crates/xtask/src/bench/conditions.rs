//! srcdex against itself: on one thread, from a cold cache, after many updates, on a larger tree.

use std::fs::File;
use std::io::Write;

use anyhow::Result;

use super::files::{self, copy_tree, evict, remove, warm};
use super::indexing::{BUILD_TITLES, Build, build_srcdex};
use super::queries::Query;
use super::tools::Tools;
use crate::markdown::{duration, megabytes, print_header, ratio};
use crate::process::time;
use crate::statistics::{geometric_mean, largest, median};

/// Returns the seconds that a query takes under some condition.
type Timer<'a> = &'a dyn Fn(Query<'_>) -> Result<f64>;

/// The usual build and the queries, which every condition is compared with.
pub struct Baseline<'a> {
    pub tools: &'a Tools,
    pub build: Build,
    pub source_bytes: u64,
    pub greps: Vec<Query<'a>>,
    pub searches: Vec<Query<'a>>,
}

fn print_against(usual: Build, other: Build) {
    println!(
        "\n- index: {} the time, {} the memory, {} the size",
        ratio(other.seconds / usual.seconds),
        ratio(other.peak_bytes as f64 / usual.peak_bytes as f64),
        ratio(other.index_bytes as f64 / usual.index_bytes as f64),
    );
}

impl Baseline<'_> {
    /// Times each of `queries` in both ways in turn, and prints how the second compares.
    fn compare(&self, kind: &str, queries: &[Query<'_>], usual: Timer, other: Timer) -> Result<()> {
        let mut times = Vec::new();
        let mut ratios = Vec::new();
        for &query in queries {
            let pairs = (0..self.tools.runs).map(|_| Ok((usual(query)?, other(query)?)));
            let (usual, other): (Vec<f64>, Vec<f64>) = pairs.collect::<Result<_>>()?;
            times.push(median(&other));
            ratios.push(median(&other) / median(&usual));
        }
        if !queries.is_empty() {
            let time = duration(geometric_mean(&times));
            let mean = ratio(geometric_mean(&ratios));
            let worst = ratio(largest(&ratios));
            println!("- {kind}: {time} as a geometric mean, {mean} the time; at worst {worst}");
        }
        Ok(())
    }

    fn compare_all(&self, usual: Timer, other: Timer) -> Result<()> {
        self.compare("grep", &self.greps, usual, other)?;
        self.compare("search", &self.searches, usual, other)
    }

    fn compare_indexes(&self, usual: &Tools, other: &Tools) -> Result<()> {
        [usual, other].iter().try_for_each(|tools| warm(&tools.srcdex_index))?;
        let timer = |tools: &Tools, query: Query<'_>| time(&mut tools.srcdex_query(query));
        self.compare_all(&|query| timer(usual, query), &|query| timer(other, query))
    }

    /// Builds a temporary index, and prints how that compares with the usual build.
    fn compare_build(&self, tools: &Tools) -> Result<()> {
        print_header(BUILD_TITLES);
        print_against(self.build, build_srcdex("srcdex", tools, self.source_bytes)?);
        remove(&tools.srcdex_index)
    }

    pub fn report_one_thread(&self) -> Result<()> {
        println!("\n## One thread");
        let mut other = self.tools.on(&self.tools.tree, "other-index");
        other.index_args.push("--threads=1".to_owned());
        warm(&other.tree)?;
        self.compare_build(&other)?;
        warm(&self.tools.srcdex_index)?;
        let usual: Timer = &|query| time(&mut self.tools.srcdex_query(query));
        let one_thread: Timer = &|query| time(self.tools.srcdex_query(query).arg("-j1"));
        self.compare("grep", &self.greps, usual, one_thread)
    }

    pub fn report_cold(&self) -> Result<()> {
        println!(
            "\n## Cold cache\n\nThe content of files is dropped before each run; folders stay cached."
        );
        let tools = self.tools;
        evict(&tools.tree)?;
        self.compare_build(&tools.on(&tools.tree, "other-index"))?;
        let run: Timer = &|query| time(&mut tools.srcdex_query(query));
        // The first run leaves in the cache just what the query needs.
        let warmed: Timer = &|query| run(query).and_then(|_| run(query));
        let cold: Timer = &|query| evict(&tools.srcdex_index).and_then(|()| run(query));
        self.compare_all(warmed, cold)?;
        evict(&tools.tree)?;
        println!("- one ripgrep scan: {}", duration(tools.time_scan(1)?));
        Ok(())
    }

    /// Edits one random file of a copy of the tree before each of `count` updates.
    pub fn report_updates(&self, count: usize, seed: u64) -> Result<()> {
        println!("\n## {count} updates\n");
        let copy = self.tools.scratch.join("copy");
        let updated = self.tools.on(&copy, "other-index");
        let fresh = self.tools.on(&copy, "fresh-index");
        let made = [&copy, &updated.srcdex_index, &fresh.srcdex_index];
        made.iter().try_for_each(|path| remove(path))?;
        let paths = copy_tree(&self.tools.tree, &copy, "")?;
        time(&mut updated.srcdex_index())?;

        let mut random = fastrand::Rng::with_seed(seed);
        let [mut edited, mut unchanged, mut find] = [const { Vec::new() }; 3];
        for update in 0..count {
            let path = &paths[random.usize(..paths.len())];
            writeln!(File::options().append(true).open(path)?, "// edit number {update}")?;
            edited.push(time(&mut updated.srcdex_index())?);
            if update.is_multiple_of(count.div_ceil(20)) {
                // A file that was written a moment before it was read is read once more.
                time(&mut updated.srcdex_index())?;
                unchanged.push(time(&mut updated.srcdex_index())?);
                find.push(time(&mut updated.find())?);
            }
        }
        let slowest = largest(&edited);
        let edited = median(&edited);
        println!(
            "After one edited file, `srcdex index` takes {}: {} its time with nothing changed, and {} a `find`. The slowest took {}.",
            duration(edited),
            ratio(edited / median(&unchanged)),
            ratio(edited / median(&find)),
            duration(slowest),
        );
        time(&mut fresh.srcdex_index())?;
        let updated_bytes = files::size(&updated.srcdex_index)?.bytes as f64;
        let fresh_bytes = files::size(&fresh.srcdex_index)?.bytes as f64;
        println!("\nAgainst a fresh index:\n\n- size: {}", ratio(updated_bytes / fresh_bytes));
        self.compare_indexes(&fresh, &updated)?;
        made.iter().try_for_each(|path| remove(path))
    }

    /// Indexes `count` copies of the tree, with a line added to each file so that the copies differ.
    pub fn report_copies(&self, count: usize) -> Result<()> {
        let copies = self.tools.scratch.join("copy");
        remove(&copies)?;
        for number in 0..count {
            let suffix = format!("\n// copy number {number}\n");
            copy_tree(&self.tools.tree, &copies.join(number.to_string()), &suffix)?;
        }
        let tools = self.tools.on(&copies, "other-index");
        let files::Size { files, bytes } = files::size(&copies)?;
        println!("\n## {count} distinct copies\n\n{files} files, {}.", megabytes(bytes));
        println!("They may not fit in the cache, so one copy and all are each read from the disk.");
        print_header(BUILD_TITLES);
        let single = self.tools.on(&copies.join("0"), "other-index");
        evict(&single.tree)?;
        let first = build_srcdex("one copy", &single, bytes / count as u64)?;
        evict(&copies)?;
        print_against(first, build_srcdex("all", &tools, bytes)?);
        self.compare_indexes(self.tools, &tools)?;
        remove(&copies).and(remove(&tools.srcdex_index))
    }
}
