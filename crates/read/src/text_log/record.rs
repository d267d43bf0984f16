//! What a line says, before it is put in context.

use jitlens_model::{Collector, Nanos};

use super::Stamp;
use crate::{gc_log, jit_text};

pub enum Record {
    /// The following lines come from this one of the processes whose output is interleaved.
    Stream(u64),
    Timed(Box<Timed>),
    Gc(gc_log::Detail),
    /// The line, counted from the block's first, looks like an event but was not understood.
    Unread(u64),
}

pub struct Timed {
    pub stamp: Stamp,
    pub gc_id: Option<u32>,
    pub what: What,
}

pub enum What {
    /// The JVM was still there.
    Tick,
    /// Said once, when a JVM starts. JDK 8 repeats it at the top of each rotated file.
    Fact(Fact),
    /// JDK 8 began the next file of a rotated set.
    Rotated,
    Gc(gc_log::Line),
    Jit(jit_text::Line),
}

pub enum Fact {
    Collector(Collector),
    Version(String),
    Arguments(String),
    Command(String),
    RegionBytes(u64),
}

impl Record {
    pub fn timed(stamp: Stamp, gc_id: Option<u32>, what: What) -> Record {
        Record::Timed(Box::new(Timed { stamp, gc_id, what }))
    }
}

pub struct Batch {
    pub records: Vec<Record>,
    pub lines: u64,
    /// The uptimes of its first line and its last, whatever those say.
    pub edges: [Option<Nanos>; 2],
}
