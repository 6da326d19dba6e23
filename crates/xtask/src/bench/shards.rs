//! `--shards`: results pages from a cluster on loopback, against those of one index.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::files::{remove, size, warm};
use super::tools::Tools;
use crate::cluster::rig::{ADMIN_TOKEN, Rig, Site, items};
use crate::markdown::{code, duration, fraction, megabytes, print_header, row};
use crate::process::measure;
use crate::server::encode;
use crate::statistics::median;

/// What the cluster may add to the median page, as a share of a ripgrep scan.
const ALLOWANCE: f64 = 1.0 / 50.0;
/// Of the times in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

/// Returns whether the cluster is within its allowance.
pub fn report(tools: &Tools, searches: &[String], shards: u32) -> Result<bool> {
    let index = tools.scratch.join("projects-index");
    let split = Tools { srcdex_index: index.clone(), ..tools.clone() };
    remove(&index)?;
    measure(split.srcdex_index().arg("--projects"), &[0])?;
    let folder = tempfile::tempdir_in(&tools.scratch)?;
    let rig = Rig::start(&tools.srcdex, folder.path(), &index, shards, &[])?;
    warm(&tools.tree)?;
    let scan = tools.time_scan(tools.peer_runs)?;

    let status = rig.fronts[0].json("status")?;
    println!(
        "\n## Cluster\n\n{} projects in {} shards, with two copies. The import took {}. One ripgrep scan takes {}.",
        items(&status["projects"]).len(),
        items(&status["shards"]).len(),
        duration(rig.import_seconds),
        duration(scan),
    );
    let cpu_before = searchers_cpu_seconds(&rig)?;
    print_header("Results page | One index | Cluster");
    let mut medians = Vec::new();
    for query in searches {
        let both = |_| Ok((time_page(&rig.single, query)?, time_page(&rig.fronts[0], query)?));
        let (single, cluster): (Vec<f64>, Vec<f64>) =
            (0..tools.runs).map(both).collect::<Result<_>>()?;
        row!(code(query), duration(median(&single)), duration(median(&cluster)));
        medians.push((median(&single), median(&cluster)));
    }
    let (single, cluster): (Vec<f64>, Vec<f64>) = medians.into_iter().unzip();
    let [single, cluster] = [median(&single), median(&cluster)];
    row!("Median", duration(single), duration(cluster));
    println!(
        "\nThe cluster adds {}, or {} of a scan.",
        duration(cluster - single),
        fraction(cluster - single, scan)
    );

    let pages = (searches.len() * tools.runs) as f64;
    let heaps = rig.searchers.iter().map(|node| heap_bytes(node.daemon.id()));
    println!(
        "The shards hold {} of index for {} of source. A page takes {} of the searchers' CPU time on average. \
         The heap of a searcher is at most {}, and that of a front {}.",
        megabytes(
            items(&status["shards"]).iter().filter_map(|shard| shard["bytes"].as_u64()).sum()
        ),
        megabytes(size(&tools.tree)?.bytes),
        duration((searchers_cpu_seconds(&rig)? - cpu_before) / pages),
        megabytes(heaps.collect::<Result<Vec<_>>>()?.into_iter().max().unwrap_or_default()),
        megabytes(heap_bytes(rig.servers[1].id())?),
    );
    remove(&index)?;
    Ok(cluster <= single + scan * ALLOWANCE)
}

fn time_page(site: &Site, query: &str) -> Result<f64> {
    let started = Instant::now();
    let reply = site.send("GET", &format!("/search?full={}", encode(query)), ADMIN_TOKEN, "")?;
    ensure!(reply.status < 400, "`{query}` gave {}", reply.status);
    Ok(started.elapsed().as_secs_f64())
}

fn searchers_cpu_seconds(rig: &Rig) -> Result<f64> {
    let mut ticks = 0.0;
    for node in &rig.searchers {
        let fields = fs_err::read_to_string(format!("/proc/{}/stat", node.daemon.id()))?;
        // The times in user mode and in the kernel.
        ticks +=
            fields.split(' ').skip(13).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    }
    Ok(ticks / TICKS_PER_SECOND)
}

fn heap_bytes(process: u32) -> Result<u64> {
    let status = fs_err::read_to_string(format!("/proc/{process}/status"))?;
    let line =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")).context("no RssAnon")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
}
