//! `--web`: pages against one ripgrep scan, and many clients during updates. All on loopback.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::files::{each_file, warm};
use super::search::print_against_scan;
use super::tools::Tools;
use crate::markdown::{duration, latencies, print_header};
use crate::process::{count_lines, measure};
use crate::server::{Server, client, encode};

const CLIENTS: usize = 64;
/// File pages are timed for the `FILE_PAGES` files whose length is nearest to `FILE_LINES`.
const FILE_PAGES: usize = 9;
const FILE_LINES: usize = 5000;

#[derive(Clone)]
struct Page {
    label: String,
    address: String,
}

/// Returns whether every request succeeded.
pub fn report(tools: &Tools, searches: &[String], load: Duration) -> Result<bool> {
    warm(&tools.tree)?;
    let scan = tools.time_scan(tools.peer_runs)?;
    let server = tools.start_server()?;
    let address = |query: &str| format!("/search?full={}", encode(query));
    let page = |query: &String| Page { label: query.clone(), address: address(query) };
    let results = searches.iter().map(page).collect_vec();
    let files = file_pages(tools, &server)?;
    warm(&tools.srcdex_index)?;

    let scan_time = duration(scan);
    println!("\n## Web\n\nTo the last byte, compressed. One ripgrep scan takes {scan_time}.");
    let client = client();
    for (title, pages) in [("Results page", &results), ("File page", &files)] {
        print_header(&format!("{title} | Bytes | srcdex | Of a scan"));
        let time = |page: &Page| server.time(&client, &page.address);
        print_against_scan(pages, |page| &page.label, scan, tools.runs, time)?;
    }
    report_load(tools, &server, &[results, files].concat(), load)
}

fn file_pages(tools: &Tools, server: &Server) -> Result<Vec<Page>> {
    let status = server.get(&client(), "/api/srcdex/v1/status", false)?;
    let status: serde_json::Value = serde_json::from_slice(&status)?;
    let projects = status["projects"].as_array().context("the server names no projects")?;
    let project = if projects.len() == 1 { projects[0]["name"].as_str() } else { None };
    let mut files = Vec::new();
    each_file(&tools.tree, |path| {
        let bytes = std::fs::read(path)?;
        let inner = path.strip_prefix(&tools.tree).unwrap_or(path);
        let is_hidden = inner.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        if !bytes.contains(&0) && !is_hidden {
            files.push((count_lines(&bytes), inner.to_owned()));
        }
        Ok(())
    })?;
    ensure!(!files.is_empty(), "the tree has no text file");
    files.sort();
    files.sort_by_key(|(lines, _)| lines.abs_diff(FILE_LINES));
    let page = |(lines, path): (usize, PathBuf)| {
        let parts = path.iter().map(|part| encode(part.as_encoded_bytes()));
        let address = format!("/xref/{}", project.map(encode).into_iter().chain(parts).join("/"));
        Page { label: format!("{}, {lines} lines", path.display()), address }
    };
    Ok(files.into_iter().take(FILE_PAGES).map(page).collect())
}

/// The clients ask without a pause, while the whole index is built anew again and again.
fn report_load(tools: &Tools, server: &Server, pages: &[Page], time: Duration) -> Result<bool> {
    let started = Instant::now();
    let browse = |seed: usize| {
        let client = client();
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut outcomes = Vec::new();
        while started.elapsed() < time && outcomes.last().is_none_or(Result::is_ok) {
            let page = &pages[random.usize(..pages.len())];
            outcomes.push(server.time(&client, &page.address).map(|(seconds, _)| seconds));
        }
        outcomes
    };
    // A full build may outlast the clients, so quick updates publish new states before it starts.
    let update = || {
        let mut published = 0;
        while started.elapsed() < time {
            let rebuild = (published % 4 == 3).then_some("--rebuild");
            measure(tools.srcdex_index().args(rebuild), &[0])?;
            published += usize::from(started.elapsed() < time);
        }
        anyhow::Ok(published)
    };
    let (published, outcomes) = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|seed| scope.spawn(move || browse(seed))).collect();
        let published = update();
        let outcomes = clients.into_iter().flat_map(|thread| thread.join().expect("no panic"));
        (published, outcomes.collect::<Vec<_>>())
    });
    let (mut times, errors): (Vec<_>, Vec<_>) = outcomes.into_iter().partition_result();
    println!(
        "\n{CLIENTS} clients for {}, while updates ran and {} ended: {} answers, {} errors.",
        duration(time.as_secs_f64()),
        published?,
        times.len(),
        errors.len(),
    );
    println!("Answers: {}.", latencies(&mut times));
    errors.iter().take(5).for_each(|error| println!("- {error:#}"));
    Ok(errors.is_empty())
}
