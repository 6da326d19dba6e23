//! The configuration file: TOML that says how a project's files are read.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use srcdex_engine::{MacroSetting, Rules};
use srcdex_syntax::{Encoding, Kind, Language};
use toml::Spanned;

/// A project's own configuration has this name, at its root.
pub const FILE_NAME: &str = "srcdex.toml";
const KEYS: [&str; 9] = [
    "languages",
    "macros",
    "parse_seconds",
    "encoding",
    "pattern",
    "kind",
    "argument",
    "name",
    "container",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Configuration {
    #[serde(default)]
    languages: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    macros: Vec<Macro>,
    encoding: Option<Spanned<String>>,
    parse_seconds: Option<Spanned<f64>>,
}

/// Arguments count from 1.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Macro {
    pattern: Spanned<String>,
    kind: Spanned<String>,
    argument: Option<NonZero<usize>>,
    name: Option<Spanned<String>>,
    container: Option<NonZero<usize>>,
}

/// Where in the text something is wrong, and what.
type Fault = (Range<usize>, String);

pub fn read(path: &Path) -> Result<Rules> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let decoded =
        srcdex_syntax::decode(&bytes).with_context(|| format!("{} is not text", path.display()))?;
    let text = String::from_utf8_lossy(&decoded.text);
    parse(&text).map_err(|(place, message)| {
        let line = 1 + text.bytes().take(place.start).filter(|&byte| byte == b'\n').count();
        anyhow!("{}:{line}: {message}", path.display())
    })
}

fn parse(text: &str) -> Result<Rules, Fault> {
    let configuration: Configuration =
        toml::from_str(text).map_err(|error| explain(&error, text))?;
    let mut languages: Vec<_> = configuration.languages.into_iter().collect();
    languages.sort_by_key(|(_, language)| language.span().start);
    let time = |seconds: Spanned<f64>| match *seconds.get_ref() {
        seconds @ 0.0..=86_400.0 => Ok((seconds * 1000.0) as u64),
        _ => Err((seconds.span(), "parse_seconds must be from 0 to 86400".into())),
    };
    let encoding = |name: Spanned<String>| {
        let known = Encoding::for_label_no_replacement(name.get_ref().as_bytes())
            .filter(|encoding| encoding.is_ascii_compatible());
        known.map(|encoding| encoding.name().to_owned()).ok_or_else(|| {
            unknown("encoding", &name, ["gbk", "big5", "shift_jis", "euc-kr", "latin1"])
        })
    };
    Ok(Rules {
        encoding: configuration.encoding.map(encoding).transpose()?,
        languages: languages.into_iter().map(language_override).collect::<Result<_, _>>()?,
        macros: configuration.macros.into_iter().map(macro_setting).collect::<Result<_, _>>()?,
        parse_milliseconds: configuration.parse_seconds.map(time).transpose()?,
    })
}

/// The parser's complaint, with what usually mends it.
fn explain(error: &toml::de::Error, text: &str) -> Fault {
    let (place, message) = (error.span().unwrap_or_default(), error.message());
    let advice = match message {
        _ if message.starts_with("unknown field") => {
            suggestion(text.get(place.clone()).unwrap_or(""), KEYS)
        }
        _ if message.ends_with("expected a sequence") => {
            "; write [[macros]] above each rule".into()
        }
        _ if message.ends_with("expected a string") => {
            "; put it in quotes, and settings above the first [table]".into()
        }
        _ if message.contains("unquoted key") => "; put a glob in quotes".into(),
        _ => String::new(),
    };
    (
        place,
        message.replace("f64", "a number").replace("a nonzero usize", "a whole number from 1")
            + &advice,
    )
}

fn language_override((glob, name): (String, Spanned<String>)) -> Result<(String, String), Fault> {
    globset::Glob::new(&glob)
        .map_err(|error| (name.span(), format!("`{glob}` is no glob: {}", error.kind())))?;
    let language = Language::from_name(name.get_ref()).filter(|language| language.is_text());
    let known = Language::all().filter(|language| language.is_text()).map(Language::name);
    Ok((glob, language.ok_or_else(|| unknown("language", &name, known))?.name().to_owned()))
}

fn macro_setting(
    Macro { pattern, kind, argument, name, container }: Macro,
) -> Result<MacroSetting, Fault> {
    let fixed = pattern.get_ref().strip_suffix('*').unwrap_or(pattern.get_ref());
    if fixed.is_empty() || !fixed.chars().all(|c| c.is_alphanumeric() || "_?$".contains(c)) {
        return Err((pattern.span(), "a pattern is a macro's name, with `?` for any character and a final `*` for any ending".into()));
    }
    if let Some(name) = name
        .as_ref()
        .filter(|name| !name.get_ref().contains("{}") || name.get_ref().contains(char::is_control))
    {
        return Err((
            name.span(),
            "a name is one line that holds `{}`, which stands for the argument".into(),
        ));
    }
    let known = Kind::ALL.iter().map(|kind| kind.name());
    Ok(MacroSetting {
        pattern: pattern.into_inner(),
        kind: Kind::from_name(kind.get_ref())
            .ok_or_else(|| unknown("kind", &kind, known))?
            .name()
            .to_owned(),
        argument: argument.map_or(0, |argument| argument.get() - 1),
        template: name.map_or("{}".into(), Spanned::into_inner),
        container: container.map(|argument| argument.get() - 1),
    })
}

fn unknown(
    noun: &str,
    name: &Spanned<String>,
    known: impl IntoIterator<Item = &'static str>,
) -> Fault {
    (name.span(), format!("`{}` is no {noun}{}", name.get_ref(), suggestion(name.get_ref(), known)))
}

fn suggestion(typed: &str, known: impl IntoIterator<Item = &'static str>) -> String {
    let distances = known.into_iter().map(|name| (strsim::damerau_levenshtein(typed, name), name));
    let nearest = distances.filter(|(distance, _)| (1..=3).contains(distance)).min();
    nearest.map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}
