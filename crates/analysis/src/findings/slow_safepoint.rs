//! All threads stand still for long, and not for the collector's work.

use jitlens_model::{Collector, Nanos, Safepoint};

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::units::{counted, duration, percent, uptime};

pub const KIND: Kind = Kind {
    id: "slow-safepoint",
    needs: Needs::Safepoints,
    causes: &["cpu-throttled"],
    find: |evidence| find(evidence).into_iter().collect(),
};

const LONG: Nanos = Nanos::from_millis(100);

/// The part of a stop that no GC pause accounts for.
fn lost(stop: &Safepoint) -> Nanos {
    if stop.for_gc { stop.reaching.unwrap_or_default() } else { stop.duration }
}

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (scope, jvm) = (&evidence.scope, &evidence.scope.run.jvm);
    let slow = || scope.run.gc.safepoints.iter().filter(|stop| lost(stop) >= LONG && scope.window.contains(stop.start));
    let (worst, total) = (slow().max_by_key(|stop| lost(stop))?, slow().map(lost).sum::<Nanos>());
    let (operation, share) =
        (scope.text(worst.operation).unwrap_or("an operation of the JVM"), evidence.share_of_run(total).unwrap_or(0.));
    let finding = Finding {
        cost: format!(
            "{} in {} ({} of the run), which no GC pause shows.",
            duration(total),
            counted(slow().count(), "stop"),
            percent(share)
        ),
        at_ms: worst.start,
        ..Finding::new(true, share)
    };
    if worst.reaching.is_none_or(|reaching| reaching.0 < lost(worst).0 / 2) {
        return Some(Finding {
            subject: scope.text(worst.operation).map(str::to_owned),
            evidence: format!("At {}, all threads stood still for {} for {operation}.", uptime(worst.start), duration(worst.duration)),
            advice: "Find the tool or the code that asks for it, such as thread dumps, heap dumps or an agent, and have it ask less often.".to_owned(),
            ..finding
        });
    }
    let is_on_by_default = jvm.major() >= Some(10)
        && !matches!(evidence.collector(), Some(Collector::Serial | Collector::Parallel | Collector::Cms));
    let polls = jvm.setting("UseCountedLoopSafepoints").map_or(is_on_by_default, |on| on == "true");
    let advice = match jvm.major() {
        _ if polls => "Look for huge array copies or fills, swapping, and more busy threads than processors.",
        Some(..=9) => "Counted loops have no safepoint polls here: add -XX:+UseCountedLoopSafepoints.",
        _ => {
            "Counted loops have no safepoint polls here: add -XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000."
        }
    };
    let laggard = evidence.laggard(worst).filter(|&(_, during)| during);
    let finding = laggard.map_or(finding.clone(), |(method, _)| Finding {
        severity: finding.severity,
        ..finding.clone().in_method(evidence, method, 0)
    });
    Some(Finding {
        evidence: format!(
            "At {}, all other threads waited {} for {} to stop for {operation}.",
            uptime(worst.start),
            duration(worst.reaching),
            if laggard.is_some() { "a thread in this method" } else { "the last one" }
        ),
        advice: format!("{advice} -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=50 names the thread."),
        ..finding
    })
}
