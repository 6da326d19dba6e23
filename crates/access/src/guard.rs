//! The rules and tokens as they are at this moment.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::followed::Followed;
use crate::tokens::{self, Token};
use crate::{Policy, Result};

/// Reads the policy in a configuration file's bytes, if it has one.
type Parser = fn(&Path, &[u8]) -> Result<Option<Policy>>;

/// Who may read.
#[derive(Clone)]
pub enum Regime {
    /// There never were rules, so everyone may.
    Open,
    /// Those whom the rules name.
    Ruled(Arc<Policy>),
    /// There were rules, and they are faulty or gone, so nobody may.
    Closed,
}

/// Follows a configuration file, and the file of tokens that it names.
pub struct Guard {
    file: Option<PathBuf>,
    parse: Parser,
    report: fn(&str),
    had_rules: AtomicBool,
    regime: Followed<Regime>,
    tokens: Followed<Result<Arc<[Token]>>>,
}

impl Guard {
    /// Fails if `file` is faulty now. The operator learns of later faults through `report`.
    pub fn new(file: Option<PathBuf>, parse: Parser, report: fn(&str)) -> Result<Guard> {
        let policy = match &file {
            Some(file) => parse(file, &std::fs::read(file).map_err(|why| unreadable(file, &why))?)?,
            None => None,
        };
        if let Some(policy) = &policy {
            policy.tokens.as_deref().map(tokens::list).transpose()?;
            policy.oidc.as_ref().map(|oidc| oidc.client_secret()).transpose()?;
        }
        let (had_rules, regime, tokens) =
            (policy.is_some().into(), Followed::new(), Followed::new());
        Ok(Guard { file, parse, report, had_rules, regime, tokens })
    }

    /// Whether there are rules, or were at any time.
    pub fn has_rules(&self) -> bool {
        self.had_rules.load(SeqCst)
    }

    /// Tells the operator of something.
    pub fn report(&self, message: &str) {
        (self.report)(message);
    }

    /// What the file says now.
    pub fn regime(&self) -> Regime {
        let Some(file) = &self.file else { return Regime::Open };
        self.regime.get(file, |bytes| {
            let bytes = bytes.map_err(|why| unreadable(file, why));
            let fault = match bytes.and_then(|bytes| (self.parse)(file, bytes)) {
                Ok(Some(policy)) => {
                    self.had_rules.store(true, SeqCst);
                    return Regime::Ruled(Arc::new(policy));
                }
                Ok(None) if !self.has_rules() => return Regime::Open,
                Ok(None) => format!("{} has lost its [access]", file.display()),
                Err(fault) => fault,
            };
            if self.has_rules() {
                self.report(&format!("nobody is let in until this is mended: {fault}"));
                Regime::Closed
            } else {
                self.report(&format!("still serving without access rules: {fault}"));
                Regime::Open
            }
        })
    }

    /// The token whose secret is `text`, unless it is revoked or has expired.
    pub fn token(&self, policy: &Policy, text: &str) -> Result<Option<Token>> {
        let Some(file) = &policy.tokens else { return Ok(None) };
        let all = self.tokens.get(file, |bytes| {
            let parsed = tokens::parse(file, bytes).map(Arc::from);
            parsed.inspect_err(|fault| self.report(&format!("no token works: {fault}")))
        })?;
        let hash = blake3::hash(text.as_bytes());
        Ok(all.iter().find(|token| token.is(&hash) && !token.has_expired()).cloned())
    }
}

pub(crate) fn unreadable(file: &Path, why: &std::io::Error) -> String {
    format!("cannot read {}: {why}", file.display())
}
