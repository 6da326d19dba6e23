//! Each step of an update's work on the disk goes wrong in turn, through the library `faults.c`.

use std::collections::HashSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::rig::{Rig, Stage, names_in};
use crate::Run;

const STAGES: [Stage; 3] = [Stage::FirstBuild, Stage::Update, Stage::Merge];
/// With so little memory, a segment holds a file or two.
const LOW_MEMORY: &[&str] = &["--memory", "1"];
/// A step that no run reaches.
const NEVER: usize = 1 << 30;
const SIGINT: i32 = 2;
const SIGKILL: i32 = 9;

struct Disk {
    rig: Rig,
    scratch: TempDir,
}

impl Disk {
    fn new(files: usize) -> Disk {
        let scratch = tempfile::tempdir().unwrap();
        fs::write(scratch.path().join("faults.c"), include_str!("faults.c")).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "-o", "faults.so", "faults.c", "-ldl"]);
        assert!(compiler.current_dir(&scratch).status().unwrap().success());
        Disk { rig: super::rig(files), scratch }
    }

    fn indexer(&self, options: &[&str], kind: &str, step: usize) -> Command {
        let mut indexer = self.rig.indexer(options);
        let log = self.scratch.path().join("log");
        fs::write(&log, "").unwrap();
        indexer.env("LD_PRELOAD", self.scratch.path().join("faults.so")).env("FAULT_LOG", log);
        indexer.env("FAULT_FOLDER", self.rig.index()).env("FAULT_KIND", kind);
        indexer.env("FAULT_AT", step.to_string());
        indexer
    }

    /// The steps of the last run.
    fn steps(&self) -> Vec<String> {
        let log = fs::read_to_string(self.scratch.path().join("log")).unwrap();
        log.lines().map(str::to_owned).collect()
    }

    /// The steps that the indexer takes from `stage` if nothing goes wrong.
    fn dry_run(&self, stage: Stage, options: &[&str]) -> Vec<String> {
        self.rig.reset(stage).unwrap();
        assert!(self.indexer(options, "none", NEVER).output().unwrap().status.success());
        self.steps()
    }

    /// Injects a fault of `kind` at each step that `is_wanted`, and passes the output and the step
    /// to `check`. The index must then be consistent, and the next run must complete the update.
    fn fail_each_step(
        &self,
        kind: &str,
        is_wanted: fn(&str) -> bool,
        check: impl Fn(Output, &str),
    ) {
        for stage in STAGES {
            let steps = self.dry_run(stage, &[]);
            let mut states = HashSet::new();
            for (number, _) in (1..).zip(&steps).filter(|(_, step)| is_wanted(step)) {
                self.rig.reset(stage).unwrap();
                let output = self.indexer(&[], kind, number).output().unwrap();
                let fault =
                    self.steps().into_iter().find(|step| step.starts_with("fault")).unwrap();
                // The test runner shows this only on failure.
                println!("{stage:?}, step {number}: {fault}");
                check(output, &fault);
                states.insert(self.rig.check(stage).unwrap());
                self.rig.finish(&[]).unwrap();
            }
            assert_eq!(states.len(), 2, "some faults come before it publishes, and some after");
        }
    }
}

/// Whether a step is on an unlinked temporary file, where a snapshot's rows are buffered. A fault
/// at its one write has the same effect as one at the snapshot's.
fn is_nameless(step: &str) -> bool {
    step.ends_with("(deleted)")
}

#[test]
fn a_kill_at_any_step_leaves_a_whole_state() {
    let was_killed = |output: Output, _: &str| assert_eq!(output.status.signal(), Some(SIGKILL));
    Disk::new(6).fail_each_step("kill", |step| !is_nameless(step), was_killed);
}

#[test]
fn a_failed_sync_rename_or_removal_is_reported_or_harmless() {
    let check = |output: Output, fault: &str| match Run::from(output) {
        run if fault.starts_with("fault remove") => assert_eq!(run.status, 0, "{run:#?}"),
        run => run.fails_with("Input/output error"),
    };
    Disk::new(6).fail_each_step("error", |step| !step.starts_with("write"), check);
}

#[test]
fn a_full_disk_is_reported_and_gets_its_space_back() {
    let disk = Disk::new(6);
    let check = |output: Output, _: &str| {
        Run::from(output).fails_with("No space left on device");
        let index = disk.rig.index();
        let steps = disk.steps();
        let since_published = steps.iter().rev().take_while(|step| !step.starts_with("rename"));
        for (_, name) in since_published.filter_map(|step| step.split_once("write ./")) {
            assert!(name == "lock" || !index.join(name).exists(), "{name} is left");
        }
    };
    disk.fail_each_step("full", |step| step.starts_with("write") && !step.ends_with("lock"), check);
}

/// To survive a power cut, a manifest must be synced after all files that it names, and before
/// any file is removed.
#[test]
fn nothing_is_published_or_removed_before_it_is_safe() {
    let disk = Disk::new(6);
    for stage in STAGES {
        let mut unsynced = HashSet::new();
        let mut publications = 0;
        let mut may_remove = false;
        let steps = disk.dry_run(stage, LOW_MEMORY);
        for step in steps.iter().filter(|step| !is_nameless(step) && !step.ends_with("lock")) {
            match step.split_once(' ').unwrap() {
                ("write", name) => unsynced.extend([name, "."]),
                ("sync", name) => {
                    unsynced.remove(name);
                    may_remove |= name == "." && publications > 0;
                }
                ("rename", "./manifest") => {
                    assert!(unsynced.is_empty(), "{unsynced:?} in {steps:#?}");
                    (publications, may_remove) = (publications + 1, false);
                }
                ("rename", _) => assert!(!unsynced.contains("./manifest.new"), "{steps:#?}"),
                _ => assert!(may_remove, "{step} in {steps:#?}"),
            }
        }
        assert!(publications >= 2, "{steps:#?}");
    }
}

#[test]
fn a_build_holds_its_lock_stops_at_an_interrupt_and_resumes() {
    let disk = Disk::new(40);
    let steps = disk.dry_run(Stage::FirstBuild, LOW_MEMORY);
    let segments = (1..).zip(&steps).filter(|(_, step)| step.ends_with(".segment"));
    let writes: Vec<_> = segments.filter(|(_, step)| step.starts_with("write")).collect();
    let (halfway, _) = writes[writes.len() / 2];
    disk.rig.reset(Stage::FirstBuild).unwrap();
    let mut first =
        disk.indexer(LOW_MEMORY, "hang", halfway).stderr(Stdio::null()).spawn().unwrap();
    let started = Instant::now();
    while !disk.steps().iter().any(|step| step.starts_with("fault")) {
        assert!(started.elapsed().as_secs() < 60 && first.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    let second = Run::from(disk.rig.indexer(&[]).output().unwrap());
    // The signal must end the process even while a step hangs.
    let interrupt = format!("kill -INT {}", first.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(first.wait().unwrap().signal(), Some(SIGINT));
    second.fails_with(&format!("is being updated by process {}\n", first.id()));
    assert!(!disk.rig.check(Stage::FirstBuild).unwrap());

    // After a power cut, a segment's end may be on the disk while an earlier part is not.
    let names = names_in(&disk.rig.index()).unwrap();
    let holed =
        disk.rig.index().join(names.iter().find(|name| name.ends_with(".segment")).unwrap());
    let mut bytes = fs::read(&holed).unwrap();
    bytes[100..200].fill(0);
    fs::write(&holed, bytes).unwrap();
    let run = Run::from(disk.indexer(LOW_MEMORY, "none", NEVER).output().unwrap());
    let number_after = |words: &str| {
        let (_, rest) = run.err.split_once(words).unwrap_or_else(|| panic!("{run:#?}"));
        rest.split(' ').next().unwrap().parse::<usize>().unwrap()
    };
    let resumed = number_after("had analysed ");
    let analysed = number_after("and analysed ");
    assert!(resumed >= 10 && analysed < 40, "{run:#?}");
    let steps = disk.steps();
    let kept = names_in(&disk.rig.index()).unwrap();
    for name in kept.iter().filter(|name| name.ends_with(".segment")) {
        assert!(steps.contains(&format!("sync ./{name}")), "{name} in {steps:#?}");
    }
    assert!(!holed.exists());
    disk.rig.finish(LOW_MEMORY).unwrap();
}

#[test]
fn a_file_that_the_disk_cannot_read_is_replaced() {
    let disk = Disk::new(6);
    disk.rig.reset(Stage::Update).unwrap();
    let run = Run::from(disk.indexer(&[], "unreadable", 1).output().unwrap());
    let message = "1.segment is damaged: the disk cannot read it; the index was repaired";
    assert!(run.status == 0 && run.err.contains(message), "{run:#?}");
    disk.rig.finish(&[]).unwrap();
}
