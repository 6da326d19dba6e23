//! What one request costs the others, and what a large answer costs in memory.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;

use super::tools::Tools;
use crate::markdown::{code, duration, fraction, megabytes, print_header, row};
use crate::process::{SEARCH_EXIT_CODES, count_lines, measure};
use crate::server::{Server, client, encode};
use crate::statistics::{largest, median};

const SCANS: usize = 4;
/// It has no text that the index could look up, and hardly a line matches it.
const SCAN_QUERY: &str = r"re:/\w{3}\W\d{23}\s\w\W{9}\d/";
const REQUESTS: usize = 40;
/// Between two requests, so that the requests overlap every stage of the scans.
const PAUSE: Duration = Duration::from_millis(100);

/// Times a search for `name`, and a completion of it, while other clients scan the whole index.
pub fn report_contention(tools: &Tools, name: &str) -> Result<()> {
    let ripgrep_seconds = tools.time_scan(tools.peer_runs)?;
    let server = tools.start_server()?;
    let call = |call: &str, query: &str| format!("/api/srcdex/v1/{call}?q={}", encode(query));
    let prefix: String = name.chars().take(name.chars().count().div_ceil(2)).collect();
    let labels = [format!("Search {}", code(name)), format!("Complete {}", code(&prefix))];
    let paths = [call("search", name), call("complete", &prefix)];
    let time_each =
        || Result::<Vec<_>>::from_iter(paths.iter().map(|path| time_requests(&server, path)));
    let idle_times = time_each()?;

    let should_stop = AtomicBool::new(false);
    let scan = || {
        let client = client();
        let mut times = Vec::new();
        while !should_stop.load(Relaxed) {
            let (seconds, _) = server.time(&client, &call("search", SCAN_QUERY))?;
            times.push(seconds);
        }
        anyhow::Ok(times)
    };
    let (loaded_times, scans) = std::thread::scope(|scope| {
        let scanners: Vec<_> = (0..SCANS).map(|_| scope.spawn(scan)).collect();
        let loaded_times = time_each();
        should_stop.store(true, Relaxed);
        let scans = scanners.into_iter().map(|scanner| scanner.join().expect("no client panics"));
        (loaded_times, scans.collect::<Result<Vec<_>>>())
    });

    println!(
        "\n## During {SCANS} full scans\n\nEach scan takes {}, and one ripgrep scan {}. {REQUESTS} requests each.",
        duration(median(&scans?.concat())),
        duration(ripgrep_seconds),
    );
    print_header("Request | Alone | Median | Slowest | Slowest, of a ripgrep scan");
    for ((label, idle_times), loaded_times) in labels.into_iter().zip(idle_times).zip(loaded_times?)
    {
        let slowest = largest(&loaded_times);
        let share = fraction(slowest, ripgrep_seconds);
        row!(
            label,
            duration(median(&idle_times)),
            duration(median(&loaded_times)),
            duration(slowest),
            share
        );
    }
    Ok(())
}

fn time_requests(server: &Server, path: &str) -> Result<Vec<f64>> {
    let client = client();
    let after_pause = |_| {
        std::thread::sleep(PAUSE);
        server.time(&client, path).map(|(seconds, _)| seconds)
    };
    (0..REQUESTS).map(after_pause).collect()
}

/// Lists every reference to `name`.
pub fn report_references(tools: &Tools, name: &str) -> Result<()> {
    // With a watcher, the memory would be that process's.
    let run = measure(&mut tools.srcdex("refs", ["--no-update", "--", name]), SEARCH_EXIT_CODES)?;
    println!(
        "\n## References\n\n{} prints {} lines in {}, with {} of memory at its peak.",
        code(&format!("refs {name}")),
        count_lines(&run.stdout),
        duration(run.wall_seconds),
        megabytes(run.peak_bytes),
    );
    Ok(())
}
