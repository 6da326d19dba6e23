//! `cargo xtask revisions`: what many tags cost to index, and `rev:` against `git grep`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::bench::statistics::median;
use crate::markdown::{duration, megabytes, print_header, print_row, ratio};
use crate::repository::{CommonOptions, Tools, json_lines};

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
    #[command(flatten)]
    common: CommonOptions,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let tools = Tools::new(&options.repository, &options.common)?;
    let listed = records(&tools, &["tag", "--list", "--sort=-creatordate"], '\n')?;
    let tags = &listed[..options.tags.min(listed.len())];
    ensure!(!tags.is_empty(), "the repository has no tags");
    let is_cheap = time_indexing(&tools, tags, options.common.runs)?;
    let agrees = compare(&tools, tags, &mut fastrand::Rng::with_seed(options.common.seed))?;
    Ok(if is_cheap && agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn records(tools: &Tools<'_>, arguments: &[&str], end: char) -> Result<Vec<String>> {
    let output = tools.git(arguments)?.stdout;
    Ok(String::from_utf8_lossy(&output).split_terminator(end).map(str::to_owned).collect())
}

/// Writes each distinct file of `tags` and of the head once, the versions of a path side by side.
fn write_distinct(tools: &Tools<'_>, tags: &[String], folder: &Path) -> Result<(usize, u64)> {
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
    Ok((files.len(), bytes))
}

fn time_indexing(tools: &Tools<'_>, tags: &[String], runs: u8) -> Result<bool> {
    let folder = tools.scratch.path().join("distinct");
    let (files, bytes) = write_distinct(tools, tags, &folder)?;
    println!(
        "{} tags and the head have {files} distinct files, of {}.",
        tags.len(),
        megabytes(bytes)
    );
    let as_tree = ["index", folder.to_str().context("the scratch folder's name is not UTF-8")?];
    let named = tags.iter().flat_map(|tag| ["--rev", tag]);
    let as_tags: Vec<&str> = ["index", ".", "--no-history"].into_iter().chain(named).collect();
    let mut ways =
        [("as one folder", &as_tree[..], Vec::new(), 0), ("`--rev`", &as_tags, Vec::new(), 0)];
    for _ in 0..runs {
        for (_, arguments, seconds, size) in &mut ways {
            let _ = fs::remove_dir_all(tools.index_folder());
            seconds.push(tools.srcdex(arguments)?.wall_seconds);
            *size = tools.status()?["bytes"].as_u64().context("the status has no size")?;
        }
    }
    print_header(&["Indexed", "Wall time", "Index"]);
    for (name, _, seconds, size) in &ways {
        print_row(&[name.to_string(), duration(median(seconds)), megabytes(*size)]);
    }
    let time = median(&ways[1].2) / median(&ways[0].2);
    let space = ways[1].3 as f64 / ways[0].3 as f64;
    println!("\nThe tags take {} the time and {} the space.", ratio(time), ratio(space));
    println!(
        "An update with nothing new takes {}.",
        duration(tools.srcdex(&as_tags)?.wall_seconds)
    );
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
            let hits = json_lines(&tools.srcdex(&["search", "--json", &query])?)?;
            let place = |hit: &serde_json::Value| {
                Some((hit["path"].as_str()?.to_owned(), hit["line"].as_u64()?))
            };
            let actual: BTreeSet<_> = hits.iter().filter_map(place).collect();
            if let Some((path, line)) = actual.symmetric_difference(&expected).next() {
                println!("{query} differs from git grep at {path}:{line}");
            }
            (searches, equal, lines) =
                (searches + 1, equal + usize::from(actual == expected), lines + expected.len());
        }
    }
    println!("{equal} of {searches} searches name the lines that `git grep` does, {lines} in all.");
    Ok(equal == searches)
}
