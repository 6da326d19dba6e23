//! Requests of many kinds, each with a check of its answer.

use std::sync::atomic::Ordering::SeqCst;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};

use super::edits::TRANSIENT_FILES;
use super::{FILES, Soak};
use crate::generated::{PROJECT, heading, path, text};
use crate::server::{client, encode};

/// One connection to the server.
pub struct Client<'a> {
    soak: &'a Soak,
    client: ureq::Agent,
}

fn address(file: usize) -> String {
    format!("/{PROJECT}/{}", path(file))
}

/// The address, number and text of each line that a search or a grep found.
fn rows(answer: &Value) -> Value {
    let files = answer["files"].as_array().into_iter().flatten();
    let rows = files.flat_map(|file| {
        let lines = file["lines"].as_array().into_iter().flatten();
        lines.map(|line| json!([file["address"], line["line"], line["text"]]))
    });
    rows.collect()
}

/// What [`rows`] gives for one line of a file.
fn row(file: usize, version: u32, line: usize) -> Value {
    json!([[address(file), line, text(file, version).lines().nth(line - 1)]])
}

impl<'a> Client<'a> {
    pub fn new(soak: &'a Soak) -> Client<'a> {
        Client { soak, client: client() }
    }

    fn get(&self, route: &str, parameters: &[(&str, &str)]) -> Result<String> {
        let pair = |(key, value): &(_, &str)| format!("{key}={}", encode(value));
        let query = parameters.iter().map(pair).collect::<Vec<_>>().join("&");
        let body = self.soak.server.get(&self.client, &format!("{route}?{query}"), false)?;
        Ok(String::from_utf8(body)?)
    }

    fn api(&self, call: &str, parameters: &[(&str, &str)]) -> Result<Value> {
        Ok(serde_json::from_str(&self.get(&format!("/api/srcdex/v1/{call}"), parameters)?)?)
    }

    fn search(&self, query: &str) -> Result<Value> {
        self.api("search", &[("q", query)]).map(|answer| rows(&answer))
    }

    /// The version of a file that the server has, if it has the file.
    pub fn version_of(&self, file: usize) -> Result<Option<u32>> {
        let rows = self.search(&format!("defs:version file:{}", path(file)))?;
        let Some(heading) = rows[0][2].as_str() else { return Ok(None) };
        let version = heading.trim_matches(|c: char| !c.is_ascii_digit()).parse();
        version.map(Some).with_context(|| format!("file {file} starts with {heading}"))
    }

    /// Whether stored history has the commit with this message.
    pub fn has_commit(&self, message: &str) -> Result<bool> {
        let log = self.api("log", &[("path", &format!("/{PROJECT}")), ("n", "1")])?;
        Ok(log["commits"][0]["message"] == message)
    }

    /// Sends a request about a random file. The answer must fit some version of it, from the last
    /// that the server has shown to the last that was written.
    pub fn check_random_request(&self, random: &mut Rng) -> Result<()> {
        let file = random.usize(..FILES);
        let kind = random.u8(..16);
        let bounds = &self.soak.files[file];
        let oldest = bounds.shown.load(SeqCst);
        let place = &*address(file);
        let entry = &*format!("entry_{file}");
        let step = &*format!("step_{file}");
        let (answer, expected): (Value, &dyn Fn(u32) -> Value) = match kind {
            0 => (self.search(&format!("defs:{entry}"))?, &|version| row(file, version, 2)),
            1 => (self.search(&format!("\"return {step}\""))?, &|version| row(file, version, 2)),
            2 => (self.search(&format!("*try_{file}"))?, &|version| row(file, version, 2)),
            3 => (self.version_of(file)?.into(), &|version| version.into()),
            4 => {
                let query = format!("defs:version rev:v1 file:{}", path(file));
                (self.search(&query)?, &|_| row(file, 0, 1))
            }
            5 => {
                let pattern = format!(r"^int {step}\(\w+ n\)");
                let answer = self.api("grep", &[("pattern", &pattern)])?;
                (rows(&answer), &|version| row(file, version, 3))
            }
            6 => {
                let answer = self.api("file", &[("path", place)])?;
                (answer["lines"].clone(), &|version| text(file, version).lines().collect())
            }
            7 => {
                let answer = self.api("search", &[("q", "refs:version"), ("facets", "true")])?;
                let total = answer["total"].as_u64().unwrap_or(0) as usize;
                ((FILES..=FILES + TRANSIENT_FILES).contains(&total).into(), &|_| true.into())
            }
            8 => {
                let column = format!("int {entry}(int n) {{ return ").len() + 1;
                let position = [("path", place), ("line", "2"), ("column", &*column.to_string())];
                let definition = &self.api("definition", &position)?["definitions"][0];
                (json!([definition["address"], definition["line"]]), &|_| json!([place, 3]))
            }
            9 => {
                let answer = self.api("outline", &[("path", place)])?;
                (answer["symbols"][1]["name"].clone(), &|_| entry.into())
            }
            10 => {
                let query = format!("hist:first file:{}", path(file));
                (self.api("search", &[("q", &query)])?["total"].clone(), &|_| 1.into())
            }
            11 => {
                let answer = self.api("blame", &[("path", place), ("rev", "v1"), ("n", "1")])?;
                (answer["commits"][0]["summary"].clone(), &|_| "first".into())
            }
            12 => {
                let page = self.get(&format!("/raw{place}"), &[])?;
                (page.lines().next().into(), &|version| heading(version).into())
            }
            13 => {
                (self.get(&format!("/xref{place}"), &[])?.contains(step).into(), &|_| true.into())
            }
            14 => {
                let page = self.get("/search", &[("refs", step)])?;
                (page.contains(&path(file)).into(), &|_| true.into())
            }
            _ => {
                let answer: Value = self.get("/api/v1/search", &[("def", entry)])?.parse()?;
                (answer["results"][place][0]["lineNumber"].clone(), &|_| "2".into())
            }
        };
        let is_right =
            (oldest..=bounds.written.load(SeqCst)).any(|version| expected(version) == answer);
        ensure!(is_right, "request {kind} for {place} gave {answer}, not {}", expected(oldest));
        Ok(())
    }
}
