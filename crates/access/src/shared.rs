//! What the fronts of a cluster must share, so that any of them can serve any user.

use std::sync::Arc;
use std::time::Duration;

use crate::Result;

/// It exists once the cluster has had access rules.
pub const PROTECTED_RECORD: &str = "protected";
/// The 32 bytes that let one front finish a sign-in that another began.
pub const SIGN_IN_KEY_RECORD: &str = "key";
/// The tokens, as a file of tokens has them.
pub(crate) const TOKENS_RECORD: &str = "tokens";

/// From a record's content, if it exists, to its new content.
pub type Change<'a> = Box<dyn FnOnce(Option<&[u8]>) -> Result<Vec<u8>> + 'a>;

/// Small named records. A call may wait for the network, and is safe on an async thread.
pub trait SharedRecords: Send + Sync {
    /// The content of a record, as of some seconds ago at most.
    fn read(&self, name: &str) -> Result<Option<Arc<[u8]>>>;
    /// Creates or replaces it.
    fn write(&self, name: &str, content: &[u8]) -> Result<()>;
    /// Fails if another process changes it meanwhile.
    fn change(&self, name: &str, change: Change<'_>) -> Result<()>;
    /// It need not exist.
    fn delete(&self, name: &str) -> Result<()>;
    /// Sooner or later deletes the records in `folder` that are older than `age`.
    fn prune(&self, folder: &'static str, age: Duration);
}
