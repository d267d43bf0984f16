//! Threads allocate faster than a concurrent collector frees, and have to wait for it.

use jitlens_model::PauseKind;

use super::finding::larger_heap;
use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::units::{counted, duration, uptime};

pub const KIND: Kind = Kind {
    id: "allocation-stall",
    needs: Needs::Stalls,
    causes: &["cpu-throttled", "heap-growth"],
    find: |evidence| find(evidence).into_iter().collect(),
};

const LONG_MILLIS: f64 = 10.;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let advice = format!(
        "Give the collector more headroom with {}, or more threads with -XX:ConcGCThreads, or allocate less.",
        larger_heap(evidence)
    );
    let Some(stalls) = evidence.gc.as_ref()?.stalls.as_ref().filter(|stalls| stalls.allocation > 0) else {
        let pauses =
            Some(evidence.pauses(|_, kind| kind == PauseKind::Degenerated)).filter(|pauses| pauses.count > 0)?;
        let evidence_text = format!(
            "Shenandoah ran out of room in {}, and finished with the application stopped.",
            counted(pauses.count, "cycle")
        );
        return Some(Finding { evidence: evidence_text, advice, ..Finding::of_pauses(evidence, pauses, true) });
    };
    let finding = Finding {
        evidence: format!(
            "Threads had to wait for ZGC to free memory: {}.",
            counted(stalls.allocation, "allocation stall")
        ),
        cost: format!(
            "{} of waiting, the longest {} at {}. No pause shows it.",
            duration(stalls.total_ms),
            duration(stalls.max_ms),
            uptime(stalls.longest_at_ms)
        ),
        advice,
        at_ms: stalls.longest_at_ms,
        ..Finding::new(stalls.total_ms.millis() >= LONG_MILLIS, evidence.share_of_run(stalls.total_ms).unwrap_or(0.))
    };
    Some(finding.critical_if(stalls.out_of_memory > Some(0)))
}
