//! srcdex against itself: on one thread, from a cold cache, after many updates, on a larger tree.

use std::fs::File;
use std::io::Write;
use std::process::Command;

use anyhow::Result;

use super::files::{self, copy_tree, evict, remove, warm};
use super::indexing::{Build, build, print_build_header};
use super::queries::GrepQuery;
use super::statistics::{geometric_mean, largest, median};
use super::tools::{SEARCH_EXIT_CODES, Tools};
use crate::markdown::{duration, megabytes, ratio};
use crate::process::measure;

/// What every condition is held against.
pub struct Baseline<'a> {
    pub tools: &'a Tools,
    pub build: Build,
    pub source_bytes: u64,
    pub greps: &'a [GrepQuery],
    pub searches: &'a [String],
    pub runs: usize,
}

fn seconds(mut command: Command) -> Result<f64> {
    Ok(measure(&mut command, SEARCH_EXIT_CODES)?.wall_seconds)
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
    fn compare<Q>(
        &self,
        (kind, queries): (&str, &[Q]),
        usual: impl Fn(&Q) -> Result<f64>,
        other: impl Fn(&Q) -> Result<f64>,
    ) -> Result<()> {
        let mut times = Vec::new();
        let mut ratios = Vec::new();
        for query in queries {
            let pairs = (0..self.runs).map(|_| Ok((usual(query)?, other(query)?)));
            let (usual, other): (Vec<f64>, Vec<f64>) = pairs.collect::<Result<_>>()?;
            times.push(median(&other));
            ratios.push(median(&other) / median(&usual));
        }
        if !queries.is_empty() {
            let time = duration(geometric_mean(&times));
            let mean = ratio(geometric_mean(&ratios));
            println!(
                "- {kind}: {time} as a geometric mean, {mean} the time; at worst {}",
                ratio(largest(&ratios))
            );
        }
        Ok(())
    }

    /// Compares all queries on two indexes.
    fn compare_indexes(&self, usual: &Tools, other: &Tools) -> Result<()> {
        [usual, other].iter().try_for_each(|tools| warm(&tools.srcdex_index))?;
        let grep = |tools: &Tools, query| seconds(tools.srcdex_grep(query));
        self.compare(
            ("grep", &self.greps.iter().collect::<Vec<_>>()),
            |query| grep(usual, query),
            |query| grep(other, query),
        )?;
        let search = |tools: &Tools, query: &String| seconds(tools.srcdex_search(query));
        self.compare(
            ("search", self.searches),
            |query| search(usual, query),
            |query| search(other, query),
        )
    }

    pub fn report_one_thread(&self) -> Result<()> {
        println!("\n## One thread");
        let tools = self.tools.on(&self.tools.tree, "other-index");
        let mut command = tools.srcdex_index();
        command.args(["--threads", "1"]);
        warm(&tools.tree)?;
        print_build_header();
        print_against(
            self.build,
            build("srcdex", command, &tools.srcdex_index, self.source_bytes)?,
        );
        remove(&tools.srcdex_index)?;
        warm(&self.tools.srcdex_index)?;
        let grep = |query: &GrepQuery, flags: &str| {
            let query = GrepQuery {
                flags: format!("{} {flags}", query.flags),
                pattern: query.pattern.clone(),
            };
            seconds(self.tools.srcdex_grep(&query))
        };
        self.compare(("grep", self.greps), |query| grep(query, ""), |query| grep(query, "-j1"))
    }

    pub fn report_cold(&self) -> Result<()> {
        println!(
            "\n## Cold cache\n\nThe content of files is dropped before each run; folders stay cached."
        );
        let tools = self.tools.on(&self.tools.tree, "other-index");
        evict(&tools.tree)?;
        print_build_header();
        print_against(
            self.build,
            build("srcdex", tools.srcdex_index(), &tools.srcdex_index, self.source_bytes)?,
        );
        remove(&tools.srcdex_index)?;
        let tools = self.tools;
        // The run before leaves in the cache just what the query needs.
        let warmed =
            |command: &dyn Fn() -> Command| seconds(command()).and_then(|_| seconds(command()));
        let cold = |command| evict(&tools.srcdex_index).and_then(|()| seconds(command));
        self.compare(
            ("grep", self.greps),
            |query| warmed(&|| tools.srcdex_grep(query)),
            |query| cold(tools.srcdex_grep(query)),
        )?;
        self.compare(
            ("search", self.searches),
            |query| warmed(&|| tools.srcdex_search(query)),
            |query| cold(tools.srcdex_search(query)),
        )?;
        evict(&tools.tree)?;
        println!("- one ripgrep scan: {}", duration(seconds(tools.ripgrep(&GrepQuery::absent()))?));
        Ok(())
    }

    /// Edits one random file of a copy of the tree before each of `count` updates.
    pub fn report_updates(&self, count: usize) -> Result<()> {
        println!("\n## {count} updates\n");
        let copy = self.tools.scratch.join("copy");
        let [updated, fresh] =
            ["other-index", "fresh-index"].map(|name| self.tools.on(&copy, name));
        let made = [&copy, &updated.srcdex_index, &fresh.srcdex_index];
        made.iter().try_for_each(|path| remove(path))?;
        let paths = copy_tree(&self.tools.tree, &copy, "")?;
        seconds(updated.srcdex_index())?;

        let mut random = fastrand::Rng::with_seed(1);
        let [mut edited, mut unchanged, mut find] = [const { Vec::new() }; 3];
        for update in 0..count {
            let mut file =
                File::options().append(true).open(&paths[random.usize(..paths.len())])?;
            writeln!(file, "// edit number {update}")?;
            edited.push(seconds(updated.srcdex_index())?);
            if update.is_multiple_of(count.div_ceil(20)) {
                // A file that was written a moment before it was read is read once more.
                seconds(updated.srcdex_index())?;
                unchanged.push(seconds(updated.srcdex_index())?);
                find.push(seconds(updated.find())?);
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
        seconds(fresh.srcdex_index())?;
        let sizes =
            [files::size(&updated.srcdex_index)?.bytes, files::size(&fresh.srcdex_index)?.bytes];
        println!(
            "\nAgainst a fresh index:\n\n- size: {}",
            ratio(sizes[0] as f64 / sizes[1] as f64)
        );
        self.compare_indexes(&fresh, &updated)?;
        made.iter().try_for_each(|path| remove(path))
    }

    /// Indexes `count` copies of the tree, in which every file ends in a line of its copy's own.
    pub fn report_copies(&self, count: usize) -> Result<()> {
        let copies = self.tools.scratch.join("copy");
        remove(&copies)?;
        for number in 0..count {
            let suffix = format!("\n// copy number {number}\n");
            copy_tree(&self.tools.tree, &copies.join(number.to_string()), &suffix)?;
        }
        let tools = self.tools.on(&copies, "other-index");
        let size = files::size(&copies)?;
        println!(
            "\n## {count} distinct copies\n\n{} files, {}.",
            size.files,
            megabytes(size.bytes)
        );
        println!("They may not fit in the cache, so one copy and all are each read from the disk.");
        print_build_header();
        let single = self.tools.on(&copies.join("0"), "other-index");
        evict(&single.tree)?;
        let first = build(
            "one copy",
            single.srcdex_index(),
            &single.srcdex_index,
            size.bytes / count as u64,
        )?;
        evict(&copies)?;
        print_against(first, build("all", tools.srcdex_index(), &tools.srcdex_index, size.bytes)?);
        self.compare_indexes(self.tools, &tools)?;
        remove(&copies).and(remove(&tools.srcdex_index))
    }
}
