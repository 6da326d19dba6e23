//! Links in commit messages, from a project's patterns for bug numbers and the like.

use std::fmt::Write;

use regex_automata::PatternID;
use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use regex_automata::util::interpolate;
use srcdex_api::history::MessageLink;
use srcdex_reader::{Error, Result};
use srcdex_store::LinkPattern;

/// Compiled link patterns. Reuse one for many texts.
#[derive(Clone, Debug, Default)]
pub struct Linker(Vec<LinkRule>);

#[derive(Clone, Debug)]
struct LinkRule {
    regex: Regex,
    template: String,
}

impl Linker {
    /// The links in `text`. Of matches that overlap the first wins, and of those that start
    /// together the earlier pattern's.
    pub fn find(&self, text: &str) -> Vec<MessageLink> {
        let mut links = Vec::new();
        for LinkRule { regex, template } in &self.0 {
            for captures in regex.captures_iter(text) {
                let Some(span) = captures.get_match().filter(|span| !span.is_empty()) else {
                    continue;
                };
                links.push(MessageLink {
                    range: span.range(),
                    url: fill(template, &captures, text),
                });
            }
        }
        links.sort_by_key(|link| link.range.start);
        links.dedup_by(|next, kept| next.range.start < kept.range.end);
        links
    }

    /// Fails for a pattern that is not a regex, and for a URL whose scheme and host are not fixed or
    /// that names a group which its pattern lacks.
    pub fn new(patterns: &[LinkPattern]) -> Result<Linker> {
        let rules = patterns.iter().map(|link| {
            let regex = compile(link).map_err(Error::Rules)?;
            Ok(LinkRule { regex, template: link.url.clone() })
        });
        rules.collect::<Result<_>>().map(Linker)
    }
}

/// Compiles a regex of a configuration. Its error takes one line.
pub fn compile_regex(pattern: &str) -> std::result::Result<Regex, String> {
    Regex::new(pattern).map_err(|error| {
        let reason = error.syntax_error().map_or(error.to_string(), ToString::to_string);
        let reason = reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("`{pattern}` is no regex: {reason}")
    })
}

fn compile(LinkPattern { pattern, url }: &LinkPattern) -> std::result::Result<Regex, String> {
    let regex = compile_regex(pattern)?;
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

/// Expands `template`. Captured text is percent-encoded, except for slashes, as in `owner/name`.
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
    let group_index = |name: &str| captures.group_info().to_index(PatternID::ZERO, name);
    interpolate::string(template, append, group_index, &mut url);
    url
}
