//! `srcdex import-opengrok`

use std::path::PathBuf;

use anyhow::{Context, Result};
use srcdex_indexer::configuration::opengrok::{Imported, import};

use super::Outcome;
use crate::output::{print, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// The file that OpenGrok's indexer wrote with -W; it is only read
    #[arg(value_name = "CONFIGURATION_XML")]
    file: PathBuf,
}

pub fn run(Arguments { file }: &Arguments) -> Result<Outcome> {
    let failed = || format!("cannot import {}", file.display());
    let bytes = std::fs::read(file).with_context(failed)?;
    let decoded = srcdex_syntax::decode(&bytes).context("it is not text").with_context(failed)?;
    let Imported { toml, left_out } =
        import(&String::from_utf8_lossy(&decoded.text)).with_context(failed)?;
    print(toml)?;
    for setting in left_out {
        warn(format!("not carried over: {setting}"));
    }
    Ok(Outcome::Found)
}
