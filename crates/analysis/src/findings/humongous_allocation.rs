//! Objects of half a region or more make G1 collect.

use jitlens_model::PauseKind;

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::flags;
use crate::units::{bytes, count, percent};

pub const KIND: Kind = Kind {
    id: "humongous-allocation",
    needs: Needs::Causes,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

const LEAST_PAUSES: usize = 10;
/// Of all collections.
const HIGH_SHARE: f64 = 0.25;
/// Each such collection starts a concurrent cycle, so many cost something however short their pauses are.
const HIGH_RATE_PER_SECOND: f64 = 1.;
const LARGEST_REGION: u64 = 32 << 20;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let jvm = &evidence.scope.run.jvm;
    let pauses = Some(evidence.pauses(|cause, _| cause == "G1 Humongous Allocation"))
        .filter(|pauses| pauses.count >= LEAST_PAUSES)?;
    let share =
        pauses.count as f64 / evidence.pauses(|_, kind| PauseKind::is_collection(kind)).count.max(pauses.count) as f64;
    let region = flags::value(jvm, "G1HeapRegionSize").filter(|&bytes| bytes > 0);
    // G1 needs a dozen regions or so to work with.
    let fitting = flags::max_heap(jvm).map_or(LARGEST_REGION, |heap| 1 << (heap / 12).clamp(1, LARGEST_REGION).ilog2());
    let larger = Some(region.map_or(fitting, |region| fitting.min(region.saturating_mul(8))))
        .filter(|&larger| Some(larger) > region);
    let flag = larger.map(|larger| {
        format!(
            ", or set -XX:G1HeapRegionSize={}, which makes those under {} ordinary",
            flags::size(larger),
            bytes(larger / 2)
        )
    });
    let finding = Finding::of_pauses(evidence, pauses, share >= HIGH_SHARE);
    let is_frequent = share >= HIGH_SHARE
        && evidence.length().is_some_and(|length| pauses.count as f64 / length.seconds() >= HIGH_RATE_PER_SECOND);
    Some(Finding {
        severity: finding.severity.max(Finding::new(is_frequent, 0.).severity),
        evidence: format!(
            "Objects of {} or more caused {} collections, {} of all.",
            region.map_or("half a region".to_owned(), |region| bytes(region / 2)),
            count(pauses.count),
            percent(share)
        ),
        advice: format!("Reuse those arrays or make them smaller{}.", flag.unwrap_or_default()),
        ..finding
    })
}
