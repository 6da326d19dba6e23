//! The keys that say how files are read.

use std::num::NonZero;

use serde::Deserialize;
use srcdex_store::{MacroSetting, Rules};
use srcdex_syntax::{Encoding, Kind, Language};
use toml::Spanned;

use super::errors::{ConfigError, Result, bail_at, unknown};
use super::table::{Table, validate_glob};

/// Arguments count from 1.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Macro {
    pattern: Spanned<String>,
    kind: Spanned<String>,
    argument: Option<NonZero<usize>>,
    name: Option<Spanned<String>>,
    container: Option<NonZero<usize>>,
}

/// Takes the keys for reading files out of `table`, and validates them.
pub fn take(table: &mut Table) -> Result<Rules> {
    let mut languages: Vec<_> = std::mem::take(&mut table.languages).into_iter().collect();
    languages.sort_by_key(|(_, language)| language.span().start);
    let time = |seconds: Spanned<f64>| match *seconds.get_ref() {
        seconds @ 0.0..=86_400.0 => Ok((seconds * 1000.0) as u64),
        _ => Err(ConfigError::new(seconds.span(), "parse_seconds must be from 0 to 86400")),
    };
    Ok(Rules {
        encoding: table.encoding.take().map(encoding).transpose()?,
        languages: languages.into_iter().map(language_override).collect::<Result<_, _>>()?,
        macros: table.macros.drain(..).map(macro_setting).collect::<Result<_, _>>()?,
        parse_milliseconds: table.parse_seconds.take().map(time).transpose()?,
    })
}

/// Windows names encodings by the numbers of their code pages, most of which are not WHATWG labels.
const CODE_PAGES: [(&str, &str); 9] = [
    ("932", "shift_jis"),
    ("936", "gbk"),
    ("949", "euc-kr"),
    ("950", "big5"),
    ("874", "windows-874"),
    ("1200", "utf-16le"),
    ("1201", "utf-16be"),
    ("54936", "gb18030"),
    ("65001", "utf-8"),
];

fn encoding(label: Spanned<String>) -> Result<String> {
    let is_readable = |encoding: &&'static Encoding| {
        encoding.is_ascii_compatible() || encoding.name().starts_with("UTF-16")
    };
    if let Some(encoding) =
        Encoding::for_label_no_replacement(label.get_ref().as_bytes()).filter(is_readable)
    {
        return Ok(encoding.name().to_owned());
    }
    let number = label.get_ref().trim_start_matches(|c: char| !c.is_ascii_digit());
    if let Some((_, name)) = CODE_PAGES.iter().find(|(code_page, _)| *code_page == number) {
        bail_at!(label.span(), "`{label}` is no encoding; did you mean `{name}`?");
    }
    Err(unknown("encoding", &label, ["gbk", "big5", "shift_jis", "euc-kr", "latin1", "utf-16le"]))
}

/// Adds `more` to `rules`, with the higher precedence.
pub fn extend(rules: &mut Rules, more: &Rules) {
    rules.languages.extend_from_slice(&more.languages);
    rules.macros.extend_from_slice(&more.macros);
    rules.encoding = more.encoding.clone().or(rules.encoding.take());
    rules.parse_milliseconds = more.parse_milliseconds.or(rules.parse_milliseconds);
}

fn language_override((glob, name): (String, Spanned<String>)) -> Result<(String, String)> {
    validate_glob(&glob, name.span())?;
    let language = Language::from_name(name.get_ref()).filter(|language| language.is_text());
    let names = Language::all().filter(|language| language.is_text()).map(Language::name);
    Ok((glob, language.ok_or_else(|| unknown("language", &name, names))?.name().to_owned()))
}

fn macro_setting(
    Macro { pattern, kind, argument, name, container }: Macro,
) -> Result<MacroSetting> {
    let fixed = pattern.get_ref().strip_suffix('*').unwrap_or(pattern.get_ref());
    if fixed.is_empty() || !fixed.chars().all(|c| c.is_alphanumeric() || "_?$".contains(c)) {
        let message = "a pattern is a macro's name, with `?` for any character and a final `*` for any ending";
        return Err(ConfigError::new(pattern.span(), message));
    }
    if let Some(name) = &name
        && (!name.get_ref().contains("{}") || name.get_ref().contains(char::is_control))
    {
        let message = "a name is one line that holds `{}`, which stands for the argument";
        return Err(ConfigError::new(name.span(), message));
    }
    let names = Kind::ALL.iter().map(|kind| kind.name());
    let kind = Kind::from_name(kind.get_ref()).ok_or_else(|| unknown("kind", &kind, names))?;
    Ok(MacroSetting {
        pattern: pattern.into_inner(),
        kind: kind.name().to_owned(),
        argument: argument.map_or(0, |argument| argument.get() - 1),
        template: name.map_or("{}".into(), Spanned::into_inner),
        container: container.map(|argument| argument.get() - 1),
    })
}
