//! What survives the collections of the old generation keeps growing.

use jitlens_model::Nanos;

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::flags;
use crate::units::{bytes, duration, percent, rate};

pub const KIND: Kind = Kind {
    id: "heap-growth",
    needs: Needs::Floors,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

/// Of the largest heap: the rise over the run, and the least rise between its thirds, which a cache that has filled lacks.
const LARGE_RISE: f64 = 0.1;
const STEADY_RISE: f64 = 0.01;
pub const LEAST_FLOORS: usize = 4;
const NEARLY_FULL: f64 = 0.9;
/// In a run that long, any steady rise counts that would fill the heap within a day.
const LONG_RUN: Nanos = Nanos::from_millis(600_000);
const DAY_SECONDS: f64 = 86_400.;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (events, most) = (evidence.events.as_ref()?, flags::max_heap(&evidence.scope.run.jvm));
    let room = most.or(evidence.gc.as_ref()?.memory.heap.as_ref()?.max_capacity_bytes)? as f64;
    let (mut floors, (start, end)) = (evidence.floors.clone(), evidence.scope.span()?);
    // A full heap cannot rise further. One that is full from the start is too small, and no more.
    let full = floors.iter().position(|&(_, bytes)| bytes as f64 >= NEARLY_FULL * room);
    // Once it is full the program hardly runs, however long the collector goes on.
    let running = |until| {
        let paused = events.pauses.iter().filter(|pause| pause.start < Some(until)).map(|pause| pause.duration);
        (until - start - paused.sum::<Nanos>()).0
    };
    if let Some(full) = full.filter(|&full| running(floors[full].0) >= running(end) / 5) {
        floors.truncate(full + 1);
        // Serial and Parallel leave the old generation alone until it is full. Before that, the heap is a bound.
        let earlier = events.pauses.iter().filter_map(|pause| Some((pause.end()?, pause.heap?.after)));
        floors.splice(
            ..0,
            earlier.take_while(|&(at, _)| at < floors[0].0 && floors.len() < LEAST_FLOORS).collect::<Vec<_>>(),
        );
    }
    let (&(from, _), &(to, last)) = (floors.first()?, floors.last()?);
    let sorted = |index: i64| {
        let within = floors.iter().filter(|(at, _)| ((*at - from).0 / ((to - from).0 / 3 + 1)) == index);
        let mut within: Vec<_> = within.map(|&(at, bytes)| (at, bytes as f64)).collect();
        within.sort_by(|a, b| a.1.total_cmp(&b.1));
        within
    };
    let (early, middles, late) = (*sorted(0).first()?, sorted(1), *sorted(2).first()?);
    let middle = middles.first().map_or((early.1 + late.1) / 2., |&(_, bytes)| bytes);
    // Floors scatter, and a size in whole megabytes goes up by one for the least reason.
    let rounding = if floors.iter().all(|(_, bytes)| bytes % (1 << 20) == 0) { f64::from(1 << 20) } else { 0. };
    let steady = (middle - early.1).min(late.1 - middle);
    let is_clear = steady > rounding && middles.get(middles.len() / 4).is_none_or(|&(_, usual)| late.1 > usual);
    (is_clear && steady >= STEADY_RISE * room && floors.len() >= LEAST_FLOORS).then_some(())?;
    let (per_second, is_full) = ((late.1 - early.1) / (late.0 - early.0).seconds(), last as f64 >= NEARLY_FULL * room);
    let left = (room - last as f64).max(0.) / per_second;
    let is_large = late.1 - early.1 >= LARGE_RISE * room || to - from >= LONG_RUN && left < DAY_SECONDS;
    let cost = match most {
        _ if is_full => format!(
            "The heap is {} full of live data, so an OutOfMemoryError is near.",
            percent((last as f64 / room).min(1.))
        ),
        Some(most) => {
            format!("At that rate the heap of {} is full in {}.", bytes(most), duration(Nanos((left * 1e9) as i64)))
        }
        None => "The inputs do not show how far the heap may grow.".to_owned(),
    };
    let finding = Finding {
        evidence: format!("The heap after collecting the old generation rose from {} to {} in {}, by {}, and was still rising.", bytes(early.1 as u64), bytes(last), duration(to - early.0), rate(per_second)),
        cost,
        advice: "Find what holds on to it: compare two runs of `jcmd PID GC.class_histogram`, or add -XX:+HeapDumpOnOutOfMemoryError. Bound that collection or cache.".to_owned(),
        at_ms: Some(early.0),
        ..Finding::new(is_full || is_large && most.is_some(), (last as f64 / room).min(1.))
    };
    Some(finding.critical_if(is_full))
}
