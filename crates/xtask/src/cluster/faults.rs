//! What is done to the cluster. Each fault ends with a healthy cluster that has taken an update.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use fs_err as fs;

use super::corpus::Corpus;
use super::daemon::wait_for;
use super::load::served_version;
use super::rig::{ADMIN_TOKEN, API, POOLS, Rig, items};
use crate::generated::PROJECT;
use crate::process::measure;

/// How long something stays broken, at least.
const OUTAGE: Duration = Duration::from_secs(3);
/// Long enough for NATS to drop the connection.
const FREEZE: Duration = Duration::from_secs(6);
const MAX_TRIES: usize = 10;

pub struct Faults<'a> {
    pub rig: &'a mut Rig,
    pub corpus: &'a Corpus,
    pub published: &'a AtomicU32,
    pub random: Rng,
}

type Fault = fn(&mut Faults<'_>) -> Result<()>;

/// No request may fail during these.
pub const SURVIVABLE: [(&str, Fault); 9] = [
    ("a searcher of each pool is killed", |faults| faults.kill_searchers()),
    ("a searcher of each pool is frozen", |faults| faults.freeze_searchers()),
    ("each searcher is stopped and started", |faults| faults.roll_searchers()),
    ("an indexer is killed in a commit", |faults| faults.kill_indexer()),
    ("an indexer is frozen in a commit", |faults| faults.freeze_indexer()),
    ("the leader of NATS is killed", |faults| faults.kill_leader()),
    ("all of NATS is killed and wiped", |faults| faults.wipe_nats()),
    ("the store is killed", |faults| faults.kill_store()),
    ("a shard moves, and moves back", |faults| faults.move_shard()),
];

/// An update that was asked for.
struct Update {
    version: u32,
    /// Where its state is told.
    job: String,
}

impl Faults<'_> {
    fn begin_update(&mut self) -> Result<Update> {
        let version = self.published.load(SeqCst) + 1;
        self.corpus.write_version(version)?;
        let front = &self.rig.fronts[self.random.usize(..self.rig.fronts.len())];
        let job = wait_for("a job to be taken", || {
            let reply = front.send(
                "PUT",
                &format!("/api/v1/projects/{PROJECT}/indexed"),
                ADMIN_TOKEN,
                "",
            )?;
            ensure!(reply.status == 202, "{}", reply.text);
            Ok(reply.location.trim_start_matches("http://localhost").to_owned())
        })?;
        Ok(Update { version, job })
    }

    /// Waits until the update is done, and both fronts show it.
    fn await_update(&self, Update { version, job }: &Update) -> Result<()> {
        let outcome = wait_for("the job", || {
            let reply = self.rig.fronts[0].send("GET", job, ADMIN_TOKEN, "")?;
            ensure!(!matches!(reply.status, 202 | 503), "{}", reply.text);
            Ok(reply)
        })?;
        ensure!(outcome.status == 204, "the job gave {}: {}", outcome.status, outcome.text);
        self.rig.fronts.iter().try_for_each(|front| {
            wait_for("the update", || {
                (served_version(front)? == *version).then_some(()).context("it is not served")
            })
        })
    }

    /// Waits until all copies have it.
    fn finish_update(&self, update: &Update) -> Result<()> {
        self.await_update(update)?;
        self.rig.wait_until_healthy()?;
        self.published.store(update.version, SeqCst);
        Ok(())
    }

    pub fn update(&mut self) -> Result<()> {
        let update = self.begin_update()?;
        self.finish_update(&update)
    }

    fn one_searcher_of_each_pool(&mut self) -> [usize; 2] {
        [self.random.usize(0..2), self.random.usize(2..4)]
    }

    fn kill_searchers(&mut self) -> Result<()> {
        let victims = self.one_searcher_of_each_pool();
        victims.iter().for_each(|&victim| self.rig.searchers[victim].daemon.kill());
        let update = self.begin_update()?;
        sleep(OUTAGE);
        self.await_update(&update)?;
        // One comes back on a new disk.
        fs::remove_dir_all(&self.rig.searchers[victims[0]].cache)?;
        victims.iter().try_for_each(|&victim| self.rig.searchers[victim].daemon.restart())?;
        self.finish_update(&update)
    }

    fn freeze_searchers(&mut self) -> Result<()> {
        let victims = self.one_searcher_of_each_pool();
        victims.iter().try_for_each(|&victim| self.rig.searchers[victim].daemon.signal("STOP"))?;
        let update = self.begin_update()?;
        sleep(FREEZE);
        self.await_update(&update)?;
        // They wake up with the old state, which must not be served again.
        sleep(Duration::from_secs(1));
        self.published.store(update.version, SeqCst);
        victims.iter().try_for_each(|&victim| self.rig.searchers[victim].daemon.signal("CONT"))?;
        self.finish_update(&update)
    }

    fn roll_searchers(&mut self) -> Result<()> {
        for position in 0..self.rig.searchers.len() {
            let daemon = &mut self.rig.searchers[position].daemon;
            daemon.signal("TERM")?;
            wait_for("a searcher to stop", || daemon.has_ended().then_some(()).context("it runs"))?;
            daemon.restart()?;
            self.rig.wait_until_healthy()?;
        }
        self.update()
    }

    /// Freezes the indexer that has an update, after it has begun to upload and before it has committed.
    fn catch_indexer(&mut self) -> Result<(usize, Update)> {
        for _ in 0..MAX_TRIES {
            let starts =
                Vec::from_iter(self.rig.indexers.iter().map(|node| node.daemon.log().len()));
            let update = self.begin_update()?;
            let has_said = |position: usize, text: &str| {
                self.rig.indexers[position].daemon.log()[starts[position]..].contains(text)
            };
            let started = Instant::now();
            let uploader = loop {
                if let Some(position) =
                    (0..starts.len()).find(|&position| has_said(position, "uploading"))
                {
                    break position;
                }
                ensure!(started.elapsed().as_secs() < 120, "no indexer takes the job");
                sleep(Duration::from_millis(1));
            };
            sleep(Duration::from_millis(self.random.u64(..60)));
            self.rig.indexers[uploader].daemon.signal("STOP")?;
            if !has_said(uploader, "committed") {
                return Ok((uploader, update));
            }
            self.rig.indexers[uploader].daemon.signal("CONT")?;
            self.finish_update(&update)?;
        }
        bail!("each commit was too quick to interrupt")
    }

    fn kill_indexer(&mut self) -> Result<()> {
        let (victim, update) = self.catch_indexer()?;
        self.rig.indexers[victim].daemon.kill();
        self.finish_update(&update)?;
        self.rig.indexers[victim].daemon.restart()
    }

    /// It wakes up after the other has committed twice, and must not undo that.
    fn freeze_indexer(&mut self) -> Result<()> {
        let (victim, update) = self.catch_indexer()?;
        self.finish_update(&update)?;
        self.update()?;
        self.rig.indexers[victim].daemon.signal("CONT")?;
        sleep(OUTAGE);
        self.rig.wait_until_healthy()
    }

    fn kill_leader(&mut self) -> Result<()> {
        let leader = self.rig.engines.nats_leader()?;
        self.rig.engines.nats[leader].daemon.kill();
        sleep(OUTAGE);
        self.update()?;
        self.rig.engines.nats[leader].daemon.restart()
    }

    fn wipe_nats(&mut self) -> Result<()> {
        let update = self.begin_update()?;
        let servers = &mut self.rig.engines.nats;
        servers.iter_mut().for_each(|server| server.daemon.kill());
        for server in servers {
            fs::remove_dir_all(&server.data)?;
            server.daemon.restart()?;
        }
        self.finish_update(&update)?;
        self.update()
    }

    fn kill_store(&mut self) -> Result<()> {
        let update = self.begin_update()?;
        self.rig.engines.store.kill();
        sleep(OUTAGE);
        self.rig.engines.store.restart()?;
        self.rig.engines.wait_for_store()?;
        self.finish_update(&update)
    }

    fn move_shard(&mut self) -> Result<()> {
        let status = self.rig.fronts[0].json("status")?;
        let shard = items(&status["shards"])
            .iter()
            .max_by_key(|shard| shard["generation"].as_u64())
            .context("no shards")?;
        let home =
            POOLS.iter().position(|pool| shard["pool"] == *pool).context("an unknown pool")?;
        for pool in [POOLS[1 - home], POOLS[home]] {
            let mut command = self.rig.command(Some("indexer"));
            measure(command.args(["cluster", "move", &shard["number"].to_string(), pool]), &[0])?;
            self.update()?;
        }
        Ok(())
    }

    /// Without any copy of a pool, an answer is an error that names its projects, or says that it is partial.
    pub fn lose_pool(&mut self) -> Result<()> {
        self.rig.searchers[..2].iter_mut().for_each(|node| node.daemon.kill());
        let front = &self.rig.fronts[0];
        let partial = front.json("search?q=the&partial=true")?;
        let gaps = items(&partial["gaps"]).iter().filter(|gap| gap["kind"] == "unreachable");
        let missing = Vec::from_iter(gaps.filter_map(|gap| gap["project"].as_str()));
        let first = missing.first().with_context(|| format!("no gap: {}", partial["gaps"]))?;
        for call in [
            "search?q=the",
            "grep?pattern=the",
            "definition?name=main",
            "find?q=a",
            &format!("tree?path=/{first}"),
        ] {
            let reply = front.send("GET", &format!("{API}/{call}"), ADMIN_TOKEN, "")?;
            ensure!(
                reply.status == 503 && reply.text.contains(first),
                "{call} gave {}: {}",
                reply.status,
                reply.text
            );
        }

        let names = |token: &str| -> Result<Vec<String>> {
            Ok(serde_json::from_str(
                &self.rig.single.send("GET", "/api/v1/projects", token, "")?.text,
            )?)
        };
        let mut others = names(ADMIN_TOKEN)?;
        others.retain(|name| !missing.contains(&&name[..]));
        let narrowed = front.json(&format!("search?q=the&project={}", others.join(",")))?;
        ensure!(
            narrowed["files"] == partial["files"],
            "the partial answer is not that of the other projects"
        );
        let token = &self.corpus.tokens[2];
        let seen: serde_json::Value = serde_json::from_str(
            &front.send("GET", &format!("{API}/search?q=the&partial=true"), token, "")?.text,
        )?;
        let readable = names(token)?;
        let is_readable =
            |gap: &serde_json::Value| readable.iter().any(|name| gap["project"] == *name);
        ensure!(
            items(&seen["gaps"]).iter().all(is_readable),
            "a hidden project is named: {}",
            seen["gaps"]
        );
        Ok(())
    }

    /// Kills every process, empties every disk but the store's, and starts all but the indexers again.
    pub fn start_from_store(&mut self) -> Result<()> {
        let rig = &mut *self.rig;
        rig.indexers.clear();
        for node in &mut rig.searchers {
            node.daemon.kill();
            fs::remove_dir_all(&node.cache)?;
            node.daemon.restart()?;
        }
        rig.servers[1..].iter_mut().try_for_each(|front| front.restart())?;
        rig.wait_until_healthy()?;
        let version = self.published.load(SeqCst);
        ensure!(served_version(&rig.fronts[0])? == version, "version {version} is lost");
        let log = rig.fronts[1].json(&format!("log?path=/{PROJECT}&n=1000"))?;
        ensure!(items(&log["commits"]).len() == version as usize + 1, "commits are lost: {log}");
        Ok(())
    }
}
