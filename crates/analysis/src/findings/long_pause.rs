//! A pause is longer than the goal.

use jitlens_model::{Collector, Nanos};

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::evidence::Pauses;
use crate::units::{counted, duration, uptime};

pub const KIND: Kind = Kind {
    id: "long-pause",
    needs: Needs::Pauses,
    causes: &[
        "cpu-throttled",
        "heap-growth",
        "serial-by-default",
        "explicit-gc",
        "metaspace-gc",
        "evacuation-failure",
        "allocation-stall",
        "full-gc",
    ],
    find: |evidence| find(evidence).into_iter().collect(),
};

/// G1's own default goal.
const GOAL_MILLIS: i64 = 200;
const STARVED: &str = "The collector had a processor for less than half of that pause, so first look for swapping, a CPU quota or a slow disk under the GC log. ";
const CRITICAL_MILLIS: f64 = 2000.;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (scope, all) = (&evidence.scope, &evidence.events.as_ref()?.pauses);
    // A collector aims at a goal that it is given, and misses it by a little as often as not.
    let given = scope.run.jvm.flag("MaxGCPauseMillis").and_then(|millis| millis.parse::<i64>().ok());
    let goal =
        Nanos::from_millis(given.map_or(GOAL_MILLIS, |millis| millis.saturating_mul(2).min(CRITICAL_MILLIS as i64)));
    let long = || all.iter().copied().filter(|pause| pause.duration > goal);
    let (pauses, worst) = (Pauses::of(long()), long().max_by_key(|pause| pause.duration)?);
    let is_starved = worst
        .cpu
        .is_some_and(|cpu| (cpu.user + cpu.system).0 < worst.duration.0 / 2 && worst.duration.millis() >= 100.);
    let advice = match (evidence.collector(), scope.run.jvm.major()) {
        (Some(Collector::Z | Collector::Shenandoah), _) => {
            "Give the heap more room, so that the collector can keep up beside the application."
        }
        (_, Some(21 | 22)) => "Use a collector that works beside the application: -XX:+UseZGC -XX:+ZGenerational.",
        (_, Some(15..)) => "Use a collector that works beside the application: -XX:+UseZGC.",
        (Some(Collector::G1), _) => {
            "Give G1 a lower goal with -XX:MaxGCPauseMillis and more processors, or keep fewer objects alive."
        }
        _ => "Use a collector with a pause goal: -XX:+UseG1GC -XX:MaxGCPauseMillis=100.",
    };
    let cause = scope.text(worst.cause).map(|cause| format!(", {cause}")).unwrap_or_default();
    let finding = Finding::of_pauses(evidence, pauses, true);
    let finding = Finding {
        evidence: format!(
            "{} took over {}; the longest was at {} ({}{cause}).",
            counted(pauses.count, "pause"),
            duration(goal),
            uptime(worst.start),
            scope.names.text(worst.name)
        ),
        advice: format!("{}{advice}", if is_starved { STARVED } else { "" }),
        at_ms: worst.start,
        ..finding
    };
    Some(finding.critical_if(worst.duration.millis() >= CRITICAL_MILLIS))
}
