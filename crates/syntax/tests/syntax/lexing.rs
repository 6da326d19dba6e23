//! What the table-driven lexer takes for code: a fixture for each language.

use srcdex_syntax::words::{self, TokenKind};
use srcdex_syntax::{Language, RegionKind};

use crate::analyse;

pub(crate) fn named(name: &str) -> Language {
    Language::from_name(name).unwrap_or_else(|| panic!("no language is named {name}"))
}

/// Checks every reference, with each kind of line break.
#[track_caller]
fn check(language: &str, source: &str, expected: &str) {
    let language = named(language);
    for line_break in ["\n", "\r\n", "\r"] {
        let source = source.replace('\n', line_break);
        let text = source.as_bytes();
        let regions = analyse(language, text).regions;
        let references: Vec<_> = words::tokens(text)
            .filter(|token| token.kind == TokenKind::Word)
            .filter(|word| !regions.iter().any(|region| region.span.range().contains(&word.start)))
            .filter(|word| language.is_reference(text, word.range()))
            .map(|word| &source[word.range()])
            .collect();
        assert_eq!(references.join(" "), expected, "in {source:?}");
    }
}

#[test]
fn regions_have_their_kinds_and_delimiters() {
    let source = "x = rb'a' # b\nf\"c{d}e\"";
    let regions = analyse(named("python"), source.as_bytes()).regions;
    let found: Vec<_> = regions.iter().map(|r| (r.kind, &source[r.span.range()])).collect();
    let (string, comment) = (RegionKind::String, RegionKind::Comment);
    assert_eq!(found, [(string, "rb'a'"), (comment, "# b"), (string, "f\"c{"), (string, "}e\"")]);
}

#[test]
fn rust() {
    check("rust", "fn f<'a>(x: &'a T) { g('\"', b'\\'', 'é', '\\u{41}') } // no", "f a x a T g");
    check("rust", "/* no /* no */ no */ a(r#\"no \" no\"#, br\"\\\", \"no\nno\", r#b)", "a r b");
}

#[test]
fn go_java_and_kotlin() {
    check("go", "func a() { b(`no\n\\`, '\"', \"no\\\"\") } /* no */", "a b");
    check("java", "class A { B c = \"\"\"\nno \" no\"\"\"; long d = 1L; }", "A B c d");
    check("kotlin", "val a = \"no $b ${c(\"no\")} no\" + \"\"\"no\\\"\"\"\" + d", "a b c d");
    check("kotlin", "fun `it's`() = a", "it s a");
}

#[test]
fn python() {
    check("python", "def a(): # no\n  '''no\n' no'''\n  return b(r'\\'no', c)", "a b c");
    check(
        "python",
        "f'{a:#x} {{no}} {b!r} {c[1:d]:{e}} {f(\"no\")}' if g else'no'",
        "a b c d e f g",
    );
    check("python", "a = 'never closed\nb = f'{c\nd", "a b c d");
}

#[test]
fn javascript() {
    check("javascript", "const q = /[\"]/;\nfunction tidy() {}\ntidy();\n", "q tidy tidy");
    check("javascript", "a = b / c / d; e = (f) / g / h; i++ / j / k", "a b c d e f g h i j k");
    check("javascript", "return /* no */ /no[/]'/g.a(`no ${b({ c: `${d}` })} no`)", "a b c d");
    check("tsx", "<a b={c} /><d>it's {e}</d>", "a b c d it s e d");
    check("typescript", "interface A { b: string } c! / d / e", "A b c d e");
}

#[test]
fn csharp() {
    check(
        "csharp",
        "#region it's\na(@\"no\"\"\\\", $\"{b:no} {{no}}\", \"\"\"no\"no\"\"\", c);",
        "a b c",
    );
}

#[test]
fn ruby() {
    check("ruby", "a \"no #{b} no\", %w[no [no]], /no#{c}'/ # no\nd % e", "a b c d e");
    check("ruby", "a(<<~X, <<'Y', b)\n it's #{c}\n X\n#{no}\nY\nd << e\ne\n", "a b c d e e");
    check("ruby", "=begin\nno\n=end\na $', ?\", b\n__END__\nno", "a b");
}

#[test]
fn php() {
    check("php", "<p>it's<?php a(\"no $b {$c->d}\"); // no ?>no<?= $e ?>no", "a b c d e");
    check("php", "<?php #[A]\n$b = <<<X\n it's $c\n X;\n$d;", "A b c d");
}
