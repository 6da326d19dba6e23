//! The manifests of `repo`, the tool that Android's many repositories are checked out with.

use std::collections::HashMap;
use std::path::Path;

use roxmltree::{Document, Node};
use srcdex_vcs::Object;

use crate::mirrors::without_credentials;
use crate::remote_url::{is_local, resolve};

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_FILES: usize = 100;

type Result<T> = std::result::Result<T, String>;

/// A manifest that the configuration names.
pub struct Manifest {
    /// The first part of its projects' names.
    pub name: String,
    /// That of the repository which holds it.
    pub url: String,
    pub branch: Option<String>,
    pub file: String,
    /// Only the repositories in one of these. With none, all but those in `notdefault`.
    pub groups: Vec<String>,
}

/// A repository that a manifest lists.
pub struct Component {
    /// Where `repo` checks it out.
    pub path: String,
    pub url: String,
    pub revision: Option<String>,
}

/// The attributes of an element.
type Attributes = HashMap<String, String>;

#[derive(Default)]
struct Elements {
    remotes: HashMap<String, Attributes>,
    default: Attributes,
    /// Each has a `name` and a `path`.
    projects: Vec<Attributes>,
    files: usize,
}

fn attributes(node: Node<'_, '_>) -> Attributes {
    node.attributes().map(|pair| (pair.name().to_owned(), pair.value().to_owned())).collect()
}

impl Manifest {
    /// The name of the project that mirrors the manifest's own repository. `repo` reserves it.
    pub fn project(&self) -> String {
        format!("{}/.repo", self.name)
    }

    /// Reads it from the head of the mirror at `root`.
    pub fn components(&self, root: &Path) -> Result<Vec<Component>> {
        let read_object = |file: &str| -> srcdex_vcs::Result<Option<Object>> {
            let Some(repository) = srcdex_vcs::open(root)? else { return Ok(None) };
            let entry = repository.head()?.map(|head| repository.entry(head, file.as_bytes()));
            let entry = entry.transpose()?.flatten();
            entry.map(|entry| repository.objects()?.read(entry.id, MAX_FILE_BYTES)).transpose()
        };
        let read = |file: &str| match read_object(file).map_err(|error| error.to_string())? {
            Some(Object::Content(bytes)) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            _ => Err(format!("{file} is missing, or too large")),
        };
        let mut elements = Elements::default();
        elements.add_file(&self.file, "", &read)?;
        let wanted = elements.projects.iter().filter(|project| self.wants(project));
        wanted.map(|project| self.component(project, &elements)).collect()
    }

    fn wants(&self, project: &Attributes) -> bool {
        let groups = project.get("groups").map_or("", String::as_str).split([',', ' ']);
        let is_in = |name: &str| groups.clone().any(|group| group == name);
        let is_default = !is_in("notdefault");
        let selects =
            |name: &String| name == "all" || name == "default" && is_default || is_in(name);
        self.groups.is_empty() && is_default || self.groups.iter().any(selects)
    }

    fn component(&self, project: &Attributes, elements: &Elements) -> Result<Component> {
        let name = &project["name"];
        let remote = project.get("remote").or(elements.default.get("remote"));
        let remote = remote.and_then(|remote| elements.remotes.get(remote));
        let remote = remote.ok_or_else(|| format!("{name} has no known remote"))?;
        // A relative `fetch` starts from the folder that holds the manifest's repository.
        let base = match remote.get("fetch").map_or("", String::as_str) {
            fetch if fetch.starts_with('.') => {
                resolve(&self.url, &format!("../{fetch}")).or_else(|| resolve(&self.url, ".."))
            }
            fetch => Some(fetch.to_owned()),
        };
        let url = base.map(|base| format!("{}/{name}", base.trim_end_matches('/')));
        // A manifest from elsewhere must not copy this machine's folders.
        let url = url.filter(|url| !is_local(url) || is_local(&self.url));
        let url = url.ok_or_else(|| {
            format!("the remote of {name} is not reachable from {}", without_credentials(&self.url))
        })?;
        let revision =
            [project, remote, &elements.default].into_iter().find_map(|keys| keys.get("revision"));
        Ok(Component {
            path: project["path"].trim_matches('/').to_owned(),
            url,
            revision: revision.cloned(),
        })
    }
}

impl Elements {
    /// `groups` are those of the `include` that leads to `file`.
    fn add_file(
        &mut self,
        file: &str,
        groups: &str,
        read: &dyn Fn(&str) -> Result<String>,
    ) -> Result<()> {
        self.files += 1;
        if self.files > MAX_FILES {
            return Err(format!("it includes over {MAX_FILES} files"));
        }
        let text = read(file)?;
        let document = Document::parse(&text).map_err(|error| format!("{file}: {error}"))?;
        if !document.root_element().has_tag_name("manifest") {
            return Err(format!("{file} is no manifest"));
        }
        for node in document.root_element().children() {
            let name = node.attribute("name").unwrap_or_default();
            let is_named = |project: &Attributes| {
                (name.is_empty() || project["name"] == name)
                    && node.attribute("path").is_none_or(|path| project["path"] == path)
            };
            match node.tag_name().name() {
                "remote" => drop(self.remotes.insert(name.to_owned(), attributes(node))),
                "default" => self.default = attributes(node),
                "project" => self.add_project(node, None, groups),
                "remove-project" => self.projects.retain(|project| !is_named(project)),
                "extend-project" => {
                    let extended = self.projects.iter_mut().filter(|project| is_named(project));
                    extended.for_each(|project| extend(project, node));
                }
                "include" => {
                    let more = node.attribute("groups").unwrap_or_default();
                    self.add_file(name, &format!("{groups},{more}"), read)?;
                }
                "submanifest" => {
                    return Err(format!(
                        "{file} has a submanifest; give that a [[manifests]] table, and name a `file` without it"
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_project(&mut self, node: Node<'_, '_>, parent: Option<&Attributes>, groups: &str) {
        let mut project = attributes(node);
        let name = node.attribute("name").unwrap_or_default();
        for (key, value) in [("name", name), ("path", node.attribute("path").unwrap_or(name))] {
            let above = parent.map(|parent| format!("{}/", parent[key])).unwrap_or_default();
            project.insert(key.to_owned(), above + value);
        }
        add_groups(&mut project, groups);
        self.projects.push(project.clone());
        for child in node.children().filter(|child| child.has_tag_name("project")) {
            self.add_project(child, Some(&project), groups);
        }
    }
}

fn add_groups(project: &mut Attributes, groups: &str) {
    *project.entry("groups".to_owned()).or_default() += &format!(",{groups}");
}

fn extend(project: &mut Attributes, node: Node<'_, '_>) {
    for (from, to) in [("revision", "revision"), ("remote", "remote"), ("dest-path", "path")] {
        project.extend(node.attribute(from).map(|value| (to.to_owned(), value.to_owned())));
    }
    add_groups(project, node.attribute("groups").unwrap_or_default());
}
