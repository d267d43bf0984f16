//! What was going on at one moment, ranked by how much of it each thing accounts for.

mod causes;

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use jitlens_model::{Nanos, SourceKind, Uptime};
use serde::Serialize;

pub use causes::{Cause, Reach};

use crate::evidence::Evidence;
use crate::statistics::keep_top;
use crate::units::{duration, uptime};
use crate::{Answer, Moment, Scope, gc, timestamp};

#[derive(Clone, Copy)]
pub struct Query {
    /// Without one, the worst stops are explained.
    pub at: Option<Moment>,
    /// On each side of the moment.
    pub within: Nanos,
    pub top: usize,
}

#[derive(Debug, Serialize)]
pub struct Explanation<'a> {
    pub moments: Vec<Incident>,
    pub sources: Vec<Coverage<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Incident {
    pub at_ms: Uptime,
    /// With the date and the time zone.
    pub clock: Option<String>,
    pub from_ms: Uptime,
    pub to_ms: Uptime,
    pub causes: Vec<Cause>,
    /// The part of that stretch in which all threads stood still.
    pub stopped_ms: Option<Nanos>,
    /// The part in which no stop, stall or wait is known.
    pub unexplained_ms: Nanos,
    /// What no source records for this moment.
    pub unknown: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Coverage<'a> {
    pub name: &'a str,
    pub kind: SourceKind,
    pub from_ms: Option<Uptime>,
    pub to_ms: Option<Uptime>,
}

const WORST_STOPS: usize = 3;

/// With its date and time zone.
fn clock(scope: &Scope<'_>, at: Uptime) -> Option<String> {
    let (zone, instant) = (TimeZone::system(), timestamp(scope.run.jvm.started? + at.0)?);
    let (local, offset) = (zone.to_datetime(instant), zone.to_offset(instant));
    Some(format!(
        "{} {:.3} {}",
        local.date(),
        local.time(),
        zone.iana_name().map_or_else(|| format!("UTC{offset}"), str::to_owned)
    ))
}

/// The error says what the run covers instead.
pub fn explain<'a>(scope: &Scope<'a>, query: Query) -> Result<Answer<'a, Explanation<'a>>, String> {
    let (run, evidence, mut notes) = (scope.run, Evidence::of(scope), Vec::new());
    let (first, last) = run.span().ok_or_else(|| format!("{} has no time stamps", scope.label()))?;
    let stretches = match query.at {
        Some(moment) => {
            let at = moment
                .in_run(run)
                .ok_or_else(|| format!("{} has no wall clock, so give an uptime such as 93.5s", scope.label()))?;
            let assumed = clock(scope, at).filter(|_| matches!(moment, Moment::Local(_) | Moment::TimeOfDay(_)));
            if !run.sources.iter().filter_map(|source| source.span).any(|(from, to)| from <= at && at <= to) {
                let span = clock(scope, first)
                    .zip(clock(scope, last))
                    .map(|(from, to)| format!(" ({from} to {to})"))
                    .unwrap_or_default();
                let (asked, gap) = (assumed.unwrap_or(uptime(at)), gap_around(scope, at).unwrap_or_default());
                return Err(format!(
                    "{asked} is outside {}, which covers {} to {}{span}{gap}",
                    scope.label(),
                    uptime(first),
                    uptime(last)
                ));
            }
            notes.extend(assumed.map(|clock| {
                format!("The time was taken as {clock}. For another, set TZ, or write it as 2027-01-02T14:05:30+01:00.")
            }));
            vec![(at, (at - query.within).max(first), (at + query.within).min(last))]
        }
        None => worst_stops(scope).into_iter().map(|(start, time)| (start, start, start + time)).collect(),
    };
    if stretches.is_empty() {
        notes.push(format!(
            "The inputs have no stop of the application. Name a moment with --at, or record stops with {}.",
            gc::flags_for(scope)
        ));
    }
    let source = |source: &'a jitlens_model::Source| Coverage {
        name: &source.name,
        kind: source.kind,
        from_ms: source.span.map(|span| span.0),
        to_ms: source.span.map(|span| span.1),
    };
    let mut sources: Vec<_> = run.sources.iter().filter(|source| source.span.is_some()).map(source).collect();
    sources.sort_by_key(|source| (source.kind, source.from_ms));
    let moments = stretches.into_iter().map(|stretch| incident(&evidence, stretch, query.top)).collect();
    Ok(scope.answer(Explanation { moments, sources }, notes))
}

fn gap_around(scope: &Scope<'_>, at: Uptime) -> Option<String> {
    let spans = || scope.run.sources.iter().filter_map(|source| source.span);
    let (from, to) = (
        spans().map(|span| span.1).filter(|&end| end < at).max()?,
        spans().map(|span| span.0).filter(|&start| start > at).min()?,
    );
    Some(format!(", except for {} to {}", uptime(from), uptime(to)))
}

fn worst_stops(scope: &Scope<'_>) -> Vec<(Uptime, Nanos)> {
    let tables = &scope.run.gc;
    let stops = tables.safepoints.iter().map(|stop| (stop.start, stop.duration));
    let others = tables
        .pauses
        .iter()
        .map(|pause| (pause.start, pause.duration))
        .chain(tables.stalls.iter().map(|stall| (stall.start, stall.duration)));
    let mut all: Vec<_> = stops
        .chain(others)
        .filter(|(start, _)| scope.window.contains(*start))
        .filter_map(|(start, time)| Some((start?, time)))
        .collect();
    keep_top(&mut all, 100, |a, b| (Reverse(a.1), a.0).cmp(&(Reverse(b.1), b.0)));
    let mut worst = Vec::<(Uptime, Nanos)>::new();
    for (start, time) in all {
        if worst.len() < WORST_STOPS && !worst.iter().any(|&(other, its)| start <= other + its && other <= start + time)
        {
            worst.push((start, time));
        }
    }
    worst
}

/// The time within the stretch that some of the causes cover.
fn covered<'c>(causes: impl Iterator<Item = &'c Cause>, (from, to): (Uptime, Uptime)) -> Nanos {
    let mut spans: Vec<_> = causes
        .filter(|cause| cause.is_exact)
        .map(|cause| (cause.start_ms, (cause.start_ms + cause.time_ms).min(to)))
        .collect();
    spans.sort_unstable();
    spans
        .into_iter()
        .fold((Nanos::ZERO, from), |(sum, reached), (start, end)| {
            (sum + (end - start.max(reached)).max(Nanos::ZERO), reached.max(end))
        })
        .0
}

fn incident(evidence: &Evidence<'_>, (at, from, to): (Uptime, Uptime, Uptime), top: usize) -> Incident {
    let (scope, run, all) = (&evidence.scope, evidence.scope.run, causes::within(evidence, (from, to)));
    // Throttling has no exact time, and is taken to lie outside the rest.
    let throttled: Nanos = all.iter().filter(|cause| !cause.is_exact).map(|cause| cause.overlap_ms).sum();
    let known = |is_it: fn(&&Cause) -> bool| (covered(all.iter().filter(is_it), (from, to)) + throttled).min(to - from);
    let (stopped_ms, unexplained_ms) =
        (known(|cause| cause.reach == Reach::AllThreads), to - from - known(|cause| cause.reach != Reach::Background));
    let covers = |kinds: &[SourceKind]| {
        run.sources.iter().any(|source| {
            kinds.contains(&source.kind) && source.span.is_some_and(|(first, last)| first <= at && at <= last)
        })
    };
    let has_gc = scope.covers_gc((at, at));
    let below = |threshold: Option<Nanos>, what| {
        threshold.filter(|time| time.0 > 0).map(|time| format!("{what} under {}", duration(time)))
    };
    let unknown = [
        (!has_gc || run.gc.pauses.known().is_none()).then(|| {
            match run.gc.covered.iter().find(|&&(start, _)| start > at) {
                Some(&(start, _)) => format!("pauses (the inputs have them from {})", uptime(start)),
                None => format!("pauses ({})", gc::flags_for(scope)),
            }
        }),
        if run.gc.safepoints.known().is_some() {
            below(run.gc.safepoint_threshold, "safepoints")
        } else {
            Some("safepoints (-Xlog:safepoint)".to_owned())
        },
        (run.traps.known().is_none()).then(|| "traps (the compile log, or JFR from JDK 14)".to_owned()),
        if covers(&[SourceKind::Jfr]) && run.wait_threshold.is_some() {
            below(run.wait_threshold, "waits")
        } else {
            Some("waits for locks and I/O (JFR)".to_owned())
        },
        (!crate::findings::Needs::Cgroup.are_met(evidence))
            .then(|| "CPU throttling (`jitlens run`, or JFR in a container)".to_owned()),
    ];
    let causes = causes::ranked(all, top);
    Incident {
        at_ms: at,
        clock: clock(scope, at),
        from_ms: from,
        to_ms: to,
        causes,
        stopped_ms: has_gc.then_some(stopped_ms),
        unexplained_ms,
        unknown: unknown.into_iter().flatten().collect(),
    }
}
