//! Adding what the forge lets a visitor read to what the rules do.

use std::sync::Arc;

use srcdex_access::PermissionError;
use srcdex_api::host::Grant;

use super::{Credential, SessionEnd, Visitor, unauthorized};
use crate::view::run_blocking;
use crate::{Error, Result, Site};

/// While the forge's answer is unknown, the visitor is not let in. An answer without their
/// projects would be silently incomplete.
pub async fn add_permissions(site: &Arc<Site>, visitor: &mut Visitor) -> Result<()> {
    let oidc = visitor.policy.as_ref().and_then(|policy| policy.oidc.clone());
    let oidc = oidc.filter(|oidc| oidc.forge.is_some());
    let Some(key) = visitor.identity.forge_user.clone() else { return Ok(()) };
    let by_rules = visitor.grant.take();
    let oidc =
        oidc.ok_or_else(|| unauthorized("this token is of a forge that signs nobody in any more"))?;
    let cached = oidc.forge.as_ref().and_then(|forge| site.forge_users.cached(forge, &key));
    let projects = match cached {
        Some(projects) => Ok(projects),
        None => {
            let site = Arc::clone(site);
            let deadline = site.settings.deadline;
            let ask = run_blocking(move || {
                let forge = oidc.forge.as_ref().ok_or(PermissionError::Unavailable)?;
                site.forge_users.projects(&oidc, forge, &key)
            });
            tokio::time::timeout(deadline, ask)
                .await
                .unwrap_or(Ok(Err(PermissionError::Unavailable)))?
        }
    };
    visitor.grant = match (projects, by_rules) {
        (Ok(projects), Some(Grant::Projects(named))) if named.is_empty() => {
            Some(Grant::Projects(projects))
        }
        (Ok(mut projects), Some(Grant::Projects(named))) => {
            Arc::make_mut(&mut projects).extend(Arc::unwrap_or_clone(named));
            Some(Grant::Projects(projects))
        }
        (Ok(_), all) => all,
        (Err(PermissionError::Unavailable), _) => {
            return Err(Error::unavailable("the forge has not said what you may read; try again"));
        }
        (Err(PermissionError::SignedOut), _) if visitor.credential == Credential::Session => {
            visitor.credential = Credential::None;
            visitor.session_end = Some(SessionEnd::Expired);
            visitor.user = None;
            None
        }
        (Err(PermissionError::SignedOut), _) => {
            return Err(unauthorized(
                "the forge no longer accepts this token's user; sign in again in a browser",
            ));
        }
    };
    Ok(())
}
