//! `srcdex serve`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use srcdex_access::Guard;
use srcdex_api::Host;
use srcdex_cluster::{Cluster, Front};
use srcdex_indexer::{Indexing, Location, Plan, configuration};
use srcdex_service::{Indexer, Local, LocalHost};
use srcdex_web::{AdminToken, AllowedOrigin, Base, HostName, Server, Settings, WebhookReceiver};

use super::roles::{Role, Roles};

use super::supervised::REPORTER;
use super::{Outcome, access};
use crate::output::eprint_line;

const TOKEN_VARIABLE: &str = "SRCDEX_ADMIN_TOKEN";
/// A front's searches wait for other machines, so more can run than it has cores.
const FRONT_SEARCHES: NonZero<usize> = NonZero::new(64).unwrap();

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Let anyone who reaches it read everything [default: only you and root, or those whom the
    /// access rules name]
    #[arg(long)]
    public: bool,
    /// Know you by a secret in the printed link, and not by who owns the connection
    #[arg(long, conflicts_with = "public")]
    secret_link: bool,
    /// Append a line for each request to this file, or with - to standard output
    #[arg(long, value_name = "FILE")]
    access_log: Option<PathBuf>,
    /// The path that every address starts with, such as /source
    #[arg(long, value_name = "PATH")]
    prefix: Option<Base>,
    /// Serve the index as it is, and as others update it; its sources need not be there
    #[arg(long, conflicts_with_all = ["watch", "rebuild", "fetch", "projects", "exclude", "no_ignore", "no_history", "rev", "reset", "replace"])]
    no_index: bool,
    /// Update the index once, and do not follow changes
    #[arg(long, conflicts_with = "watch")]
    no_watch: bool,
    /// How long a request may wait and run, and a connection may be silent
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = configuration::duration)]
    timeout: Duration,
    /// The most searches to run at once [default: two for each core; 64 on a cluster's front]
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
    #[command(flatten)]
    roles: Roles,
}

/// What a server answers from.
struct Source {
    host: Arc<dyn Host>,
    guard: Guard,
    /// Where its accounts and the forges' lists are.
    directory: PathBuf,
    webhooks: WebhookReceiver,
    /// The default for `--searches`.
    searches: NonZero<usize>,
}

pub fn run(location: &Location, mut arguments: Arguments) -> Result<Outcome> {
    let log_file = arguments.access_log.iter().filter(|file| *file != Path::new("-"));
    arguments.indexing.secret_files =
        log_file.chain(&arguments.admin_token_file).cloned().collect();
    arguments.indexing.watch = !arguments.no_watch;
    let admin_token = admin_token(arguments.admin_token_file.as_deref())?;
    let named_file = arguments.indexing.named_file().map(|file| location.current.join(file));
    if arguments.roles.is_empty() {
        serve_index(location, &arguments, named_file, admin_token)?;
        return Ok(Outcome::Found);
    }
    let (cluster, searcher) = arguments.roles.start(&arguments.indexing)?;
    if arguments.roles.has(Role::Front) {
        serve_cluster(&cluster, &arguments, named_file, admin_token)?;
    } else {
        cluster.wait_for_signal()?;
    }
    searcher.into_iter().for_each(|searcher| searcher.stop());
    Ok(Outcome::Found)
}

fn serve_cluster(
    cluster: &Cluster,
    arguments: &Arguments,
    file: Option<PathBuf>,
    admin_token: Option<AdminToken>,
) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let directory = scratch.path().to_owned();
    let front = Front::start(cluster, arguments.timeout, &srcdex_store::forges_folder(&directory))?;
    let guard =
        access::guard(file.as_deref(), &directory, arguments.public, Some(cluster.records()))?;
    let webhooks = access::cluster_webhooks(file, Arc::clone(&front));
    Ok(listen(
        arguments,
        Source { host: front, guard, directory, webhooks, searches: FRONT_SEARCHES },
        admin_token,
    )?
    .run()?)
}

fn serve_index(
    location: &Location,
    arguments: &Arguments,
    named_file: Option<PathBuf>,
    admin_token: Option<AdminToken>,
) -> Result<()> {
    let secret_files = arguments.indexing.secret_files.clone();
    let folder = arguments.indexing.folder.clone();
    let plan = (!arguments.no_index)
        .then(|| Plan::new(location, arguments.indexing.clone()))
        .transpose()?;
    let first = plan.as_ref().map(Plan::first_request).transpose()?;
    let directory = match &plan {
        Some(plan) => plan.directory.clone(),
        None => location.find_index(folder.as_deref())?,
    };
    if plan.is_none() {
        Local::open(&directory)?;
    }
    let file = named_file.or_else(|| plan.as_ref()?.configuration().map(Path::to_owned));
    let guard = access::guard(file.as_deref(), &directory, arguments.public, None)?;
    if plan.is_none() {
        access::keep_secrets_out(&directory, secret_files, file.as_deref())?;
        access::warn_of_unused_rules(&guard, &directory);
    }
    let indexer = plan.map(|plan| Indexer::new(plan, REPORTER, first.as_ref()));
    let served = directory.clone();
    let host = match &indexer {
        Some(indexer) => LocalHost::indexing(Arc::clone(indexer)),
        None => LocalHost::reading(move || Ok(served.clone())),
    };
    let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
    let source = Source {
        host: Arc::new(host),
        guard,
        webhooks: access::webhooks(file, directory.clone()),
        directory: directory.clone(),
        searches: cores.saturating_add(cores.get()),
    };
    let server = listen(arguments, source, admin_token)?;
    if let Some(indexer) = indexer {
        if !srcdex_store::holds_index(&directory) {
            tracing::info!("building the index in {}", directory.display());
        }
        indexer.start(first).context("cannot start the indexer")?;
    }
    Ok(server.run()?)
}

fn listen(
    arguments: &Arguments,
    source: Source,
    admin_token: Option<AdminToken>,
) -> Result<Server> {
    let Source { host, guard, directory, webhooks, searches } = source;
    let prefix = arguments.prefix.clone().unwrap_or_default();
    let settings = Settings {
        host,
        prefix: prefix.clone(),
        deadline: arguments.timeout,
        searches: arguments.searches.map_or(searches, NonZero::from),
        guard,
        accounts: directory.join(srcdex_store::ACCOUNTS),
        forge_listings: srcdex_store::forges_folder(&directory),
        webhooks,
        is_public: arguments.public,
        needs_secret: arguments.secret_link,
        access_log: arguments.access_log.as_deref().map(access::log).transpose()?,
        admin_token,
        cors: arguments.cors.clone(),
        hosts: arguments.host.clone(),
    };
    let server = Server::bind(&arguments.listen, settings).with_context(|| {
        format!("cannot listen on {} (--listen names another address)", arguments.listen)
    })?;
    let address = server.address()?;
    eprint_line(format!("listening on http://{address}{prefix}/{}", server.secret_query()));
    Ok(server)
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
