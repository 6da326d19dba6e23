//! What the table-driven lexer takes for code: a fixture for each language.

use srcdex_syntax::RegionKind;
use srcdex_syntax::words::{self, TokenKind};

use crate::{analyse, language};

/// Checks every reference, with each kind of line break.
#[track_caller]
fn check(name: &str, source: &str, expected: &str) {
    let language = language(name);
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
    let regions = analyse(language("python"), source.as_bytes()).regions;
    let actual: Vec<_> =
        regions.iter().map(|region| (region.kind, &source[region.span.range()])).collect();
    let string = RegionKind::String;
    let comment = RegionKind::Comment;
    assert_eq!(actual, [(string, "rb'a'"), (comment, "# b"), (string, "f\"c{"), (string, "}e\"")]);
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

#[test]
fn make_cmake_and_kconfig() {
    check("make", "a: # no \\\nno\n\techo \"x #b $(C)\" it's\nD = \\#e", "a echo x b C it s D e");
    check("cmake", "#[=[ no ]] no ]=] if(a \"no ${B} \\\"\" [[no\n]] c\\#d) # no", "a B c d");
    check("kconfig", "config A\n\tbool \"no\"\n\thelp\n\t  It's no.\n\n\t  No.\n\tselect B", "A B");
    check("kconfig", "config A\n\t---help---\n\nconfig B # no", "A B");
}

#[test]
fn other_build_files() {
    check("devicetree", "#include <no.h>\n/ { #a-cells = <&b C>, \"no\"; }; // no", "a cells b C");
    check("ldscript", "SECTIONS { .a : { b/*.o(.c) } /* no */ }", "a b o c");
    check("starlark", "a(b = r'no', c = \"\"\"no\n\"\"\") # no", "a b c");
    check("soong", "a { b: \"no\", c: true } // no", "a b c");
    check("protobuf", "repeated A b = 1 [c = 'no']; /* no */", "A b c");
}

#[test]
fn shell() {
    check(
        "shell",
        "a \"no $B ${C:-no} $(d \"$E\" ')') \\$no\" '$no\\' $# ${#F} # no",
        "a B C d E F",
    );
    check("shell", "a <<X | b\nit's $C `d`\nX\ne <<-'Y'\n$no\n\tY\nf <<< g\ng", "a b C d e f g g");
    check("shell", "a $((b << c))\nd\nc\ne \\' $'\\'' f", "a b c d c e f");
}

#[test]
fn perl() {
    check(
        "perl",
        "my $a = qq{no {$b}} . q(no $no); $#c; s/'/no/g; $d{s} // $e / 2 / $f;",
        "a b c d s e f",
    );
    check(
        "perl",
        "a <<\"X\";\nit's $b\nX\n\n=head1 no\n\n=cut\ny => 1; tr[a]\n[b]; -s $c",
        "a b y s c",
    );
    check("perl", "a(<<'  X');\nit's\n  X\nm$'$; *b = *\"; $c", "a b c");
    check("perl", "split /'/, $a; m#'#; $b\n__END__\nno", "split a b");
}

#[test]
fn other_scripts() {
    check("lua", "--[==[ no ]] \n]==] a([[no\n]], b[c[1]], 'no') -- no", "a b c");
    check("r", "a.b <- function(`c'`) r\"(no\")\" # no", "a b c");
    check("tcl", "# no\nproc a {} { b #c \"no $d [e]\" \\\" } ;# no", "a b c d e");
    check(
        "powershell",
        "<# no #> FUNCTION A { \"`\" $b $(c)\" 'no''' @'\nit's\n'@ } # no",
        "A b c",
    );
    check("vb", "Dim a = \"no\\\" & b ' no\nREM no\nEND", "a b");
    check("awk", "/\"/ { a = b / c / \"no\" } # no", "a b c");
    check("script", "#!/bin/no\nit's a # no", "it s a");
    check("sql", "SELECT a, 'no''\\', \"b'\" from c -- no", "a b c");
    check("plsql", "LOOP a := q'[it's]' || b; /* no */", "a b");
}

#[test]
fn lisps() {
    check("lisp", "(DEFUN a (#\\\" 'b) \"no\n\" #| #| no |# no |# c) ; no", "a b c");
    check("elisp", "(defun a (?\" ?\\; b) \"no\") ; no", "a b");
    check("scheme", "(define (a #\\; b) \"no\")", "a b");
    check("clojure", "(defn a [\\\" b] #\"no\") ; no", "a b");
}

#[test]
fn functional_languages() {
    check("erlang", "a($\", $\\\", $%, 'b%', \"no\") -> c. % no", "a b c");
    check("haskell", "a' x'' '\"' = b --> c {- {- no -} no -} \"no\" -- no", "a x b c");
    check("ocaml", "let a (b : 'c) = '\"' (* (* no *) no *) {x|no|}|x} { d }", "a b c d");
}

#[test]
fn compiled_languages() {
    check("scala", "val a = s\"no $b ${c} $$no\" + \"$no\" + 'd + '\"' /* no */", "a b c d");
    check("swift", "let a = \"no \\(b(\"no\")) no\" + #\"no\"no\\\"# + c", "a b c");
    check("ada", "BEGIN A'First; B'('\"'); C (''', \"no\"\"\\\", D); -- no", "A First B C D");
    check("pascal", "Begin a('no''\\') { no } (* no *) b // no", "a b");
    check("eiffel", "class A b (\"%\"no\", \"[\", '%'', \"[\n\"no\n]\") c -- no", "A b c");
    check("verilog", "module a; assign b = 8'hff + logic; // no", "a b logic");
    check("systemverilog", "logic a = int'(b) + 'x; /* no */", "a b");
}

#[test]
fn fixed_and_free_forms() {
    check("fortran", "C it's no\n      CALL A('no''', B, ! no\n     !  C)\n* no", "A B C");
    check("fortran", "program a\ncall b(\"no\") ! no\nc = d\nend", "a b c d");
    check("fortran", &format!("{:72}NONO0010", "      A = B"), "A B");
    check("cobol", "NO0010 MOVE 'no' TO A-B.\nNO0020*it's no\n       CALL C. *> no", "A B C");
    check("cobol", "PERFORM A.\nB. *> no\nDISPLAY C.", "A B C");
}

#[test]
fn data_and_markup() {
    check("json", "{\"no\": [true, \"\\\"\", NaN]}", "NaN");
    check("yaml", "a: it's b#c # no\nd: ['no''', \"no\", true]", "a it s b c d");
    check("hcl", "a = \"no ${b} $${no}\" # no", "a b");
    check("terraform", "a = <<-X\n no ${b}\n X\nc = null", "a b c");
    check("xml", "<a b=\"c\">d<!-- e --></a>", "");
    check("troff", ".\\\" no\n.TH a \\\" no", "TH a");
    check("mandoc", ".\\\" no\n.Dd a", "Dd a");
    check("uuencode", "begin 644 a\nM86)C", "");
    check("conf", "it's = a#b # no", "it s a b");
    check("rpmspec", "# no\nName: a", "Name a");
}

#[test]
fn names_may_be_joined_or_in_any_case() {
    assert_eq!(language("lisp").joined_name(b"(make-list 1)", 1..5), Some(1..10));
    assert_eq!(language("make").joined_name(b"obj-y += a.o", 0..3), Some(0..5));
    assert!(language("fortran").ignores_case() && !language("cmake").ignores_case());
}
