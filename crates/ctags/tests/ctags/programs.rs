//! Programs that are not the right one, or that hang or crash.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use srcdex_ctags::{Ctags, Session, Unavailable};
use srcdex_syntax::{Analysis, Shortfall};
use tempfile::TempDir;

use crate::{LIMIT, installed, outline};

/// Answers as ctags does, and does what the first line of each text says.
const MOCK: &str = r#"
case "$*" in
  *--version) echo 'Universal Ctags 9.1(abc), Copyright'; exit;;
  *--list-features) printf 'json  yes\ninteractive  yes\n'; exit;;
  *--list-languages) printf 'Mock\nOld [disabled]\n'; exit;;
esac
echo "$$ $PWD" >> "$0.started"
tag() { echo "{\"_type\": \"tag\", \"name\": \"$1\", \"line\": $2, \"end\": 99, \"kind\": \"$3\"}"; }
while read -r request && read -r order; do
  case "$order" in
    hang) exec sleep 60;;
    crash) tag crash 1 function; kill -9 $$;;
    babble) echo 'not JSON';;
    fatal) echo '{"_type": "error", "message": "no", "fatal": true}';;
    warn) echo '{"_type": "error", "message": "hm", "warning": true}'; tag warn 1 function;;
    odd*) tag Other 1 novelty; tag MIXED 1 variable; tag lost 0 function; tag lost 7 function;;
    *) tag "$order" 1 function;;
  esac
  echo '{"_type": "completed"}'
  [ "$order" != last ] || exit
done
"#;

struct Script {
    path: PathBuf,
    folder: TempDir,
}

impl Script {
    fn new(body: &str) -> Script {
        let folder = tempfile::tempdir().unwrap();
        let draft = folder.path().join("draft");
        let path = folder.path().join("ctags");
        fs::write(&draft, format!("#!/bin/sh\n{body}\n")).unwrap();
        // A file that this process has written may be open in another test's child, and so busy.
        assert!(Command::new("cp").args([&draft, &path]).status().unwrap().success());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        Script { path, folder }
    }

    fn find(&self) -> Result<Ctags, Unavailable> {
        Ctags::find(Some(&self.path))
    }

    /// The id and the folder of each process that was started for texts.
    fn started(&self) -> Vec<(String, PathBuf)> {
        let log = fs::read_to_string(self.folder.path().join("ctags.started")).unwrap();
        let entries = log.lines().map(|line| line.split_once(' ').unwrap());
        entries.skip(1).map(|(id, folder)| (id.into(), folder.into())).collect()
    }
}

fn ask(session: &mut Session, text: &str, limit: Duration) -> Result<String, Shortfall> {
    let mut analysis = Analysis::default();
    let outcome = session.definitions("Mock", b"a", text.as_bytes(), limit, &mut analysis);
    assert!(outcome.is_ok() || analysis == Analysis::default());
    outcome.map(|()| outline(&analysis, text))
}

#[test]
fn other_programs_are_refused_with_a_reason() {
    let cases = [
        ("echo 'Exuberant Ctags 5.8, Copyright'", "is Exuberant Ctags"),
        ("echo 'ctags (GNU Emacs 29.1)'", "is not Universal Ctags"),
        ("echo 'usage: ctags [-BFadtuwvx] file ...' >&2; exit 1", "is not Universal Ctags"),
        (&MOCK.replace("json  yes", "regex  json"), "without the `json` feature"),
        (&MOCK.replace("while read", "exit 1; while read"), "9.1(abc)) does not work"),
    ];
    for (body, reason) in cases {
        let message = Script::new(body).find().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    for missing in ["/no/such/ctags", "no-such-ctags"] {
        let message = Ctags::find(Some(Path::new(missing))).unwrap_err().to_string();
        assert!(message.starts_with(&format!("cannot run {missing}: ")), "{message}");
    }
}

#[test]
fn one_process_serves_a_session_and_ends_with_it() {
    let script = Script::new(MOCK);
    let ctags = script.find().unwrap();
    assert_eq!(ctags.version(), "9.1(abc)");
    assert!(ctags.has_parser("mock") && ctags.has_parser("Terraform") && !ctags.has_parser("Old"));
    let mut session = ctags.session();
    assert_eq!(script.started(), []);
    for name in ["one", "warn", "two"] {
        assert_eq!(ask(&mut session, name, Duration::MAX), Ok(format!("function {name}")));
    }
    drop(session);
    let [(id, folder)] = &script.started()[..] else { panic!("not one process") };
    let signalled = Command::new("sh").args(["-c", "kill -0 $0", id]).output().unwrap();
    assert!(!signalled.status.success() && !folder.exists());
}

#[test]
fn a_hang_ends_at_the_limit() {
    let script = Script::new(MOCK);
    let mut session = script.find().unwrap().session();
    // The second is more than a pipe holds, and is never read.
    for text in ["hang".into(), format!("hang\n{}", "x".repeat(1 << 20))] {
        let start = Instant::now();
        assert_eq!(ask(&mut session, &text, Duration::from_millis(100)), Err(Shortfall::TimeLimit));
        assert!(start.elapsed() < Duration::from_secs(20));
        assert_eq!(ask(&mut session, "next", LIMIT).unwrap(), "function next");
    }
}

#[test]
fn a_failure_costs_one_text() {
    let script = Script::new(MOCK);
    let mut session = script.find().unwrap().session();
    for text in ["crash", "babble", "fatal", &format!("crash\n{}", "x".repeat(1 << 20))] {
        assert_eq!(ask(&mut session, text, LIMIT), Err(Shortfall::CtagsFailed));
        assert_eq!(ask(&mut session, "next", LIMIT).unwrap(), "function next");
    }
    // One that ends between texts costs none.
    for name in ["last", "next"] {
        assert_eq!(ask(&mut session, name, LIMIT), Ok(format!("function {name}")));
    }
}

#[test]
fn odd_tags_are_made_to_fit() {
    let script = Script::new(MOCK);
    let mut session = script.find().unwrap().session();
    assert_eq!(ask(&mut session, "odd Mixed", LIMIT).unwrap(), "unknown Other; variable Mixed");
}

#[test]
fn no_option_file_is_loaded() {
    let ctags = installed();
    // Runs it where it would find options: at home, and in its working folder.
    let script = Script::new(&format!(
        "cd \"${{0%/*}}\"; unset XDG_CONFIG_HOME; HOME=$PWD exec '{}' \"$@\"",
        ctags.program().display()
    ));
    let options = script.folder.path().join(".ctags.d");
    fs::create_dir(&options).unwrap();
    fs::write(options.join("a.ctags"), "--kinds-Perl=-s\n--langdef=Planted\n").unwrap();
    let listed = Command::new(&script.path).arg("--list-languages").output().unwrap();
    assert!(String::from_utf8_lossy(&listed.stdout).contains("Planted"));

    let ctags = script.find().unwrap();
    assert!(!ctags.has_parser("Planted"));
    let analysis = crate::analyse(&mut ctags.session(), "Perl", b"sub mix { }", Vec::new());
    assert_eq!(analysis.definitions.len(), 1);
}
