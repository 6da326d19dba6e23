//! `srcdex serve`

use std::num::NonZero;
use std::time::Duration;

use anyhow::{Context, Result};
use srcdex_web::{Base, Server, Settings};

use super::Outcome;
use crate::location::Location;
use crate::output::{notice, remark};
use crate::plan::{Indexing, Plan};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// The path that every address starts with, such as /source
    #[arg(long, value_name = "PATH")]
    prefix: Option<Base>,
    #[command(flatten)]
    indexing: Indexing,
}

pub fn run(location: &Location, arguments: Arguments) -> Result<Outcome> {
    let plan = Plan::new(location, arguments.indexing)?;
    let (request, prefix) = (plan.request()?, arguments.prefix.unwrap_or_default());
    let settings = Settings {
        directory: plan.directory.clone(),
        prefix: prefix.clone(),
        deadline: Duration::from_secs(30),
        searches: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
    };
    let server = Server::bind(&arguments.listen, settings)
        .with_context(|| format!("cannot listen on {}", arguments.listen))?;
    remark(format_args!("listening on http://{}{prefix}/", server.address()?));
    let site = server.site();
    std::thread::spawn(move || {
        site.indexing.run(|progress| {
            let outcome = srcdex_engine::update(&plan.directory, &request, progress);
            outcome.map(drop).map_err(|error| error.to_string()).inspect_err(|error| notice(error))
        })
    });
    server.run()?;
    Ok(Outcome::Found)
}
