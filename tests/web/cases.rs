//! Small inputs that trip search tools, and addresses that try to leave the index.

use serde_json::json;

use crate::harness::Tree;
use crate::{column, escaped};

#[test]
fn a_huge_line_gives_a_bounded_excerpt_with_the_match() {
    let line = format!("{} needle_mid {}\n", "x".repeat(2 << 20), "é".repeat(1 << 20));
    let server = Tree::new(&[("a.txt", line)]).serve(&[]);
    let answer = server.rest("search?full=needle_mid");
    let line = answer["results"]["/proj/a.txt"][0]["line"].as_str().unwrap();
    assert!(line.len() < 5000 && line.starts_with("…x") && line.ends_with("é…"), "{}", line.len());
    assert!(line.contains("x <b>needle_mid</b> é"));
    for call in ["search?q=needle_mid", "grep?pattern=needle_mid"] {
        let row = &server.api(call)["files"][0]["lines"][0];
        let start = row["matches"][0][0].as_u64().unwrap();
        assert_eq!(
            (&row["cut"], start + row["offset"].as_u64().unwrap()),
            (&json!(true), (2 << 20) + 1)
        );
        assert!(row["text"].as_str().unwrap()[start as usize..].starts_with("needle_mid"));
    }
}

#[test]
fn a_file_with_too_many_rows_says_so() {
    let server = Tree::new(&[("a.txt", "tick\n".repeat(40_000))]).serve(&[]);
    let answer = server.rest("search?full=tick");
    let hits = answer["results"]["/proj/a.txt"].as_array().unwrap();
    assert_eq!((hits.len(), &hits[32_767]["line"]), (32_768, &json!("...")));
}

#[test]
fn qualified_names_and_other_encodings() {
    let comment = "// 清空缓存队列，然后重新读取配置文件里面的所有设置。\n".repeat(4);
    let tree = Tree::new(&[
        ("a.cpp", "namespace geo { struct Pin {}; }\ngeo::Pin home;\n"),
        ("utf8.c", &comment),
    ]);
    let legacy = encoding_rs::GBK.encode(&comment).0;
    tree.write("gbk.c", &legacy);
    let server = tree.serve(&[]);
    for parameters in ["symbol=geo::Pin", "full=refs:geo::Pin"] {
        let hits = &server.rest(&format!("search?{parameters}"))["results"]["/proj/a.cpp"];
        assert_eq!(
            *hits,
            json!([{"line": "<b>geo::Pin</b> home;", "lineNumber": "2", "tag": null}])
        );
    }
    let answer = server.rest(&format!("search?full={}", escaped("缓存")));
    assert!(
        answer["results"]["/proj/gbk.c"][0]["line"]
            .as_str()
            .unwrap()
            .starts_with("// 清空<b>缓存</b>")
    );
    assert_eq!(answer["results"]["/proj/gbk.c"], answer["results"]["/proj/utf8.c"]);
    assert_eq!(server.get("/api/v1/file/content?path=/proj/gbk.c").bytes, *legacy);
}

#[test]
fn every_address_opens_its_file() {
    let names = ["F#/m.fs", "g++ old/n.c", "p::q.js", "50%.c", "%2e%2e/a&b=c?.c", "back\\slash.c"];
    let tree = Tree::new(&names.map(|name| (name, format!("pebble {name}\n"))));
    #[cfg(target_os = "linux")]
    tree.write(
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9/a.c"),
        "pebble caf\u{fffd}/a.c\n",
    );
    let server = tree.serve(&[]);
    let answer = server.api("search?q=pebble");
    assert_eq!(answer["total"], names.len() + usize::from(cfg!(target_os = "linux")));
    for file in answer["files"].as_array().unwrap() {
        let content =
            server.get(&format!("/api/v1/file/content?path={}", file["address"].as_str().unwrap()));
        assert_eq!(content.text, format!("pebble {}\n", file["path"].as_str().unwrap()));
    }
    assert_eq!(
        server.api("search?q=pebble&folder=caf%E9")["total"],
        usize::from(cfg!(target_os = "linux"))
    );
}

#[cfg(unix)]
#[test]
fn no_address_reads_outside_the_index() {
    use std::os::unix::fs::symlink;
    let tree = Tree::new(&[
        ("a.c", "int a;\n"),
        (".gitignore", "ignored.txt\n"),
        ("ignored.txt", "hidden words\n"),
        ("data/b.bin", "\0\0\0\0\0\0\0\0\0\0\0\0\0"),
    ]);
    let outside = tree.scratch.path().join("outside");
    std::fs::create_dir(&outside).unwrap();
    std::fs::write(outside.join("b.bin"), "hidden words\n").unwrap();
    symlink(outside.join("b.bin"), tree.root.join("link")).unwrap();
    symlink(&outside, tree.root.join("folder")).unwrap();
    tree.commit("", "Start");
    let server = tree.serve(&[]);
    // A binary file is read from the disk, where it has since become a link.
    std::fs::remove_dir_all(tree.root.join("data")).unwrap();
    symlink(&outside, tree.root.join("data")).unwrap();

    let absolute = format!("/proj/{}", outside.join("b.bin").display());
    let paths = [
        "/proj/../outside/b.bin",
        "../outside/b.bin",
        "/proj/%2e%2e/outside/b.bin",
        "/proj/%252e%252e/outside/b.bin",
        "/proj/..%2Foutside%2Fb.bin",
        "/proj/..%5Coutside%5Cb.bin",
        "/proj/%C0%AE%C0%AE/outside/b.bin",
        "/proj/a.c%00",
        "/proj/link",
        "/proj/folder/b.bin",
        "/proj/data/b.bin",
        "/proj/ignored.txt",
        "/proj/.git/HEAD",
        &absolute,
    ];
    let calls = ["v1/file/content?", "v1/file/genre?", "srcdex/v1/file?", "srcdex/v1/tree?"];
    for (path, call) in paths.iter().flat_map(|path| calls.map(|call| (path, call))) {
        let reply = server.get(&format!("/api/{call}path={path}"));
        assert!([400, 404].contains(&reply.status), "{call} {path}: {reply:?}");
    }
    for (path, call) in paths.iter().flat_map(|path| {
        ["v1/annotation?", "srcdex/v1/blame?", "srcdex/v1/grep?pattern=words&"]
            .map(|call| (path, call))
    }) {
        let reply = server.get(&format!("/api/{call}path={path}"));
        assert!(reply.status < 500 && !reply.text.contains("hidden"), "{call} {path}: {reply:?}");
    }
    server
        .get("/api/v1/file/content?path=/proj/ignored.txt")
        .fails_with(404, "not indexed (ignored)");
    assert_eq!(column(&server.api("search?q=hidden")["files"], "path"), "");
}
