//! `cargo xtask accuracy --tablegen`: `srcdex def` beside llvm-tblgen, on the names of instructions.
//!
//! Each name that the target's C++ uses is asked for once, at its first use. The answer is the `defm`s
//! and the `def` that make the record. It is right if llvm-tblgen gives one of their lines.

use std::collections::{BTreeMap, HashMap};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use regex_automata::meta::Regex;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::binary::Srcdex;
use super::source;
use crate::markdown::{duration, fraction, print_header, ratio, row};
use crate::process::require;
use crate::server::{Server, client, encode};
use crate::statistics::median;

const TBLGEN: &str = "llvm-tblgen-19";

#[derive(serde::Deserialize)]
struct Record {
    /// Each as `File.td:12`, without the file's folder.
    #[serde(rename = "!locs")]
    lines: Vec<String>,
    #[serde(rename = "!superclasses")]
    classes: Vec<String>,
    #[serde(rename = "Namespace")]
    namespace: Option<serde_json::Value>,
}

/// Keeps the instructions of a dump, which is too large to hold.
struct InstructionVisitor;

impl<'de> Visitor<'de> for InstructionVisitor {
    type Value = HashMap<String, Record>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a map of records")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut instructions = HashMap::new();
        while let Some(name) = map.next_key::<String>()? {
            if name.starts_with('!') {
                map.next_value::<IgnoredAny>()?;
                continue;
            }
            let record: Record = map.next_value()?;
            if record.classes.iter().any(|class| class == "Instruction") {
                instructions.insert(name, record);
            }
        }
        Ok(instructions)
    }
}

/// Where a name is used. The path is relative to the tree.
struct Use {
    path: String,
    line: usize,
    column: usize,
}

#[derive(serde::Deserialize)]
struct Resolution {
    definitions: Vec<Definition>,
    made_by: Vec<Definition>,
    certain: bool,
}

#[derive(serde::Deserialize)]
struct Definition {
    path: String,
    line: usize,
}

impl Definition {
    /// As llvm-tblgen writes it.
    fn file_and_line(&self) -> String {
        format!("{}:{}", self.path.rsplit('/').next().unwrap_or_default(), self.line)
    }
}

pub fn run(srcdex: &Srcdex, targets: &[PathBuf], includes: &[PathBuf], show: usize) -> Result<()> {
    require(TBLGEN, "install the package llvm-19")?;
    let mut misses = Vec::new();
    print_header(
        "Target | Names | Right | By the first line | Certain and wrong | Scan | First jump | Later, median",
    );
    for target in targets {
        let folder = target.parent().context("a target's file has no folder")?;
        let instructions = evaluate(&srcdex.tree, target, folder, includes)?;
        let uses = first_uses(&srcdex.tree, folder, &instructions)?;
        let (first_name, first) = uses.iter().next().context("no instruction is used in C++")?;
        let scan = srcdex.time_scan(first_name)?;
        let position = format!("{}:{}:{}", first.path, first.line, first.column);
        let first_jump = srcdex.run(&["def"], &position)?.wall_seconds;

        let server = srcdex.serve()?;
        let client = client();
        let projects: Vec<String> =
            serde_json::from_slice(&server.get(&client, "/api/v1/projects", false)?)?;
        let project = projects.first().context("the index has no project")?;
        let mut times = Vec::new();
        let mut right = 0;
        let mut right_at_first = 0;
        let mut certain_and_wrong = 0;
        for (name, used) in &uses {
            let started = Instant::now();
            let resolution = resolve(&server, &client, project, used)?;
            times.push(started.elapsed().as_secs_f64());
            let makers = resolution.definitions.iter().take(1).chain(&resolution.made_by);
            let answer = makers.map(Definition::file_and_line).collect_vec();
            let lines = &instructions[name].lines;
            if let Some(position) = answer.iter().position(|line| lines.contains(line)) {
                right += 1;
                right_at_first += u32::from(position == 0);
                continue;
            }
            certain_and_wrong += usize::from(resolution.certain);
            let Use { path, line, column } = used;
            misses.push(format!("`{name}` at {path}:{line}:{column}: {answer:?}, not {lines:?}"));
        }
        let later = median(&times);
        let share = |count: u32| format!("{:.1}%", 100.0 * f64::from(count) / uses.len() as f64);
        row!(
            target.file_stem().unwrap_or_default().display(),
            uses.len(),
            share(right),
            share(right_at_first),
            certain_and_wrong,
            duration(scan),
            format!("{} ({})", duration(first_jump), ratio(first_jump / scan)),
            format!("{} ({})", duration(later), fraction(later, scan)),
        );
    }
    misses.iter().take(show).for_each(|miss| println!("- {miss}"));
    Ok(())
}

fn evaluate(
    tree: &Path,
    target: &Path,
    folder: &Path,
    includes: &[PathBuf],
) -> Result<HashMap<String, Record>> {
    let mut command = Command::new(TBLGEN);
    command.current_dir(tree).arg("--dump-json").arg(target).arg("-I").arg(folder);
    for include in includes {
        command.arg("-I").arg(include);
    }
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let dump = BufReader::new(child.stdout.take().context("the output is not piped")?);
    let instructions =
        serde_json::Deserializer::from_reader(dump).deserialize_map(InstructionVisitor);
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok(instructions?)
}

/// The first use of each instruction as `Namespace::Name` in the C++ files under `folder`.
fn first_uses(
    tree: &Path,
    folder: &Path,
    instructions: &HashMap<String, Record>,
) -> Result<BTreeMap<String, Use>> {
    // The opcodes that all targets share have a namespace too, whose names C++ defines itself.
    let namespaces = instructions.values().filter_map(|record| record.namespace.as_ref()?.as_str());
    let commonest = namespaces.counts().into_iter().max_by_key(|(_, count)| *count);
    let (own_namespace, _) = commonest.context("the target has no instruction")?;
    // Comments and strings are matched too, so that the names in them are passed over.
    let token = Regex::new(r#"//.*|/\*.*?\*/|"[^"]*"|\w+::\w+"#)?;
    let mut uses = BTreeMap::new();
    for path in source::list(&tree.join(folder))? {
        if !path.extension().is_some_and(|extension| extension == "cpp" || extension == "h") {
            continue;
        }
        let relative = path.strip_prefix(tree)?.to_string_lossy();
        for (index, line) in fs_err::read_to_string(&path)?.lines().enumerate() {
            for found in token.find_iter(line) {
                let Some((namespace, name)) = line[found.range()].split_once("::") else {
                    continue;
                };
                // A macro may paste more to the name.
                let is_whole = !line[found.end()..].trim_start().starts_with("##");
                if is_whole && namespace == own_namespace && instructions.contains_key(name) {
                    let column = line[..found.end() - name.len()].chars().count() + 1;
                    let used = Use { path: relative.to_string(), line: index + 1, column };
                    uses.entry(name.to_owned()).or_insert(used);
                }
            }
        }
    }
    Ok(uses)
}

fn resolve(server: &Server, client: &ureq::Agent, project: &str, used: &Use) -> Result<Resolution> {
    let Use { path, line, column } = used;
    let path = encode(format!("/{project}/{path}"));
    let route = format!("/api/srcdex/v1/definition?path={path}&line={line}&column={column}");
    Ok(serde_json::from_slice(&server.get(client, &route, false)?)?)
}
