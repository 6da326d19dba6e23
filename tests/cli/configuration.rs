//! `srcdex.toml`.

use crate::Tree;

#[test]
fn an_override_analyses_only_the_files_that_it_names() {
    let tree =
        Tree::indexed(&[("a.tmpl", "int tea;"), ("old/b.tmpl", "int pot;"), ("c.c", "int cup;")]);
    tree.check(&[("kind:variable", "c.c:1")]);
    tree.write("../rules.toml", "\u{feff}[languages]\r\n\"old/\" = \"cpp\"\r\n\"*.tmpl\" = \"c\"\r\n\"old/*\" = \"text\"\r\n");
    assert!(tree.index(&["--config", "../rules.toml"]).contains("and analysed 1 in"));
    tree.check(&[("kind:variable", "a.tmpl:1 c.c:1")]);
    assert!(tree.run(&["index"]).err.contains("nothing changed"));
}

#[test]
fn a_macro_rule_analyses_only_the_files_that_use_it() {
    let tree =
        Tree::indexed(&[("a.c", "HOOK2(early, boot)\n{\n  start();\n}\n"), ("b.c", "int other;")]);
    tree.write(
        "../rules.toml",
        "[[macros]]\npattern = \"HOOK?\"\nkind = \"function\"\nargument = 2\nname = \"hook_{}\"\n",
    );
    assert!(tree.index(&["--config", "../rules.toml"]).contains("and analysed 1 in"));
    tree.check(&[("defs:hook_boot", "a.c:1")]);
    assert!(tree.out(&["lines", "start", "a.c"]).ends_with("in hook_boot()\n"));
}

#[test]
fn a_fault_names_its_line_and_the_nearest_valid_name() {
    let tree = Tree::indexed(&[("a.c", "int tea;")]);
    for (text, messages) in [
        ("\n[langauges]\n", ["srcdex.toml:2: unknown field", "did you mean `languages`?"]),
        ("[languages]\n\"*.x\" = \"pyhton\"", ["srcdex.toml:2:", "did you mean `python`?"]),
        ("[languages]\n\"a[\" = \"c\"", ["srcdex.toml:2:", "is no glob"]),
        (
            "[[macros]]\npattern = \"A\"\nkind = \"fuction\"",
            ["srcdex.toml:3:", "did you mean `function`?"],
        ),
        (
            "[[macros]]\npattern = \"A\"\nkind = \"macro\"\nargument = 0",
            ["srcdex.toml:4:", "a whole number from 1"],
        ),
        ("[[macros]]\npattern = \"A(x)\"\nkind = \"macro\"", ["srcdex.toml:2:", "a macro's name"]),
        ("[macros]\npattern = \"A\"", ["srcdex.toml:1:", "[[macros]]"]),
        ("[languages]\n*.x = \"c\"", ["srcdex.toml:2:", "in quotes"]),
        ("encoding = \"gkb\"", ["srcdex.toml:1:", "did you mean `gbk`?"]),
        ("parse_seconds = -1", ["srcdex.toml:1:", "from 0"]),
        ("encoding =\u{a0}\"gbk\"", ["srcdex.toml:1:", "no-break"]),
        ("encoding\u{a0}= \"gbk\"", ["srcdex.toml:1:", "no-break"]),
        ("encoding = “gbk”", ["srcdex.toml:1:", "curly quotes"]),
    ] {
        tree.write("srcdex.toml", text);
        let run = tree.run(&["index"]);
        messages.iter().for_each(|message| run.fails_with(message));
    }
    tree.check(&[("defs:tea", "a.c:1")]);
}

#[test]
fn a_folder_stands_for_all_in_it() {
    let rules = "[languages]\ngen = \"c\"\n\"./top/b\" = \"c\"";
    let tree = Tree::indexed(&[
        ("srcdex.toml", rules),
        ("x/gen/a", "int tea;"),
        ("top/b", "int tea;"),
        ("x/top/b", "int tea;"),
    ]);
    tree.check(&[("defs:tea", "top/b:1 x/gen/a:1")]);
}

#[test]
fn an_encoding_settles_what_is_too_short_to_guess() {
    let tree = Tree::indexed(&[
        ("a.c", encoding_rs::GBK.encode("// 缓存\n").0),
        ("b.c", "// 缓存\n".as_bytes().into()),
    ]);
    tree.write("srcdex.toml", "encoding = \"GBK\"");
    tree.index(&[]);
    tree.check(&[("缓存", "a.c:1 b.c:1")]);
}
