//! What a configuration says about projects: their groups and descriptions.

use crate::Project;

impl<'a> Project<'a> {
    /// The [`Group::path`] of each group that it is in.
    pub fn groups(&self) -> &'a [String] {
        &self.entry.source.groups
    }
}
