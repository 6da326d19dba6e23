//! The cluster's answers against those of the single index, byte for byte but for timings and spellings.

use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use fastrand::Rng;
use regex_automata::meta::Regex;

use super::corpus::Corpus;
use super::requests::Request;
use super::rig::{Reply, Rig, Site};
use crate::process::measure;

/// How many differences are shown.
const SHOWN: usize = 20;

/// A request, with the single index's answer.
pub struct Case {
    pub request: Request,
    pub token: String,
    pub expected: Reply,
}

/// Sends a request over HTTP, or else runs it as the command `srcdex`.
fn ask(
    site: &Site,
    request: &Request,
    token: &str,
    srcdex: impl FnOnce() -> Command,
) -> Result<Reply> {
    let reply = match request {
        Request::Get(address) => site.send("GET", address, token, ""),
        Request::Tool(body) => site.send("POST", "/mcp", token, body),
        Request::Command(arguments) => {
            let mut command = srcdex();
            command.args(arguments).env("SRCDEX_SERVER", &site.origin).env("SRCDEX_TOKEN", token);
            let run = measure(&mut command, &[0, 1, 2])?;
            let status = run.status.code().unwrap_or_default() as u16;
            Ok(Reply { status, location: String::new(), text: run.text() + &run.stderr })
        }
    };
    reply.map(comparable)
}

/// Removes the time that it took, and the suggested spellings, which each shard picks by itself.
fn comparable(mut reply: Reply) -> Reply {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        let timings = r#"^\{"time":\d+|timing">[\d.]+ ms"#;
        let spellings = r#""suggestions":\[.*?\]|\n?<p class="spelling">.*?</p>|\[?Spelled nearly alike: [\w, ]+\]?(\\n)?"#;
        Regex::new(&format!("{timings}|{spellings}")).expect("it is valid")
    });
    while let Some(part) = VARYING.find(&reply.text) {
        reply.text.replace_range(part.range(), "");
    }
    reply
}

impl Case {
    pub fn check(&self, front: &Site, srcdex: impl FnOnce() -> Command) -> Result<()> {
        let Case { request, token, expected } = self;
        let reply = ask(front, request, token, srcdex)?;
        let common =
            reply.text.chars().zip(expected.text.chars()).take_while(|(a, b)| a == b).count();
        let excerpt = |Reply { status, location, text }: &Reply| {
            let text = String::from_iter(text.chars().skip(common.saturating_sub(100)).take(300));
            format!("{status} {location} {text:?}")
        };
        ensure!(
            reply == *expected,
            "{request:?}\n  one index: {}\n  cluster:   {}",
            excerpt(expected),
            excerpt(&reply)
        );
        Ok(())
    }
}

/// Gives each request to a random user, and has the single index answer it.
pub fn record(
    rig: &Rig,
    corpus: &Corpus,
    requests: Vec<Request>,
    random: &mut Rng,
) -> Result<Vec<Case>> {
    let record = |request| {
        let token = corpus.tokens[[0, 1, 1, 2][random.usize(..4)]].clone();
        let expected = ask(&rig.single, &request, &token, || rig.command(None))?;
        ensure!(expected.status < 500, "{request:?} fails on one index: {}", expected.text);
        Ok(Case { request, token, expected })
    };
    requests.into_iter().map(record).collect()
}

/// Asks the fronts in turn, and prints how they differ. Returns whether none does.
pub fn report(rig: &Rig, cases: &[Case]) -> bool {
    let outcomes = cases
        .iter()
        .zip(rig.fronts.iter().cycle())
        .map(|(case, front)| case.check(front, || rig.command(None)));
    let differences = Vec::from_iter(outcomes.filter_map(Result::err));
    let successes = cases.iter().filter(|case| matches!(case.expected.status, 0 | 200)).count();
    println!(
        "\n{} requests, of which {successes} succeed and the others are refused or redirected: {} differ from one index.",
        cases.len(),
        differences.len()
    );
    differences.iter().take(SHOWN).for_each(|difference| println!("- {difference:#}"));
    differences.is_empty()
}
