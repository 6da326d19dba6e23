//! Nothing is lost: not to a crash, a failing disk, damage, a missing source, or an upgrade.

mod absence;
mod damage;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod faults;
mod format;
#[path = "../../crates/xtask/src/crash/kills.rs"]
mod kills;
#[path = "../../crates/xtask/src/crash/rig.rs"]
mod rig;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use self::rig::{Rig, Stage};

fn rig(files: usize) -> Rig {
    Rig::new(env!("CARGO_BIN_EXE_srcdex").as_ref(), files).unwrap()
}

/// The bytes of each file in a folder, by name.
fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let names = rig::names_in(folder).unwrap().into_iter();
    names.map(|name| (name.clone(), fs::read(folder.join(name)).unwrap())).collect()
}

/// `cargo xtask crash` does this 200 times, on a larger tree.
#[test]
fn a_kill_at_a_random_moment_leaves_a_whole_state() {
    let rig = rig(60);
    for stage in [Stage::FirstBuild, Stage::Update, Stage::Merge] {
        let tally = kills::kill_often(&rig, stage, 3, 7).unwrap();
        assert_eq!(tally.before + tally.after, 3);
    }
}
