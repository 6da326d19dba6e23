//! From OpenGrok's `configuration.xml` to a file of projects.
//!
//! The XML is that of `java.beans.XMLEncoder`: `<void property="NAME">` sets a property, and
//! `<void method="add">` or `"put"` fills a collection. Only what differs from a default is written.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

/// Settings that are carried over, or that only record what OpenGrok's indexer found.
const HANDLED: [&str; 12] = [
    "sourceRoot",
    "projects",
    "projectsEnabled",
    "repositories",
    "groups",
    "ignoredNames",
    "historyEnabled",
    "bugPage",
    "bugPattern",
    "reviewPage",
    "reviewPattern",
    "cmds",
];
const HANDLED_IN_PROJECT: [&str; 9] = [
    "name",
    "path",
    "indexed",
    "groups",
    "historyEnabled",
    "bugPage",
    "bugPattern",
    "reviewPage",
    "reviewPattern",
];
/// What to do instead, for the settings that have a counterpart.
const ADVICE: [(&str, &str); 8] = [
    (
        "pluginStack",
        "this site RESTRICTS ACCESS; write [access] rules, and do not serve it with --public",
    ),
    ("authenticationTokens", "make new ones with `srcdex token create`, or use --admin-token-file"),
    ("dataRoot", "name a new folder with --index"),
    ("ctags", "pass --ctags"),
    ("indexingParallelism", "pass --threads"),
    ("ramBufferSize", "pass --memory"),
    ("allowedSymlinks", "add each link's target as a project"),
    ("includedNames", "all files will be indexed; add `exclude` patterns"),
];
/// Each kind of link, with the pattern that OpenGrok uses unless it is given one.
const LINKS: [(&str, &str); 2] =
    [("bug", r"\b([12456789][0-9]{6})\b"), ("review", r"\b(\d{4}/\d{3})\b")];
/// srcdex skips these by itself.
const VERSION_CONTROL: [&str; 4] = [".git", ".hg", ".svn", ".repo"];

/// The outcome of [`import`].
#[derive(Default)]
pub struct Imported {
    /// A file of projects.
    pub toml: String,
    /// The settings that it lacks, without their values, which may be secret.
    pub left_out: Vec<String>,
}

/// A Java object: an `<object>`, or a `<void>` that changes a property's existing value.
#[derive(Clone, Copy)]
struct Bean<'a>(Node<'a, 'a>);

impl<'a> Bean<'a> {
    fn properties(self) -> impl Iterator<Item = (&'a str, Bean<'a>)> {
        self.0.children().filter_map(|child| {
            let object = child.first_element_child().filter(|value| value.has_tag_name("object"));
            Some((child.attribute("property")?, Bean(object.unwrap_or(child))))
        })
    }

    fn property(self, name: &str) -> Option<Bean<'a>> {
        self.properties().find_map(|(key, value)| (key == name).then_some(value))
    }

    /// The value of a string, number or boolean.
    fn text(self, name: &str) -> Option<&'a str> {
        self.property(name)?.0.first_element_child()?.text()
    }

    fn strings(self) -> impl Iterator<Item = &'a str> {
        self.0
            .descendants()
            .filter(|node| node.has_tag_name("string"))
            .filter_map(|node| node.text())
    }

    /// The objects of a class within it. An object is written where it is first used, however deep.
    fn objects(self, class: &'a str) -> impl Iterator<Item = Bean<'a>> {
        let is_of_class = move |node: &Node<'_, '_>| {
            node.attribute("class").is_some_and(|name| name.rsplit('.').next() == Some(class))
        };
        self.0.descendants().filter(is_of_class).map(Bean)
    }
}

/// Converts the text of a `configuration.xml`.
pub fn import(xml: &str) -> Result<Imported> {
    let document = Document::parse(xml.trim_start()).context("it is not XML")?;
    let site = Bean(document.root()).objects("Configuration").next();
    let site =
        site.context("it has no Configuration object; OpenGrok's indexer writes one with -W")?;
    let root = site.text("sourceRoot");
    let root = root.context(
        "it has no sourceRoot; name the file that the indexer wrote with -W, not the one for -R",
    )?;

    let mut out = Imported::default();
    out.toml += "# OpenGrok indexes the files that git ignores.\nignore_files = false\n";
    out.add_history(site);
    out.add_exclusions(site);
    out.add_links("links", site, None);
    out.add_projects(site, root.trim_end_matches(['/', '\\']));
    out.add_groups(site);
    for (name, value) in site.properties().filter(|(name, _)| !HANDLED.contains(name)) {
        // An empty stack of plug-ins is written too.
        if name != "pluginStack" || value.objects("AuthorizationPlugin").next().is_some() {
            let advice = ADVICE.iter().find(|(setting, _)| *setting == name);
            out.left_out
                .push(advice.map_or(name.to_owned(), |(_, advice)| format!("{name}: {advice}")));
        }
    }
    Ok(out)
}

impl Imported {
    fn set(&mut self, key: &str, value: &str) {
        self.toml += &format!("{key} = {}\n", quoted(value));
    }

    fn add_history(&mut self, owner: Bean<'_>) {
        if owner.text("historyEnabled") == Some("false") {
            self.toml += "history = false\n";
        }
    }

    fn add_exclusions(&mut self, site: Bean<'_>) {
        let mut globs = Vec::new();
        for (kind, names) in site.property("ignoredNames").into_iter().flat_map(Bean::properties) {
            for name in names.strings() {
                let is_folder = kind == "ignoredDirs" || name.starts_with("d:");
                let name = name
                    .strip_prefix("d:")
                    .or(name.strip_prefix("f:"))
                    .unwrap_or(name)
                    .trim_matches('/');
                let glob = quoted(&format!("**/{name}{}", if is_folder { "/" } else { "" }));
                if !VERSION_CONTROL.contains(&name) && !globs.contains(&glob) {
                    globs.push(glob);
                }
            }
        }
        if !globs.is_empty() {
            self.toml += &format!("exclude = [{}]\n", globs.join(", "));
        }
    }

    /// A project's links are added to those of its `site`, so only different ones are written.
    fn add_links(&mut self, table: &str, owner: Bean<'_>, site: Option<Bean<'_>>) {
        for (kind, default_pattern) in LINKS {
            let link_of = |owner: Bean<'_>| {
                let setting = |suffix| {
                    let name = format!("{kind}{suffix}");
                    owner.text(&name).or_else(|| site?.text(&name)).map(str::to_owned)
                };
                Some((setting("Page")?, setting("Pattern").unwrap_or(default_pattern.to_owned())))
            };
            let link = link_of(owner).filter(|link| site.and_then(link_of).as_ref() != Some(link));
            let Some((page, pattern)) = link else { continue };
            let is_web = page.starts_with("http://") || page.starts_with("https://");
            match srcdex_history::compile_regex(&pattern) {
                Ok(regex) if is_web => {
                    let group = usize::from(regex.captures_len() > 1);
                    self.toml += &format!("\n[[{table}]]\n");
                    self.set("pattern", &pattern);
                    self.set("url", &format!("{page}${group}"));
                }
                Ok(_) => self.left_out.push(format!("{kind}Page: it is no http or https address")),
                Err(_) => self
                    .left_out
                    .push(format!("{kind}Pattern: rewrite it without what only Java has")),
            }
        }
    }

    fn add_projects(&mut self, site: Bean<'_>, root: &str) {
        let named =
            site.objects("Project").filter_map(|project| Some((project.text("name")?, project)));
        let projects = BTreeMap::from_iter(named);
        if projects.is_empty() {
            self.toml += "\n[[projects]]\n";
            self.set("path", root);
        }
        let mut left_out = BTreeMap::<&str, usize>::new();
        for (name, project) in projects {
            let path = project.text("path").unwrap_or(name).trim_start_matches('/');
            self.toml += "\n[[projects]]\n";
            self.set_name("project", name);
            self.set("path", &format!("{root}/{path}"));
            self.add_history(project);
            self.add_links("projects.links", project, Some(site));
            for (setting, _) in
                project.properties().filter(|(name, _)| !HANDLED_IN_PROJECT.contains(name))
            {
                *left_out.entry(setting).or_default() += 1;
            }
        }
        self.left_out.extend(
            left_out
                .iter()
                .map(|(setting, count)| format!("{setting}, in {count} of the projects")),
        );
    }

    fn add_groups(&mut self, site: Bean<'_>) {
        let groups = Vec::from_iter(
            site.objects("Group").filter_map(|group| Some((group.text("name")?, group))),
        );
        for &(name, group) in &groups {
            self.toml += "\n[[groups]]\n";
            self.set_name("group", name);
            if let Some((parent, _)) = groups.iter().find(|(_, other)| is_parent(*other, group)) {
                self.set("parent", &valid_name(parent));
            }
            match group.text("pattern") {
                Some(pattern) if srcdex_history::compile_regex(pattern).is_ok() => {
                    self.set("pattern", pattern)
                }
                Some(_) => self.left_out.push(format!(
                    "the pattern of group {name}: rewrite it without what only Java has"
                )),
                None => {}
            }
        }
    }

    fn set_name(&mut self, noun: &str, name: &str) {
        let valid = valid_name(name);
        if valid != name {
            self.left_out.push(format!("the name of {noun} {name}: it becomes {valid}"));
        }
        self.set("name", &valid);
    }
}

/// The XML says so with `addGroup`, with `subgroups` or with `parent`.
fn is_parent(outer: Bean<'_>, inner: Bean<'_>) -> bool {
    let refers_to = |node: Node<'_, '_>, group: Bean<'_>| {
        node == group.0
            || node.attribute("idref").is_some_and(|id| group.0.attribute("id") == Some(id))
    };
    let additions = outer.0.children().filter(|call| call.attribute("method") == Some("addGroup"));
    let subgroups = outer.property("subgroups").into_iter().flat_map(|list| list.0.children());
    let mut children = additions.chain(subgroups).filter_map(|call| call.last_element_child());
    children.any(|child| refers_to(child, inner))
        || inner.property("parent").is_some_and(|parent| refers_to(parent.0, outer))
}

fn valid_name(name: &str) -> String {
    name.trim().replace(super::projects::is_forbidden_in_name, "-")
}

/// A string of JSON is also one of TOML.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
