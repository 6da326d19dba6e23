//! The navigation calls of our own API.

use serde_json::json;

use crate::column;
use crate::harness::Tree;

const TEA: &str = "static int rinse(void) { return 1; }
/** Makes <tea>. */
void brew(int cups) { /* é */ rinse(); cups = 2; }
void serve(void) { brew(1); }
";
const VESSELS: &str = "struct Vessel {};\nstruct Pot : Vessel {};\nstruct Teapot : Pot {};\nstruct Cup : Vessel {};\n";

/// Two files with a `rinse` of their own. Since the tag `v1`, `brew` has got another caller.
pub fn tea_room() -> Tree {
    let soup = "static int rinse(void) { return 0; }\n";
    let tree = Tree::new(&[("tea.c", TEA), ("50% soup.c", soup), ("vessels.cpp", VESSELS)]);
    tree.commit("", "Add tea");
    tree.git("", &["tag", "v1"]);
    tree.write("tea.c", format!("{TEA}void refill(void) {{ brew(2); }}\n"));
    tree.commit("", "Refill");
    tree
}

#[test]
fn a_position_is_resolved_and_a_name_is_guessed() {
    let server = tea_room().serve(&[]);
    let answer = server.api("definition?path=/proj/tea.c&line=3&column=31");
    assert_eq!(
        (&answer["certain"], &answer["definitions"][0]["path"]),
        (&json!(true), &json!("tea.c"))
    );
    let guessed = server.api("definition?name=rinse&n=1");
    assert_eq!([&guessed["certain"], &guessed["more"]], [false, true]);
    let brew = &server.api("definition?name=brew")["definitions"][0];
    assert_eq!(
        [&brew["signature"], &brew["documentation"]],
        ["void brew(int cups)", "Makes <tea>."]
    );

    let uses = &server.api("references?path=/proj/tea.c&line=1&column=12")["references"];
    assert_eq!(column(uses, "role"), "definition call");
    assert_eq!((&uses[1]["scope"], &uses[1]["matches"]), (&json!("brew"), &json!([[30, 35]])));
    let uses = &server.api("references?path=/proj/tea.c&line=3&column=15")["references"];
    assert_eq!(column(uses, "role"), "definition write");
}

#[test]
fn calls_and_hierarchies_are_trees() {
    let server = tea_room().serve(&["--rev", "v1"]);
    let callers = server.api("callers?path=/proj/tea.c&line=1&column=12&depth=2");
    assert_eq!(column(&callers["calls"][0]["calls"], "name"), "serve refill");
    assert_eq!(column(&server.api("callers?name=brew&rev=v1")["calls"], "name"), "serve");
    assert_eq!(column(&server.api("callees?name=serve")["calls"][0]["sites"], "line"), "4");
    let hierarchy = server.api("hierarchy?name=Teapot");
    assert_eq!(column(&hierarchy["above"], "name"), "Pot Vessel");
    assert_eq!(column(&hierarchy["above"], "distance"), "1 2");
}

#[test]
fn paths_traces_and_builds_are_served() {
    let tree = tea_room();
    tree.write("Makefile", "obj-$(CONFIG_TEA) += tea.o\n");
    let server = tree.serve(&[]);
    let paths = server.api("callees?name=serve&to=brew");
    assert_eq!(column(&paths["calls"], "name"), "brew");
    let trace = server.api("trace?text=brew%2B0x5/0x10%0Aabsent%2B0x1/0x2");
    assert_eq!(column(&trace["frames"], "function"), "brew absent");
    let builds = server.api("builds?path=/proj/tea.c");
    assert_eq!(builds["condition"], "CONFIG_TEA");
}

#[test]
fn a_faulty_question_is_explained() {
    let server = tea_room().serve(&[]);
    for (call, status, cause) in [
        ("definition", 400, "give either `name`"),
        ("callers?name=a&line=1", 400, "give either `name`"),
        ("references?path=/proj/tea.c&line=99&column=1", 400, "99"),
        ("references?path=/proj/no.c&line=1&column=1", 404, "there is no /proj/no.c"),
        ("hierarchy?name=Pot&rev=v9", 404, "no indexed revision"),
        ("callees?name=brew&depth=0", 400, "`depth`"),
    ] {
        server.get(&format!("/api/srcdex/v1/{call}")).fails_with(status, cause);
    }
    let nowhere = server.api("definition?name=brew&project=none");
    assert_eq!(nowhere["definitions"], json!([]));
    assert_eq!(nowhere["notices"], json!(["no project is called `none`"]));
}
