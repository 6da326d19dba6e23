//! `srcdex cluster`

use anyhow::Result;
use indicatif::DecimalBytes;
use srcdex_cluster::{Connection, admin, import, pool_name};
use srcdex_indexer::Location;

use super::Outcome;
use crate::output::{counted, eprint_line, print};

const MAX_SHARDS: i64 = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check the store and make an empty cluster in it, or add shards to one
    Init {
        /// How many shards the cluster should have
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=MAX_SHARDS))]
        shards: u32,
        #[command(flatten)]
        target: Target,
    },
    /// Move the index's projects into a cluster as new shards, without indexing them again
    Import {
        /// How many shards to split them into [default: one for each 32 GiB of text]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_SHARDS))]
        shards: Option<u32>,
        #[command(flatten)]
        target: Target,
    },
    /// Give a shard to another pool; the old one serves it until the new one does
    Move {
        /// Its number
        shard: u32,
        /// The pool that gets it
        #[arg(value_parser = pool_name)]
        pool: String,
        #[command(flatten)]
        connection: Connection,
    },
    /// List the shards, with their ages and copies; it fails if one has no copy
    Status {
        /// List each shard's projects too
        #[arg(long)]
        projects: bool,
        #[command(flatten)]
        connection: Connection,
    },
}

#[derive(clap::Args)]
struct Target {
    /// A pool for the new shards (repeatable) [default: main]
    #[arg(long = "pool", value_name = "NAME", value_parser = pool_name)]
    pools: Vec<String>,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(location: &Location, arguments: Arguments) -> Result<Outcome> {
    match arguments.action {
        Action::Init { shards, target } => {
            match admin::init(&target.connection.connect()?, shards, &target.pools)?.len() {
                0 => eprint_line("the cluster has that many shards already"),
                added => eprint_line(format!("added {}", counted(added, "empty shard"))),
            }
        }
        Action::Import { shards, target } => {
            let directory = location.find_index(None)?;
            import::run(&target.connection.connect()?, &directory, shards, &target.pools)?;
        }
        Action::Move { shard, pool, connection } => {
            admin::move_shard(&connection.connect()?, shard, &pool)?
        }
        Action::Status { projects, connection } => return status(&connection, projects),
    }
    Ok(Outcome::Found)
}

fn status(connection: &Connection, lists_projects: bool) -> Result<Outcome> {
    let shards = admin::status(&connection.connect()?)?;
    for (shard, projects) in &shards {
        let size = DecimalBytes(shard.bytes);
        print(format!(
            "shard {}: pool {}, {}, {size}, generation {}, checked {:#} ago\n",
            shard.number,
            shard.pool,
            counted(shard.projects, "project"),
            shard.generation,
            shard.age()
        ))?;
        shard.copies.iter().try_for_each(|copy| print(format!("  copy: {copy}\n")))?;
        if shard.is_missing() {
            print("  no copy answers\n")?;
        }
        projects
            .iter()
            .filter(|_| lists_projects)
            .try_for_each(|name| print(format!("  project: {name}\n")))?;
    }
    Ok(if shards.iter().any(|(shard, _)| shard.is_missing()) {
        Outcome::Failed
    } else {
        Outcome::Found
    })
}
