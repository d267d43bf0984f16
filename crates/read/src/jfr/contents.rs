//! What one chunk says, before it is joined with the other chunks of its JVM.
//!
//! Its moments count from the zero of its ticks, which is the JVM's start in all that HotSpot writes.

use jitlens_model::{CodeCacheLevel, Event, Jvm, MethodId, Symbol, Uptime, WallTime};

use super::collections::{GcPart, Span};
use super::header::Header;
use super::safepoints::SafepointPart;
use super::settings::Setting;

pub struct Contents {
    pub header: Header,
    /// Its `started` is when the JVM was ready to run Java code.
    pub jvm: Jvm,
    /// The metadata declares the JVM's own events, which a profiler's file does not.
    pub by_hotspot: bool,
    pub flags: Vec<(Symbol, FlagValue)>,
    pub settings: Vec<Setting>,
    /// Those that are whole as they stand.
    pub events: Vec<Event>,
    pub compilations: Vec<jitlens_model::Compilation>,
    pub samples: Vec<jitlens_model::CpuSample>,
    pub failures: Vec<(u32, Symbol)>,
    pub verdicts: Vec<InlineVerdict>,
    pub tallies: Vec<(u32, jitlens_model::Tally)>,
    pub phases: Vec<(u32, Span)>,
    /// Each with the name of its code heap.
    pub code_heaps: Vec<(Option<Symbol>, CodeCacheLevel)>,
    pub gc: Vec<(u32, GcPart)>,
    pub safepoints: Vec<(u64, SafepointPart)>,
    pub lost_bytes: u64,
    pub unreadable: u64,
    /// The offset in the file of a record whose size is wrong, behind which nothing could be found.
    pub broke_off: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum FlagValue {
    Switch(bool),
    Number(i64),
    Decimal(f64),
}

#[derive(Clone, Copy)]
pub struct InlineVerdict {
    /// A thread's events are not in order in the file.
    pub at: Uptime,
    pub compile_id: u32,
    pub caller: MethodId,
    pub bci: i32,
    pub callee: MethodId,
    pub inlined: bool,
    pub reason: Option<Symbol>,
}

impl Contents {
    pub fn new(header: Header, by_hotspot: bool) -> Contents {
        Contents {
            header,
            by_hotspot,
            jvm: Jvm::default(),
            flags: Vec::new(),
            settings: Vec::new(),
            events: Vec::new(),
            compilations: Vec::new(),
            samples: Vec::new(),
            failures: Vec::new(),
            verdicts: Vec::new(),
            tallies: Vec::new(),
            phases: Vec::new(),
            code_heaps: Vec::new(),
            gc: Vec::new(),
            safepoints: Vec::new(),
            lost_bytes: 0,
            unreadable: 0,
            broke_off: None,
        }
    }

    pub fn span(&self) -> (Uptime, Uptime) {
        let start = Uptime(self.header.nanos(self.header.start_ticks));
        (start, start + self.header.duration)
    }

    /// The wall clock at tick zero.
    pub fn zero(&self) -> WallTime {
        self.header.start - self.span().0.0
    }
}
