//! The heap is so full that the collector stops the program to collect all of it.

use jitlens_model::{Collector, PauseKind};

use super::finding::larger_heap;
use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::units::{bytes, counted};

pub const KIND: Kind = Kind {
    id: "full-gc",
    needs: Needs::Causes,
    causes: &[
        "heap-growth",
        "serial-by-default",
        "humongous-allocation",
        "premature-promotion",
        "evacuation-failure",
        "allocation-stall",
    ],
    find: |evidence| find(evidence).into_iter().collect(),
};

/// Parts of the causes that are somebody's wish, or that have findings of their own.
const OTHER_CAUSES: [&str; 7] = [
    super::explicit_gc::CAUSE,
    super::metaspace_gc::CAUSE,
    "Heap Dump",
    "Heap Inspection",
    "Diagnostic Command",
    "JvmtiEnv",
    "CodeCache",
];
/// Serial and Parallel have no other way to collect the old generation, so for them only this share of the run counts.
const HIGH_SHARE: f64 = 0.05;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let is_for_room =
        |cause: &str, kind| kind == PauseKind::Full && !OTHER_CAUSES.iter().any(|other| cause.contains(other));
    let pauses = Some(evidence.pauses(is_for_room)).filter(|pauses| pauses.count > 0)?;
    let is_usual = matches!(evidence.collector(), Some(Collector::Serial | Collector::Parallel) | None);
    let is_many = pauses.count >= 3 && evidence.paused_share(pauses.total) >= Some(HIGH_SHARE);
    let last = evidence.events.as_ref()?.pauses.iter().rfind(|pause| pause.kind == PauseKind::Full)?;
    let left = last
        .heap
        .map(|heap| format!("; the last left {} of {}", bytes(heap.after), bytes(heap.capacity)))
        .unwrap_or_default();
    let start = last
        .heap
        .and_then(|heap| heap.capacity)
        .zip(crate::flags::max_heap(&evidence.scope.run.jvm))
        .filter(|&(now, most)| now < most / 2);
    let knows_causes = Needs::Causes.are_met(evidence);
    let why = if knows_causes { "for want of room" } else { "of unknown cause" };
    Some(Finding {
        evidence: format!("{} {why}{left}.", counted(pauses.count, "full collection")),
        advice: match start {
            _ if !knows_causes => format!("Record the causes with {}.", crate::gc::flags_for(&evidence.scope)),
            Some((now, _)) => format!(
                "The heap was still growing. Start it larger, with -Xms{}.",
                crate::flags::size(now.saturating_mul(2))
            ),
            None => format!("Give the heap more room with {}, or keep less data alive.", larger_heap(evidence)),
        },
        ..Finding::of_pauses(evidence, pauses, (!is_usual || is_many) && knows_causes)
    })
}
