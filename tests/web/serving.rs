//! Starting, ending, and what every response has.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::escaped;
use crate::harness::{Server, Tree, eventually};

#[test]
fn serves_under_a_prefix() {
    let server = Tree::new(&[("a.c", "int a;\n")]).serve(&["--prefix", "/source/"]);
    assert_eq!((&server.prefix[..], &server.get("/healthz").text[..]), ("/source", "ok\n"));
    let outside = |path| server.fetch("GET", &format!("http://{}{path}", server.host), &[], "");
    assert_eq!(outside("/").header("location"), "/source/");
    assert_eq!(outside("/source?a=b").header("location"), "/source/?a=b");
    outside("/healthz").fails_with(404, "start with /source/");
    outside("/sourcehealthz").fails_with(404, "start with /source/");
}

#[test]
fn a_forwarded_prefix_is_checked() {
    let server = Tree::new(&[("a.c", "int a;\n")]).serve(&["--prefix", "/source"]);
    let root = |prefix| {
        server.fetch(
            "GET",
            &format!("http://{}/", server.host),
            &[("x-forwarded-prefix", prefix)],
            "",
        )
    };
    assert_eq!(root("/code/source/").header("location"), "/code/source/");
    for prefix in
        ["//example.org", "https://example.org", "/a/../b", "/a\"b", "code", "/\\example.org"]
    {
        root(prefix).fails_with(400, "X-Forwarded-Prefix");
        server
            .get_with("/readyz", &[("x-forwarded-prefix", prefix)])
            .fails_with(400, "X-Forwarded-Prefix");
    }
}

#[test]
fn other_origins_read_only_if_they_are_named() {
    let tree = Tree::new(&[("a.c", "int a;\n")]);
    let allowed = |server: &Server, path: &str, origin: &str| {
        server
            .get_with(path, &[("origin", origin)])
            .header("access-control-allow-origin")
            .to_owned()
    };
    let ours = "https://tools.example.org";
    let theirs = "https://example.org";
    let closed = tree.serve(&[]);
    let named =
        tree.serve(&["--cors", "http://a.example", "--cors", "https://Tools.example.org:443/"]);
    let open = tree.serve(&["--cors", "*"]);
    for path in [
        "/api/v1/search?full=a",
        "/api/v1/search",
        "/api/v1/suggest/config",
        "/api/v1/file/content?path=/proj/a.c",
        "/api/srcdex/v1/search?q=a",
    ] {
        let asked = [(&closed, ours), (&named, ours), (&named, theirs), (&open, theirs)];
        let answers = asked.map(|(server, origin)| allowed(server, path, origin));
        assert_eq!(answers, ["", ours, "", "*"], "{path}");
    }
    for path in ["/api/v1/projects", "/raw/proj/a.c"] {
        assert_eq!(allowed(&open, path, theirs), "", "{path}");
    }
}

#[test]
fn on_loopback_it_answers_only_to_its_own_names() {
    let tree = Tree::new(&[("a.c", "int a;\n")]);
    let plain = tree.serve(&[]);
    let proxied = tree.serve(&["--host", "Code.example.org"]);
    let ask = |server: &Server, host| server.get_with("/raw/proj/a.c", &[("host", host)]);
    for host in ["localhost", "LOCALHOST.:8080", "code.localhost", "127.0.0.2:1", "[::1]:8080"] {
        assert_eq!([ask(&plain, host).status, ask(&proxied, host).status], [200; 2], "{host}");
    }
    ask(&plain, "code.example.org:443").fails_with(403, "start it with --host code.example.org");
    assert_eq!(ask(&proxied, "code.example.org:443").status, 200);
    for host in ["example.org", "localhost.example.org", "127.0.0.1.example.org", "notlocalhost"] {
        ask(&proxied, host).fails_with(403, "reverse proxy");
    }
    ask(&plain, "example.org@localhost").fails_with(400, "no host's name");
}

#[test]
fn faults_at_the_start_end_it() {
    let tree = Tree::new(&[("a.c", "int a;\n"), ("blank", "\n")]);
    let fails = |arguments: &[&str], cause: &str| {
        let output =
            tree.command(&["serve", "--listen", "127.0.0.1:0"]).args(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && errors.contains(cause), "{errors}");
    };
    fails(&["--no-index"], "no index covers");
    fails(&["none"], "cannot index none");
    tree.write("taken/other.txt", "not an index\n");
    fails(&[".", "--index", "taken"], "holds other files");
    fails(&["--prefix", "source"], "no path like /source");
    fails(&["--cors", "example.org"], "an origin like https://example.org");
    fails(&["--host", "https://example.org"], "no host's name");
    fails(&["--admin-token-file", "blank"], "holds no token");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    fails(&["--listen", &address], &format!("cannot listen on {address} (--listen names another"));
}

#[test]
fn responses_are_guarded_tagged_and_compressed() {
    let text = "<script>let a;</script>\n".repeat(200);
    let server = Tree::new(&[("a.html", &text)]).serve(&["--no-watch"]);
    let path = "/api/v1/file/content?path=/proj/a.html";
    for reply in [path, "/healthz", "/api/v1/search", "/no/such/page"].map(|path| server.get(path))
    {
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        assert!(
            reply
                .header("content-security-policy")
                .starts_with("default-src 'none'; script-src 'self';")
        );
    }
    let plain = server.get(path);
    assert_eq!(plain.header("content-type"), "text/plain");
    let again = || {
        server.get_with(path, &[("if-none-match", &format!("\"other\", {}", plain.header("etag")))])
    };
    assert_eq!(
        (again().status, again().text, again().header("etag")),
        (304, String::new(), plain.header("etag"))
    );
    let packed = server.get_with(path, &[("accept-encoding", "gzip")]);
    assert_eq!(
        std::io::read_to_string(flate2::read::GzDecoder::new(&packed.bytes[..])).unwrap(),
        text
    );
    assert_eq!(
        server.get_with(path, &[("accept-encoding", "gzip, zstd")]).header("content-encoding"),
        "zstd"
    );

    server.tree.write("a.html", "changed\n");
    server.tree.run(&["index"]);
    assert_eq!(again().text, "changed\n");
}

#[test]
fn it_listens_before_there_is_an_index() {
    let tree = Tree::new(&[("a.c", "int early;\n")]);
    let (index, lock) = tree.locked_index();
    let server = tree.start(&[".", "--index", &index]);
    assert_eq!(server.get("/healthz").status, 200);
    server.get("/readyz").fails_with(503, "not done yet");
    assert_eq!(server.get("/api/v1/search?full=early").header("retry-after"), "2");
    eventually("it says why", || {
        server.api("status")["error"].to_string().contains("being updated")
    });
    assert_eq!(server.api("status")["indexing"]["phase"], "listing");
    drop(lock);
    server.wait_until_idle();
    assert_eq!(server.hits("full=early"), "/proj/a.c:1");
    assert!(server.api("status")["error"].is_null());
    eventually("the summary is written", || server.log().contains("proj: 1 file"));
}

#[test]
fn a_failed_first_run_is_reported() {
    let tree = Tree::new(&[("a.c", "int a;\n")]);
    let server = tree.start_limited("ulimit -f 2", &[".", "--no-watch"]);
    eventually("it fails", || server.get("/readyz").text.contains("File too large"));
    assert_eq!(metric(&server, "srcdex_update_failures_total"), 1);
}

#[test]
fn an_index_is_served_without_its_sources() {
    let tree = Tree::new(&[("src/a.c", "int kept;\n")]);
    tree.run(&["index", "src", "--index", "index"]);
    std::fs::remove_dir_all(tree.root.join("src")).unwrap();
    let server = tree.start(&["--no-index", "--index", "index"]);
    assert_eq!(server.hits("def=kept"), "/src/a.c:1");
    assert_eq!(server.get("/api/v1/file/content?path=/src/a.c").text, "int kept;\n");

    std::fs::write(tree.root.join("index/new"), "damaged").unwrap();
    std::fs::rename(tree.root.join("index/new"), tree.root.join("index/manifest")).unwrap();
    assert_eq!(server.hits("def=kept"), "/src/a.c:1");
    assert!(server.api("status")["error"].as_str().unwrap().contains("damaged"));
}

/// Each published state has the word in the same number of files, so another count mixes states.
#[test]
fn searches_see_whole_updates() {
    let tree = Tree::new(&[("first", "")]);
    let write = |round: usize| {
        (0..40).for_each(|file| {
            tree.write(format!("{file}.txt"), format!("steady round{round} {file}\n"))
        })
    };
    write(0);
    let server = tree.serve(&["--no-watch"]);
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let search = || {
            let answer = server.api("search?q=steady+round*&n=100");
            let files = answer["files"].as_array().unwrap().iter();
            let rounds: Vec<_> = files
                .map(|file| file["lines"][0]["text"].as_str().unwrap().split(' ').nth(1))
                .collect();
            assert!(
                rounds.len() == 40 && rounds.iter().all(|round| *round == rounds[0]),
                "{rounds:?}"
            );
        };
        for _ in 0..4 {
            let is_over = &is_over;
            scope.spawn(move || {
                (0..2000).take_while(|_| !is_over.load(Relaxed)).for_each(move |_| search())
            });
        }
        for round in 1..=6 {
            write(round);
            tree.run(if round % 3 == 0 { &["index", "--rebuild"] } else { &["index"] });
            assert_eq!(server.api(&format!("search?q=round{round}"))["total"], 40);
        }
        is_over.store(true, Relaxed);
    });
}

pub fn metric(server: &Server, name: &str) -> u64 {
    let text = server.get("/metrics").text;
    text.lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
        .unwrap_or(0)
}

/// A tree, and a search of it that would take far longer than any test waits.
pub fn endless_search() -> (Tree, String) {
    let (tree, query) = endless_query();
    (tree, format!("/api/srcdex/v1/search?q={}", escaped(&query)))
}

pub fn endless_query() -> (Tree, String) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || {
        (0..4000)
            .map(|at| if at % 2000 == 1999 { '\n' } else { random.char('a'..='b') })
            .collect::<String>()
    };
    let tree = Tree::new(&[("first", "")]);
    (0..1500).for_each(|file| tree.write(format!("{file}.txt"), text()));
    // Each needs more states than a lazy automaton keeps, and no text that the index could look up.
    let regexes: Vec<_> =
        (300..400).map(|length| format!("re:/a[ab]{{{length}}}[^ab\\s]/")).collect();
    (tree, regexes.join(" OR "))
}

/// Sends a request, and reads no answer.
pub fn send(server: &Server, path: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.host).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {}\r\n\r\n", server.host).unwrap();
    stream
}

/// Like [`send`], and waits until the search is running.
fn ask(server: &Server, path: &str) -> TcpStream {
    let stream = send(server, path);
    eventually("the search runs", || metric(server, "srcdex_searches_running") == 1);
    stream
}

#[test]
fn a_search_ends_at_its_deadline_or_when_its_client_leaves() {
    let (tree, endless) = endless_search();
    let server = tree.serve(&["--timeout", "1h", "--searches", "1"]);
    let client = ask(&server, &endless);
    assert_eq!(server.get("/api/v1/file/genre?path=/proj/1.txt").text, "PLAIN");
    assert_eq!(metric(&server, "srcdex_searches_running"), 1);
    drop(client);
    eventually("the search ends", || metric(&server, "srcdex_searches_running") == 0);
    assert_eq!(
        metric(
            &server,
            r#"srcdex_http_requests_total{route="/api/srcdex/v1/search",status="499"}"#
        ),
        1
    );

    let server = tree.serve(&["--timeout", "300ms"]);
    server.get(&endless).fails_with(504, "no answer within 300ms");
    eventually("the search ends", || metric(&server, "srcdex_searches_running") == 0);
}

#[test]
fn one_slow_regex_ends_inside_one_large_file() {
    let mut random = fastrand::Rng::with_seed(1);
    let letter = |at| if at % 8000 == 7999 { '\n' } else { random.char('a'..='b') };
    let tree = Tree::new(&[("a.txt", (0..8_000_000).map(letter).collect::<String>())]);
    let server = tree.serve(&["--timeout", "300ms"]);
    let regex = escaped(r"a[ab]{6000}[^ab\s]");
    for call in [format!("search?q=re:/{regex}/"), format!("grep?pattern={regex}")] {
        server.get(&format!("/api/srcdex/v1/{call}")).fails_with(504, "no answer within");
        eventually("the search ends", || metric(&server, "srcdex_searches_running") == 0);
    }
}

#[test]
fn git_is_ended_when_its_client_leaves() {
    let tree = Tree::new(&[("a.c", "int a;\n")]);
    tree.commit("", "Start");
    let server = tree.serve(&["--timeout", "1h"]);
    let held_git = tree.hold_git("blame");
    let client = send(&server, "/xref/proj/a.c?a=true");
    let mut exists = std::process::Command::new("sh");
    exists.args(["-c", &format!("kill -0 {}", held_git.process())]);
    assert!(exists.output().unwrap().status.success());
    drop(client);
    eventually("git is gone", || !exists.output().unwrap().status.success());
}

#[cfg(unix)]
#[test]
fn a_signal_ends_it_after_the_requests_under_way() {
    let (tree, endless) = endless_search();
    let mut server = tree.serve(&["--timeout", "2s"]);
    let client = ask(&server, &endless);
    server.signal("TERM");
    assert!(std::io::read_to_string(client).unwrap().starts_with("HTTP/1.1 504"));
    assert!(server.child.wait().unwrap().success());

    let mut server = tree.serve(&[]);
    server.signal("HUP");
    assert_eq!(server.api("search?q=file:first")["total"], 1);
    assert!(server.child.try_wait().unwrap().is_none());
    server.signal("INT");
    assert!(server.child.wait().unwrap().success());
}
