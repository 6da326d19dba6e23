//! The progress bar of an update.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use srcdex_engine::{Phase, Progress};

use crate::output::counted;

const REFRESH: Duration = Duration::from_millis(100);
const BAR: &str = "{prefix} [{wide_bar}] {decimal_bytes}/{decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
const COMMITS: &str = "{prefix} [{wide_bar}] {human_pos}/{human_len} commits, {eta} left";
const SPINNER: &str = "{prefix} {spinner} {msg}";

/// Runs `update`, and shows its progress if standard error is a terminal.
pub fn shown<T>(update: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !std::io::stderr().is_terminal() {
        return update(progress);
    }
    std::thread::scope(|scope| {
        // Dropping the sender, however the update ends, stops the drawing.
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (bar, mut drawn) = (ProgressBar::no_length(), None);
            while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                let (phase, total) = progress.phase();
                if drawn.replace(phase) != Some(phase) {
                    begin(&bar, phase);
                }
                if phase == Phase::Listing {
                    bar.set_message(counted(progress.files(), "file"));
                }
                bar.set_length(total);
                bar.set_position(progress.bytes());
                bar.tick();
            }
            bar.finish_and_clear();
        });
        update(progress)
    })
}

fn begin(bar: &ProgressBar, phase: Phase) {
    let (name, template) = match phase {
        Phase::Listing => ("Listing", SPINNER),
        Phase::Indexing => ("Indexing", BAR),
        Phase::Publishing => ("Writing", SPINNER),
        Phase::Merging => ("Merging", BAR),
        Phase::History => ("History", COMMITS),
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.set_style(style.progress_chars("=> "));
    bar.set_prefix(name);
    bar.set_message("");
    bar.reset();
}
