//! The options of `serve` that make it a part of a cluster.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use srcdex_cluster::searcher::Searcher;
use srcdex_cluster::{Cluster, Connection, DEFAULT_POOL, indexer, pool_name};
use srcdex_indexer::{Indexing, configuration};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Role {
    /// Serve pages and APIs from the shards
    Front,
    /// Keep a copy of one pool's shards, and search them
    Searcher,
    /// Update the shards from the projects of DIR
    Indexer,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct Roles {
    /// Be this part of a cluster, in place of serving an index; several go with commas between them
    #[arg(long = "role", value_name = "ROLE", value_delimiter = ',', conflicts_with_all = ["no_index", "no_watch", "watch", "rebuild", "fetch", "reset"])]
    roles: Vec<Role>,
    /// The pool whose shards a searcher serves [default: main], or those that an indexer updates [default: all]
    #[arg(long = "pool", value_name = "NAME", value_parser = pool_name, requires = "roles")]
    pools: Vec<String>,
    /// The folder for a searcher's or an indexer's copies; all in it can be fetched again
    #[arg(long, env = "SRCDEX_CACHE", value_name = "DIR")]
    cache: Option<PathBuf>,
    /// How much of it a searcher may use for git repositories
    #[arg(long, value_name = "GB", default_value_t = 20, requires = "roles")]
    history_cache: u32,
    /// How long an indexer leaves a replaced file in the store
    #[arg(long, value_name = "DURATION", default_value = "1d", value_parser = configuration::duration, requires = "roles")]
    keep_files: Duration,
    #[command(flatten)]
    pub connection: Connection,
}

impl Roles {
    pub fn is_empty(&self) -> bool {
        self.roles.is_empty()
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    /// Connects, and starts the roles other than the front.
    pub fn start(&self, indexing: &Indexing) -> Result<(Cluster, Option<Searcher>)> {
        let cache = || {
            self.cache
                .as_deref()
                .context("name a folder for its copies with --cache or SRCDEX_CACHE")
        };
        if self.has(Role::Indexer) {
            ensure!(
                indexing.folder.is_some() || indexing.named_file().is_some(),
                "an indexer needs the file or the folder of the cluster's projects"
            );
        } else if indexing.folder.is_some()
            && !(self.has(Role::Front) && indexing.named_file().is_some())
        {
            bail!("only an indexer reads projects; add --role indexer, or leave out DIR");
        }
        let pool = match &self.pools[..] {
            [_, _, ..] if self.has(Role::Searcher) => bail!("a searcher serves one --pool"),
            pools => pools.first().map_or(DEFAULT_POOL, String::as_str),
        };

        let cluster = self.connection.connect()?;
        if self.has(Role::Indexer) {
            let mut indexing = indexing.clone();
            indexing.watch = false;
            indexing.secret_files.extend(self.connection.secret_files().cloned());
            indexer::start(
                &cluster,
                indexer::Settings {
                    indexing,
                    pools: self.pools.clone(),
                    cache: cache()?,
                    keep_files: self.keep_files,
                },
            )?;
        }
        let start_searcher = || {
            Searcher::start(&cluster, pool, cache()?, u64::from(self.history_cache) * 1_000_000_000)
        };
        let searcher = self.has(Role::Searcher).then(start_searcher).transpose()?;
        Ok((cluster, searcher))
    }
}
