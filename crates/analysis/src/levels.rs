//! What a counter that is read from time to time says of a stretch between its readings.

use jitlens_model::{Nanos, Run, Uptime};
use serde::Serialize;

/// How much it rose, taken to rise evenly between two readings. `None` outside the readings.
fn rise<T>(levels: &[T], reading: impl Fn(&T) -> (Uptime, f64), (from, to): (Uptime, Uptime)) -> Option<f64> {
    let (first, last) = (reading(levels.first()?), reading(levels.last()?));
    let value = |at: Uptime| match levels.partition_point(|level| reading(level).0 <= at) {
        0 => first.1,
        next if next == levels.len() => last.1,
        next => {
            let (before, after) = (reading(&levels[next - 1]), reading(&levels[next]));
            before.1 + (after.1 - before.1) * (at - before.0).seconds() / (after.0 - before.0).seconds()
        }
    };
    (from < last.0 && to > first.0).then(|| (value(to) - value(from)).max(0.))
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Throttled {
    /// Summed over processors.
    pub time_ms: Nanos,
    /// The scheduler's periods in which the quota ran out, and their share of those in which the JVM's cgroup ran.
    pub periods: u64,
    pub share: f64,
}

pub fn throttled(run: &Run, span: (Uptime, Uptime)) -> Option<Throttled> {
    let of = |counter: fn(&jitlens_model::Throttling) -> f64| {
        rise(&run.throttling, |level| (level.at, counter(level)), span)
    };
    let (periods, all) = (of(|level| level.throttled_periods as f64)?, of(|level| level.periods as f64)?);
    Some(Throttled {
        time_ms: Nanos(of(|level| level.time.0 as f64)? as i64),
        periods: periods.round() as u64,
        share: if all > 0. { (periods / all).min(1.) } else { 0. },
    })
}

pub fn classes_loaded(run: &Run, span: (Uptime, Uptime)) -> Option<f64> {
    rise(&run.class_counts, |count| (count.at, count.loaded as f64), span)
}
