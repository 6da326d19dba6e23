//! A name is resolved on the shard of its file, which reads the other shards as it needs them.

use srcdex_api::navigation::*;
use srcdex_api::{Caveats, ProjectPath, Result, Scope, Service};

use super::Sharded;
use super::fanout::Fanout;
use crate::navigation::not_in_index;

/// An answer that says what it may lack.
pub(super) trait Answer {
    fn caveats(&mut self) -> &mut Caveats;
}

macro_rules! answers {
    ($($answer:ty),*) => {
        $(impl Answer for $answer {
            fn caveats(&mut self) -> &mut Caveats {
                &mut self.caveats
            }
        })*
    };
}

answers!(Resolution, ReferenceSummary, CallTree, Hierarchy, Trace, Symbols);

fn file_of(target: &Target) -> Option<&ProjectPath> {
    match target {
        Target::Name(_) => None,
        Target::Position(Position { file, .. })
        | Target::Line { file, .. }
        | Target::NameInFile { file, .. } => Some(file),
    }
}

/// Gives `run` the shard that is to resolve names in `scope`, and that shard's share of it.
pub(super) fn resolve<T: Answer>(
    fanout: &Fanout<'_>,
    file: Option<&ProjectPath>,
    scope: &Scope,
    run: impl FnOnce(&dyn Service, Scope) -> Result<T>,
) -> Result<T> {
    let selection = fanout.readable.select_by_paths(scope)?;
    let mut parts = fanout.parts(&selection, scope);
    let nothing = || Scope { revision: scope.revision.clone(), ..Scope::nothing() };
    // A name alone is resolved where most files are, so that the fewest are read remotely.
    let largest = || {
        parts
            .iter()
            .max_by_key(|part| part.entries.iter().map(|entry| entry.record.files).sum::<usize>())
    };
    let home = match file {
        Some(file) => Some(fanout.readable.home(&file.project)?),
        None => largest().map(|part| part.shard),
    };
    let mut answer = match home {
        Some(home) => {
            let own = parts.extract_if(.., |part| part.shard == home).last();
            if !parts.is_empty() && scope.revision.is_some() {
                // No single shard can tell that none has the revision.
                fanout.service.projects(scope)?;
            }
            let mut caller = fanout.caller(home);
            caller.peers =
                parts.into_iter().map(|part| (fanout.caller(part.shard), part.scope)).collect();
            run(&fanout.connect(caller), own.map_or_else(nothing, |part| part.scope))?
        }
        None => run(&fanout.service.empty(), nothing())?,
    };
    *answer.caveats() = fanout.complete(std::mem::take(answer.caveats()), &selection);
    Ok(answer)
}

/// The same for a question.
pub(super) fn ask<T: Answer>(
    fanout: &Fanout<'_>,
    question: &Question,
    run: impl FnOnce(&dyn Service, Question) -> Result<T>,
) -> Result<T> {
    resolve(fanout, file_of(&question.target), &question.scope, |home, scope| {
        run(home, Question { scope, ..question.clone() })
    })
}

impl Sharded {
    pub(super) fn ask<T: Answer>(
        &self,
        question: &Question,
        run: impl Fn(&dyn Service, Question) -> Result<T>,
    ) -> Result<T> {
        self.run(|fanout| ask(fanout, question, &run))
    }

    /// Fails if the uses are narrowed to a path that does not exist. The home shard knows only its own.
    pub(super) fn check_uses(&self, question: &Question) -> Result<()> {
        for place in &question.uses.paths {
            let info = self.stat(&place.at(question.scope.revision.as_deref()))?;
            info.existing().map_err(|_| not_in_index(place))?;
        }
        Ok(())
    }

    /// Where the paths end, in a form that needs no other shard's files to be understood.
    pub(super) fn goal_of(
        &self,
        CallPathRequest { question, to }: &CallPathRequest,
    ) -> Result<Target> {
        if file_of(to).is_none() {
            return Ok(to.clone());
        }
        let question = Question { target: to.clone(), limit: 1, ..question.clone() };
        let resolution =
            self.definitions(&DefinitionRequest { question, declarations: false, describe: 0 })?;
        Ok(resolution.origin.map_or_else(|| to.clone(), |origin| Target::Position(origin.position)))
    }
}
