//! Turns the parts of collections into the pauses and cycles that a GC log would have given.

use std::sync::Mutex;

use jitlens_model::{
    ConcurrentPhase, Cycle, CycleKind, Event, GcFailure, HeapChange, Names, Nanos, Pause, PauseKind, Pool, PoolChange,
    Sink, Symbol,
};

use super::collections::{Collection, GcPart, Span};
use crate::gc_log::{Labels, complete_pools};
use crate::lock;

/// More than any collector has in one cycle.
const MOST_PAUSES_IN_CYCLE: usize = 16;

/// The events with one GC id.
struct Parts<'p>(&'p [(u32, GcPart)]);

macro_rules! each {
    ($parts:expr, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        $parts.0.iter().filter_map(|(_, part)| match *part {
            $pattern $(if $guard)? => Some($value),
            _ => None,
        })
    };
}

struct Assembly<'n, 's, S> {
    names: &'n Mutex<Names>,
    labels: Labels<'n>,
    sink: &'s mut S,
    pauses: Vec<Pause>,
    has_pause_events: bool,
}

/// Gives the pauses in time order, and the rest to the sink.
pub fn assemble(
    mut parts: Vec<(u32, GcPart)>,
    pauses_on: bool,
    names: &Mutex<Names>,
    sink: &mut impl Sink,
) -> Vec<Pause> {
    let has_pause_events = pauses_on || parts.iter().any(|(_, part)| matches!(part, GcPart::Pause(_)));
    let mut assembly = Assembly { names, labels: Labels::new(names), sink, pauses: Vec::new(), has_pause_events };
    parts.sort_by_key(|&(id, _)| id);
    parts.chunk_by(|a, b| a.0 == b.0).for_each(|parts| assembly.collection(parts[0].0, &Parts(parts)));
    let mut pauses = assembly.pauses;
    pauses.sort_by_key(|pause| (pause.start, std::cmp::Reverse(pause.duration)));
    // Up to JDK 12 a full collection can run inside a young one, and a young one inside CMS's remark.
    pauses.dedup_by(|inner, outer| {
        let is_inside = has_pause_events && inner.end() <= outer.end();
        if is_inside && inner.kind == PauseKind::Full {
            (outer.kind, outer.name) = (inner.kind, inner.name);
        }
        is_inside
    });
    for at in each!(Parts(&parts), GcPart::ConcurrentModeFailure(at) => at) {
        let position = pauses.partition_point(|pause| pause.end() < Some(at));
        if let Some(full) = pauses[position..].iter_mut().take(3).find(|pause| pause.kind == PauseKind::Full) {
            full.failure = Some(GcFailure::ConcurrentMode.added_to(full.failure));
        }
    }
    pauses
}

impl<S: Sink> Assembly<'_, '_, S> {
    fn text(&self, symbol: Symbol) -> String {
        lock(self.names).text(symbol).to_owned()
    }

    fn collection(&mut self, id: u32, parts: &Parts<'_>) {
        let collection = each!(parts, GcPart::Collection(collection) => collection).next();
        let collector = collection.map(|collection| self.text(collection.span.name)).unwrap_or_default();
        let cycle_kind = match collector.as_str() {
            "G1Old" | "ConcurrentMarkSweep" | "Z" | "Shenandoah" => Some(CycleKind::Whole),
            "ZGC Minor" => Some(CycleKind::Minor),
            "ZGC Major" => Some(CycleKind::Major),
            _ => None,
        };
        let mut spans: Vec<Span> = each!(parts, GcPart::Pause(span) => span).collect();
        if let Some(collection) = collection.filter(|_| !self.has_pause_events) {
            spans = self.made_up_pauses(collection, &collector);
        }
        let mut cycle = Cycle { gc_id: Some(id), kind: cycle_kind.unwrap_or_default(), ..Cycle::default() };
        let mut is_stopped = false;
        for span in spans {
            let (kind, name) = self.meaning(span, &collector, cycle_kind, parts);
            let mut pause = Pause { gc_id: Some(id), ..Pause::new(kind, name, Some(span.start), span.duration) };
            let lies_within = |inner: &Span| span.start <= inner.start && inner.start <= span.end();
            pause.phases =
                each!(parts, GcPart::PausePhase(phase) if lies_within(&phase) => (phase.name, phase.duration))
                    .collect();
            // It is reported just after the pause.
            let cpu = each!(parts, GcPart::Cpu(at, time) if at >= span.start => (at, time)).min_by_key(|&(at, _)| at);
            pause.cpu = cpu.map(|(_, time)| time);
            if kind.is_collection() {
                is_stopped = true;
                (pause.cause, pause.heap) = (collection.and_then(|collection| collection.cause), parts.heap());
                pause.failure = each!(parts, GcPart::Failure(failure) => failure).next();
                pause.pools = parts.pools();
                complete_pools(&mut pause);
            } else {
                (cycle.pauses, cycle.paused) = (cycle.pauses + 1, cycle.paused + span.duration);
            }
            self.pauses.push(pause);
        }
        for Span { name, start, duration } in each!(parts, GcPart::ConcurrentPhase(span) => span) {
            let name = self.labels.label(&self.text(name)).map_or(name, |label| label.name);
            self.sink.accept(Event::ConcurrentPhase(ConcurrentPhase { name, start: Some(start), duration }));
        }
        if let Some(Collection { span, cause, paused, .. }) =
            collection.filter(|_| cycle_kind.is_some() && (!is_stopped || cycle.pauses > 0))
        {
            // The cycles of G1 and CMS only mark. Their sizes and their cause are those of other collections.
            let is_own = !["G1Old", "ConcurrentMarkSweep"].contains(&collector.as_str());
            cycle = Cycle {
                cause: cause.filter(|_| is_own),
                start: Some(span.start),
                duration: Some(span.duration),
                // CMS's event goes on through the full collection that takes over from it.
                concurrent: Some((span.duration - paused).max(Nanos::ZERO))
                    .filter(|_| collector != "ConcurrentMarkSweep"),
                heap: parts.heap().filter(|_| is_own && !is_stopped),
                ..cycle
            };
            self.sink.accept(Event::Cycle(Box::new(cycle)));
        }
    }

    /// A recording may have collections without their pauses. It then gives their sum and the longest.
    fn made_up_pauses(&mut self, collection: Collection, collector: &str) -> Vec<Span> {
        let (mut spans, mut start, mut left) = (Vec::new(), collection.span.start, collection.paused);
        while left > Nanos::ZERO {
            let duration = if spans.len() < MOST_PAUSES_IN_CYCLE { left.min(collection.longest_pause) } else { left };
            spans.push(Span { name: collection.span.name, start, duration });
            (start, left) = (start + duration, left - duration);
        }
        // G1 has two in a cycle, and so has CMS.
        if spans.len() > 1 && !["G1Old", "ConcurrentMarkSweep"].contains(&collector) {
            self.sink.accept(Event::PausesAreSums);
        }
        spans
    }

    /// Puts the pause in the words of a GC log, and takes their meaning from there.
    fn meaning(
        &mut self,
        span: Span,
        collector: &str,
        cycle: Option<CycleKind>,
        parts: &Parts<'_>,
    ) -> (PauseKind, Symbol) {
        let own = self.text(span.name);
        let is_old = || each!(parts, GcPart::OldBegins(at) if at <= span.start => ()).next().is_some();
        let words = match (collector, own.as_str()) {
            ("G1Full" | "ParallelOld" | "SerialOld" | "PSMarkSweep", _) => "Pause Full".to_owned(),
            ("G1New", _) => match each!(parts, GcPart::G1Kind(kind) => self.text(kind)).next().as_deref() {
                Some("Initial Mark") => "Pause Young (Concurrent Start)".to_owned(),
                kind => format!("Pause Young ({})", kind.unwrap_or("Normal")),
            },
            ("DefNew" | "ParNew" | "ParallelScavenge", _) => "Pause Young".to_owned(),
            (_, "Final Mark") => "Pause Remark".to_owned(),
            ("ZGC Minor", _) => format!("y: {own}"),
            ("ZGC Major", _) => format!("{}: {own}", if is_old() { 'O' } else { 'Y' }),
            // The event of the collection itself is missing, so its kind is not known.
            ("", "GC Pause") => return (PauseKind::Young, span.name),
            _ => own,
        };
        let step = if cycle == Some(CycleKind::Minor) { PauseKind::InMinorCycle } else { PauseKind::InCycle };
        self.labels.label(&words).and_then(|label| Some((label.pause_kind()?, label.name))).unwrap_or((step, span.name))
    }
}

impl Parts<'_> {
    fn change(&self, wanted: Option<Pool>) -> Option<(u64, u64)> {
        let used = |when: bool| {
            each!(self, GcPart::Used { pool, after, bytes } if pool == wanted && after == when => bytes)
                .collect::<Vec<_>>()
        };
        Some((*used(false).first()?, *used(true).last()?))
    }

    fn heap(&self) -> Option<HeapChange> {
        let capacity = each!(self, GcPart::Capacity(bytes) => bytes).next_back();
        self.change(None).map(|(before, after)| HeapChange { before, after, capacity })
    }

    fn pools(&self) -> Vec<PoolChange> {
        let change = |pool| self.change(Some(pool)).map(|(before, after)| PoolChange { pool, before, after });
        [Pool::Eden, Pool::Survivor, Pool::Old, Pool::Metaspace].into_iter().filter_map(change).collect()
    }
}
