//! Puts a pause of a unified log together: its details come before its end line, and its CPU time after.

use std::collections::VecDeque;

use jitlens_model::{CpuTime, GcFailure, Nanos, Pause, PauseKind, Pool, PoolChange, Symbol};

/// With fewer regions in use, half-empty ones could make the size look half of what it is.
const LEAST_REGIONS_TO_INFER: u64 = 8;

#[derive(Default)]
pub struct Pauses {
    /// The collection that the details below are of.
    gc_id: u32,
    pools: Vec<PoolChange>,
    regions: Vec<(Option<Pool>, u32, u32)>,
    phases: Vec<(Symbol, Nanos)>,
    pub failure: Option<GcFailure>,
    pub region_bytes: Option<u64>,
    /// The last few, which may yet turn out to lie inside the next.
    held: VecDeque<Pause>,
    /// A concurrent phase has ended since the last pause, so a line of CPU time is that phase's.
    pub cpu_is_taken: bool,
}

impl Pauses {
    fn details_of(&mut self, gc_id: u32) -> &mut Self {
        if std::mem::replace(&mut self.gc_id, gc_id) != gc_id {
            self.forget_details();
        }
        self
    }

    pub fn forget_details(&mut self) {
        self.pools.clear();
        self.regions.clear();
        self.phases.clear();
    }

    pub fn pool(&mut self, gc_id: u32, change: PoolChange) {
        self.details_of(gc_id).pools.push(change);
    }

    pub fn regions(&mut self, gc_id: u32, pool: Option<Pool>, before: u32, after: u32) {
        self.details_of(gc_id).regions.push((pool, before, after));
    }

    pub fn phase(&mut self, gc_id: u32, name: Symbol, duration: Nanos) {
        self.details_of(gc_id).phases.push((name, duration));
    }

    pub fn cpu(&mut self, gc_id: u32, time: CpuTime) {
        if let Some(pause) = self.held.back_mut().filter(|pause| pause.gc_id == Some(gc_id) && !self.cpu_is_taken) {
            pause.cpu = pause.cpu.or(Some(time));
        }
    }

    /// Adds the details that were waiting for this pause.
    pub fn complete(&mut self, pause: &mut Pause) {
        if pause.kind.is_collection() {
            pause.failure = pause.failure.or(self.failure.take());
        }
        if pause.gc_id != Some(self.gc_id) {
            return;
        }
        // A later file of a rotated set does not say how large a region is.
        let in_use: u64 = self.regions.iter().map(|&(_, before, _)| u64::from(before)).sum();
        if let (None, Some(heap), LEAST_REGIONS_TO_INFER..) = (self.region_bytes, pause.heap, in_use) {
            self.region_bytes = (heap.before / in_use).checked_next_power_of_two().map(|bytes| bytes.max(1 << 20));
        }
        let in_bytes = self.regions.iter().filter_map(|&(pool, before, after)| {
            let bytes = |regions: u32| Some(self.region_bytes?.saturating_mul(regions.into()));
            Some(PoolChange { pool: pool?, before: bytes(before)?, after: bytes(after)? })
        });
        pause.pools = Vec::with_capacity(self.regions.len() + self.pools.len());
        pause.pools.extend(in_bytes.chain(self.pools.iter().copied()));
        pause.phases = self.phases.clone();
        // The end line has whole megabytes, and the generations' lines have kilobytes.
        let has_both = self.regions.is_empty() && pause.used_in(Pool::YOUNG).and(pause.used_in(&[Pool::Old])).is_some();
        if let Some(((before, after), heap)) = pause.used_in(Pool::HEAP).filter(|_| has_both).zip(pause.heap.as_mut()) {
            let is_same = |fine: u64, coarse: u64| fine >> 20 == coarse >> 20;
            if is_same(before, heap.before) && is_same(after, heap.after) {
                (heap.before, heap.after) = (before, after);
            }
        }
        self.forget_details();
    }

    /// Takes in the pauses that ran inside this one, and gives one that no later pause can hold.
    pub fn push(&mut self, mut pause: Pause, is_scavenge_for_remark: impl Fn(&Pause) -> bool) -> Option<Pause> {
        while let Some(inner) = self.held.back() {
            // Up to JDK 12, Serial and CMS run a full collection inside the young one that could not go on.
            let later = inner.gc_id.zip(pause.gc_id).and_then(|(inner, outer)| inner.checked_sub(outer));
            let is_full_in_young =
                pause.kind.is_collection() && inner.kind == PauseKind::Full && matches!(later, Some(1..=2));
            let is_in_remark = pause.kind == PauseKind::InCycle && later.is_some() && is_scavenge_for_remark(inner);
            let Some(inner) = (is_full_in_young || is_in_remark).then(|| self.held.pop_back()).flatten() else { break };
            if is_full_in_young {
                (pause.kind, pause.name) = (inner.kind, inner.name);
            }
            pause.failure = inner.failure.map(|failure| failure.added_to(pause.failure)).or(pause.failure);
            pause.phases.extend(inner.phases);
            if pause.pools.is_empty() {
                pause.pools = inner.pools;
            }
        }
        self.cpu_is_taken = false;
        self.held.push_back(pause);
        if self.held.len() > 2 { self.held.pop_front() } else { None }
    }

    pub fn release(&mut self) -> impl Iterator<Item = Pause> {
        self.held.drain(..)
    }
}
