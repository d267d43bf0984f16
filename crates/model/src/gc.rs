//! What the garbage collector did, and when the application stood still.

use serde::Serialize;

use crate::{Nanos, Symbol, Uptime};

/// An outermost stop-the-world pause of the collector.
#[derive(Clone, Debug, PartialEq)]
pub struct Pause {
    pub gc_id: Option<u32>,
    pub kind: PauseKind,
    /// The same for every JDK and source: `Young`, `Young (Concurrent Start)`, `Remark`, `Mark Start (young)`.
    pub name: Symbol,
    pub cause: Option<Symbol>,
    pub start: Option<Uptime>,
    pub duration: Nanos,
    pub failure: Option<GcFailure>,
    pub heap: Option<HeapChange>,
    pub cpu: Option<CpuTime>,
    pub pools: Vec<PoolChange>,
    /// Its top-level phases, if they were asked for.
    pub phases: Vec<(Symbol, Nanos)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PauseKind {
    Young,
    /// G1 collects the young generation and some old regions.
    Mixed,
    Full,
    /// Shenandoah ran out of room, and finishes its cycle with the application stopped.
    Degenerated,
    /// A step of a [`Cycle`], and no collection of its own.
    InCycle,
    /// The same, for a cycle of the young generation alone.
    InMinorCycle,
}

impl PauseKind {
    pub fn is_collection(self) -> bool {
        !matches!(self, PauseKind::InCycle | PauseKind::InMinorCycle)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GcFailure {
    /// G1 found no free region to copy live objects to.
    Evacuation,
    /// The old generation had no room for what survived.
    Promotion,
    /// The old generation filled up before CMS had finished its cycle.
    ConcurrentMode,
    /// A promotion failed while a cycle of CMS was under way, which is both of these.
    PromotionAndConcurrentMode,
}

impl GcFailure {
    /// What is known of a pause after one more sign of failure.
    pub fn added_to(self, known: Option<GcFailure>) -> GcFailure {
        use GcFailure::*;
        match (known, self) {
            (Some(Promotion), ConcurrentMode) | (Some(ConcurrentMode), Promotion) => PromotionAndConcurrentMode,
            _ => known.unwrap_or(self),
        }
    }

    pub fn includes(self, other: GcFailure) -> bool {
        self == other || self == GcFailure::PromotionAndConcurrentMode && other != GcFailure::Evacuation
    }
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeapChange {
    pub before: u64,
    pub after: u64,
    /// Committed, after the collection.
    pub capacity: Option<u64>,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoolChange {
    pub pool: Pool,
    pub before: u64,
    pub after: u64,
}

/// A collection has either `Young`, or `Eden` and `Survivor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Pool {
    Young,
    Eden,
    Survivor,
    Old,
    Humongous,
    /// Of a collector without generations.
    Heap,
    Metaspace,
}

/// The whole process's CPU time during a pause. Logs have it in steps of 10 ms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CpuTime {
    pub user: Nanos,
    pub system: Nanos,
}

impl Pause {
    pub fn new(kind: PauseKind, name: Symbol, start: Option<Uptime>, duration: Nanos) -> Pause {
        let (pools, phases) = (Vec::new(), Vec::new());
        Pause {
            gc_id: None,
            kind,
            name,
            cause: None,
            start,
            duration,
            failure: None,
            heap: None,
            cpu: None,
            pools,
            phases,
        }
    }

    pub fn end(&self) -> Option<Uptime> {
        Some(self.start? + self.duration)
    }

    /// The bytes before and after in the given pools together, if it tells of any of them.
    pub fn used_in(&self, pools: &[Pool]) -> Option<(u64, u64)> {
        let changes = self.pools.iter().filter(|change| pools.contains(&change.pool));
        changes
            .map(|change| (change.before, change.after))
            .reduce(|a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1)))
    }
}

impl Pool {
    pub const YOUNG: &'static [Pool] = &[Pool::Young, Pool::Eden, Pool::Survivor];
    pub const HEAP: &'static [Pool] =
        &[Pool::Young, Pool::Eden, Pool::Survivor, Pool::Old, Pool::Humongous, Pool::Heap];
}

/// A collection that runs beside the application, apart from a few short pauses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cycle {
    pub gc_id: Option<u32>,
    pub kind: CycleKind,
    pub cause: Option<Symbol>,
    pub start: Option<Uptime>,
    /// Its pauses included.
    pub duration: Option<Nanos>,
    /// Its pauses not included.
    pub concurrent: Option<Nanos>,
    /// Its own pauses, which are also in the table of pauses.
    pub pauses: u32,
    pub paused: Nanos,
    /// The application allocates meanwhile, so `after` may exceed `before`.
    pub heap: Option<HeapChange>,
    pub freed_bytes: Option<u64>,
    /// The part of `freed_bytes` that was in the old generation.
    pub freed_old_bytes: Option<u64>,
    pub promoted_bytes: Option<u64>,
    /// What ZGC found alive in the generations that it marked.
    pub live_bytes: Option<u64>,
    /// Only probes tell these.
    pub pools: Vec<PoolChange>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CycleKind {
    /// Of the whole heap, or with G1 and CMS of the old generation.
    #[default]
    Whole,
    /// Of the young generation alone.
    Minor,
    /// Of a generational ZGC or Shenandoah, reaching the old generation.
    Major,
    /// G1 found that it need not mark after all.
    Undo,
}

impl CycleKind {
    pub fn name(self) -> &'static str {
        match self {
            CycleKind::Whole => "Concurrent Cycle",
            CycleKind::Minor => "Minor Cycle",
            CycleKind::Major => "Major Cycle",
            CycleKind::Undo => "Undo Cycle",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConcurrentPhase {
    pub name: Symbol,
    pub start: Option<Uptime>,
    pub duration: Nanos,
}

/// One application thread waited for ZGC, while the others ran on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stall {
    pub kind: StallKind,
    pub thread: Option<Symbol>,
    pub start: Option<Uptime>,
    pub duration: Nanos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StallKind {
    Allocation,
    Relocation,
    /// It waited in vain. The time is that of the allocation stall before.
    OutOfMemory,
}

/// A stop of all application threads. One for the collector contains its pause, so the two are never added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Safepoint {
    /// JDK 8 does not name it.
    pub operation: Option<Symbol>,
    pub for_gc: bool,
    pub start: Option<Uptime>,
    /// From the request until the threads ran again.
    pub duration: Nanos,
    /// The part of that spent waiting for the last thread to stop.
    pub reaching: Option<Nanos>,
}

impl Safepoint {
    /// Whether a VM operation is one of the collectors', by its name.
    pub fn is_gc_operation(name: &str) -> bool {
        let starts =
            ["G1", "CMS", "CGC", "GenCollect", "ParallelGC", "ParallelCollect", "Serial", "Shenandoah", "CollectFor"];
        let z_step = name
            .strip_prefix(['Z', 'X'])
            .is_some_and(|step| ["Mark", "Relocate", "Operation"].iter().any(|s| step.starts_with(s)));
        z_step || starts.iter().any(|start| name.starts_with(start))
    }
}
