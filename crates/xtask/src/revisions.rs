//! `cargo xtask revisions`: what many tags cost to index, and `rev:` against `git grep`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::markdown::{duration, megabytes, print_header, ratio, row};
use crate::repository::Tools;
use crate::statistics::median;
use crate::workspace::Common;

/// Tags may take this many times the time and space of their distinct files in one folder.
const MAX_RATIO: f64 = 1.5;
const TAGS_COMPARED: usize = 10;
const TEXTS_COMPARED: usize = 10;

#[derive(clap::Args)]
pub struct Options {
    /// A bare git repository
    repository: PathBuf,
    /// The number of its newest tags to index
    #[arg(long, default_value_t = 50)]
    tags: usize,
    /// The number of timed runs, whose median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

pub fn run(options: &Options, common: &Common) -> Result<bool> {
    let tools = Tools::new(&options.repository, common)?;
    let listed = records(&tools, &["tag", "--list", "--sort=-creatordate"], '\n')?;
    let tags = &listed[..options.tags.min(listed.len())];
    ensure!(!tags.is_empty(), "the repository has no tags");
    let is_cheap = time_indexing(&tools, tags, options.runs)?;
    let agrees = compare(&tools, tags, &mut fastrand::Rng::with_seed(common.seed))?;
    Ok(is_cheap && agrees)
}

/// The output of git, split at `end`.
fn records(tools: &Tools<'_>, arguments: &[&str], end: char) -> Result<Vec<String>> {
    Ok(tools.git(arguments)?.text().split_terminator(end).map(str::to_owned).collect())
}

/// Writes each distinct file of `tags` and of the head once, the versions of a path side by side.
fn write_distinct(tools: &Tools<'_>, tags: &[String], folder: &Path) -> Result<()> {
    let mut files = BTreeMap::new();
    for revision in tags.iter().map(String::as_str).chain(["HEAD"]) {
        let format = "--format=%(objectmode) %(objectname) %(path)";
        for record in records(tools, &["ls-tree", "-rz", format, revision], '\0')? {
            let file = record.strip_prefix("100").and_then(|rest| rest.get(4..)?.split_once(' '));
            files.extend(file.map(|(id, path)| (id.to_owned(), PathBuf::from(path))));
        }
    }
    let mut bytes = 0;
    for (id, path) in &files {
        let version_folder = folder.join(path).with_added_extension("versions").join(id);
        let content = tools.git(&["cat-file", "blob", id])?.stdout;
        fs::create_dir_all(&version_folder)?;
        fs::write(version_folder.join(path.file_name().context("a path has no name")?), &content)?;
        bytes += content.len() as u64;
    }
    let size = megabytes(bytes);
    println!("{} tags and the head have {} distinct files, of {size}.", tags.len(), files.len());
    Ok(())
}

/// The times of building one index repeatedly, and its size.
#[derive(Default)]
struct Builds {
    seconds: Vec<f64>,
    bytes: u64,
}

impl Builds {
    fn add(&mut self, tools: &Tools<'_>, arguments: &[&str]) -> Result<()> {
        let _ = fs::remove_dir_all(tools.index_folder());
        self.seconds.push(tools.srcdex(arguments)?.wall_seconds);
        self.bytes = tools.status()?["bytes"].as_u64().context("the status has no size")?;
        Ok(())
    }
}

fn time_indexing(tools: &Tools<'_>, tags: &[String], runs: u8) -> Result<bool> {
    let folder = tools.scratch.path().join("distinct");
    write_distinct(tools, tags, &folder)?;
    let as_tree = ["index", folder.to_str().context("the scratch folder's name is not UTF-8")?];
    let named = tags.iter().flat_map(|tag| ["--rev", tag]);
    let as_tags: Vec<&str> = ["index", ".", "--no-history"].into_iter().chain(named).collect();
    let mut tree = Builds::default();
    let mut tagged = Builds::default();
    for _ in 0..runs {
        tree.add(tools, &as_tree)?;
        tagged.add(tools, &as_tags)?;
    }
    print_header("Indexed | Wall time | Index");
    row!("as one folder", duration(median(&tree.seconds)), megabytes(tree.bytes));
    row!("`--rev`", duration(median(&tagged.seconds)), megabytes(tagged.bytes));
    let time = median(&tagged.seconds) / median(&tree.seconds);
    let space = tagged.bytes as f64 / tree.bytes as f64;
    println!("\nThe tags take {} the time and {} the space.", ratio(time), ratio(space));
    let update = tools.srcdex(&as_tags)?;
    println!("An update with nothing new takes {}.", duration(update.wall_seconds));
    Ok(time <= MAX_RATIO && space <= MAX_RATIO)
}

/// Searches some tags for pieces of their own lines.
fn compare(tools: &Tools<'_>, tags: &[String], random: &mut fastrand::Rng) -> Result<bool> {
    let mut searches = 0;
    let mut equal = 0;
    let mut lines = 0;
    for tag in random.choose_multiple(tags, TAGS_COMPARED) {
        let texts = records(tools, &["grep", "-hIo", "[A-Za-z_][ -~]\\{3,11\\}", tag], '\n')?;
        for text in random.choose_multiple(&texts, TEXTS_COMPARED) {
            let git_hits = records(tools, &["grep", "-nIzF", "-e", text, tag], '\n')?;
            let place = |record: &String| {
                let mut fields = record.get(tag.len() + 1..)?.split('\0');
                Some((fields.next()?.to_owned(), fields.next()?.parse::<u64>().ok()?))
            };
            let expected: BTreeSet<_> = git_hits.iter().filter_map(place).collect();
            let quoted = text.replace('\\', "\\\\").replace('"', "\\\"");
            let query = format!("text:\"{quoted}\" case:yes rev:\"{tag}\"");
            let hits = tools.srcdex(&["search", "--json", &query])?.json_lines()?;
            let place =
                |hit: &Value| Some((hit["path"].as_str()?.to_owned(), hit["line"].as_u64()?));
            let actual: BTreeSet<_> = hits.iter().filter_map(place).collect();
            if let Some((path, line)) = actual.symmetric_difference(&expected).next() {
                println!("{query} differs from git grep at {path}:{line}");
            }
            searches += 1;
            equal += usize::from(actual == expected);
            lines += expected.len();
        }
    }
    println!("{equal} of {searches} searches name the lines that `git grep` does, {lines} in all.");
    Ok(equal == searches)
}
