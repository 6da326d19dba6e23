//! Who is asking, and which projects they may read.
//!
//! An [`Identity`] comes from a session, a [`Proxy`] or a token. A [`Policy`] turns it into a
//! grant, which the service applies. Rules only ever allow, so a project in no rule is closed.

mod cached_file;
mod forge_users;
mod guard;
pub mod oidc;
mod owner;
mod policy;
mod proxy;
mod sessions;
mod shared;
pub mod tokens;

pub use forge_users::{ForgeAccess, ForgeUsers, PermissionError};
pub use guard::{AccessMode, Guard, GuardSettings};
pub use owner::Owner;
pub use policy::{EVERY_PROJECT, Identity, Policy, Rule};
pub use proxy::{Network, Proxy};
pub use sessions::Sessions;
pub use shared::{Change, PROTECTED_RECORD, SIGN_IN_KEY_RECORD, SharedRecords};

/// An error is a message, which never holds a secret.
pub type Result<T> = std::result::Result<T, String>;

/// 256 bits that nobody can guess.
pub fn random() -> Result<[u8; 32]> {
    let bytes = ring::rand::generate(&ring::rand::SystemRandom::new());
    bytes.map(ring::rand::Random::expose).map_err(|_| "the system gives no random bytes".into())
}

/// Replaces `file` at once with one that only its owner can read.
fn write_private(file: &std::path::Path, bytes: &[u8]) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    let write = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut staged = tempfile::NamedTempFile::new_in(folder)?;
        std::io::Write::write_all(&mut staged, bytes)?;
        staged.as_file().sync_all()?;
        staged.persist(file)?;
        Ok(())
    };
    write().map_err(|error| format!("cannot write {}: {error}", file.display()))
}

/// [`random`], in hexadecimal.
fn secret() -> Result<String> {
    Ok(blake3::Hash::from(random()?).to_string())
}
