//! `cargo xtask soak`: checked requests to `serve --watch` on loopback, while its tree is edited.
//!
//! The exit status is 1 at the first error, warning or wrong answer, and if the server's use of
//! memory, disk, files or threads keeps growing.

mod client;
mod edits;
mod usage;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;

use self::client::Client;
use self::usage::Usage;
use crate::generated::Tree;
use crate::markdown::latencies;
use crate::process::require;
use crate::server::{Server, client};
use crate::workspace::{Common, srcdex_binary};

const FILES: usize = 1000;
const CLIENTS: u32 = 4;
/// How long the server may take to start, or to show an edit.
const TIMEOUT: Duration = Duration::from_secs(60);
/// A shorter run is over before memory and disk have settled.
const MIN_JUDGED_TIME: Duration = Duration::from_secs(10 * 60);

#[derive(clap::Args)]
pub struct Options {
    /// How long to go on
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    minutes: u16,
    /// The most requests in a second, beside those that wait for an edit to show
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
    rate: u32,
}

/// The versions that an answer may have of a file.
#[derive(Default)]
struct Bounds {
    /// The latest that the server has shown.
    shown: AtomicU32,
    /// The latest that was or is being written.
    written: AtomicU32,
}

/// What the threads share.
struct Soak {
    server: Server,
    tree: Tree,
    files: Vec<Bounds>,
    end: Instant,
    failure: OnceLock<anyhow::Error>,
    /// In seconds: for each request, and from each burst of edits until it showed.
    answer_times: Mutex<Vec<f64>>,
    edit_times: Mutex<Vec<f64>>,
}

impl Soak {
    /// Repeats `step` until the time is over, or some thread has failed.
    fn repeat(&self, mut step: impl FnMut() -> Result<()>) {
        while Instant::now() < self.end && self.failure.get().is_none() {
            if let Err(failure) = step() {
                self.failure.get_or_init(|| failure);
            }
        }
    }

    fn browse(&self, seed: u64, pause: Duration) {
        let client = Client::new(self);
        let mut random = fastrand::Rng::with_seed(seed);
        self.repeat(|| {
            let asked = Instant::now();
            client.check_random_request(&mut random)?;
            self.answer_times.lock().push(asked.elapsed().as_secs_f64());
            sleep(pause.saturating_sub(asked.elapsed()));
            Ok(())
        });
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !holds()? {
        ensure!(started.elapsed() < TIMEOUT, "waited {TIMEOUT:?} for {what}");
        sleep(Duration::from_millis(20));
    }
    Ok(())
}

pub fn run(options: &Options, common: &Common) -> Result<bool> {
    require("git", "install it")?;
    let srcdex = srcdex_binary(common)?;
    let scratch = tempfile::tempdir()?;
    let tree = Tree::new(scratch.path())?;
    let index = scratch.path().join("index");
    (0..FILES).try_for_each(|file| tree.write(file, 0))?;
    tree.commit("first")?;
    tree.git(&["tag", "v1"])?;
    let arguments = ["serve", ".", "--watch", "--rev", "v1", "--listen", "127.0.0.1:0"];
    let mut serve = tree.command(&srcdex, &index);
    let server = Server::start(serve.args(arguments).env("TMPDIR", scratch.path()))?;
    wait_until("the index", || Ok(server.get(&client(), "/readyz?idle=true", false).is_ok()))?;

    let time = Duration::from_secs(60 * u64::from(options.minutes));
    let soak = &Soak {
        server,
        tree,
        files: (0..FILES).map(|_| Bounds::default()).collect(),
        end: Instant::now() + time,
        failure: OnceLock::new(),
        answer_times: Mutex::default(),
        edit_times: Mutex::default(),
    };
    let mut usage = Usage::new(soak, &index, time);
    std::thread::scope(|scope| {
        let pause = Duration::from_secs(CLIENTS.into()) / options.rate;
        for number in 1..=CLIENTS {
            scope.spawn(move || soak.browse(common.seed ^ u64::from(number) << 32, pause));
        }
        scope.spawn(|| edits::keep_editing(soak, common.seed));
        soak.repeat(|| {
            sleep(Duration::from_millis(500));
            if let Some(notice) = soak.server.notice.get() {
                bail!("the server said: {notice}");
            }
            usage.sample()
        });
    });
    if let Some(failure) = soak.failure.get() {
        eprintln!("fault: {failure:#}");
        return Ok(false);
    }
    let edits: u32 = soak.files.iter().map(|file| file.written.load(SeqCst)).sum();
    println!("\nNo error and no wrong answer in {} min, with {edits} edits.", options.minutes);
    let mut answers = soak.answer_times.lock();
    println!("- {} requests: {}", answers.len(), latencies(&mut answers));
    let mut bursts = soak.edit_times.lock();
    println!("- {} bursts of edits, until they showed: {}", bursts.len(), latencies(&mut bursts));
    let is_flat = usage.report_growth();
    if time < MIN_JUDGED_TIME {
        println!("That is too short a run to judge.");
    }
    Ok(is_flat || time < MIN_JUDGED_TIME)
}
