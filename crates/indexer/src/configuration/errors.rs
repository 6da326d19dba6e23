//! Errors in a configuration file, with advice on how to fix them.

use std::ops::Range;

use toml::Spanned;

pub type Result<T, E = ConfigError> = std::result::Result<T, E>;

/// Like `anyhow::bail!`, for an error at a span.
macro_rules! bail_at {
    ($span:expr, $($message:tt)+) => {
        return Err($crate::configuration::errors::ConfigError::new($span, format!($($message)+)))
    };
}
pub(super) use bail_at;

pub struct ConfigError {
    /// In bytes of the file's text.
    pub span: Range<usize>,
    pub message: String,
}

impl ConfigError {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> ConfigError {
        ConfigError { span, message: message.into() }
    }
}

/// The TOML parser's error, with the usual fix appended.
pub fn explain(error: &toml::de::Error, text: &str) -> ConfigError {
    let span = error.span().unwrap_or_default();
    let message = error.message();
    if let Some((problem, expected)) = message.split_once(", expected ")
        && let Some(key) = problem.strip_prefix("unknown field ")
    {
        let keys = || expected.split('`').skip(1).step_by(2);
        let mut advice = suggestion(key.trim_matches('`'), keys());
        if advice.is_empty() {
            advice = format!("; the keys are {}", keys().collect::<Vec<_>>().join(", "));
        }
        return ConfigError::new(span, format!("{problem}{advice}"));
    }
    let line = text.get(..span.start).and_then(|before| before.rsplit('\n').next());
    let line = text.get(span.start - line.map_or(0, str::len)..).unwrap_or_default().trim_start();
    let first = text.get(span.start..).and_then(|after| after.chars().next());
    let advice = match message {
        // Text that is pasted from a page or a word processor may hold look-alike characters.
        _ if first.is_some_and(|first| first.is_whitespace() && !first.is_ascii()) => {
            "; replace the no-break or wide space with a plain one".into()
        }
        _ if first.is_some_and(|first| "“”‘’".contains(first)) => {
            "; replace the curly quotes with straight ones".into()
        }
        _ if message.ends_with("expected a sequence") => match line.strip_prefix('[') {
            Some(header) => {
                let name = header.split(']').next().unwrap_or_default();
                format!("; write [[{name}]] above each one")
            }
            None => "; write a list, in [ and ]".into(),
        },
        _ if message.ends_with("expected a string") => {
            "; put it in quotes, and settings above the first [table]".into()
        }
        _ if message.contains("unquoted key") => "; put a glob in quotes".into(),
        _ if message.contains("escape") || message.contains("unicode") => {
            "; put a regex or a path with backslashes in 'single quotes'".into()
        }
        _ => String::new(),
    };
    let message = message.replace("f64", "a number");
    ConfigError::new(span, message.replace("a nonzero usize", "a whole number from 1") + &advice)
}

/// The error for a `name` that is none of `candidates`.
pub fn unknown<'a>(
    noun: &str,
    name: &Spanned<String>,
    candidates: impl IntoIterator<Item = &'a str>,
) -> ConfigError {
    let advice = suggestion(name.get_ref(), candidates);
    ConfigError::new(name.span(), format!("`{name}` is no {noun}{advice}"))
}

/// A notice for each of `names` that is none of `projects`. `owner` says what has the names.
pub fn unknown_projects<'a>(
    owner: &str,
    names: impl Iterator<Item = &'a String>,
    projects: &[&str],
) -> Vec<String> {
    let notice = |name: &String| {
        let advice = suggestion(name, projects.iter().copied());
        format!("{owner} names `{name}`, which is no project{advice}")
    };
    names.filter(|name| !projects.contains(&name.as_str())).map(notice).collect()
}

/// A "did you mean" suffix with the closest of `candidates`. Empty if none is close.
pub fn suggestion<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let distance =
        |name: &str| strsim::damerau_levenshtein(&typed.to_lowercase(), &name.to_lowercase());
    let distances =
        candidates.into_iter().filter(|name| *name != typed).map(|name| (distance(name), name));
    let nearest = distances.filter(|(distance, _)| *distance <= 3).min();
    nearest.map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}
