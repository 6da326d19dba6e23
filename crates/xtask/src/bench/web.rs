//! `--web`: pages as parts of one ripgrep scan, and many clients during updates. All on loopback.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use super::Runs;
use super::files::{each_file, warm};
use super::queries::GrepQuery;
use super::search::time;
use super::statistics::{largest, median};
use super::tools::Tools;
use crate::markdown::{code, duration, figure, print_header, print_row};
use crate::process::measure;
use crate::server::{Server, client};

const CLIENTS: usize = 64;
/// The file pages are of this many files, the nearest to that many lines.
const FILES: (usize, usize) = (9, 5000);

/// A row's label, and its address.
type Page = (String, String);

/// Says whether every request succeeded.
pub fn report(tools: &Tools, searches: &[String], runs: Runs, load: Duration) -> Result<bool> {
    ensure!(!searches.is_empty(), "--web needs --searches");
    warm(&tools.tree)?;
    let (scan, _) = time(tools.ripgrep(&GrepQuery::absent()), runs.peers)?;
    let server = Server::start(&mut tools.srcdex_serve())?;
    let escaped = |bytes: &[u8]| percent_encode(bytes, NON_ALPHANUMERIC).to_string();
    let results = searches
        .iter()
        .map(|query| (query.clone(), format!("/search?full={}", escaped(query.as_bytes()))));
    let results = results.collect::<Vec<Page>>();
    let files = file_pages(tools, &server)?;
    warm(&tools.srcdex_index)?;

    println!(
        "\n## Web\n\nTo the last byte, compressed. One ripgrep scan takes {}.",
        duration(scan)
    );
    let client = client();
    let share = |seconds: f64| format!("1/{}", figure(scan / seconds));
    for (title, pages) in [("Results page", &results), ("File page", &files)] {
        print_header(&[title, "Bytes", "srcdex", "Of a scan"]);
        let mut medians = Vec::new();
        for (label, path) in pages {
            let mut times = Vec::new();
            let mut bytes = 0;
            for _ in 0..runs.srcdex {
                let started = Instant::now();
                bytes = server.get(&client, path, true)?.len();
                times.push(started.elapsed().as_secs_f64());
            }
            let seconds = median(&times);
            print_row(&[code(label), bytes.to_string(), duration(seconds), share(seconds)]);
            medians.push(seconds);
        }
        for (label, seconds) in [("Median", median(&medians)), ("Worst", largest(&medians))] {
            print_row(&[label.to_owned(), String::new(), duration(seconds), share(seconds)]);
        }
    }
    report_load(tools, &server, &[results, files].concat(), load)
}

fn file_pages(tools: &Tools, server: &Server) -> Result<Vec<Page>> {
    let status = server.get(&client(), "/api/srcdex/v1/status", false)?;
    let status: serde_json::Value = serde_json::from_slice(&status)?;
    let projects = status["projects"].as_array().context("the server names no projects")?;
    let project = projects
        .first()
        .filter(|_| projects.len() == 1)
        .and_then(|project| project["name"].as_str());
    let mut files = Vec::new();
    each_file(&tools.tree, |path| {
        let bytes = std::fs::read(path)?;
        let inner = path.strip_prefix(&tools.tree).unwrap_or(path);
        if !bytes.contains(&0)
            && !inner.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
        {
            let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
            files.push((lines.abs_diff(FILES.1), lines, inner.to_owned()));
        }
        Ok(())
    })?;
    ensure!(!files.is_empty(), "the tree has no text file");
    files.sort();
    let page = |(_, lines, path): (usize, usize, std::path::PathBuf)| {
        let parts = project
            .map(str::as_bytes)
            .into_iter()
            .chain(path.iter().map(|part| part.as_encoded_bytes()));
        let address: String =
            parts.map(|part| format!("/{}", percent_encode(part, NON_ALPHANUMERIC))).collect();
        (format!("{}, {lines} lines", path.display()), format!("/xref{address}"))
    };
    Ok(files.into_iter().take(FILES.0).map(page).collect())
}

/// The clients ask without a pause, while the whole index is built anew again and again.
fn report_load(tools: &Tools, server: &Server, pages: &[Page], time: Duration) -> Result<bool> {
    let started = Instant::now();
    let browse = |seed: usize| {
        let client = client();
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut outcomes = Vec::new();
        while started.elapsed() < time {
            let asked = Instant::now();
            let outcome = server.get(&client, &pages[random.usize(..pages.len())].1, true);
            outcomes.push(outcome.map(|_| asked.elapsed().as_secs_f64()));
            if outcomes.last().is_some_and(Result::is_err) {
                break;
            }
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
        let outcomes =
            clients.into_iter().flat_map(|client| client.join().expect("no client panics"));
        (published, outcomes.collect::<Vec<_>>())
    });
    let mut times: Vec<f64> = outcomes.iter().flatten().copied().collect();
    times.sort_by(f64::total_cmp);
    let errors: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    println!(
        "\n{CLIENTS} clients for {}, while updates ran and {} ended: {} answers, {} errors.",
        duration(time.as_secs_f64()),
        published?,
        times.len(),
        errors.len(),
    );
    if let Some(&slowest) = times.last() {
        let [middle, tail] = [50, 99].map(|percent| duration(times[times.len() * percent / 100]));
        println!(
            "The median took {middle}, the 99th percentile {tail}, the slowest {}.",
            duration(slowest)
        );
    }
    errors.iter().take(5).for_each(|error| println!("- {error:#}"));
    Ok(errors.is_empty())
}
