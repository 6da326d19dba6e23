//! Random requests for every front, about files and names that the index has.

use anyhow::{Context, Result};
use fastrand::Rng;
use regex_automata::meta::Regex;
use serde_json::json;

use super::corpus::TAG;
use super::rig::{API, Site, items};
use crate::generated::PROJECT;
use crate::server::encode;

/// `{name}` and `{other}` are words on the `{line}` of a `{file}`, or near it. `{commit}` changed that file.
const ADDRESSES: &[&str] = &[
    "{api}/search?q={name}&facets=true",
    "{api}/search?q={name}&start=3&n=7&lines=2",
    "{api}/search?q={name}&sort=fullpath&start=2&n=5",
    "{api}/search?q={name}&sort=lastmodtime&n=9",
    "{api}/search?q=defs:{name}",
    "{api}/search?q=refs:{name}+-project:{project}&facets=true",
    "{api}/search?q={name}+{other}&project={project},{elsewhere}",
    "{api}/search?q={name}+OR+{other}&n=40&lines=1&facets=true",
    "{api}/search?q={start}*&n=10&lines=1",
    "{api}/search?q={name}~1&n=10&lines=1",
    "{api}/search?q=%22{name}+{other}%22",
    "{api}/search?q={name}+path:{stem}",
    "{api}/search?q={name}&rev={tag}",
    "{api}/search?q={name}+rev:*&n=10",
    "{api}/search?q=hist:{stem}",
    "{api}/search?q=about:%22{name}+{other}+{stem}%22&n=10",
    "{api}/search?q=about:%22{other}+{name}%22&start=5&n=5",
    "{api}/search?q=printed:%22{text}%22",
    "{api}/search?q={text}&read=auto",
    "{api}/search?q=({name}",
    "{api}/grep?pattern={name}&word=true&n=200",
    "{api}/grep?pattern={start}%5Cw%2B%5C(&context=1&n=50",
    "{api}/grep?pattern={name}&path=/{project}",
    "{api}/find?q={stem}&n=10",
    "{api}/file?path={file}&line={line}&n=20",
    "{api}/file?path={file}&rev={tag}",
    "{api}/outline?path={file}",
    "{api}/tree?path=/{project}",
    "{api}/tree",
    "{api}/definition?name={name}",
    "{api}/definition?path={file}&line={line}&column={column}",
    "{api}/definition?path={file}&line={line}&column={column}&declaration=true",
    "{api}/definition?name={name}&rev={tag}",
    "{api}/references?path={file}&line={line}&column={column}",
    "{api}/references?name={name}&under=/{project}",
    "{api}/callers?path={file}&line={line}&column={column}&depth=2",
    "{api}/callees?path={file}&line={line}&column={column}",
    "{api}/hierarchy?path={file}&line={line}&column={column}",
    "{api}/trace?text=at+{name}+({file}:{line})",
    "{api}/builds?path={file}",
    "{api}/log?path={file}&files=true",
    "{api}/log?path=/{project}&start=1&n=2",
    "{api}/commit?path={file}&rev={commit}",
    "{api}/diff?path={file}&to={commit}",
    "{api}/blame?path={file}&line={line}&n=10",
    "/api/v1/search?full={name}&maxresults=10",
    "/api/v1/search?def={name}&projects={project}",
    "/api/v1/file/content?path={file}",
    "/api/v1/history?path={file}",
    "/api/v1/list?path=/{project}",
    "/api/v1/projects",
    "/search?full={name}",
    "/search?refs={name}&project={project}&project={elsewhere}",
    "/search?full={name}&start=25",
    "/more{file}?full={name}",
    "/xref{file}",
    "/xref{file}?a=true",
    "/xref/{project}/",
    "/raw{file}",
    "/history{file}",
    "/commit{file}?r={commit}",
];
const COMMANDS: &[&str] = &[
    "search --limit 5 {name}",
    "grep -n -w {name}",
    "grep -c {name} {project}",
    "def {name}",
    "refs {path}:{line}:{column}",
    "log -n 6",
    "blame {path}",
];
/// Each is a tool of MCP, and the name of its argument.
const TOOLS: &[(&str, &str)] = &[
    ("search", "query"),
    ("grep", "pattern"),
    ("definition", "name"),
    ("references", "name"),
    ("callers", "name"),
];

#[derive(Clone, Debug)]
pub enum Request {
    Get(String),
    /// The body of a call to `/mcp`.
    Tool(String),
    /// The arguments of a command, but for `--server`.
    Command(Vec<String>),
}

/// What the placeholders stand for.
type Values = Vec<(&'static str, String)>;

fn random_place(
    site: &Site,
    files: &[String],
    words: &Regex,
    random: &mut Rng,
) -> Result<Option<Values>> {
    let file = random.choice(files).context("the index has no files")?;
    let Ok(content) = site.json(&format!("file?path={file}&n=1500")) else { return Ok(None) };
    let mut places = Vec::new();
    for (number, line) in items(&content["lines"]).iter().enumerate() {
        let text = line
            .as_str()
            .or(line["text"].as_str())
            .filter(|text| text.is_ascii() && text.len() < 200);
        places.extend(
            text.iter()
                .flat_map(|&text| words.find_iter(text).map(move |word| (number + 1, text, word))),
        );
    }
    if places.len() < 2 {
        return Ok(None);
    }
    // Most words are in comments, so half of the places are calls, if the file has any.
    let is_call =
        |&position: &usize| places[position].1[places[position].2.end()..].starts_with('(');
    let calls = Vec::from_iter((0..places.len() - 1).filter(is_call));
    let call = random.choice(calls).filter(|_| random.bool());
    let position = call.unwrap_or_else(|| random.usize(..places.len() - 1));
    let (line, text, word) = places[position];
    let (_, next_text, next_word) = places[position + 1];
    let name = &text[word.range()];
    let project_of = |file: &str| file.split('/').nth(1).unwrap_or_default().to_owned();
    let log = site.json(&format!("log?path={file}&n=1")).unwrap_or_default();
    Ok(Some(vec![
        ("{api}", API.to_owned()),
        ("{name}", name.to_owned()),
        ("{start}", name[..4].to_owned()),
        ("{other}", next_text[next_word.range()].to_owned()),
        ("{text}", encode(text.trim().replace(['"', '\\'], " "))),
        ("{file}", file.clone()),
        ("{path}", file[1..].to_owned()),
        (
            "{stem}",
            file.rsplit('/')
                .next()
                .and_then(|name| name.split('.').next())
                .unwrap_or_default()
                .to_owned(),
        ),
        ("{project}", project_of(file)),
        ("{elsewhere}", project_of(&files[random.usize(..files.len())])),
        ("{line}", line.to_string()),
        ("{column}", (word.start() + 1).to_string()),
        ("{commit}", log["commits"][0]["id"].as_str().unwrap_or("HEAD").to_owned()),
        ("{tag}", TAG.to_owned()),
    ]))
}

/// Every kind comes equally often.
pub fn generate(site: &Site, count: usize, random: &mut Rng) -> Result<Vec<Request>> {
    let mut files = Vec::new();
    for project in items(&site.json("status")?["projects"]) {
        let name = project["name"].as_str().unwrap_or_default();
        if name != PROJECT {
            let found = site.json(&format!("find?project={}&n=200", encode(name)))?;
            let addresses =
                items(&found["files"]).iter().filter_map(|file| file["address"].as_str());
            files.extend(addresses.map(String::from));
        }
    }
    let words = Regex::new(r"\b[A-Za-z_]\w{4,}")?;
    let mut requests = Vec::new();
    while requests.len() < count {
        let Some(values) = random_place(site, &files, &words, random)? else { continue };
        let fill = |template: &str| {
            values.iter().fold(template.to_owned(), |text, (key, value)| text.replace(key, value))
        };
        let kind = requests.len() % (ADDRESSES.len() + COMMANDS.len() + TOOLS.len());
        requests.push(if let Some(address) = ADDRESSES.get(kind) {
            Request::Get(fill(address))
        } else if let Some(command) = COMMANDS.get(kind - ADDRESSES.len()) {
            Request::Command(command.split(' ').map(fill).collect())
        } else {
            let (tool, argument) = TOOLS[kind - ADDRESSES.len() - COMMANDS.len()];
            let call = json!({"name": tool, "arguments": {argument: fill("{name}")}});
            Request::Tool(
                json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
                    .to_string(),
            )
        });
    }
    Ok(requests)
}
