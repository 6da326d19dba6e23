//! The checkout that the tasks run in, and the options that all of them take.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Cargo's target folder, wherever it is configured to be.
pub fn target_folder() -> Result<PathBuf> {
    // This program is TARGET/PROFILE/examples/xtask.
    let program = std::env::current_exe()?;
    Ok(program.ancestors().nth(3).context("run this as `cargo xtask`")?.to_owned())
}

#[derive(clap::Args)]
pub struct Common {
    /// The seed for whatever is chosen at random
    #[arg(long, global = true, default_value_t = 1)]
    pub seed: u64,
    /// The srcdex to run [default: a fresh release build]
    #[arg(long, global = true, value_name = "PROGRAM")]
    srcdex: Option<PathBuf>,
}

/// The absolute path of the given srcdex binary, or else of a fresh release build.
pub fn srcdex_binary(common: &Common) -> Result<PathBuf> {
    if let Some(path) = &common.srcdex {
        return Ok(fs_err::canonicalize(path)?);
    }
    let target = target_folder()?;
    let status = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["build", "--release", "--package", "srcdex", "--target-dir"])
        .arg(&target)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the release build failed");
    Ok(target.join("release/srcdex").with_extension(std::env::consts::EXE_EXTENSION))
}
