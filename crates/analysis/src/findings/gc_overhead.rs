//! The collector's pauses take a large part of the run.

use super::finding::larger_heap;
use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::flags;
use crate::units::{count, duration, percent, rate};

pub const KIND: Kind = Kind {
    id: "gc-overhead",
    needs: Needs::Pauses,
    causes: &[
        "cpu-throttled",
        "heap-growth",
        "serial-by-default",
        "explicit-gc",
        "humongous-allocation",
        "metaspace-gc",
        "premature-promotion",
        "evacuation-failure",
        "allocation-stall",
        "full-gc",
    ],
    find: |evidence| find(evidence).into_iter().collect(),
};

const HIGH_SHARE: f64 = 0.1;
const CRITICAL_SHARE: f64 = 0.3;
/// Less says nothing of a program's steady state.
const LEAST_PAUSES: usize = 3;
const LEAST_PAUSED_MILLIS: f64 = 200.;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (totals, pauses) = (evidence.gc.as_ref()?, evidence.pauses(|_, _| true));
    let share = totals.pauses.paused_share.filter(|&share| {
        share >= HIGH_SHARE && pauses.count >= LEAST_PAUSES && pauses.total.millis() >= LEAST_PAUSED_MILLIS
    })?;
    let allocating = totals
        .memory
        .allocation_bytes_per_s
        .map(|per_second| format!(", while it allocated {}", rate(per_second)))
        .unwrap_or_default();
    let jvm = &evidence.scope.run.jvm;
    let young = jvm.flags.iter().rfind(|flag| flag.starts_with("-Xmn") || flag.starts_with("-XX:MaxNewSize="));
    let capacity = totals.memory.heap.as_ref().and_then(|heap| heap.max_capacity_bytes);
    let room = match (young, capacity.zip(flags::max_heap(jvm))) {
        (Some(flag), _) => format!("Let the young generation grow, by removing {flag}"),
        (_, Some((now, most))) if now <= most / 2 => {
            format!("Start with a larger heap, -Xms{}", flags::size(now.saturating_mul(4).min(most)))
        }
        _ => format!("Give the heap more room with {}", larger_heap(evidence)),
    };
    let finding = Finding {
        evidence: format!(
            "The program stood still for {} of {}, in {} pauses{allocating}.",
            percent(share),
            duration(totals.pauses.covered_ms),
            count(totals.pauses.pauses)
        ),
        advice: format!("{room}, or allocate less."),
        ..Finding::of_pauses(evidence, pauses, true)
    };
    Some(finding.critical_if(share >= CRITICAL_SHARE && pauses.total.millis() >= 10. * LEAST_PAUSED_MILLIS))
}
