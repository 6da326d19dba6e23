//! The progress of an update: a bar on a terminal, and lines in a log.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount, ProgressBar, ProgressStyle};
use srcdex_api::host::{Phase, UpdateProgress};
use srcdex_indexer::Progress;

use crate::output::{counted, eprint_line};

const REFRESH: Duration = Duration::from_millis(100);
/// A log gets its first line after this long, and each later one after twice the last pause.
const FIRST_LOG_INTERVAL: Duration = Duration::from_secs(2);
const MAX_LOG_INTERVAL: Duration = Duration::from_secs(30);
const BAR: &str = "{prefix} [{wide_bar}] {decimal_bytes}/{decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
const COMMITS: &str = "{prefix} [{wide_bar}] {human_pos}/{human_len} commits, {eta} left";
const SPINNER: &str = "{prefix} {spinner} {msg}";

/// Runs `update`, and shows its `progress` on standard error. A command that prints other lines
/// meanwhile cannot use a bar.
pub fn show_during<T>(progress: &Progress, uses_bar: bool, update: impl FnOnce() -> T) -> T {
    let show = if uses_bar { draw } else { log };
    std::thread::scope(|scope| {
        // Dropping the sender stops the thread, even if the update panics.
        let (_running, ended) = mpsc::channel::<()>();
        // If no thread can be started, the update runs without showing progress.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || show(progress, &ended));
        update()
    })
}

fn log(progress: &Progress, ended: &Receiver<()>) {
    let mut pause = FIRST_LOG_INTERVAL;
    while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let UpdateProgress { phase, files, done, total } = progress.snapshot();

        let extent = match phase {
            Phase::Listing | Phase::Publishing => counted(files, "file"),
            Phase::Indexing | Phase::Merging => {
                format!("{} of {}", DecimalBytes(done), DecimalBytes(total))
            }
            Phase::History => format!("{} of {}", HumanCount(done), counted(total, "commit")),
        };
        eprint_line(format!("{}: {extent}", name(phase).to_lowercase()));
        pause = MAX_LOG_INTERVAL.min(2 * pause);
    }
}

fn draw(progress: &Progress, ended: &Receiver<()>) {
    let bar = ProgressBar::no_length();
    let mut drawn = None;
    while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
        let UpdateProgress { phase, files, done, total } = progress.snapshot();
        if drawn.replace(phase) != Some(phase) {
            begin(&bar, phase);
        }
        if phase == Phase::Listing {
            bar.set_message(counted(files, "file"));
        }
        bar.set_length(total);
        bar.set_position(done);
        bar.tick();
    }
    bar.finish_and_clear();
}

fn name(phase: Phase) -> &'static str {
    match phase {
        Phase::Listing => "Listing",
        Phase::Indexing => "Indexing",
        Phase::Publishing => "Writing",
        Phase::Merging => "Merging",
        Phase::History => "History",
    }
}

fn begin(bar: &ProgressBar, phase: Phase) {
    let template = match phase {
        Phase::Listing | Phase::Publishing => SPINNER,
        Phase::Indexing | Phase::Merging => BAR,
        Phase::History => COMMITS,
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.set_style(style.progress_chars("=> "));
    bar.set_prefix(name(phase));
    bar.set_message("");
    bar.reset();
}
