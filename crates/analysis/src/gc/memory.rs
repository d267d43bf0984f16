//! How fast the program allocated and promoted, and how much stayed in the heap.

use jitlens_model::{Collector, CycleKind, HeapChange, Nanos, Pause, PauseKind, Pool, Uptime};
use serde::Serialize;

use super::Events;

/// A chart has room for this many.
const POINTS: usize = 72;

#[derive(Debug, Serialize)]
pub struct Memory {
    /// Up to the last collection: what came after it is not logged.
    pub allocated_bytes: Option<u64>,
    pub allocation_bytes_per_s: Option<f64>,
    /// By young collections.
    pub promoted_bytes: Option<u64>,
    pub promotion_bytes_per_s: Option<f64>,
    pub heap: Option<Heap>,
}

#[derive(Debug, Serialize)]
pub struct Heap {
    pub first_after_bytes: u64,
    pub last_after_bytes: u64,
    pub max_after_bytes: u64,
    pub max_before_bytes: u64,
    pub max_capacity_bytes: Option<u64>,
    /// The slope of a straight line through the heap after collection.
    pub trend_bytes_per_s: Option<f64>,
    /// Whether that line goes through the collections that reached the old generation. If there were too few of them it
    /// goes through all, and then dead objects that wait in the old generation count as growth.
    pub trend_is_of_old_collections: bool,
}

/// The most that was in use before and after the collections of one stretch of time. Without any it is unknown.
#[derive(Clone, Debug, Default, Serialize)]
pub struct HeapPoint {
    pub at_ms: Option<Uptime>,
    pub before_bytes: Option<u64>,
    pub after_bytes: Option<u64>,
}

/// The heap at the end of a collection.
#[derive(Clone, Copy)]
struct Sample<'a> {
    at: Option<Uptime>,
    heap: HeapChange,
    freed: Option<u64>,
    /// Without what the program allocated meanwhile, where the collector says that.
    left: u64,
    reached_old: bool,
    pause: Option<&'a Pause>,
}

/// With `steps`, also the pauses of cycles, which may free memory but leave the young generation as full as it is.
fn samples<'a, T>(events: &Events<'a>, steps: bool, keep: impl Fn(Sample<'a>) -> Option<T>) -> Vec<T> {
    let of_pauses = events.pauses.iter().filter(|pause| steps || pause.kind.is_collection()).filter_map(|&pause| {
        let (heap, reached_old) = (pause.heap?, matches!(pause.kind, PauseKind::Mixed | PauseKind::Full));
        Some(Sample {
            at: pause.end(),
            heap,
            freed: Some(heap.before.saturating_sub(heap.after)),
            left: heap.after,
            reached_old,
            pause: Some(pause),
        })
    });
    let of_cycles = events.cycles.iter().filter_map(|cycle| {
        let at = cycle.start.map(|start| start + cycle.duration.unwrap_or_default());
        Some(Sample {
            at,
            heap: cycle.heap?,
            freed: cycle.freed_bytes,
            left: cycle.live_bytes.filter(|_| cycle.kind != CycleKind::Minor).unwrap_or(cycle.heap?.after),
            reached_old: cycle.kind != CycleKind::Minor,
            pause: None,
        })
    });
    let mut kept = Vec::with_capacity(events.pauses.len() + events.cycles.len());
    if of_cycles.clone().next().is_none() {
        kept.extend(of_pauses.filter_map(keep));
    } else {
        let mut all: Vec<_> = of_pauses.chain(of_cycles).collect();
        all.sort_by_key(|sample| sample.at);
        kept.extend(all.into_iter().filter_map(keep));
    }
    kept
}

pub(super) fn memory(events: &Events<'_>) -> Memory {
    let all = samples(events, true, Some);
    let (mut allocated, mut time) = (None::<u64>, None::<Nanos>);
    // Nothing is known of what was allocated while the log has a gap.
    let stretch = |sample: &Sample<'_>| events.covered.partition_point(|&(from, _)| Some(from) <= sample.at);
    for samples in all.chunk_by(|a, b| stretch(a) == stretch(b)) {
        let from_start = stretch(&samples[0]) == 1
            && events.covered[0].0 == Uptime::default()
            && !events.scope.run.clock_starts_late;
        if let Some((bytes, since)) = allocation(samples, from_start) {
            allocated = Some(allocated.unwrap_or(0).saturating_add(bytes));
            let length = samples[samples.len() - 1].at.zip(since).map(|(end, start)| end - start);
            time = length.map(|length| time.unwrap_or_default() + length);
        }
    }
    // Sizes in whole megabytes may hide all of it.
    let allocated = allocated.filter(|&bytes| bytes > 0);
    let rate =
        |bytes: Option<u64>, time: Option<Nanos>| Some(bytes? as f64 / time.filter(|time| time.0 > 0)?.seconds());
    let promoted = promotion(events);
    Memory {
        allocated_bytes: allocated,
        allocation_bytes_per_s: rate(allocated, time),
        promoted_bytes: promoted,
        promotion_bytes_per_s: rate(promoted, events.covered_time()),
        heap: heap(&all),
    }
}

/// The bytes allocated in an unbroken run of samples, and since when.
fn allocation(samples: &[Sample<'_>], from_start: bool) -> Option<(u64, Option<Uptime>)> {
    let (first, last) = (samples.first()?, samples.last()?);
    let (counted, base, since) = if from_start {
        (samples, 0, Some(Uptime::default()))
    } else {
        (samples.get(1..)?, first.heap.after, first.at)
    };
    counted.first()?;
    if samples.iter().any(|sample| sample.pause.is_none()) {
        // A concurrent collector frees while the program allocates, and only its own count of that can tell them apart.
        let freed = counted.iter().try_fold(0u64, |sum, sample| Some(sum.saturating_add(sample.freed?)))?;
        return Some((freed.saturating_add(last.heap.after).saturating_sub(base), since));
    }
    let growth = |pair: [&Sample<'_>; 2]| {
        // CMS sweeps the old generation between pauses, which must not hide what the young one took in.
        let within = |pools| Some(pair[1].pause?.used_in(pools)?.0.saturating_sub(pair[0].pause?.used_in(pools)?.1));
        let shrank = || {
            pair[1]
                .pause?
                .used_in(&[Pool::Old])
                .zip(pair[0].pause?.used_in(&[Pool::Old]))
                .filter(|(now, then)| now.0 < then.1)
        };
        shrank().and_then(|_| within(Pool::YOUNG)).unwrap_or(pair[1].heap.before.saturating_sub(pair[0].heap.after))
    };
    let collections = samples
        .iter()
        .filter(|sample| sample.pause.is_some_and(|pause| pause.kind.is_collection() || sample.freed > Some(0)));
    let at_first = if from_start { collections.clone().next()?.heap.before } else { 0 };
    let pairs = collections.clone().zip(collections.skip(1));
    Some((pairs.map(|(then, now)| growth([then, now])).fold(at_first, u64::saturating_add), since))
}

fn promotion(events: &Events<'_>) -> Option<u64> {
    let young = events.pauses.iter().filter(|pause| pause.kind == PauseKind::Young && pause.failure.is_none());
    let by_pauses =
        young.filter_map(|pause| pause.used_in(&[Pool::Old])).map(|(before, after)| after.saturating_sub(before));
    let is_z = events.collector() == Some(Collector::GenerationalZ);
    by_pauses
        .chain(events.cycles.iter().filter(|_| is_z).filter_map(|cycle| cycle.promoted_bytes))
        .reduce(u64::saturating_add)
}

fn heap(all: &[Sample<'_>]) -> Option<Heap> {
    let after = || all.iter().filter(|sample| sample.pause.is_none_or(|pause| pause.kind.is_collection()));
    let of_old = after().filter(|sample| sample.reached_old).count() >= 3;
    let points = after()
        .filter(|sample| sample.reached_old || !of_old)
        .filter_map(|sample| Some((sample.at?.0.seconds(), sample.heap.after as f64)));
    Some(Heap {
        first_after_bytes: after().next()?.heap.after,
        last_after_bytes: after().next_back()?.heap.after,
        max_after_bytes: after().map(|sample| sample.heap.after).max()?,
        max_before_bytes: all.iter().map(|sample| sample.heap.before).max()?,
        max_capacity_bytes: all.iter().filter_map(|sample| sample.heap.capacity).max(),
        trend_bytes_per_s: slope(points),
        trend_is_of_old_collections: of_old,
    })
}

/// The least that was in use between each collection that reached the old generation and the next. That is as near to
/// the live data as a log comes.
pub(crate) fn floors(events: &Events<'_>) -> Vec<(Uptime, u64)> {
    let full = events.pauses.iter().filter(|pause| pause.kind == PauseKind::Full).filter_map(|pause| pause.end());
    let full: Vec<Uptime> = full.collect();
    let next_full = |at| full.get(full.partition_point(|&end| end < at)).copied();
    let is_whole = |cycle: &&&jitlens_model::Cycle| matches!(cycle.kind, CycleKind::Whole | CycleKind::Major);
    let of_cycles = events.cycles.iter().filter(is_whole).filter_map(|cycle| {
        let (start, end) = (cycle.start?, cycle.start? + cycle.duration?);
        // A full collection cuts a cycle short.
        next_full(start).is_none_or(|full| full > end).then_some(end)
    });
    let mut ends: Vec<Uptime> = full.iter().copied().chain(of_cycles).collect();
    ends.sort_unstable();
    let level = |sample: Sample<'_>| {
        // G1 keeps the garbage of the regions that it failed to evacuate.
        let is_sound = sample.pause.is_none_or(|pause| pause.kind == PauseKind::Full || pause.failure.is_none());
        Some((sample.at?, sample.left)).filter(|_| is_sound)
    };
    let samples = if ends.len() < 3 { Vec::new() } else { samples(events, false, level) };
    let position = |at| samples.partition_point(|sample| sample.0 < at);
    let floor = |(index, &end): (usize, &Uptime)| {
        // What a cycle found dead may be freed only by the full collection that follows it.
        let until = |&next: &Uptime| position(next) + usize::from(next_full(end) == Some(next));
        let stretch = samples.get(position(end)..ends.get(index + 1).map_or(samples.len(), until))?;
        Some((end, stretch.iter().map(|sample| sample.1).min()?))
    };
    ends.iter().enumerate().filter_map(floor).collect()
}

/// By least squares, through at least three points.
fn slope(points: impl Iterator<Item = (f64, f64)> + Clone) -> Option<f64> {
    let (count, sum_x, sum_y) =
        points.clone().fold((0., 0., 0.), |(count, xs, ys), (x, y)| (count + 1., xs + x, ys + y));
    let centred = points.map(|(x, y)| (x - sum_x / count, y - sum_y / count));
    let (covariance, variance) =
        centred.fold((0., 0.), |(covariance, variance), (x, y)| (covariance + x * y, variance + x * x));
    (count >= 3. && variance > 0.).then(|| covariance / variance)
}

/// In equal steps of time, or without stamps, of collections.
pub(super) fn series(events: &Events<'_>) -> Vec<HeapPoint> {
    let samples = samples(events, false, Some);
    let span = samples
        .iter()
        .filter_map(|sample| sample.at)
        .map(|at| (at, at))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .filter(|(first, last)| first < last);
    let count = if span.is_some() { POINTS } else { POINTS.min(samples.len()) };
    let moment = |point: usize| {
        span.map(|(first, last)| first + Nanos(((last - first).0 as f64 * point as f64 / (count - 1) as f64) as i64))
    };
    let mut points: Vec<_> =
        (0..count).map(|point| HeapPoint { at_ms: moment(point), ..HeapPoint::default() }).collect();
    for (index, sample) in samples.iter().enumerate() {
        let by_time = span.zip(sample.at).map(|((first, last), at)| {
            ((at - first).seconds() / (last - first).seconds() * (count - 1) as f64).round() as usize
        });
        let point = &mut points[by_time.unwrap_or(index * count / samples.len()).min(count - 1)];
        point.before_bytes = point.before_bytes.max(Some(sample.heap.before));
        point.after_bytes = point.after_bytes.max(Some(sample.heap.after));
    }
    points
}
