//! Counting requests, and `/metrics` for Prometheus.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use srcdex_api::Scope;
use srcdex_api::host::ShardStatus;
use srcdex_api::status::StatusRequest;

use crate::view::run_blocking;
use crate::{Error, Result, Site, View};

/// The status of a request whose client left, as nginx logs it.
pub const CLIENT_LEFT: u16 = 499;
/// In seconds.
const BUCKETS: [f64; 10] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0];
const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Metrics {
    requests: Family<RequestLabels, Counter>,
    durations: Family<[(&'static str, String); 1], Histogram>,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct RequestLabels {
    /// The route's pattern and not the path, so that the number of series is bounded.
    route: String,
    status: u16,
}

impl Default for Metrics {
    fn default() -> Metrics {
        let durations: Family<_, _> = Family::new_with_constructor(|| Histogram::new(BUCKETS));
        Metrics { requests: Family::default(), durations }
    }
}

/// Counts a request when it is dropped, so that one whose client left counts too.
struct Timer<'a> {
    metrics: &'a Metrics,
    labels: RequestLabels,
    started: Instant,
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let route = [("route", self.labels.route.clone())];
        self.metrics.durations.get_or_create(&route).observe(self.started.elapsed().as_secs_f64());
        self.metrics.requests.get_or_create(&self.labels).inc();
    }
}

pub async fn count(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let labels = RequestLabels { route, status: CLIENT_LEFT };
    let mut timer = Timer { metrics: &site.metrics, labels, started: Instant::now() };
    let response = next.run(request).await;
    timer.labels.status = response.status().as_u16();
    response
}

pub async fn show(view: View) -> Result<impl IntoResponse> {
    view.visitor.require_all()?;
    // It bypasses the schedulers, since an overloaded server must still be observable.
    let text = run_blocking(move || encode(&view)).await??;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text))
}

fn encode(view: &View) -> Result<String> {
    let indexer = view.indexer_status();
    let service = view.service().ok();
    let listing = service.map(|service| service.projects(&Scope::default())).transpose()?;
    let (projects, failures) = listing
        .map_or((Vec::new(), indexer.failures), |listing| (listing.projects, listing.failures));
    let files = projects.iter().map(|project| project.files).sum();
    let failing = failures.iter().filter(|failure| !failure.is_pending()).count();
    // Damaged history fails `status`. The timestamp is then 0, and the other metrics remain.
    let statuses = service.and_then(|service| service.status(&StatusRequest::default()).ok());
    let statuses = statuses.iter().flat_map(|status| &status.projects);
    let oldest = statuses.map(|status| status.current_at.as_second() as usize).min().unwrap_or(0);

    let Metrics { requests, durations } = &view.site.metrics;
    let mut registry = Registry::with_prefix("srcdex");
    registry.register("http_requests", "Requests that are over", requests.clone());
    let help = "Time until the response starts";
    registry.register("http_request_duration_seconds", help, durations.clone());
    let mut gauge =
        |name, help, value: usize| registry.register(name, help, ConstGauge::new(value as i64));
    gauge("ready", "Whether there is an index", service.is_some().into());
    gauge("searches_running", "Searches that are at work", view.site.searches.started());
    gauge("projects", "Indexed projects", projects.len());
    gauge("files", "Files of their default revisions", files);
    gauge("index_timestamp_seconds", "When the stalest project was last current", oldest);
    gauge("projects_failing", "Projects whose last update failed", failing);
    gauge("update_running", "Whether an update is under way", indexer.progress.is_some().into());
    let mut counter = |name, help, value| registry.register(name, help, ConstCounter::new(value));
    counter("updates", "Updates that this server did", indexer.updates);
    counter("update_failures", "Those that failed", indexer.failed_updates);
    register_shards(&mut registry, &indexer.shards);

    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)
        .map_err(|error| Error::internal(error.to_string()))?;
    Ok(text)
}

fn register_shards(registry: &mut Registry, shards: &[ShardStatus]) {
    if shards.is_empty() {
        return;
    }
    let mut gauges = |name, help, value: fn(&ShardStatus) -> u64| {
        let family = Family::<[(&str, String); 2], Gauge>::default();
        for shard in shards {
            let labels = [("shard", shard.number.to_string()), ("pool", shard.pool.clone())];
            family.get_or_create(&labels).set(value(shard) as i64);
        }
        registry.register(name, help, family);
    };
    gauges("shard_copies", "Searchers that serve it", |shard| shard.copies.len() as u64);
    gauges("shard_current_copies", "Those that have its latest commit", |shard| {
        shard.copies.iter().filter(|copy| copy.generation >= shard.generation).count() as u64
    });
    gauges("shard_age_seconds", "Time since it was compared with its sources", |shard| {
        shard.age().as_secs() as u64
    });
    gauges("shard_generation", "Its commits", |shard| shard.generation);
    gauges("shard_projects", "Its projects", |shard| shard.projects as u64);
    gauges("shard_bytes", "The size of its index", |shard| shard.bytes);
}
