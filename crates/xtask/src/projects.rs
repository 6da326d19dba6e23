//! `cargo xtask projects`: what a request costs among 100, 1,000 and 10,000 small repositories.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use tempfile::TempDir;

use crate::markdown::{duration, print_header, ratio, row};
use crate::process::{Run, measure};
use crate::statistics::median;
use crate::workspace::{Common, srcdex_binary};

const COUNTS: [usize; 3] = [100, 1000, 10_000];
const FILES: usize = 20;
const COMMITS: usize = 3;
/// From the fewest projects to the most.
const MAX_REQUEST_RATIO: f64 = 3.0;
/// From the middle count to the highest.
const MAX_INDEXING_RATIO: f64 = 12.0;
/// Long enough for a watcher to save an edit and merge.
const SETTLING: Duration = Duration::from_secs(5);
const EDITED: &str = "p00042/src/edited.c";

/// Each has a label, and finds something in the project `p00042`.
const REQUESTS: [(&str, &[&str]); 6] = [
    ("a rare name", &["search", "rare_p42"]),
    ("a common word in one project", &["search", "project:p00042 buffer"]),
    ("`hist:`", &["search", "hist:ticket42"]),
    ("`def`", &["def", "rare_p42"]),
    ("`outline`", &["outline", "p00042/src/f00.c"]),
    ("the first answer after an edit", &["search", "just_edited"]),
];

#[derive(clap::Args)]
pub struct Options {
    /// Where the repositories are made, and kept for the next run
    folder: PathBuf,
    /// The number of timed runs of each request, whose median counts
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

/// A folder of projects, and its index.
struct Site<'a> {
    srcdex: &'a Path,
    tree: PathBuf,
    index: TempDir,
}

impl Site<'_> {
    fn run(&self, arguments: &[&str]) -> Result<Run> {
        let mut command = Command::new(self.srcdex);
        command.env("SRCDEX_INDEX", self.index.path()).current_dir(&self.tree);
        measure(command.args(arguments), &[0])
    }
}

impl Drop for Site<'_> {
    fn drop(&mut self) {
        let _ = self.run(&["stop"]);
        let _ = fs::remove_file(self.tree.join(EDITED));
    }
}

pub fn run(options: &Options, common: &Common) -> Result<bool> {
    let srcdex = &srcdex_binary(common)?;
    let mut sites = Vec::new();
    let mut indexing = Vec::new();
    for count in COUNTS {
        let tree = options.folder.join(format!("n{count}"));
        (0..count).try_for_each(|number| make_project(&tree, number))?;
        let site = Site { srcdex, tree, index: TempDir::new()? };
        indexing.push(site.run(&["index", "--projects", "."])?.wall_seconds);
        sites.push(site);
    }
    print_header("Projects | 100 | 1,000 | 10,000 | Ratio");
    let growth = indexing[2] / indexing[1];
    row!(
        "the first index",
        duration(indexing[0]),
        duration(indexing[1]),
        duration(indexing[2]),
        ratio(growth)
    );
    let mut passes = growth <= MAX_INDEXING_RATIO;
    for site in &sites {
        site.run(REQUESTS[0].1)?;
    }
    std::thread::sleep(SETTLING);
    for (label, arguments) in REQUESTS {
        let mut seconds = [const { Vec::new() }; COUNTS.len()];
        for round in 0..options.runs {
            for (site, seconds) in sites.iter().zip(&mut seconds) {
                if arguments.contains(&"just_edited") {
                    fs::write(site.tree.join(EDITED), format!("int just_edited = {round};\n"))?;
                }
                seconds.push(site.run(arguments)?.wall_seconds);
            }
        }
        let [few, some, many] = seconds.map(|seconds| median(&seconds));
        row!(label, duration(few), duration(some), duration(many), ratio(many / few));
        passes &= many / few <= MAX_REQUEST_RATIO;
    }
    println!("\nThe first ratio is that of 10,000 projects to 1,000, and the others to 100.");
    Ok(passes)
}

fn source(project: usize, file: usize, version: usize) -> String {
    let mut text = String::new();
    for function in 0..6 {
        let name = if file + function == 0 {
            format!("rare_p{project}")
        } else {
            format!("step_{project}_{file}_{function}")
        };
        let _ = writeln!(
            text,
            "/* Fills the buffer. */\nint {name}(int size) {{\n    return size + {version};\n}}"
        );
    }
    text
}

/// Makes a repository, unless it is there.
fn make_project(tree: &Path, number: usize) -> Result<()> {
    let folder = tree.join(format!("p{number:05}"));
    if folder.join("src").exists() {
        return Ok(());
    }
    fs::create_dir_all(&folder)?;
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&folder);
        command
    };
    measure(&mut git(&["init", "--quiet", "--template=", "--initial-branch=main"]), &[0])?;
    let mut stream = String::new();
    for version in 1..=COMMITS {
        let time = 1_700_000_000 + version;
        let subject = if version == COMMITS {
            format!("Mend ticket{number}")
        } else {
            format!("Step {version}")
        };
        write!(
            stream,
            "commit refs/heads/main\ncommitter Dev <dev@example.org> {time} +0000\ndata <<END\n{subject}\nEND\n"
        )?;
        for file in 0..FILES {
            let text = source(number, file, if file < 2 { version } else { 0 });
            write!(stream, "M 644 inline src/f{file:02}.c\ndata <<END\n{text}END\n")?;
        }
    }
    let mut import = git(&["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"])
        .stdin(Stdio::piped())
        .spawn()?;
    import.stdin.take().context("git has no input")?.write_all(stream.as_bytes())?;
    ensure!(import.wait()?.success(), "git fast-import failed");
    measure(&mut git(&["reset", "--quiet", "--hard"]), &[0]).map(drop)
}
