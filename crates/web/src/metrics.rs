//! Counting requests, and telling the counts in Prometheus' text format.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::{Result, Site, View, lock};

/// As nginx logs a request whose client left.
pub(crate) const CLIENT_LEFT: u16 = 499;
/// In seconds.
const BUCKETS: [f64; 10] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0];

/// By route's pattern, of which there are only so many.
#[derive(Default)]
pub(crate) struct Metrics(Mutex<BTreeMap<String, Route>>);

#[derive(Clone, Default)]
struct Route {
    statuses: BTreeMap<u16, u64>,
    /// Each counts the ones before it too.
    buckets: [u64; BUCKETS.len()],
    seconds: f64,
}

/// Counts a request when it is dropped, so that one whose client left counts too.
struct Timer<'a> {
    metrics: &'a Metrics,
    route: String,
    started: Instant,
    status: u16,
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let seconds = self.started.elapsed().as_secs_f64();
        let mut routes = lock(&self.metrics.0);
        let route = routes.entry(std::mem::take(&mut self.route)).or_default();
        *route.statuses.entry(self.status).or_default() += 1;
        route.seconds += seconds;
        for (count, bound) in route.buckets.iter_mut().zip(BUCKETS) {
            *count += u64::from(seconds <= bound);
        }
    }
}

pub async fn count(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let mut timer =
        Timer { metrics: &site.metrics, route, started: Instant::now(), status: CLIENT_LEFT };
    let response = next.run(request).await;
    timer.status = response.status().as_u16();
    drop(timer);
    response
}

pub async fn show(view: View) -> Result<impl IntoResponse> {
    view.visitor.require_all()?;
    let site = &view.site;
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
        text += &format!("# HELP srcdex_{name} {help}\n# TYPE srcdex_{name} {kind}\n");
        text.extend(samples.iter().map(|sample| format!("srcdex_{name}{sample}\n")));
    };
    let mut requests = Vec::new();
    let mut times = Vec::new();
    for (name, Route { statuses, buckets, seconds }) in lock(&site.metrics.0).clone() {
        let label = format!("route=\"{name}\"");
        let count = statuses.values().sum::<u64>();
        requests.extend(
            statuses.iter().map(|(status, n)| format!("{{{label},status=\"{status}\"}} {n}")),
        );
        let bounds =
            BUCKETS.iter().map(f64::to_string).zip(buckets).chain([("+Inf".into(), count)]);
        times.extend(bounds.map(|(bound, n)| format!("_bucket{{{label},le=\"{bound}\"}} {n}")));
        times.extend([format!("_sum{{{label}}} {seconds}"), format!("_count{{{label}}} {count}")]);
    }
    family("http_requests_total", "counter", "Requests that are over.", requests);
    family("http_request_duration_seconds", "histogram", "Time until the response starts.", times);

    let indexing = site.indexing.status();
    let projects: Vec<_> = view.index().into_iter().flat_map(|index| index.projects()).collect();
    let searches = site.searches.started();
    let failing = view.failures().iter().filter(|failure| !failure.is_pending()).count();
    let files: usize = projects.iter().map(|project| project.file_count()).sum();
    let oldest = projects.iter().map(|project| project.current_at().as_second()).min();
    for (name, kind, help, value) in [
        ("ready", "gauge", "Whether there is an index.", u64::from(view.index().is_ok())),
        ("searches_running", "gauge", "Searches that are at work.", searches as u64),
        ("projects", "gauge", "Indexed projects.", projects.len() as u64),
        ("files", "gauge", "Files of their default revisions.", files as u64),
        (
            "index_timestamp_seconds",
            "gauge",
            "When the stalest project was last current.",
            oldest.unwrap_or(0) as u64,
        ),
        ("projects_failing", "gauge", "Projects whose last update failed.", failing as u64),
        (
            "update_running",
            "gauge",
            "Whether an update is under way.",
            indexing.running.is_some().into(),
        ),
        ("updates_total", "counter", "Updates that this server did.", indexing.updates),
        ("update_failures_total", "counter", "Those that failed.", indexing.failures),
    ] {
        family(name, kind, help, vec![format!(" {value}")]);
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}
