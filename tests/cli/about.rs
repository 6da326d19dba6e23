//! `about:`, and the plain words that fall back to it.

use crate::Tree;

const CLIENT: &str = "\
import time

def connect(host):
    return open_socket(host)

# Waits longer after each failure.
def handleRetry(request):
    for attempt in range(MAX_RETRIES):
        time.sleep(2 ** attempt)
";

fn tree() -> Tree {
    Tree::indexed(&[
        ("net/client.py", CLIENT),
        ("net/tests/test_client.py", "def test_handle_retry():\n    retry_handled(MAX_RETRIES)\n"),
        ("CHANGES.txt", "Where possible, retries are now handled.\n"),
        (
            "web/sessions.go",
            "package web\n\ntype SigningSerializer struct{}\n\nfunc saveCookie() {}\n",
        ),
        ("web/page.go", "package web\n\nfunc render() {} // no retry\n"),
        ("other.c", "int unrelated;\n"),
    ])
}

#[test]
fn a_question_finds_the_function_that_answers_it() {
    let tree = tree();
    let out = tree.out(&["search", "--limit", "1", r#"about:"where are retries handled""#]);
    assert_eq!(
        out,
        "net/client.py:7:def handleRetry(request):\nnet/client.py:8:    for attempt in range(MAX_RETRIES):\n"
    );
    assert_eq!(tree.out(&["search", "--limit", "1", "Where are retries handled?"]), out);

    // The heading leads, even where only its comment has the words.
    let rows = tree.run(&["search", "--json", "about:\"waiting after failures\""]).json();
    let lines: Vec<_> = rows.iter().map(|row| row["line"].as_u64().unwrap()).collect();
    assert_eq!((lines, rows[0]["kind"].as_str()), (vec![7, 6], Some("function")));
}

#[test]
fn a_question_combines_with_filters() {
    let tree = tree();
    let files =
        |query: &str| tree.out(&["search", "-l", "--sort", "path", query]).replace('\n', " ");
    assert_eq!(files("about:retries lang:go"), "web/page.go ");
    assert_eq!(files("about:retries in:comment"), "web/page.go ");
    assert_eq!(files("about:retries path:net -path:tests"), "net/client.py ");
    assert_eq!(files("about:retries refs:sleep"), "net/client.py ");
    assert_eq!(files("about:\"sign retry\" kind:struct"), "web/sessions.go ");
    assert_eq!(files("about:heron"), "");
    tree.run(&["search", "tea OR about:retries"]).fails_with("cannot be optional or prohibited");
    let listing = tree.out(&["lines", "--plain", "about:retries", "net/client.py"]);
    assert!(listing.contains("\n7 def handleRetry") && listing.contains("\n8 "), "{listing}");
}

#[test]
fn plain_words_that_no_file_has_become_a_question() {
    let tree = tree();
    let run = tree.run(&["search", "-l", "session cookie sign"]);
    assert_eq!(run.out, "web/sessions.go\n");
    run.says("no file matches these words, so these are the files that are most about them");
    assert_eq!(tree.run(&["search", "--as", "query", "session cookie sign"]).status, 1);
    assert_eq!(tree.run(&["search", "cookie"]).status, 1);
}

#[test]
fn the_order_does_not_depend_on_segments_or_deleted_files() {
    let file = |number: usize| {
        let text = format!(
            "{}{}",
            "def brew_tea(): pass\n".repeat(number % 5),
            "kettle = 1\n".repeat(number % 7)
        );
        (format!("f{number}.py"), format!("# {number}\n{text}"))
    };
    let [fresh, updated] = [Tree::empty(), Tree::empty()];
    (0..50).for_each(|number| {
        updated.write(format!("gone{number}.py"), format!("kettle = {number}\n"))
    });
    for number in 0..150 {
        let (path, text) = file(number);
        [&fresh, &updated].iter().for_each(|tree| tree.write(&path, &text));
        if number % 60 == 0 {
            updated.index(&[]);
        }
    }
    (0..50).for_each(|number| {
        std::fs::remove_file(updated.root.join(format!("gone{number}.py"))).unwrap()
    });
    let [fresh, updated] = [fresh, updated].map(|tree| {
        tree.index(&[]);
        tree.out(&["search", "-l", "about:\"brewing kettles\""])
    });
    assert_eq!(fresh.lines().count(), 100);
    assert_eq!(fresh, updated);
}
