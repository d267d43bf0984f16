//! The pieces that events are put together from.

use jitlens_model::{Collector, CpuTime, CycleKind, GcFailure, HeapChange, Nanos, PauseKind, Pool, StallKind, Symbol};

/// What a pause's or a phase's words mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub role: Role,
    pub name: Symbol,
    pub cause: Option<Symbol>,
    pub failure: Option<GcFailure>,
    /// Where only one collector uses these words.
    pub collector: Option<Collector>,
    /// The kind of cycle that it belongs to, where the words tell.
    pub cycle: Option<CycleKind>,
    /// It is the first step of a cycle. That matters in logs without GC ids.
    pub opens_cycle: bool,
}

impl Label {
    pub fn pause_kind(&self) -> Option<PauseKind> {
        if let Role::Pause(kind) = self.role { Some(kind) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Pause(PauseKind),
    ConcurrentPhase,
    /// A whole concurrent cycle.
    Cycle,
}

/// A piece with a stamp of its own.
pub enum Line {
    /// A pause, a phase or a cycle is over.
    End {
        label: Label,
        duration: Option<Nanos>,
        heap: Option<HeapChange>,
    },
    /// A cycle begins.
    Begin(Label),
    /// JDK 8 opens the bracket of a pause.
    Open(Label),
    Safepoint {
        operation: Option<(Symbol, bool)>,
        duration: Nanos,
        reaching: Option<Nanos>,
    },
    Stall {
        kind: StallKind,
        thread: Option<Symbol>,
        duration: Nanos,
    },
}

impl Line {
    pub fn collector(&self) -> Option<Collector> {
        match self {
            Line::End { label, .. } | Line::Begin(label) | Line::Open(label) => label.collector,
            Line::Stall { .. } => Some(Collector::Z),
            Line::Safepoint { .. } => None,
        }
    }
}

/// A piece that belongs to an event nearby.
#[derive(Clone, Copy)]
pub enum Detail {
    Processors(u32),
    Memory(u64),
    MostHeap(u64),
    /// A line of some collection that says nothing that we use.
    Other,
    Pool {
        gc_id: u32,
        pool: Pool,
        collector: Option<Collector>,
        before: u64,
        after: u64,
    },
    /// G1 counts regions. Those of the archive are in no pool.
    Regions {
        gc_id: u32,
        pool: Option<Pool>,
        before: u32,
        after: u32,
    },
    Phase {
        gc_id: u32,
        name: Symbol,
        duration: Nanos,
    },
    Cpu {
        gc_id: u32,
        time: CpuTime,
    },
    Failure(GcFailure),
    /// Shenandoah turned the degenerated collection that is under way into a full one.
    Upgraded,
    /// From ZGC's tables.
    Live {
        gc_id: u32,
        old: bool,
        bytes: u64,
    },
    Reclaimed {
        gc_id: u32,
        old: bool,
        bytes: u64,
    },
    Promoted {
        gc_id: u32,
        bytes: u64,
    },
    /// Why Shenandoah begins its next collection.
    Trigger(Symbol),
    /// JDK 9 to 12 name a safepoint's operation on a line of its own.
    Operation(Symbol, bool),
    Bracket(Token),
}

impl Detail {
    pub fn is_unified(&self) -> bool {
        !matches!(self, Detail::Bracket(_))
    }
}

/// The parts of a JDK 8 event, which may be spread over many lines.
#[derive(Clone, Copy)]
pub enum Token {
    /// A bracket opens, for a pool or for something else.
    Open(Option<(Pool, Option<Collector>)>),
    /// The innermost bracket closes, with its time if it has one.
    Close(Option<Nanos>),
    /// Of whatever the innermost bracket is about. The capacity is in KiB, to keep a record small.
    Sizes {
        before: u64,
        after: u64,
        capacity_kib: Option<std::num::NonZeroU32>,
    },
    Failure(GcFailure),
    /// These follow the pause's own bracket.
    Pool {
        pool: Pool,
        before: u64,
        after: u64,
    },
    Heap {
        before: u64,
        after: u64,
        capacity_kib: Option<std::num::NonZeroU32>,
    },
    Phase(Symbol, Nanos),
    Cpu(CpuTime),
}
