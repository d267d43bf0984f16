//! The container's CPU quota runs out, and the kernel stops all of the JVM's threads until the next period.

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::levels;
use crate::units::{count, duration, percent};

pub const KIND: Kind = Kind {
    id: "cpu-throttled",
    needs: Needs::Cgroup,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

const LEAST_PERIODS: u64 = 5;
/// Of the scheduler's periods: in the whole run, or in its first minute.
const HIGH_SHARE: f64 = 0.1;
const START: jitlens_model::Nanos = jitlens_model::Nanos::from_millis(60_000);

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (run, (from, to)) = (evidence.scope.run, evidence.scope.span()?);
    let whole = levels::throttled(run, (from, to)).filter(|whole| whole.periods >= LEAST_PERIODS)?;
    let early = levels::throttled(run, (from, to.min(jitlens_model::Uptime(START))))
        .filter(|early| from.0 < START && early.share > 2. * whole.share);
    let quota = run.jvm.machine.cpu_quota;
    let (its, more) = quota.map_or((String::new(), String::new()), |quota| {
        (format!(" of {quota} processors"), format!(" to {} processors or more", (quota * 2.).ceil().max(2.)))
    });
    let at_first = early
        .map(|early| format!(", and in {} of those of its first minute", percent(early.share)))
        .unwrap_or_default();
    Some(Finding {
        evidence: format!(
            "The CPU quota{its} ran out in {} scheduler periods, {} of all{at_first}.",
            count(whole.periods as usize),
            percent(whole.share)
        ),
        cost: format!(
            "Its threads were held back for {}, the compilers and the collector among them.",
            duration(whole.time_ms)
        ),
        advice: format!(
            "Raise the container's CPU limit{more}, at least while it starts, or keep only the CPU request."
        ),
        ..Finding::new(early.unwrap_or(whole).share >= HIGH_SHARE, whole.share)
    })
}
