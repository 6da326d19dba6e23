//! Changing the tree as people do: saves, branch switches, files that come and go, and commits.

use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use super::client::Client;
use super::{FILES, Soak, wait_until};

/// Only these are edited, and all of them within minutes, so that the index comes to a steady state.
const BUSY_FILES: usize = FILES / 2;
/// How many files are created and deleted in turn. They are numbered from `FILES`.
pub const TRANSIENT_FILES: usize = 20;

pub fn keep_editing(soak: &Soak, seed: u64) {
    let client = Client::new(soak);
    let mut random = Rng::with_seed(seed);
    let mut is_present = [false; TRANSIENT_FILES];
    let mut commits = 0;
    soak.repeat(|| {
        match random.u8(..40) {
            0 => edit(soak, &client, 100, &mut random)?,
            // A pause that lets the server merge segments.
            1 => sleep(Duration::from_secs(3)),
            2 | 3 => {
                commits += 1;
                soak.tree.commit(&format!("round{commits}"))?;
                let is_shown = || client.has_commit(&format!("round{commits}"));
                wait_until(&format!("commit {commits}"), is_shown)?;
            }
            4..10 => {
                let transient = random.usize(..TRANSIENT_FILES);
                let file = FILES + transient;
                let is_here = &mut is_present[transient];
                *is_here = !*is_here;
                if *is_here {
                    soak.tree.write(file, 0)?
                } else {
                    soak.tree.remove(file)?
                }
                let is_shown = || Ok(client.version_of(file)?.is_some() == *is_here);
                wait_until(&format!("file {file} to come or go"), is_shown)?;
            }
            _ => edit(soak, &client, random.usize(1..4), &mut random)?,
        }
        sleep(Duration::from_millis(random.u64(100..500)));
        Ok(())
    });
}

/// Writes `count` files, and waits until the server shows them.
fn edit(soak: &Soak, client: &Client<'_>, count: usize, random: &mut Rng) -> Result<()> {
    let files = random.choose_multiple(0..BUSY_FILES, count);
    for &file in &files {
        soak.tree.write(file, soak.files[file].written.fetch_add(1, SeqCst) + 1)?;
    }
    let written = Instant::now();
    for (rank, &file) in files.iter().rev().enumerate() {
        let version = soak.files[file].written.load(SeqCst);
        let is_shown = || Ok(client.version_of(file)? == Some(version));
        wait_until(&format!("version {version} of file {file}"), is_shown)?;
        soak.files[file].shown.store(version, SeqCst);
        if rank == 0 {
            soak.edit_times.lock().push(written.elapsed().as_secs_f64());
        }
    }
    Ok(())
}
