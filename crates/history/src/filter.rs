//! Choosing commits by their message and their author.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use srcdex_api::history::LogRequest;
use srcdex_reader::{Error, Result};
use srcdex_vcs::Commit;

pub(super) struct Filter {
    grep: Option<Regex>,
    author: Option<Regex>,
}

impl Filter {
    pub fn new(request: &LogRequest) -> Result<Filter> {
        let grep = request.grep.as_deref().map(compile).transpose()?;
        Ok(Filter { grep, author: request.author.as_deref().map(compile).transpose()? })
    }

    pub fn passes(&self, Commit { message, author, .. }: &Commit) -> bool {
        let is_by = |regex: &Regex| regex.is_match(&format!("{} <{}>", author.name, author.email));
        self.grep.as_ref().is_none_or(|regex| regex.is_match(message))
            && self.author.as_ref().is_none_or(is_by)
    }
}

/// Matches `source` as it stands, as in `dependabot[bot]`, and also as a regex if it is one.
fn compile(source: &str) -> Result<Regex> {
    let mut letters = source.chars().zip(" ".chars().chain(source.chars()));
    let is_case_sensitive = letters.any(|(letter, before)| letter.is_uppercase() && before != '\\');
    let syntax = syntax::Config::new().multi_line(true).case_insensitive(!is_case_sensitive);
    let mut patterns = vec![regex_syntax::escape(source)];
    patterns.extend(syntax::parse_with(source, &syntax).is_ok().then(|| source.to_owned()));
    let regex = Regex::builder().syntax(syntax).build_many(&patterns);
    regex.map_err(|error| Error::Query(error.to_string()))
}
