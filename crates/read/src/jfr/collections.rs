//! The collector's events, each a part of the collection whose id it has.

use jitlens_model::{Collector, CpuTime, Event, GcFailure, Nanos, Pool, Stall, StallKind, Symbol, Uptime};

use super::events::{Reading, Wanted, always};
use super::layout::{Row, Value};

#[derive(Clone, Copy)]
pub struct Span {
    pub name: Symbol,
    pub start: Uptime,
    pub duration: Nanos,
}

impl Span {
    pub fn end(&self) -> Uptime {
        self.start + self.duration
    }
}

#[derive(Clone, Copy)]
pub struct Collection {
    pub span: Span,
    pub cause: Option<Symbol>,
    pub paused: Nanos,
    pub longest_pause: Nanos,
}

pub enum GcPart {
    Collection(Collection),
    Pause(Span),
    PausePhase(Span),
    ConcurrentPhase(Span),
    /// G1's word for the kind of a young collection.
    G1Kind(Symbol),
    /// When generational ZGC turned to the old generation.
    OldBegins(Uptime),
    /// The bytes in use in a pool, or without one in the heap.
    Used {
        pool: Option<Pool>,
        after: bool,
        bytes: u64,
    },
    Capacity(u64),
    Cpu(Uptime, CpuTime),
    Failure(GcFailure),
    /// It has the id of the cycle that failed, and not of the full collection that followed.
    ConcurrentModeFailure(Uptime),
}

pub const EVENTS: &[Wanted] = &[
    always("GarbageCollection", "gcId startTime duration name cause sumOfPauses longestPause", |chunk, row| {
        let (paused, longest_pause) = (chunk.time(row[5])?, chunk.time(row[6])?);
        let collection =
            Collection { span: span(chunk, row)?, cause: chunk.pools.symbol(row[4]), paused, longest_pause };
        let collector = collector(&chunk.pools.text(row[3])?);
        chunk.found.jvm.collector = Collector::refine(chunk.found.jvm.collector, collector);
        add(chunk, row, GcPart::Collection(collection))
    }),
    always("GCPhasePause", "gcId startTime duration name", |chunk, row| {
        span(chunk, row).and_then(|span| add(chunk, row, GcPart::Pause(span)))
    }),
    Wanted {
        is_asked_for: |options| options.gc_phases,
        ..always("GCPhasePauseLevel1", "gcId startTime duration name", |chunk, row| {
            span(chunk, row).and_then(|span| add(chunk, row, GcPart::PausePhase(span)))
        })
    },
    always("GCPhaseConcurrent", "gcId startTime duration name eventThread", |chunk, row| {
        // Each of Shenandoah's workers reports its own share of a phase too.
        let thread = chunk.pools.thread(row[4]);
        let is_worker = thread.is_some_and(|name| crate::lock(chunk.pools.names).text(name).contains("Threads#"));
        if is_worker {
            Some(())
        } else {
            span(chunk, row).and_then(|span| add(chunk, row, GcPart::ConcurrentPhase(span)))
        }
    }),
    always("G1GarbageCollection", "gcId type", |chunk, row| {
        chunk.pools.symbol(row[1]).map_or(Some(()), |kind| add(chunk, row, GcPart::G1Kind(kind)))
    }),
    always("ZOldGarbageCollection", "gcId startTime", |chunk, row| {
        add(chunk, row, GcPart::OldBegins(chunk.moment(row[1])?))
    }),
    always("GCHeapSummary", "gcId when heapUsed heapSpace.committedSize", |chunk, row| {
        used(chunk, row, &[None]).and(add(chunk, row, GcPart::Capacity(row[3].number()?)))
    }),
    always("G1HeapSummary", "gcId when edenUsedSize survivorUsedSize", |chunk, row| {
        used(chunk, row, &[Some(Pool::Eden), Some(Pool::Survivor)])
    }),
    always("PSHeapSummary", "gcId when edenSpace.used fromSpace.used oldObjectSpace.used", |chunk, row| {
        used(chunk, row, &[Some(Pool::Eden), Some(Pool::Survivor), Some(Pool::Old)])
    }),
    always("MetaspaceSummary", "gcId when metaspace.used", |chunk, row| used(chunk, row, &[Some(Pool::Metaspace)])),
    always("GCCPUTime", "gcId startTime userTime systemTime", |chunk, row| {
        let time = CpuTime { user: chunk.time(row[2])?, system: chunk.time(row[3])? };
        add(chunk, row, GcPart::Cpu(chunk.moment(row[1])?, time))
    }),
    always("EvacuationFailed", "gcId", |chunk, row| add(chunk, row, GcPart::Failure(GcFailure::Evacuation))),
    always("PromotionFailed", "gcId", |chunk, row| add(chunk, row, GcPart::Failure(GcFailure::Promotion))),
    always("ConcurrentModeFailure", "gcId startTime", |chunk, row| {
        add(chunk, row, GcPart::ConcurrentModeFailure(chunk.moment(row[1])?))
    }),
    always("GCConfiguration", "youngCollector oldCollector", |chunk, row| {
        let named = [row[1], row[0]].into_iter().find_map(|name| collector(&chunk.pools.text(name)?));
        chunk.found.jvm.collector = Collector::refine(chunk.found.jvm.collector, named);
        Some(())
    }),
    always("ZAllocationStall", "startTime duration eventThread", |chunk, row| {
        let (start, duration, thread) = (chunk.moment(row[0]), chunk.time(row[1])?, chunk.pools.thread(row[2]));
        chunk.found.events.push(Event::Stall(Stall { kind: StallKind::Allocation, thread, start, duration }));
        Some(())
    }),
];

/// `SerialOld` tells nothing: G1 and CMS fall back on it.
fn collector(name: &str) -> Option<Collector> {
    Some(match name {
        "DefNew" => Collector::Serial,
        "ParallelScavenge" | "ParallelOld" => Collector::Parallel,
        "ParNew" | "ConcurrentMarkSweep" => Collector::Cms,
        "G1New" | "G1Old" | "G1Full" => Collector::G1,
        "Z" => Collector::Z,
        "ZGC Minor" | "ZGC Major" => Collector::GenerationalZ,
        "Shenandoah" => Collector::Shenandoah,
        _ => return None,
    })
}

fn span(chunk: &mut Reading<'_>, row: &Row<'_>) -> Option<Span> {
    Some(Span { start: chunk.moment(row[1])?, duration: chunk.time(row[2])?, name: chunk.pools.symbol(row[3])? })
}

fn add(chunk: &mut Reading<'_>, row: &Row<'_>, part: GcPart) -> Option<()> {
    // Work outside any collection has the id -1.
    chunk.found.gc.extend(row[0].number().map(|id| (id, part)));
    matches!(row[0], Value::Number(_)).then_some(())
}

/// The sizes stand in the row from its third place on.
fn used(chunk: &mut Reading<'_>, row: &Row<'_>, pools: &[Option<Pool>]) -> Option<()> {
    let after = chunk.pools.text(row[1])?.starts_with("After");
    pools
        .iter()
        .zip(&row[2..])
        .try_for_each(|(&pool, bytes)| add(chunk, row, GcPart::Used { pool, after, bytes: bytes.number()? }))
}
