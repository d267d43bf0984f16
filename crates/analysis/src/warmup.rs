//! How long the JIT took to settle, and what held it up.

use jitlens_model::{Compilation, Compiler, GivenUp, MethodName, Nanos, Outcome, Topic, Uptime};
use serde::Serialize;

use crate::axis::Axis;
use crate::cpu::{NO_SAMPLES, Profile, Shares};
use crate::levels;
pub use crate::levels::Throttled;
use crate::statistics::{percentile, sum_known};
use crate::{Answer, COMPILE_LOG_FLAGS, Scope};

const TICK: Nanos = Nanos::from_millis(100);
/// Over five hours. A longer run gets longer ticks.
const MOST_TICKS: usize = 200_000;
const CHART_COLUMNS: usize = 72;
/// Compilers that take less of one thread than this have settled.
const CALM: f64 = 0.05;

#[derive(Debug, Serialize)]
pub struct Warmup<'a> {
    /// When 95% of all compile time had been spent, if the compilers were calm in the last tenth of the inputs.
    pub settled_ms: Option<Uptime>,
    pub still_compiling: Option<bool>,
    pub compile_time_ms: Option<Nanos>,
    pub processors: Option<u32>,
    /// In processors' worth of time.
    pub cpu_quota: Option<f64>,
    pub throttled: Option<Throttled>,
    /// Since the JVM started.
    pub classes_loaded: Option<u64>,
    pub queues: Option<Vec<Queue>>,
    /// Queued or being compiled at the end, the longest waiting first.
    pub pending: Option<usize>,
    pub pending_methods: Vec<Pending<'a>>,
    pub tick_ms: Option<Nanos>,
    pub ticks: Vec<Tick>,
    /// The same in as many steps as a terminal has room for.
    #[serde(skip)]
    pub chart: Vec<Tick>,
}

#[derive(Debug, Serialize)]
pub struct Queue {
    pub compiler: &'static str,
    pub tasks: usize,
    pub longest_queue: usize,
    pub wait_p50_ms: Option<Nanos>,
    pub wait_p90_ms: Option<Nanos>,
    pub wait_p99_ms: Option<Nanos>,
    pub wait_max_ms: Option<Nanos>,
    /// Dropped from the queue, since their methods had gone cold.
    pub stale: usize,
}

#[derive(Debug, Serialize)]
pub struct Pending<'a> {
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub tier: Option<u8>,
    pub begun: bool,
    pub waited_ms: Option<Nanos>,
}

#[derive(Debug, Default, Serialize)]
pub struct Tick {
    pub at_ms: Uptime,
    /// Of one thread, so several make it more than 100.
    pub compilers_busy_percent: Option<f64>,
    /// Tasks waiting, on average.
    pub c1_queue: Option<f64>,
    pub c2_queue: Option<f64>,
    pub paused_percent: Option<f64>,
    /// Of the scheduler's periods.
    pub throttled_percent: Option<f64>,
    pub classes_loaded_per_s: Option<f64>,
    pub samples: Option<usize>,
    pub cpu: Shares,
}

fn is_top(row: &Compilation) -> bool {
    row.tier == Some(4)
}

/// From being queued until a compiler took it, or the inputs end.
fn waiting(row: &Compilation, end: Uptime) -> Option<(Uptime, Uptime)> {
    Some((row.queued?, row.start.or(row.installed()).unwrap_or(end)))
}

pub fn warmup<'a>(scope: &Scope<'a>, top: usize) -> Answer<'a, Warmup<'a>> {
    let (run, profile, span) = (scope.run, Profile::of(scope), scope.span());
    let mut notes = scope.jit_notes(None);
    notes.extend(profile.as_ref().map_or(vec![NO_SAMPLES.to_owned()], Profile::notes));
    let has_queue = run.knows(Topic::Queue) && span.is_some();
    if !has_queue && run.compilations.known().is_some() {
        notes.push(format!("The inputs do not say how long tasks waited. Record that with {COMPILE_LOG_FLAGS}."));
    }
    let knows_end = has_queue && scope.given_up(GivenUp::Tasks).is_none();
    let end = span.map(|(_, end)| end).unwrap_or_default();
    let is_pending =
        |row: &&Compilation| row.queued <= Some(end) && (row.outcome <= Outcome::Unfinished || row.end() > Some(end));
    let pending: Vec<&Compilation> = run.compilations.iter().filter(|row| knows_end && is_pending(row)).collect();
    let mut pending_methods: Vec<Pending<'a>> = pending
        .iter()
        .map(|row| {
            let (method, begun) = (scope.names.method(row.method), row.start.is_some_and(|start| start <= end));
            Pending {
                method,
                signature: method.descriptor,
                tier: row.tier,
                begun,
                waited_ms: row.queued.map(|queued| end - queued),
            }
        })
        .collect();
    pending_methods.sort_by_key(|row| std::cmp::Reverse(row.waited_ms));
    pending_methods.truncate(top);

    let fine = span.map(|span| Axis::over(span, TICK, MOST_TICKS));
    let (settled_ms, still_compiling) = settling(scope).unzip();
    let view = Warmup {
        settled_ms: settled_ms.flatten(),
        still_compiling,
        compile_time_ms: sum_known(scope.compilations().filter(|row| row.is_attempt()).map(|row| row.duration))
            .filter(|_| scope.knows_compilations()),
        processors: run.jvm.machine.processors,
        cpu_quota: run.jvm.machine.cpu_quota,
        throttled: span.and_then(|span| levels::throttled(run, span)),
        classes_loaded: run
            .class_counts
            .iter()
            .rfind(|count| scope.window.contains(Some(count.at)))
            .map(|count| count.loaded),
        queues: has_queue.then(|| [false, true].into_iter().filter_map(|top| queue(scope, top, end)).collect()),
        pending: knows_end.then_some(pending.len()),
        pending_methods,
        tick_ms: fine.map(|axis| axis.step),
        ticks: fine.map(|axis| ticks(scope, axis, end, profile.as_ref())).unwrap_or_default(),
        chart: span
            .map(|span| ticks(scope, Axis::over(span, Nanos::from_millis(10), CHART_COLUMNS), end, profile.as_ref()))
            .unwrap_or_default(),
    };
    scope.answer(view, notes)
}

/// A few slow compilations that passed a threshold do not show how busy the compilers were.
fn has_times(scope: &Scope<'_>) -> bool {
    let run = scope.run;
    (run.knows(Topic::Ends) || run.jit_gaps.is_empty()) && run.compilations.iter().any(|row| row.end().is_some())
}

fn working<'a>(scope: &Scope<'a>, end: Uptime) -> impl Iterator<Item = (Uptime, Uptime)> + use<'a> {
    let until = move |row: &Compilation| {
        row.end().or((row.outcome == Outcome::Unfinished && row.thread.is_some()).then_some(end))
    };
    scope.run.compilations.iter().filter_map(move |row| Some((row.start?, until(row)?.min(end))))
}

/// When compilation settled, and whether it was still going on at the end.
pub(crate) fn settling(scope: &Scope<'_>) -> Option<(Option<Uptime>, bool)> {
    let span =
        scope.span().filter(|span| has_times(scope) && scope.given_up(GivenUp::Tasks).is_none_or(|at| span.1 <= at))?;
    let axis = Axis::over(span, Nanos::from_millis(1), 1000);
    let busy = axis.fill(working(scope, span.1));
    let (total, last_tenth) = (busy.iter().copied().sum::<Nanos>(), &busy[busy.len() - busy.len().div_ceil(10)..]);
    let is_busy =
        last_tenth.iter().copied().sum::<Nanos>().seconds() > CALM * axis.step.seconds() * last_tenth.len() as f64;
    let spent = busy.iter().scan(Nanos::ZERO, |sum, &time| {
        *sum += time;
        Some(*sum)
    });
    let step = spent.take_while(|spent| spent.seconds() < 0.95 * total.seconds()).count();
    Some(((!is_busy).then(|| axis.start(step + usize::from(total.0 > 0))), is_busy))
}

pub(crate) fn queue(scope: &Scope<'_>, top: bool, end: Uptime) -> Option<Queue> {
    let rows: Vec<&Compilation> = scope
        .compilations()
        .filter(|row| {
            is_top(row) == top && row.queued.is_some_and(|at| scope.given_up(GivenUp::Tasks).is_none_or(|cut| at < cut))
        })
        .collect();
    let mut waits: Vec<Nanos> =
        rows.iter().filter(|row| row.outcome != Outcome::Stale).filter_map(|row| row.queue_wait()).collect();
    waits.sort_unstable();
    let mut changes: Vec<(Uptime, i64)> =
        rows.iter().filter_map(|row| waiting(row, end)).flat_map(|(from, to)| [(from, 1), (to, -1)]).collect();
    changes.sort_unstable();
    let lengths = changes.iter().scan(0, |length, (_, change)| {
        *length += change;
        Some(*length)
    });
    let [wait_p50_ms, wait_p90_ms, wait_p99_ms, wait_max_ms] =
        [500, 900, 990, 1000].map(|rank| percentile(&waits, rank));
    Some(Queue {
        compiler: rows
            .iter()
            .find_map(|row| row.compiler)
            .unwrap_or(if top { Compiler::C2 } else { Compiler::C1 })
            .name(),
        tasks: rows.len(),
        longest_queue: lengths.max()?.max(0) as usize,
        wait_p50_ms,
        wait_p90_ms,
        wait_p99_ms,
        wait_max_ms,
        stale: rows.iter().filter(|row| row.outcome == Outcome::Stale).count(),
    })
}

pub(crate) fn ticks(scope: &Scope<'_>, axis: Axis, end: Uptime, profile: Option<&Profile>) -> Vec<Tick> {
    let run = scope.run;
    let busy = has_times(scope).then(|| axis.fill(working(scope, end)));
    let queues = [false, true].map(|top| {
        run.knows(Topic::Queue).then(|| {
            axis.fill(run.compilations.iter().filter(|row| is_top(row) == top).filter_map(|row| waiting(row, end)))
        })
    });
    let paused =
        run.gc.pauses.known().map(|pauses| axis.fill(pauses.iter().filter_map(|pause| pause.start.zip(pause.end()))));
    let tick = |step: usize| {
        let (from, to) = (axis.start(step), axis.start(step + 1));
        let mean =
            |filled: &Option<Vec<Nanos>>| Some(filled.as_ref()?[step].seconds() / (to.min(end) - from).seconds());
        // JFR reports each queue's length once a second.
        let reported = |top: bool| {
            let earlier = &run.queue_levels[..run.queue_levels.partition_point(|level| level.at < to)];
            earlier
                .iter()
                .rev()
                .take(4)
                .find(|level| (level.compiler != Compiler::C1) == top)
                .map(|level| level.waiting.into())
        };
        let samples = profile.map(|profile| (profile, profile.between(from, to)));
        let has_tasks = scope.given_up(GivenUp::Tasks).is_none_or(|at| to <= at)
            && run.jit_covered.is_none_or(|(first, last)| first < to && from < last);
        Tick {
            at_ms: from,
            compilers_busy_percent: mean(&busy).filter(|_| has_tasks).map(|share| share * 100.),
            c1_queue: mean(&queues[0]).filter(|_| has_tasks).or_else(|| reported(false)),
            c2_queue: mean(&queues[1]).filter(|_| has_tasks).or_else(|| reported(true)),
            paused_percent: mean(&paused).filter(|_| scope.covers_gc((from, to))).map(|share| (share * 100.).min(100.)),
            throttled_percent: levels::throttled(run, (from, to)).map(|throttled| throttled.share * 100.),
            classes_loaded_per_s: levels::classes_loaded(run, (from, to)).map(|classes| classes / axis.step.seconds()),
            samples: samples.map(|(_, samples)| samples.len()),
            cpu: samples.map(|(profile, samples)| profile.shares(samples)).unwrap_or_default(),
        }
    };
    (0..axis.steps).map(tick).collect()
}
