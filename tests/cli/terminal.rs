//! What reaches a terminal.

#![cfg(target_os = "linux")]

use crate::history::Repo;

#[test]
fn characters_that_a_terminal_obeys_are_shown_instead() {
    let repo = Repo::new();
    let odd = "\u{202e}\u{9b}31m";
    let name = format!("a{odd}.c");
    let text = format!("int tea; // {odd}\n");
    repo.commit(&format!("Brew {odd}"), &[(&name, &text), ("b.c", &text)]);
    repo.index(&[]);
    for command in [
        "search tea",
        "search --json tea",
        "search -l tea",
        "grep tea",
        "lines tea b.c",
        "refs tea",
        "log",
        "show HEAD",
        "blame b.c",
    ] {
        let script = format!("script --quiet --return --command \"'$0' {command}\" /dev/null");
        let run = repo.through(&["sh", "-c", &script], &[]);
        assert!(run.status == 0 && run.out.contains("31m"), "{command}: {run:#?}");
        assert!(!run.out.contains(['\u{202e}', '\u{9b}']), "{command}: {run:#?}");
    }
    assert_eq!(repo.out(&["grep", "-I", "tea", "b.c"]), text, "a pipe gets the bytes");
}
