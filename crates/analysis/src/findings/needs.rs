//! What the inputs must hold before the lack of a finding means anything.

use jitlens_model::{Collector, SourceKind, Topic};

use crate::evidence::Evidence;

#[derive(Clone, Copy)]
pub enum Needs {
    Flags,
    CompileLog,
    Trees,
    /// Trees with the sizes and the counts of calls, and with virtual calls, which only a compile log has.
    Profiles,
    Failures,
    Traps,
    CodeCache,
    Causes,
    /// Collections that failed, which some logs do not tell from the others.
    Troubles,
    Sizes,
    /// Of the heap, unless it hardly grew.
    Floors,
    Pauses,
    Stalls,
    Safepoints,
    Cgroup,
}

impl Needs {
    pub fn are_met(self, evidence: &Evidence<'_>) -> bool {
        let (scope, run) = (&evidence.scope, evidence.scope.run);
        let is_whole = scope.knows_compilations() && run.jit_gaps.is_empty();
        let pauses = evidence.events.as_ref().map(|events| &events.pauses).filter(|_| run.gc.pauses.known().is_some());
        let tell =
            |has: fn(&&jitlens_model::Pause) -> bool| pauses.is_some_and(|all| all.is_empty() || all.iter().any(has));
        let is_concurrent = matches!(evidence.collector(), Some(Collector::Z | Collector::Shenandoah));
        match self {
            Needs::Flags => {
                is_whole || !run.jvm.flags.is_empty() || !run.jvm.settings.is_empty() && run.jvm.program.is_some()
            }
            Needs::CompileLog => is_whole && run.knows(Topic::Queue),
            Needs::Trees => {
                is_whole
                    && evidence.finals.iter().all(|code| code.compiler != Some(jitlens_model::Compiler::Graal))
                    && (run.knows(Topic::Queue)
                        || evidence
                            .finals
                            .iter()
                            .flat_map(|code| &code.decisions)
                            .any(|its| its.verdicts().next().is_some()))
            }
            Needs::Profiles => Needs::Trees.are_met(evidence) && run.knows(Topic::Queue),
            Needs::Failures => is_whole && run.knows(Topic::Failures),
            Needs::Traps => run.traps.known().is_some() && (is_whole || !run.knows(Topic::Queue)),
            Needs::CodeCache => !run.code_cache.is_empty(),
            Needs::Causes => tell(|pause| pause.cause.is_some()) || is_concurrent && run.gc.by_log,
            Needs::Troubles => {
                let failures = evidence.gc.as_ref().and_then(|gc| gc.pauses.failures.as_ref());
                let are_told =
                    failures.is_none_or(|all| all.evacuation.and(all.promotion).and(all.concurrent_mode).is_some());
                Needs::Causes.are_met(evidence) && are_told
            }
            Needs::Sizes => tell(|pause| pause.heap.is_some()) || is_concurrent && run.gc.cycles.known().is_some(),
            Needs::Floors => {
                let heap = evidence.gc.as_ref().and_then(|gc| gc.memory.heap.as_ref());
                let is_level = heap.is_none_or(|heap| {
                    heap.last_after_bytes.saturating_sub(heap.first_after_bytes) <= heap.max_before_bytes / 10
                });
                Needs::Sizes.are_met(evidence)
                    && (is_level || evidence.floors.len() >= super::heap_growth::LEAST_FLOORS)
            }
            Needs::Pauses => pauses.is_some(),
            Needs::Stalls => {
                // Shenandoah's show as pauses of their own kind, which counters and probes do not name.
                let names_pauses = pauses.is_some() && (run.gc.by_log || run.has_source(SourceKind::Jfr));
                let is_told = |its| its != Collector::Z && (its != Collector::Shenandoah || names_pauses);
                run.gc.stalls.known().is_some() || evidence.collector().is_some_and(is_told)
            }
            Needs::Safepoints => {
                let were_logged =
                    |flag: &String| flag.starts_with("-Xlog:") && flag.contains("safepoint") && flag.contains("gc");
                evidence.safepoints.is_some()
                    || run.gc.by_log && pauses.is_some_and(Vec::is_empty) && run.jvm.flags.iter().any(were_logged)
            }
            Needs::Cgroup => !run.throttling.is_empty() || run.jvm.machine.has_no_quota,
        }
    }

    /// The kind of input that should meet it, which is none for what few inputs can.
    pub fn topic(self) -> Option<Topic> {
        match self {
            Needs::Flags
            | Needs::CompileLog
            | Needs::Trees
            | Needs::Profiles
            | Needs::Failures
            | Needs::Traps
            | Needs::CodeCache => Some(Topic::Compilations),
            Needs::Causes | Needs::Sizes | Needs::Pauses | Needs::Stalls => Some(Topic::Pauses),
            Needs::Troubles | Needs::Floors | Needs::Safepoints | Needs::Cgroup => None,
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Needs::Safepoints => "a safepoint log, from `jitlens run` or -Xlog:safepoint",
            Needs::Cgroup => "the cgroup's counters, from `jitlens run`, or from JFR in a container",
            Needs::Troubles => "a GC log from -Xlog:gc*, and under CMS from -Xlog:gc*,gc=debug",
            Needs::Floors => "a GC log with several collections of the old generation, from a longer run",
            _ if self.topic() == Some(Topic::Pauses) => "a GC log, from `jitlens run` or -Xlog:gc*",
            _ => "a whole compile log, from `jitlens run` without --light or from -XX:+LogCompilation",
        }
    }
}
