//! What the server takes of the machine, over time. Linux tells it in `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Soak, lock};
use crate::bench::statistics::median;
use crate::markdown::{megabytes, print_header, print_row, ratio};

const ROWS: u32 = 10;
/// How much the median of the last third may exceed that of the middle third. Merges make peaks.
const MAX_GROWTH: f64 = 1.25;

/// A name, whether it counts bytes, and a change that is too small to matter.
const MEASURES: [(&str, bool, u64); 6] = [
    ("Resident", true, 8_000_000),
    ("Heap", true, 8_000_000),
    ("Index", true, 1_000_000),
    ("Its files", false, 10),
    ("Open files", false, 30),
    ("Threads", false, 8),
];

type Sample = [u64; MEASURES.len()];

pub struct Usage<'a> {
    soak: &'a Soak,
    index: PathBuf,
    started: Instant,
    run_time: Duration,
    samples: Vec<Sample>,
    /// The rows that are printed, and the samples in them.
    printed: (u32, usize),
}

fn peaks(samples: &[Sample]) -> Sample {
    std::array::from_fn(|measure| samples.iter().map(|sample| sample[measure]).max().unwrap_or(0))
}

fn medians(samples: &[Sample]) -> [f64; MEASURES.len()] {
    std::array::from_fn(|at| {
        median(&Vec::from_iter(samples.iter().map(|sample| sample[at] as f64)))
    })
}

impl<'a> Usage<'a> {
    /// Starts a table, each row of which has the peaks of a tenth of `run_time`.
    pub fn new(soak: &'a Soak, index: &Path, run_time: Duration) -> Usage<'a> {
        print_header(&[&["Until", "Requests"], &MEASURES.map(|measure| measure.0)[..]].concat());
        let index = index.to_owned();
        let started = soak.end - run_time;
        Usage { soak, index, started, run_time, samples: Vec::new(), printed: (0, 0) }
    }

    pub fn sample(&mut self) -> Result<()> {
        let process = Path::new("/proc").join(self.soak.server.process_id().to_string());
        let status = fs::read_to_string(process.join("status")).context("cannot read /proc")?;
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

        let until = self.run_time * (self.printed.0 + 1) / ROWS;
        if self.started.elapsed() >= until {
            let until = format!("{}:{:02}", until.as_secs() / 60, until.as_secs() % 60);
            let mut cells = vec![until, lock(&self.soak.answer_times).len().to_string()];
            let peaks = peaks(&self.samples[self.printed.1..]).into_iter().zip(MEASURES);
            cells.extend(peaks.map(|(peak, (_, is_bytes, _))| match is_bytes {
                true => megabytes(peak),
                false => peak.to_string(),
            }));
            print_row(&cells);
            self.printed = (self.printed.0 + 1, self.samples.len());
        }
        Ok(())
    }

    /// Says whether every measure is flat.
    pub fn report_growth(&self) -> bool {
        let third = self.samples.len() / 3;
        let (middle, last) = self.samples[third..].split_at(third);
        println!("\nThe median of the last third, against that of the middle third:");
        let mut is_flat = true;
        for ((middle, last), (name, _, slack)) in
            medians(middle).into_iter().zip(medians(last)).zip(MEASURES)
        {
            let growth = last / middle;
            let grows = growth > MAX_GROWTH && last > middle + slack as f64;
            println!("- {name}: {}{}", ratio(growth), if grows { ", which is growth" } else { "" });
            is_flat &= !grows;
        }
        is_flat
    }
}
