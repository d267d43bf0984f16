//! Joins the chunks of one JVM, in time order, and hands what they say to a sink.

use std::sync::Mutex;

use hashbrown::HashSet;
use jitlens_model::{Collector, Compiler, Event, Jvm, Names, Nanos, Sink, Topic, Uptime};

use super::collections::GcPart;
use super::compilations::code_cache_levels;
use super::contents::{Contents, FlagValue};
use super::pauses;
use super::pending::Pending;
use super::safepoints::{self, SafepointPart};
use super::settings::{Level, Settings};
use crate::lock;
use crate::{Detail, Options};

/// Between two chunks that follow each other, the JVM takes a moment to rotate.
const ROTATION: Nanos = Nanos::from_millis(500);
const ALL_COMPILATIONS: &str = "Record them all with -XX:StartFlightRecording:jdk.Compilation#threshold=0ms, or \
    before JDK 17 with that threshold in a .jfc file.";

/// Takes the chunks of one JVM. The JIT's events reach the sink with their chunk, and the collector's on a flush.
pub struct Assembler<'n, S> {
    names: &'n Mutex<Names>,
    pub sink: S,
    jvm: Jvm,
    settings: Settings,
    pending: Pending,
    gc: Vec<(u32, GcPart)>,
    safepoints: Vec<(u64, SafepointPart)>,
    covered: Vec<(Uptime, Uptime)>,
    has_compilations: bool,
    lost_bytes: u64,
}

impl<'n, S: Sink> Assembler<'n, S> {
    pub fn new(names: &'n Mutex<Names>, sink: S) -> Assembler<'n, S> {
        Assembler {
            names,
            sink,
            jvm: Jvm::default(),
            settings: Settings::default(),
            pending: Pending::default(),
            gc: Vec::new(),
            safepoints: Vec::new(),
            covered: Vec::new(),
            has_compilations: false,
            lost_bytes: 0,
        }
    }

    /// `options` are those that the chunk was read with.
    pub fn take(&mut self, mut chunk: Contents, options: &Options) {
        let (start, end) = chunk.span();
        match self.covered.last_mut() {
            Some((_, last)) if start - *last < ROTATION => *last = end.max(*last),
            _ => self.covered.push((start, end)),
        }
        let own = Settings(std::mem::take(&mut chunk.settings));
        let inlining_on = own
            .level("CompilerInlining", end)
            .map_or(!chunk.verdicts.is_empty() || !chunk.tallies.is_empty(), |level| level.is_whole());
        self.settings.0.extend(own.0);
        self.pending.take_from(&mut chunk);
        let unbroken_since = self.covered.last().map(|&(from, _)| from);
        for row in &mut chunk.compilations {
            let needed = if row.compiler == Some(Compiler::C1) { Detail::All } else { Detail::Findings };
            let has_tree = options.detail >= needed && inlining_on && row.start >= unbroken_since;
            self.pending.complete(row, if has_tree { options.detail } else { Detail::None }, self.names);
        }
        self.has_compilations |= !chunk.compilations.is_empty();
        self.sink.accept_compilations(std::mem::take(&mut chunk.compilations));
        std::mem::take(&mut chunk.events).into_iter().for_each(|event| self.sink.accept(event));
        code_cache_levels(&chunk.code_heaps)
            .into_iter()
            .for_each(|level| self.sink.accept(Event::CodeCacheLevel(level)));
        chunk.samples.iter().for_each(|&sample| self.sink.accept(Event::CpuSample(sample)));
        if self.jvm.settings.is_empty() {
            let (names, text) = (lock(self.names), |value| match value {
                FlagValue::Switch(on) => on.to_string(),
                FlagValue::Number(number) => number.to_string(),
                FlagValue::Decimal(number) => number.to_string(),
            });
            self.jvm.settings =
                chunk.flags.iter().map(|&(name, value)| (names.text(name).to_owned(), text(value))).collect();
        }
        chunk.jvm.started = Some(chunk.zero());
        self.jvm.absorb(chunk.jvm);
        self.lost_bytes = self.lost_bytes.saturating_add(chunk.lost_bytes);
        self.gc.append(&mut chunk.gc);
        self.safepoints.append(&mut chunk.safepoints);
    }

    /// Hands on the collections and safepoints so far, of a recording that goes on.
    pub fn flush_ended(&mut self) {
        // Only the event at its end tells whether a cycle of ZGC, and so its pauses, were minor or major.
        let ended: HashSet<u32> =
            self.gc.iter().filter(|(_, part)| matches!(part, GcPart::Collection(_))).map(|&(id, _)| id).collect();
        let (waits, newest) =
            (self.jvm.collector == Some(Collector::GenerationalZ), ended.iter().copied().max().unwrap_or(0));
        let open = self
            .gc
            .extract_if(.., |(id, _)| waits && !ended.contains(id) && newest.saturating_sub(*id) < 1000)
            .collect();
        self.flush();
        self.gc = open;
    }

    fn flush(&mut self) {
        let pauses_on = self.level("GCPhasePause").is_some_and(|level| level.is_whole());
        let pauses = pauses::assemble(std::mem::take(&mut self.gc), pauses_on, self.names, &mut self.sink);
        let stops = safepoints::assemble(std::mem::take(&mut self.safepoints), &pauses, &lock(self.names));
        pauses.into_iter().for_each(|pause| self.sink.accept(Event::Pause(pause)));
        // Without its operation, an event is only the start of a safepoint.
        if self.level("ExecuteVMOperation").is_none_or(|level| level.ever_on) {
            stops.into_iter().for_each(|stop| self.sink.accept(Event::Safepoint(stop)));
        }
    }

    fn level(&self, event: &str) -> Option<Level> {
        self.settings.level(event, self.covered.last()?.1)
    }

    pub fn finish(mut self) -> S {
        self.flush();
        let is_on = |event| self.level(event).is_some_and(|level| level.ever_on);
        let is_z = self.jvm.collector.map(Collector::family) == Some(Collector::Z);
        let lists_compilations = self.has_compilations || is_on("Compilation");
        let has_safepoints = is_on("SafepointBegin") && is_on("ExecuteVMOperation");
        let topics = [
            (Topic::Compilations, lists_compilations),
            (Topic::Failures, lists_compilations),
            (Topic::Traps, is_on("Deoptimization")),
            (Topic::Pauses, is_on("GarbageCollection") || is_on("GCPhasePause")),
            (Topic::Cycles, is_on("GarbageCollection")),
            (Topic::Stalls, is_z && is_on("ZAllocationStall")),
            (Topic::Safepoints, has_safepoints),
        ];
        let mut events: Vec<Event> =
            topics.into_iter().filter(|topic| topic.1).map(|topic| Event::Records(topic.0)).collect();
        let threshold =
            ["SafepointBegin", "ExecuteVMOperation"].map(|event| self.level(event).map(|level| level.threshold));
        events.extend(threshold.into_iter().max().flatten().filter(|time| time.0 > 0).map(Event::SafepointThreshold));
        let waits = self.level("JavaMonitorEnter").filter(|level| level.ever_on);
        events.extend(waits.map(|level| Event::WaitThreshold(level.threshold)));
        events.extend((self.lost_bytes > 0).then(|| {
            Event::Note(format!(
                "JFR lost {} bytes of events, since its buffers were full; a larger `memorysize` helps.",
                self.lost_bytes
            ))
        }));
        events.extend(self.gaps(lists_compilations).into_iter().map(Event::JitGap));
        events.extend(self.covered.iter().map(|&(from, to)| Event::GcCovered(from, to)));
        events.push(Event::Jvm(Box::new(self.jvm)));
        events.into_iter().for_each(|event| self.sink.accept(event));
        self.sink
    }

    fn gaps(&self, lists_compilations: bool) -> Vec<String> {
        let by_setting = match self.level("Compilation") {
            Some(level) if level.is_whole() => None,
            _ if !lists_compilations => Some("The recording has JFR's event for compilations off.".to_owned()),
            None => Some("The recording does not say its settings, so a threshold may hide compilations.".to_owned()),
            Some(level) if level.threshold == Nanos::ZERO => {
                Some("For part of the recording, JFR's event for compilations was off.".to_owned())
            }
            Some(level) => Some(format!(
                "{} lists only compilations that took {} ms or more.",
                if level.ever_whole { "For part of the recording, JFR" } else { "JFR" },
                level.threshold.millis()
            )),
        };
        let lost = (self.lost_bytes > 0).then(|| "Compilations may be among the events that JFR lost.".to_owned());
        let missing = self.covered.get(..2).map(|pair| {
            format!(
                "Chunks are missing, the first from {:.3} s to {:.3} s.",
                pair[0].1.0.seconds(),
                pair[1].0.0.seconds()
            )
        });
        [by_setting.map(|gap| format!("{gap} {ALL_COMPILATIONS}")), lost, missing].into_iter().flatten().collect()
    }
}
