//! The first page of ranked results, as a fraction of one ripgrep scan.

use anyhow::Result;

use super::files::warm;
use super::queries::Query;
use super::tools::Tools;
use crate::markdown::{code, duration, fraction, print_header, row};
use crate::process::{SEARCH_EXIT_CODES, count_lines, measure};
use crate::statistics::{largest, median};

pub fn report(tools: &Tools, queries: &[String]) -> Result<()> {
    warm(&tools.tree)?;
    let scan = tools.time_scan(tools.peer_runs)?;
    warm(&tools.srcdex_index)?;

    println!("\n## Search\n\nThe first 25 files. One ripgrep scan takes {}.", duration(scan));
    print_header("Query | Lines | srcdex | Of a scan");
    print_against_scan(queries, String::as_str, scan, tools.runs, |query| {
        let run = measure(&mut tools.srcdex_query(Query::Search(query)), SEARCH_EXIT_CODES)?;
        Ok((run.wall_seconds, count_lines(&run.stdout)))
    })
}

/// Prints a row for each request, and then the median and the worst of them. `time` returns the
/// seconds that one run took, and the size of its output.
pub fn print_against_scan<R>(
    requests: &[R],
    label: fn(&R) -> &str,
    scan_seconds: f64,
    runs: usize,
    time: impl Fn(&R) -> Result<(f64, usize)>,
) -> Result<()> {
    let share = |seconds| fraction(seconds, scan_seconds);
    let mut medians = Vec::new();
    for request in requests {
        let (times, sizes): (Vec<f64>, Vec<usize>) =
            (0..runs).map(|_| time(request)).collect::<Result<_>>()?;
        let seconds = median(&times);
        row!(code(label(request)), sizes[runs - 1], duration(seconds), share(seconds));
        medians.push(seconds);
    }
    for (label, seconds) in [("Median", median(&medians)), ("Worst", largest(&medians))] {
        row!(label, "", duration(seconds), share(seconds));
    }
    Ok(())
}
