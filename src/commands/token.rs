//! `srcdex token`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};
use jiff::Timestamp;
use srcdex_access::Identity;
use srcdex_access::tokens::{Token, TokenStore};
use srcdex_cluster::Connection;
use srcdex_indexer::configuration::{self, suggestion};

use super::Outcome;
use crate::output::{print, warn};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token, and print it this once
    Create(CreateArguments),
    /// List the tokens, without their secrets
    List(ConfigArgument),
    /// End a token, at once
    Revoke {
        /// Its name
        name: String,
        #[command(flatten)]
        configured: ConfigArgument,
    },
}

#[derive(clap::Args)]
struct CreateArguments {
    /// What to list, log and revoke it by
    name: String,
    /// Let it read what the rules allow this user
    #[arg(long, value_name = "USER")]
    user: Option<String>,
    /// Let it read what the rules allow this group (repeatable)
    #[arg(long, value_name = "GROUP")]
    group: Vec<String>,
    /// Let it read everything, and make the calls that change something
    #[arg(long, conflicts_with_all = ["user", "group"])]
    admin: bool,
    /// How long it lasts [default: until it is revoked]
    #[arg(long, value_name = "DURATION", value_parser = configuration::duration)]
    expires: Option<Duration>,
    #[command(flatten)]
    configured: ConfigArgument,
}

#[derive(clap::Args)]
struct ConfigArgument {
    /// The configuration file, whose [access] names the file of tokens
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    #[command(flatten)]
    cluster: Connection,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    match arguments.action {
        Action::Create(creation) => create(creation),
        Action::List(configured) => list(&configured.tokens()?),
        Action::Revoke { name, configured } => revoke(&configured.tokens()?, &name),
    }
}

impl ConfigArgument {
    fn tokens(&self) -> Result<TokenStore> {
        let name = self.config.display();
        let file =
            std::path::absolute(&self.config).with_context(|| format!("cannot read {name}"))?;
        let tokens = configuration::read(&file)?.access.and_then(|policy| policy.tokens);
        let file = tokens.with_context(|| {
            format!("{name} names no file of tokens; write tokens = \"FILE\" below [access]")
        })?;
        Ok(if self.cluster.is_given() {
            TokenStore::Shared(self.cluster.connect()?.records())
        } else {
            TokenStore::File(file)
        })
    }
}

fn create(
    CreateArguments { name, user, group, admin, expires, configured }: CreateArguments,
) -> Result<Outcome> {
    let is_plain = |c: char| c.is_alphanumeric() || "-._@".contains(c);
    ensure!(
        name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain),
        "{name:?} cannot name a token: start with a letter or digit, and use only those and - . _ @"
    );
    ensure!(
        user.iter().chain(&group).all(|name| !name.is_empty() && !name.contains(char::is_control)),
        "the name of a user or group cannot be empty, or hold a control character"
    );
    if let Some(padded) = user.iter().chain(&group).find(|name| name.trim() != *name) {
        bail!("{padded:?} has a space at its end or start; did you mean `{}`?", padded.trim());
    }
    let store = configured.tokens()?;
    let (mut token, secret) =
        Token::new(name, admin, Identity { user, groups: group, forge_user: None })
            .map_err(Error::msg)?;
    let end = expires.map(|length| Timestamp::now().checked_add(length)).transpose();
    token.expires = end.context("--expires is too far away")?.map(Timestamp::as_second);
    let add = |tokens: &mut Vec<Token>| {
        if tokens.iter().any(|existing| existing.name == token.name) {
            return Err(format!("there is a token `{}` already; revoke it first", token.name));
        }
        tokens.push(token);
        Ok(())
    };
    store.edit(add).map_err(Error::msg)?;
    print(format!("{secret}\n"))?;
    warn("only its hash is kept, so it cannot be shown again");
    Ok(Outcome::Found)
}

fn list(store: &TokenStore) -> Result<Outcome> {
    let tokens = store.list().map_err(Error::msg)?;
    print(tokens.iter().map(format_token).collect::<String>())?;
    Ok(Outcome::found_if(!tokens.is_empty()))
}

fn format_token(token: &Token) -> String {
    let day = |seconds| Timestamp::from_second(seconds).unwrap_or_default().strftime("%F");
    let mut words = vec![token.name.clone(), (if token.admin { "admin" } else { "read" }).into()];
    words.extend(token.user.iter().map(|user| format!("user={user}")));
    words.extend(token.groups.iter().map(|group| format!("group={group}")));
    words.push(format!("created={}", day(token.created)));
    let ending = if token.has_expired() { "expired" } else { "expires" };
    words.extend(token.expires.map(|end| format!("{ending}={}", day(end))));
    words.join("\t") + "\n"
}

fn revoke(store: &TokenStore, name: &str) -> Result<Outcome> {
    let remove = |tokens: &mut Vec<Token>| {
        if tokens.extract_if(.., |token| token.name == name).count() > 0 {
            return Ok(());
        }
        let advice = suggestion(name, tokens.iter().map(|token| &*token.name));
        Err(format!("no token is called `{name}`{advice}"))
    };
    store.edit(remove).map_err(Error::msg)?;
    Ok(Outcome::Found)
}
