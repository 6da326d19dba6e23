//! Whether the reading commands ask a local index or a server, and how current that index must be.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::FalseyValueParser;
use clap::parser::ValueSource;
use clap::{ArgMatches, ValueHint};
use srcdex_api::{ErrorKind, Host, Service};
use srcdex_indexer::{Location, on_demand};
use srcdex_os::Canonical;
use srcdex_paths::Viewpoint;
use srcdex_remote::Client;
use srcdex_resident::Freshness;
use srcdex_service::{Local, LocalHost};

/// There is no flag for the token itself, since any user can read a command line.
const TOKEN_VARIABLE: &str = "SRCDEX_TOKEN";

#[derive(clap::Args)]
#[group(skip)]
#[command(next_display_order = 900)]
pub struct Arguments {
    /// The index's folder [default: in your cache folder, found from anywhere in the tree]
    #[arg(long, global = true, env = "SRCDEX_INDEX", value_name = "DIR", value_hint = ValueHint::DirPath)]
    index: Option<OsString>,

    /// Ask this server instead of a local index
    #[arg(long, global = true, env = "SRCDEX_SERVER", hide_env_values = true, value_name = "URL")]
    server: Option<OsString>,

    /// A file with your token for the server [default: the token in SRCDEX_TOKEN]
    #[arg(long, global = true, env = "SRCDEX_TOKEN_FILE", hide_env_values = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    token_file: Option<OsString>,

    /// Let a cluster answer without the shards that it cannot reach; the answer says which
    #[arg(long, global = true)]
    partial: bool,

    /// Only read the index, and do not look for files that have changed since it was updated
    #[arg(long, global = true, env = "SRCDEX_NO_UPDATE", hide_env_values = true, value_parser = FalseyValueParser::new())]
    no_update: bool,

    /// Compare the tree with the index before answering, and leave no watcher running
    #[arg(long, global = true, env = "SRCDEX_NO_WATCHER", hide_env_values = true, value_parser = FalseyValueParser::new())]
    no_watcher: bool,
}

#[derive(Clone)]
pub struct Backend {
    pub location: Location,
    pub server_url: Option<String>,
    token: Option<String>,
    allows_partial: bool,
    /// None if the index is only read.
    pub freshness: Option<Freshness>,
    /// Set once it is open.
    service: Arc<OnceLock<Box<dyn Service>>>,
}

impl Backend {
    /// A flag wins over a variable of the environment. A command that `is_local` ignores the variable.
    pub fn new(arguments: Arguments, matches: &ArgMatches, is_local: bool) -> Result<Backend> {
        let is_flag = |name| matches.value_source(name) == Some(ValueSource::CommandLine);
        // An empty variable counts as unset. An empty flag is more likely a script's mistake.
        let given = |name, value: Option<OsString>| {
            let is_empty = value.as_ref().is_some_and(|value| value.is_empty());
            ensure!(!(is_empty && is_flag(name)), "--{} is empty", name.replace('_', "-"));
            Ok(if is_empty { None } else { value })
        };
        let index = given("index", arguments.index)?.map(PathBuf::from);
        let token_file = given("token_file", arguments.token_file)?.map(PathBuf::from);
        let url = given("server", arguments.server)?.map(|url| url.to_string_lossy().into_owned());
        let allows_server = is_flag("server") || !(is_local || is_flag("index"));
        let url = if allows_server { url } else { None };
        if url.is_some() && is_local {
            bail!("this command works on the machine that has the index, and takes no --server");
        }
        if url.is_some() && index.is_some() && is_flag("index") == is_flag("server") {
            bail!(
                "name either an index (--index, SRCDEX_INDEX) or a server (--server, SRCDEX_SERVER)"
            );
        }
        let token = if url.is_some() { read_token(token_file.as_deref())? } else { None };
        if is_local && is_flag("no_update") {
            bail!("--no-update is for the commands that answer a query; `serve` has --no-index");
        }
        let freshness = match (arguments.no_update, arguments.no_watcher) {
            (true, _) => None,
            (_, true) => Some(Freshness::Compared),
            _ => Some(Freshness::Watched),
        };
        Ok(Backend {
            location: Location::new(index)?,
            server_url: url,
            token,
            allows_partial: arguments.partial,
            freshness,
            service: Arc::default(),
        })
    }

    /// Answers from `service`, for a user in the folder `current`.
    pub fn of_service(service: Box<dyn Service>, current: PathBuf) -> Result<Backend> {
        let mut location = Location::new(None)?;
        location.current = current;
        let service = Arc::new(service.into());
        Ok(Backend {
            location,
            server_url: None,
            token: None,
            allows_partial: false,
            freshness: None,
            service,
        })
    }

    fn remote(&self) -> Result<Option<Client>> {
        let Some(url) = &self.server_url else { return Ok(None) };
        Ok(Some(Client::of_server(
            url,
            self.token.as_deref(),
            &self.location.current,
            self.allows_partial,
        )?))
    }

    /// The service, as seen from the current folder. `hint` is a path that helps to find the index.
    pub fn open(&self, hint: Option<&Path>, revision: Option<&str>) -> Result<Viewpoint<'_>> {
        let service = match self.service.get() {
            Some(service) => service,
            None => {
                let service: Box<dyn Service> = match self.remote()? {
                    Some(remote) => Box::new(remote),
                    None => self.open_local(hint)?,
                };
                self.service.get_or_init(|| service)
            }
        };
        let viewpoint = Viewpoint::new(&**service, Some(&self.location.current), revision);
        viewpoint.map_err(|error| match error.kind {
            ErrorKind::RevisionNotIndexed => {
                anyhow!("{error}; `srcdex status` lists them, and `srcdex index --rev` adds more")
            }
            _ => error.into(),
        })
    }

    fn open_local(&self, hint: Option<&Path>) -> Result<Box<dyn Service>> {
        let directory = self.location.find_index(hint)?;
        let Some(freshness) = self.freshness else { return Ok(Box::new(Local::open(&directory)?)) };
        // The watcher has nowhere to report a bad value.
        crate::commands::watcher::max_idle()?;
        let named = hint.and_then(|path| path.canonical().ok());
        let places: Vec<&Path> =
            [&*self.location.current].into_iter().chain(named.as_deref()).collect();
        Ok(srcdex_resident::open(&directory, &places, freshness)?)
    }

    /// Whether an editor or an agent may keep the index current, or make one.
    pub fn may_index(&self) -> Result<bool> {
        let existing = self.location.existing(None)?.filter(|path| srcdex_store::holds_index(path));
        Ok(self.server_url.is_none()
            && self.freshness.is_some()
            && existing.is_none_or(|directory| on_demand::may_write(&directory)))
    }

    /// The server, or else the local index with no indexer. Inside its tree, each request compares.
    pub fn reading_host(&self) -> Result<Arc<dyn Host>> {
        if let Some(remote) = self.remote()? {
            return Ok(Arc::new(remote));
        }
        let location = self.location.clone();
        let host = LocalHost::reading(move || {
            location
                .find_index(None)
                .map_err(|error| ErrorKind::Unavailable.with(format!("{error:#}")))
        });
        if self.freshness.is_none() {
            return Ok(Arc::new(host));
        }
        let current = self.location.current.clone();
        Ok(Arc::new(host.opening_with(move |directory| {
            let places = [&*current];
            match (on_demand::covers(directory, &places), on_demand::may_write(directory)) {
                (false, _) => None,
                (true, true) => on_demand::compare_and_open(directory).ok(),
                (true, false) => on_demand::open_with_age(directory, &places).ok(),
            }
        })))
    }
}

fn read_token(file: Option<&Path>) -> Result<Option<String>> {
    let text = match file {
        Some(file) if !file.exists() && file.to_string_lossy().starts_with("srcdex_") => {
            bail!("the token's file is a token, and not a file; put it in {TOKEN_VARIABLE}")
        }
        Some(file) => std::fs::read_to_string(file)
            .with_context(|| format!("cannot read the token in {}", file.display()))?,
        None => std::env::var(TOKEN_VARIABLE).unwrap_or_default(),
    };
    match (text.trim_start_matches('\u{feff}').trim(), file) {
        ("", Some(file)) => bail!("{} holds no token", file.display()),
        (token, _) => Ok((!token.is_empty()).then(|| token.to_owned())),
    }
}
