//! GC and safepoint logs: those of `-Xlog` (JDK 9 to 25) and those of JDK 8, for every collector.
//!
//! A [`Parser`] looks at one line at a time, so that blocks of lines can be parsed in parallel. It finds a message by
//! its own words wherever in the line it stands, and takes stamps only from what touches the message. So it needs to
//! know nothing of prefixes or of the program's own output. An [`Assembler`] then puts events together, in order.

mod assembler;
mod brackets;
mod cycles;
mod jdk8;
mod label;
mod line;
mod notices;
mod pauses;
mod sizes;
mod unified;

use std::sync::Mutex;

use jitlens_model::Names;

pub use assembler::Assembler;
pub use line::{Detail, Line};

pub use brackets::complete_pools;
pub use label::Labels;

use crate::text_log::{Decorators, Record};
use crate::{number, scan};

pub struct Parser<'n> {
    labels: Labels<'n>,
    phases: bool,
}

impl<'n> Parser<'n> {
    pub fn new(names: &'n Mutex<Names>, phases: bool) -> Parser<'n> {
        Parser { labels: Labels::new(names), phases }
    }

    /// Gives `None` for a line that looks like an event and is not understood.
    #[inline]
    pub fn line(&mut self, line: &[u8], records: &mut Vec<Record>) -> Option<()> {
        if let Some((decorators, gc_id, message)) = numbered(line) {
            return self.unified(decorators, gc_id, message, records);
        }
        match self.notice(line, records) {
            Some(understood) => understood.then_some(()),
            None => self.jdk8(line, records),
        }
    }
}

/// Splits a line at `GC(12) `.
#[inline]
fn numbered(line: &[u8]) -> Option<(Decorators<'_>, u32, &[u8])> {
    let mut from = 0;
    loop {
        let open = from + scan::find(&line[from..], b'(')?;
        if let (Some(before), (id, [b')', b' ', message @ ..])) =
            (line[..open].strip_suffix(b"GC"), number::leading(&line[open + 1..]))
        {
            return Some((Decorators(before), number::unsigned(id)?, message));
        }
        from = open + 1;
    }
}
