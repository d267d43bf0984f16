//! The report's charts: everything in the same steps of time.

use std::collections::BTreeMap;

use jitlens_model::{GivenUp, Nanos, Topic, Uptime};
use serde::Serialize;

use crate::axis::Axis;
use crate::evidence::Evidence;
use crate::warmup::{self, Tick};
use crate::{code_cache, tracks};

/// Shares of fewer samples than about this in a step are noise.
const SAMPLES_IN_STEP: usize = 20;

#[derive(Debug, Serialize)]
pub struct Series {
    pub from_s: f64,
    pub step_s: f64,
    pub steps: usize,
    /// A series that is wholly unknown is left out.
    pub values: BTreeMap<&'static str, Vec<Option<f64>>>,
}

pub fn series(evidence: &Evidence<'_>, most_steps: usize) -> Option<Series> {
    let (scope, run, profile) = (&evidence.scope, evidence.scope.run, evidence.heat.profile.as_ref());
    let span = scope.span()?;
    let axis = Axis::over(span, Nanos::from_millis(5), most_steps);
    let ticks = warmup::ticks(scope, axis, span.1, profile);
    let of_ticks = |value: fn(&Tick) -> Option<f64>| ticks.iter().map(value).collect::<Vec<_>>();
    let step_of = |at: Uptime| {
        usize::try_from((at - axis.from).0 / axis.step.0).ok().filter(|&step| step < axis.steps && at >= axis.from)
    };
    let gather =
        |start: Option<f64>, join: fn(f64, f64) -> f64, events: &mut dyn Iterator<Item = (Option<Uptime>, f64)>| {
            let mut values = vec![start; axis.steps];
            for (step, value) in events.filter_map(|(at, value)| Some((step_of(at?)?, value))) {
                values[step] = Some(values[step].map_or(value, |known| join(known, value)));
            }
            values
        };
    let wide = profile.map_or(1, |profile| {
        (SAMPLES_IN_STEP * axis.steps).div_ceil(profile.samples.len().max(1)).min(axis.steps / 20).max(1)
    });
    let shares: Vec<_> = (0..axis.steps)
        .step_by(wide)
        .filter_map(|step| Some(profile?.shares(profile?.between(axis.start(step), axis.start(step + wide)))))
        .collect();
    let of_cpu = |value: fn(&crate::cpu::Shares) -> Option<f64>| {
        (0..axis.steps).map(|step| value(shares.get(step / wide)?)).collect::<Vec<_>>()
    };
    let (limit, has_only_starts) = (code_cache::limit(run), run.knows(Topic::Starts) && !run.knows(Topic::Ends));
    let values = [
        ("samples", of_ticks(|tick| Some(tick.samples? as f64))),
        ("interpreter", of_cpu(|share| share.interpreter)),
        ("c1", of_cpu(|share| share.c1)),
        ("c2", of_cpu(|share| share.c2)),
        ("unknown_tier", of_cpu(|share| share.unknown_tier)),
        ("compiler", of_cpu(|share| share.compiler)),
        ("gc", of_cpu(|share| share.gc)),
        ("other", of_cpu(|share| share.other)),
        ("busy", of_ticks(|tick| Some(tick.compilers_busy_percent? / 100.))),
        (
            "begun",
            gather(
                has_only_starts.then_some(0.),
                |a, b| a + b,
                &mut run.compilations.iter().filter(|_| has_only_starts).map(|row| (row.at(), 1.)),
            ),
        ),
        ("c1_queue", of_ticks(|tick| tick.c1_queue)),
        ("c2_queue", of_ticks(|tick| tick.c2_queue)),
        ("throttled", of_ticks(|tick| Some(tick.throttled_percent? / 100.))),
        ("traps", gather(run.traps.known().map(|_| 0.), |a, b| a + b, &mut run.traps.iter().map(|trap| (trap.at, 1.)))),
        (
            "code_cache",
            gather(
                None,
                f64::max,
                &mut run
                    .code_cache
                    .iter()
                    .filter(|level| !level.full)
                    .filter_map(|level| Some((Some(level.at), limit?.saturating_sub(level.free_bytes) as f64))),
            ),
        ),
        (
            "heap_before",
            gather(
                None,
                f64::max,
                &mut tracks::heap_changes(scope).map(|(_, end, heap)| (Some(end), heap.before as f64)),
            ),
        ),
        (
            "heap_after",
            gather(
                None,
                f64::max,
                &mut tracks::heap_changes(scope).map(|(_, end, heap)| (Some(end), heap.after as f64)),
            ),
        ),
        (
            "pause",
            gather(
                run.gc.pauses.known().map(|_| 0.),
                f64::max,
                &mut run.gc.pauses.iter().map(|pause| (pause.start, pause.duration.millis())),
            ),
        ),
        (
            "stop",
            gather(
                run.gc.safepoints.known().map(|_| 0.),
                f64::max,
                &mut run.gc.safepoints.iter().map(|stop| (stop.start, stop.duration.millis())),
            ),
        ),
    ];
    let is_covered = |name: &str, step: usize| match name {
        "pause" | "stop" => scope.covers_gc((axis.start(step), axis.start(step + 1))),
        "traps" => {
            scope.given_up(GivenUp::CompileLog).is_none_or(|at| axis.start(step) < at)
                && run.jit_covered.is_none_or(|(first, last)| first < axis.start(step + 1) && axis.start(step) < last)
        }
        _ => true,
    };
    let rounded = |(name, values): (_, Vec<Option<f64>>)| {
        (
            name,
            values
                .into_iter()
                .enumerate()
                .map(|(step, value)| Some((value.filter(|_| is_covered(name, step))? * 1000.).round() / 1000.))
                .collect(),
        )
    };
    let values = values.into_iter().filter(|(_, values)| values.iter().any(Option::is_some)).map(rounded).collect();
    Some(Series { from_s: axis.from.0.seconds(), step_s: axis.step.seconds(), steps: axis.steps, values })
}
