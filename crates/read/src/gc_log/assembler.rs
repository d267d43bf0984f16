//! Turns one JVM's records, in order, into events.

use std::sync::Mutex;

use jitlens_model::{
    Collector, ConcurrentPhase, Event, HeapChange, Jvm, Names, Nanos, Pause, PauseKind, PoolChange, Safepoint, Sink,
    Stall, Symbol, Topic, Uptime,
};

use super::brackets::Brackets;
use super::cycles::{self, Cycles};
use super::line::{Detail, Label, Line, Role};
use super::pauses::Pauses;
use crate::lock;
use crate::text_log::{Fact, What};

pub struct Assembler<'n, S> {
    names: &'n Mutex<Names>,
    pub sink: S,
    pub jvm: Jvm,
    /// The stretch that is being read.
    covered: Option<(Uptime, Uptime)>,
    pauses: Pauses,
    cycles: Cycles,
    brackets: Brackets,
    upgraded: bool,
    operation: Option<(Symbol, bool)>,
    paused_since_safepoint: bool,
    seen: Seen,
}

/// What shows which events the log would have, had they happened.
#[derive(Default)]
struct Seen {
    /// A line under the plain `gc` tag, or the banner of JDK 8.
    gc_tag: bool,
    start: bool,
    pause: bool,
    cycle: bool,
    /// A line of `gc,init`, which comes with `gc*`.
    all_tags: bool,
    rotated: bool,
}

impl<'n, S: Sink> Assembler<'n, S> {
    pub fn new(names: &'n Mutex<Names>, sink: S) -> Assembler<'n, S> {
        Assembler {
            names,
            sink,
            jvm: Jvm::default(),

            covered: None,
            pauses: Pauses::default(),
            cycles: Cycles::default(),
            brackets: Brackets::default(),
            upgraded: false,
            operation: None,
            paused_since_safepoint: false,
            seen: Seen::default(),
        }
    }

    fn cover(&mut self, from: Uptime, to: Uptime) {
        // From its start, a log covers the time before its first line too.
        let from = if self.seen.start && !self.seen.rotated { Uptime::default() } else { from.max(Uptime::default()) };
        self.covered = Some(self.covered.map_or((from, to), |(first, last)| (first.min(from), last.max(to))));
    }

    pub fn timed(&mut self, what: What, gc_id: Option<u32>, at: Option<Uptime>) {
        match what {
            What::Tick | What::Jit(_) => {}
            What::Rotated => self.seen.rotated |= !self.seen.start,
            What::Fact(fact) => self.fact(fact),
            What::Gc(line) => self.line(line, gc_id, at),
        }
        at.inspect(|&at| self.cover(at, at));
    }

    fn fact(&mut self, fact: Fact) {
        self.seen.start = true;
        match fact {
            Fact::Collector(collector) => {
                self.seen.gc_tag = true;
                self.learn(Some(collector));
            }
            Fact::Version(version) => {
                self.jvm.version = Some(version);
                *(if self.jvm.major() <= Some(8) { &mut self.seen.gc_tag } else { &mut self.seen.all_tags }) = true;
            }
            Fact::Arguments(arguments) => self.jvm.set_flags(&arguments),
            Fact::Command(command) => self.jvm.set_program(&command),
            Fact::RegionBytes(bytes) => {
                self.pauses.region_bytes = Some(bytes);
                self.jvm.settings.insert("G1HeapRegionSize".to_owned(), bytes.to_string());
            }
        }
    }

    #[inline]
    fn learn(&mut self, collector: Option<Collector>) {
        self.jvm.collector = Collector::refine(self.jvm.collector, collector);
    }

    fn line(&mut self, line: Line, gc_id: Option<u32>, at: Option<Uptime>) {
        self.learn(line.collector());
        let ending = |duration: Nanos| at.map(|end| (end - duration).max(Uptime::default()));
        match line {
            Line::Open(label) => {
                // A stamp that a racing thread has parted from its event is that of the line before, near enough.
                let start = at.or(self.covered.map(|(_, last)| last));
                let before = self.brackets.open(label, gc_id, start, self.names);
                before.into_iter().for_each(|(label, pause)| self.pause(&label, pause));
            }
            Line::Begin(label) => {
                self.cycles.logs_ends = true;
                self.cycles.of(gc_id, &label, at);
            }
            Line::End { label, duration, heap } => {
                self.flush_brackets();
                self.end(&label, gc_id, at, duration, heap);
            }
            Line::Safepoint { operation, duration, reaching } => {
                self.flush_brackets();
                self.release_pauses();
                let (operation, paused) =
                    (operation.or(self.operation.take()), std::mem::take(&mut self.paused_since_safepoint));
                let for_gc = paused || operation.is_some_and(|(_, for_gc)| for_gc);
                let operation = operation.map(|(name, _)| name);
                ending(duration).inspect(|&start| self.cover(start, start));
                self.sink.accept(Event::Safepoint(Safepoint {
                    operation,
                    for_gc,
                    start: ending(duration),
                    duration,
                    reaching,
                }));
            }
            Line::Stall { kind, thread, duration } => {
                self.seen.gc_tag = true;
                self.sink.accept(Event::Stall(Stall { kind, thread, start: ending(duration), duration }));
            }
        }
        self.cycles.ended.drain(..).for_each(|cycle| self.sink.accept(Event::Cycle(Box::new(cycle))));
    }

    fn end(
        &mut self,
        label: &Label,
        gc_id: Option<u32>,
        end: Option<Uptime>,
        duration: Option<Nanos>,
        heap: Option<HeapChange>,
    ) {
        let family = self.jvm.collector.map(Collector::family);
        self.cycles.logs_ends |= family == Some(Collector::Z) || label.role == Role::Cycle;
        let start = end.zip(duration).map(|(end, duration)| (end - duration).max(Uptime::default()));
        match (label.role, duration) {
            (Role::Cycle, _) => {
                (self.seen.cycle, self.seen.gc_tag) = (true, true);
                self.cycles.end(gc_id, label, end, duration, heap);
            }
            (Role::ConcurrentPhase, Some(duration)) => {
                self.pauses.cpu_is_taken = true;
                // In G1 this one spans others, and the remark.
                if family == Some(Collector::G1) && self.cycles.logs_ends && lock(self.names).text(label.name) == "Mark"
                {
                    return;
                }
                let cycle = self.cycles.step(gc_id, label, start, duration, false);
                heap.inspect(|&change| cycles::note_sizes(cycle, change));
                self.sink.accept(Event::ConcurrentPhase(ConcurrentPhase { name: label.name, start, duration }));
            }
            (Role::Pause(kind), Some(duration)) => {
                let (cause, failure) = (label.cause, label.failure);
                let mut pause = Pause { gc_id, cause, failure, heap, ..Pause::new(kind, label.name, start, duration) };
                self.pauses.complete(&mut pause);
                if std::mem::take(&mut self.upgraded) && kind == PauseKind::Degenerated {
                    (pause.kind, pause.name) = (PauseKind::Full, lock(self.names).intern("Full"));
                }
                self.pause(label, pause);
            }
            (_, None) => {}
        }
    }

    fn pause(&mut self, label: &Label, mut pause: Pause) {
        self.learn(label.collector.or(self.brackets.collector));
        (self.seen.pause, self.paused_since_safepoint) = (true, true);
        pause.start.zip(pause.end()).inspect(|&(start, end)| self.cover(start, end));
        let cause = if pause.kind.is_collection() {
            self.cycles.next_cause.take()
        } else {
            self.cycles.step(pause.gc_id, label, pause.start, pause.duration, true).cause
        };
        pause.cause = pause.cause.or(cause);
        let names = self.names;
        let is_cms = self.jvm.collector == Some(Collector::Cms);
        let for_remark =
            |inner: &Pause| is_cms && inner.cause.is_some_and(|cause| lock(names).text(cause) == "CMS Final Remark");
        if let Some(settled) = self.pauses.push(pause, for_remark) {
            self.sink.accept(Event::Pause(settled));
        }
    }

    #[inline]
    pub fn detail(&mut self, detail: Detail) {
        let add = |total: &mut Option<u64>, bytes: u64| *total = Some(total.unwrap_or(0).saturating_add(bytes));
        match detail {
            Detail::Other => {}
            Detail::Pool { gc_id, pool, collector, before, after } => {
                self.learn(collector);
                self.pauses.pool(gc_id, PoolChange { pool, before, after });
            }
            Detail::Regions { gc_id, pool, before, after } => self.pauses.regions(gc_id, pool, before, after),
            Detail::Phase { gc_id, name, duration } => self.pauses.phase(gc_id, name, duration),
            Detail::Cpu { gc_id, time } => self.pauses.cpu(gc_id, time),
            Detail::Failure(failure) => self.pauses.failure = Some(failure.added_to(self.pauses.failure)),
            Detail::Processors(count) => self.jvm.machine.processors = Some(count),
            Detail::Memory(bytes) => self.jvm.machine.memory_bytes = Some(bytes),
            Detail::MostHeap(bytes) => _ = self.jvm.settings.insert("MaxHeapSize".to_owned(), bytes.to_string()),
            Detail::Upgraded => self.upgraded = true,
            Detail::Reclaimed { gc_id, old, bytes } => {
                if let Some(cycle) = self.cycles.by_id(gc_id) {
                    add(&mut cycle.freed_bytes, bytes);
                    if old {
                        add(&mut cycle.freed_old_bytes, bytes);
                    }
                }
            }
            // The young generation's row comes first, and twice if it was cleaned beforehand.
            Detail::Live { gc_id, old, bytes } => self.cycles.by_id(gc_id).into_iter().for_each(|cycle| {
                cycle.live_bytes.take_if(|_| !old);
                add(&mut cycle.live_bytes, bytes)
            }),
            Detail::Promoted { gc_id, bytes } => {
                self.cycles.by_id(gc_id).into_iter().for_each(|cycle| add(&mut cycle.promoted_bytes, bytes))
            }
            Detail::Trigger(cause) => self.cycles.next_cause = Some(cause),
            Detail::Operation(name, for_gc) => self.operation = Some((name, for_gc)),
            Detail::Bracket(token) => self.brackets.token(token),
        }
    }

    /// A concurrent thread may write into the middle of a pause, which then stays open.
    fn flush_brackets(&mut self) {
        if let Some((label, pause)) = (!self.brackets.is_open()).then(|| self.brackets.flush(self.names)).flatten() {
            self.pause(&label, pause);
        }
    }

    /// The log has nothing more for now. JDK 8 has no line that says that a pause's details are over.
    pub fn idle(&mut self) {
        if self.brackets.has_pause() {
            self.flush_brackets();
            self.release_pauses();
        }
    }

    fn release_pauses(&mut self) {
        self.pauses.release().for_each(|pause| self.sink.accept(Event::Pause(pause)));
    }

    /// Lines are missing here: nothing that is under way goes on in what follows.
    pub fn skip(&mut self) {
        if let Some((label, pause)) = self.brackets.flush(self.names) {
            self.pause(&label, pause);
        }
        self.release_pauses();
        self.pauses.forget_details();
        self.cycles.end_all();
        self.cycles.ended.drain(..).for_each(|cycle| self.sink.accept(Event::Cycle(Box::new(cycle))));
        self.covered.take().inspect(|&(from, to)| self.sink.accept(Event::GcCovered(from, to)));
        self.seen.rotated = true;
    }

    pub fn finish(mut self) -> S {
        self.skip();
        let Assembler { mut sink, jvm, seen, brackets, .. } = self;
        let is_z = jvm.collector.map(Collector::family) == Some(Collector::Z);
        let topics = [
            // ZGC logs its pauses only under `gc,phases`.
            (Topic::Pauses, seen.gc_tag && (!is_z || seen.all_tags && !seen.cycle)),
            (Topic::Cycles, seen.gc_tag || seen.pause),
            (Topic::Stalls, is_z && seen.gc_tag),
            (Topic::Safepoints, jvm.flag("PrintGCApplicationStoppedTime") == Some("true")),
        ];
        topics.into_iter().filter(|(_, known)| *known).for_each(|(topic, _)| sink.accept(Event::Records(topic)));
        if brackets.unfinished > 0 {
            let count = brackets.unfinished;
            sink.accept(Event::Note(format!(
                "Left out {count} GC pause{} whose end is not in the log.",
                if count == 1 { "" } else { "s" }
            )));
        }
        sink.accept(Event::Jvm(Box::new(jvm)));
        sink
    }
}
