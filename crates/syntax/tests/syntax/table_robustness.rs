//! Whatever the input, the table-driven languages finish quickly and give a valid analysis.

use srcdex_syntax::Language;

use crate::analyse;

fn languages() -> impl Iterator<Item = Language> {
    Language::all().filter(|language| (30..200).contains(&language.code()))
}

/// Separated by spaces.
const PIECES: &str = "a b X é \u{feff} 1 . ( ) ( ) { } { } [ ] < > ; , : = := + - * / / \\ \\ ! ? @ & | % ` $ # \
    \" \" ' ' \"\"\" ''' \"a\" r f q s y b' r#\" \"# f\" $\" @\" ${ $( #{ \\( {$ {| |} [[ ]] [=[ --[[ #[[ %w \
    // /* */ (* *) {- -} -- <!-- <?php ?> <<X <<'X' <<<X \nX\n \n \n \r \r\n \t \n\t =pod =cut __END__ \
    \n#define\t \n#include\t \n#if\n \n#else\n \n#endif\n \n#error #! /env -*- vim: ft= .\\\" help define endef export config def name \
    name=\"a\" name: function( endfunction( set( function local for f() message enum option rpc oneof \
    SECTIONS{ MEMORY{ class func case extension val";

#[test]
fn random_input() {
    let pieces: Vec<_> = PIECES.split(' ').chain(["      "]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10_000 {
        let text = crate::random_text(&mut random, &pieces);
        Language::detect(
            [b"a".as_slice(), b"a.v", b"a.pl", b"a.1", &text][random.usize(..5)],
            &text,
        );
        for language in languages() {
            analyse(language, &text);
        }
    }
}

/// Quadratic time would take minutes here, and recursion would overflow the stack.
#[test]
fn deep_and_long_input() {
    let shapes = [
        ("(", ")"),
        ("a {", "}"),
        ("message a { b = 1;", "}"),
        ("class a {\n", "}"),
        ("def a ", ""),
        ("def a(\n", ")"),
        ("f() {\n", "}\n"),
        ("function(a)\n", ""),
        ("a(name = ", ")"),
        ("a:\nifdef b\n", ""),
        ("#if\n{\n", "#else\n}\n"),
        ("define a\n", ""),
        ("config a\n", ""),
        ("\"${\"$(\"#{`${", ""),
        ("(/[", ""),
        ("/**/ ", "/"),
        (" %w( q(", ""),
        ("<<a\n", ""),
        ("<<a ", "\n"),
        ("<<a\n$(", "\na\n"),
        ("#", "\"#"),
        ("[=", "]="),
        ("'a", ""),
        ("a'#", ""),
        (" ", "\"#"),
        ("-", ">"),
    ];
    for (opening, closing) in shapes {
        let text = opening.repeat(20_000) + &closing.repeat(20_000);
        for language in languages() {
            analyse(language, text.as_bytes());
        }
    }
}
