//! One pause or concurrent cycle, as it is shown the moment it is over.

use jitlens_model::{Cycle, GcFailure, Names, Nanos, Pause, PauseKind, Pool, PoolChange, Symbol, Uptime, WallTime};
use serde::Serialize;

use super::{Statistics, iso};
use crate::gc::managers;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Collection {
    /// Of its start.
    pub time: Option<String>,
    #[serde(skip)]
    pub at: Option<WallTime>,
    pub pid: u32,
    pub uptime_ms: Option<Nanos>,
    pub kind: String,
    pub cause: Option<String>,
    pub full: bool,
    /// It ran beside the application, and `time_ms` is no pause.
    pub concurrent: bool,
    pub time_ms: Option<Nanos>,
    pub failure: Option<GcFailure>,
    /// Each of its pools takes part in all of the time.
    pub manager: &'static str,
    pub heap_before_bytes: Option<u64>,
    pub heap_after_bytes: Option<u64>,
    pub pools: Vec<PoolSizes>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PoolSizes {
    pub pool: Pool,
    pub before_bytes: u64,
    pub after_bytes: u64,
}

impl Collection {
    fn new(
        of: &Statistics,
        zero: WallTime,
        start: Option<Uptime>,
        cause: Option<Symbol>,
        pools: &[PoolChange],
        names: &Names,
    ) -> Collection {
        let at = start.map(|start| zero + start.0);
        let sizes = |change: &PoolChange| PoolSizes {
            pool: change.pool,
            before_bytes: change.before,
            after_bytes: change.after,
        };
        Collection {
            time: at.map(iso),
            at,
            pid: of.pid,
            uptime_ms: at.zip(of.jvm.started).map(|(at, started)| at - started),
            cause: cause.map(|cause| names.text(cause).to_owned()),
            pools: pools.iter().map(sizes).collect(),
            ..Collection::default()
        }
    }

    pub(super) fn of_pause(of: &Statistics, zero: WallTime, pause: &Pause, names: &Names) -> Collection {
        Collection {
            kind: names.text(pause.name).to_owned(),
            full: pause.kind == PauseKind::Full,
            time_ms: Some(pause.duration),
            failure: pause.failure,
            manager: managers::of_pause(of.jvm.collector, pause.kind),
            heap_before_bytes: pause.heap.map(|heap| heap.before),
            heap_after_bytes: pause.heap.map(|heap| heap.after),
            ..Collection::new(of, zero, pause.start, pause.cause, &pause.pools, names)
        }
    }

    pub(super) fn of_cycle(of: &Statistics, zero: WallTime, cycle: &Cycle, names: &Names) -> Collection {
        Collection {
            kind: cycle.kind.name().to_owned(),
            concurrent: true,
            time_ms: cycle.concurrent,
            manager: managers::of_cycle(of.jvm.collector, cycle.kind),
            heap_before_bytes: cycle.heap.map(|heap| heap.before),
            heap_after_bytes: cycle.heap.map(|heap| heap.after),
            ..Collection::new(of, zero, cycle.start, cycle.cause, &cycle.pools, names)
        }
    }
}
