//! Files as people really have them.

use crate::Tree;

#[test]
fn line_endings() {
    let tree = Tree::indexed(&[
        ("cr.c", "// one\rint tea;\rint last;"),
        ("crlf.c", "// one\r\nint tea;\r\nint last;"),
        ("empty.c", ""),
        ("mixed.c", &format!("//\r{}int tea;\n", "// filler\n".repeat(2000))),
    ]);
    tree.check(&[
        ("defs:tea", "cr.c:2 crlf.c:2 mixed.c:2002"),
        ("re:/^int last;$/", "cr.c:3 crlf.c:3"),
        ("re:/one$/", "cr.c:1 crlf.c:1"),
        ("path:empty", "empty.c"),
    ]);
    assert_eq!(tree.out(&["search", "one"]), "cr.c:1:// one\ncrlf.c:1:// one\n");
    // To ripgrep, only a line feed ends a line.
    assert_eq!(tree.out(&["grep", "-no", "tea"]), "cr.c:1:tea\ncrlf.c:2:tea\nmixed.c:2001:tea\n");
}

#[test]
fn encodings() {
    let chinese = "// 清空缓存队列，然后重新读取配置文件。";
    let japanese = "// 設定ファイルを読み込んで、表を初期化します。";
    let utf16 = "\u{feff}int wide_var; // é\n".encode_utf16();
    let tree = Tree::indexed(&[
        ("bom.c", b"\xef\xbb\xbfint first_var;\n".to_vec()),
        ("damaged.c", b"na\xc3\xafve \xff stray caf\xc3\xa9s\n".to_vec()),
        ("gbk.c", encoding_rs::GBK.encode(chinese).0.to_vec()),
        ("latin1.c", b"// un caf\xe9 tr\xe8s fort\n".to_vec()),
        ("sjis.c", encoding_rs::SHIFT_JIS.encode(japanese).0.to_vec()),
        ("utf16be.c", utf16.clone().flat_map(u16::to_be_bytes).collect()),
        ("utf16le.c", utf16.flat_map(u16::to_le_bytes).collect()),
        ("utf8.c", chinese.into()),
    ]);
    tree.check(&[
        ("re:/^int/", "bom.c:1 utf16be.c:1 utf16le.c:1"),
        ("defs:first_var", "bom.c:1"),
        ("defs:wide_var", "utf16be.c:1 utf16le.c:1"),
        ("CAFÉ", "latin1.c:1"),
    ]);
    assert_eq!(tree.out(&["search", "缓存"]), format!("gbk.c:1:{chinese}\nutf8.c:1:{chinese}\n"));
    assert_eq!(tree.out(&["search", "初期化"]), format!("sjis.c:1:{japanese}\n"));
    assert_eq!(tree.out(&["search", "stray"]), "damaged.c:1:naïve \u{fffd} stray cafés\n");

    // ripgrep decodes only what has a byte-order mark.
    assert_eq!(tree.out(&["grep", "-l", "缓存|// é"]), "utf16be.c\nutf16le.c\nutf8.c\n");
    assert_eq!(
        tree.run(&["grep", r"(?-u)caf\xE9"]).bytes,
        b"latin1.c:// un caf\xe9 tr\xe8s fort\n"
    );
}

#[test]
fn a_file_of_25_megabytes_is_indexed_to_its_end() {
    let text: String =
        (0..400_000).map(|n| format!("#define REGISTER_{n:<40} 0x{n:08x}\n")).collect();
    assert!(text.len() > 25 << 20);
    let tree = Tree::new(&[("registers.h", text)]);
    tree.index(&["--memory", "64"]);
    tree.check(&[("defs:REGISTER_399999", "registers.h:400000")]);
}

#[test]
fn what_is_too_large_or_binary_is_reported() {
    let late_nul = format!("{}tea\n{}tea\n", "filler\n".repeat(20_000), "\0".repeat(9000));
    let tree = Tree::new(&[
        ("early.bin", "tea\0"),
        ("huge.log", &"tea\n".repeat(20_000)),
        ("late.dat", &late_nul),
    ]);
    std::fs::File::options()
        .write(true)
        .open(tree.root.join("huge.log"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    assert!(
        tree.index(&["--memory", "64"]).contains("skipped: 1 binary, 1 partly binary, 1 too large")
    );
    let run = tree.run(&["grep", "-n", "tea"]);
    assert!(
        run.out == "late.dat:20001:tea\n"
            && run.err.contains("may be incomplete: huge.log (too large"),
        "{run:?}"
    );
    assert!(tree.out(&["status"]).contains(
        "early.bin: binary\n    huge.log: too large, over the 64 MiB that --memory allows\n"
    ));
    assert!(!tree.index(&["--memory", "512"]).contains("too large"));
}

#[cfg(unix)]
mod unix {
    use std::ffi::OsStr;
    use std::fs::{self, Permissions};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use crate::{Run, Tree};

    #[test]
    fn odd_names() {
        let names = ["50%.c", "F#/m.fs", "g++ old/n.c", "p::q.js"];
        let tree = Tree::indexed(&names.map(|name| (name, "pebble\n")));
        tree.check(&[("pebble", "50%.c:1 F#/m.fs:1 g++ old/n.c:1 p::q.js:1")]);
        for name in names {
            assert!(
                tree.out(&["lines", "--plain", "pebble", name]).ends_with("\n1 pebble\n"),
                "{name}"
            );
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn names_that_are_not_utf8() {
        let tree = Tree::empty();
        let name = OsStr::from_bytes(b"caf\xe9/m\xfc.c");
        tree.write(name, "pebble\n");
        tree.index(&[]);
        assert_eq!(tree.run(&["grep", "pebble"]).bytes, b"caf\xe9/m\xfc.c:pebble\n");
        let listed: Run =
            tree.command("", &["lines".as_ref(), "pebble".as_ref(), name]).output().unwrap().into();
        assert!(listed.out.ends_with("\n1 pebble\n"), "{listed:?}");
    }

    #[test]
    fn links_and_pipes_are_reported_and_not_followed() {
        let tree = Tree::new(&[("a/f.c", "otter"), ("b/g.c", "")]);
        symlink("../b", tree.root.join("a/peer")).unwrap();
        symlink("../a", tree.root.join("b/peer")).unwrap();
        assert!(Command::new("mkfifo").arg(tree.root.join(".ignore")).status().unwrap().success());
        assert!(tree.index(&[]).contains("skipped: 2 symlink, 1 not a regular file"));
        tree.check(&[("otter", "a/f.c:1")]);
        assert!(tree.out(&["status"]).contains("a/peer: symlink, to ../b\n"));
    }

    #[test]
    fn unreadable_files_and_folders_are_reported_and_tried_again() {
        let tree = Tree::new(&[("open", "tea"), ("secret", "tea"), ("vault/a", "tea")]);
        let set_mode = |path: &str, mode| {
            fs::set_permissions(tree.root.join(path), Permissions::from_mode(mode)).unwrap()
        };
        // Root reads everything, so another user runs a copy that it can reach.
        let program = tree.scratch.path().join("srcdex");
        assert!(
            Command::new("cp")
                .arg(env!("CARGO_BIN_EXE_srcdex"))
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
        let run = |arguments: &[&str]| -> Run {
            let mut command = Command::new(&program);
            if tree.root.metadata().unwrap().uid() == 0 {
                command.uid(65534).gid(65534);
            }
            command
                .args(arguments)
                .args(["--index", "../index"])
                .current_dir(&tree.root)
                .output()
                .unwrap()
                .into()
        };
        [("..", 0o777), ("secret", 0), ("vault", 0)]
            .into_iter()
            .for_each(|(path, mode)| set_mode(path, mode));
        let indexed = run(&["index"]);
        let grep = run(&["grep", "-l", "tea"]);
        [("secret", 0o644), ("vault", 0o755)]
            .into_iter()
            .for_each(|(path, mode)| set_mode(path, mode));
        assert!(
            indexed.status == 0 && indexed.err.contains("vault/: unreadable, Permission denied"),
            "{indexed:?}"
        );
        assert!(grep.out == "open\n" && grep.err.contains("may be incomplete: secret"), "{grep:?}");
        run(&["index"]);
        assert_eq!(run(&["grep", "-l", "tea"]).out, "open\nsecret\nvault/a\n");
    }

    #[test]
    fn a_file_that_changes_while_it_is_read_is_caught_up_with() {
        let tree = Tree::new(&[("calm", "tea")]);
        let stop = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for round in (0..100_000).take_while(|_| !stop.load(Relaxed)) {
                    tree.write("busy", format!("round {round}\n").repeat(round % 9 * 5000));
                }
            });
            let statuses: Vec<i32> = (0..5).map(|_| tree.run(&["index"]).status).collect();
            stop.store(true, Relaxed);
            assert_eq!(statuses, [0; 5]);
        });
        tree.write("busy", "tea");
        tree.index(&[]);
        tree.check(&[("tea", "busy:1 calm:1"), ("round", "")]);
    }
}
