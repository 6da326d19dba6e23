//! API tokens. Their file has a JSON object on each line, with a hash in the secret's place. A
//! secret has 256 random bits, so a fast hash without salt is enough.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use srcdex_os::Canonical;
use tempfile::{NamedTempFile, TempPath};

use crate::guard::unreadable;
use crate::shared::TOKENS_RECORD;
use crate::{Identity, Result, SharedRecords};

/// The start of every secret. It sets them apart from a proxy's tokens, and lets scanners find them.
pub const PREFIX: &str = "srcdex_";

/// What is kept of a token.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    /// What it is listed, logged and revoked by.
    pub name: String,
    /// Whether it reads everything, and may make the calls that change something.
    pub admin: bool,
    /// The user that it acts as.
    pub user: Option<String>,
    /// The groups that it acts as a member of.
    pub groups: Vec<String>,
    /// The account at the forge whose permissions it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forge_user: Option<String>,
    /// In seconds since 1970.
    pub created: i64,
    /// In seconds since 1970. None if it never expires.
    pub expires: Option<i64>,
    blake3: String,
}

impl Token {
    /// Returns a new token and its secret, which is not stored.
    pub fn new(name: String, admin: bool, identity: Identity) -> Result<(Token, String)> {
        let secret = format!("{PREFIX}{}", crate::secret()?);
        let Identity { user, groups, forge_user } = identity;
        let created = Timestamp::now().as_second();
        let blake3 = blake3::hash(secret.as_bytes()).to_string();
        Ok((
            Token { name, admin, user, groups, forge_user, created, expires: None, blake3 },
            secret,
        ))
    }

    /// Whether its time is up.
    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|end| end <= Timestamp::now().as_second())
    }

    /// The identity that the access rules are applied to.
    pub fn identity(&self) -> Identity {
        Identity {
            user: self.user.clone(),
            groups: self.groups.clone(),
            forge_user: self.forge_user.clone(),
        }
    }

    /// These hashes compare in constant time.
    pub(crate) fn has_hash(&self, hash: &blake3::Hash) -> bool {
        blake3::Hash::from_hex(&self.blake3).is_ok_and(|stored| stored == *hash)
    }
}

/// Where tokens are kept.
pub enum TokenStore {
    /// On one machine.
    File(PathBuf),
    /// In a cluster.
    Shared(Arc<dyn SharedRecords>),
}

impl TokenStore {
    /// All its tokens.
    pub fn list(&self) -> Result<Vec<Token>> {
        match self {
            TokenStore::File(file) => list(file),
            TokenStore::Shared(shared) => parse(
                Path::new(TOKENS_RECORD),
                Ok(&shared.read(TOKENS_RECORD)?.unwrap_or_default()),
            ),
        }
    }

    /// Applies `change` atomically, so that a revoked token cannot come back.
    pub fn edit(&self, change: impl FnOnce(&mut Vec<Token>) -> Result<()>) -> Result<()> {
        let shared = match self {
            TokenStore::File(file) => return edit(file, change),
            TokenStore::Shared(shared) => shared,
        };
        let rewrite = |content: Option<&[u8]>| {
            let mut tokens = parse(Path::new(TOKENS_RECORD), Ok(content.unwrap_or_default()))?;
            change(&mut tokens)?;
            to_lines(&tokens).map(String::into_bytes).map_err(|error| error.to_string())
        };
        shared.change(TOKENS_RECORD, Box::new(rewrite))
    }
}

fn to_lines(tokens: &[Token]) -> serde_json::Result<String> {
    tokens.iter().map(|token| Ok(serde_json::to_string(token)? + "\n")).collect()
}

/// The tokens in `file`. There are none if it is missing.
pub(crate) fn list(file: &Path) -> Result<Vec<Token>> {
    parse(file, fs::read(file).as_deref())
}

pub(crate) fn parse(
    file: &Path,
    bytes: std::result::Result<&[u8], &io::Error>,
) -> Result<Vec<Token>> {
    let bytes = match bytes {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.map_err(|error| unreadable(file, error))?,
    };
    let lines = bytes.split(|&byte| byte == b'\n').zip(1..);
    // The parser's message could quote a secret that was pasted here.
    let token = |(line, number): (&[u8], usize)| {
        serde_json::from_slice(line)
            .map_err(|_| format!("{}:{number}: that is no token; delete the line", file.display()))
    };
    lines.filter(|(line, _)| !line.trim_ascii().is_empty()).map(token).collect()
}

/// Replaces `file` atomically. A lock serialises concurrent edits.
fn edit(file: &Path, change: impl FnOnce(&mut Vec<Token>) -> Result<()>) -> Result<()> {
    let failed = |error: io::Error| format!("cannot write {}: {error}", file.display());
    let file = &file.canonical().unwrap_or_else(|_| file.to_owned());
    let folder = file.parent().unwrap_or(file);
    let _lock = srcdex_os::lock_folder(folder).map_err(failed)?;
    let mut tokens = list(file)?;
    change(&mut tokens)?;
    let write = || {
        // The name is fixed, so that `Policy::secret_files` can keep the file out of the index.
        let path = temporary_path(file);
        let mut out =
            NamedTempFile::from_parts(File::create(&path)?, TempPath::try_from_path(path)?);
        if let Ok(old) = fs::metadata(file) {
            out.as_file().set_permissions(old.permissions())?;
        }
        out.write_all(to_lines(&tokens)?.as_bytes())?;
        out.as_file().sync_all()?;
        out.persist(file)?;
        srcdex_os::sync_folder(folder)
    };
    write().map_err(failed)
}

pub(crate) fn temporary_path(file: &Path) -> PathBuf {
    file.with_added_extension("new")
}
