//! What readers say, and to whom.

use crate::{
    ClassCount, CodeCacheLevel, Compilation, ConcurrentPhase, CpuSample, Cycle, GivenUp, Invalidation, JitTotals, Jvm,
    MethodId, Nanos, Pause, QueueLevel, ResidentCode, Safepoint, Source, Stall, Throttling, Trap, Unload, Uptime, Wait,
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
    /// A `CompileCommand` or a directive keeps the method from a compiler.
    Excluded(MethodId),
    Unload(Unload),
    CodeCacheLevel(CodeCacheLevel),
    QueueLevel(QueueLevel),
    JitTotals(JitTotals),
    /// Why the source leaves out compilations, in words for the user.
    JitGap(String),
    CpuSample(CpuSample),
    /// The CPU time that each sample stands for.
    SamplePeriod(Nanos),
    ResidentCode(ResidentCode),
    Throttling(Throttling),
    ClassCount(ClassCount),
    Wait(Wait),
    /// The source has the waits that took this long or longer.
    WaitThreshold(Nanos),
    GivenUp(GivenUp, Uptime),
    /// This many events never reached the source.
    Lost(u64),
    /// The source has only the safepoints that took about this long or longer.
    SafepointThreshold(Nanos),
    /// The source has each cycle's sum of pauses and its longest, so the pauses between are made up to fit.
    PausesAreSums,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Compilations,
    /// Compilations that ended without code.
    Failures,
    /// Tasks that no compiler began.
    Queue,
    NativeWrappers,
    /// Only the start of each compilation, and perhaps its failure.
    Starts,
    /// The end of each compilation, so that one without it had not ended.
    Ends,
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

    /// A sink that keeps them can spare each its box.
    fn accept_compilations(&mut self, rows: Vec<Compilation>) {
        rows.into_iter().for_each(|row| self.accept(Event::Compilation(Box::new(row))));
    }
}

impl<S: Sink + ?Sized> Sink for &mut S {
    fn accept(&mut self, event: Event) {
        (**self).accept(event);
    }

    fn accept_compilations(&mut self, rows: Vec<Compilation>) {
        (**self).accept_compilations(rows);
    }
}

impl Sink for Vec<Event> {
    fn accept(&mut self, event: Event) {
        self.push(event);
    }
}
