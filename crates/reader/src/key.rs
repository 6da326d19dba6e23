//! How values are written in the text that a blob's key hashes.
//!
//! Keys are stored, so a change to this text makes the next update analyse the affected files
//! again. It looks like `Debug` output, but must not use that: `Debug` may change with the compiler
//! or with a field's name.

use std::time::Duration;

use srcdex_store::MacroSetting;
use srcdex_store::segment::BlobKey;

pub(super) fn macro_rule(rule: &MacroSetting) -> String {
    let MacroSetting { pattern, kind, argument, template, container } = rule;
    format!(
        "MacroSetting {{ pattern: {}, kind: {}, argument: {argument}, template: {}, container: {} }}",
        quoted(pattern),
        quoted(kind),
        quoted(template),
        optional(container.map(|position| position.to_string())),
    )
}

pub(super) fn optional(value: Option<String>) -> String {
    value.map_or("None".into(), |value| format!("Some({value})"))
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}

/// Time limits are set in whole milliseconds.
pub(super) fn time_limit(limit: Duration) -> String {
    match (limit.as_secs(), limit.subsec_millis()) {
        (0, 0) => "0ns".into(),
        (0, millis) => format!("{millis}ms"),
        (seconds, 0) => format!("{seconds}s"),
        (seconds, millis) => format!("{seconds}.{}s", format!("{millis:03}").trim_end_matches('0')),
    }
}

pub(super) fn digest(text: &[u8]) -> String {
    let bytes = BlobKey::of(text, &[]).to_bytes().map(|byte| byte.to_string());
    format!("BlobKey([{}])", bytes.join(", "))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use srcdex_store::Rules;
    use srcdex_syntax::filecheck;

    use super::*;
    use crate::analyse::{Analyser, Document, Tools};
    use crate::rules::ProjectRules;

    /// `expected` is the hashed text after the language's code and the two common revisions.
    #[track_caller]
    fn check(path: &str, bytes: &[u8], rules: &Rules, expected: &str) {
        let tools = Tools::new(Some(Path::new("/no/ctags")));
        let rules = ProjectRules::new(rules).unwrap();
        let document = Document::read(path.as_bytes(), bytes, &rules, 1000).unwrap();
        let language = document.language;
        let revisions = format!("{} {}", language.revision(), filecheck::REVISION);
        let text = format!("{} {revisions} {expected}", language.code());
        let key = Analyser::new(&tools).key(bytes, &document, &rules);
        assert_eq!(key, BlobKey::of(bytes, text.as_bytes()));
    }

    #[test]
    fn keys_hash_the_text_that_stored_indexes_have() {
        let plain = Rules::default();
        check("a.c", b"int a;", &plain, "6");
        check("a.py", b"a = 1", &plain, &format!("5 parsed {}", srcdex_summary::REVISION));
        check("a.rb", b"a = 1", &plain, &format!("5 {} 5s", srcdex_grammars::REVISION));
        check("a.lua", b"a = 1", &plain, &format!("5 {} None 5s", srcdex_ctags::REVISION));

        let rule = MacroSetting {
            pattern: "HOOK*".into(),
            kind: "function".into(),
            argument: 1,
            template: "on_{}".into(),
            container: Some(0),
        };
        let hooks = Rules { macros: vec![rule], ..Rules::default() };
        check("a.c", b"int a;", &hooks, "6");
        let expected = r#"10 MacroSetting { pattern: "HOOK*", kind: "function", argument: 1, template: "on_{}", container: Some(0) }"#;
        check("a.c", b"HOOK(a, b)", &hooks, expected);

        let latin = Rules { encoding: Some("latin1".into()), ..Rules::default() };
        check(
            "a.c",
            b"// caf\xe9",
            &latin,
            "8 BlobKey([187, 162, 172, 35, 141, 51, 225, 194, 27, 227, 131, 49, 212, 220, 228, 112])",
        );
    }

    #[test]
    fn values_are_written_as_stored_indexes_have_them() {
        let limits = [0, 250, 1000, 1005, 1500, 60_000].map(Duration::from_millis).map(time_limit);
        assert_eq!(limits, ["0ns", "250ms", "1s", "1.005s", "1.5s", "60s"]);
        assert_eq!(optional(Some(quoted(r#"5.9 "é\"#))), r#"Some("5.9 \"é\\")"#);
    }
}
