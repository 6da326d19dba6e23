//! Access fails closed: faulty or missing rules admit nobody.

use std::fs;

use super::{ADMIN, ANN, PROXY, rule, three_projects};
use crate::harness::eventually;

fn rules() -> String {
    PROXY.to_owned() + &rule("'a'", "users = ['ann']")
}

#[test]
fn an_index_that_had_rules_needs_rules_or_public() {
    let tree = three_projects();
    drop(tree.serve_ruled(&rules(), &[]));
    tree.run(&["index", "."]);
    assert_eq!(tree.serve_as_admin(&["."]).sees(&[ANN]), "a", "the index keeps its --config");

    tree.configure("");
    for arguments in
        [&["."][..], &[".", "--config", "../site.toml"], &[".", "--reset"], &["--no-index"]]
    {
        tree.will_not_serve(arguments, "has had access rules");
    }
    assert_eq!(tree.serve(&["--projects", "--public"]).sees(&[]), "a b c");
}

#[test]
fn a_typing_error_in_the_first_rules_closes_a_running_server() {
    let tree = three_projects();
    let server = tree.serve_ruled("", &[]);
    for faulty in ["[acess]\n", "[access]\ntokns = 'x'\n", "[[access.rules]\n", "[Access]\n"] {
        tree.configure(faulty);
        server.projects(&[]).fails_with(503, "cannot read its access rules");
        tree.configure("");
        assert_eq!(server.sees(&[]), "a b c");
    }
    tree.configure(&rules());
    assert_eq!(server.sees(&[ANN]), "a");
}

#[test]
fn a_server_closes_when_another_run_gives_its_index_rules() {
    let tree = three_projects();
    let server = tree.serve(&["--projects", "--no-watch"]);
    tree.configure(&rules());
    tree.run(&["index", "--config", "../site.toml"]);
    server.projects(&[]).fails_with(503, "cannot read its access rules");
}

#[test]
fn a_rule_does_not_pass_to_the_next_folder_of_its_name() {
    let tree = three_projects();
    let server = tree.serve_ruled(&rules(), &[]);
    fs::remove_dir_all(tree.root.join("a")).unwrap();
    eventually("it is gone", || server.sees(&[ADMIN]) == "b c");
    tree.write("a/payroll.c", "int salaries;\n");
    eventually("the next is indexed", || server.sees(&[ADMIN]) == "a b c");
    assert_eq!(server.sees(&[ANN]), "");
    eventually("it says why", || server.log().contains("--replace a"));
    drop(server);
    assert_eq!(tree.serve_as_admin(&["."]).sees(&[ANN]), "");
    assert_eq!(tree.serve_as_admin(&[".", "--replace", "a"]).sees(&[ANN]), "a");
}

#[test]
fn a_rule_passes_to_a_copy_of_its_folder_and_not_to_a_lookalike() {
    let tree = three_projects();
    drop(tree.serve_ruled(&rules(), &[]));
    for (text, seen) in [("int in_a;\n", "a"), ("int in_z;\n", "")] {
        tree.write("next/a.c", text);
        fs::remove_dir_all(tree.root.join("a")).unwrap();
        fs::rename(tree.root.join("next"), tree.root.join("a")).unwrap();
        assert_eq!(tree.serve_as_admin(&["."]).sees(&[ANN]), seen);
    }
}

#[test]
fn a_server_that_only_reads_does_not_serve_its_own_token() {
    let tree = three_projects();
    tree.write("admin.txt", "placeholder-token");
    tree.run(&["index", "."]);
    let arguments = ["--no-index", "--admin-token-file", "admin.txt"];
    tree.will_not_serve(&arguments, "admin.txt, which is secret");
    tree.run(&["index"]);
    assert_eq!(tree.start(&arguments).get("/raw/proj/admin.txt").status, 404);
}
