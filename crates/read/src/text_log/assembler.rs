//! Puts one JVM's records on its clock, and gives each to the assembler of its topic.

use std::sync::Mutex;

use jitlens_model::{Event, Jvm, Names, Nanos, Sink, Uptime, WallTime};

use super::{Record, Stamp, Timed, What};
use crate::{gc_log, jit_text};

/// A JVM's first line comes within this time. A larger "uptime" is `timenanos`, which has no known zero.
const LONGEST_START: Nanos = Nanos::from_millis(600_000);

pub struct Assembler<'n, S> {
    pub gc: gc_log::Assembler<'n, S>,
    jit: jit_text::Assembler,
    clock_is_set: bool,
    /// What to take off the log's uptimes.
    offset: Nanos,
    pub zero: Option<WallTime>,
    starts_late: bool,
}

impl<'n, S: Sink> Assembler<'n, S> {
    pub fn new(names: &'n Mutex<Names>, sink: S) -> Assembler<'n, S> {
        let (gc, jit) = (gc_log::Assembler::new(names, sink), jit_text::Assembler::default());
        Assembler { gc, jit, clock_is_set: false, offset: Nanos::ZERO, zero: None, starts_late: false }
    }

    #[inline]
    pub fn take(&mut self, record: Record) {
        match record {
            Record::Timed(timed) => {
                let Timed { stamp, gc_id, what } = *timed;
                self.set_clock(stamp, matches!(what, What::Fact(_)));
                let at = self.place(stamp);
                match what {
                    What::Jit(line) => self.jit.take(line, at, &mut self.gc.sink),
                    what => self.gc.timed(what, gc_id, at),
                }
            }
            Record::Gc(detail) => self.gc.detail(detail),
            Record::Stream(_) | Record::Unread(_) => {}
        }
    }

    /// A stamp on the run's clock.
    pub fn place(&self, stamp: Stamp) -> Option<Uptime> {
        let by_wall_clock = || Some(stamp.wall? - self.zero?);
        stamp.uptime.map(|uptime| uptime - self.offset).or_else(by_wall_clock).map(Uptime)
    }

    fn set_clock(&mut self, stamp: Stamp, is_start: bool) {
        if !self.clock_is_set && (stamp.uptime.is_some() || stamp.wall.is_some()) {
            self.offset = stamp.uptime.filter(|&uptime| is_start && uptime > LONGEST_START).unwrap_or_default();
            (self.clock_is_set, self.starts_late) = (true, stamp.uptime.is_none() && !is_start);
        }
        if self.zero.is_none() {
            self.zero = stamp.wall.map(|wall| wall - stamp.uptime.map_or(Nanos::ZERO, |uptime| uptime - self.offset));
        }
    }

    pub fn finish(self, pid: Option<u32>) -> S {
        let mut sink = self.gc.finish();
        self.jit.finish(&mut sink);
        if self.starts_late {
            sink.accept(Event::ClockStartsLate);
        }
        sink.accept(Event::Jvm(Box::new(Jvm { pid, started: self.zero, ..Jvm::default() })));
        sink
    }
}
