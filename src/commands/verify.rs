//! `srcdex verify`

use anyhow::Result;
use indicatif::DecimalBytes;

use super::Outcome;
use crate::location::Location;
use crate::output::{Output, counted, notice};

/// What to do about a damaged index.
pub const REPAIR: &str = "to repair the index, run `srcdex index --rebuild` on its tree";

pub fn run(location: &Location) -> Result<Outcome> {
    let verification = location.read(None, srcdex_engine::verify)?;
    if !verification.faults.is_empty() {
        verification.faults.iter().for_each(notice);
        notice(REPAIR);
        return Ok(Outcome::Failed);
    }
    let (files, size) = (counted(verification.files, "file"), DecimalBytes(verification.bytes));
    Output::new().finish(format!("ok: every checksum matches in {files} ({size})\n").as_bytes())?;
    Ok(Outcome::Found)
}
