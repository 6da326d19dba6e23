//! What rules allow, and that no mishap allows more.

use std::fs;

use super::tokens::{TOKENS, create};
use super::{ADMIN, ANN, PROXY, rule, three_projects};
use crate::harness::{Tree, eventually};

fn for_ann(projects: &str) -> String {
    PROXY.to_owned() + &rule(projects, "users = ['ann']")
}

#[test]
fn rules_add_up() {
    let rules = [
        for_ann("'a'"),
        rule("'b'", "groups = ['crew']"),
        rule("'*'", "users = ['boss']"),
        rule("'c'", "signed_in = true"),
    ];
    let server = three_projects().serve_ruled(&rules.concat(), &[]);
    assert_eq!(server.sees(&[ANN]), "a c");
    assert_eq!(server.sees(&[ANN, ("x-groups", "cooks, crew")]), "a b c");
    assert_eq!(server.sees(&[("x-user", "boss")]), "a b c");
    for (user, groups) in [("Ann", ""), ("crew", "ann"), ("an", "Crew,cre,boss"), ("*", "*")] {
        assert_eq!(server.sees(&[("x-user", user), ("x-groups", groups)]), "c", "{user}");
    }
    server.projects(&[]).fails_with(401, "come through the proxy");

    server.tree.configure(&(for_ann("'a'") + &rule("'b'", "anonymous = true")));
    assert_eq!([server.sees(&[]), server.sees(&[ANN])], ["b", "a b"]);
    server.get("/raw/a/a.c").fails_with(404, "No project is called");
    server.get("/metrics").fails_with(401, "all projects");
    server.get_with("/metrics", &[ANN]).fails_with(403, "all projects");
}

#[test]
fn someone_without_a_project_gets_empty_pages() {
    let server = three_projects().serve_ruled(PROXY, &[]);
    for path in ["/", "/xref/", "/search?full=in_a", "/status.jsp", "/api/v1/search?full=in_a"] {
        assert_eq!(server.get_with(path, &[ANN]).status, 200, "{path}");
    }
    assert_eq!(server.sees(&[ANN]), "");
}

#[test]
fn faulty_or_vanished_rules_let_nobody_in() {
    let sound = for_ann("'a'") + &rule("'b'", "anonymous = true");
    let server = three_projects().serve_ruled(&sound, &["--watch"]);
    let tree = &server.tree;
    let mishaps: [(&dyn Fn(), &str); 5] = [
        (&|| tree.configure(&sound.replace("users", "user")), "did you mean `users`?"),
        (&|| tree.configure(&sound[..sound.len() - 3]), "site.toml:10"),
        (&|| tree.configure(""), "has lost its [access]"),
        (&|| tree.configure("history = false"), "has lost its [access]"),
        (&|| fs::remove_file(tree.beside("site.toml")).unwrap(), "cannot read"),
    ];
    for (count, (mishap, cause)) in mishaps.into_iter().enumerate() {
        mishap();
        for headers in [&[][..], &[ANN], &[ADMIN]] {
            for path in ["/raw/b/b.c", "/api/v1/projects", "/readyz", "/auth/sign-in"] {
                server.get_with(path, headers).fails_with(503, "cannot read its access rules");
            }
        }
        assert_eq!(server.get("/healthz").status, 200);
        eventually(cause, || {
            let log = server.log();
            let complaints: Vec<_> =
                log.lines().filter(|line| line.contains("nobody is let in")).collect();
            complaints.len() == count + 1 && complaints[count].contains(cause)
        });
        tree.configure(&sound);
        assert_eq!(server.sees(&[ANN]), "a b");
    }
}

#[test]
fn rules_that_come_later_count_and_cannot_go_again() {
    let server = three_projects().serve_ruled("history = false\n", &[]);
    assert_eq!(server.sees(&[]), "a b c");
    server.tree.configure(&for_ann("'a'"));
    assert_eq!([server.projects(&[]).status, server.projects(&[ANN]).status], [401, 200]);
    server.tree.configure("history = false\n");
    assert_eq!(server.projects(&[]).status, 503);
}

#[test]
fn a_linked_file_is_followed_to_its_new_target() {
    let tree = three_projects();
    let point = |folder: &str, rules: &str| {
        let projects = "[[projects]]\npath = '../proj/a'\n[[projects]]\npath = '../proj/b'\n";
        let file = tree.beside(folder).join("site.toml");
        fs::create_dir(tree.beside(folder)).unwrap();
        fs::write(&file, [projects, TOKENS, &for_ann(rules)].concat()).unwrap();
        std::os::unix::fs::symlink(file, tree.beside("next")).unwrap();
        fs::rename(tree.beside("next"), tree.beside("site.toml")).unwrap();
    };
    point("one", "'a', 'b'");
    let server = tree.serve_as_admin(&["../site.toml"]);
    let token = create(&tree, &["t", "--user", "ann"]);
    assert_eq!(server.sees(&[("authorization", &token)]), "a b");
    point("two", "'b'");
    assert_eq!(server.sees(&[("authorization", &token)]), "b");
    // A project outlasts its folder.
    fs::remove_dir_all(tree.root.join("b")).unwrap();
    assert_eq!(server.sees(&[ANN]), "b");
}

#[test]
fn an_added_or_renamed_project_is_closed() {
    let server = three_projects().serve_ruled(&for_ann("'a', 'b'"), &["--watch"]);
    let root = &server.tree.root;
    server.tree.write("a2/new.c", "int fresh;\n");
    fs::rename(root.join("b"), root.join("B")).unwrap();
    eventually("they are indexed", || server.sees(&[ADMIN]) == "B a a2 c");
    assert_eq!(server.sees(&[ANN]), "a");
}

#[test]
fn a_name_that_passes_to_another_source_does_not_open_the_old_one() {
    let tree = three_projects();
    tree.commit("b", "Start");
    tree.commit("c", "Start");
    let configure = |folder: &str, remote: &str, rules: &str| {
        let url = format!("file://{}/{remote}", tree.root.display());
        let local_project = format!("[[projects]]\nname = 'x'\npath = 'proj/{folder}'\n");
        tree.configure(&format!("{local_project}[[projects]]\nname = 'y'\nurl = '{url}'\n{rules}"));
    };
    let index = || tree.command(&["index", "../site.toml"]).output().unwrap().status.success();
    configure("b", "b", PROXY);
    let server = tree.serve_as_admin(&["../site.toml"]);
    configure("a", "absent", &for_ann("'x', 'y'"));
    assert_eq!(server.sees(&[ANN]), "");
    // The mirror cannot be fetched, so it is still the old one.
    assert!(!index());
    assert_eq!(server.sees(&[ANN]), "x");
    configure("a", "c", &for_ann("'x', 'y'"));
    assert!(index());
    for (path, text) in [("/raw/x/a.c", "int in_a;\n"), ("/raw/y/c.c", "int in_c;\n")] {
        assert_eq!(server.get_with(path, &[ANN]).text, text);
    }
}

#[test]
fn an_index_with_rules_is_not_served_without_them() {
    let tree = three_projects();
    tree.configure(&for_ann("'a'"));
    tree.run(&["index", ".", "--projects", "--config", "../site.toml"]);
    tree.will_not_serve(&["--no-index"], "which has [access]; name the file of its rules");
    tree.will_not_serve(&[".", "--projects", "--reset"], "which has [access]");
    tree.will_not_serve(&["--no-index", "--config", "../site.toml", "--public"], "contradicts");
    assert_eq!(tree.serve_as_admin(&["--config", "../site.toml"]).sees(&[ANN]), "a");
    assert_eq!(tree.start(&["--no-index", "--config", "../site.toml"]).sees(&[ANN]), "a");

    fs::remove_file(tree.beside("site.toml")).unwrap();
    tree.will_not_serve(&["--no-index"], "may have had [access]");
    tree.will_not_serve(&["--no-index", "--config", "../site.toml"], "cannot read");
    assert_eq!(tree.start(&["--no-index", "--public"]).sees(&[]), "a b c");
}

#[test]
fn faults_are_named_at_the_start() {
    let tree = three_projects();
    let oidc = |issuer: &str, more: &str| {
        let client = "client_id = 'x'\nurl = 'http://localhost'";
        format!("[access.oidc]\nissuer = '{issuer}'\n{client}\n{more}")
    };
    for (text, cause) in [
        (rule("'a'", ""), "site.toml:3: a rule needs `users`"),
        (rule("'a*'", "signed_in = true"), "site.toml:4: name each project"),
        (rule("'aa'", "signed_in = true"), "`aa` is no project; did you mean `a`?"),
        (rule("'a'", "users = ['*']"), "write signed_in = true"),
        ("[acess]".to_owned(), "did you mean `access`?"),
        ("[projects.access]".to_owned(), "name the project in [[access.rules]]"),
        (PROXY.replace("'127.0.0.1'", ""), "where the proxy connects from"),
        (PROXY.replace("127.0.0.1", "0.0.0.0/0"), "anyone pose as any user"),
        (PROXY.replace("127.0.0.1", "localhost"), "`localhost` is no address"),
        (PROXY.replace("X-User", "X User"), "`X User` is no header's name"),
        (oidc("http://id.invalid", ""), "plain http is for loopback only"),
        (oidc("http://localhost/?a", ""), "no user, query or fragment"),
        (oidc("http://localhost", "session = '0s'"), "a second at least"),
        (oidc("http://localhost", "client_secret_file = 'absent'"), "cannot read"),
        ("[access]\ntokens = 'proj/a/a.c'".to_owned(), "a.c:1: that is no token"),
    ] {
        tree.configure(&format!("[[projects]]\npath = 'proj/a'\n{text}"));
        tree.will_not_serve(&["../site.toml"], cause);
    }
}

#[test]
fn a_tree_cannot_bring_rules_along() {
    let tree = Tree::new(&[("srcdex.toml", rule("'*'", "anonymous = true"))]);
    tree.fails(&["index"], "`access` is not for a tree's own configuration");
}
