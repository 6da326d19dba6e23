//! Requests to a site's API, with its paging and its rate limits.

use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, StatusCode};

use crate::{Error, Kind, Result, Site, http};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_RESPONSE_BYTES: u64 = 32 << 20;
/// A rate limit that ends within this time is waited out, a few times.
const MAX_WAIT: Duration = Duration::from_secs(10);
const MAX_WAITS: usize = 3;
/// Ends a list that never does.
const MAX_PAGES: usize = 10_000;

pub(crate) struct Api<'a> {
    pub site: &'a Site,
    token: Option<&'a str>,
    agent: Agent,
}

struct Answer {
    body: Value,
    /// The address of the next page.
    next: Option<String>,
}

impl<'a> Api<'a> {
    pub fn new(site: &'a Site, token: Option<&'a str>) -> Api<'a> {
        Api { site, token, agent: http::agent(&site.url, TIMEOUT) }
    }

    /// None if there is nothing at `path`.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        Ok(self.fetch(&(self.site.api_root() + path))?.map(|answer| answer.body))
    }

    /// The items of every page. `path` has a query. None if there is no such list.
    pub fn list(&self, path: &str) -> Result<Option<Vec<Value>>> {
        let root = self.site.api_root();
        let is_gitea = self.site.kind == Kind::Gitea;
        let first = format!("{root}{path}&{}", if is_gitea { "limit=50" } else { "per_page=100" });
        let mut address = first.clone();
        let mut items = Vec::new();
        for page in 1..=MAX_PAGES {
            let Some(Answer { mut body, next }) = self.fetch(&address)? else {
                return if page == 1 { Ok(None) } else { Err(malformed(&address)) };
            };
            let rows = if is_gitea { body.get_mut("data") } else { Some(&mut body) };
            let rows = rows.and_then(Value::as_array_mut).ok_or_else(|| malformed(&address))?;
            items.append(rows);
            // A site behind a proxy may not know its own address, so only the query is its own.
            let Some((_, query)) = next.as_deref().and_then(|next| next.split_once('?')) else {
                return Ok(Some(items));
            };
            address = format!("{}?{query}", first.split('?').next().unwrap_or_default());
        }
        Err(Error::Other(format!("{first} has more than {MAX_PAGES} pages")))
    }

    /// The same, for a list that every site of its kind has.
    pub fn required_list(&self, path: &str) -> Result<Vec<Value>> {
        self.list(path)?.ok_or_else(|| malformed(&(self.site.api_root() + path)))
    }

    fn fetch(&self, address: &str) -> Result<Option<Answer>> {
        let failed =
            |error: ureq::Error| Error::Other(format!("no answer from {address}: {error}"));
        for _ in 0..=MAX_WAITS {
            let mut request = self.agent.get(address);
            if let Some(token) = self.token {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let mut response = request.call().map_err(failed)?;
            let status = response.status();
            match rate_limit(status, response.headers()) {
                Some(wait) if wait <= MAX_WAIT => {
                    std::thread::sleep(wait);
                    continue;
                }
                Some(_) => break,
                None if status == StatusCode::NOT_FOUND => return Ok(None),
                None if status == StatusCode::UNAUTHORIZED => {
                    return Err(Error::Unauthorized(format!("{address} refuses the token")));
                }
                None if !status.is_success() => {
                    return Err(Error::Other(format!("{address} answered {status}")));
                }
                None => {}
            }
            let next = next_link(response.headers());
            let bytes = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
            let body = serde_json::from_slice(&bytes.map_err(failed)?);
            return Ok(Some(Answer { body: body.map_err(|_| malformed(address))?, next }));
        }
        Err(Error::Other(format!("the rate limit of {} is used up", self.site.address(""))))
    }
}

pub(crate) fn malformed(address: &str) -> Error {
    Error::Other(format!(
        "{address} did not answer as expected; check the forge's `kind` and `url`"
    ))
}

/// How long to wait, if the answer says that there were too many requests.
fn rate_limit(status: StatusCode, headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<i64>().ok();
    let is_spent = number("x-ratelimit-remaining") == Some(0) || number("retry-after").is_some();
    let is_limited =
        status == StatusCode::TOO_MANY_REQUESTS || status == StatusCode::FORBIDDEN && is_spent;
    let reset = number("x-ratelimit-reset").or(number("ratelimit-reset"));
    let until_reset = reset.map(|time| time.saturating_sub(jiff::Timestamp::now().as_second()));
    let seconds = number("retry-after").or(until_reset).unwrap_or(60);
    is_limited.then(|| Duration::from_secs(seconds.max(1).unsigned_abs()))
}

fn next_link(headers: &HeaderMap) -> Option<String> {
    let mut links = headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    let next =
        links.find_map(|links| links.split('<').find(|link| link.contains("rel=\"next\"")))?;
    Some(next.split_once('>')?.0.to_owned())
}
