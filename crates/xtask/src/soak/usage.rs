//! The server's use of resources over time, from Linux's `/proc`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Soak;
use crate::markdown::{megabytes, print_header, print_row, ratio};
use crate::statistics::{largest, median};

const ROWS: u32 = 10;
/// How much the median of the last third may exceed that of the middle third. Merges make peaks.
const MAX_GROWTH: f64 = 1.25;

struct Measure {
    name: &'static str,
    is_bytes: bool,
    /// A change that is too small to count as growth.
    slack: u64,
}

const MEASURES: [Measure; 6] = [
    Measure { name: "Resident", is_bytes: true, slack: 8_000_000 },
    Measure { name: "Heap", is_bytes: true, slack: 8_000_000 },
    Measure { name: "Index", is_bytes: true, slack: 1_000_000 },
    Measure { name: "Its files", is_bytes: false, slack: 10 },
    Measure { name: "Open files", is_bytes: false, slack: 30 },
    Measure { name: "Threads", is_bytes: false, slack: 8 },
];

type Sample = [u64; MEASURES.len()];

pub struct Usage<'a> {
    soak: &'a Soak,
    index: &'a Path,
    run_time: Duration,
    samples: Vec<Sample>,
    rows_printed: u32,
    samples_printed: usize,
}

/// The values of one measure.
fn column(samples: &[Sample], measure: usize) -> Vec<f64> {
    samples.iter().map(|sample| sample[measure] as f64).collect()
}

impl<'a> Usage<'a> {
    /// Starts a table, each row of which has the peaks of a tenth of `run_time`.
    pub fn new(soak: &'a Soak, index: &'a Path, run_time: Duration) -> Usage<'a> {
        let titles = MEASURES.map(|measure| measure.name).join(" | ");
        print_header(&format!("Until | Requests | {titles}"));
        Usage { soak, index, run_time, samples: Vec::new(), rows_printed: 0, samples_printed: 0 }
    }

    pub fn sample(&mut self) -> Result<()> {
        let process = Path::new("/proc").join(self.soak.server.child.id().to_string());
        let status = fs_err::read_to_string(process.join("status"))?;
        let number = |key: &str| {
            let line = status.lines().find_map(|line| line.strip_prefix(key));
            let number = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
            number.context("the server has ended")
        };
        // A file may go while the folder is read.
        let files = self.index.read_dir()?.filter_map(|entry| entry.ok()?.metadata().ok());
        let sizes: Vec<u64> = files.map(|file| file.len()).collect();
        self.samples.push([
            number("VmRSS:")? * 1024,
            number("RssAnon:")? * 1024,
            sizes.iter().sum(),
            sizes.len() as u64,
            process.join("fd").read_dir()?.count() as u64,
            number("Threads:")?,
        ]);

        let until = self.run_time * (self.rows_printed + 1) / ROWS;
        let started = self.soak.end - self.run_time;
        if started.elapsed() >= until {
            let until = format!("{}:{:02}", until.as_secs() / 60, until.as_secs() % 60);
            let mut cells = vec![until, self.soak.answer_times.lock().len().to_string()];
            for (at, measure) in MEASURES.iter().enumerate() {
                let peak = largest(&column(&self.samples[self.samples_printed..], at)) as u64;
                cells.push(if measure.is_bytes { megabytes(peak) } else { peak.to_string() });
            }
            print_row(&cells);
            self.rows_printed += 1;
            self.samples_printed = self.samples.len();
        }
        Ok(())
    }

    /// Prints the growth of each measure, and returns whether all are flat.
    pub fn report_growth(&self) -> bool {
        let third = self.samples.len() / 3;
        let (middle, last) = self.samples[third..].split_at(third);
        println!("\nThe median of the last third, against that of the middle third:");
        let mut is_flat = true;
        for (at, Measure { name, slack, .. }) in MEASURES.into_iter().enumerate() {
            let [middle, last] = [middle, last].map(|samples| median(&column(samples, at)));
            let growth = last / middle;
            let grows = growth > MAX_GROWTH && last > middle + slack as f64;
            println!("- {name}: {}{}", ratio(growth), if grows { ", which is growth" } else { "" });
            is_flat &= !grows;
        }
        is_flat
    }
}
