//! A run as tracks on a time line, for a trace viewer.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jitlens_model::{Nanos, Outcome, Symbol, Uptime};

use crate::axis::Axis;
use crate::cpu::Profile;
use crate::tables::Value;
use crate::units::short;
use crate::{Scope, code_cache, warmup};

/// Its slices do not overlap, and are in order.
pub struct Track<'a> {
    pub name: String,
    pub slices: Vec<Slice<'a>>,
}

pub struct Slice<'a> {
    pub name: Cow<'a, str>,
    pub start: Uptime,
    /// `None` for a moment.
    pub duration: Option<Nanos>,
    pub details: Vec<(&'static str, Value<'a>)>,
}

pub struct Counter {
    pub name: &'static str,
    pub is_bytes: bool,
    pub points: Vec<(Uptime, f64)>,
}

type Reading = fn(&warmup::Tick) -> Option<f64>;

const MOST_POINTS: usize = 20_000;

pub fn tracks<'a>(scope: &Scope<'a>) -> Vec<Track<'a>> {
    let (run, gc, mut by_name) = (scope.run, &scope.run.gc, BTreeMap::<(u8, &str), Vec<Slice<'a>>>::new());
    let mut add =
        |track, name: Cow<'a, str>, start: Option<Uptime>, duration, details| {
            by_name.entry(track).or_default().extend(
                start.filter(|_| scope.window.contains(start)).map(|start| Slice { name, start, duration, details }),
            );
        };
    let text = |symbol: Symbol| Cow::from(scope.names.text(symbol));
    for row in run.compilations.iter().filter(|row| row.is_attempt()) {
        let (method, thread) =
            (scope.names.method(row.method), scope.text(row.thread).or(row.compiler.map(|compiler| compiler.name())));
        let details = vec![
            ("method", method.into()),
            ("compile_id", row.id.map(|id| id.number).into()),
            ("tier", row.tier.into()),
            ("native_bytes", row.native_bytes.into()),
            ("failure", scope.text(row.failure).or((row.outcome == Outcome::Failed).then_some("unknown")).into()),
        ];
        add((0, thread.unwrap_or("Compilations")), short(method).into(), row.at(), row.duration, details);
    }
    for trap in run.traps.iter() {
        let (method, bci) = trap.frames.first().map(|frame| (scope.names.method(frame.method), frame.bci)).unzip();
        let details =
            vec![("method", method.into()), ("bci", bci.into()), ("action", scope.names.text(trap.action).into())];
        add((1, "Traps"), text(trap.reason), trap.at, None, details);
    }
    for row in gc.safepoints.iter() {
        add(
            (2, "Safepoints"),
            row.operation.map_or("Safepoint".into(), text),
            row.start,
            Some(row.duration),
            vec![("reaching_ms", row.reaching.into())],
        );
    }
    for row in gc.pauses.iter() {
        let (before, after) = row.heap.map(|heap| (heap.before, heap.after)).unzip();
        let details = vec![
            ("cause", scope.text(row.cause).into()),
            ("before_bytes", before.into()),
            ("after_bytes", after.into()),
        ];
        add((3, "GC pauses"), text(row.name), row.start, Some(row.duration), details);
    }
    gc.cycles.iter().for_each(|row| {
        add(
            (4, "GC cycles"),
            row.kind.name().into(),
            row.start,
            row.duration,
            vec![("cause", scope.text(row.cause).into())],
        )
    });
    gc.concurrent_phases
        .iter()
        .for_each(|row| add((5, "GC concurrent phases"), text(row.name), row.start, Some(row.duration), Vec::new()));
    gc.stalls.iter().for_each(|row| {
        add((6, "Stalls"), row.thread.map_or("Stall".into(), text), row.start, Some(row.duration), Vec::new())
    });
    by_name.into_iter().flat_map(|((_, name), slices)| lanes(name, slices)).collect()
}

/// What overlaps gets a track of its own. Stamps are rounded, so an overlap of a millisecond or less is cut off instead.
fn lanes<'a>(name: &str, mut slices: Vec<Slice<'a>>) -> Vec<Track<'a>> {
    slices.sort_by_key(|slice| (slice.start, slice.duration));
    let (mut lanes, end) =
        (Vec::<Track<'a>>::new(), |slice: &Slice<'_>| slice.start + slice.duration.unwrap_or_default());
    for mut slice in slices {
        let free_from = |lane: &Track<'_>| lane.slices.last().map_or(slice.start, end).max(slice.start);
        let position =
            lanes.iter().position(|lane| free_from(lane) - slice.start <= Nanos::from_millis(1)).unwrap_or_else(|| {
                lanes.push(Track {
                    name: if lanes.is_empty() { name.to_owned() } else { format!("{name} ({})", lanes.len() + 1) },
                    slices: Vec::new(),
                });
                lanes.len() - 1
            });
        slice.start = free_from(&lanes[position]);
        lanes[position].slices.push(slice);
    }
    lanes
}

pub fn counters(scope: &Scope<'_>) -> Vec<Counter> {
    let (run, Some(span)) = (scope.run, scope.span()) else { return Vec::new() };
    let ticks = warmup::ticks(
        scope,
        Axis::over(span, Nanos::from_millis(50), MOST_POINTS),
        span.1,
        Profile::of(scope).as_ref(),
    );
    let of_ticks: [(&str, Reading); 8] = [
        ("C1 queue", |tick| tick.c1_queue),
        ("C2 queue", |tick| tick.c2_queue),
        ("CPU % in the interpreter", |tick| Some(tick.cpu.interpreter? * 100.)),
        ("CPU % in C1 code", |tick| Some(tick.cpu.c1? * 100.)),
        ("CPU % in C2 code", |tick| Some(tick.cpu.c2? * 100.)),
        ("CPU % in compilers", |tick| Some(tick.cpu.compiler? * 100.)),
        ("Throttled % of periods", |tick| tick.throttled_percent),
        ("Classes loaded per second", |tick| tick.classes_loaded_per_s),
    ];
    let of_ticks = of_ticks.map(|(name, value)| Counter {
        name,
        is_bytes: false,
        points: ticks.iter().filter_map(|tick| Some((tick.at_ms, value(tick)?))).collect(),
    });
    let sized = |name, mut points: Vec<(Uptime, f64)>| {
        points.retain(|&(at, _)| scope.window.contains(Some(at)));
        points.sort_by_key(|&(at, _)| at);
        Counter { name, is_bytes: true, points }
    };
    let limit = code_cache::limit(run);
    let code = run
        .code_cache
        .iter()
        .filter(|level| !level.full)
        .filter_map(|level| Some((level.at, limit?.saturating_sub(level.free_bytes) as f64)));
    let heap =
        heap_changes(scope).flat_map(|(start, end, heap)| [(start, heap.before as f64), (end, heap.after as f64)]);
    let all =
        [sized("Heap in use", heap.collect()), sized("Code cache in use", code.collect())].into_iter().chain(of_ticks);
    all.filter(|counter| !counter.points.is_empty()).collect()
}

/// Of pauses and of cycles, each with its start and its end.
pub(crate) fn heap_changes<'a>(
    scope: &Scope<'a>,
) -> impl Iterator<Item = (Uptime, Uptime, jitlens_model::HeapChange)> + use<'a> {
    let gc = &scope.run.gc;
    let of_pauses = gc.pauses.iter().filter_map(|row| Some((row.start?, row.end()?, row.heap?)));
    of_pauses.chain(
        gc.cycles.iter().filter_map(|row| Some((row.start?, row.start? + row.duration.unwrap_or_default(), row.heap?))),
    )
}
