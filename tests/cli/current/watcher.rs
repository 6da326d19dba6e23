//! The watcher's process: how it starts, when it ends, and what happens when it fails.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::{Live, eventually, is_running, signal};
use crate::Run;

fn watched() -> (Live, u64) {
    let live = Live::new(&[("a.c", "tea\n")]);
    assert_eq!(live.files_with("tea", &[]), "a.c");
    let pid = live.watcher().unwrap();
    (live, pid)
}

/// The same command line and environment for another program.
fn relaunch(command: &Command, launcher: &[&std::ffi::OsStr]) -> Command {
    let mut other = Command::new(launcher[0]);
    other.args(&launcher[1..]).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => other.env(name, value),
            None => other.env_remove(name),
        };
    }
    other.current_dir(command.get_current_dir().unwrap());
    other
}

#[test]
fn status_shows_it_and_stop_ends_it() {
    let (live, pid) = watched();
    assert!(live.ask(&["status"]).out.contains(&format!("watcher: process {pid}, running for")));
    live.ask(&["stop"]).says(&format!("stopped the watcher, process {pid}"));
    eventually("it is gone", || !is_running(pid));
    assert!(live.ask(&["status"]).out.contains("watcher: not running"));
    live.ask(&["stop"]).says("no watcher is running");
}

#[test]
fn it_prints_for_the_callers_terminal_folder_and_input() {
    let (live, _) = watched();
    live.write("sub/b.c", "tea \u{9b}\n");
    live.write("patterns", "tea\n");
    let run = |line: &str| {
        let script = line.replace("srcdex", &format!("'{}'", env!("CARGO_BIN_EXE_srcdex")));
        let launcher = ["sh", "-c", &script];
        Run::from(relaunch(&live.query(&[]), &launcher.map(AsRef::as_ref)).output().unwrap())
    };
    for line in [
        "script -qec \"srcdex grep tea FLAG\" /dev/null",
        "NO_COLOR=1 script -qec \"srcdex search tea FLAG\" /dev/null",
        "cd sub && srcdex grep tea FLAG . ../a.c missing",
        "srcdex grep -f - FLAG <patterns",
        "srcdex grep -e --index -e tea FLAG",
        "srcdex grep --no-such-flag FLAG",
        "srcdex grep tea FLAG >/dev/full",
    ] {
        let [watched, alone] = ["", "--no-watcher"].map(|flag| run(&line.replace("FLAG", flag)));
        assert!(!watched.out.is_empty() || watched.status == 2, "{line}: {watched:#?}");
        assert_eq!((watched.status, watched.out), (alone.status, alone.out), "{line}");
        assert_eq!(watched.err.lines().next(), alone.err.lines().next(), "{line}");
    }
}

#[test]
fn commands_that_start_together_share_one() {
    let live = Live::new(&[("a.c", "tea\n")]);
    let start = |_| live.query(&["grep", "tea"]).stdout(Stdio::piped()).spawn().unwrap();
    for command in (0..6).map(start).collect::<Vec<_>>() {
        assert_eq!(command.wait_with_output().unwrap().stdout, b"a.c:tea\n");
    }
    let wanted = format!("watcher\0--index\0{}\0", live.index.display());
    let is_watcher = |process: &fs::DirEntry| {
        fs::read(process.path().join("cmdline")).is_ok_and(|line| line.ends_with(wanted.as_bytes()))
    };
    eventually("one is left", || {
        fs::read_dir("/proc").unwrap().flatten().filter(is_watcher).count() == 1
    });
}

#[test]
fn it_holds_nothing_of_its_caller() {
    let live = Live::new(&[("a.c", "tea\n")]);
    let query = live.query(&["grep", "tea"]);
    let launcher = ["sh", "-c", "exec \"$@\" 7>&1", "sh", env!("CARGO_BIN_EXE_srcdex")];
    // This returns only once every copy of the pipes is closed.
    let output = relaunch(&query, &launcher.map(AsRef::as_ref)).output().unwrap();
    assert_eq!(output.stdout, b"a.c:tea\n");
    let pid = live.watcher().unwrap();
    assert_eq!(fs::read_link(format!("/proc/{pid}/cwd")).unwrap().to_str(), Some("/"));
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let session = stat.rsplit(") ").next().unwrap().split(' ').nth(3).unwrap();
    assert_eq!(session, pid.to_string());
}

#[test]
fn it_exits_when_its_index_or_its_tree_is_deleted() {
    let (live, pid) = watched();
    fs::rename(&live.index, live.scratch.path().join("moved")).unwrap();
    eventually("it is gone", || !is_running(pid));
    assert!(!live.index.exists());

    let (live, pid) = watched();
    fs::remove_dir_all(&live.root).unwrap();
    eventually("it is gone", || !is_running(pid));
}

#[test]
fn one_callers_limits_do_not_bind_the_next() {
    for (limit, is_watched) in [("-Sf 1", true), ("-f 1", false), ("-n 64", false)] {
        let live = Live::new(&[("a.c", "tea\n")]);
        let script = format!("ulimit {limit} && exec \"$@\"");
        let launcher = ["sh", "-c", &script, "sh", env!("CARGO_BIN_EXE_srcdex")];
        let output = relaunch(&live.query(&["grep", "tea"]), &launcher.map(AsRef::as_ref)).output();
        assert_eq!(output.unwrap().stdout, b"a.c:tea\n");
        assert_eq!(live.watcher().is_some(), is_watched, "{limit}");
        live.write("b.c", "tea\n");
        assert_eq!(live.files_with("tea", &[]), "a.c b.c");
    }
}

#[test]
fn it_exits_when_idle() {
    let live = Live::new(&[("a.c", "tea\n")]);
    let ask = |idle| {
        Run::from(live.query(&["grep", "tea"]).env("SRCDEX_WATCHER_IDLE", idle).output().unwrap())
    };
    ask("soon").fails_with("SRCDEX_WATCHER_IDLE: `soon` is no length of time");
    assert_eq!(ask("2s").status, 0);
    let pid = live.watcher().unwrap();
    eventually("it is gone", || !is_running(pid));
}

#[test]
fn another_binary_replaces_it_and_it_exits_with_its_own() {
    let (live, first) = watched();
    let copy = live.scratch.path().join("srcdex");
    // A child of another test could inherit a descriptor of ours, and keep the copy from running.
    assert!(
        Command::new("cp").arg(env!("CARGO_BIN_EXE_srcdex")).arg(&copy).status().unwrap().success()
    );
    let ask =
        |arguments| Run::from(relaunch(&live.query(arguments), &[copy.as_ref()]).output().unwrap());
    assert_eq!(ask(&["grep", "tea"]).out, "a.c:tea\n");
    let second = ask(&["status", "--json"]).json()[0]["watcher"]["pid"].as_u64().unwrap();
    eventually("the first is gone", || !is_running(first));
    assert_eq!(fs::read_link(format!("/proc/{second}/exe")).unwrap(), copy);
    fs::remove_file(&copy).unwrap();
    eventually("the second is gone", || !is_running(second));
}

#[test]
fn one_that_hangs_is_replaced() {
    let (live, pid) = watched();
    signal("STOP", pid);
    live.write("b.c", "tea\n");
    assert_eq!(live.files_with("tea", &[]), "a.c b.c");
    eventually("it is gone", || !is_running(pid));
    let successor = live.watcher().unwrap();
    signal("STOP", successor);
    live.ask(&["stop"]).says("stopped the watcher");
    eventually("it is gone", || !is_running(successor));
}

#[test]
fn an_answer_goes_on_when_it_dies_halfway() {
    let live = Live::new(&[("a.c", "cup\n")]);
    let names: Vec<String> = (100..400).map(|number| format!("f{number}.txt")).collect();
    let text = "a line of tea that fills every buffer on its way\n".repeat(200);
    names.iter().for_each(|name| live.write(name, &text));
    let whole = live.ask(&["grep", "tea"]).out;
    assert_eq!(whole.lines().count(), 300 * 200);
    live.write("../patterns", "tea\n");
    // With `-f`, the command asks the watcher's service, and formats the answer itself.
    let ways: [&[&str]; 2] = [&["grep", "tea"], &["grep", "-f", "../patterns"]];
    for (arguments, edits_meanwhile) in ways.into_iter().flat_map(|way| [(way, false), (way, true)])
    {
        live.write(&names[0], &text);
        let mut query = live.query(arguments);
        let mut command = query.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(command.stdout.take().unwrap());
        let mut printed = String::new();
        output.read_line(&mut printed).unwrap();
        signal("KILL", live.watcher().unwrap());
        if edits_meanwhile {
            live.write(&names[0], "tea\n");
        }
        output.read_to_string(&mut printed).unwrap();
        let run = Run::from(command.wait_with_output().unwrap());
        match edits_meanwhile {
            false => assert!(run.status == 0 && printed == whole, "{run:#?}"),
            true => run.fails_with("the answer is incomplete: the watcher ended"),
        }
    }
}

#[test]
fn damage_that_comes_after_it_has_read_a_file_is_found() {
    let (live, _) = watched();
    live.ask(&["stop"]);
    assert_eq!(live.files_with("tea", &[]), "a.c");
    let (path, mut bytes) = live
        .stored()
        .into_iter()
        .find(|(path, _)| path.extension() == Some("snapshot".as_ref()))
        .unwrap();
    let name = bytes.windows(3).position(|window| window == b"a.c").unwrap();
    bytes[name] = b'z';
    let file = fs::File::options().write(true).open(path).unwrap();
    std::os::unix::fs::FileExt::write_all_at(&file, &bytes, 0).unwrap();
    let run = live.ask(&["grep", "tea"]);
    assert!(run.out == "a.c:tea\n" || run.status == 2 && run.err.contains("damaged"), "{run:#?}");
}

#[test]
fn another_user_gets_nothing_from_it_requires_root() {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::net::{SocketAddr, UnixStream};

    let (live, _) = watched();
    let folder = live.index.metadata().unwrap();
    assert_eq!(folder.uid(), 0, "run as root, or pass `-- --skip requires_root`");
    let sockets = fs::read_to_string("/proc/net/unix").unwrap();
    let ending = format!("/{}/{}", folder.dev(), folder.ino());
    let line = sockets.lines().find(|line| line.ends_with(&ending)).unwrap();
    let address = SocketAddr::from_abstract_name(line.split_once('@').unwrap().1).unwrap();
    let reply_to = |user| {
        let address = address.clone();
        let ask = move || {
            let mut stream = UnixStream::connect_addr(&address)?;
            // It may have hung up already.
            let _ = std::io::Write::write_all(&mut stream, b"\x07\0\0\0\xa6Status");
            match stream.read(&mut [0]) {
                Ok(1) => Ok(()),
                _ => Err(std::io::Error::from_raw_os_error(libc::EACCES)),
            }
        };
        let mut command = Command::new("true");
        command.uid(user).current_dir("/");
        #[allow(unsafe_code)]
        // SAFETY: the closure only makes system calls, and allocates nothing.
        unsafe {
            command.pre_exec(ask);
        }
        command.status().is_ok()
    };
    assert!(reply_to(0) && !reply_to(65534));
}
