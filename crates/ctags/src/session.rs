//! One thread's use of ctags: starts the process, and replaces it when it fails.

use std::sync::Arc;
use std::time::Duration;

use srcdex_syntax::{Analysis, Shortfall};

use crate::budget::TimeBudget;
use crate::dialect::{self, Dialect};
use crate::process::{Process, Tag};
use crate::source::Source;
use crate::{Installation, definitions};

/// Ctags is written to run once, and does not free all that it allocates.
const MAX_BYTES_PER_PROCESS: usize = 32 << 20;

/// See [`Ctags::session`](crate::Ctags::session).
pub struct Session {
    installation: Arc<Installation>,
    process: Option<Process>,
}

impl Session {
    pub(crate) fn new(installation: Arc<Installation>) -> Session {
        Session { installation, process: None }
    }

    /// Adds the definitions that `parser` finds in `text` to `analysis`, which has the regions of
    /// that text. Only the extension of `file_name` counts.
    ///
    /// An error leaves `analysis` as it was, and the session fit for the next text. It is
    /// [`Shortfall::TimeLimit`] after `limit`, and [`Shortfall::CtagsFailed`] if ctags crashes,
    /// cannot be started or has no such parser.
    pub fn definitions(
        &mut self,
        parser: &str,
        file_name: &[u8],
        text: &[u8],
        limit: Duration,
        analysis: &mut Analysis,
    ) -> Result<(), Shortfall> {
        let budget = &TimeBudget::of(limit);
        let parsers = &self.installation.parsers;
        let alias = dialect::variant(parser, text)
            .and_then(|variant| parsers.alias(variant, file_name))
            .or_else(|| parsers.alias(parser, file_name))
            .ok_or(Shortfall::CtagsFailed)?;
        if text.is_empty() {
            return Ok(());
        }
        let source = Source::new(text, &analysis.regions);
        let is_reused = self.process.is_some();
        let tags = match self.tags(&alias, &source, budget) {
            // The process may have died of an earlier text, or been killed, so retry with a new
            // one.
            Err(Shortfall::CtagsFailed) if is_reused => self.tags(&alias, &source, budget),
            outcome => outcome,
        }?;
        let definitions = definitions::from_tags(tags, &source, Dialect::of(parser), budget)?;
        definitions.add_to(analysis);
        Ok(())
    }

    fn tags(
        &mut self,
        alias: &str,
        source: &Source,
        budget: &TimeBudget,
    ) -> Result<Vec<Tag>, Shortfall> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.installation).map_err(|_| Shortfall::CtagsFailed)?,
        };
        let tags = process.tags(alias, &source.sanitized, budget)?;
        self.process = (process.bytes_parsed < MAX_BYTES_PER_PROCESS).then_some(process);
        Ok(tags)
    }
}
