//! `srcdex serve`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result};
use srcdex_engine::{Index, Update, UpdateSummary, WatchEvent};
use srcdex_web::indexing::Sources;
use srcdex_web::{AdminToken, AllowedOrigin, Base, HostName, Server, Settings};

use super::{Outcome, access, index};
use crate::configuration;
use crate::location::Location;
use crate::output::{notice, remark};
use crate::plan::{Indexing, Plan};

const TOKEN_VARIABLE: &str = "SRCDEX_ADMIN_TOKEN";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Let anyone who reaches it read everything; beyond loopback it needs this, or access rules
    #[arg(long)]
    public: bool,
    /// Append a line for each request to this file, or with - to standard output
    #[arg(long, value_name = "FILE")]
    access_log: Option<PathBuf>,
    /// The path that every address starts with, such as /source
    #[arg(long, value_name = "PATH")]
    prefix: Option<Base>,
    /// Serve the index as it is, and as others update it; its sources need not be there
    #[arg(long, conflicts_with_all = ["watch", "rebuild", "fetch", "projects", "exclude", "no_ignore", "no_history", "rev"])]
    no_index: bool,
    /// How long a search may wait and run
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = configuration::duration)]
    timeout: Duration,
    /// The most searches to run at once [default: two for each core]
    #[arg(long, value_name = "N")]
    searches: Option<NonZero<u16>>,
    /// A file with the token that calls which change something need [env: SRCDEX_ADMIN_TOKEN]
    #[arg(long, value_name = "FILE")]
    admin_token_file: Option<PathBuf>,
    /// Let this site's scripts read the APIs in a browser, or with * any site's; repeatable
    #[arg(long, value_name = "ORIGIN")]
    cors: Vec<AllowedOrigin>,
    /// Answer to this name beside localhost, as when a reverse proxy passes its Host on; repeatable
    #[arg(long, value_name = "NAME")]
    host: Vec<HostName>,
    #[command(flatten)]
    indexing: Indexing,
}

pub fn run(location: &Location, arguments: Arguments) -> Result<Outcome> {
    let admin_token = admin_token(arguments.admin_token_file.as_deref())?;
    let named = arguments.indexing.named_file().map(|file| location.current.join(file));
    let (directory, plan) = if arguments.no_index {
        let opened = |directory: &Path| Index::open(directory).map(|_| directory.to_owned());
        (location.read(arguments.indexing.folder.as_deref(), opened)?, None)
    } else {
        let plan = Plan::new(location, arguments.indexing)?;
        (plan.directory.clone(), Some((plan.request()?, plan)))
    };
    let file = named.or_else(|| plan.as_ref()?.1.configuration.clone());
    let guard = access::guard(file.as_deref(), &directory, arguments.public)?;
    let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
    let prefix = arguments.prefix.unwrap_or_default();
    let settings = Settings {
        directory,
        prefix: prefix.clone(),
        deadline: arguments.timeout,
        searches: arguments.searches.map_or(cores.saturating_add(cores.get()), NonZero::from),
        guard,
        is_public: arguments.public,
        access_log: arguments.access_log.as_deref().map(access::log).transpose()?,
        admin_token,
        cors: arguments.cors,
        hosts: arguments.host,
    };
    let server = Server::bind(&arguments.listen, settings).with_context(|| {
        format!("cannot listen on {} (--listen names another address)", arguments.listen)
    })?;
    remark(format_args!("listening on http://{}{prefix}/", server.address()?));
    if let Some((first, plan)) = plan {
        server.keep_indexed(plan, first).context("cannot start the indexer")?;
    }
    server.run()?;
    Ok(Outcome::Found)
}

/// There is no flag for the token itself, since any user can read a command line.
fn admin_token(file: Option<&Path>) -> Result<Option<AdminToken>> {
    let Some(file) = file else {
        return Ok(std::env::var(TOKEN_VARIABLE).ok().and_then(|text| AdminToken::new(&text)));
    };
    let name = file.display();
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {name}"))?;
    AdminToken::new(&text).map(Some).with_context(|| format!("{name} holds no token"))
}

impl Sources for Plan {
    fn request(&self) -> Result<Update, String> {
        Plan::request(self).map_err(|error| format!("{error:#}"))
    }

    fn report(&self, outcome: Result<&UpdateSummary, &str>, time: Duration) {
        match outcome {
            Ok(summary) => {
                index::summarise(summary, &self.directory, time);
                summary.failures.iter().for_each(notice);
            }
            Err(error) => notice(error),
        }
    }

    fn watch(
        &self,
        stop: &AtomicBool,
        adjust: &dyn Fn(Update) -> Update,
        report: &dyn Fn(&WatchEvent),
    ) {
        if self.watches() {
            Plan::watch(self, stop, adjust, |event| {
                index::report(&event);
                report(&event);
            });
        }
    }
}
