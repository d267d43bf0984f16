//! Safepoints: every time that all application threads stood still, for the collector or for anything else.

use std::borrow::Cow;

use jitlens_model::{Nanos, Safepoint, Uptime};
use serde::Serialize;

use super::Durations;
use crate::Scope;
use crate::statistics::sum_known;

#[derive(Debug, Serialize)]
pub struct Safepoints<'a> {
    /// The inputs have only the stops that took about this long or longer. Then counts and totals are unknown.
    pub threshold_ms: Option<Nanos>,
    pub count: Option<usize>,
    /// With the time to reach them. It contains the collector's pauses.
    pub total_ms: Option<Nanos>,
    pub max_ms: Option<Nanos>,
    pub reaching_total_ms: Option<Nanos>,
    pub reaching_max_ms: Option<Nanos>,
    pub longest: Option<LongestStop<'a>>,
    /// Those that were not for the collector, by operation.
    pub other: Vec<Durations<'a>>,
}

#[derive(Debug, Serialize)]
pub struct LongestStop<'a> {
    pub at_ms: Option<Uptime>,
    pub operation: Option<&'a str>,
    pub for_gc: bool,
    pub reaching_ms: Option<Nanos>,
}

pub fn safepoints<'a>(scope: &Scope<'a>) -> Option<Safepoints<'a>> {
    let stops = scope
        .run
        .gc
        .safepoints
        .known()
        .filter(|_| scope.sees_gc())?
        .iter()
        .filter(|stop| scope.window.contains(stop.start));
    let threshold_ms = scope.run.gc.safepoint_threshold;
    let longest = stops.clone().max_by_key(|stop| stop.duration);
    let describe = |stop: &Safepoint| LongestStop {
        at_ms: stop.start,
        operation: scope.text(stop.operation),
        for_gc: stop.for_gc,
        reaching_ms: stop.reaching,
    };
    let other = stops.clone().filter(|stop| !stop.for_gc).map(|stop| (stop.operation, stop.duration));
    Some(Safepoints {
        threshold_ms,
        count: threshold_ms.is_none().then(|| stops.clone().count()),
        total_ms: threshold_ms.is_none().then(|| stops.clone().map(|stop| stop.duration).sum()),
        max_ms: longest.map(|stop| stop.duration),
        reaching_total_ms: sum_known(stops.clone().map(|stop| stop.reaching)).filter(|_| threshold_ms.is_none()),
        reaching_max_ms: stops.clone().filter_map(|stop| stop.reaching).max(),
        longest: longest.map(describe),
        other: Durations::by(other, |operation| scope.text(operation).map(Cow::from)),
    })
}
