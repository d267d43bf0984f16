//! The collector's work beside the application, and the threads that had to wait for it. Neither is a pause.

use jitlens_model::{Nanos, StallKind, Uptime};
use serde::Serialize;

use super::{Durations, Events};
use crate::statistics::{sum_known, tally};
use crate::{Counted, Scope};

#[derive(Debug, Serialize)]
pub struct Concurrent<'a> {
    pub cycles: usize,
    /// Wall time, without the cycles' own pauses. A minor and a major cycle may overlap, and then both count.
    pub time_ms: Option<Nanos>,
    pub causes: Vec<Counted<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Stalls<'a> {
    pub allocation: usize,
    /// JFR has no event for these two.
    pub relocation: Option<usize>,
    pub out_of_memory: Option<usize>,
    /// Summed over threads, which may stall at the same time.
    pub total_ms: Nanos,
    pub max_ms: Option<Nanos>,
    pub longest_at_ms: Option<Uptime>,
    pub longest_thread: Option<&'a str>,
}

pub(super) fn concurrent<'a>(events: &Events<'a>) -> Option<Concurrent<'a>> {
    events.scope.run.gc.cycles.known().map(|_| Concurrent {
        cycles: events.cycles.len(),
        time_ms: sum_known(events.cycles.iter().map(|cycle| cycle.concurrent)),
        causes: tally(events.scope.names, events.cycles.iter().filter_map(|cycle| cycle.cause)),
    })
}

pub(super) fn phases<'a>(scope: &Scope<'a>) -> Vec<Durations<'a>> {
    let phases = scope.run.gc.concurrent_phases.iter().filter(|phase| scope.window.contains(phase.start));
    Durations::by(phases.map(|phase| (phase.name, phase.duration)), |name| Some(scope.names.text(name).into()))
}

pub(super) fn stalls<'a>(scope: &Scope<'a>) -> Option<Stalls<'a>> {
    let stalls = scope.run.gc.stalls.known()?.iter().filter(|stall| scope.window.contains(stall.start));
    let count = |kind| stalls.clone().filter(|stall| stall.kind == kind).count();
    let longest = stalls.clone().max_by_key(|stall| stall.duration);
    Some(Stalls {
        allocation: count(StallKind::Allocation),
        relocation: scope.run.gc.by_log.then(|| count(StallKind::Relocation)),
        out_of_memory: scope.run.gc.by_log.then(|| count(StallKind::OutOfMemory)),
        total_ms: stalls.clone().map(|stall| stall.duration).sum(),
        max_ms: longest.map(|stall| stall.duration),
        longest_at_ms: longest.and_then(|stall| stall.start),
        longest_thread: longest.and_then(|stall| scope.text(stall.thread)),
    })
}
