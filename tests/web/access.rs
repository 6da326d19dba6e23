//! Who is let in. Sign-in at a provider is tested in `tests/browser`.

mod closing;
mod exclusions;
mod forges;
mod history;
mod leaks;
mod log;
mod methods;
mod origins;
mod owner;
mod proxy;
mod rules;
mod tokens;

use std::path::PathBuf;

use crate::harness::{Reply, Server, Tree, eventually};

type Headers<'a> = &'a [(&'a str, &'a str)];

const ADMIN: (&str, &str) = ("authorization", "Bearer placeholder-token");
const ANN: (&str, &str) = ("x-user", "ann");
/// Trusts the headers of loopback connections, so the tests can act as the sign-in proxy.
const PROXY: &str = "[access.proxy]\naddresses = ['127.0.0.1']\nuser_header = 'X-User'\ngroups_header = 'X-Groups'\n";

/// The projects `a`, `b` and `c`.
fn three_projects() -> Tree {
    Tree::new(&[("a/a.c", "int in_a;\n"), ("b/b.c", "int in_b;\n"), ("c/c.c", "int in_c;\n")])
}

fn rule(projects: &str, who: &str) -> String {
    format!("[[access.rules]]\nprojects = [{projects}]\n{who}\n")
}

impl Tree {
    /// A file beside the tree.
    fn beside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    fn configure(&self, text: &str) {
        std::fs::write(self.beside("site.toml"), text).unwrap();
    }

    /// Serves each folder as a project, under `configuration`.
    fn serve_ruled(&self, configuration: &str, options: &[&str]) -> Server {
        self.configure(configuration);
        self.serve_as_admin(&[&[".", "--projects", "--config", "../site.toml"], options].concat())
    }

    /// Under rules, not everyone may ask whether the indexer is done.
    fn serve_as_admin(&self, arguments: &[&str]) -> Server {
        std::fs::write(self.beside("admin"), "placeholder-token").unwrap();
        let server = self.start(&[arguments, &["--admin-token-file", "../admin"]].concat());
        eventually("it is ready", || server.get_with("/readyz?idle=true", &[ADMIN]).status == 200);
        server
    }

    #[track_caller]
    fn fails(&self, arguments: &[&str], cause: &str) {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && errors.contains(cause), "{errors}");
    }

    #[track_caller]
    fn will_not_serve(&self, arguments: &[&str], cause: &str) {
        self.fails(&[&["serve", "--listen", "127.0.0.1:0"], arguments].concat(), cause);
    }
}

impl Server {
    fn projects(&self, headers: Headers<'_>) -> Reply {
        self.get_with("/api/v1/projects", headers)
    }

    /// The projects that a request sees, joined by spaces.
    #[track_caller]
    fn sees(&self, headers: Headers<'_>) -> String {
        let reply = self.projects(headers);
        assert_eq!(reply.status, 200, "{}", reply.text);
        serde_json::from_value::<Vec<String>>(reply.json()).unwrap().join(" ")
    }
}
