//! The program asks for full collections.

use jitlens_model::{Collector, PauseKind};

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::units::counted;

pub const KIND: Kind = Kind {
    id: "explicit-gc",
    needs: Needs::Causes,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

pub const CAUSE: &str = "System.gc()";
/// One or two are usually meant.
const LEAST_CALLS: usize = 3;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let pauses = Some(evidence.pauses(|cause, kind| cause == CAUSE && kind == PauseKind::Full))
        .filter(|pauses| pauses.count > 0)?;
    let flag = match evidence.collector() {
        Some(Collector::G1 | Collector::Cms | Collector::Shenandoah) => "-XX:+ExplicitGCInvokesConcurrent",
        _ => "-XX:+DisableExplicitGC, unless it relies on them to free direct buffers",
    };
    Some(Finding {
        subject: Some(CAUSE.to_owned()),
        evidence: format!("{CAUSE} caused {}.", counted(pauses.count, "full collection")),
        advice: format!("Remove the calls (RMI makes one an hour), or add {flag}."),
        ..Finding::of_pauses(evidence, pauses, pauses.count >= LEAST_CALLS)
    })
}
