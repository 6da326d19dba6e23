//! The command lines that editors' plug-ins give ripgrep, run with both programs.

use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use crate::{Run, Tree};

const TELESCOPE: &str =
    "--color=never --no-heading --with-filename --line-number --column --smart-case";
const FZF_LUA: &str =
    "--column --line-number --no-heading --color=always --smart-case --max-columns=4096";
const FZF_VIM: &str = "--column --line-number --no-heading --color=always --smart-case";
const CONSULT: &str = "--null --line-buffered --color=never --max-columns=1000 --path-separator / \
    --smart-case --no-heading --with-filename --line-number --search-zip";

fn tree() -> Tree {
    let long = "a kettle, ".repeat(500) + "\nshort\n";
    let tree = Tree::indexed(&[
        ("a.c", "int kettle;\n\n\t  Kettle and kettle(tea);\r\n12345678 tea\n123456789 tea"),
        ("lib/long.js", &long),
        ("lib/deep/é b.rs", "tea\n    é kettle é kettle\n"),
        (".hidden/c.c", "kettle\n"),
        ("lib/.d.c", "kettle\n"),
        ("empty", ""),
        ("image", "\0\0\0"),
    ]);
    symlink(env!("CARGO_BIN_EXE_srcdex"), tree.root.with_file_name("srcdex-grep")).unwrap();
    tree
}

/// Runs a line of shell in the tree, as most plug-ins do.
fn shell(tree: &Tree, line: &str) -> Run {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(&tree.root).stdin(Stdio::null());
    command.env("HOME", tree.scratch.path()).env("SRCDEX_NO_UPDATE", "1");
    for name in ["XDG_CACHE_HOME", "SRCDEX_INDEX", "SRCDEX_SERVER", "RIPGREP_CONFIG_PATH"] {
        command.env_remove(name);
    }
    command.output().unwrap().into()
}

#[track_caller]
fn compare(lines: &[String]) {
    let tree = tree();
    assert_eq!(
        shell(&tree, "rg --version").status,
        0,
        "install ripgrep, or pass `-- --skip requires_rg`"
    );
    let mut differences = Vec::new();
    for line in lines {
        let ours = shell(&tree, &format!("../srcdex-grep {line}"));
        let theirs = shell(&tree, &format!("rg --sort path {line}"));
        // We never start a path with `./`, and the plug-ins take it off.
        if (ours.status, &ours.out) != (theirs.status, &theirs.out.replace("./", "")) {
            differences
                .push(format!("{line}\n{:.400?}\n{:.400?}\n{}", ours.out, theirs.out, ours.err));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn requires_rg_each_plug_in_gets_what_ripgrep_gives() {
    compare(&[
        format!("{TELESCOPE} -- kettle"),
        format!("{TELESCOPE} -w -- Kettle a.c lib"),
        format!("{TELESCOPE} --type=c --glob='!lib/deep' --hidden -- kettle"),
        format!("{TELESCOPE} -v -- '^[[:space:]]*$'"),
        format!("{TELESCOPE} -- absent"),
        "--files --color never".into(),
        "--files --color never --hidden --no-ignore --no-ignore-parent -L -g '*c*' lib".into(),
        format!("{FZF_LUA} -e kettle"),
        format!("{FZF_LUA} --hidden --no-ignore -L --iglob '*.C' -e kettle"),
        format!("{FZF_LUA} --with-filename -e tea a.c"),
        format!("{FZF_LUA} --max-depth=0 -e tea a.c lib"),
        "--line-number --no-heading --color=always --smart-case --max-columns=4096 -e ''".into(),
        "--color=never --files -g '!.git' -g '!.jj' --hidden".into(),
        format!("{FZF_VIM} -- kettle"),
        format!("{FZF_VIM} -- ''"),
        format!("{CONSULT} -e 'kettle.*tea|tea.*kettle' ."),
        format!("{CONSULT} -e kettle -C1 ."),
    ]);
}

#[test]
fn requires_rg_other_flags_mean_the_same() {
    let flags = [
        "-u",
        "-uu",
        "-. --no-config --no-require-git --engine auto",
        "-M 12",
        "-M 13 -C1",
        "-M 12 --column -C1",
        "-M 0",
        "-M 3 -o",
        "-M 12 --vimgrep",
        "-M 9 --max-columns-preview",
        "-M 9 --max-columns-preview --color always",
        "--trim --column",
        "--trim -M 24",
        "--trim --color always",
        "--path-separator '\\'",
        "-d 1",
        "-d 2",
        "--max-filesize 1K",
        "--vimgrep --no-column",
        "-g '.*'",
        "-t c",
        "--color always --column --colors match:none --colors path:fg:0,128,255 --colors column:style:underline",
        "--color always -n --colors match:bg:yellow --colors match:style:nobold --colors line:style:intense",
    ];
    let mut lines = Vec::from_iter(flags.map(|flags| format!("{flags} 'kettle|tea'")));
    lines.extend(
        [
            "-d 1 kettle lib",
            "--max-filesize 1 tea a.c",
            "--no-messages tea absent a.c",
            "--files -0 -d 1",
        ]
        .map(String::from),
    );
    compare(&lines);
}

#[test]
fn a_flag_that_asks_for_more_files_says_which_are_left_out() {
    let tree = tree();
    assert_eq!(tree.run(&["grep", "-zLu", "tea"]).err, "");
    tree.write("notes.gz", "");
    symlink("lib", tree.root.join("link")).unwrap();
    tree.index(&[]);
    tree.run(&["grep", "-z", "tea"]).says("inside files such as notes.gz");
    tree.run(&["grep", "--follow", "-g", "*.rs", "tea"])
        .says("links such as link are not followed");
    tree.run(&["grep", "-uuu", "tea"]).says("binary files such as image");
    assert_eq!(tree.run(&["grep", "-z", "-tc", "tea"]).err, "");
    assert_eq!(tree.run(&["grep", "--no-messages", "tea", "absent"]).err, "");
}

#[test]
fn probes_get_true_answers() {
    let tree = tree();
    shell(&tree, "echo xaxbx | ../srcdex-grep -P '^(?=.*b)(?=.*a)'")
        .fails_with("PCRE2 is not available");
    assert!(shell(&tree, "../srcdex-grep --version").out.contains(env!("CARGO_PKG_VERSION")));
    tree.run(&["grep", "--colors", "match:fg:pink", "a"]).fails_with("match:fg:blue");
}
