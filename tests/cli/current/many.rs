//! So many projects that they are indexed in batches, and polled only when something has changed.

use std::fs;

use super::Live;
use crate::history::Repo;

const COUNT: usize = 70;

fn many_projects() -> Live {
    let repo = Repo::plain();
    for number in 0..COUNT {
        let folder = format!("p{number:02}");
        repo.init(&folder);
        repo.commit_in(
            &folder,
            &format!("Mend ticket{number}"),
            &[("a.c", &format!("int in_{number}, shared;\n"))],
        );
    }
    Live::of(repo, &["--projects"])
}

#[test]
fn every_kind_of_change_to_one_of_many_projects_is_seen_at_once() {
    let live = many_projects();
    let found = |query: &str| {
        // The first queries after a change may poll the project whatever has happened.
        let [first, ..] = [(); 3].map(|()| live.ask(&["search", "-l", "--sort", "path", query]));
        assert!(first.status < 2 && !first.err.contains("may"), "{first:#?}");
        first.out.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(found("shared").split(' ').count(), COUNT);
    assert_eq!(found("hist:ticket69"), "p69/a.c");
    assert_eq!([found("hist:ticket70"), found("project:p07 shared")], ["", "p07/a.c"]);
    assert_eq!(found("project:p0[12] -hist:ticket1"), "p02/a.c");

    live.write("p40/b.c", "int wren;\n");
    assert_eq!(found("wren"), "p40/b.c");
    live.git_in("p40", &["add", "b.c"]);
    assert_eq!(found("hist:plover"), "");
    live.git_in("p40", &["commit", "-m", "Add a plover"]);
    assert_eq!(found("hist:plover"), "p40/b.c");
    live.git_in("p40", &["checkout", "-b", "work/new"]);
    assert_eq!(found("hist:plover"), "p40/b.c");
    live.git_in("p40", &["update-ref", "refs/heads/work/new", "HEAD~"]);
    assert_eq!(found("hist:plover"), "");

    live.write("p41/c.inc", "int heron(void) { return 1; }\n");
    assert_eq!([found("heron"), found("heron lang:go")], ["p41/c.inc", ""]);
    live.write("p41/srcdex.toml", "[languages]\n'*.inc' = 'go'\n");
    assert_eq!(found("heron lang:go"), "p41/c.inc");
    live.write("p41/.git/info/exclude", "*.inc\n");
    assert_eq!(found("heron"), "");

    fs::rename(live.root.join("p42"), live.root.with_file_name("away")).unwrap();
    live.write("p42/a.c", "int successor;\n");
    assert_eq!([found("in_42"), found("successor")], ["", "p42/a.c"]);
    live.write("p99/a.c", "int newcomer;\n");
    assert_eq!(found("newcomer"), "p99/a.c");
}

#[test]
fn a_project_that_fails_stops_no_batch() {
    let repo = Repo::plain();
    (0..COUNT).for_each(|number| repo.write(format!("p{number:02}/a.c"), "int shared;\n"));
    repo.write("p66/srcdex.toml", "broken");
    repo.run(&["index", ".", "--projects"]).fails_with("p66");
    let run = repo.run(&["search", "-l", "shared"]);
    assert_eq!(run.out.lines().count(), COUNT - 1);
    assert!(run.err.contains("p66") && !run.err.contains("not indexed yet"), "{run:#?}");
}
