//! Universal Ctags' definitions.

use std::collections::HashMap;
use std::process::Command;

use anyhow::{Context, Result};
use itertools::Itertools;
use srcdex_syntax::{DefinitionSource, Language};

use super::groups::Group;
use super::source::{Source, Tag};
use crate::process::{measure, require};

/// Line, kind, type, file and name. The name is last because it may hold a tab.
const FORMAT: &str = "--_xformat=%n\t%K\t%{typeref}\t%F\t%N";

/// How ctags starts the names that it makes up.
const ANONYMOUS: &[&str] =
    &["__anon", "anonFunc", "AnonymousFunction", "AnonymousClass", "<lambda>"];

const C_FAMILY: &[(Language, &str)] = &[
    (Language::C, "C"),
    (Language::CPP, "C++"),
    (Language::CUDA, "CUDA"),
    (Language::HIP, "C++"),
    (Language::OPENCL, "C"),
    (Language::OBJC, "ObjectiveC"),
    (Language::OBJCPP, "ObjectiveC"),
];

pub struct Ctags {
    parsers: HashMap<Language, String>,
}

impl Ctags {
    /// Pairs each language whose definitions srcdex finds itself with the parser of its name.
    pub fn find() -> Result<Ctags> {
        require("ctags", "install Universal Ctags")?;
        let listed = measure(command().arg("--list-languages"), &[0])?.text();
        let enabled = listed.lines().filter(|name| !name.contains("[disabled]"));
        let same_name = enabled.filter_map(|name| Some((Language::from_name(name)?, name)));
        let other_name = [("csharp", "C#"), ("tsx", "TypeScript")]
            .into_iter()
            .filter_map(|(ours, theirs)| Some((Language::from_name(ours)?, theirs)));
        let parsers = same_name
            .chain(other_name)
            .chain(C_FAMILY.iter().copied())
            .filter(|(language, _)| {
                !matches!(language.definition_source(), DefinitionSource::Ctags(_))
            })
            .map(|(language, name)| (language, name.to_owned()));
        Ok(Ctags { parsers: parsers.collect() })
    }

    pub fn parser_for(&self, language: Language) -> Option<&str> {
        self.parsers.get(&language).map(String::as_str)
    }

    /// The tags of each of `sources`, which are of one language.
    pub fn tags(&self, sources: &[Source]) -> Result<Vec<Vec<Tag>>> {
        let Some(language) = sources.first().map(|source| source.language) else {
            return Ok(Vec::new());
        };
        let parser = self.parser_for(language).context("ctags has no such parser")?;
        // Absolute, so that no path reads as an option.
        let paths = sources.iter().map(|source| std::path::absolute(&source.path));
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let mut command = command();
        command.arg(format!("--language-force={parser}")).arg(format!("--kinds-{parser}=*"));
        if matches!(parser, "C" | "C++" | "CUDA") {
            // Or it would list the parameters of prototypes, which define nothing.
            command.arg(format!("--kinds-{parser}=-{{prototype}}"));
        }
        command.args(["--extras=-{subparser}", "--sort=no", "-x", FORMAT]).args(&paths);
        let output = measure(&mut command, &[0])?.text();
        let mut by_path = output.lines().filter_map(|line| parse(language, line)).into_group_map();
        let tags = paths.iter().map(|path| by_path.remove(&*path.to_string_lossy()));
        Ok(tags.map(Option::unwrap_or_default).collect())
    }
}

fn command() -> Command {
    let mut command = Command::new("ctags");
    command.args(["--quiet", "--options=NONE"]);
    command
}

/// The file and tag of one line of output, unless it is anonymous or only a declaration.
fn parse(language: Language, line: &str) -> Option<(&str, Tag)> {
    let [line, kind, type_name, path, name] = line.splitn(5, '\t').collect_array()?;
    if ANONYMOUS.iter().any(|start| name.starts_with(start)) || kind == "externvar" {
        return None;
    }
    // In `int IList.Count`, ctags keeps the interface as part of the name.
    let is_qualified = language.name() == "csharp" && kind != "namespace";
    let name = if is_qualified { name.rsplit('.').next()? } else { name };
    let is_macro_use = kind == "function"
        && C_FAMILY.iter().any(|(member, _)| *member == language)
        && matches!(type_name, "" | "-")
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    let group = if is_macro_use { Some(Group::MacroUses) } else { Group::of(language, kind) };
    Some((path, Tag::new(line.parse().ok()?, name, kind, group)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_tags_into_groups() {
        let group = |line| parse(Language::CPP, line).map(|(_, tag)| tag.group);
        assert_eq!(group("3\tfunction\t-\ta.cc\tTEST_F"), Some(Some(Group::MacroUses)));
        assert_eq!(group("3\tfunction\ttypename:int\ta.cc\tCRC32"), Some(Some(Group::Functions)));
        assert_eq!(group("3\tnamespace\t-\ta.cc\tgeo"), Some(None));
        assert_eq!(group("3\tstruct\t-\ta.cc\t__anon1f"), None);
        assert_eq!(group("3\texternvar\ttypename:int\ta.cc\tf"), None);
    }
}
