//! `search` for what people really type, and what it says when nothing matches.

use crate::Tree;

const CODE: &str = "\
if (!dictIsRehashing(d))\treturn;
p = zmalloc(sizeof(*d));
if err != nil {
// FIXME soon
curl http://localhost:8080/
name: str
CFLAGS += -Wall -DHAVE_LID
def f(*args, **kwargs):
@app.route(\"/\")
type: string
x = a / b / c
/* a comment */
return -x
puts(\"\\nWarning: low\\tfuel\");
DO NOT EDIT
(a || b) && !c
flags = O_RDONLY|O_CREAT;
path:to thing(
}
→
";

#[test]
fn every_pasted_line_finds_itself_alone() {
    let decoy =
        "d sizeof zmalloc p if err nil name str x a b c return comment type string DO EDIT\n";
    let tree = Tree::indexed(&[("code.txt", CODE), ("decoy.txt", decoy)]);
    for (line, text) in (1..).zip(CODE.lines()) {
        assert_eq!(tree.hits(text), format!("code.txt:{line}"), "{text}");
        let respaced = format!("  {}  file:*.txt", text.replace(['\t', ' '], "  "));
        assert!(
            text.starts_with("path:") || tree.hits(&respaced) == format!("code.txt:{line}"),
            "{text}"
        );
    }
    tree.check(&[
        ("if err != nil {\n    // FIXME", "code.txt:3 code.txt:4"),
        ("if err != nil { // FIXME", "code.txt:3 code.txt:4"),
        ("-Wall", "code.txt:7"),
        (r#"text:"@app.route("/")""#, "code.txt:9"),
        ("zmalloc(sizeof(*e))", ""),
        ("'FIXME soon'", "code.txt:4"),
        ("zmalloc( OR puts(", "code.txt:2 code.txt:14"),
    ]);
    tree.run(&["search", "err != nil"]).says("read as code, ignoring case; --as query");
}

#[test]
fn a_text_that_is_no_code_here_is_a_query() {
    let tree =
        Tree::indexed(&[("a", "tea\n"), ("b", "tea cup\n"), ("c", "ls -l\n"), ("d", "ls\n")]);
    tree.check(&[("tea -cup", "a:1"), ("ls -l", "c:1"), ("defs: none", "")]);
    assert_eq!(tree.out(&["search", "-l", "--as", "query", "ls -l"]), "d\n");
    tree.run(&["search", "--as", "regex", "tea("]).fails_with("invalid regex");
    tree.run(&["search", "tea lang:nonesuch"]).fails_with("unknown language");
    tree.run(&["search", "/tea(/"]).fails_with("invalid regex");
}

#[test]
fn regexes_are_written_as_on_github() {
    let tree =
        Tree::indexed(&[("a.c", "dictAdd(d);\ndictFind (d);\n// XXX\n"), ("b.py", "dictRawAdd\n")]);
    tree.check(&[
        (r"/dict(Add|Find)\(/", "a.c:1"),
        ("FIXME|XXX", "a.c:3"),
        ("dict.*Add", "a.c:1 b.py:1"),
        ("dict.*Add lang:python", "b.py:1"),
        (r"/Find \(/ -absent", "a.c:2"),
        ("full:/dict[a-z]{3}/", "a.c:1"),
        ("/dict@&~(@add)/", "a.c:2"),
        (r"/DICTADD\(/i", "a.c:1"),
        (r"dictFind\|XXX", "a.c:2 a.c:3"),
    ]);
}

#[test]
fn filters_apply_to_the_whole_query() {
    let files = [
        ("a.c", "wren\n"),
        ("b.c", "other\n"),
        ("c.py", "finch\n"),
        ("d.tsx", "wren\n"),
        ("e.go", "wren\n"),
    ];
    Tree::indexed(&files).check(&[
        ("wren OR finch lang:c", "a.c:1"),
        ("language:python wren OR finch", "c.py:1"),
        ("wren lang:c OR lang:TypeScript", "a.c:1 d.tsx:1"),
    ]);
}

#[test]
fn case_applies_to_words_and_names() {
    let tree =
        Tree::indexed(&[("a.c", "int FAULT;\nint fault;\nvoid activeExpireCycle(void) {}\n")]);
    tree.check(&[
        ("FAULT case:yes", "a.c:1"),
        ("\"int FAULT\" case:yes", "a.c:1"),
        ("FAU* case:yes", "a.c:1"),
        ("Fault case:yes", ""),
        ("defs:*expire*cycle* case:no", "a.c:3"),
        ("refs:Fault case:no", "a.c:1 a.c:2"),
    ]);
}

#[test]
fn numbers_and_versions_are_one_term() {
    let text =
        "0x4a700000\n0 0xff\n0xdead0000UL\n10.20.30.254\n10.20.31.7\nlib v1.2.3\n1.5f 11.5\n";
    Tree::indexed(&[("a.c", text)]).check(&[
        ("0X4A700000", "a.c:1"),
        ("4a700000", "a.c:1"),
        ("0x4a7*", "a.c:1"),
        ("0x4a7", ""),
        ("0xdead0000", "a.c:3"),
        ("\"10.20.30\"", "a.c:4"),
        ("20.31", "a.c:5"),
        ("10.20.*", "a.c:4 a.c:5"),
        ("1.2.3", "a.c:6"),
        ("v1.2 lib", "a.c:6"),
        ("1.5", "a.c:7"),
    ]);
}

#[test]
fn words_are_found_after_escapes_and_flags() {
    let tree = Tree::indexed(&[
        ("Makefile", "CFLAGS += -DHAVE_LID\n"),
        (
            "a.c",
            "#ifdef HAVE_LID\nchar *s = \"\\nWarning: low\\tfuel\";\nchar *t = \"C:\\\\table\";\n",
        ),
        ("b.sh", "printf \"\\033[31mFailed\\n\"\n"),
    ]);
    tree.check(&[
        ("HAVE_LID", "Makefile:1 a.c:1"),
        ("DHAVE_LID", "Makefile:1"),
        ("warning in:string", "a.c:2"),
        ("\"Warning: low fuel\"", "a.c:2"),
        ("failed", "b.sh:1"),
        ("able", ""),
    ]);
}

#[test]
fn a_phrase_crosses_into_a_chunk_that_opens_with_an_escape() {
    let first_chunk = format!("{} \"low \"\n", "x".repeat(4200));
    let text = format!("{first_chunk}\"\\tfuel\"\n{}\n", "y ".repeat(2000));
    Tree::indexed(&[("a.txt", text)]).check(&[("\"low fuel\"", "a.txt:1 a.txt:2")]);
}

#[test]
fn accents_match_however_they_are_encoded() {
    let tree = Tree::indexed(&[
        ("re\u{301}sume\u{301}.txt", "cafe\u{301} open\ncafe\n"),
        ("b.py", "def gro\u{308}sse(): pass\n"),
        ("c.txt", "café open\n"),
        (
            "k.txt",
            "설정을 읽는다\nbuffer를 비운다\n\u{1109}\u{1165}\u{11af}\u{110c}\u{1165}\u{11bc}\n",
        ),
    ]);
    let both = "c.txt:1 re\u{301}sume\u{301}.txt:1";
    tree.check(&[
        ("café", both),
        ("cafe\u{301}", both),
        ("\"café open\"", both),
        ("text:café", both),
        ("grösse", "b.py:1"),
        ("grösse():", "b.py:1"),
        ("open path:résumé", "re\u{301}sume\u{301}.txt:1"),
        ("open file:résumé.*", "re\u{301}sume\u{301}.txt:1"),
        ("설정", "k.txt:1 k.txt:3"),
        ("buffer", "k.txt:2"),
    ]);
}

#[test]
fn paths_are_written_as_people_write_them() {
    let paths = [
        "app/[id]/page.tsx",
        "app/i/page.tsx",
        "app/(auth)/[[...in]]/page.tsx",
        "net/core/a.c",
        "core/x/net/b.h",
    ];
    Tree::indexed(&paths.map(|path| (path, "moth\n"))).check(&[
        ("moth file:app/[id]/page.tsx", "app/[id]/page.tsx:1"),
        ("moth path:app/[id]/page.tsx", "app/[id]/page.tsx:1"),
        ("moth file:\"app/(auth)/[[...in]]/*\"", "app/(auth)/[[...in]]/page.tsx:1"),
        ("moth file:*.[ch]", "core/x/net/b.h:1 net/core/a.c:1"),
        ("moth path:*.c", "net/core/a.c:1"),
        ("moth path:/net/core/", "net/core/a.c:1"),
        ("moth path:net/core", "net/core/a.c:1"),
        ("moth file:/proj/net/", "net/core/a.c:1"),
        ("moth file:net/core", "net/core/a.c:1"),
        (r"moth path:net\core\a.c", "net/core/a.c:1"),
        (r"moth path:/^core\/.*\.h$/", "core/x/net/b.h:1"),
        ("moth file:./net/", "net/core/a.c:1"),
    ]);
    // A folder that is named like its project goes first.
    Tree::indexed(&[("proj/a.c", "moth\n"), ("b.c", "moth\n")])
        .check(&[("moth file:/proj/", "proj/a.c:1"), ("moth file:/proj/proj/", "proj/a.c:1")]);
}

#[test]
fn an_empty_result_names_its_cause() {
    let tree = Tree::indexed(&[
        ("a.c", "void activeExpireCycle(void) { wren(); }\n"),
        ("b.py", "finch = 1\n"),
    ]);
    for (query, cause) in [
        ("wren AND heron", "no file has the word `heron`\n"),
        ("expire", "no file has the word `expire`; 1 file matches with `text:\"expire\"`"),
        ("defs:*expire*cycle*", "1 file matches with `case:no`"),
        ("defs:wren", "nothing matches `defs:wren`; 1 file matches with `full:wren`"),
        ("wren project:nope", "no project is called `nope`"),
        ("a.c:12", "1 file matches with `file:a.c`"),
        ("finch()", "1 file matches with `full:finch`"),
        ("wren lnag:c", "no field is called `lnag`"),
        ("wren lang:go", "no file is in the language go"),
        ("wren file:*.h", "no path matches `file:*.h`"),
        ("wren lang:python", "1 file matches without `lang:python`"),
        ("wren in:comment", "1 file matches without `in:comment`"),
        ("wren AND finch", "no file has them all"),
        ("defs:wren OR (", "it was not read as a query"),
    ] {
        let run = tree.run(&["search", query]);
        assert!(run.status == 1 && run.err.contains(cause), "{query}: {run:#?}");
    }
}

#[test]
fn files_with_the_words_side_by_side_rank_first() {
    let tree = Tree::indexed(&[
        ("a.c", "int result(void) { return 0; }\n"),
        ("tests/z.py", "return  result\n"),
    ]);
    assert_eq!(tree.out(&["search", "-l", "return result"]), "tests/z.py\na.c\n");
}
