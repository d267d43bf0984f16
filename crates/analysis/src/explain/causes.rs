//! The things that overlap a stretch of time.

use jitlens_model::{Nanos, Pause, Safepoint, StallKind, Trap, Uptime, Wait, WaitKind};
use serde::Serialize;

use crate::deopts::{Comebacks, fatal_traps};
use crate::evidence::Evidence;
use crate::levels;
use crate::statistics::group;
use crate::units::{counted, duration, percent, short};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    AllThreads,
    OneThread,
    /// It slows the program without stopping a thread.
    #[default]
    Background,
}

#[derive(Debug, Default, Serialize)]
pub struct Cause {
    pub kind: &'static str,
    pub reach: Reach,
    pub what: String,
    pub thread: Option<String>,
    /// Of the longest, where there are several alike.
    pub start_ms: Uptime,
    pub time_ms: Nanos,
    pub count: usize,
    /// With the stretch, of them all.
    pub overlap_ms: Nanos,
    /// It lasted from `start_ms` for `time_ms`. Otherwise that is only about when.
    #[serde(skip)]
    pub(super) is_exact: bool,
}

type Span = (Uptime, Uptime);

fn cause(
    kind: &'static str,
    reach: Reach,
    start: Option<Uptime>,
    time: Nanos,
    (from, to): Span,
    what: impl FnOnce() -> String,
) -> Option<Cause> {
    let overlap_ms = Some((start? + time).min(to) - start?.max(from)).filter(|overlap| overlap.0 > 0)?;
    Some(Cause {
        kind,
        reach,
        what: what(),
        thread: None,
        start_ms: start?,
        time_ms: time,
        count: 1,
        overlap_ms,
        is_exact: true,
    })
}

pub fn within(evidence: &Evidence<'_>, span: Span) -> Vec<Cause> {
    let (scope, run, tables) = (&evidence.scope, evidence.scope.run, &evidence.scope.run.gc);
    let pause = |pause: &Pause| {
        let why = || scope.text(pause.cause).map(|cause| format!(" ({cause})")).unwrap_or_default();
        cause("pause", Reach::AllThreads, pause.start, pause.duration, span, || {
            format!("GC pause: {}{}", scope.names.text(pause.name), why())
        })
    };
    let mut causes: Vec<Cause> = tables.pauses.iter().filter_map(pause).collect();
    let stops = tables.safepoints.iter().flat_map(|stop| of_safepoint(evidence, stop, span, &causes)).flatten();
    causes.extend(stops.collect::<Vec<_>>());
    causes.extend(tables.stalls.iter().filter(|stall| stall.kind != StallKind::OutOfMemory).filter_map(|stall| {
        let what = if stall.kind == StallKind::Allocation {
            "waited for ZGC to free memory"
        } else {
            "waited for ZGC to move an object"
        };
        Some(Cause {
            thread: scope.text(stall.thread).map(str::to_owned),
            ..cause("stall", Reach::OneThread, stall.start, stall.duration, span, || what.to_owned())?
        })
    }));
    causes.extend(run.waits.iter().filter_map(|wait| of_wait(evidence, wait, span)));
    causes.extend(tables.cycles.iter().filter_map(|cycle| {
        cause("cycle", Reach::Background, cycle.start, cycle.duration?, span, || {
            format!("the collector ran beside the application: {}", cycle.kind.name())
        })
    }));
    causes.extend(run.compilations.iter().filter_map(|row| {
        cause("compilation", Reach::Background, row.start, row.duration?, span, || {
            format!("{} was compiling", row.compiler.map_or("the JIT", |compiler| compiler.name()))
        })
    }));
    causes.extend(of_traps(evidence, span));
    causes.extend(levels::throttled(run, span).filter(|throttled| throttled.time_ms.0 > 0).map(|throttled| {
        let readings = run.throttling.partition_point(|level| level.at <= span.0).clamp(1, run.throttling.len() - 1);
        let apart = duration(run.throttling[readings].at - run.throttling[readings - 1].at);
        let time = throttled.time_ms.min(Nanos(((span.1 - span.0).0 as f64 * throttled.share) as i64));
        let what = format!(
            "the CPU quota ran out in {} of the scheduler's periods, by readings {apart} apart",
            percent(throttled.share)
        );
        Cause {
            kind: "throttling",
            reach: Reach::AllThreads,
            what,
            start_ms: span.0,
            time_ms: time,
            count: 1,
            overlap_ms: time,
            ..Cause::default()
        }
    }));
    causes
}

/// The wait for the last thread, and the operation unless a pause stands for it.
fn of_safepoint(evidence: &Evidence<'_>, stop: &Safepoint, span: Span, pauses: &[Cause]) -> [Option<Cause>; 2] {
    let (scope, reaching) = (&evidence.scope, stop.reaching.unwrap_or_default());
    let operation = scope.text(stop.operation).unwrap_or("an operation that the log does not name");
    let waiting = cause("time_to_safepoint", Reach::AllThreads, stop.start, reaching, span, || {
        let laggard = evidence.laggard(stop).filter(|_| reaching.millis() >= 10.).map(|(method, during)| {
            let line = scope.source(method, 0).map(|source| format!(" ({source})")).unwrap_or_default();
            format!(
                "; {} {}{line}",
                if during { "it was running" } else { "just before, the busiest method was" },
                short(scope.names.method(method))
            )
        });
        format!("threads waited for the last one to reach the safepoint for {operation}{}", laggard.unwrap_or_default())
    });
    let working = cause(
        "safepoint",
        Reach::AllThreads,
        stop.start.map(|start| start + reaching),
        stop.duration - reaching,
        span,
        || format!("safepoint: {operation}"),
    );
    // The rest of a collection's safepoint is mostly its logging, which a slow disk can make long.
    let working = working.and_then(|whole| {
        let first =
            pauses.partition_point(|pause| pause.start_ms + pause.time_ms <= whole.start_ms - Nanos::from_millis(1));
        let inside =
            pauses[first..].iter().take_while(|pause| stop.for_gc && pause.start_ms < whole.start_ms + whole.time_ms);
        let paused: Nanos = inside.map(|pause| pause.overlap_ms).sum();
        let what = if paused.0 > 0 { format!("{}, outside its pause", whole.what) } else { whole.what.clone() };
        Some(Cause { overlap_ms: Some(whole.overlap_ms - paused).filter(|rest| rest.0 > 0)?, what, ..whole })
    });
    [waiting, working]
}

fn of_wait(evidence: &Evidence<'_>, wait: &Wait, span: Span) -> Option<Cause> {
    let (scope, class) = (&evidence.scope, evidence.scope.text(wait.class));
    // A thread that is parked on anything but a lock or a result is a pool's, waiting for work.
    let is_blocked = |class: &str| {
        ["Lock$", "StampedLock", "Semaphore", "Future", "CountDownLatch"].iter().any(|part| class.contains(part))
    };
    let (kind, what) = match wait.kind {
        WaitKind::Monitor => ("lock", format!("waited for the monitor of a {}", class.unwrap_or("?"))),
        WaitKind::Park => ("park", format!("was parked on a {}", class.filter(|class| is_blocked(class))?)),
        WaitKind::Socket => ("io", "waited for a socket".to_owned()),
        WaitKind::File => ("io", "waited for a file".to_owned()),
    };
    let place = || wait.method.map(|method| format!(" in {}", short(scope.names.method(method)))).unwrap_or_default();
    // One that began long before and ended long after is no part of a spike.
    let is_idle = wait.start < span.0
        && wait.start + wait.duration > span.1
        && wait.duration.0 / 10 > (span.1 - span.0).0.max(1_000_000_000);
    let found = cause(
        kind,
        if is_idle { Reach::Background } else { Reach::OneThread },
        Some(wait.start),
        wait.duration,
        span,
        || what + &place(),
    )?;
    Some(Cause { thread: scope.text(wait.thread).map(str::to_owned), ..found })
}

/// By method, with the time for which the code that they discarded was gone.
fn of_traps(evidence: &Evidence<'_>, span: Span) -> Vec<Cause> {
    let scope = &evidence.scope;
    let traps = scope
        .run
        .traps
        .iter()
        .filter(|trap| Some(span.0) <= trap.at && trap.at <= Some(span.1) && !trap.frames.is_empty());
    let (fatal, comebacks) = (fatal_traps(scope), Comebacks::of(scope));
    let of_method = |traps: Vec<&Trap>| {
        let (first, discarding) = (traps[0], traps.iter().filter(|&&trap| fatal.has(trap)));
        let away = discarding
            .filter_map(|trap| {
                comebacks.cost([(scope.run.compilation(trap.compilation)?, trap.at)].into_iter()).away_from_top_tier_ms
            })
            .max()
            .unwrap_or_default();
        let back =
            if away.0 > 0 { format!(", and was back at the top tier after {}", duration(away)) } else { String::new() };
        let (method, reason) = (short(scope.names.method(first.frames[0].method)), scope.names.text(first.reason));
        let time = away.max(Nanos(1000));
        Some(Cause {
            count: traps.len(),
            ..cause("trap", Reach::Background, first.at, time, span, || format!("{method} trapped ({reason}){back}"))?
        })
    };
    group(traps, |trap| trap.frames[0].method).into_values().filter_map(of_method).collect()
}

/// Those that are alike become one.
pub fn ranked(causes: Vec<Cause>, top: usize) -> Vec<Cause> {
    let fold = |mut alike: Vec<Cause>| {
        let (count_of_all, by_thread) =
            (alike.iter().map(|cause| cause.count).sum(), group(alike.iter(), |cause| cause.thread.clone()));
        // Many threads that wait at once wait no longer than the longest of them.
        let overlap_ms =
            by_thread.values().map(|own| own.iter().map(|cause| cause.overlap_ms).sum()).max().unwrap_or_default();
        let others = by_thread.into_keys().count() - 1;
        alike.sort_by_key(|cause| (cause.time_ms, cause.start_ms));
        let longest = alike.pop()?;
        let thread = longest
            .thread
            .as_ref()
            .map(|name| if others > 0 { format!("{name} and {}", counted(others, "other")) } else { name.clone() });
        Some(Cause { count: count_of_all, overlap_ms, thread, ..longest })
    };
    let weight = |cause: &Cause| cause.overlap_ms.seconds() * [1., 0.5, 0.02][cause.reach as usize];
    let mut folded: Vec<Cause> = group(causes, |cause| cause.what.clone()).into_values().filter_map(fold).collect();
    folded.sort_by(|a, b| weight(b).total_cmp(&weight(a)).then_with(|| a.what.cmp(&b.what)));
    let least = folded.first().map_or(0., weight) / 200.;
    folded.retain(|cause| weight(cause) >= least || cause.kind == "trap");
    folded.truncate(top);
    folded
}
