//! A row for each collection. A concurrent cycle is one row, which holds its pauses.

use std::cmp::Reverse;

use jitlens_model::{Cycle, GcFailure, HeapChange, Nanos, Pause, Pool, Uptime};
use serde::Serialize;

use super::Events;
use crate::{Answer, Scope};

#[derive(Debug, Serialize)]
pub struct Collections<'a> {
    /// How many there are, of which `collections` may be only the top.
    pub matched: Option<usize>,
    pub collections: Option<Vec<Collection<'a>>>,
}

#[derive(Debug, Default, Serialize)]
pub struct Collection<'a> {
    pub gc_id: Option<u32>,
    pub start_ms: Option<Uptime>,
    pub kind: &'a str,
    pub cause: Option<&'a str>,
    pub pauses: Option<u32>,
    pub paused_ms: Option<Nanos>,
    #[serde(skip)]
    pub is_cycle: bool,
    pub concurrent_ms: Option<Nanos>,
    pub failure: Option<GcFailure>,
    pub heap_before_bytes: Option<u64>,
    pub heap_after_bytes: Option<u64>,
    pub heap_capacity_bytes: Option<u64>,
    pub young_before_bytes: Option<u64>,
    pub young_after_bytes: Option<u64>,
    pub old_before_bytes: Option<u64>,
    pub old_after_bytes: Option<u64>,
    pub humongous_before_bytes: Option<u64>,
    pub humongous_after_bytes: Option<u64>,
    pub metaspace_before_bytes: Option<u64>,
    pub metaspace_after_bytes: Option<u64>,
    pub cpu_user_ms: Option<Nanos>,
    pub cpu_system_ms: Option<Nanos>,
    pub phases: Vec<PhaseTime<'a>>,
}

#[derive(Debug, Serialize)]
pub struct PhaseTime<'a> {
    pub phase: &'a str,
    pub time_ms: Nanos,
}

/// In the order of their starts, or with `longest_first` of their time paused.
pub fn collections<'a>(scope: &Scope<'a>, longest_first: bool, top: Option<usize>) -> Answer<'a, Collections<'a>> {
    let mut rows = Events::of(scope).map(|events| {
        let pauses =
            events.pauses.iter().filter(|pause| pause.kind.is_collection()).map(|pause| of_pause(scope, pause));
        pauses.chain(events.cycles.iter().map(|cycle| of_cycle(scope, cycle))).collect::<Vec<_>>()
    });
    let matched = rows.as_ref().map(Vec::len);
    if let Some(rows) = &mut rows {
        rows.sort_by_cached_key(|row| (longest_first.then_some(Reverse(row.paused_ms)), row.start_ms, row.gc_id));
        rows.truncate(top.unwrap_or(usize::MAX));
    }
    scope.answer(Collections { matched, collections: rows }, super::notes(scope, true))
}

fn with_heap<'a>(heap: Option<HeapChange>) -> Collection<'a> {
    Collection {
        heap_before_bytes: heap.map(|heap| heap.before),
        heap_after_bytes: heap.map(|heap| heap.after),
        heap_capacity_bytes: heap.and_then(|heap| heap.capacity),
        ..Collection::default()
    }
}

fn of_pause<'a>(scope: &Scope<'a>, pause: &Pause) -> Collection<'a> {
    let [young, old, humongous, metaspace] =
        [Pool::YOUNG, &[Pool::Old], &[Pool::Humongous], &[Pool::Metaspace]].map(|pools| pause.used_in(pools).unzip());
    Collection {
        gc_id: pause.gc_id,
        start_ms: pause.start,
        kind: scope.names.text(pause.name),
        cause: scope.text(pause.cause),
        pauses: Some(1),
        paused_ms: Some(pause.duration),
        failure: pause.failure,
        young_before_bytes: young.0,
        young_after_bytes: young.1,
        old_before_bytes: old.0,
        old_after_bytes: old.1,
        humongous_before_bytes: humongous.0,
        humongous_after_bytes: humongous.1,
        metaspace_before_bytes: metaspace.0,
        metaspace_after_bytes: metaspace.1,
        cpu_user_ms: pause.cpu.map(|cpu| cpu.user),
        cpu_system_ms: pause.cpu.map(|cpu| cpu.system),
        phases: pause
            .phases
            .iter()
            .map(|&(name, time_ms)| PhaseTime { phase: scope.names.text(name), time_ms })
            .collect(),
        ..with_heap(pause.heap)
    }
}

fn of_cycle<'a>(scope: &Scope<'a>, cycle: &Cycle) -> Collection<'a> {
    let knows_pauses = scope.run.gc.pauses.known().is_some();
    Collection {
        gc_id: cycle.gc_id,
        start_ms: cycle.start,
        kind: cycle.kind.name(),
        cause: scope.text(cycle.cause),
        pauses: knows_pauses.then_some(cycle.pauses),
        paused_ms: knows_pauses.then_some(cycle.paused),
        is_cycle: true,
        concurrent_ms: cycle.concurrent,
        ..with_heap(cycle.heap)
    }
}
