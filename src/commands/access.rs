//! The options of `serve` that say who may read, and where that is recorded.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};
use srcdex_access::{AccessMode, Guard, GuardSettings, SharedRecords};
use srcdex_cluster::Front;
use srcdex_indexer::configuration;
use srcdex_paths::real_path;
use srcdex_reader::Index;
use srcdex_source::to_slash_path;
use srcdex_web::AccessLog;

use crate::output::warn;

/// A guard that enforces the access rules in `file` on the index in `directory`, or on the cluster
/// that has the `shared` records.
pub fn guard(
    file: Option<&Path>,
    directory: &Path,
    is_public: bool,
    shared: Option<Arc<dyn SharedRecords>>,
) -> Result<Guard> {
    let guard = Guard::new(GuardSettings {
        file: file.map(Path::to_owned),
        directory: directory.to_owned(),
        is_public,
        shared,
        parse: |file, bytes| {
            configuration::access_in(file, bytes).map_err(|error| format!("{error:#}"))
        },
        is_protected: srcdex_store::is_protected,
        mark_protected: |directory| {
            srcdex_store::mark_protected(directory).map_err(|error| error.to_string())
        },
    });
    let guard = guard.map_err(Error::msg)?;
    match (guard.has_rules(), is_public) {
        (true, true) => {
            bail!("--public contradicts [access]; give a rule anonymous = true instead")
        }
        (false, false) => require_no_rules_elsewhere(&guard, directory, file.is_some())?,
        _ => {}
    }
    Ok(guard)
}

/// Passes webhooks to the forges of the configuration `file`, for the index in `directory`.
pub fn webhooks(
    file: Option<std::path::PathBuf>,
    directory: std::path::PathBuf,
) -> srcdex_web::WebhookReceiver {
    Box::new(move |header, body| match &file {
        Some(file) => srcdex_indexer::forges::receive_webhook(file, &directory, header, body),
        None => Ok(false),
    })
}

/// The same for a cluster, whose indexers get them as jobs.
pub fn cluster_webhooks(file: Option<PathBuf>, front: Arc<Front>) -> srcdex_web::WebhookReceiver {
    Box::new(move |header, body| {
        let Some(file) = &file else { return Ok(false) };
        let deliveries = srcdex_indexer::forges::read_webhook(file, header, body)?;
        deliveries
            .iter()
            .try_for_each(|delivery| front.take_webhook(delivery))
            .map_err(|error| format!("{error:#}"))?;
        Ok(!deliveries.is_empty())
    })
}

/// Warns of the names in the rules that match no project of the index in `directory`.
pub fn warn_of_unused_rules(guard: &Guard, directory: &Path) {
    if let AccessMode::Restricted(policy) = guard.mode() {
        let projects = srcdex_indexer::indexed_projects(directory);
        let names: Vec<&str> = projects.iter().map(|project| &*project.name).collect();
        configuration::rule_warnings(&policy, &names).iter().for_each(warn);
    }
}

/// For a read-only server. Excludes its `secrets`, and those that its configuration `file` names,
/// from later updates of the index. Fails if one of them is indexed already.
pub fn keep_secrets_out(
    directory: &Path,
    mut secrets: Vec<PathBuf>,
    file: Option<&Path>,
) -> Result<()> {
    if let Some(file) = file {
        secrets.extend(configuration::read(file)?.secret_files(file));
    }
    let index = Index::open(directory)?;
    let mut in_trees = Vec::new();
    let mut indexed = None;
    for secret in secrets.iter().map(|secret| real_path(secret)) {
        for project in index.projects() {
            let Ok(path) = secret.strip_prefix(real_path(project.root())) else { continue };
            in_trees.push(secret.to_string_lossy().into_owned());
            if project.find(&to_slash_path(path))?.is_some() {
                indexed = Some(secret.clone());
            }
        }
    }
    let is_recorded =
        in_trees.is_empty() || srcdex_indexer::add_secret_files(directory, &in_trees).is_ok();
    let Some(secret) = indexed else { return Ok(()) };
    let advice = if is_recorded { "" } else { " with --exclude for it" };
    bail!(
        "the index holds {}, which is secret; run `srcdex index`{advice}, and start again",
        secret.display()
    )
}

/// A forgotten `--config`, or a file that has vanished, must not open an index up.
fn require_no_rules_elsewhere(guard: &Guard, directory: &Path, has_file: bool) -> Result<()> {
    let files = srcdex_indexer::indexed_projects(directory)
        .into_iter()
        .map(|project| project.configuration);
    let files: BTreeSet<PathBuf> = files.filter(|file| file.file_name().is_some()).collect();
    let advice = "name the file of its rules with --config, or add --public to serve all to anyone";
    for file in files.iter().filter(|file| !has_file || file.exists()) {
        let name = file.display();
        let parsed = configuration::read(file).map_err(|error| {
            let cause = format!("this index was made with {name}, which may have had [access]");
            Error::msg(format!("{error:#}\n{cause}; {advice}"))
        })?;
        ensure!(
            parsed.access.is_none(),
            "this index was made with {name}, which has [access]; {advice}"
        );
    }
    ensure!(!guard.is_protected(), "this index has had access rules; {advice}");
    Ok(())
}

/// `-` is standard output.
pub fn log(path: &Path) -> Result<AccessLog> {
    if path == Path::new("-") {
        return Ok(AccessLog::new(Box::new(std::io::stdout())));
    }
    let mut options = File::options();
    // It names projects and files that not every user of this machine may know of.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o640);
    let file = options.create(true).append(true).open(path);
    Ok(AccessLog::new(Box::new(file.with_context(|| format!("cannot write {}", path.display()))?)))
}
