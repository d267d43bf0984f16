//! A watched JVM's figures in the shape of metrics: counters that only rise, and histograms.

use jitlens_model::{Collector, Nanos, RunningJvm};

use super::{Query, Statistics};

/// The upper bounds of a histogram's buckets, in milliseconds.
const BOUNDS: [f64; 14] = [0.1, 0.25, 0.5, 1., 2.5, 5., 10., 25., 50., 100., 250., 500., 1000., 5000.];

#[derive(Clone, Copy, Debug, Default)]
pub struct Histogram {
    /// The last is of those above all bounds.
    counts: [u64; BOUNDS.len() + 1],
    pub sum: Nanos,
}

impl Histogram {
    pub(super) fn add(&mut self, time: Nanos) {
        self.counts[BOUNDS.partition_point(|&bound| bound < time.millis())] += 1;
        self.sum += time;
    }

    /// Each bound in seconds, with the count since the bound before. The last bound is the largest number.
    pub fn buckets(&self) -> Vec<(f64, u64)> {
        BOUNDS.iter().map(|millis| millis / 1000.).chain([f64::MAX]).zip(self.counts).collect()
    }
}

/// `None` is unknown, and gives no series.
#[derive(Clone, Debug)]
pub struct Metrics {
    pub pid: u32,
    pub program: Option<String>,
    pub version: Option<String>,
    pub collector: Option<Collector>,
    /// Since the JVM started where it has counters, and else since the watch began, as the rest is.
    pub compiled: Option<u64>,
    pub failed: Option<u64>,
    pub compile_time: Option<Nanos>,
    pub traps: Option<u64>,
    /// Those that are not full collections, and those that are.
    pub pauses: Option<[Histogram; 2]>,
    /// Otherwise the first has them all.
    pub tells_full: bool,
    pub safepoints: Option<Histogram>,
    pub stalled: Option<Nanos>,
    pub heap_used_bytes: Option<u64>,
    pub heap_committed_bytes: Option<u64>,
    pub heap_after_collection_bytes: Option<u64>,
    pub lost_events: u64,
}

impl Statistics {
    pub fn metrics(&self, status: &RunningJvm, names: &jitlens_model::Names) -> Metrics {
        let report = self.report(self.began, false, &Query { top: 0, jit: true, gc: true, method: None }, names);
        let (jit, gc) = (report.jit.as_ref(), report.gc.as_ref());
        let totals = jit.and_then(|jit| jit.jvm_totals.as_ref());
        Metrics {
            pid: self.pid,
            program: status.program.clone(),
            version: status.version.clone(),
            collector: report.collector.or(status.collector),
            compiled: totals.map(|totals| totals.compiled).or_else(|| Some(jit?.compiled?.total)),
            failed: totals.map(|totals| totals.failed).or_else(|| Some(jit?.failed?.total)),
            compile_time: totals.map(|totals| totals.time_ms).or_else(|| Some(jit?.time_ms?.total)),
            traps: jit.and_then(|jit| Some(jit.traps?.total)),
            pauses: gc.map(|_| self.gc.pause_times),
            tells_full: gc.is_some_and(|gc| gc.full_collections.is_some()),
            safepoints: gc.and_then(|gc| gc.stop_max_ms).map(|_| self.gc.stop_times),
            stalled: gc.and_then(|gc| Some(gc.stalled_ms?.total)),
            heap_used_bytes: status.heap_used_bytes,
            heap_committed_bytes: status.heap_committed_bytes,
            heap_after_collection_bytes: self.gc.heap_after,
            lost_events: self.lost_events,
        }
    }
}
