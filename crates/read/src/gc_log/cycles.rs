//! Puts concurrent cycles together. G1 and ZGC log a cycle's end; for the others it ends when the next begins.

use jitlens_model::{Cycle, HeapChange, Nanos, Symbol, Uptime};

use super::line::Label;

/// ZGC runs a minor and a major cycle at once. The rest is room for cycles whose end line is lost.
const MOST_OPEN: usize = 4;

#[derive(Default)]
pub struct Cycles {
    open: Vec<Open>,
    /// Ready for the sink.
    pub ended: Vec<Cycle>,
    /// Whether this collector logs a line at the end of each cycle.
    pub logs_ends: bool,
    /// Shenandoah gives the cause before the collection has an id.
    pub next_cause: Option<Symbol>,
}

struct Open {
    cycle: Cycle,
    last_end: Option<Uptime>,
}

impl Cycles {
    /// The cycle that a line is about, which this may begin.
    pub fn of(&mut self, gc_id: Option<u32>, label: &Label, start: Option<Uptime>) -> &mut Cycle {
        let is_it = |open: &Open| open.cycle.gc_id == gc_id && (gc_id.is_some() || !label.opens_cycle);
        let position = self.open.iter().position(is_it).unwrap_or_else(|| {
            let surplus = (self.open.len() + 1).saturating_sub(if self.logs_ends { MOST_OPEN } else { 1 });
            self.end_oldest(surplus);
            let cycle = Cycle { gc_id, start, cause: self.next_cause.take(), ..Cycle::default() };
            self.open.push(Open { cycle, last_end: None });
            self.open.len() - 1
        });
        let cycle = &mut self.open[position].cycle;
        // A major cycle of Shenandoah begins with a minor one.
        if let Some(kind) = label.cycle.filter(|_| cycle.kind != jitlens_model::CycleKind::Major) {
            cycle.kind = kind;
        }
        cycle.cause = label.cause.or(cycle.cause);
        cycle
    }

    pub fn by_id(&mut self, gc_id: u32) -> Option<&mut Cycle> {
        self.open.iter_mut().map(|open| &mut open.cycle).find(|cycle| cycle.gc_id == Some(gc_id))
    }

    /// Adds a pause or a concurrent phase to its cycle, and gives that.
    pub fn step(
        &mut self,
        gc_id: Option<u32>,
        label: &Label,
        start: Option<Uptime>,
        duration: Nanos,
        is_pause: bool,
    ) -> &mut Cycle {
        let cycle = self.of(gc_id, &Label { cause: None, ..*label }, start);
        if is_pause {
            (cycle.pauses, cycle.paused) = (cycle.pauses.saturating_add(1), cycle.paused + duration);
        } else {
            cycle.concurrent = Some(cycle.concurrent.unwrap_or_default() + duration);
        }
        let position = self.open.iter().rposition(|open| open.cycle.gc_id == gc_id).unwrap_or(0);
        self.open[position].last_end = start.map(|start| start + duration);
        &mut self.open[position].cycle
    }

    pub fn end(
        &mut self,
        gc_id: Option<u32>,
        label: &Label,
        end: Option<Uptime>,
        duration: Option<Nanos>,
        heap: Option<HeapChange>,
    ) {
        let was_open = self.open.iter().any(|open| open.cycle.gc_id == gc_id);
        let cycle = self.of(gc_id, label, end);
        // Under plain `-Xlog:gc`, ZGC without generations logs only the end.
        cycle.duration = duration.or(end.zip(cycle.start).filter(|_| was_open).map(|(end, start)| end - start));
        cycle.start = end.zip(cycle.duration).map(|(end, duration)| end - duration).or(end);
        cycle.concurrent = cycle
            .concurrent
            .filter(|_| heap.is_some())
            .or(cycle.duration.map(|all| (all - cycle.paused).max(Nanos::ZERO)));
        cycle.heap = heap;
        let position = self.open.iter().position(|open| open.cycle.gc_id == gc_id);
        self.ended.extend(position.map(|position| self.open.remove(position).cycle));
    }

    pub fn end_all(&mut self) {
        self.end_oldest(self.open.len());
    }

    fn end_oldest(&mut self, count: usize) {
        for Open { mut cycle, last_end } in self.open.drain(..count) {
            cycle.duration = last_end
                .zip(cycle.start)
                .filter(|_| !self.logs_ends)
                .map(|(end, start)| (end - start).max(cycle.paused + cycle.concurrent.unwrap_or_default()));
            self.ended.push(cycle);
        }
    }
}

/// Shenandoah frees memory in its cleanup phases, and logs sizes only there.
pub fn note_sizes(cycle: &mut Cycle, change: HeapChange) {
    cycle.freed_bytes = Some(cycle.freed_bytes.unwrap_or(0).saturating_add(change.before.saturating_sub(change.after)));
    cycle.heap = Some(HeapChange { before: cycle.heap.map_or(change.before, |first| first.before), ..change });
}
