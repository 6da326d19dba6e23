//! How an agent's paths are read and printed. That depends on where it stands.

use bstr::ByteSlice;
use srcdex_engine::{Index, Project};

/// A file or folder of a project. The empty path is the project itself.
pub type Place<'a> = (Project<'a>, Vec<u8>);

/// A way to spell paths. What it prints, it reads.
pub trait Paths: Sync {
    /// How a path within a project is printed.
    fn show(&self, project: Project<'_>, path: &[u8]) -> String;
    /// What `typed` would be, whether or not that exists. A folder may hold several projects.
    fn locate(&self, typed: &str) -> Vec<Place<'_>>;
}

/// `project/path`, for an agent on another machine. The name of an only project is optional.
pub struct ProjectPaths<'a>(pub &'a Index);

impl Paths for ProjectPaths<'_> {
    fn show(&self, project: Project<'_>, path: &[u8]) -> String {
        format!("{}/{}", project.name(), path.as_bstr())
    }

    fn locate(&self, typed: &str) -> Vec<Place<'_>> {
        let parts: Vec<_> = typed.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let projects: Vec<_> = self.0.projects().collect();
        let Some((first, rest)) = parts.split_first() else {
            return projects.into_iter().map(|project| (project, Vec::new())).collect();
        };
        let named = projects.iter().find(|project| project.name() == *first);
        match (named, &projects[..]) {
            _ if parts.contains(&"..") => Vec::new(),
            (Some(&project), _) => vec![(project, rest.join("/").into())],
            (None, &[only]) => vec![(only, parts.join("/").into())],
            (None, _) => Vec::new(),
        }
    }
}
