//! The sink that keeps everything.

use crate::{Compilation, Event, Run, Sink, Topic};

/// Collects events into a [`Run`] for each JVM of each source, ready for [`merge`](crate::merge).
#[derive(Debug, Default)]
pub struct RunBuilder {
    current: Run,
    ended: Vec<Run>,
}

impl RunBuilder {
    pub fn runs(&mut self) -> &mut [Run] {
        &mut self.ended
    }

    /// Forgets the events since the last [`Event::End`], for a source that was given up.
    pub fn discard_unended(&mut self) {
        self.current = Run::default();
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.ended
    }
}

impl Sink for RunBuilder {
    fn accept_compilations(&mut self, rows: Vec<Compilation>) {
        self.current.add_compilations(rows);
    }

    fn accept(&mut self, event: Event) {
        let run = &mut self.current;
        match event {
            Event::Jvm(jvm) => run.jvm.absorb(*jvm),
            Event::Records(Topic::Compilations) => run.compilations.set_known(),
            Event::Records(Topic::Traps) => run.traps.set_known(),
            Event::Records(Topic::Invalidations) => run.invalidations.set_known(),
            Event::Records(Topic::Unloads) => run.unloads.set_known(),
            Event::Records(Topic::Pauses) => run.gc.pauses.set_known(),
            Event::Records(Topic::Cycles) => run.gc.cycles.set_known(),
            Event::Records(Topic::Stalls) => run.gc.stalls.set_known(),
            Event::Records(Topic::Safepoints) => run.gc.safepoints.set_known(),
            Event::Records(topic) => _ = run.topics.insert(topic),
            Event::QueueLevel(level) => run.queue_levels.push(level),
            Event::JitTotals(totals) => run.jit_totals.push(totals),
            Event::JitGap(gap) => run.jit_gaps.push(gap),
            Event::CpuSample(sample) => run.cpu_samples.push(sample),
            Event::SamplePeriod(period) => run.sample_period = Some(period),
            Event::ResidentCode(code) => run.resident_code.push(code),
            Event::Throttling(level) => run.throttling.push(level),
            Event::ClassCount(count) => run.class_counts.push(count),
            Event::Wait(wait) => run.waits.push(wait),
            Event::WaitThreshold(threshold) => run.wait_threshold = Some(threshold),
            Event::GivenUp(what, at) => run.given_up.push((what, at)),
            Event::Lost(count) => run.lost_events = run.lost_events.saturating_add(count),
            Event::SafepointThreshold(threshold) => run.gc.safepoint_threshold = Some(threshold),
            Event::PausesAreSums => run.gc.pauses_are_sums = true,
            Event::Pause(pause) => run.gc.pauses.push(pause),
            Event::Cycle(cycle) => run.gc.cycles.push(*cycle),
            Event::ConcurrentPhase(phase) => run.gc.concurrent_phases.push(phase),
            Event::Stall(stall) => run.gc.stalls.push(stall),
            Event::Safepoint(safepoint) => run.gc.safepoints.push(safepoint),
            Event::GcCovered(from, to) => run.gc.covered.push((from, to)),
            Event::ClockStartsLate => run.clock_starts_late = true,
            Event::Compilation(compilation) => run.add_compilation(*compilation),
            Event::Trap(trap) => run.traps.push(trap),
            Event::Invalidation(invalidation) => run.invalidations.push(invalidation),
            Event::Excluded(method) => _ = run.excluded.insert(method),
            Event::Unload(unload) => run.unloads.push(unload),
            Event::CodeCacheLevel(level) => run.code_cache.push(level),
            Event::Note(note) => run.notes.push(note),
            Event::Source(source) => run.sources.push(source),
            Event::End => {
                run.note_coverage();
                self.ended.push(std::mem::take(run));
            }
        }
    }
}
