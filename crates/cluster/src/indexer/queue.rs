//! JetStream's work queue. A job only names a shard, and a shard has at most one.
//!
//! The queue keeps two indexers from doing the same work. It is not what makes commits safe: if two do
//! get one shard, the store lets one of them win.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::stream::{Config, DiscardPolicy, RetentionPolicy};
use async_nats::jetstream::{self, AckKind, Context, Message};
use futures_util::StreamExt;
use srcdex_service::sharded::ShardId;

use crate::bus::{Bus, Task};
use crate::{Cluster, block_on};

const STREAM: &str = "SRCDEX_JOBS";
/// A job goes to another indexer once its own has been silent for this long.
const ACK_WAIT: Duration = Duration::from_secs(8);
const HEARTBEAT: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct Queue {
    bus: Arc<Bus>,
    context: Context,
    /// By pool. They are made again after any failure, since NATS may have lost them.
    consumers: HashMap<String, PullConsumer>,
}

pub struct QueuedJob {
    pub shard: ShardId,
    message: Message,
    _heartbeats: Task,
}

impl Queue {
    pub fn new(cluster: &Cluster) -> Queue {
        let _entered = cluster.runtime.enter();
        Queue {
            bus: Arc::clone(&cluster.bus),
            context: jetstream::new(cluster.bus.client.clone()),
            consumers: HashMap::new(),
        }
    }

    /// Runs `work` once the stream and the pool's consumer exist.
    fn with_consumer<T>(
        &mut self,
        pool: &str,
        work: impl AsyncFnOnce(&Context, &PullConsumer) -> Result<T>,
    ) -> Result<T> {
        let known = self.consumers.remove(pool);
        let run = async {
            let consumer = match known {
                Some(consumer) => consumer,
                None => self.create(pool).await?,
            };
            anyhow::Ok((work(&self.context, &consumer).await?, consumer))
        };
        let (outcome, consumer) =
            block_on(&self.bus.runtime, async { tokio::time::timeout(TIMEOUT, run).await })??;
        self.consumers.insert(pool.to_owned(), consumer);
        Ok(outcome)
    }

    async fn create(&self, pool: &str) -> Result<PullConsumer> {
        let config = Config {
            name: STREAM.to_owned(),
            subjects: vec!["srcdex.jobs.>".to_owned()],
            retention: RetentionPolicy::WorkQueue,
            max_messages_per_subject: 1,
            discard: DiscardPolicy::New,
            discard_new_per_subject: true,
            // Should a job get stuck, it must not keep its shard's next one out for ever.
            max_age: Duration::from_secs(24 * 60 * 60),
            num_replicas: if self.bus.client.server_info().cluster.is_some() { 3 } else { 1 },
            ..Config::default()
        };
        let consumer = pull::Config {
            durable_name: Some(pool.to_owned()),
            filter_subject: format!("srcdex.jobs.{pool}.*"),
            ack_wait: ACK_WAIT,
            ..pull::Config::default()
        };
        Ok(self
            .context
            .get_or_create_stream(config)
            .await?
            .get_or_create_consumer(pool, consumer)
            .await?)
    }

    /// Queues a shard, unless it waits or is being updated.
    pub fn push(&mut self, pool: &str, shard: ShardId) -> Result<()> {
        self.with_consumer(pool, async |context, _| {
            match context.publish(format!("srcdex.jobs.{pool}.{shard}"), "".into()).await?.await {
                // The stream refuses a second job with no code of its own.
                Err(error) if error.kind() == PublishErrorKind::Other => {
                    tracing::debug!("shard {shard}: {error}")
                }
                outcome => drop(outcome?),
            }
            Ok(())
        })
    }

    /// The pool's next job, if it has one now.
    pub fn take(&mut self, pool: &str) -> Result<Option<QueuedJob>> {
        let message = self.with_consumer(pool, async |_, consumer| {
            consumer
                .fetch()
                .max_messages(1)
                .messages()
                .await?
                .next()
                .await
                .transpose()
                .map_err(|error| anyhow!(error))
        })?;
        Ok(message.map(|message| {
            let shard = message
                .subject
                .rsplit('.')
                .next()
                .and_then(|number| number.parse().ok())
                .unwrap_or(ShardId::MAX);
            let held = message.clone();
            let heartbeats = self.bus.spawn(async move {
                loop {
                    tokio::time::sleep(HEARTBEAT).await;
                    let _ = held.ack_with(AckKind::Progress).await;
                }
            });
            QueuedJob { shard, message, _heartbeats: heartbeats }
        }))
    }

    /// If this is lost, the job comes again and finds nothing to do.
    pub fn finish(&self, job: QueuedJob) {
        let _ = block_on(&self.bus.runtime, async {
            tokio::time::timeout(HEARTBEAT, job.message.double_ack()).await
        });
    }
}
