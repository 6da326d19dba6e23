//! A server without rules is for the user who started it.

use crate::harness::Tree;

#[cfg(target_os = "linux")]
#[test]
fn the_user_who_started_it_needs_no_secret() {
    let tree = Tree::new(&[("a.c", "int tea;\n")]);
    let server = tree.serve(&[]);
    assert_eq!(server.secret, "");
    assert_eq!(server.get("/raw/proj/a.c").text, "int tea;\n");
}

#[cfg(target_os = "linux")]
#[test]
fn requires_root_other_users_of_the_machine_are_refused() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    use crate::harness::Server;

    const NOBODY: u32 = 65534;
    let tree = Tree::new(&[("a.c", "int tea;\n")]);
    let is_root = tree.root.metadata().unwrap().uid() == 0;
    assert!(is_root, "only root can act as another user; pass `-- --skip requires_root`");
    let private = tree.serve(&[]);
    let ask_as_nobody = |server: &Server, path: &str| {
        let client = r#"exec 3<>"/dev/tcp/$0" && printf 'GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$1" >&3 && cat <&3"#;
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", client, &server.host.replace(':', "/"), path])
            .uid(NOBODY)
            .current_dir("/");
        String::from_utf8(bash.output().unwrap().stdout).unwrap()
    };
    for path in ["/", "/raw/proj/a.c", "/api/v1/search?full=tea", "/metrics"] {
        let answer = ask_as_nobody(&private, path);
        assert!(answer.starts_with("HTTP/1.0 403") && answer.contains("--public"), "{answer}");
        assert!(!answer.contains("int tea"), "{answer}");
    }
    assert!(ask_as_nobody(&private, "/healthz").starts_with("HTTP/1.0 200"));
    assert!(ask_as_nobody(&tree.serve(&["--public"]), "/raw/proj/a.c").ends_with("int tea;\n"));
}

#[test]
fn the_secret_of_the_printed_link_becomes_a_cookie() {
    let tree = Tree::new(&[("a.c", "int tea;\n")]);
    let server =
        tree.start(&[".", "--secret-link", "--prefix", "/source", "--access-log", "../log"]);
    crate::harness::eventually("it is ready", || server.get("/readyz").status == 200);
    let read = |headers: super::Headers<'_>| server.get_with("/raw/proj/a.c", headers);
    read(&[]).fails_with(403, "the link that it printed");
    read(&[("authorization", "Bearer placeholder")]).fails_with(403, "the link that it printed");
    assert_eq!(server.get("/?secret=placeholder").status, 403);

    let opened = server.get(&format!("/?secret={}", server.secret));
    assert_eq!((opened.status, opened.header("location")), (303, "/source/"));
    let (cookie, attributes) = opened.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly"));
    assert_eq!(read(&[("cookie", cookie)]).text, "int tea;\n");
    assert_eq!(read(&[("authorization", &format!("Bearer {}", server.secret))]).text, "int tea;\n");
    assert!(!std::fs::read_to_string(tree.beside("log")).unwrap().contains(&server.secret));
}
