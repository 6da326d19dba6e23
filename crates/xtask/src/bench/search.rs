//! The first page of ranked results, as a fraction of one ripgrep scan.

use std::process::Command;

use anyhow::Result;

use super::Runs;
use super::files::warm;
use super::queries::GrepQuery;
use super::statistics::{largest, median};
use super::tools::{SEARCH_EXIT_CODES, Tools};
use crate::markdown::{code, duration, figure, print_header, print_row};
use crate::process::measure;

pub fn report(tools: &Tools, queries: &[String], runs: Runs) -> Result<()> {
    warm(&tools.tree)?;
    let (scan, _) = time(tools.ripgrep(&GrepQuery::absent()), runs.peers)?;
    warm(&tools.srcdex_index)?;
    let share = |seconds: f64| format!("1/{}", figure(scan / seconds));

    println!("\n## Search\n\nThe first 25 files. One ripgrep scan takes {}.", duration(scan));
    print_header(&["Query", "Lines", "srcdex", "Of a scan"]);
    let mut times = Vec::new();
    for query in queries {
        let (seconds, lines) = time(tools.srcdex_search(query), runs.srcdex)?;
        print_row(&[code(query), lines.to_string(), duration(seconds), share(seconds)]);
        times.push(seconds);
    }
    for (label, seconds) in [("Median", median(&times)), ("Worst", largest(&times))] {
        print_row(&[label.to_owned(), String::new(), duration(seconds), share(seconds)]);
    }
    Ok(())
}

/// The median wall time, and the number of lines printed.
pub fn time(mut command: Command, runs: usize) -> Result<(f64, usize)> {
    let mut seconds = Vec::new();
    let mut lines = 0;
    for _ in 0..runs {
        let run = measure(&mut command, SEARCH_EXIT_CODES)?;
        seconds.push(run.wall_seconds);
        lines = run.stdout.iter().filter(|&&byte| byte == b'\n').count();
    }
    Ok((median(&seconds), lines))
}
