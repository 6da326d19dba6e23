//! What one request costs the others, and what a large answer costs in memory.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::Runs;
use super::queries::GrepQuery;
use super::search::time;
use super::statistics::{largest, median};
use super::tools::{SEARCH_EXIT_CODES, Tools};
use crate::markdown::{code, duration, figure, megabytes, print_header, print_row};
use crate::process::measure;
use crate::server::{Server, client};

const SCANS: usize = 4;
/// It has no text that the index could look up, and hardly a line matches it.
const SCAN_QUERY: &str = r"re:/\w{3}\W\d{23}\s\w\W{9}\d/";
const REQUESTS: usize = 40;
/// Between two requests, so that they meet the scans at all of their stages.
const PAUSE: Duration = Duration::from_millis(100);

/// Times a search for `name`, and a completion of it, while other clients scan the whole index.
pub fn report_contention(tools: &Tools, name: &str, runs: Runs) -> Result<()> {
    let (ripgrep_seconds, _) = time(tools.ripgrep(&GrepQuery::absent()), runs.peers)?;
    let server = Server::start(&mut tools.srcdex_serve())?;
    let call = |call: &str, query: &str| {
        format!("/api/srcdex/v1/{call}?q={}", utf8_percent_encode(query, NON_ALPHANUMERIC))
    };
    let start_of_name: String = name.chars().take(name.chars().count().div_ceil(2)).collect();
    let requests = [
        (format!("Search {}", code(name)), call("search", name)),
        (format!("Complete {}", code(&start_of_name)), call("complete", &start_of_name)),
    ];
    let time_each = || -> Result<Vec<Vec<f64>>> {
        requests.iter().map(|(_, path)| time_requests(&server, path)).collect()
    };
    let alone = time_each()?;

    let is_over = AtomicBool::new(false);
    let scan = || {
        let client = client();
        let mut seconds = Vec::new();
        while !is_over.load(Relaxed) {
            seconds.push(time_request(&server, &client, &call("search", SCAN_QUERY))?);
        }
        anyhow::Ok(seconds)
    };
    let (during, scans) = std::thread::scope(|scope| {
        let scanners: Vec<_> = (0..SCANS).map(|_| scope.spawn(scan)).collect();
        let during = time_each();
        is_over.store(true, Relaxed);
        let scans = scanners.into_iter().map(|scanner| scanner.join().expect("no client panics"));
        (during, scans.collect::<Result<Vec<_>>>())
    });

    println!(
        "\n## During {SCANS} full scans\n\nEach scan takes {}, and one ripgrep scan {}. {REQUESTS} requests each.",
        duration(median(&scans?.concat())),
        duration(ripgrep_seconds),
    );
    print_header(&["Request", "Alone", "Median", "Slowest", "Slowest, of a ripgrep scan"]);
    for (((label, _), alone), during) in requests.into_iter().zip(alone).zip(during?) {
        let slowest = largest(&during);
        let share = format!("1/{}", figure(ripgrep_seconds / slowest));
        print_row(&[
            label,
            duration(median(&alone)),
            duration(median(&during)),
            duration(slowest),
            share,
        ]);
    }
    Ok(())
}

fn time_requests(server: &Server, path: &str) -> Result<Vec<f64>> {
    let client = client();
    let after_pause = |_| {
        std::thread::sleep(PAUSE);
        time_request(server, &client, path)
    };
    (0..REQUESTS).map(after_pause).collect()
}

fn time_request(server: &Server, client: &ureq::Agent, path: &str) -> Result<f64> {
    let started = Instant::now();
    server.get(client, path, true)?;
    Ok(started.elapsed().as_secs_f64())
}

/// Lists every reference to `name`.
pub fn report_references(tools: &Tools, name: &str) -> Result<()> {
    let run = measure(&mut tools.srcdex_references(name), SEARCH_EXIT_CODES)?;
    println!(
        "\n## References\n\n{} prints {} lines in {}, with {} of memory at its peak.",
        code(&format!("refs {name}")),
        run.stdout.iter().filter(|&&byte| byte == b'\n').count(),
        duration(run.wall_seconds),
        megabytes(run.peak_bytes),
    );
    Ok(())
}
