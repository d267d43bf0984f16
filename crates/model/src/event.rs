//! What readers say, and to whom.

use crate::{
    CodeCacheLevel, Compilation, ConcurrentPhase, Cycle, DependencyFailure, Invalidation, Jvm, Pause, Safepoint,
    Source, Stall, Trap, Unload, Uptime,
};

/// One thing that a source tells about a JVM.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Jvm(Box<Jvm>),
    /// The source records such events, so having none means that none happened.
    Records(Topic),
    /// All or part of a compilation. Parts with the same id belong together.
    Compilation(Box<Compilation>),
    Trap(Trap),
    Invalidation(Invalidation),
    DependencyFailure(DependencyFailure),
    Unload(Unload),
    CodeCacheLevel(CodeCacheLevel),
    Pause(Pause),
    Cycle(Box<Cycle>),
    ConcurrentPhase(ConcurrentPhase),
    Stall(Stall),
    Safepoint(Safepoint),
    /// The source has all of its GC and safepoint events from the one moment to the other.
    GcCovered(Uptime, Uptime),
    /// The source has no uptimes. Its times count from its first line, whose wall time stands as the JVM's start.
    ClockStartsLate,
    /// Something that the user must know to judge the figures.
    Note(String),
    /// A file that the events since the last `End` came from.
    Source(Source),
    /// There is no more on this JVM. Later events are another JVM's.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Compilations,
    Traps,
    Invalidations,
    Unloads,
    Pauses,
    Cycles,
    Stalls,
    Safepoints,
}

/// Takes a source's events in the source's order.
pub trait Sink {
    fn accept(&mut self, event: Event);
}

impl Sink for Vec<Event> {
    fn accept(&mut self, event: Event) {
        self.push(event);
    }
}
