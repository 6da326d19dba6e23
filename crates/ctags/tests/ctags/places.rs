//! From ctags' lines to spans of the text.

use srcdex_syntax::{Analysis, Shortfall};

use crate::{LIMIT, analyse, check, installed, outline, unmark};

#[test]
fn every_line_ending_counts() {
    for ending in ["\n", "\r\n", "\r"] {
        let source = "\nsub mix {\n  1\n}\nsub pour { }".replace('\n', ending);
        check("Perl", &source, "subroutine mix 2-4; subroutine pour");
    }
}

#[test]
fn the_name_in_code_is_the_definition() {
    let ctags = installed();
    let cases = [
        ("Pascal", "«{ mix }» procedure mix; begin end;", "; begin end;"),
        ("Perl", "$remix = ‹'mix'›; \nsub mix { ‹'mix'›; mix() }", " { 'mix'; mix() }"),
        ("Scheme", "(define-mix mix 1)", " 1)"),
    ];
    for (parser, source, after) in cases {
        let (text, regions) = unmark(source);
        let analysis = analyse(&mut ctags.session(), parser, text.as_bytes(), regions);
        assert_eq!(&text[analysis.definitions[0].span.end as usize..], after);
    }
}

#[test]
fn comments_define_nothing() {
    check("Lua", "«--[[\nfunction gone() end\n]]»\nfunction kept() end\n", "function kept()");
}

#[test]
fn a_signature_spans_lines_and_skips_strings() {
    let source = "function mix(a = ‹')'›,\n  b) {\n}\n";
    check("PowerShell", source, "function mix(a = ')',\n  b) 1-3");
}

#[test]
fn stray_bytes_hide_nothing() {
    let ctags = installed();
    let text = b"# \0 \xff\nproc mix {\xff} {}\nproc pour {} {}\n";
    let analysis = analyse(&mut ctags.session(), "Tcl", text, Vec::new());
    let names: Vec<_> = analysis.scopes().map(|definition| definition.name(text)).collect();
    assert_eq!(names, [b"mix".as_slice(), b"pour"]);
}

#[test]
fn the_parser_decides_whatever_the_file_is_called() {
    let ctags = installed();
    let mut session = ctags.session();
    let text = "sub mix { }\n";
    let names: [&[u8]; _] =
        [b"--version", b"-L", b"a.c", b"Makefile", b"a.in", b"", b"\"\n\xff.\xff", b"../a./b"];
    for name in names {
        let mut analysis = Analysis::default();
        session.definitions("perl", name, text.as_bytes(), LIMIT, &mut analysis).unwrap();
        assert_eq!(outline(&analysis, text), "subroutine mix");
    }
    assert!(!ctags.has_parser("Klingon"));
    let outcome =
        session.definitions("Klingon", b"a.c", b"int a;", LIMIT, &mut Analysis::default());
    assert_eq!(outcome, Err(Shortfall::CtagsFailed));
    check("Perl", "", "");
}

#[test]
fn definitions_that_are_there_stay() {
    let ctags = installed();
    let mut session = ctags.session();
    let text = "function A.one() end\nfunction B.two() end\n";
    let mut analysis = analyse(&mut session, "Lua", text.as_bytes(), Vec::new());
    analysis.definitions.remove(0);
    analysis.containers[0].name = "Stale".into();
    session.definitions("Lua", b"a", text.as_bytes(), LIMIT, &mut analysis).unwrap();
    assert_eq!(outline(&analysis, text), "function one() in A; function two() in B");
}

#[test]
fn more_than_a_pipe_holds_goes_each_way() {
    let ctags = installed();
    let text: String = (0..30_000).map(|number| format!("sub mix{number} {{\n}}\n")).collect();
    let analysis = analyse(&mut ctags.session(), "Perl", text.as_bytes(), Vec::new());
    assert_eq!(analysis.scopes().count(), 30_000);
}
