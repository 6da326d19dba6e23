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

/// Each command's name and summary, as `--help` lists them.
fn commands(tree: &Tree) -> Vec<(String, String)> {
    let help = tree.out(&["--help"]);
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = lines.map_while(|line| line.trim().split_once(' '));
    let listed = listed.filter(|(name, _)| *name != "help");
    listed.map(|(name, summary)| (name.to_owned(), summary.trim().to_owned())).collect()
}

#[test]
fn the_help_of_each_command_starts_with_its_summary() {
    let tree = Tree::empty();
    assert!(commands(&tree).len() > 10);
    for (name, summary) in commands(&tree) {
        assert_eq!(tree.out(&[&name, "--help"]).lines().next(), Some(&*summary));
    }
}

#[test]
fn the_manual_has_every_command_with_its_flags() {
    let tree = Tree::empty();
    let page = tree.out(&["manual"]);
    let sections = page.lines().filter_map(|line| line.strip_prefix(".SH \"SRCDEX "));
    let sections = sections.map(|title| title.trim_end_matches('"').to_lowercase());
    assert!(sections.eq(commands(&tree).into_iter().map(|(name, _)| name)));
    assert!(page.contains(".TH srcdex 1") && page.contains(r"\-\-listen"));
}
