//! Hot methods wait long for C2, and run slowly meanwhile.

use jitlens_model::Nanos;

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::units::{count, duration, percent};
use crate::warmup;

pub const KIND: Kind = Kind {
    id: "compiler-backlog",
    needs: Needs::CompileLog,
    causes: &["cpu-throttled"],
    find: |evidence| find(evidence).into_iter().collect(),
};

const LEAST_TASKS: usize = 50;
/// One task in ten waited this long.
const LONG_WAIT: Nanos = Nanos::from_millis(500);
/// Of CPU time, in the interpreter and in C1's code.
const SLOW_SHARE: f64 = 0.1;
/// A program that has ended by then gets little back from C2.
pub const SHORT_LIFE: Nanos = Nanos::from_millis(60_000);

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (scope, jvm) = (&evidence.scope, &evidence.scope.run.jvm);
    let queue = warmup::queue(scope, true, scope.span()?.1)
        .filter(|queue| queue.tasks >= LEAST_TASKS && queue.wait_p90_ms >= Some(LONG_WAIT))?;
    let shares = evidence.heat.profile.as_ref().map(|profile| profile.totals().share);
    let slow = shares.as_ref().and_then(|share| Some(share.c1? + share.interpreter?));
    let more = match jvm.machine.processors {
        Some(processors @ 5..) => format!("Allow more compiler threads with -XX:CICompilerCount={processors}"),
        _ => "Give it more processors while it warms up (with four, C2 gets a second thread)".to_owned(),
    };
    let is_short = scope.run.has_exited() && scope.span()?.1.0 < SHORT_LIFE;
    let spared = shares
        .and_then(|share| share.compiler)
        .map(|share| format!(", which spares most of the {} of CPU time that the compilers took", percent(share)));
    let of_tool = format!(
        " If it is a tool that always ends this soon, add -XX:TieredStopAtLevel=1{}.",
        spared.unwrap_or_default()
    );
    let advice = format!("{more}, and raise its load slowly after a start.{}", if is_short { &of_tool } else { "" });
    Some(Finding {
        evidence: format!(
            "One in ten of {} tasks for {} waited {} or more, and up to {} were queued.",
            count(queue.tasks),
            queue.compiler,
            duration(queue.wait_p90_ms),
            count(queue.longest_queue)
        ),
        cost: slow.map_or("Hot methods ran as slower code while they waited.".to_owned(), |slow| {
            format!("{} of CPU time went to the interpreter and C1's code.", percent(slow))
        }),
        advice,
        ..Finding::new(slow.is_none_or(|slow| slow >= SLOW_SHARE), slow.unwrap_or(SLOW_SHARE))
    })
}
