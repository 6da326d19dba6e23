//! Markdown files and doc comments, rendered.

use crate::harness::Tree;

const GUIDE: &str = "---\r\ntitle: <Tea>\r\n---\r\n# Guide\r\n\r\n## Use\r\n\r\n## Use\r\n\r\n\
    [a](b.md#part) [c](../a.c#L3) www.example.org :tea:\r\n\r\n- [x] done\r\n- [ ] open\r\n\r\n\
    > [!WARNING]\r\n> Hot\r\n\r\n<input type=\"password\" name=\"p\">\r\n";

#[test]
fn a_markdown_file_is_rendered_as_on_github() {
    let server = Tree::new(&[("docs/guide.md", GUIDE)]).serve(&[]);
    let page = server.page("/xref/proj/docs/guide.md");
    let document = page.one("div.rendered article.document");
    assert_eq!(document.one("pre").text(), "title: <Tea>");
    let headings: Vec<_> = document.all("h2").iter().map(|h2| h2.attribute("id")).collect();
    assert_eq!(headings, ["readme-use", "readme-use-1"]);
    assert_eq!(
        ["a", "c", "www.example.org"].map(|text| document.link(text)),
        ["/xref/proj/docs/b.md#readme-part", "/xref/proj/a.c#L3", "http://www.example.org"]
    );
    assert!(document.text().contains('🍵'));
    let boxes = document.all("input");
    assert!(boxes.iter().all(|input| input.attribute("type") == "checkbox"));
    assert_eq!(
        Vec::from_iter(boxes.iter().map(|input| input.source.contains("checked"))),
        [true, false, false]
    );
    assert_eq!(document.texts("div.markdown-alert-warning p"), ["Warning", "Hot"]);
    assert!(server.follow(&page.link("Source")).all("div.rendered").is_empty());
}

#[test]
fn a_readme_comes_before_its_translations() {
    let names = ["README-de.md", "README-fr.md", "README.ja.md", "README.md"];
    let server = Tree::new(&names.map(|name| (name, "Tea\n"))).serve(&[]);
    assert_eq!(server.page("/xref/proj/").texts("article h2")[0], "README.md");
}

#[test]
fn a_card_renders_its_comment() {
    let doxygen = "/**\n * \\brief Heats \\p pot, as in a*b*c.\n *\n * /dev/null and *p stay.\n *\n *     if (x)\n *       y();\n *\n\
        \x20* @param[in] pot the <pot>\n * @return __degrees__\n */\nint heat(int pot);\n";
    let java = "class A {\n  /**\n   * Pours {@code List<T>}.<p>See <code>x</code> &amp; y.\n   * @throws Spill if full\n   */\n  void pour() {}\n}\n";
    let rust = "/// Is **hot**, as `Vec<T>`.<script>go()</script>\n///\n/// # Examples\n///\n/// ```\n/// #[test]\n///     stir();\n/// ```\nfn stir() {}\n";
    let python = "def sip():\n    \"\"\"Sips.\n\n    # no heading\n    * one\n    \"\"\"\n";
    let server = Tree::new(&[("a.c", doxygen), ("A.java", java), ("a.rs", rust), ("a.py", python)])
        .serve(&[]);
    let card = |name: &str| {
        server.page(&format!("/definition?name={name}&part=card")).one("div.documentation")
    };

    let heat = card("heat");
    assert_eq!(
        heat.texts("p"),
        ["Heats pot, as in a*b*c.", "/dev/null and *p stay.", "Returns: __degrees__"]
    );
    assert_eq!(heat.texts("pre"), ["    if (x)\n      y();\n\n"]);
    assert_eq!(heat.texts("li"), ["pot the <pot>"]);
    assert_eq!(card("pour").texts("p"), ["Pours List<T>.", "See x & y.", "Throws: Spill if full"]);
    let stir = card("stir");
    assert_eq!(stir.texts("strong"), ["hot", "Examples"]);
    assert_eq!(stir.texts("code"), ["Vec<T>", "#[test]\n    stir();\n"]);
    assert!(!stir.source.contains("<script"));
    assert_eq!(
        [card("sip").texts("p"), card("sip").texts("li")],
        [vec!["Sips.", "# no heading"], vec!["one"]]
    );
}

#[test]
fn characters_that_reorder_a_line_are_shown() {
    let tree = Tree::new(&[("a.c", "int a;\n/* \u{202e} } admin \u{2066} */\n")]);
    tree.commit("", "Start");
    let server = tree.serve(&[]);
    assert!(server.page("/xref/proj/a.c").one("p.notice").text().contains("first on line 2"));
    for path in ["/xref/proj/a.c", "/commit/proj?r=HEAD", "/more/proj/a.c?full=admin"] {
        let shown: Vec<_> =
            server.page(path).all("bdi").iter().map(|bdi| bdi.attribute("data-code")).collect();
        assert_eq!(shown, ["U+202E", "U+2066"], "{path}");
    }
}
