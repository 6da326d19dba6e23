//! Repositories that others name: submodules, and those of a `repo` manifest.

use super::Repo;

/// `../up` has the submodule `lib`, which has `deep`. Its `v1` pins an older commit than its head,
/// and `lib` has moved on since.
fn with_submodules() -> Repo {
    let repo = Repo::plain();
    for (name, text) in [("deep", "int abyss;\n"), ("lib", "int plover;\n"), ("up", "int top;\n")] {
        repo.init(&format!("../{name}"));
        repo.commit_in(&format!("../{name}"), &format!("start {name}"), &[("a.c", text)]);
    }
    repo.git_in("../lib", &["submodule", "add", "../deep", "deep"]);
    repo.commit_in("../lib", "add deep", &[]);
    repo.git_in("../up", &["submodule", "add", "../lib", "lib"]);
    repo.git_in("../up", &["submodule", "update", "--init", "--recursive"]);
    repo.commit_in("../up", "add lib", &[]);
    repo.git_in("../up", &["tag", "v1"]);
    repo.commit_in("../lib", "ticket7", &[("a.c", "int heron;\n")]);
    repo.git_in("../up/lib", &["pull", "origin", "main"]);
    repo.commit_in("../up", "bump lib", &[]);
    repo.commit_in("../lib", "unpinned", &[("a.c", "int wren;\n")]);
    repo
}

fn index_file(repo: &Repo, text: &str) -> crate::Run {
    repo.write("p.toml", text);
    repo.run(&["index", "p.toml", "--fetch"])
}

#[test]
fn a_mirror_has_its_submodules_as_they_are_pinned() {
    let repo = with_submodules();
    let project = "[[projects]]\nname = 'm'\nurl = '../up'\nrevisions = ['v1']\n";
    let run = index_file(&repo, project);
    assert!(run.status == 0 && !run.err.contains("nested"), "{run:#?}");
    assert_eq!(repo.found("heron OR plover OR wren OR abyss"), "m/lib/a.c, m/lib/deep/a.c");
    assert_eq!([repo.found("plover"), repo.found("wren")], ["", ""]);
    assert_eq!(repo.found("plover rev:v1"), "m/lib/a.c");
    assert_eq!([repo.found("hist:ticket7"), repo.found("hist:unpinned")], ["m/lib/a.c", ""]);
    assert_eq!(repo.log(&["m/lib/a.c"]), "ticket7, start lib");
    assert!(repo.out(&["blame", "m/lib/a.c"]).contains("heron"));
    assert!(repo.out(&["blame", "--rev", "v1", "m/lib/a.c"]).contains("plover"));
    assert!(repo.out(&["blame", "m/lib/deep/a.c"]).contains("abyss"));

    // Under rules, the folder could be one that the project's readers may not read.
    let run = index_file(&repo, &format!("{project}[access]\n"));
    assert!(run.err.contains("`submodule_urls`"), "{run:#?}");
    let run = repo.run(&["search", "heron"]);
    assert!(run.status == 1 && run.err.contains("incomplete"), "{run:#?}");
}

#[test]
fn a_revision_has_its_submodules_as_they_are_pinned() {
    let repo = with_submodules();
    let run = |arguments: &[&str]| repo.run_in("../up", arguments);
    for _ in 0..2 {
        assert!(!run(&["index", ".", "--rev", "v1"]).err.contains("nested"));
        let found = run(&["search", "(plover OR abyss OR heron) rev:v1", "--sort", "path"]);
        assert_eq!(
            [found.out, found.err],
            ["lib/a.c:1:int plover;\nlib/deep/a.c:1:int abyss;\n", ""]
        );
    }
    assert!(run(&["blame", "--rev", "v1", "lib/a.c"]).out.contains("plover"));
}

#[test]
fn the_name_of_a_submodule_cannot_lead_to_another_repository() {
    let repo = Repo::new();
    repo.init("../other");
    let secret = repo.commit_in("../other", "start", &[("a.c", "int crown;\n")]);
    std::fs::create_dir(repo.root.join(".git/modules")).unwrap();
    repo.commit(
        "declare",
        &[(".gitmodules", "[submodule \"../../../other/.git\"]\npath = lib\nurl = x\n")],
    );
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{secret},lib")]);
    repo.git(&["commit", "-m", "link"]);
    assert!(repo.index(&["--rev", "main"]).contains("nested: lib"));
    assert_eq!(repo.run(&["search", "crown rev:main"]).status, 1);
}

#[test]
fn a_manifest_lists_projects_at_their_revisions() {
    let repo = Repo::plain();
    for name in ["base", "soong", "tools", "extra", "dropped"] {
        let folder = format!("../site/platform/{name}");
        repo.init(&folder);
        repo.commit_in(&folder, "start", &[("a.c", &format!("int old_{name};\n"))]);
        repo.git_in(&folder, &["tag", "v1"]);
        repo.commit_in(&folder, "go on", &[("a.c", &format!("int new_{name};\n"))]);
    }
    let publish = |more: &str| {
        let main = r#"<?xml version="1.0"?><manifest><remote name="origin" fetch=".."/>
            <default remote="origin" revision="refs/heads/main"/><project name="platform/base" path="build"/>
            <project name="platform/soong" path="build/soong" revision="refs/tags/v1"/>
            <project name="platform/extra" groups="notdefault,darwin"/><project name="platform/dropped"/>
            <include name="more.xml"/></manifest>"#;
        repo.commit_in(
            "../site/platform/manifest",
            "list",
            &[("default.xml", main), ("more.xml", more)],
        );
        let url = repo.root.with_file_name("site/platform/manifest");
        index_file(
            &repo,
            &format!("[[manifests]]\nname = 'os'\nurl = 'file://{}'\n", url.display()),
        )
    };
    let lines = || repo.out(&["grep", "--sort", "path", "^int"]);
    repo.init("../site/platform/manifest");
    let run = publish(
        r#"<manifest><remove-project name="platform/dropped"/><project name="platform/tools" path="dev/tools"/></manifest>"#,
    );
    assert_eq!(run.status, 0, "{run:#?}");
    let first = "os/build/a.c:int new_base;\nos/build-soong/a.c:int old_soong;\nos/dev/tools/a.c:int new_tools;\n";
    assert_eq!(lines(), first);

    publish("<manifest><broken").fails_with("more.xml");
    assert_eq!(repo.run(&["grep", "--sort", "path", "^int"]).out, first);

    publish(
        r#"<manifest><remove-project name="platform/dropped"/><extend-project name="platform/base" revision="v1"/></manifest>"#,
    );
    assert_eq!(lines(), "os/build/a.c:int old_base;\nos/build-soong/a.c:int old_soong;\n");
}
