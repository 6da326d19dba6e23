//! Links in commit messages, from a project's patterns for bug numbers and the like.

use std::fmt::Write;

use regex_automata::PatternID;
use regex_automata::meta::Regex;
use regex_automata::util::{captures::Captures, interpolate};

use crate::{Error, LinkPattern, Project, Result};

/// A part of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    /// Never empty.
    pub text: &'a str,
    /// Where it leads: always an http or https URL.
    pub url: Option<String>,
}

/// Link patterns, ready to apply. Make one for many texts.
#[derive(Clone, Debug, Default)]
pub struct Linker(Vec<(Regex, String)>);

impl<'a> Project<'a> {
    /// Its link patterns, the strongest first.
    pub fn links(&self) -> &'a [LinkPattern] {
        &self.entry.source.links
    }

    /// What finds the links in its commit messages.
    pub fn linker(&self) -> Result<Linker> {
        Linker::new(self.links())
    }
}

impl Linker {
    /// Fails for a pattern that is no regex, and for a URL whose scheme and host are not fixed or
    /// that names a group which its pattern lacks.
    pub fn new(patterns: &[LinkPattern]) -> Result<Linker> {
        let compiled = patterns.iter().map(|link| Ok((compile(link)?, link.url.clone())));
        compiled.collect::<std::result::Result<_, _>>().map(Linker).map_err(Error::Rules)
    }

    /// The pieces that `text` consists of. Of matches that overlap the first wins, and of those
    /// that start together the earlier pattern's.
    pub fn split<'a>(&self, text: &'a str) -> Vec<Piece<'a>> {
        let mut links = Vec::new();
        for (regex, template) in &self.0 {
            for captures in regex.captures_iter(text) {
                let found = captures.get_match().filter(|found| !found.is_empty());
                links.extend(found.map(|found| (found.range(), fill(template, &captures, text))));
            }
        }
        links.sort_by_key(|(range, _)| range.start);
        let mut pieces = Vec::new();
        let mut done = 0;
        for (range, url) in links {
            if range.start >= done {
                pieces.push(Piece { text: &text[done..range.start], url: None });
                done = range.end;
                pieces.push(Piece { text: &text[range], url: Some(url) });
            }
        }
        pieces.push(Piece { text: &text[done..], url: None });
        pieces.retain(|piece| !piece.text.is_empty());
        pieces
    }
}

fn compile(LinkPattern { pattern, url }: &LinkPattern) -> std::result::Result<Regex, String> {
    let regex = Regex::new(pattern).map_err(|error| {
        let why = error.syntax_error().map_or(error.to_string(), ToString::to_string);
        let why = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("`{pattern}` is no regex: {why}")
    })?;
    let address = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    let host =
        address.and_then(|address| address.split(['/', '?', '#']).next()).unwrap_or_default();
    if host.is_empty() || host.contains(['$', '@']) || url.contains(char::is_whitespace) {
        return Err("a link's url starts with http:// or https:// and a fixed host, \
                    and has no spaces or credentials"
            .into());
    }
    let groups = regex.group_info();
    let mut is_known = true;
    interpolate::string(
        url,
        |group, _| is_known &= group < groups.group_len(PatternID::ZERO),
        |name| groups.to_index(PatternID::ZERO, name).or(Some(usize::MAX)),
        &mut String::new(),
    );
    is_known.then_some(regex).ok_or_else(|| {
        format!("`{url}` names a group that `{pattern}` lacks; before a letter, write ${{1}}")
    })
}

/// What a commit message puts into a URL is escaped, but for the slashes of `owner/name`.
fn fill(template: &str, captures: &Captures, text: &str) -> String {
    let append = |group, url: &mut String| {
        for byte in captures.get_group(group).map_or("", |span| &text[span]).bytes() {
            match byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
                true => url.push(char::from(byte)),
                false => drop(write!(url, "%{byte:02X}")),
            }
        }
    };
    let mut url = String::new();
    let named = |name: &str| captures.group_info().to_index(PatternID::ZERO, name);
    interpolate::string(template, append, named, &mut url);
    url
}
