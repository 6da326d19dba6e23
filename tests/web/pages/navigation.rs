//! Clicks on names, and the pages about a symbol.

use crate::harness::{Server, Tree};
use crate::navigation::tea_room;

impl Server {
    /// Where the last link with this text in a file's code leads, as a browser would complete it.
    #[track_caller]
    pub(super) fn link_in(&self, page: &str, text: &str) -> String {
        let links = self.page(page).one("div.code").all("a");
        let href = links.iter().rfind(|link| link.text() == text).expect(text).attribute("href");
        let path = page.split('?').next().unwrap();
        if href.starts_with('?') { format!("{}{path}{href}", self.prefix) } else { href }
    }
}

#[test]
fn a_certain_answer_is_a_redirect_and_guesses_are_a_list() {
    let server = tea_room().serve(&["--prefix", "/source"]);
    let link = server.link_in("/xref/proj/tea.c", "rinse");
    assert_eq!(link, "/source/xref/proj/tea.c?name=rinse&at=3:31");
    assert_eq!(server.target(&link["/source".len()..]), "/xref/proj/tea.c?fi=1#1");

    let guesses = server.page("/definition?name=rinse");
    assert!(guesses.one("p.guess").text().contains("These are guesses"));
    for link in guesses.all("ol.candidates a.name") {
        assert!(server.follow(&link.attribute("href")).text().contains("static int rinse"));
    }
    assert!(server.page("/definition?name=fry").one("p.nothing").text().contains("no definition"));

    let card = server.page("/definition/proj/tea.c?name=brew&at=4:20&part=card");
    assert_eq!(card.attribute("data-target"), "/source/xref/proj/tea.c?fi=3#3");
    assert_eq!(card.texts("pre.signature"), ["void brew(int cups)"]);
    assert_eq!(card.texts("div.documentation p"), ["Makes <tea>."]);
    assert_eq!(server.page("/definition?name=rinse&part=card").attribute("data-target"), "");
}

#[test]
fn an_outdated_link_never_comes_to_mean_another_name() {
    let server = tea_room().serve(&[]);
    for at in ["3:31", "99:1", "3:999"] {
        let page = server.page(&format!("/xref/proj/tea.c?name=brew&at={at}"));
        assert!(page.one("p.warning").text().starts_with("The file has changed"));
        assert_eq!(page.texts("ol.candidates a.name"), ["brew"]);
    }
    server.get("/references/proj/tea.c?at=3").fails_with(400, "a line and a column");
    server.get("/references/proj/no.c?at=1:1").fails_with(404, "no /proj/no.c");
    server.get("/callers/proj").fails_with(400, "`name` is missing");
}

#[test]
fn references_are_grouped_and_keep_to_their_revision() {
    let server = tea_room().serve(&["--rev", "v1"]);
    let page = server.page("/references/proj/tea.c?name=brew&at=3:6");
    assert_eq!(page.texts("h3"), ["Definitions", "Calls"]);
    assert_eq!(page.texts("a.use small"), ["function", "in serve()", "in refill()"]);

    let link = server.link_in("/xref/proj/tea.c?r=v1", "brew");
    assert_eq!(server.target(&link), "/xref/proj/tea.c?fi=3&r=v1#3");
    let old = server.page("/references/proj/tea.c?name=brew&at=3:6&r=v1");
    assert_eq!(old.texts("a.use small"), ["function", "in serve()"]);
    assert_eq!(server.follow(&old.link("Callers")).texts("div.branches a.name"), ["serve"]);

    // In a revision that is not indexed, a name that the file defines once is an anchor.
    assert_eq!(server.link_in("/xref/proj/tea.c?r=HEAD~0", "brew"), "#brew");
    let uses = server.page("/references/proj/tea.c?name=brew&r=HEAD~0");
    assert!(uses.one("a.use").attribute("href").ends_with("&to=HEAD~0"));

    let results = server.page("/search?refs=brew&rev=v1").one("nav.symbol-links");
    assert_eq!(results.link("References"), "/references/proj?name=brew&r=v1");
}

#[test]
fn links_open_and_close_the_call_tree_and_its_diagram() {
    let server = tea_room().serve(&[]);
    let shown = |page: &super::Html| {
        let names = page.texts("div.branches a.name");
        let boxes = page.texts("figure text");
        assert_eq!(names, boxes[1..]);
        names.join(" ")
    };
    let toggled = |page: &super::Html| server.follow(&page.one("a.toggle").attribute("href"));
    let first = server.page("/callers/proj/tea.c?name=rinse&at=1:12");
    assert_eq!(shown(&first), "brew");
    assert_eq!(shown(&toggled(&first)), "brew serve refill");
    assert_eq!(shown(&toggled(&toggled(&first))), "brew");
    let deep = server.page("/callees?name=serve&depth=2");
    assert_eq!(shown(&deep), "brew rinse");
    assert_eq!(shown(&toggled(&deep)), "brew");
    assert_eq!(shown(&toggled(&toggled(&deep))), "brew rinse");

    let hierarchy = server.page("/hierarchy?name=Vessel");
    assert_eq!(hierarchy.texts("h3"), ["Derived types"]);
    assert_eq!(hierarchy.one("div.relatives li").texts("a"), ["Pot", "Teapot"]);
}

#[test]
fn what_a_limit_leaves_out_is_said_and_can_be_reached() {
    let tree = Tree::new(&[("tick.c", "void tick(void) {}\n")]);
    for number in 0..200 {
        tree.write(format!("{number}.c"), format!("void step{number}(void) {{ tick(); }}\n"));
    }
    let server = tree.serve(&[]);
    for (route, rows) in [("references", 201), ("callers", 200)] {
        let page = server.page(&format!("/{route}/proj/tick.c?name=tick&at=1:6&n=60"));
        assert!(page.all("a.use").len() < rows, "{route}");
        let further = server.follow(&page.link("Look further"));
        assert_eq!((further.all("a.use").len(), further.all("p.cut").len()), (rows, 0), "{route}");
    }
    let boxes = server.page("/callers?name=tick").texts("figure text");
    assert_eq!(boxes.last().unwrap(), "and 188 more");
}
