//! The pages, as a browser without scripts or a scraping client reads them.

mod changes;
mod clients;
mod files;
mod history;
mod markdown;
mod navigation;
mod notices;
mod projects;
mod revisions;
mod safety;
mod searching;

use crate::harness::{Server, Tree};

/// A piece of HTML or XML.
#[derive(Clone, Debug)]
struct Html {
    source: String,
}

impl Html {
    fn new(source: String) -> Html {
        Html { source }
    }

    /// The matches of a selector of descendants, such as `td.f a`.
    fn all(&self, selector: &str) -> Vec<Html> {
        selector.split(' ').fold(vec![self.clone()], |outer, step| {
            let inner = outer.iter().flat_map(|Html { source }| {
                // The parser would read `<br/>` as a tag called `br/`.
                let readable = source.replace("<br/>", "<br>");
                let dom = tl::parse(&readable, Default::default()).unwrap();
                let nodes =
                    dom.query_selector(step).unwrap().filter_map(|handle| handle.get(dom.parser()));
                let matches = nodes.filter_map(|node| {
                    Some(node.as_tag()?.raw().as_utf8_str().replace("<br>", "<br/>"))
                });
                matches.filter(|markup| markup != source).map(Html::new).collect::<Vec<_>>()
            });
            inner.collect()
        })
    }

    #[track_caller]
    fn one(&self, selector: &str) -> Html {
        self.all(selector)
            .into_iter()
            .next()
            .unwrap_or_else(|| panic!("no {selector} in {}", self.source))
    }

    fn texts(&self, selector: &str) -> Vec<String> {
        self.all(selector).iter().map(Html::text).collect()
    }

    fn text(&self) -> String {
        let source = self.source.replace("<br/>", "\n");
        let pieces =
            source.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
        unescaped(&pieces.collect::<String>())
    }

    /// Empty if it is missing.
    fn attribute(&self, name: &str) -> String {
        let tag = self.source.split('>').next().unwrap();
        let value =
            tag.split_once(&format!(" {name}=\"")).and_then(|(_, rest)| rest.split('"').next());
        unescaped(value.unwrap_or_default())
    }

    /// Where the first link with this text leads.
    #[track_caller]
    fn link(&self, text: &str) -> String {
        let link = self.all("a").into_iter().find(|link| link.text() == text);
        link.unwrap_or_else(|| panic!("no link {text} in {}", self.source)).attribute("href")
    }
}

fn unescaped(text: &str) -> String {
    let entities = [
        ("&lt;", "&#60;", "<"),
        ("&gt;", "&#62;", ">"),
        ("&quot;", "&#34;", "\""),
        ("&apos;", "&#39;", "'"),
        ("&hellip;", "&#8230;", "…"),
    ];
    let text = entities
        .iter()
        .fold(text.to_owned(), |text, (name, number, c)| text.replace(name, c).replace(number, c));
    text.replace("&#38;", "&amp;").replace("&amp;", "&")
}

impl Server {
    /// A page that must be there. `path` is below the prefix.
    #[track_caller]
    fn page(&self, path: &str) -> Html {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {} {}", reply.header("location"), reply.text);
        Html::new(reply.text)
    }

    /// The page that a link leads to, through any redirects.
    #[track_caller]
    fn follow(&self, href: &str) -> Html {
        let path = href.strip_prefix(&self.prefix).expect(href).split('#').next().unwrap();
        match self.get(path).header("location") {
            "" => self.page(path),
            location => self.follow(location),
        }
    }

    /// Where `path` redirects to, below the prefix.
    #[track_caller]
    fn target(&self, path: &str) -> String {
        let reply = self.get(path);
        assert_eq!(reply.status, 302, "{path}: {}", reply.text);
        reply.header("location").strip_prefix(&self.prefix).unwrap().to_owned()
    }
}

const KETTLE: &str = "#include \"kettle.h\"
/* See https://example.org/tea. */
static int limit = 90;
int boil(int degrees) {
  return degrees < limit ? heat(degrees) : 0x1F;
}
";

/// A project with two commits, of which the first has the tag `v1`.
fn kitchen() -> Tree {
    let (tree, _) = kitchen_and_commits();
    tree
}

/// The same, with the ids of the commits.
fn kitchen_and_commits() -> (Tree, [String; 2]) {
    let tree = Tree::new(&[
        ("src/kettle.c", KETTLE),
        ("src/tea.c", "void brew(void) { boil(1); }\n"),
        ("include/kettle.h", "int boil(int degrees);\n"),
        ("tools/deep/down/order.py", "boil = 1\n"),
    ]);
    let first = tree.commit("", "Add the kettle");
    tree.git("", &["tag", "v1"]);
    tree.write("src/kettle.c", KETTLE.replace("90", "100"));
    let second = tree.commit("", "Boil <hotter>\n\nTea needs it.");
    (tree, [first, second])
}
