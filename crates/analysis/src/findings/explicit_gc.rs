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
/// Of the run, where the calls start concurrent cycles.
const HIGH_SHARE: f64 = 0.1;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (full, any) = (
        evidence.pauses(|cause, kind| cause == CAUSE && kind == PauseKind::Full),
        evidence.pauses(|cause, _| cause == CAUSE),
    );
    let pauses = Some(full)
        .filter(|full| full.count > 0)
        .or(Some(any).filter(|any| evidence.share_of_run(any.total) >= Some(HIGH_SHARE)))?;
    let flag = match evidence.collector() {
        Some(Collector::G1 | Collector::Cms | Collector::Shenandoah) if full.count > 0 => {
            "-XX:+ExplicitGCInvokesConcurrent"
        }
        _ => "-XX:+DisableExplicitGC, unless it relies on them to free direct buffers",
    };
    Some(Finding {
        subject: Some(CAUSE.to_owned()),
        evidence: format!(
            "{CAUSE} caused {}.",
            counted(pauses.count, if full.count > 0 { "full collection" } else { "pause" })
        ),
        advice: format!("Remove the calls (RMI makes one an hour), or add {flag}."),
        ..Finding::of_pauses(evidence, pauses, pauses.count >= LEAST_CALLS)
    })
}
