//! Collections by memory manager and pool. Managers have the names that the JVM's management beans give them.

use std::collections::BTreeMap;

use jitlens_model::{Collector, Cycle, CycleKind, Nanos, Pause, PauseKind, Pool, PoolChange};
use serde::Serialize;

use super::Events;
use crate::statistics::sum_known;

#[derive(Clone, Debug, Default, Serialize)]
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

#[derive(Clone, Debug, Serialize)]
pub struct PoolTotal {
    pub pool: Pool,
    pub collections: usize,
    /// Negative for a pool that collections fill, as young ones fill the old generation.
    pub freed_bytes: i64,
}

pub(crate) fn of_pause(collector: Option<Collector>, kind: PauseKind) -> &'static str {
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

pub(crate) fn of_cycle(collector: Option<Collector>, kind: CycleKind) -> &'static str {
    match (collector, kind) {
        (Some(Collector::Z), _) => "ZGC Cycles",
        (Some(Collector::GenerationalZ), CycleKind::Minor) => "ZGC Minor Cycles",
        (Some(Collector::GenerationalZ), _) => "ZGC Major Cycles",
        (Some(Collector::Shenandoah | Collector::GenerationalShenandoah), _) => "Shenandoah Cycles",
        _ => "concurrent cycles",
    }
}

/// Sums that do not grow with the number of collections.
#[derive(Clone, Default)]
pub(crate) struct Managers(BTreeMap<(bool, &'static str), Manager>);

fn freed(before: u64, after: u64) -> i64 {
    (before as i64).saturating_sub(after as i64)
}

fn by_pool(changes: &[PoolChange]) -> impl Iterator<Item = (Pool, i64)> {
    changes.iter().map(|change| (change.pool, freed(change.before, change.after)))
}

impl Managers {
    pub fn add_pause(&mut self, collector: Option<Collector>, pause: &Pause) {
        let bytes = pause.heap.map(|heap| freed(heap.before, heap.after));
        self.add((false, of_pause(collector, pause.kind)), Some(pause.duration), bytes, by_pool(&pause.pools));
    }

    pub fn add_cycle(&mut self, collector: Option<Collector>, cycle: &Cycle) {
        let (old, by_generation) = (cycle.freed_old_bytes, collector == Some(Collector::GenerationalZ));
        let young = cycle.freed_bytes.filter(|_| by_generation).map(|all| (Pool::Young, freed(all, old.unwrap_or(0))));
        let pools = young.into_iter().chain(old.map(|old| (Pool::Old, freed(old, 0)))).chain(by_pool(&cycle.pools));
        self.add(
            (true, of_cycle(collector, cycle.kind)),
            cycle.concurrent,
            cycle.freed_bytes.map(|all| freed(all, 0)),
            pools,
        );
    }

    fn add(
        &mut self,
        key: (bool, &'static str),
        time: Option<Nanos>,
        bytes: Option<i64>,
        pools: impl Iterator<Item = (Pool, i64)>,
    ) {
        let manager =
            self.0.entry(key).or_insert_with(|| Manager { name: key.1, concurrent: key.0, ..Manager::default() });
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
    }

    pub fn rows(&self) -> Vec<Manager> {
        self.0.values().cloned().collect()
    }
}

pub(super) fn managers(events: &Events<'_>) -> Vec<Manager> {
    let mut managers = Managers::default();
    events.pauses.iter().for_each(|pause| managers.add_pause(events.collector(), pause));
    events.cycles.iter().for_each(|cycle| managers.add_cycle(events.collector(), cycle));
    managers.rows()
}
