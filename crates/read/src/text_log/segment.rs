//! Deals a file's records into segments: stretches of one JVM's log in which nothing is missing or out of order.

use std::mem::{Discriminant, discriminant};
use std::sync::Mutex;

use hashbrown::HashMap;
use jitlens_model::{Collector, Names, Nanos, RunBuilder, WallTime};

use super::Stamp;
use super::assembler::Assembler;
use super::record::{Batch, Fact, Record, Timed, What};
use crate::damage::Damage;
use crate::gc_log;

/// A collector gives out a few ids without logging them, and logs a few out of turn.
pub const ID_SLACK: u32 = 3;

/// A thread can be held up between reading the clock and writing its line.
pub const STAMP_SLACK: Nanos = Nanos::from_millis(1000);

pub struct Segment<'n> {
    pub file: String,
    pub bounds: Bounds,
    pub unread: Damage,
    /// Takes the records at once if the segment has its JVM's start. Otherwise they wait for their predecessors.
    pub assembler: Assembler<'n, RunBuilder>,
    pub waiting: Vec<Record>,
    facts: Vec<Discriminant<Fact>>,
}

/// What tells where a segment belongs.
#[derive(Default)]
pub struct Bounds {
    pub stream: u64,
    pub has_start: bool,
    /// How many of the collector's events it has.
    pub events: u64,
    /// One JVM numbers all of its collections, or none.
    pub has_pauses: bool,
    /// It begins with JDK 8's line on a new file.
    pub rotated: bool,
    pub first: Stamp,
    pub last: Stamp,
    /// The first GC id, the highest among the first few events, and the highest of all.
    pub ids: Option<(u32, u32, u32)>,
    numbered_events: u32,
    /// It has the line of compilation 1, in either of the two ways of logging it.
    first_compiled: [bool; 2],
    pub collector: Option<Collector>,
    pub pid: Option<u32>,
    /// The JVM's version and its options, which JDK 8 repeats in each file.
    pub header: [Option<String>; 2],
    /// The number that may be a pid, for as long as it is the same on every line.
    process: Option<Option<u32>>,
    /// The uptimes of its file's first line and its last, where it has those lines.
    pub edges: [Option<Nanos>; 2],
}

impl Stamp {
    /// The JVM's start, where a line has both clocks.
    pub fn jvm_start(&self) -> Option<WallTime> {
        Some(self.wall? - self.uptime?)
    }
}

impl Bounds {
    /// The pid on its lines, or the id of the one thread that logs all pauses. ZGC has several of those.
    pub fn pauser(&self) -> Option<u32> {
        self.process?.filter(|_| self.has_pauses && self.collector.map(Collector::family) != Some(Collector::Z))
    }

    /// Whether the record cannot be the next of this segment.
    fn ends_before(&self, timed: &Timed, facts: &[Discriminant<Fact>]) -> bool {
        let falls = self.last.uptime.zip(timed.stamp.uptime).is_some_and(|(last, now)| {
            // A short run's successor starts again near zero.
            last - now > STAMP_SLACK || (now + now < last && last - now > Nanos::from_millis(100))
        });
        let falls_by_wall = timed.stamp.uptime.is_none()
            && self.last.wall.zip(timed.stamp.wall).is_some_and(|(last, now)| last - now > STAMP_SLACK);
        let skips = self.ids.zip(timed.gc_id).is_some_and(|((_, lead, highest), id)| {
            // The first ids may be those of a long cycle that began earlier.
            id > highest.saturating_add(ID_SLACK) && (lead < highest || self.numbered_events > 8)
        });
        match &timed.what {
            What::Fact(fact) => self.events > 0 || facts.contains(&discriminant(fact)) || falls,
            What::Rotated => true,
            What::Jit(line) => {
                falls || falls_by_wall || line.first_of_jvm().is_some_and(|way| self.first_compiled[usize::from(way)])
            }
            _ => falls || falls_by_wall || skips,
        }
    }

    fn note(&mut self, timed: &Timed) {
        let Stamp { uptime, wall, process } = timed.stamp;
        if self.first.uptime.is_none() && self.first.wall.is_none() {
            self.first = timed.stamp;
        }
        if (uptime, wall) >= (self.last.uptime, self.last.wall) {
            self.last = timed.stamp;
        }
        if let Some(id) = timed.gc_id {
            let (first, lead, highest) = self.ids.unwrap_or((id, id, id));
            self.numbered_events = self.numbered_events.saturating_add(1);
            self.ids = Some((first, if self.numbered_events <= 8 { lead.max(id) } else { lead }, highest.max(id)));
        }
        if !matches!(timed.what, What::Jit(_)) {
            self.process = Some(self.process.map_or(process, |known| known.filter(|_| known == process)));
        }
        match &timed.what {
            What::Fact(fact) => {
                self.has_start = !self.rotated;
                match fact {
                    Fact::Collector(collector) => self.collector = Some(*collector),
                    Fact::Version(version) => self.header[0] = Some(version.clone()),
                    Fact::Arguments(options) => self.header[1] = Some(options.clone()),
                    _ => {}
                }
            }
            What::Rotated => self.rotated = true,
            What::Gc(line) => {
                (self.events, self.collector) = (self.events + 1, self.collector.or(line.collector()));
                self.has_pauses |= matches!(line, gc_log::Line::Open(_) | gc_log::Line::End { .. });
            }
            What::Jit(line) => {
                if let Some(way) = line.first_of_jvm() {
                    (self.has_start, self.first_compiled[usize::from(way)]) = (true, true);
                }
            }
            What::Tick => {}
        }
    }
}

/// Keeps the open segment of each process in a file.
pub struct Dealer<'f, 'n> {
    file: &'f str,
    names: &'n Mutex<Names>,
    lines: u64,
    last_edge: Option<Nanos>,
    /// In the order in which they began.
    segments: Vec<Segment<'n>>,
    open: HashMap<u64, usize>,
    current: usize,
}

impl<'f, 'n> Dealer<'f, 'n> {
    pub fn new(file: &'f str, names: &'n Mutex<Names>) -> Dealer<'f, 'n> {
        Dealer { file, names, lines: 0, last_edge: None, segments: Vec::new(), open: HashMap::new(), current: 0 }
    }

    pub fn take(&mut self, batch: Batch) {
        for record in batch.records {
            match &record {
                Record::Stream(stream) => {
                    self.current = self.open.get(stream).copied().unwrap_or_else(|| self.begin(*stream));
                    continue;
                }
                Record::Unread(line) => {
                    self.segments[self.current].unread.add(self.lines + line + 1);
                    continue;
                }
                Record::Timed(timed) => {
                    let segment = &self.segments[self.current];
                    if segment.bounds.ends_before(timed, &segment.facts) {
                        self.current = self.begin(segment.bounds.stream);
                    }
                    let segment = &mut self.segments[self.current];
                    segment.bounds.note(timed);
                    if let What::Fact(fact) = &timed.what {
                        segment.facts.push(discriminant(fact));
                    }
                }
                Record::Gc(_) => {}
            }
            self.segments[self.current].accept(record);
        }
        if let Some(first) = self.segments.first_mut().filter(|_| self.lines == 0) {
            first.bounds.edges[0] = batch.edges[0];
        }
        self.last_edge = batch.edges[1].or(self.last_edge);
        self.lines += batch.lines;
    }

    fn begin(&mut self, stream: u64) -> usize {
        self.segments.push(Segment {
            file: self.file.to_owned(),
            bounds: Bounds { stream, ..Bounds::default() },
            unread: Damage::default(),
            assembler: Assembler::new(self.names, RunBuilder::default()),
            waiting: Vec::new(),
            facts: Vec::new(),
        });
        self.open.insert(stream, self.segments.len() - 1);
        self.segments.len() - 1
    }

    pub fn finish(mut self) -> Vec<Segment<'n>> {
        self.segments.last_mut().into_iter().for_each(|last| last.bounds.edges[1] = self.last_edge);
        for Segment { bounds, .. } in &mut self.segments {
            // The main thread writes the first lines and the VM thread the pauses, so a thread id would have changed.
            bounds.pid = bounds.process.flatten().filter(|_| bounds.has_start && bounds.events > 0);
        }
        // Any text has some brackets that could be the end of a JDK 8 event.
        let tells = |record: &Record| !matches!(record, Record::Gc(detail) if !detail.is_unified());
        self.segments
            .retain(|segment| segment.bounds.has_start || segment.unread.any() || segment.waiting.iter().any(tells));
        self.segments
    }
}

impl Segment<'_> {
    #[inline]
    fn accept(&mut self, record: Record) {
        if !self.bounds.has_start {
            return self.waiting.push(record);
        }
        if !self.waiting.is_empty() {
            std::mem::take(&mut self.waiting).into_iter().for_each(|early| self.assembler.take(early));
        }
        self.assembler.take(record);
    }
}
