//! Git's URLs: `scheme://host/path`, `host:path` for ssh, or a folder.

use crate::mirrors::without_credentials;

/// What comes before the path: `https://user@host`, `git@host:`, or nothing for a folder.
fn authority(url: &str) -> &str {
    let end = match url.find("://") {
        Some(scheme) => url[scheme + 3..].find('/').map_or(url.len(), |slash| scheme + 3 + slash),
        None => {
            url.split('/').next().and_then(|start| start.find(':')).map_or(0, |colon| colon + 1)
        }
    };
    &url[..end]
}

pub fn is_local(url: &str) -> bool {
    authority(url).is_empty() || url.starts_with("file://")
}

/// The scheme, host and port. All folders have the same.
pub fn site_of(url: &str) -> String {
    if is_local(url) { String::new() } else { without_credentials(authority(url)).to_lowercase() }
}

/// Whether its text alone shows where it leads.
pub fn is_plain(url: &str) -> bool {
    let path = &url[authority(url).len()..];
    let is_special = |c: char| c.is_control() || "\\?#%".contains(c);
    !url.contains(is_special)
        && !url.contains("::")
        && !path.split('/').any(|part| part == "." || part == "..")
        && (!authority(url).is_empty() || url.starts_with('/'))
}

/// `url`, which may start with `./` or `../`, as seen from the folder `base`. None if it leaves the site.
pub fn resolve(base: &str, url: &str) -> Option<String> {
    if !matches!(url.split('/').next(), Some("." | "..")) {
        return Some(url.to_owned());
    }
    let site = authority(base);
    let path = &base[site.len()..];
    let mut parts = Vec::new();
    for part in path.split('/').chain(url.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    let root = if site.ends_with(':') && !path.starts_with('/') { "" } else { "/" };
    Some(format!("{site}{root}{}", parts.join("/")))
}

/// `url` with the user and password of the first of `others` that has some for its site.
pub fn with_user_of(url: &str, others: [&str; 2]) -> String {
    let has_user = |other: &&str| site_of(other) == site_of(url) && authority(other).contains('@');
    let site = others.into_iter().find(has_user).map_or(authority(url), authority);
    format!("{site}{}", &url[authority(url).len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_url_stays_on_its_site() {
        for (base, url, resolved) in [
            ("https://h.test/a/b.git", "../c.git", Some("https://h.test/a/c.git")),
            ("https://h.test/a/b/", "./c", Some("https://h.test/a/b/c")),
            ("git@h.test:a/b", "../../x/y", Some("git@h.test:x/y")),
            ("file:///srv/up", "../lib", Some("file:///srv/lib")),
            ("/srv/up", "../lib", Some("/srv/lib")),
            ("https://h.test/a", "../../other.test/x", None),
        ] {
            assert_eq!(resolve(base, url).as_deref(), resolved, "{base} {url}");
        }
    }

    #[test]
    fn a_url_that_could_mislead_is_not_plain() {
        assert!(
            is_plain("https://h.test/a/b.git") && is_plain("git@h.test:a") && is_plain("/srv/a")
        );
        for url in [
            "https://h.test/a/../b",
            "https://h.test/a/%2e%2e/b",
            "https://h.test#@x/",
            "ext::sh",
            "lib",
        ] {
            assert!(!is_plain(url), "{url}");
        }
    }
}
