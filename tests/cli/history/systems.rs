//! Mercurial and Subversion, against what their own programs say.

use std::fs;
use std::process::Command;

use super::Repo;
use crate::Run;

impl Repo {
    /// Runs a line of shell in the tree, and returns what it prints.
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command
            .args(["-ec", script])
            .current_dir(&self.root)
            .env("HOME", self.root.with_file_name("home"));
        command.envs([
            ("HGRCPATH", ""),
            ("HGUSER", "Zoë <zoe@example.org>"),
            ("LC_ALL", "C.UTF-8"),
            ("HGENCODING", "utf-8"),
        ]);
        let run: Run = command.output().unwrap().into();
        assert_eq!(run.status, 0, "{script}: {run:#?}");
        run.out
    }

    /// The ids in a command's JSON, one to a line.
    #[track_caller]
    fn ids(&self, arguments: &[&str]) -> String {
        self.column("commit", arguments).replace(", ", "\n") + "\n"
    }

    /// Changes, adds and removes some lines of a file.
    fn edit_at_random(&self, path: &str, random: &mut fastrand::Rng) {
        let old = fs::read_to_string(self.root.join(path)).unwrap_or_default();
        let mut lines =
            Vec::from_iter(old.lines().filter(|_| random.u8(..8) > 0).map(str::to_owned));
        for _ in 0..3 {
            lines.insert(random.usize(..=lines.len()), format!("int name{};", random.u8(..12)));
        }
        lines.push(format!("int last{};\n", random.u32(..)));
        self.write(path, lines.join("\n"));
    }

    /// The patch from `old` to `new` turns the files of the folder `../old` into those of `../new`.
    #[track_caller]
    fn assert_patch_applies(&self, old: &str, new: &str, context: &str) {
        self.write("../patch", self.out(&["diff", "-U", context, old, new]));
        self.shell("cd ../old; git apply --unidiff-zero ../patch; diff -r -x '.hg*' . ../new; cd ..; rm -r old new");
    }
}

const ODD_NAME: &str = "sub/é @1 #'x.c";

#[test]
fn requires_hg_log_and_blame_are_mercurials() {
    let repo = Repo::plain();
    let mut random = fastrand::Rng::with_seed(4);
    repo.shell("hg init");
    let mut commit = |paths: &[&str], script: &str| {
        paths.iter().for_each(|path| repo.edit_at_random(path, &mut random));
        repo.shell(script);
    };
    commit(&["a.c", ODD_NAME, "gone.c"], "hg commit -qAm 'Start with a plover'");
    commit(&["a.c"], "hg commit -m second; hg tag v1; hg mv a.c sub/b.c; hg rm gone.c");
    commit(&["sub/b.c"], "hg commit -m move; hg branch -q side");
    commit(&["sub/b.c", ODD_NAME], "hg commit -m 'side heron'; hg update -q default");
    commit(
        &["sub/b.c"],
        "hg commit -m main; hg merge -q --tool :union side; hg commit -m merge; hg cp sub/b.c c.c",
    );
    commit(&["c.c"], "hg commit -m copy");
    repo.write(".hg/hgrc", "[hooks]\npre-log = touch ../ran\n[alias]\nfiles = !touch ../ran\n[extensions]\nx = ../absent.py\n");
    let listing = "find .hg -type f -printf '%p %T@\n' | sort";
    let before = repo.shell(listing);
    assert!(repo.index(&[]).contains("8 commits"));
    let ours = ["sub/b.c", "c.c", ODD_NAME]
        .map(|path| [repo.ids(&["log", path]), repo.ids(&["blame", path])]);
    assert_eq!(repo.shell(listing), before);
    assert!(!repo.root.with_file_name("ran").exists());
    repo.shell("rm .hg/hgrc");

    for (path, [log, blame]) in ["sub/b.c", "c.c", ODD_NAME].into_iter().zip(ours) {
        assert_eq!(log, repo.shell(&format!(r#"hg log -f -T '{{node}}\n' "{path}""#)), "{path}");
        assert_eq!(
            blame,
            repo.shell(&format!(r#"hg annotate -T "{{lines % '{{node}}\n'}}" "{path}""#)),
            "{path}"
        );
    }
    assert_eq!(repo.ids(&["log"]), repo.shell(r"hg log -f -T '{node}\n'"));
    assert_eq!(repo.ids(&["log", "sub"]), repo.shell(r"hg log -T '{node}\n' sub"));
    assert_eq!(repo.log(&["gone.c"]), "move, Start with a plover");
    assert_eq!(
        repo.ids(&["log", "-L", "1,2", "c.c"]),
        repo.shell(r"hg log -r 'sort(followlines(c.c, 1:2), -rev)' -T '{node}\n'")
    );
    assert_eq!(repo.found("hist:plover"), format!("c.c, sub/b.c, {ODD_NAME}"));
    assert_eq!(repo.found("hist:zoë hist:copy"), "c.c");
    for name in ["v1", "1", "v1^", "side~3"] {
        assert_eq!(
            repo.out(&["show", name, "a.c"]),
            repo.shell(&format!("hg cat -r '{name}' a.c")),
            "{name}"
        );
    }
    repo.run(&["show", "all()", "a.c"]).fails_with("no commit is called");
    repo.run(&["log", "--changed", "name"]).fails_with("needs a git repository");
    for (old, new, context) in [("v1", "default", "3"), ("side", "0", "0"), ("2", "3", "1")] {
        repo.shell(&format!("hg archive -r {old} ../old; hg archive -r {new} ../new"));
        repo.assert_patch_applies(old, new, context);
    }

    let committed = repo.ids(&["blame", "c.c"]);
    repo.shell("sed -i '1i int fresh;' c.c");
    repo.index(&[]);
    assert_eq!(repo.ids(&["blame", "c.c"]), format!("-\n{committed}"));
    repo.shell("hg commit -m wren");
    assert!(repo.index(&[]).contains("9 commits"));
    assert_eq!(repo.found("hist:wren"), "c.c");
}

#[test]
fn requires_svn_log_and_blame_are_subversions() {
    let repo = Repo::plain();
    let mut random = fastrand::Rng::with_seed(5);
    let url = format!("file://{}", repo.root.with_file_name("server").display());
    let mut commit = |paths: &[&str], script: &str| {
        paths.iter().for_each(|path| repo.edit_at_random(path, &mut random));
        repo.shell(&format!("U={url}; {script}; svn update -q"));
    };
    commit(
        &[],
        "svnadmin create ../server; svn mkdir -q --parents -m layout $U/app/trunk $U/app/branches $U/other; svn checkout -q $U/app/trunk .",
    );
    commit(
        &["a.c", ODD_NAME, "gone.c", "old/d.c"],
        "svn add -q --force .; svn commit -qm 'Start with a plover'; svn mkdir -qm secret $U/other/x",
    );
    commit(
        &["a.c"],
        "svn commit -qm second; svn update -q; svn mv -q a.c sub/b.c; svn rm -q gone.c; svn mv -q old new",
    );
    commit(
        &["sub/b.c"],
        "svn commit -qm move; svn cp -qm branch $U/app/trunk $U/app/branches/b; svn switch -q $U/app/branches/b",
    );
    commit(&["sub/b.c", ODD_NAME, "new/d.c"], "svn commit -qm 'Mend the heron'");
    assert!(repo.index(&[]).contains("6 commits"));

    // Every answer comes from what was fetched.
    repo.shell("mv ../server ../away");
    let paths = ["sub/b.c", "new/d.c", ODD_NAME];
    let ours = paths.map(|path| [repo.ids(&["log", path]), repo.ids(&["blame", path])]);
    assert_eq!(repo.found("hist:plover"), format!("new/d.c, sub/b.c, {ODD_NAME}"));
    assert_eq!([repo.found("hist:second"), repo.found("hist:secret")], ["sub/b.c", ""]);
    assert_eq!(repo.log(&["gone.c"]), "move, Start with a plover");
    assert!(!repo.out(&["show", "3"]).contains("secret"));
    assert!(repo.out(&["show", "r5"]).contains("rename to new/d.c"));
    repo.shell("mv ../away ../server");

    let log_of = |path: &str| repo.shell(&format!(r#"svn log -q "{path}@" | grep -o '^r[0-9]*'"#));
    for (path, [log, blame]) in paths.into_iter().zip(ours) {
        assert_eq!(log, log_of(path), "{path}");
        assert_eq!(
            blame,
            repo.shell(&format!(r#"svn blame "{path}@" | awk '{{print "r" $1}}'"#)),
            "{path}"
        );
    }
    assert_eq!([repo.ids(&["log"]), repo.ids(&["log", "sub"])], [log_of("."), log_of("sub")]);
    let last_line = repo.shell("wc -l < sub/b.c");
    assert!(
        repo.log(&["-L", &format!("{0},{0}", last_line.trim()), "sub/b.c"])
            .starts_with("Mend the heron")
    );
    assert_eq!(
        repo.out(&["show", "4", "a.c"]),
        repo.shell(&format!("svn cat {url}/app/trunk/a.c@4"))
    );
    for (old, new, context) in [("2", "7", "3"), ("7", "4", "0"), ("4", "5", "1")] {
        repo.shell(&format!("svn export -q -r {old} . ../old; svn export -q -r {new} . ../new"));
        repo.assert_patch_applies(old, new, context);
    }

    commit(&["new/d.c"], "svn commit -qm wren");
    assert!(repo.index(&[]).contains("7 commits"));
    assert_eq!(repo.found("hist:wren"), "new/d.c");
}

#[test]
fn requires_svn_a_working_copy_that_was_committed_to_git_fetches_nothing() {
    let repo = Repo::new();
    let url = format!("file://{}", repo.root.with_file_name("server").display());
    repo.shell(&format!("svnadmin create ../server; svn checkout -q {url} lib; echo x > lib/a.c; svn add -q lib/a.c; svn commit -qm crown lib; svn update -q lib"));
    repo.commit_in("", "borrow", &[]);
    repo.index(&[]);
    assert_eq!([repo.found("hist:crown"), repo.found("hist:borrow")], ["", "lib/a.c"]);
    assert!(!repo.index_folder().join("mirrors").exists());

    repo.git(&["rm", "-rq", "--cached", "lib"]);
    repo.git(&["commit", "-m", "return it"]);
    repo.index(&[]);
    assert_eq!(repo.found("hist:crown"), "lib/a.c");
}
