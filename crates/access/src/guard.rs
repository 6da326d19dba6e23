//! The rules and tokens as they are at this moment.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::cached_file::CachedFile;
use crate::shared::TOKENS_RECORD;
use crate::tokens::{self, Token, TokenStore};
use crate::{PROTECTED_RECORD, Policy, Result, SharedRecords};

/// Reads the policy in a configuration file's bytes, if it has one.
type Parser = fn(&Path, &[u8]) -> Result<Option<Policy>>;

/// Who may read.
#[derive(Clone)]
pub enum AccessMode {
    /// There are no rules, and either there never were any or the site is public.
    Open,
    /// Those whom the rules name.
    Restricted(Arc<Policy>),
    /// There were rules, and they are invalid or gone, so nobody may.
    Closed,
}

/// What a [`Guard`] reads.
pub struct GuardSettings {
    /// The configuration file.
    pub file: Option<PathBuf>,
    /// The index's folder, which remembers that it had rules.
    pub directory: PathBuf,
    /// Whether an index that had rules may be served without them.
    pub is_public: bool,
    /// Parses the configuration file.
    pub parse: Parser,
    /// Whether the index in a folder is marked as one that has had rules.
    pub is_protected: fn(&Path) -> bool,
    /// Sets that mark.
    pub mark_protected: fn(&Path) -> Result<()>,
    /// In a cluster, where that mark, sessions and further tokens are.
    pub shared: Option<Arc<dyn SharedRecords>>,
}

/// Gives the current rules and tokens, from a configuration file and the token file that it names.
pub struct Guard {
    settings: GuardSettings,
    had_rules: AtomicBool,
    has_reported_protection: AtomicBool,
    mode: CachedFile<AccessMode>,
    tokens: CachedFile<Result<Arc<[Token]>>>,
    shared_tokens: CachedFile<Result<Arc<[Token]>>>,
}

impl Guard {
    /// Fails if the files are invalid now. Later errors are logged.
    pub fn new(settings: GuardSettings) -> Result<Guard> {
        let mut policy = None;
        if let Some(file) = &settings.file {
            let bytes = std::fs::read(file).map_err(|error| unreadable(file, &error))?;
            policy = (settings.parse)(file, &bytes)?;
        }
        if let Some(policy) = &policy {
            policy.tokens.as_deref().map(tokens::list).transpose()?;
            policy.oidc.as_ref().map(|oidc| oidc.client_secret()).transpose()?;
        }
        Ok(Guard {
            settings,
            had_rules: policy.is_some().into(),
            has_reported_protection: false.into(),
            mode: CachedFile::new(),
            tokens: CachedFile::new(),
            shared_tokens: CachedFile::new(),
        })
    }

    /// Whether there are rules, or were at any time since the start.
    pub fn has_rules(&self) -> bool {
        self.had_rules.load(SeqCst)
    }

    /// What the fronts share, if this is one of a cluster's.
    pub fn shared(&self) -> Option<&Arc<dyn SharedRecords>> {
        self.settings.shared.as_ref()
    }

    /// Where the tokens go that users make, if the policy has tokens.
    pub fn token_store(&self, policy: &Policy) -> Option<TokenStore> {
        let file = policy.tokens.clone()?;
        Some(self.shared().cloned().map_or(TokenStore::File(file), TokenStore::Shared))
    }

    /// True too if that cannot be known.
    pub fn is_protected(&self) -> bool {
        match self.shared() {
            Some(shared) => !matches!(shared.read(PROTECTED_RECORD), Ok(None)),
            None => (self.settings.is_protected)(&self.settings.directory),
        }
    }

    fn mark_protected(&self) -> Result<()> {
        match self.shared() {
            Some(shared) => shared.write(PROTECTED_RECORD, b""),
            None => (self.settings.mark_protected)(&self.settings.directory),
        }
    }

    /// Who may read now.
    pub fn mode(&self) -> AccessMode {
        let mode = match &self.settings.file {
            Some(file) => self.mode.get(file, |bytes| self.read_mode(file, bytes)),
            None => AccessMode::Open,
        };
        // Another process may give the index rules while this one serves it.
        if matches!(mode, AccessMode::Open) && !self.settings.is_public && self.is_protected() {
            if !self.has_reported_protection.swap(true, SeqCst) {
                tracing::warn!(
                    "nobody is let in: the index has access rules, and this server has none",
                );
            }
            return AccessMode::Closed;
        }
        mode
    }

    fn read_mode(&self, file: &Path, bytes: std::result::Result<&[u8], &io::Error>) -> AccessMode {
        let readable = bytes.map_err(|error| unreadable(file, error));
        let problem = match readable.and_then(|bytes| (self.settings.parse)(file, bytes)) {
            Ok(Some(policy)) => {
                self.had_rules.store(true, SeqCst);
                if let Err(error) = self.mark_protected() {
                    tracing::warn!("the index cannot remember that it has rules: {error}");
                }
                return AccessMode::Restricted(Arc::new(policy));
            }
            Ok(None) if !self.has_rules() => return AccessMode::Open,
            Ok(None) => format!("{} has lost its [access]", file.display()),
            Err(problem) => problem,
        };
        if self.has_rules() || bytes.ok().is_none_or(may_hold_rules) {
            tracing::warn!("nobody is let in until this is mended: {problem}");
            AccessMode::Closed
        } else {
            tracing::warn!("still serving without access rules: {problem}");
            AccessMode::Open
        }
    }

    /// The token whose secret is `text`, unless it is revoked or has expired.
    pub fn token(&self, policy: &Policy, text: &str) -> Result<Option<Token>> {
        let Some(file) = &policy.tokens else { return Ok(None) };
        let parse = |file: &Path, bytes: std::result::Result<&[u8], &io::Error>| {
            let parsed = tokens::parse(file, bytes).map(Arc::from);
            parsed.inspect_err(|error| tracing::warn!("no token works: {error}"))
        };
        let hash = blake3::hash(text.as_bytes());
        let find_in = |tokens: Arc<[Token]>| {
            tokens.iter().find(|token| token.has_hash(&hash) && !token.has_expired()).cloned()
        };
        let in_file = find_in(self.tokens.get(file, |bytes| parse(file, bytes))?);
        let (None, Some(shared)) = (&in_file, self.shared()) else { return Ok(in_file) };
        let record = shared.read(TOKENS_RECORD)?.unwrap_or_default();
        self.shared_tokens
            .parsed(Ok(record.to_vec()), |bytes| parse(Path::new(TOKENS_RECORD), bytes))
            .map(find_in)
    }
}

/// Whether a file that does not parse was perhaps meant to have rules. A typing error elsewhere
/// should not take the site down.
fn may_hold_rules(bytes: &[u8]) -> bool {
    const HINTS: [&str; 7] = ["acc", "aces", "rule", "token", "oidc", "proxy", "user"];
    // Without its NULs, UTF-16 reads as ASCII.
    let text = String::from_utf8_lossy(bytes).replace('\0', "").to_lowercase();
    let mut keys = text.lines().filter_map(|line| line.split(['=', '#']).next());
    keys.any(|key| HINTS.iter().any(|hint| key.contains(hint)))
}

pub(crate) fn unreadable(file: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", file.display())
}
