//! Evaluates TableGen far enough to know its records. No I/O.
//!
//! Running the statements gives every record's name, and costs little, since values are lazy. A
//! template argument or a field is computed only when a name, a condition or a caller needs it.
//! What cannot be computed is unknown, and never an error.

mod expressions;
mod fields;
mod lexer;
mod operators;
mod parser;
mod scope;
mod statements;
mod syntax;
mod value;
mod value_parser;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::fields::{Class, Record};
use crate::scope::Scope;
use crate::statements::Multiclass;
use crate::syntax::{Name, Names};
use crate::value::Value;

/// How much work running the statements, or one question about fields, may take.
const MAX_STEPS: u32 = 60_000_000;
/// Bounds the stack.
const MAX_DEPTH: u32 = 400;

/// Where included files come from.
pub trait Files {
    /// The number and the text of the file that `path` means in the file `from`.
    fn include(&mut self, from: usize, path: &[u8]) -> Option<(usize, Vec<u8>)>;
}

/// The name of a definition, as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The root is 0. The others have the numbers that [`Files`] gave them.
    pub file: usize,
    /// The keyword, if there is no name.
    pub bytes: Range<usize>,
}

/// A record of one [`Records`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);

/// A class that a record derives from.
#[derive(Clone, Debug)]
pub struct Ancestor {
    /// Its name.
    pub name: String,
    /// Its definition.
    pub place: Place,
    /// 1 for a class that the record names itself.
    pub distance: usize,
}

/// All that one root file and its includes define.
#[derive(Default)]
pub struct Records {
    names: Names,
    classes: HashMap<Name, Arc<Class>>,
    multiclasses: HashMap<Name, Arc<Multiclass>>,
    /// The variables and sets of the top level.
    globals: HashMap<Name, Scope>,
    records: Vec<Record>,
    by_name: HashMap<Arc<str>, RecordId>,
    /// The records of each `defset` that is open.
    open_sets: Vec<Vec<Value>>,
    fields: HashMap<(RecordId, Name), Value>,
    kept_layers: usize,
    steps: u32,
    depth: u32,
    is_complete: bool,
}

impl Records {
    /// Runs the statements of `root` and of all that it includes.
    pub fn evaluate(root: &[u8], files: &mut dyn Files) -> Records {
        let mut records = Records::default();
        let (statements, is_parsed) = parser::parse(root, files, &mut records.names);
        records.is_complete = is_parsed;
        records.run(&statements, Scope::default(), &statements::Context::default());
        records.is_complete &= records.steps < MAX_STEPS;
        records
    }

    /// Whether every file was read, and every name and loop could be computed.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Roughly how many bytes it holds. Questions about fields add to them.
    pub fn bytes(&self) -> usize {
        (self.records.len() + self.kept_layers) * 400
            + self.fields.len() * 100
            + self.classes.len() * 4000
    }

    /// The record called `name`.
    pub fn find(&self, name: &str) -> Option<RecordId> {
        self.by_name.get(name).copied()
    }

    /// The records that have names, in the order of their definitions.
    pub fn named(&self) -> impl Iterator<Item = RecordId> {
        (0..self.records.len() as u32).map(RecordId).filter(|&id| !self.name(id).is_empty())
    }

    /// Empty for an anonymous record.
    pub fn name(&self, record: RecordId) -> &str {
        &self.record(record).name
    }

    /// Whether it exists only under a condition that could not be computed.
    pub fn is_guess(&self, record: RecordId) -> bool {
        self.record(record).context.is_guess
    }

    /// Each `defm` that makes it, the outermost first, and then its `def`. Of a `defm` over several
    /// lines, it is the line that names the multiclass, as in TableGen's own messages.
    pub fn makers(&self, record: RecordId) -> Vec<Place> {
        let record = self.record(record);
        let instantiations = record.context.instantiations().into_iter();
        let defms = instantiations.filter_map(|instantiation| instantiation.place.clone());
        defms.chain(record.definition.place.clone()).collect()
    }

    fn record(&self, record: RecordId) -> &Record {
        &self.records[record.0 as usize]
    }

    /// Runs `work` one level deeper, if the bounds allow.
    fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH || self.is_exhausted() {
            // A recursion that deep would branch for ever.
            self.steps = self.steps.saturating_add(MAX_STEPS / 64);
            return T::default();
        }
        self.steps += 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn is_exhausted(&self) -> bool {
        self.steps >= MAX_STEPS
    }
}
