//! What the inputs must hold before the lack of a finding means anything.

use jitlens_model::{Collector, Topic};

use crate::evidence::Evidence;

#[derive(Clone, Copy)]
pub enum Needs {
    Flags,
    CompileLog,
    Trees,
    Failures,
    Traps,
    CodeCache,
    Causes,
    Sizes,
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
                    && (run.knows(Topic::Queue) || evidence.finals.iter().any(|code| !code.calls().is_empty()))
            }
            Needs::Failures => is_whole && run.knows(Topic::Failures),
            Needs::Traps => run.traps.known().is_some() && (is_whole || !run.knows(Topic::Queue)),
            Needs::CodeCache => !run.code_cache.is_empty(),
            Needs::Causes => tell(|pause| pause.cause.is_some()) || is_concurrent && run.gc.by_log,
            Needs::Sizes => tell(|pause| pause.heap.is_some()) || is_concurrent && run.gc.cycles.known().is_some(),
            Needs::Pauses => pauses.is_some(),
            Needs::Stalls => {
                run.gc.stalls.known().is_some() || evidence.collector().is_some_and(|its| its != Collector::Z)
            }
            Needs::Safepoints => {
                let were_logged =
                    |flag: &String| flag.starts_with("-Xlog:") && flag.contains("safepoint") && flag.contains("gc");
                evidence.safepoints.is_some()
                    || run.gc.by_log && pauses.is_some_and(Vec::is_empty) && run.jvm.flags.iter().any(were_logged)
            }
            Needs::Cgroup => {
                !run.throttling.is_empty() || run.jvm.machine.host.is_some() && run.jvm.machine.cpu_quota.is_none()
            }
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Needs::Flags | Needs::CompileLog | Needs::Trees | Needs::Failures | Needs::Traps | Needs::CodeCache => {
                "a whole compile log, from `jitlens run` or -XX:+LogCompilation"
            }
            Needs::Causes | Needs::Sizes | Needs::Pauses | Needs::Stalls => "a GC log, from `jitlens run` or -Xlog:gc*",
            Needs::Safepoints => "a safepoint log, from `jitlens run` or -Xlog:safepoint",
            Needs::Cgroup => "the cgroup's counters, from `jitlens run` or JFR",
        }
    }
}
