//! Authentication by the headers of a trusted reverse proxy.

use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;
use ureq::http::{HeaderMap, HeaderName};

use crate::{Identity, Result};

/// One address, or a range such as `10.1.0.0/16`.
pub struct Network(IpNet);

impl FromStr for Network {
    type Err = String;

    fn from_str(text: &str) -> Result<Network> {
        let single = text.parse().map(|address: IpAddr| IpNet::from(address.to_canonical()));
        match single.ok().or_else(|| text.parse().ok()) {
            Some(range) if range.prefix_len() > 0 => Ok(Network(range)),
            Some(_) => Err(format!("`{text}` would let anyone pose as any user")),
            None => Err(format!("`{text}` is no address like 10.1.2.3, or range like 10.1.0.0/16")),
        }
    }
}

/// A proxy that signs people in, and names them in headers.
pub struct Proxy {
    addresses: Vec<Network>,
    user_header: HeaderName,
    groups_header: Option<HeaderName>,
    separator: char,
}

impl Proxy {
    /// Fails if `user` or `groups` is not a valid header name.
    pub fn new(
        addresses: Vec<Network>,
        user: &str,
        groups: Option<&str>,
        separator: Option<char>,
    ) -> Result<Proxy> {
        let header = |name: &str| name.parse().map_err(|_| format!("`{name}` is no header's name"));
        let groups_header = groups.map(header).transpose()?;
        // Splitting at both would let a group called `a|admins` pass for another.
        let is_authentik =
            groups.is_some_and(|name| name.eq_ignore_ascii_case("x-authentik-groups"));
        let separator = separator.unwrap_or(if is_authentik { '|' } else { ',' });
        Ok(Proxy { addresses, user_header: header(user)?, groups_header, separator })
    }

    /// The identity in the headers. Fails if they are present, but cannot be trusted.
    pub fn identity(&self, peer: IpAddr, headers: &HeaderMap) -> Result<Option<Identity>> {
        let Some(user) = only_value(headers, &self.user_header)? else { return Ok(None) };
        let name = &self.user_header;
        let peer = peer.to_canonical();
        if !self.addresses.iter().any(|Network(range)| range.contains(&peer)) {
            return Err(format!(
                "`{name}` counts only from the trusted proxy, and {peer} is not it"
            ));
        }
        let groups = self.groups_header.as_ref().map(|name| only_value(headers, name));
        let groups =
            groups.transpose()?.flatten().unwrap_or_default().split(self.separator).map(str::trim);
        let groups = groups.filter(|group| !group.is_empty()).map(str::to_owned).collect();
        Ok(Some(Identity { user: Some(user.to_owned()), groups, forge_user: None }))
    }
}

/// A repeated header is an error, since one of the values may come from the client.
fn only_value<'h>(headers: &'h HeaderMap, name: &HeaderName) -> Result<Option<&'h str>> {
    let mut values = headers.get_all(name).into_iter();
    let Some(value) = values.next() else { return Ok(None) };
    if values.next().is_some() {
        return Err(format!("`{name}` came twice; the proxy must replace the client's"));
    }
    let text = str::from_utf8(value.as_bytes()).map_err(|_| format!("`{name}` is not UTF-8"))?;
    Ok(Some(text.trim()).filter(|text| !text.is_empty()))
}
