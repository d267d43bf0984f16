//! How long and how often the collector stopped the application.

use std::borrow::Cow;
use std::cmp::Reverse;

use jitlens_model::{GcFailure, Nanos, Pause, PauseKind, SourceKind, Symbol, Uptime};
use serde::Serialize;

use super::Events;
use crate::Scope;
use crate::statistics::{group, percentile};

#[derive(Debug, Default, Serialize)]
pub struct PauseTotals<'a> {
    pub pauses: Option<usize>,
    pub pause_total_ms: Option<Nanos>,
    pub pause_p50_ms: Option<Nanos>,
    pub pause_p90_ms: Option<Nanos>,
    pub pause_p99_ms: Option<Nanos>,
    pub pause_p999_ms: Option<Nanos>,
    pub pause_max_ms: Option<Nanos>,
    pub longest_pause: Option<LongestPause<'a>>,
    /// The time that the inputs cover, which shares and rates are of.
    pub covered_ms: Option<Nanos>,
    pub paused_share: Option<f64>,
    /// For a few lengths of time, the stretch of that length with the most pausing.
    pub worst_stretches: Vec<Stretch>,
    pub full_collections: Option<usize>,
    pub failures: Option<Failures>,
    /// Of the whole process, during the pauses.
    pub cpu_user_ms: Option<Nanos>,
    pub cpu_system_ms: Option<Nanos>,
}

#[derive(Debug, Serialize)]
pub struct LongestPause<'a> {
    pub at_ms: Option<Uptime>,
    pub kind: &'a str,
    pub cause: Option<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct Stretch {
    pub length_ms: Nanos,
    pub start_ms: Uptime,
    pub paused_share: f64,
}

/// Collections that did not go as the collector had planned.
#[derive(Debug, Default, Serialize)]
pub struct Failures {
    /// Unknown where the log's tags leave them out, and so is `promotion`.
    pub evacuation: Option<usize>,
    pub promotion: Option<usize>,
    pub concurrent_mode: Option<usize>,
    pub degenerated: usize,
}

/// The durations of one group of events.
#[derive(Debug, Serialize)]
pub struct Durations<'a> {
    pub name: Option<Cow<'a, str>>,
    pub count: usize,
    pub total_ms: Nanos,
    pub p50_ms: Option<Nanos>,
    pub p90_ms: Option<Nanos>,
    pub p99_ms: Option<Nanos>,
    pub p999_ms: Option<Nanos>,
    pub max_ms: Option<Nanos>,
}

/// The pauses that are at least as long as the bucket before's limit, and shorter than this one's.
#[derive(Debug, Serialize)]
pub struct Bucket {
    pub under_ms: Nanos,
    pub count: usize,
}

impl<'a> Durations<'a> {
    fn of(name: Option<Cow<'a, str>>, mut times: Vec<Nanos>) -> Durations<'a> {
        times.sort_unstable();
        let [p50_ms, p90_ms, p99_ms, p999_ms, max_ms] = [500, 900, 990, 999, 1000].map(|rank| percentile(&times, rank));
        Durations {
            name,
            count: times.len(),
            total_ms: times.into_iter().sum(),
            p50_ms,
            p90_ms,
            p99_ms,
            p999_ms,
            max_ms,
        }
    }

    /// Takes out the figures that would be of pauses made up from sums. JFR has the longest beside each sum.
    fn forget_guesses(&mut self, scope: &Scope<'_>) {
        if scope.run.gc.pauses_are_sums {
            [self.p50_ms, self.p90_ms, self.p99_ms, self.p999_ms] = [None; 4];
            self.max_ms = self.max_ms.filter(|_| scope.run.has_source(SourceKind::Jfr));
        }
    }

    /// A row for each key, the most costly first.
    pub(super) fn by<K: std::hash::Hash + Eq + Copy>(
        events: impl Iterator<Item = (K, Nanos)>,
        name: impl Fn(K) -> Option<Cow<'a, str>>,
    ) -> Vec<Durations<'a>> {
        let row = |(key, events): (K, Vec<(K, Nanos)>)| {
            Durations::of(name(key), events.into_iter().map(|event| event.1).collect())
        };
        let mut rows: Vec<_> = group(events, |event| event.0).into_iter().map(row).collect();
        rows.sort_by(|a, b| (Reverse(a.total_ms), &a.name).cmp(&(Reverse(b.total_ms), &b.name)));
        rows
    }
}

pub(super) fn totals<'a>(events: &Events<'a>) -> PauseTotals<'a> {
    let (scope, pauses, covered_ms) = (&events.scope, &events.pauses, events.covered_time());
    if scope.run.gc.pauses.known().is_none() {
        return PauseTotals { covered_ms, ..PauseTotals::default() };
    }
    let mut all = Durations::of(None, pauses.iter().map(|pause| pause.duration).collect());
    all.forget_guesses(scope);
    // JFR does not say of how many pauses its sums are, and the counters do.
    let is_counted = !scope.run.gc.pauses_are_sums || !scope.run.has_source(SourceKind::Jfr);
    let longest = pauses.iter().find(|pause| Some(pause.duration) == all.max_ms);
    let cpu = || pauses.iter().filter_map(|pause| pause.cpu);
    let lengths = [100, 1000, 10_000, 60_000].map(Nanos::from_millis);
    // A stretch near the length of the whole says nothing new. Of those that fit, the longest three are enough.
    let fitting: Vec<Nanos> = lengths.into_iter().filter(|&length| covered_ms >= Some(length + length)).collect();
    PauseTotals {
        pauses: is_counted.then_some(all.count),
        pause_total_ms: Some(all.total_ms),
        pause_p50_ms: all.p50_ms,
        pause_p90_ms: all.p90_ms,
        pause_p99_ms: all.p99_ms,
        pause_p999_ms: all.p999_ms,
        pause_max_ms: all.max_ms,
        longest_pause: longest.map(|pause| LongestPause {
            at_ms: pause.start,
            kind: scope.names.text(pause.name),
            cause: scope.text(pause.cause),
        }),
        covered_ms,
        paused_share: covered_ms.map(|covered| (paused_within_window(events).seconds() / covered.seconds()).min(1.)),
        worst_stretches: fitting[fitting.len().saturating_sub(3)..]
            .iter()
            .filter_map(|&length| worst_stretch(pauses, length))
            .collect(),
        full_collections: Some(pauses.iter().filter(|pause| pause.kind == PauseKind::Full).count()),
        failures: Some(failures(events)),
        cpu_user_ms: cpu().map(|cpu| cpu.user).reduce(|a, b| a + b),
        cpu_system_ms: cpu().map(|cpu| cpu.system).reduce(|a, b| a + b),
    }
}

/// A pause that straddles an end of the window counts with the part that lies inside.
fn paused_within_window(events: &Events<'_>) -> Nanos {
    let window = events.scope.window;
    let inside = |pause: &Pause| {
        let (start, end) = (pause.start?, pause.end()?);
        Some(
            (window.until.map_or(end, |until| until.min(end)) - window.since.map_or(start, |since| since.max(start)))
                .max(Nanos::ZERO),
        )
    };
    events.scope.run.gc.pauses.iter().filter_map(inside).sum()
}

fn failures(events: &Events<'_>) -> Failures {
    use jitlens_model::Collector::{Cms, Parallel, Serial};
    let count =
        |failure| events.pauses.iter().filter(|pause| pause.failure.is_some_and(|its| its.includes(failure))).count();
    let by_jfr = !events.scope.run.gc.by_log && events.scope.run.has_source(SourceKind::Jfr);
    // The collectors with generations tell of these only together with the generations' sizes, and CMS tells of a
    // concurrent mode failure only on JDK 8 or at debug level.
    let hidden = matches!(events.collector(), Some(Serial | Parallel | Cms) | None)
        && events.pauses.iter().all(|pause| pause.pools.is_empty() || !events.scope.run.gc.by_log)
        && !by_jfr;
    let is_unified_cms = !by_jfr && events.collector() == Some(Cms) && events.scope.run.jvm.major() != Some(8);
    let unless_hidden =
        |count: usize, hidden: bool| (count > 0 || !hidden || events.pauses.is_empty()).then_some(count);
    Failures {
        evacuation: unless_hidden(count(GcFailure::Evacuation), !by_jfr && !events.scope.run.gc.by_log),
        promotion: unless_hidden(count(GcFailure::Promotion), hidden),
        concurrent_mode: unless_hidden(
            count(GcFailure::ConcurrentMode),
            is_unified_cms || hidden && events.collector() == Some(Cms),
        ),
        degenerated: events.pauses.iter().filter(|pause| pause.kind == PauseKind::Degenerated).count(),
    }
}

/// Some worst stretch begins with a pause, so only those are tried.
fn worst_stretch(pauses: &[&Pause], length: Nanos) -> Option<Stretch> {
    let (mut worst, mut next, mut whole) = (None::<(Nanos, Uptime)>, 0, Nanos::ZERO);
    for (index, first) in pauses.iter().enumerate() {
        let (start, end) = (first.start?, first.start? + length);
        next = next.max(index);
        while let Some(pause) = pauses.get(next).filter(|pause| pause.end() <= Some(end)) {
            (whole, next) = (whole + pause.duration, next + 1);
        }
        let part =
            pauses.get(next).and_then(|pause| pause.start).map_or(Nanos::ZERO, |cut| (end - cut).max(Nanos::ZERO));
        if worst.is_none_or(|(most, _)| whole + part > most) {
            worst = Some((whole + part, start));
        }
        if next > index {
            whole = whole - first.duration;
        }
    }
    worst.map(|(paused, start_ms)| Stretch {
        length_ms: length,
        start_ms,
        paused_share: (paused.seconds() / length.seconds()).min(1.),
    })
}

/// A row for each kind or each cause.
pub(super) fn by<'a>(events: &Events<'a>, key: impl Fn(&Pause) -> Option<Symbol>) -> Vec<Durations<'a>> {
    let pauses = events.pauses.iter().map(|pause| (key(pause), pause.duration));
    let mut rows = Durations::by(pauses, |name| events.scope.text(name).map(Cow::from));
    rows.iter_mut().for_each(|row| row.forget_guesses(&events.scope));
    rows
}

pub(super) fn phases<'a>(events: &Events<'a>) -> Vec<Durations<'a>> {
    let phases = events
        .pauses
        .iter()
        .flat_map(|pause| pause.phases.iter().map(|&(name, time)| ((pause.kind == PauseKind::Full, name), time)));
    Durations::by(phases, |(full, name)| {
        let name = events.scope.names.text(name);
        Some(if full { format!("Full: {name}").into() } else { name.into() })
    })
}

/// Limits go 1, 2, 5, 10; where that would take many rows, 1, 10, 100.
pub(super) fn histogram(events: &Events<'_>) -> Vec<Bucket> {
    const MOST_BUCKETS: usize = 12;
    let buckets = |steps: &[i64]| {
        let limits = (3..=17).flat_map(|power| steps.iter().map(move |step| Nanos(step * 10i64.pow(power))));
        let mut buckets: Vec<Bucket> = limits.map(|under_ms| Bucket { under_ms, count: 0 }).collect();
        for pause in &events.pauses {
            let bucket = buckets.partition_point(|bucket| bucket.under_ms <= pause.duration).min(buckets.len() - 1);
            buckets[bucket].count += 1;
        }
        buckets.truncate(buckets.iter().rposition(|bucket| bucket.count > 0).map_or(0, |last| last + 1));
        buckets.into_iter().skip_while(|bucket| bucket.count == 0).collect::<Vec<_>>()
    };
    Some(buckets(&[1, 2, 5])).filter(|fine| fine.len() <= MOST_BUCKETS).unwrap_or_else(|| buckets(&[1]))
}

#[cfg(test)]
mod tests {
    use jitlens_model::Names;

    use super::*;

    fn worst(spans: &[(i64, i64)], length: i64) -> (f64, f64) {
        let name = Names::default().intern("Young");
        let pause = |&(start, time): &(i64, i64)| {
            Pause::new(PauseKind::Young, name, Some(Uptime(Nanos::from_millis(start))), Nanos::from_millis(time))
        };
        let pauses: Vec<Pause> = spans.iter().map(pause).collect();
        let stretch = worst_stretch(&pauses.iter().collect::<Vec<_>>(), Nanos::from_millis(length)).unwrap();
        (stretch.start_ms.0.millis(), (stretch.paused_share * 1000.).round() / 1000.)
    }

    #[test]
    fn the_worst_stretch_counts_the_part_of_a_pause_that_it_cuts() {
        assert_eq!(worst(&[(0, 30), (500, 20), (530, 20), (590, 35), (900, 5)], 100), (530., 0.55));
        assert_eq!(worst(&[(0, 10), (200, 250), (460, 5)], 100), (200., 1.));
    }
}
