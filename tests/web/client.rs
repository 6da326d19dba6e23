//! `--server` and the watcher: every reading command prints what it prints by itself, or says why it
//! cannot.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::harness::{Server, Tree};

const SHAPES: &str = "struct Shape { virtual int area(); };
struct Square : Shape { int area() override { return side * side; } int side; };
";

/// Arguments are split at spaces. `{first}` is the id of the first commit.
const ANYWHERE: &str = "
search add
search add --json
search add -l --sort path
search add -c --color always
search defs:add --explain
search add --limit 1
search hist:adder
search hist:rename --json
search add rev:v*
search add rev:v1 --json
search add rev:nothing
search q->n)
search lang:nothing
search absent
grep add
grep -n -C1 add --color always
grep --json -i ADD
grep -c -U return.*\\n
grep -o --vimgrep add\\(.
grep -l add -t py
grep add -g *.c
grep add -t nothing
grep -v -c add
grep -q add
grep -q absent
grep caf
grep (
grep a\\nb
grep add --rev v1
grep add --rev nothing
grep add --explain --no-ignore
def add
def add --json
def add --declaration --rev v1
def absent
refs add
refs add --group --role call
refs add --limit 1
callers add --depth 2 --json
callees twice --group
hierarchy Shape --group
hierarchy add
log
log --files --json
log -n 1 --grep rename
log --changed subtract
log --rev nothing
show v1
show HEAD --json
show {first} --color always
show nothing
diff v1 HEAD
diff {first} v1 --json -U0
diff HEAD HEAD
status --json
";

/// `@` stands for the way from the current folder to the project `p`.
const WITH_PATHS: &str = "
grep add @a.c
grep add @doc @missing
grep add @link.c
grep x @logo.bin
grep add @empty
lines add @a.c
lines add @a.c --plain --rev v1
lines rev:v1 @doc/notes.txt
lines add @doc
lines add @missing
outline @a.c
outline @shapes.cpp --all --json
outline @logo.bin
def @a.c:5:10
def @a.c:99:1
refs @a.c:1:5 --json
callers @a.c:1:5
log @a.c
log @old.c --json
blame @a.c
blame @doc/notes.txt -L 2 --json
blame @a.c --rev v1 --color always
blame @doc
show v1 @doc/notes.txt
show v1 @a.c --json
show v1 @missing
diff v1 HEAD @doc
";

#[derive(Debug, PartialEq)]
struct Printed {
    status: i32,
    out: String,
    err: String,
}

fn run(mut command: Command) -> Printed {
    let output = command.output().unwrap();
    // Only the timings of `grep --json` may differ, and the watcher in `status --json`.
    let out = output.stdout.split_inclusive(|&byte| byte == b'\n');
    let out = out.map(|line| line.escape_ascii().to_string());
    let out = out.map(|line| line.split("elapsed").next().unwrap().to_owned());
    let out = out.map(|line| line.split("watcher").next().unwrap().to_owned()).collect();
    let err = String::from_utf8(output.stderr).unwrap();
    Printed { status: output.status.code().unwrap(), out, err }
}

fn run_in(tree: &Tree, folder: &Path, flags: &[&str], line: &str) -> Printed {
    let mut command = tree.command(flags);
    command.current_dir(folder).args(line.split(' '));
    run(command)
}

#[track_caller]
fn assert_fails(printed: Printed, cause: &str) {
    assert!(printed.status == 2 && printed.out.is_empty(), "{printed:?}");
    assert!(printed.err.contains(cause), "{printed:?}");
}

/// A server of two projects, and the id of the first commit.
fn serve(options: &[&str]) -> (Server, String) {
    let (tree, [first, ..]) = crate::two_projects_and_commits();
    tree.write("p/shapes.cpp", SHAPES);
    tree.write("p/logo.bin", b"\0x");
    std::fs::create_dir(tree.root.join("p/empty")).unwrap();
    tree.write("p/latin.txt", b"caf\xe9 add\r\n");
    std::os::unix::fs::symlink("a.c", tree.root.join("p/link.c")).unwrap();
    // A link that leaves its project is a gap, so most answers have a notice.
    std::os::unix::fs::symlink("../q/lib", tree.root.join("p/outside")).unwrap();
    let index = tree.root.with_file_name("index");
    let fixed = ["--projects", "--rev", "v*", "--no-watch", "--index", index.to_str().unwrap()];
    (tree.serve(&[&fixed, options].concat()), first)
}

#[test]
fn reading_commands_print_the_same_locally_and_through_a_server() {
    let (server, first) = serve(&["--prefix", "/source"]);
    let tree = &server.tree;
    let index = tree.root.with_file_name("index");
    let local = ["--index", index.to_str().unwrap()];
    let url = server.url("/");
    let mut statuses = [0; 3];
    for (folder, way_to_p) in [("..", "p/"), (".", "p/"), ("p", ""), ("p/doc", "../")] {
        let folder = tree.root.join(folder);
        let lines =
            [ANYWHERE, &WITH_PATHS.replace('@', way_to_p)].concat().replace("{first}", &first);
        for line in lines.lines().filter(|line| !line.is_empty()) {
            let expected = run_in(tree, &folder, &local, line);
            assert_eq!(
                run_in(tree, &folder, &["--server", &url], line),
                expected,
                "{line} in {folder:?}"
            );
            statuses[expected.status as usize] += 1;
            if !line.starts_with("status") {
                let mut watched = tree.command(&local);
                watched.env_remove("SRCDEX_NO_UPDATE").current_dir(&folder).args(line.split(' '));
                assert_eq!(run(watched), expected, "{line} in {folder:?}, through the watcher");
            }
        }
    }
    let stopped = run_in(tree, &tree.root, &local, "stop");
    assert_eq!(stopped.err.starts_with("stopped the watcher"), cfg!(target_os = "linux"));
    let [found, nothing, failed] = statuses;
    assert!(found > 200 && nothing > 20 && (40..80).contains(&failed), "{statuses:?}");
}

#[test]
fn a_checkout_of_a_project_counts_as_its_folder() {
    let (server, _) = serve(&[]);
    let tree = &server.tree;
    tree.write("../elsewhere/p/doc/notes.txt", "edited\n");
    for name in ["a.c", "shapes.cpp", "logo.bin", "latin.txt"] {
        tree.write(format!("../elsewhere/p/{name}"), "");
    }
    for name in ["a.c", "shapes.cpp", "logo.bin", "latin.txt", "doc/notes.txt"] {
        tree.write(format!("../elsewhere/p/doc/p/{name}"), "");
    }
    tree.write("../unrelated/p/a.c", "");
    let checkout = tree.root.with_file_name("elsewhere").join("p");
    let ask = |folder: &Path, line| run_in(tree, folder, &["--server", &server.url("")], line).out;
    assert_eq!(ask(&checkout.join("doc"), "grep add"), r"notes.txt:how to add\n");
    assert_eq!(ask(&checkout.join("doc"), "search -l defs:add"), r"../a.c\n");
    assert_eq!(ask(&checkout, "search -l defs:adder"), r"q/lib/b.py\n");
    assert_eq!(ask(&checkout.join("doc/p"), "search -l defs:add"), r"../../a.c\n");
    let unrelated = tree.root.with_file_name("unrelated").join("p");
    assert_eq!(ask(&unrelated, "search -l defs:add"), r"p/a.c\n");
}

#[test]
fn a_public_server_keeps_its_folders_to_itself() {
    let (server, _) = serve(&["--public"]);
    let tree = &server.tree;
    let ask =
        |line| run_in(tree, &tree.root.join("p/doc"), &["--server", &server.url("")], line).out;
    for line in ["status", "status --json"] {
        let status = ask(line);
        assert!(
            status.contains("segment") && !status.contains(tree.scratch.path().to_str().unwrap())
        );
    }
    // The client recognises the folders by their names and entries.
    assert_eq!(ask("search -l --sort path defs:add*"), r"../a.c\n../../q/lib/b.py\n");
}

#[test]
fn a_token_comes_from_the_environment_or_a_file() {
    let tree = crate::two_projects();
    let rules =
        "[access]\ntokens = 'tokens'\n[[access.rules]]\nprojects = ['q']\nusers = ['ann']\n";
    tree.write("../site.toml", rules);
    let token =
        tree.run(&["token", "create", "laptop", "--user", "ann", "--config", "../site.toml"]);
    tree.write("../token", format!("\u{feff}{}\r\n", token.trim()));
    tree.run(&["index", ".", "--projects"]);
    let server = tree.start(&[".", "--no-index", "--config", "../site.toml"]);
    let ask = |variables: &[(&str, &str)], line: &str| {
        let mut command = tree.command(&[]);
        command
            .args(line.split(' '))
            .env("SRCDEX_SERVER", server.url(""))
            .envs(variables.iter().copied());
        run(command)
    };
    let ann = [("SRCDEX_TOKEN", token.trim())];
    assert_eq!(ask(&ann, "grep -l add").out, r"q/lib/b.py\n");
    assert_eq!(ask(&[], "grep -l add --token-file ../token").out, r"q/lib/b.py\n");
    let status = ask(&ann, "status");
    assert!(status.out.contains("project q") && !status.out.contains(tree.root.to_str().unwrap()));
    assert_fails(ask(&ann, "outline p/a.c"), "p/a.c: ");
    assert_fails(ask(&[], "grep add"), "needs a token; put a token");
    assert_fails(ask(&[("SRCDEX_TOKEN", "placeholder")], "grep add"), "refused the token");
    assert_fails(ask(&[], "grep add --token-file ../absent"), "cannot read the token in ../absent");
    // The variable leaves the commands that write alone, and the flag is refused by them.
    assert_eq!(ask(&[], "verify").status, 0);
    let unset = [("SRCDEX_SERVER", ""), ("SRCDEX_INDEX", ""), ("SRCDEX_TOKEN_FILE", "")];
    assert_eq!(ask(&unset, "grep -q add").status, 0);
    assert_fails(ask(&[], "grep add --server="), "--server is empty");
    let mixed_up = ask(&[("SRCDEX_TOKEN_FILE", token.trim())], "grep add");
    assert!(!mixed_up.err.contains(token.trim()));
    assert_fails(mixed_up, "is a token, and not a file");
    assert_fails(ask(&[], "index --server http://localhost"), "takes no --server");
    assert_fails(ask(&[("SRCDEX_INDEX", "x")], "grep add"), "either an index");
}

#[test]
fn errors_do_not_name_the_servers_folders_to_a_limited_reader() {
    let tree = crate::two_projects();
    tree.write("../site.toml", "[[access.rules]]\nprojects = ['p']\nanonymous = true\n");
    tree.run(&["index", ".", "--projects"]);
    let server = tree.start(&[".", "--no-index", "--config", "../site.toml"]);
    let outside = tree.scratch.path();
    for gone in ["p/.git", "p"] {
        std::fs::remove_dir_all(tree.root.join(gone)).unwrap();
        for line in ["log p", "blame p/a.c", "show HEAD", "diff v1 HEAD"] {
            let printed = run_in(&tree, outside, &["--server", &server.url("")], line);
            assert_eq!(printed.status, 2, "{printed:?}");
            assert!(!printed.err.contains(outside.to_str().unwrap()), "{printed:?}");
        }
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let tree = Tree::new(&[("a.txt", "needle\n".repeat(200_000)), ("b.txt", "needle\n".into())]);
    let server = tree.serve(&[]);
    let mut command = tree.command(&["grep", "needle", "--server", &server.url("")]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

/// Answers one request with `response`, and closes the connection.
fn ask_mock(response: &'static str) -> Printed {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let mock = std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let length =
            head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last();
        stream.read_exact(&mut vec![0; length.unwrap()]).unwrap();
        stream.get_mut().write_all(response.as_bytes()).unwrap();
    });
    let printed = run(Tree::new(&[("a", "")]).command(&["search", "x", "--server", &url]));
    mock.join().unwrap();
    printed
}

#[test]
fn a_server_that_cannot_answer_gets_a_clear_error() {
    let newer = "HTTP/1.1 400 Bad Request\r\nsrcdex-protocol: 99\r\nsrcdex-version: 7.0.0\r\n\r\n";
    assert_fails(ask_mock(newer), "has protocol 99 (srcdex 7.0.0), and this is protocol ");
    assert_fails(ask_mock("HTTP/1.1 404 Not Found\r\n\r\n"), "a version that is too old");
    assert_fails(ask_mock("HTTP/1.1 200 OK\r\n\r\n<html>"), "it is no srcdex");
    assert_fails(ask_mock("HTTP/1.1 302 Found\r\nlocation: /login\r\n\r\n"), "redirects to /login");
    assert_fails(ask_mock("HTTP/1.1 502 Bad Gateway\r\n\r\n"), "cannot answer: 502 Bad Gateway");
    assert_fails(ask_mock("HTTP/1.1 200 OK\r\nsrcdex-protocol: 7\r\n\r\n"), "is incomplete");

    let tree = Tree::new(&[("a", "")]);
    let ask = |url: &str| run(tree.command(&["search", "x", "--server", url]));
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert_fails(ask(&format!("http://{closed}")), "cannot reach the server at http://127.0.0.1");
    assert_fails(ask("localhost:8080"), "must be a URL");
    let with_login = ask("http://ann:placeholder@localhost");
    assert!(!with_login.err.contains("placeholder"));
    assert_fails(with_login, "must have no login");
}
