//! `completions` and `manual`.

use std::process::Command;

use crate::Tree;

#[test]
fn bash_completes_commands_and_their_flags() {
    let tree = Tree::empty();
    tree.write("script", tree.out(&["completions", "bash"]));
    for (typed, offered) in
        [("srcdex calle", "callers callees"), ("srcdex serve --lis", "--listen")]
    {
        let script = format!(
            r#"source ./script; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _srcdex srcdex "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo -n "${{COMPREPLY[*]}}""#
        );
        let mut bash = Command::new("bash");
        let output = bash.args(["-c", &script]).current_dir(&tree.root).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), offered);
    }
    tree.run(&["completions", "csh"]).fails_with("zsh");
}

#[test]
fn the_manual_has_every_command_with_its_flags() {
    let tree = Tree::empty();
    let (page, help) = (tree.out(&["manual"]), tree.out(&["--help"]));
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = commands.map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").map(str::to_uppercase).collect();
    let sections = page.lines().filter_map(|line| line.strip_prefix(".SH \"SRCDEX "));
    assert_eq!(Vec::from_iter(sections.map(|rest| rest.trim_end_matches('"'))), names);
    assert!(page.contains(".TH srcdex 1") && page.contains(r"\-\-listen"));
}
