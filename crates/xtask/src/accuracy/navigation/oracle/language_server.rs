//! A type checker, asked through its language server.

use std::collections::HashSet;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};
use url::Url;

use super::Oracle;
use crate::accuracy::navigation::findings::Position;

pub struct LanguageServer {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    tree: PathBuf,
    language: &'static str,
    opened: HashSet<String>,
    last_id: i32,
}

/// The command of a language's server, and its settings. None of them builds or runs the tree.
fn server_of(language: &str) -> (&'static [&'static str], Value) {
    match language {
        "go" => (&["gopls"], json!({"diagnosticsTrigger": "Save", "diagnosticsDelay": "1h"})),
        "python" => (&["pyright-langserver", "--stdio"], json!({})),
        "rust" => (
            &["rust-analyzer"],
            json!({
                "checkOnSave": false,
                "cachePriming": {"enable": false},
                "diagnostics": {"enable": false},
                "procMacro": {"enable": false},
                "cargo": {"buildScripts": {"enable": false}, "features": "all"},
            }),
        ),
        _ => (
            &["typescript-language-server", "--stdio"],
            json!({
                "disableAutomaticTypingAcquisition": true,
                "tsserver": {"useSyntaxServer": "never"},
            }),
        ),
    }
}

fn url_of(path: &Path) -> Result<Url> {
    Url::from_file_path(path).ok().with_context(|| format!("{} has no URL", path.display()))
}

impl LanguageServer {
    pub fn start(tree: &Path, language: &'static str) -> Result<LanguageServer> {
        let (command, settings) = server_of(language);
        let mut process = Command::new(command[0])
            .args(&command[1..])
            .current_dir(tree)
            .env("GOTELEMETRY", "off")
            .env("GOPROXY", "off")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}; see docs/navigation.md", command[0]))?;
        let mut server = LanguageServer {
            input: process.stdin.take().context("the input is piped")?,
            output: BufReader::new(process.stdout.take().context("the output is piped")?),
            process,
            tree: tree.to_owned(),
            language,
            opened: HashSet::new(),
            last_id: 0,
        };
        let root = url_of(tree)?.to_string();
        let parameters = json!({
            "processId": std::process::id(),
            "rootUri": root,
            "workspaceFolders": [{"uri": root, "name": "tree"}],
            "initializationOptions": settings,
            "capabilities": {"experimental": {"serverStatusNotification": true}},
        });
        server.request("initialize", parameters)?;
        server.notify("initialized", json!({}))?;
        server.notify("workspace/didChangeConfiguration", json!({"settings": settings}))?;
        // Until it has loaded the workspace, rust-analyzer answers with nothing.
        let mut is_loading = language == "rust";
        while is_loading {
            if let Message::Notification(status) = server.receive()? {
                is_loading = status.params["quiescent"] != true;
            }
        }
        Ok(server)
    }

    fn notify(&mut self, method: &str, parameters: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), parameters))
            .write(&mut self.input)?)
    }

    /// The result, which is null if the server reports an error.
    fn request(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.last_id += 1;
        let request = Request::new(self.last_id.into(), method.to_owned(), parameters);
        Message::from(request).write(&mut self.input)?;
        loop {
            if let Message::Response(response) = self.receive()? {
                return Ok(serde_json::to_value(response)?["result"].take());
            }
        }
    }

    fn receive(&mut self) -> Result<Message> {
        let message = Message::read(&mut self.output)?.context("the language server has ended")?;
        if let Message::Request(request) = &message {
            Message::from(Response::new_ok(request.id.clone(), ())).write(&mut self.input)?;
        }
        Ok(message)
    }

    fn place(&self, location: &Value) -> Option<Position> {
        let path = Url::parse(location["uri"].as_str()?).ok()?.to_file_path().ok()?;
        let start = &location["range"]["start"];
        Some(Position {
            path: path.strip_prefix(&self.tree).unwrap_or(&path).to_string_lossy().into_owned(),
            line: 1 + start["line"].as_u64()? as usize,
            column: 1 + start["character"].as_u64()? as usize,
        })
    }
}

impl Oracle for LanguageServer {
    fn definitions(&mut self, position: &Position, text: &str) -> Result<Vec<Position>> {
        let uri = url_of(&self.tree.join(&position.path))?.to_string();
        let must_open = matches!(self.language, "python" | "typescript");
        if must_open && self.opened.insert(position.path.clone()) {
            let language = if uri.ends_with(".tsx") { "typescriptreact" } else { self.language };
            let document = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
            self.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        }
        let line = text.lines().nth(position.line - 1).unwrap_or_default();
        let units: usize = line.chars().take(position.column - 1).map(char::len_utf16).sum();
        let parameters = json!({
            "textDocument": {"uri": uri},
            "position": {"line": position.line - 1, "character": units},
        });
        let locations = match self.request("textDocument/definition", parameters)? {
            Value::Array(locations) => locations,
            location => vec![location],
        };
        Ok(locations.iter().filter_map(|location| self.place(location)).collect())
    }
}

impl Drop for LanguageServer {
    fn drop(&mut self) {
        // A server that only gets killed may leave its own children behind.
        _ = self.request("shutdown", Value::Null);
        _ = self.notify("exit", Value::Null);
        _ = self.process.wait();
    }
}
