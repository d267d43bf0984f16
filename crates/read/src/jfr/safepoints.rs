//! Puts a safepoint together from the events of its steps, which share its id.

use jitlens_model::{Names, Nanos, Pause, Safepoint, Symbol, Uptime};

use super::events::{Reading, Wanted, always};
use super::layout::Row;

pub struct SafepointPart {
    start: Uptime,
    duration: Nanos,
    step: Step,
}

enum Step {
    Reaching,
    Operation(Option<Symbol>),
    Leaving,
}

pub const EVENTS: &[Wanted] = &[
    always("SafepointBegin", "safepointId startTime duration", |chunk, row| add(chunk, row, Step::Reaching)),
    always("SafepointEnd", "safepointId startTime duration", |chunk, row| add(chunk, row, Step::Leaving)),
    always("ExecuteVMOperation", "safepointId startTime duration safepoint operation", |chunk, row| {
        let step = Step::Operation(chunk.pools.symbol(row[4]));
        // A handshake stops one thread at a time.
        if row[3].is_true() { add(chunk, row, step) } else { Some(()) }
    }),
];

fn add(chunk: &mut Reading<'_>, row: &Row<'_>, step: Step) -> Option<()> {
    let part = SafepointPart { start: chunk.moment(row[1])?, duration: chunk.time(row[2])?, step };
    chunk.found.safepoints.push((row[0].number()?, part));
    Some(())
}

pub fn assemble(mut parts: Vec<(u64, SafepointPart)>, pauses: &[Pause], names: &Names) -> Vec<Safepoint> {
    parts.sort_by_key(|(id, part)| (*id, part.start));
    let whole = |parts: &[(u64, SafepointPart)]| {
        let (start, steps) = (parts[0].1.start, || parts.iter().map(|(_, part)| part));
        let operation = steps().find_map(|part| if let Step::Operation(name) = part.step { name } else { None });
        let end = steps().map(|part| part.start + part.duration).max().unwrap_or(start);
        let next_pause = pauses.get(pauses.partition_point(|pause| pause.start < Some(start)));
        let holds_pause = next_pause.is_some_and(|pause| pause.end() <= Some(end));
        Safepoint {
            operation,
            for_gc: holds_pause || operation.is_some_and(|name| Safepoint::is_gc_operation(names.text(name))),
            start: Some(start),
            duration: end - start,
            reaching: steps().find(|part| matches!(part.step, Step::Reaching)).map(|part| part.duration),
        }
    };
    parts.chunk_by(|a, b| a.0 == b.0).map(whole).collect()
}
