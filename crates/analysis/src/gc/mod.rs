//! What the collector cost: pauses, memory, concurrent work, and the stops that were not its doing.

mod concurrent;
mod list;
pub(crate) mod managers;
mod memory;
mod pauses;
mod stops;

use jitlens_model::{Collector, Cycle, Nanos, Pause, SOURCE_SLACK, SourceKind, Uptime};
use serde::Serialize;

pub use concurrent::{Concurrent, Stalls};
pub use list::{Collection, Collections, collections};
pub use managers::{Manager, PoolTotal};
pub use memory::{Heap, HeapPoint, Memory};
pub use pauses::{Bucket, Durations, Failures, LongestPause, PauseTotals, Stretch};
pub use stops::{LongestStop, Safepoints};

use crate::{Answer, Scope};

pub(crate) const GC_LOG_FLAGS: &str = "-Xlog:gc*,safepoint:file=gc.log";
pub(crate) const JDK8_GC_LOG_FLAGS: &str = "-Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCApplicationStoppedTime";

/// The figures that the summary has too.
#[derive(Debug, Serialize)]
pub struct Totals<'a> {
    #[serde(flatten)]
    pub pauses: PauseTotals<'a>,
    #[serde(flatten)]
    pub memory: Memory,
    pub concurrent: Option<Concurrent<'a>>,
    pub stalls: Option<Stalls<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Details<'a> {
    #[serde(flatten)]
    pub totals: Totals<'a>,
    pub by_kind: Vec<Durations<'a>>,
    pub by_cause: Vec<Durations<'a>>,
    pub histogram: Vec<Bucket>,
    /// Those of full collections have `Full: ` before their names.
    pub phases: Vec<Durations<'a>>,
    pub concurrent_phases: Vec<Durations<'a>>,
    pub managers: Vec<Manager>,
    pub heap_series: Vec<HeapPoint>,
}

#[derive(Debug, Serialize)]
pub struct Gc<'a> {
    pub gc: Option<Details<'a>>,
    pub safepoints: Option<Safepoints<'a>>,
    /// What would record this JVM's collections and safepoints.
    #[serde(skip)]
    pub flags: &'static str,
}

/// The collector's events that began within a scope's window.
pub(crate) struct Events<'a> {
    scope: Scope<'a>,
    pub pauses: Vec<&'a Pause>,
    pub cycles: Vec<&'a Cycle>,
    /// The parts of the window that the inputs cover.
    covered: Vec<(Uptime, Uptime)>,
}

impl<'a> Events<'a> {
    pub fn of(scope: &Scope<'a>) -> Option<Events<'a>> {
        let (tables, window) = (&scope.run.gc, scope.window);
        let clip = |&(from, to): &(Uptime, Uptime)| {
            Some((window.since.map_or(from, |since| since.max(from)), window.until.map_or(to, |until| until.min(to))))
                .filter(|(from, to)| from < to)
        };
        (tables.knows_collector() && scope.sees_gc()).then(|| Events {
            scope: *scope,
            pauses: tables.pauses.iter().filter(|pause| window.contains(pause.start)).collect(),
            cycles: tables.cycles.iter().filter(|cycle| window.contains(cycle.start)).collect(),
            covered: tables.covered.iter().filter_map(clip).collect(),
        })
    }

    fn covered_time(&self) -> Option<Nanos> {
        self.covered.iter().map(|&(from, to)| to - from).reduce(|a, b| a + b)
    }

    pub fn unrecorded_time(&self) -> Option<Nanos> {
        Some((self.covered.last()?.1 - self.scope.span()?.0 - self.covered_time()?).max(Nanos::ZERO))
    }

    fn collector(&self) -> Option<Collector> {
        self.scope.run.jvm.collector
    }

    pub fn totals(&self) -> Totals<'a> {
        let (memory, pauses) = self.both(|| memory::memory(self), || pauses::totals(self));
        Totals { pauses, memory, concurrent: concurrent::concurrent(self), stalls: concurrent::stalls(&self.scope) }
    }

    /// Does two passes over the events, at once if they are many.
    pub fn both<A: Send, B>(&self, first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
        const WORTH_A_THREAD: usize = 5000;
        std::thread::scope(|scope| {
            let spawn = || std::thread::Builder::new().spawn_scoped(scope, &first).ok();
            let (thread, second) = ((self.pauses.len() >= WORTH_A_THREAD).then(spawn).flatten(), second());
            (thread.and_then(|thread| thread.join().ok()).unwrap_or_else(&first), second)
        })
    }
}

pub(crate) use memory::floors;
pub(crate) use stops::safepoints;

pub fn gc<'a>(scope: &Scope<'a>) -> Answer<'a, Gc<'a>> {
    let details = |events: Events<'a>| Details {
        totals: events.totals(),
        by_kind: pauses::by(&events, |pause| Some(pause.name)),
        by_cause: pauses::by(&events, |pause| pause.cause),
        histogram: if scope.run.gc.pauses_are_sums { Vec::new() } else { pauses::histogram(&events) },
        phases: pauses::phases(&events),
        concurrent_phases: concurrent::phases(scope),
        managers: managers::managers(&events),
        heap_series: memory::series(&events),
    };
    scope.answer(
        Gc { gc: Events::of(scope).map(details), safepoints: safepoints(scope), flags: flags_for(scope) },
        notes(scope, true),
    )
}

/// The options that would have recorded everything about this JVM's collector.
pub(crate) fn flags_for(scope: &Scope<'_>) -> &'static str {
    if scope.run.jvm.major().is_some_and(|major| major <= 8) { JDK8_GC_LOG_FLAGS } else { GC_LOG_FLAGS }
}

/// Whether no collection, or no safepoint, is known to be missing within the time that the inputs cover.
pub(crate) fn is_whole(scope: &Scope<'_>, safepoints: bool) -> bool {
    let (run, tables) = (scope.run, &scope.run.gc);
    let is_damaged = run.sources.iter().any(|source| source.damaged && !source.kind.is_hotspot_log());
    let is_cut = run.is_unfinished || run.given_up.iter().any(|(what, _)| *what == jitlens_model::GivenUp::Everything);
    let lacks_stops = safepoints && tables.covered_time() - tables.safepoints_covered > SOURCE_SLACK;
    let has_gap = scope.span().is_some_and(|(from, to)| {
        let mut within = tables.covered.iter().filter(|&&(start, end)| end >= from && start <= to);
        let is_short = |&(start, end): &(Uptime, Uptime)| {
            // A log that has fallen silent has had no more collections.
            let is_silent = tables.by_log && tables.covered.last() == Some(&(start, end));
            start - from > SOURCE_SLACK || to - end > SOURCE_SLACK && !is_silent
        };
        within.next().is_some_and(is_short) || within.next().is_some()
    });
    !is_damaged && !is_cut && !lacks_stops && !has_gap && run.lost_events == 0
}

/// What the inputs cannot tell, and how to record it. `asked` is false where the collector is not the only topic.
pub(crate) fn notes(scope: &Scope<'_>, asked: bool) -> Vec<String> {
    let (run, tables, flags) = (scope.run, &scope.run.gc, flags_for(scope));
    let mut notes = Vec::new();
    if !tables.knows_collector() {
        let has_nothing_else = run.compilations.known().is_none();
        notes.extend(
            (asked || has_nothing_else).then(|| format!("The inputs have no collections. Record them with {flags}.")),
        );
        return notes;
    }
    if tables.pauses.known().is_none() {
        notes.push(format!("The pauses are unknown: ZGC does not log them under plain -Xlog:gc. Use {flags}."));
    }
    if tables.pauses_are_sums {
        let by_jfr = "The recording has only each cycle's sum of pauses and its longest. Turn on jdk.GCPhasePause.";
        let by_counters = "Some pauses came too close together for the counters, which have only their sum.";
        notes.push(if run.has_source(SourceKind::Jfr) { by_jfr } else { by_counters }.to_owned());
    }
    if let Some(((first, last), (&(from, _), &(_, to)))) =
        run.span().zip(tables.covered.first().zip(tables.covered.last()))
        && (from - first > SOURCE_SLACK || !tables.by_log && last - to > SOURCE_SLACK)
    {
        notes.push(format!(
            "Collections were recorded only from {:.3} s to {:.3} s.",
            from.0.seconds(),
            to.0.seconds()
        ));
    }
    if tables.safepoints.known().is_some() && tables.covered_time() - tables.safepoints_covered > SOURCE_SLACK {
        let (part, whole) = (tables.safepoints_covered.seconds(), tables.covered_time().seconds());
        notes.push(format!(
            "Safepoints were recorded for only {part:.3} s of {whole:.3} s, so the real stops may be longer."
        ));
    }
    if tables.covered.is_empty() && tables.pauses.len() + tables.cycles.len() > 0 {
        let remedy = if flags == GC_LOG_FLAGS { "the `uptime` decorator" } else { "-XX:+PrintGCTimeStamps" };
        notes.push(format!("The log has no time stamps, so rates and shares of time are unknown. Add {remedy}."));
    } else if run.clock_starts_late {
        notes.push("The log has no uptimes, so times count from its first line.".to_owned());
    }
    notes
}
