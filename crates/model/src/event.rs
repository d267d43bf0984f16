//! What readers say, and to whom.

use crate::{CodeCacheLevel, Compilation, DependencyFailure, Invalidation, Jvm, Source, Trap, Unload};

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
    /// Something that the user must know to judge the figures.
    Note(String),
    /// The source has no more on this JVM. Later events are another JVM's.
    End(Source),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Compilations,
    Traps,
    Invalidations,
    Unloads,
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
