//! Collections by memory manager and pool. Managers have the names that the JVM's management beans give them.

use std::collections::BTreeMap;

use jitlens_model::{Collector, CycleKind, Nanos, PauseKind, Pool};
use serde::Serialize;

use super::Events;
use crate::statistics::sum_known;

#[derive(Debug, Default, Serialize)]
pub struct Manager {
    pub name: &'static str,
    /// Its time is no pause.
    pub concurrent: bool,
    pub collections: usize,
    /// Every pool of a manager takes part in all of this time.
    pub time_ms: Option<Nanos>,
    pub freed_bytes: Option<i64>,
    pub pools: Vec<PoolTotal>,
}

#[derive(Debug, Serialize)]
pub struct PoolTotal {
    pub pool: Pool,
    pub collections: usize,
    /// Negative for a pool that collections fill, as young ones fill the old generation.
    pub freed_bytes: i64,
}

fn of_pause(collector: Option<Collector>, kind: PauseKind) -> &'static str {
    use Collector::*;
    match (collector, kind) {
        (Some(Z), _) => "ZGC Pauses",
        (Some(GenerationalZ), PauseKind::InMinorCycle) => "ZGC Minor Pauses",
        (Some(GenerationalZ), _) => "ZGC Major Pauses",
        (Some(Shenandoah | GenerationalShenandoah), _) => "Shenandoah Pauses",
        (Some(G1), PauseKind::Young | PauseKind::Mixed) => "G1 Young Generation",
        (Some(G1), PauseKind::Full) => "G1 Old Generation",
        (Some(G1), _) => "G1 Concurrent GC",
        (Some(Serial), PauseKind::Young) => "Copy",
        (Some(Serial), _) => "MarkSweepCompact",
        (Some(Parallel), PauseKind::Young) => "PS Scavenge",
        (Some(Parallel), _) => "PS MarkSweep",
        (Some(Cms), PauseKind::Young) => "ParNew",
        (Some(Cms), _) => "ConcurrentMarkSweep",
        (_, PauseKind::Young) => "young collector",
        _ => "old collector",
    }
}

fn of_cycle(collector: Option<Collector>, kind: CycleKind) -> &'static str {
    match (collector, kind) {
        (Some(Collector::Z), _) => "ZGC Cycles",
        (Some(Collector::GenerationalZ), CycleKind::Minor) => "ZGC Minor Cycles",
        (Some(Collector::GenerationalZ), _) => "ZGC Major Cycles",
        (Some(Collector::Shenandoah | Collector::GenerationalShenandoah), _) => "Shenandoah Cycles",
        _ => "concurrent cycles",
    }
}

pub(super) fn managers(events: &Events<'_>) -> Vec<Manager> {
    let freed = |before: u64, after: u64| (before as i64).saturating_sub(after as i64);
    let mut managers = BTreeMap::<_, Manager>::new();
    let mut add = |name, concurrent, time, bytes: Option<i64>, pools: &mut dyn Iterator<Item = (Pool, i64)>| {
        let manager =
            managers.entry((concurrent, name)).or_insert_with(|| Manager { name, concurrent, ..Manager::default() });
        manager.collections += 1;
        manager.time_ms = sum_known([manager.time_ms, time]);
        manager.freed_bytes = [manager.freed_bytes, bytes].into_iter().flatten().reduce(i64::saturating_add);
        for (pool, bytes) in pools {
            let position = manager.pools.binary_search_by_key(&pool, |total| total.pool).unwrap_or_else(|position| {
                manager.pools.insert(position, PoolTotal { pool, collections: 0, freed_bytes: 0 });
                position
            });
            let total = &mut manager.pools[position];
            (total.collections, total.freed_bytes) = (total.collections + 1, total.freed_bytes.saturating_add(bytes));
        }
    };
    for pause in &events.pauses {
        let mut pools = pause.pools.iter().map(|change| (change.pool, freed(change.before, change.after)));
        let bytes = pause.heap.map(|heap| freed(heap.before, heap.after));
        add(of_pause(events.collector(), pause.kind), false, Some(pause.duration), bytes, &mut pools);
    }
    for cycle in &events.cycles {
        let (old, by_generation) = (cycle.freed_old_bytes, events.collector() == Some(Collector::GenerationalZ));
        let young = cycle.freed_bytes.filter(|_| by_generation).map(|all| (Pool::Young, freed(all, old.unwrap_or(0))));
        let mut pools = young.into_iter().chain(old.map(|old| (Pool::Old, freed(old, 0))));
        add(
            of_cycle(events.collector(), cycle.kind),
            true,
            cycle.concurrent,
            cycle.freed_bytes.map(|all| freed(all, 0)),
            &mut pools,
        );
    }
    managers.into_values().collect()
}
