//! The HTTP client for forges and for providers of sign-in.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::Url;

/// Reads an address that secrets may be sent to.
pub fn secure_url(text: &str) -> Result<Url, String> {
    let is_secure = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_local(url);
    let url = Url::parse(text).ok().filter(is_secure);
    url.ok_or_else(|| format!("`{text}` is no https address; plain http is for loopback only"))
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether an entry of `NO_PROXY` covers `host`. As in curl and git, a domain covers those below it.
fn is_exempt(host: &str, no_proxy: &str) -> bool {
    no_proxy.split([',', ' ']).any(|entry| {
        let domain = entry.trim_start_matches(['*', '.']).to_ascii_lowercase();
        let above = host.strip_suffix(&domain).filter(|_| !domain.is_empty());
        above.is_some_and(|above| above.is_empty() || above.ends_with('.'))
    })
}

fn proxy_for(url: &Url) -> Option<ureq::Proxy> {
    let no_proxy = std::env::var("no_proxy").or_else(|_| std::env::var("NO_PROXY"));
    let is_direct = is_local(url) || is_exempt(url.host_str()?, &no_proxy.unwrap_or_default());
    if is_direct { None } else { ureq::Proxy::try_from_env() }
}

/// A client for the site at `url`. It trusts the system's certificates, which include a company's
/// own, and follows no redirect.
pub fn agent(url: &Url, timeout: Duration) -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, but AWS-LC is slow to build"
    )]
    let cryptography = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::Specific(Arc::new(roots)))
        .unversioned_rustls_crypto_provider(Arc::new(cryptography));
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy_for(url))
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .max_idle_connections(0)
        .http_status_as_error(false)
        .accept("application/json")
        .build()
        .into()
}

#[cfg(test)]
mod tests {
    use super::is_exempt;

    #[test]
    fn a_domain_in_no_proxy_covers_its_subdomains() {
        for list in ["example.org", "a.test, Example.org", ".example.org", "id.example.org"] {
            assert!(is_exempt("id.example.org", list), "{list}");
        }
        for list in ["", "ample.org", "id.example", "a.test,,"] {
            assert!(!is_exempt("id.example.org", list), "{list}");
        }
    }
}
